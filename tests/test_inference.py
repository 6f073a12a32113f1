"""Final models on new recordings."""

import io
import shutil

import numpy as np
import pytest

from avf import archive
from avf.corpus.alignments import read_alignment
from avf.corpus.media import read_all_sound, read_frames
from avf.corpus.textgrids import (
    Interval,
    Tier,
    interval_tier,
    read_textgrid,
    textgrid_text,
    tiers_text,
)
from avf.errors import AvfError
from avf.inference import ProminenceDetector, Recognizer, Transcriber
from avf.model_file import read_model
from avf.prominence.final_model import ProminenceModel
from tests.support import (
    ROOT,
    avf,
    read_rows,
    spoken,
    table,
    tone,
    write_config,
    write_media,
    write_rows,
)

pytestmark = pytest.mark.xdist_group("inference")
MODELS = ["recognition.npz", "prominence.npz", "face.onnx"]
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def absolute(manifest):
    return [
        row | {key: manifest.parent / row[key] for key in ("video", "alignment")}
        for row in read_rows(manifest)
    ]


@pytest.fixture(scope="module")
def models(data, face_model, tmp_path_factory):
    """Trained on a part of the real recordings, then moved away from everything else."""
    folder = tmp_path_factory.mktemp("trained")
    write_rows(folder / "digits.csv", absolute(data / "grid/s1.csv")[1::6])
    write_rows(folder / "emphasis.csv", absolute(data / "grid-emphasis/manifest.csv")[1::2])
    config = {
        "face_model": face_model,
        "recognition": {
            "corpus": "digits.csv",
            "vocabulary": DIGITS,
            "split": "utterances",
            "noises": [],
            "methods": "ei",
            "epochs": 30,
        },
        "prominence": {
            "corpus": "emphasis.csv",
            "noises": [],
            "repeats": 3,
            "methods": "av_learned",
        },
    }
    avf("run", write_config(folder, config), *(f"models/{name}" for name in MODELS))
    moved = shutil.move(folder / "results/models", tmp_path_factory.mktemp("elsewhere") / "copy")
    shutil.rmtree(folder)
    return moved


def cut_digit(row):
    digit = read_alignment(row["alignment"])[""][4]
    first, last = int((digit.start - 0.04) * 25), int((digit.end + 0.08) * 25)
    frames = np.array([frame for _, frame in read_frames(str(row["video"]))][first:last])
    return digit.text, read_all_sound(str(row["video"]))[first * 640 : last * 640], frames


def forms_of(folder, samples, frames):
    kept, still = (
        np.flatnonzero(np.arange(len(frames)) % 4 != 2),
        np.pad(frames, ((25, 25), (0, 0), (0, 0)), "edge"),
    )
    forms = {
        "as it is": {"samples": samples, "frames": frames},
        "rotated": {"samples": samples, "frames": np.rot90(frames, -1, (1, 2)), "rotation": 90},
        "variable rate": {"samples": samples, "frames": frames[kept], "times": kept / 25},
        "late sound": {"samples": samples, "frames": still[15:-25], "sound_start": 0.4},
        "in silence": {"samples": np.pad(samples, 16_000), "frames": still},
        "no picture": {"samples": samples},
        "no sound": {"frames": frames},
        "no sound, still": {"frames": still},
    }
    return {
        name: write_media(folder / f"{name}.mp4", codec="aac", **own) for name, own in forms.items()
    }


def test_a_digit_gives_the_same_word_in_every_form(data, models, tmp_path):
    recognizer, right = Recognizer(models), {}
    for row in absolute(data / "grid/s1.csv")[::120]:
        word, samples, frames = cut_digit(row)
        for name, path in forms_of(tmp_path, samples, frames).items():
            right.setdefault(name, []).append(recognizer.recognize(path).word == word)
    assert all(all(own) for name, own in right.items() if "no sound" not in name), right
    assert np.mean(right["no sound"] + right["no sound, still"]) >= 0.6, right


