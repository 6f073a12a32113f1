import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from avf.clip import Clip
from avf.video.degradations import blur, dropout, offset

TIMES = np.arange(200) / 25
NUMBERED = Clip(
    mouths=np.broadcast_to(np.arange(200, dtype=np.uint8)[:, None, None], (200, 96, 96)),
    times=TIMES,
    nose=np.column_stack([np.arange(200), TIMES]),
)


def test_a_late_picture_shows_a_token_earlier_frames():
    first_frames = [offset(NUMBERED, lag, None).cut((100, 30)).mouths[0, 0, 0] for lag in (0, 0.08)]
    assert first_frames == [25, 23]


def test_blur_agrees_with_scipy():
    mouths = np.random.default_rng(0).integers(0, 256, (2, 96, 96), np.uint8)
    expected = gaussian_filter(mouths.astype(float), (0, 3, 3), mode="mirror")
    np.testing.assert_allclose(blur(Clip(mouths=mouths), 3, None).mouths, expected, atol=0.6)


@given(st.floats(0, 1), st.integers(0, 1000))
def test_dropout_holds_the_last_frame_for_its_share_in_bursts(share, seed):
    clip = dropout(NUMBERED, share, np.random.default_rng(seed))
    shown = clip.mouths[:, 0, 0].astype(int)
    lost = shown != np.arange(200)
    assert abs(lost.sum() - 200 * share) <= 2
    assert (shown[1:][lost[1:]] == shown[:-1][lost[1:]]).all()
    assert (clip.nose[:, 0] == shown).all()
    assert lost.sum() < 40 or lost.sum() / (np.diff(lost * 1) == 1).sum() > 2.5
