"""The YuNet model file, downloaded once into the user's cache."""

from pathlib import Path

import platformdirs

from avf.errors import AvfError

NAME = "face_detection_yunet_2023mar.onnx"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
URL = (
    "https://github.com/opencv/opencv_zoo/raw/47534e27c9851bb1128ccc0102f1145e27f23f98"
    f"/models/face_detection_yunet/{NAME}"
)


def cached_path() -> Path:
    return platformdirs.user_cache_path("avf") / NAME


def fetch_face_model(url: str = URL, sha256: str = SHA256) -> Path:
    import pooch  # slow to import, and most runs have the file already

    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", NAME, cached_path().parent))
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if isinstance(error, ValueError) else type(error).__name__
        raise AvfError(
            f"the face model could not be downloaded ({cause}); "
            f"fetch {url} yourself and name the file with 'face_model'"
        ) from None