def test_recognize_prints_csv_and_names_unreadable_clips(data, models, tmp_path):
    word, samples, _ = cut_digit(absolute(data / "grid/s1.csv")[0])
    (tmp_path / "bad.mp4").write_text("no")
    done = avf(
        "recognize",
        models,
        tmp_path / "bad.mp4",
        write_media(tmp_path / "a.wav", samples),
        ok=False,
    )
    (answer,) = table(io.StringIO(done.stdout)).to_dict("records")
    assert (list(answer), answer["word"]) == (["file", "word", "confidence"], word)
    assert "bad.mp4 is corrupt" in done.stderr


def test_prominence_from_an_alignment_or_a_transcript(data, models, tmp_path):
    detector, scores = ProminenceDetector(models), {True: [], False: []}
    for row in absolute(data / "grid-emphasis/manifest.csv")[::16]:
        words = read_alignment(row["alignment"])[""]
        for word, rated in zip(
            words, detector.rate(row["video"], alignment=row["alignment"]).words, strict=True
        ):
            scores[word.levels["prominence"] == 1].append(rated.probability)
    assert np.mean(scores[True]) > 5 * np.mean(scores[False])
    sound = write_media(tmp_path / "a.wav", read_all_sound(str(row["video"])))
    arguments = (
        "prominence",
        models,
        sound,
        "--transcript",
        " ".join(w.text for w in words).upper() + "!",
    )
    printed = table(io.StringIO(avf(*arguments).stdout))
    assert list(printed.columns) == ["word", "start", "end", "probability", "prominent", "file"]
    avf(*arguments, "-o", tmp_path / "a.TextGrid")
    assert [w.start for w in read_alignment(tmp_path / "a.TextGrid")[""]] == list(printed["start"])
    (tmp_path / "one.align").write_text(
        f"{words[0].start * 25_000:.0f} {words[0].end * 25_000:.0f} unseen\n"
    )
    assert (
        0 < detector.rate(row["video"], alignment=tmp_path / "one.align").words[0].probability < 1
    )


def test_many_clips_find_their_words_and_keep_the_users_tiers(data, models, tmp_path):
    rows = absolute(data / "grid-emphasis/manifest.csv")[:3]
    clips = [tmp_path / f"{name}.wav" for name in "abc"]
    for clip, row in zip(clips, rows, strict=True):
        write_media(clip, read_all_sound(str(row["video"])))
    own = read_textgrid(rows[0]["alignment"])[:1]
    own += [interval_tier(name, [(1, 1.2, "mine")]) for name in ("prominence", "probability")]
    own.append(Tier("tones", True, [Interval(1.1, 1.1, "H*", 0)]))
    (tmp_path / "a.TextGrid").write_text(tiers_text(own, 2))
    words = read_alignment(rows[1]["alignment"])[""]
    (tmp_path / "b.txt").write_text(" ".join(word.text for word in words))
    done = avf("prominence", models, *clips, ok=False)
    assert "c.wav: its words are unknown" in done.stderr
    printed = table(io.StringIO(done.stdout))
    assert list(printed["file"]) == [str(clip) for clip in clips[:2] for _ in range(6)]

    manifest = write_rows(tmp_path / "m.csv", [{"audio": "a.wav", "alignment": "a.TextGrid"}])
    avf("prominence", models, manifest, "-o", tmp_path / "scored")
    written = {
        tier.name: [interval.text for interval in tier.intervals if interval.text]
        for tier in read_textgrid(tmp_path / "scored/a.TextGrid")
    }
    assert [written[tier.name] for tier in own[1:]] == [["mine"], ["mine"], ["H*"]]
    assert written["prominent"] == [str(each) for each in printed["prominent"][:6]]
    probabilities = np.array(written["probability-2"], float)
    np.testing.assert_allclose(probabilities, printed["probability"][:6], atol=0.001)


