"""Words' measures and the score without labels, on known answers and against Praat."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from avf.clip import MouthTrack
from avf.corpus.stretches import stretches
from avf.corpus.textgrids import textgrid_text
from avf.corpus.words import Word
from avf.evaluation.metrics import equal_error_rate, roc
from avf.prominence.measures import COLUMNS, PICTURE, SOUND, measure_words
from tests.support import avf, read_rows, table, tone, write_media, write_rows

MEASURED = (*SOUND, *PICTURE, "prominence_score")
STARTS = 0.2 + 0.35 * np.arange(6)
WORDS = [Word("mana", start, start + 0.3, {}) for start in STARTS]


def measured(sound, words, track=None, framing="face"):
    return dict(zip(MEASURED, measure_words(sound, track, words, framing).T, strict=True))


def sentence(accented, semitones, final, rng):
    """Synthetic: six like words on a falling line. Only the pitch marks the accent."""
    times = np.arange(40_000) / 16_000
    pitch = -times + semitones * np.exp(-0.5 * ((times - STARTS[accented] - 0.15) / 0.08) ** 2)
    pitch += final * np.clip((times - 2.1) / 0.15, 0, 1)
    phase = np.cumsum(rng.uniform(110, 220) * 2 ** (pitch / 12)) / 16_000
    voice = lfilter([1], [1, -1.85, 0.92], phase % 1 - 0.5)
    gain = sum(
        rng.uniform(0.9, 1.1) * np.sin(np.pi * np.clip((times - s) / 0.3, 0, 1)) for s in STARTS
    )
    return (0.01 * voice * gain + rng.normal(0, 1e-4, len(times))).astype(np.float32)


@pytest.mark.parametrize(("semitones", "final"), [(5, 0), (-5, 0), (-5, 4)])
def test_the_score_finds_a_high_accent_and_a_low_one(semitones, final):
    rng = np.random.default_rng(0)
    for accented in range(5):
        scores = measured(sentence(accented, semitones, final, rng), WORDS)["prominence_score"]
        assert scores[: 5 if final else 6].argmax() == accented, scores


def test_a_tone_a_hiss_and_silence():
    hiss = np.random.default_rng(0).normal(0, 0.02, 8000)
    sound = np.concatenate([tone(100, 0.25), tone(200, 0.25), hiss, np.zeros(8000)]).astype("f4")
    found = measured(sound, [Word("a", start + 0.05, start + 0.45, {}) for start in (0, 0.5, 1)])
    assert [found[name][0] for name in SOUND[:4]] == pytest.approx([150, 100, 200, 12], rel=0.04)
    # A root mean square of 0.02 is a thousand times Praat's reference.
    np.testing.assert_allclose(found["intensity"], [70.97, 60, np.nan], atol=0.2)
    assert found["voiced_share"][:2] == pytest.approx([1, 0], abs=0.03)  # one frame at the jump
    assert np.isnan([values[2] for values in found.values()]).all()
    assert np.isnan([found["f0_mean"][1:], found["spectral_emphasis"][1:]]).all()


def test_movements_are_speeds_and_need_a_face():
    times, match = np.arange(50) / 25, np.r_[np.ones(40), 0, np.ones(9)]
    lips = np.tile(
        np.random.default_rng(0).integers(256, size=(32, 32), dtype=np.uint8), (50, 1, 1)
    )
    lips[25:, 10:20] = 0
    track = MouthTrack(times, None, lips, np.zeros((50, 1)), np.outer(times, [0.3, 0.4]), match)
    words = [Word("a", start, start + 0.41, {}) for start in (0.1, 0.8, 1.5)]
    found = measured(None, words, track)
    np.testing.assert_allclose(found["head_movement"], [0.5, 0.5, np.nan])
    assert found["mouth_movement"][0] == 0 < found["mouth_movement"][1]
    assert np.isnan(
        [found["f0_mean"], measured(None, words, track, "cropped")["head_movement"]]
    ).all()


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0, 0.1, 3]), st.floats(0.05, 1)), min_size=1, max_size=99
    )
)
def test_stretches_hold_every_word_once_and_are_short(pauses_and_lengths):
    spans = np.cumsum(pauses_and_lengths).reshape(-1, 2)
    found = stretches(spans, spans[-1, 1] + 1, 5, 2)
    np.testing.assert_array_equal(np.vstack([spans[each.words] for each in found]), spans)
    for words, start, end in found:
        assert start - 0.006 <= spans[words][0, 0] < spans[words][-1, 1] <= end
        assert spans[words][-1, 1] - spans[words][0, 0] <= 5
        assert (spans[words][1:, 0] - spans[words][:-1, 1] < 2).all()


def test_natural_speech_agrees_with_praat(data, tmp_path):
    praat = pytest.importorskip("parselmouth")
    avf("measure", data / "bestiary/manifest.csv", "-o", tmp_path / "words.csv")
    words, theirs = table(tmp_path / "words.csv", na_values=""), []
    assert tuple(words.columns) == COLUMNS
    for name, rows in words.groupby("id", sort=False):
        sound = praat.Sound(str(data / f"bestiary/{name}.flac"))
        pitch, intensity = sound.to_pitch(), sound.to_intensity()
        for span in zip(rows["start"], rows["end"], strict=True):
            mean = praat.praat.call(pitch, "Get mean", *span, "Hertz")
            theirs.append((mean, intensity.get_average(*span)))
    f0, level = np.array(theirs).T
    near = abs(12 * np.log2(words["f0_mean"] / f0))[np.isfinite(f0)] <= 0.5
    correlation = np.corrcoef(words["intensity"], level)[0, 1]
    is_last = words["pause_after"].isna()
    print(f"within half a semitone: {near.mean():.3f}; intensity: r = {correlation:.4f}")
    assert near.mean() >= 0.9
    assert correlation >= 0.97
    assert equal_error_rate(*roc(words["prominence_score"].to_numpy(), is_last.to_numpy())) < 0.3


def test_a_long_recording_is_measured_in_parts_and_bad_rows_are_named(tmp_path):
    sound, offsets = sentence(2, 5, 0, np.random.default_rng(0)), (0, 300, 450, 620)
    long = np.zeros(16_000 * 625, np.float32)
    for offset in (0, 300, 620):
        long[16_000 * offset :][: len(sound)] = sound
    for name, samples, starts in (("long", long, offsets), ("short", sound, [0])):
        write_media(tmp_path / f"{name}.wav", samples)
        words = [(at + word.start, at + word.end, "=mana") for at in starts for word in WORDS]
        (tmp_path / f"{name}.TextGrid").write_text(textgrid_text({"Wort": words}, 0))
    rows = [{"audio": f"{n}.wav", "alignment": f"{n}.TextGrid"} for n in ("long", "short", "gone")]
    command = "measure", write_rows(tmp_path / "m.csv", rows), "--word-tier", "wort", "-o"
    done = avf(*command, tmp_path / "words.csv", ok=False)
    assert "m.csv:4: no such file" in done.stderr
    assert "from 449.7 s: the sound of long.wav is silent; its words are left empty" in done.stderr
    words = table(tmp_path / "words.csv", na_values="")
    assert (set(words["word"]), list(words["word_index"])) == ({"'=mana"}, [*range(24), *range(6)])
    assert words["pause_before"][18] == pytest.approx(167.95)
    for column in ("f0_mean", "intensity", "prominence_score"):
        *parts, short = words[column].to_numpy().reshape(5, 6)
        np.testing.assert_allclose(parts, [short, short, [np.nan] * 6, short], atol=0.5, rtol=0.01)

    assert "m.csv exists already" in avf(*command, tmp_path / "m.csv", ok=False).stderr
    corrected = (tmp_path / "words.csv").read_text() + "my own row\n"
    (tmp_path / "words.csv").write_text(corrected)
    write_rows(tmp_path / "m.csv", rows[1:2])
    avf(*command, tmp_path / "words.csv")
    assert (tmp_path / "words.earlier-1.csv").read_text() == corrected
    assert len(read_rows(tmp_path / "words.csv")) == 6


def test_no_row_gets_another_rows_words(tmp_path):
    write_media(tmp_path / "a.wav", tone(150))
    write_media(tmp_path / "b.wav", tone(200))
    (tmp_path / "a.TextGrid").write_text(textgrid_text({"words": [(0.1, 0.5, "one")]}, 1))
    (tmp_path / "all.ctm").write_text("a 1 0.1 0.4 one\n")
    for name, message in (("a.TextGrid", "is named after 'a'"), ("all.ctm", "but not for 'b'")):
        rows = [{"audio": clip, "alignment": name} for clip in ("a.wav", "b.wav")]
        manifest = write_rows(tmp_path / "m.csv", rows)
        assert message in avf("measure", manifest, "-o", tmp_path / "o.csv", ok=False).stderr
    assert list(table(tmp_path / "o.csv")["id"]) == ["a"]


def test_transcripts_in_another_language_get_one_message(tmp_path):
    write_media(tmp_path / "a.wav", tone(150))
    texts = ["Die Straße führt über den Fluss", "Morgen früh gehen wir spazieren"]
    rows = [{"id": text, "audio": "a.wav", "transcript": text} for text in texts]
    done = avf("measure", write_rows(tmp_path / "m.csv", rows), "-o", tmp_path / "o.csv", ok=False)
    (line,) = done.stderr.splitlines()
    assert "alignment file" in line
    assert "--model" in line
