"""Writing frames and sound as an ordinary MP4 file."""

from pathlib import Path

import av
import numpy as np

from avf.demo.script import VIDEO_RATE
from avf.files import whole_file
from avf.rates import RATE


def write_clip(path: Path, frames: np.ndarray, samples: np.ndarray) -> None:
    """`frames` are (frames, height, width) grey images, and `samples` are at 16 kHz."""
    with whole_file(path) as partial, av.open(str(partial), "w") as file:
        options = {"preset": "ultrafast", "crf": "26", "threads": "1"}
        picture = file.add_stream("libx264", VIDEO_RATE, options)
        assert isinstance(picture, av.VideoStream)
        picture.height, picture.width = frames.shape[1:]
        sound = file.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="mono", bit_rate=48_000)
        colour = np.full((picture.height // 2, picture.width), 128, np.uint8)
        for frame in frames:
            file.mux(
                picture.encode(av.VideoFrame.from_ndarray(np.vstack([frame, colour]), "yuv420p"))
            )
        whole = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        whole.rate, whole.pts = RATE, 0
        file.mux([*sound.encode(whole), *sound.encode(), *picture.encode()])
