import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from avf.audio import BUILT_IN_NOISES
from avf.audio.built_in_noises import BANDS, MEASURED, built_in_noise
from avf.audio.levels import (
    G712,
    active_level,
    require_audible,
    speech_level,
    telephone_band,
    without_rumble,
)
from avf.audio.noise import Noise, add_noise
from avf.clip import Clip
from avf.errors import AvfError
from tests.support import spoken, tone

SPEECH = spoken(("same", "bada", "on"))[0]
NOISES = {
    name: Noise.of(built_in_noise(name, np.random.default_rng(0))) for name in BUILT_IN_NOISES
}


def g712_level(samples):
    """Measured on the samples themselves, where avf looks it up."""
    narrow = signal.resample(samples.astype(float), len(samples) // 2)
    for section in G712:
        narrow = signal.lfilter(section[:3], section[3:], narrow)
    return 10 * np.log10(np.mean(narrow[40:-10] ** 2))


@pytest.mark.parametrize(("on", "expected"), [(2, -22.998), (1, -24.085), (0.5, -24.945)])
def test_p56_gives_the_values_of_itus_tool(on, expected):
    gate = np.arange(8 * 16_000) / 16_000 % 2 < on
    assert active_level(tone(1000, 8) * gate, 16_000) == pytest.approx(expected, abs=0.05)


def test_the_telephone_band_is_flat_from_300_to_3400_hz():
    def gain(hertz):
        burst = tone(hertz) * np.hanning(16_000)
        return 20 * np.log10(telephone_band(burst).std() / burst.std())

    assert [gain(hertz) for hertz in (300, 1000, 3000, 3400)] == pytest.approx([0] * 4, abs=0.6)
    assert gain(50) < -10
    assert gain(5000) < -100


def mixed(noise, level, snr, seed):
    return add_noise(Clip(SPEECH, level=level), snr, np.random.default_rng(seed), noise=noise).sound


@given(st.sampled_from(BUILT_IN_NOISES), st.floats(-20, 40), st.integers(0, 2**62))
def test_achieved_snr_is_the_requested_one(name, snr, draw):
    level = speech_level(SPEECH)
    added = mixed(NOISES[name], level, snr, draw).astype(float) - SPEECH
    assert level - g712_level(added) == pytest.approx(snr, abs=0.1)


def test_a_short_noise_is_looped_and_nothing_is_clipped():
    noise, level = (
        Noise.of(np.random.default_rng(0).normal(size=4001).astype("f4")),
        speech_level(SPEECH),
    )
    added = mixed(noise, level, -30, 123) - SPEECH
    np.testing.assert_allclose(added[:4000], added[4000:8000], atol=1e-4)
    assert abs(added).max() > 1
    assert level - g712_level(added) == pytest.approx(-30, abs=0.1)


def test_level_ignores_silence_rumble_and_scales_with_gain():
    level = speech_level(SPEECH)
    assert speech_level(np.pad(SPEECH, 80_000)) == pytest.approx(level, abs=0.3)
    assert speech_level(
        without_rumble(SPEECH + tone(20, len(SPEECH) / 16_000, 0.2))
    ) == pytest.approx(level, abs=0.1)
    assert speech_level(SPEECH / 1000) == pytest.approx(level - 60, abs=0.1)
    assert speech_level(np.zeros(8000)) == -np.inf


def test_a_word_has_one_level_whether_or_not_the_file_ends_with_it():
    samples, _, _, (word,) = spoken()
    tight = samples[round(word.start * 16_000) : round(word.end * 16_000)]
    assert speech_level(tight) == pytest.approx(speech_level(np.pad(tight, 8000)), abs=0.05)


@pytest.mark.parametrize("name", MEASURED)
def test_built_in_noises_have_the_measured_band_powers(name):
    power = abs(np.fft.rfft(NOISES[name].samples)) ** 2
    frequencies = np.fft.rfftfreq(len(NOISES[name].samples), 1 / 16_000)
    rows = BANDS[(BANDS[:, 0] >= 100) & (BANDS[:, 0] <= 3150)]
    levels = np.array(
        [
            10 * np.log10(power[abs(np.log2((frequencies + 1e-9) / c)) < 1 / 6].sum())
            for c in rows[:, 0]
        ]
    )
    difference = levels - rows[:, 1 + MEASURED.index(name)]
    assert abs(difference - difference.mean()).max() < 0.7


def test_noise_is_limited_to_the_speech_band():
    samples = NOISES["white"].limited_to(4000).samples
    power = abs(np.fft.rfft(samples)) ** 2
    assert power[len(power) // 2 + 10 :].sum() < 1e-8 * power.sum()


@pytest.mark.parametrize("band", [2000, 4000])
def test_a_limited_noise_still_has_its_snr(band):
    level = speech_level(SPEECH)
    added = mixed(NOISES["white"].limited_to(band), level, 5, 0).astype(float) - SPEECH
    assert level - g712_level(added) == pytest.approx(5, abs=0.1)


def test_silent_noise_and_silent_stretch_are_named():
    samples = NOISES["white"].samples[:64_000].copy()
    require_audible("fine.wav", samples)
    samples[32_000:40_000] = 0
    with pytest.raises(AvfError, match=r"gap\.wav.*silent stretch at 2\.0 s"):
        require_audible("gap.wav", samples)
    with pytest.raises(AvfError, match="is silent"):
        require_audible("zero.wav", samples * 0)
