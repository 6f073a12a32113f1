import librosa
import numpy as np
import pytest
from scipy.fft import dct
from scipy.interpolate import PchipInterpolator

from avf.audio import prosody
from avf.audio.framing import frames_of, power_spectra_of
from avf.audio.mfcc import TAPER, cepstra, log_mel, mel_bank
from avf.audio.pitch import pitch_range, track_pitch
from avf.clip import Clip
from avf.corpus.media import read_all_sound
from tests.support import spoken, tone


def voice(f0):
    phase = 2 * np.pi * np.cumsum(f0) / 16_000
    return 0.1 * sum(np.sin(k * phase) / k for k in range(1, 9))


@pytest.mark.parametrize("f0", [70, 110, 220, 440])
@pytest.mark.parametrize("noise", [0, 0.09])
def test_pitch_of_a_harmonic_tone_also_at_0_db(f0, noise):
    samples = voice(np.full(16_000, f0)) + np.random.default_rng(0).normal(0, noise, 16_000)
    found, voicing = track_pitch(samples)
    assert np.isclose(found[5:-5], f0, rtol=0.02).mean() > 0.95
    assert voicing[5:-5].mean() > 0.7


def test_pitch_follows_a_glide_and_noise_is_unvoiced():
    glide = np.geomspace(100, 200, 16_000)
    hiss = np.random.default_rng(0).normal(0, 0.05, 8000)
    found = track_pitch(np.r_[voice(glide), hiss])[0]
    np.testing.assert_allclose(found[5:95], glide[80::160][5:95], rtol=0.01)
    assert np.isnan(found[105:]).mean() > 0.9


def test_pitch_agrees_with_pyin_on_real_speech(data):
    pairs = []
    for speaker in ("s1", "s4"):
        samples = read_all_sound(str(min((data / "grid" / speaker).glob("*.mp4"))))
        low, high = pitch_range([samples])
        ours = track_pitch(samples, (low, high))[0]
        theirs = librosa.pyin(
            samples[80:], fmin=low, fmax=high, sr=16_000, frame_length=800, hop_length=160
        )[0]
        pairs.append(12 * np.log2(ours[:290] / theirs[:290]))
    semitones = np.concatenate(pairs)
    both = semitones[np.isfinite(semitones)]
    assert len(both) > 100
    assert (abs(both) < 1).mean() > 0.93


@pytest.mark.parametrize(("frequency", "gain"), [(100, -15.68), (1000, -9.20), (4000, -0.57)])
def test_loudness_has_the_equal_loudness_gains(frequency, gain):
    assert prosody.loudness(tone(frequency, amplitude=2**0.5))[20:-20] == pytest.approx(
        gain, abs=0.03
    )


def test_spectral_emphasis_of_two_harmonics():
    spectra = prosody.power_spectra(tone(200) + 3 * tone(400))
    assert prosody.spectral_emphasis(spectra, np.full(100, 200.0))[5:-5] == pytest.approx(
        10, abs=0.05
    )


def test_f0_is_in_semitones_and_gaps_do_not_overshoot():
    frames = prosody.prosody_frames(Clip(voice(np.full(8000, 200))), limits=(60, 600))
    assert frames.values[5:-5, prosody.CONTOURS.index("f0")] == pytest.approx(12, abs=0.05)
    filled = prosody.fill_unvoiced(np.r_[np.nan, 100, 140, [np.nan] * 50, 141, 100, np.nan], 0)
    assert 100 <= filled.min() <= filled.max() <= 141


def test_gaps_are_filled_as_by_scipys_pchip():
    rng = np.random.default_rng(0)
    f0 = np.where(rng.random(200) < 0.5, np.nan, rng.uniform(80, 200, 200))
    voiced = np.flatnonzero(np.isfinite(f0))
    inner = np.arange(voiced[1], voiced[-2])
    expected = PchipInterpolator(voiced, f0[voiced])(inner)
    np.testing.assert_allclose(prosody.fill_unvoiced(f0, 0)[inner], expected)


def test_a_sound_with_no_voiced_frame_gives_finite_contours():
    hiss = Clip(np.random.default_rng(0).normal(size=640))
    values = prosody.prosody_frames(hiss, limits=(60, 600)).values
    assert values.shape == (4, 13)
    assert np.isfinite(values).all()


def test_cepstra_are_a_dct_of_gain_free_log_spectra():
    samples, bank = spoken()[0], mel_bank(8000)
    spectra = log_mel(samples, bank)
    np.testing.assert_allclose(log_mel(samples * 30, bank), spectra, atol=1e-3)
    np.testing.assert_allclose(
        cepstra(spectra)[:, 1:], dct(spectra, norm="ortho")[:, 1:13], atol=1e-3
    )
    assert not mel_bank(4000)[129:].any()


def test_spectra_agree_with_librosas():
    signal = np.random.default_rng(0).normal(size=4000).astype("f4")
    ours = power_spectra_of(frames_of(signal, 400, 160), TAPER, 512)
    options = {"n_fft": 512, "hop_length": 160, "win_length": 400, "window": TAPER}
    theirs = abs(librosa.stft(np.pad(signal, (80, 0)), **options).T[1 : 1 + len(ours)]) ** 2
    np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)
