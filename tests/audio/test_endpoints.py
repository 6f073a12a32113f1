"""Finding the speech among silence, tones and clicks, and the band that it fills."""

import numpy as np
import pytest
import soxr

from avf.audio.band import measure_band
from avf.audio.endpoints import find_speech
from avf.audio.tones import tone_frames
from avf.corpus.media import read_all_sound
from tests.support import sound_of, spoken, tone, write_media

RNG = np.random.default_rng(0)
TIME = np.arange(3200) / 16_000
PROMPTS = {
    "beep": tone(1000, 0.3, 0.3),
    "low": tone(250, 0.2, 0.3),
    "buzzer": np.sign(tone(440, 0.2)) * 0.2,
    "keypad": tone(697, 0.2) + tone(1209, 0.2),
    "chime": np.r_[tone(880, 0.2), tone(660, 0.2)] * np.tile(np.exp(-15 * TIME), 2),
    "chirp": 0.2 * np.sin(2 * np.pi * (800 + 3000 * TIME) * TIME),
    "pip": tone(440, 0.05, 0.3),
    "low chirp": 0.2 * np.sin(2 * np.pi * (300 + 450 * TIME) * TIME),
    "jingle": np.hstack([tone(pitch, 0.06, 0.3) for pitch in (330, 415, 494)]),
    "click": np.array([5.0, -5.0, 5.0]),
    "hiss": RNG.normal(0, 0.2, 3200),
}


def word(text="manima"):
    samples, _, _, (timed,) = spoken((text,))
    return samples[round(timed.start * 16_000) : round(timed.end * 16_000)]


def recording(*parts):
    """Numbers are seconds of a quiet room."""
    pieces = [np.zeros(round(p * 16_000)) if np.isscalar(p) else p for p in parts]
    samples = np.concatenate(pieces)
    return (samples + np.random.default_rng(1).normal(0, 1e-4, len(samples))).astype(np.float32)


WORD = word()
LENGTH = len(WORD) / 16_000


def span(samples):
    speech = find_speech(samples)
    return speech.start, speech.end


def test_silence_is_trimmed_and_a_tight_clip_is_kept():
    padded = np.pad(WORD, 48_000)
    padded += np.random.default_rng(0).normal(0, 1e-3, len(padded)).astype("f4")
    assert span(padded) == pytest.approx((3, 3 + LENGTH), abs=0.05)
    assert span(WORD) == (0, LENGTH)


@pytest.mark.parametrize("before", [np.zeros(8000), np.pad(PROMPTS["beep"], 1600)])
def test_digital_silence_is_no_part_of_a_token(tmp_path, before):
    sound = sound_of(write_media(tmp_path / "a.wav", np.r_[before, WORD, np.zeros(8000)]))
    for name in ("token", "recorded"):
        assert getattr(sound, name) == pytest.approx((0.5, 0.5 + LENGTH), abs=0.011)


@pytest.mark.parametrize("pause", [0.05, 0.3, 1.0])
def test_a_phrase_is_kept_whole(pause):
    samples = recording(0.5, WORD / 3, pause, WORD, 0.5)
    assert span(samples) == pytest.approx((0.5, 0.5 + 2 * LENGTH + pause), abs=0.05)


def test_a_phrases_weak_word_is_kept_in_hiss():
    samples = recording(0.5, WORD, 0.3, WORD / 5, 0.5)
    samples += RNG.normal(0, WORD.std() / 18, len(samples)).astype("f4")
    assert span(samples) == pytest.approx((0.5, 0.8 + 2 * LENGTH), abs=0.1)


def test_a_held_sound_in_a_tight_clip_is_no_background(tmp_path):
    vowel = np.tile(WORD[1600:2400], 9) * np.r_[np.ones(1200), np.full(6000, 0.25)]
    assert span(vowel) == (0, 0.45)
    phrase = np.r_[np.zeros(4800), vowel, np.zeros(6400), vowel / 2, np.zeros(4800)]
    token = sound_of(write_media(tmp_path / "a.wav", phrase)).token
    assert token == pytest.approx((0.3, 1.6), abs=0.03)


@pytest.mark.parametrize("names", [("4_lucas_3", "7_lucas_3"), ("0_nicolas_1", "6_nicolas_5")])
def test_a_creaky_or_short_word_is_part_of_its_phrase(data, names):
    first, second = (read_all_sound(str(data / f"fsdd/{name}.wav")) for name in names)
    start, end = span(recording(0.3, first, 0.4, second, 0.3))
    assert start < 0.3 + len(first) / 16_000 < end - 0.4


def test_a_distant_voice_is_no_part_of_the_phrase():
    samples = recording(0.5, WORD, 0.5, WORD / 20, 0.5)
    assert span(samples) == pytest.approx((0.5, 0.5 + LENGTH), abs=0.05)


@pytest.mark.parametrize("name", PROMPTS)
def test_a_prompt_changes_neither_the_span_nor_the_level(tmp_path, name):
    prompted, plain = (
        sound_of(
            write_media(tmp_path / "a.wav", recording(0.1, gain * PROMPTS[name], 0.4, WORD, 0.3))
        )
        for gain in (1, 0)
    )
    assert prompted.speech == pytest.approx(plain.speech, abs=0.03)
    assert prompted.level == pytest.approx(plain.level, abs=0.1)


def test_a_beep_right_before_the_word_and_a_beep_alone():
    samples = recording(0.2, PROMPTS["beep"], WORD, 0.3)
    assert span(samples) == pytest.approx((0.5, 0.5 + LENGTH), abs=0.05)
    assert find_speech(recording(0.2, PROMPTS["beep"], 1)).kind == "tones"


def test_real_voices_are_no_tones_and_fill_their_band(data):
    for path in sorted(data.glob("bestiary/*/*.flac"))[::8]:
        samples = read_all_sound(str(path))
        assert not tone_frames(samples).any()
        assert measure_band(samples, 16_000).most == 8000


@pytest.mark.parametrize(("rate", "band"), [(8000, 4000), (11_025, 5512.5), (16_000, 8000)])
def test_the_band_comes_from_the_sound_and_not_from_the_header(rate, band):
    bright = WORD + RNG.normal(0, 0.01, len(WORD))
    resampled = soxr.resample(soxr.resample(bright, 16_000, rate), rate, 16_000)
    rounded = np.round(resampled * 32_768) / 32_768
    assert measure_band(rounded, 48_000) == measure_band(rounded, rate) == (band, band, band)