def test_sentences_in_one_recording_are_rated_as_they_are_alone(data, models, tmp_path):
    detector, sounds, tier, alone = ProminenceDetector(models), [], [], []
    for number, row in enumerate(absolute(data / "grid-emphasis/manifest.csv")[:8]):
        sound, start = read_all_sound(str(row["video"])), sum(map(len, sounds)) / 16_000
        clip = write_media(tmp_path / f"{number}.wav", sound)
        rated = detector.rate(clip, alignment=row["alignment"]).words
        tier += [(start + word.start, start + word.end, word.word) for word in rated]
        alone += [word.probability for word in rated]
        sounds.append(sound)
    whole = np.concatenate(sounds)
    whole[round(tier[-1][0] * 16_000) :] = 0
    write_media(tmp_path / "long.wav", whole)
    (tmp_path / "long.TextGrid").write_text(textgrid_text({"words": tier}, 0))
    together = [word.probability for word in detector.rate(tmp_path / "long.wav").words]
    np.testing.assert_allclose(together[:-6], alone[:-6], atol=0.1)
    assert np.isnan(together).tolist() == [False] * 47 + [True]

    halves = [{"start": 0, "end": tier[23][1]}, {"start": tier[24][0], "end": tier[-1][1]}]
    rows = [{"audio": "long.wav", "alignment": "long.TextGrid"} | half for half in halves]
    avf("prominence", models, write_rows(tmp_path / "m.csv", rows), "-o", tmp_path / "scored")
    (path,) = (tmp_path / "scored").iterdir()
    assert sum(bool(interval.text) for interval in read_textgrid(path)[1].intervals) == 47


@pytest.mark.parametrize(("seen", "known"), [(True, False), (False, True), (False, False)])
def test_the_share_of_prominent_words_holds_for_unseen_words_and_sound_alone(
    data, models, tmp_path, seen, known
):
    every, rows = absolute(data / "grid-emphasis/manifest.csv"), []
    trained = [word for row in every[1::2] for word in read_alignment(row["alignment"])[""]]
    for number, row in enumerate(every[2::8] if seen else every[::2]):
        words = read_alignment(row["alignment"])[""]
        tier = [(word.start, word.end, word.text if known else f"un{word.text}") for word in words]
        (tmp_path / f"{number}.TextGrid").write_text(textgrid_text({"words": tier}, 0))
        rows.append({"video" if seen else "audio": row["video"], "alignment": f"{number}.TextGrid"})
    done = avf("prominence", models, write_rows(tmp_path / "m.csv", rows))
    printed = table(io.StringIO(done.stdout))
    share = np.mean([word.levels["prominence"] for word in trained])
    for column in ("probability", "prominent"):
        assert printed[column].mean() == pytest.approx(share, rel=1 / 3)


@pytest.fixture(scope="module")
def five_digits(data, tmp_path_factory):
    """A model of the digits 0 to 4 that has not heard theo."""
    folder, rows = tmp_path_factory.mktemp("five"), read_rows(data / "fsdd/manifest.csv")
    rows = [row | {"audio": data / "fsdd" / row["audio"]} for row in rows]
    write_rows(folder / "m.csv", [r for r in rows if r["label"] < "5" and r["speaker"] != "theo"])
    section = {"corpus": "m.csv", "noises": [], "methods": "audio"}
    avf("run", write_config(folder, {"recognition": section}), "models/recognition.npz")
    return Recognizer(folder / "results")


