import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import cv2
import numpy as np
import pytest
from scipy.fft import dctn

from avf.corpus.media import read_frames
from avf.errors import AvfError, ClipError
from avf.video import CropSettings, features, mouths
from avf.video.brightness import balance_brightness
from avf.video.corners import find_corners
from avf.video.face_model import fetch_face_model
from avf.video.faces import Detector
from avf.video.regions import symmetry_axis
from tests.support import spoken

_, FRAMES, LANDMARKS, _ = spoken(("same", "bada"))


def tracked(frames, framing="face", detector=None, landmarks=None):
    tracker = mouths.MouthTracker(CropSettings(framing), detector, landmarks)
    for number, frame in enumerate(frames):
        tracker.add(number / 25, np.ascontiguousarray(frame))
    return tracker.finish()


def likeness(first, second):
    return (balance_brightness(first.lips) * balance_brightness(second.lips)).mean()


def moved(frames, angle=0, scale=1.0, shift=(0, 0)):
    height, width = frames[0].shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), angle, scale)
    matrix[:, 2] += shift
    return [
        cv2.warpAffine(f, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE) for f in frames
    ]


@pytest.fixture(scope="module")
def detector(face_model):
    return Detector(face_model)


@pytest.fixture(scope="module")
def real(data):
    return np.array([frame for _, frame in read_frames(str(data / "grid/s1/bbaf2n.mp4"))])


def test_the_nose_is_followed_to_a_fraction_of_a_pixel():
    shifts = np.c_[np.linspace(0, 6, 20), 3 * np.sin(np.arange(20) / 3)]
    nose = (
        36
        * tracked([moved(FRAMES[:1], shift=shift)[0] for shift in shifts], landmarks=LANDMARKS).nose
    )
    np.testing.assert_allclose(nose, shifts - shifts.mean(axis=0), atol=0.2)


def test_symmetry_axis_brightness_and_dct():
    image = moved([FRAMES[0][56:156, 30:130]], shift=(80 - LANDMARKS[2, 0] + 5, 0))[0]
    assert symmetry_axis(image) == pytest.approx(5.5, abs=1)
    lit = 0.5 * image + np.linspace(0, 60, 100)
    np.testing.assert_allclose(balance_brightness(lit), balance_brightness(image), atol=1e-2)
    expected = dctn(image.astype(float), norm="ortho")[[0, 0, 1, 1, 0, 2], [0, 1, 0, 1, 2, 0]]
    np.testing.assert_allclose(features.lowest_dct(image[None], 6)[0], expected, atol=0.05)


def test_mouth_corners_are_found_and_rotation_and_scale_removed():
    _, frames, landmarks, _ = spoken(framing="mouth")
    corners = [(corner.real + 48, corner.imag + 82) for corner in find_corners(frames[0])]
    np.testing.assert_allclose(corners, landmarks[3:], atol=3.5)
    assert likeness(tracked(frames, "mouth"), tracked(moved(frames, 10, 1.2), "mouth")) > 0.85


def test_cropped_frames_are_used_whole_and_a_frozen_picture_is_fine():
    track = tracked([FRAMES[0]] * 4, "cropped")
    assert (
        abs(
            track.lips[3]
            - cv2.resize(FRAMES[0], (32, 32), interpolation=cv2.INTER_AREA).astype(int)
        ).mean()
        < 2
    )


def test_tilt_scale_and_place_do_not_change_a_real_mouth(real, detector):
    assert (
        likeness(
            tracked(real, detector=detector),
            tracked(moved(real, 12, 0.8, (30, -20)), detector=detector),
        )
        > 0.85
    )


def test_faceless_frames_are_bridged_and_counted(real, detector):
    frames, gaps = real.copy(), np.r_[:5, 30:40, 70:75]
    frames[gaps] = 90
    track = tracked(frames, detector=detector)
    assert set(np.flatnonzero(track.match == 0)) == set(gaps)
    assert likeness(track, tracked(real, detector=detector)) > 0.85


def test_a_camera_cut_starts_a_new_shot(real, detector):
    track = tracked([*real[:30], *moved(real[30:], scale=0.7, shift=(-70, 20))], detector=detector)
    assert track.match.all()
    assert likeness(track, tracked(real, detector=detector)) > 0.85
    assert abs(np.diff(track.nose, axis=0)).max() < 0.2


def test_the_main_face_is_followed_and_two_alike_are_named(real, detector):
    small = moved(real[::-1], scale=0.55)
    assert (
        likeness(
            tracked(np.dstack([small, real]), detector=detector), tracked(real, detector=detector)
        )
        > 0.93
    )
    with pytest.raises(ClipError, match="two faces of like size"):
        tracked(np.dstack([real, real]), detector=detector)


def test_no_face_at_all_is_a_fault(detector):
    with pytest.raises(ClipError, match="no face"):
        tracked(np.full((20, 120, 160), 100, np.uint8), detector=detector)


def test_a_long_utterance_is_tracked_in_blocks(real, detector, monkeypatch):
    whole = tracked(real, detector=detector)
    monkeypatch.setattr(mouths, "BLOCK_BYTES", 30 * real[0].size)
    assert likeness(whole, tracked(real, detector=detector)) > 0.93


def test_the_face_model_is_downloaded_once_and_verified(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (tmp_path / "model").write_bytes(b"weights")
    digest = hashlib.sha256(b"weights").hexdigest()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/model"
        with pytest.raises(AvfError, match=r"checksum is wrong.*face_model"):
            fetch_face_model(url)
        assert fetch_face_model(url, digest).read_bytes() == b"weights"
        (tmp_path / "model").unlink()
        assert fetch_face_model(url, digest).read_bytes() == b"weights"
        server.shutdown()