def test_the_confidence_allows_for_none_of_the_words(data, five_digits, tmp_path):
    answers = [(p.name[0], five_digits.recognize(p)) for p in data.glob("fsdd/*_theo_*.wav")]
    assert np.mean([own.confidence < 0.5 for digit, own in answers if own.word == digit]) <= 0.05
    assert np.mean([own.confidence > 0.9 for digit, own in answers if digit >= "5"]) <= 0.2
    hiss = np.random.default_rng(0).normal(0, 0.1, 8000)
    sounds = [np.pad(hiss[:40], 4000), hiss, np.pad(hiss, 4000), np.pad(tone(900, 0.4), 4000)]
    others = [write_media(tmp_path / f"{i}.wav", own) for i, own in enumerate(sounds)]
    for path in [*others, *sorted(data.glob("grid/s1/*.mp4"))[::100]]:
        answer = five_digits.recognize(path)
        assert answer.confidence < 0.5
        assert "none of the vocabulary's words" in answer.notes[-1]
        assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_a_prompt_beep_changes_no_answer(data, five_digits, tmp_path):
    for digit in "01234":
        word = read_all_sound(str(data / f"fsdd/{digit}_theo_0.wav"))
        samples = np.r_[np.zeros(1600), tone(1000, 0.3), np.pad(word, 8000)]
        answer = five_digits.recognize(write_media(tmp_path / "a.wav", samples))
        assert (answer.word, answer.notes) == (digit, [])


def test_format_1_words_are_found_under_todays_spelling(tmp_path):
    stored = dict(archive.Archive(ROOT / "tests/data/format-1/prominence.npz"))
    for scorer in stored["scorers"].values():
        scorer["words"] = np.array([*scorer["words"][:-1], "’tis"])
    archive.save_each(tmp_path / "prominence.npz", stored.items())
    for cue, scorer in read_model(tmp_path / "prominence.npz", ProminenceModel).scorers.items():
        assert scorer.words[0] == "'tis"
        np.testing.assert_array_equal(scorer.means[[0, -1]], stored["scorers"][cue]["means"][-2:])


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_stored_models_open_and_answer_as_when_they_were_made(tmp_path, version):
    """The files were trained on synthetic speech. Never remake them: add a folder per format."""
    folder, clips = ROOT / f"tests/data/format-{version}", ROOT / "tests/data/format-1"
    expected = archive.Archive(folder / "expected.npz")
    answer = Recognizer(folder).recognize(clips / "word.mp4")
    np.testing.assert_allclose(
        np.log(list(answer.probabilities.values())), expected["words"], atol=0.1
    )
    assert answer.confidence == pytest.approx(expected.get("confidence", 1), abs=0.05)
    four_frames = write_media(tmp_path / "short.wav", spoken()[0][6000:6640])
    assert sum(Recognizer(folder).recognize(four_frames).probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_stored_models_of_prominence_answer_as_when_they_were_made(version):
    folder, clips = ROOT / f"tests/data/format-{version}", ROOT / "tests/data/format-1"
    expected = archive.Archive(folder / "expected.npz")["prominence"]
    rated = ProminenceDetector(folder).rate(clips / "sentence.mp4")
    found = [word.probability for word in rated.words]
    np.testing.assert_allclose(found, expected, atol=0.01)
    np.testing.assert_allclose(found, expected, rtol=0.2)


def test_a_stored_model_of_sentences_answers_as_when_it_was_made():
    folder, clips = ROOT / "tests/data/format-3", ROOT / "tests/data/format-1"
    expected = archive.Archive(folder / "expected_sentence.npz")
    words, starts, _ = zip(
        *Transcriber(folder).transcribe(clips / "sentence.mp4").words, strict=True
    )
    assert list(words) == expected["sentence"]
    np.testing.assert_allclose(starts, expected["starts"], atol=0.021)


def test_newer_damaged_and_missing_models_are_named(tmp_path):
    with pytest.raises(AvfError, match="holds no recognition model"):
        Recognizer(tmp_path)
    archive.save_each(tmp_path / "recognition.npz", [("format_version", 99)])
    with pytest.raises(AvfError, match="upgrade avf"):
        Recognizer(tmp_path)
    (tmp_path / "recognition.npz").write_text("no")
    with pytest.raises(AvfError, match="damaged"):
        Recognizer(tmp_path)
