import tracemalloc
import wave
from pathlib import Path

import numpy as np
import pytest

from avf.audio.levels import speech_level, without_rumble
from avf.audio.mfcc import log_mel, mel_bank
from avf.corpus import media
from avf.corpus.decoded import Fault
from avf.corpus.listings import PictureSpan
from avf.corpus.media import read_all_sound, read_frames, read_sound
from avf.corpus.pictures import track_mouths
from avf.corpus.probing import probe
from avf.corpus.sources import Source
from avf.errors import ClipError
from avf.frames import Frames
from avf.recognition.features import audio_features
from avf.video import CropSettings
from tests.support import sound_of, spoken, tone, write_media

SAMPLES, FRAMES, _, (WORD,) = spoken(("manisu",))


@pytest.mark.parametrize(
    ("name", "codec", "rate", "samples"),
    [
        ("a.wav", "pcm_s16le", 8000, SAMPLES),
        ("a.wav", "pcm_s24le", 96_000, SAMPLES),
        ("a.wav", "pcm_f32le", 44_100, [SAMPLES, SAMPLES]),
        ("a.flac", "flac", 22_050, SAMPLES),
        ("a.mp3", "libmp3lame", 44_100, SAMPLES),
        ("a.m4a", "aac", 48_000, SAMPLES),
        ("a.wav", "pcm_s16le", 16_000, SAMPLES + 0.3),
        ("a.wav", "pcm_s16le", 16_000, SAMPLES + tone(15, len(SAMPLES) / 16_000, 0.1)),
    ],
    ids=["8k", "96k", "stereo", "flac", "mp3", "aac", "dc", "rumble"],
)
def test_any_audio_gives_the_same_level_and_comparable_features(
    tmp_path, name, codec, rate, samples
):
    path = write_media(tmp_path / name, samples, rate=rate, codec=codec)
    sound = sound_of(path)
    decoded, original = sound.samples, without_rumble(SAMPLES)
    # The MP3 encoder itself turns the level down by 5%.
    assert sound.level == pytest.approx(speech_level(SAMPLES), abs=0.5 if name == "a.mp3" else 0.15)
    word, bank = slice(round(WORD.start * 16_000), round(WORD.end * 16_000)), mel_bank(4000)
    ours, clean = (
        audio_features(Frames.of([log_mel(own[word], bank)])).data.ravel()
        for own in (decoded, original)
    )
    assert np.corrcoef(ours, clean)[0, 1] > 0.98


def test_a_channel_can_be_chosen_and_silence_is_named(tmp_path):
    path = write_media(tmp_path / "a.wav", [SAMPLES, 0 * SAMPLES])
    sounds = {channel: sound_of(path, channel) for channel in (None, 1, 2)}
    assert sounds[1].level - sounds[None].level == pytest.approx(6.02, abs=0.05)
    assert sounds[2] == Fault("the sound of a.wav is silent")


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "flac"), ("a.mov", "pcm_s16le")]
)
def test_sound_that_starts_late_keeps_its_time(tmp_path, name, codec):
    decoded = read_all_sound(
        write_media(tmp_path / name, SAMPLES[2400:], FRAMES, codec=codec, sound_start=0.15)
    )
    assert np.correlate(decoded, SAMPLES[4000:8000]).argmax() == pytest.approx(4000, abs=16)


@pytest.mark.parametrize("angle", [90, 180, -90])
def test_a_rotation_flag_is_obeyed(tmp_path, angle):
    upright = FRAMES[:3, :, 20:140]
    path = write_media(
        tmp_path / "a.mp4", frames=np.rot90(upright, -angle // 90, (1, 2)), rotation=angle
    )
    assert abs(next(read_frames(path))[1] - upright[0].astype(int)).mean() < 2


@pytest.mark.parametrize(
    "times", [np.arange(9) * 1001 / 30_000, np.arange(9) / 60, np.arange(9) ** 1.5 / 50]
)
def test_timestamps_are_the_clock(tmp_path, times):
    path = write_media(tmp_path / "a.mp4", frames=FRAMES[:9], times=times)
    assert [time for time, _ in read_frames(path)] == pytest.approx(times, abs=1e-4)


def test_4k_is_shrunk(tmp_path):
    path = write_media(tmp_path / "a.mp4", frames=np.full((2, 2160, 3840), 99, np.uint8))
    assert [frame.shape for _, frame in read_frames(path)] == [(540, 960)] * 2


@pytest.mark.parametrize("name", ["a.wav", "a.mp4", "a.flac"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_truncated_files_are_faults(tmp_path, name, kept):
    write_media(
        tmp_path / name,
        np.tile(SAMPLES, 3),
        codec={"a.wav": "pcm_s16le", "a.mp4": "aac", "a.flac": "flac"}[name],
    )
    content = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(ClipError, match=r"truncated|corrupt"):
        read_all_sound(str(tmp_path / name))


def test_a_guessed_length_is_not_trusted_and_a_lost_file_is_no_clip_fault(tmp_path):
    path = write_media(
        tmp_path / "a.aac", np.r_[np.zeros(96_000), np.tile(SAMPLES, 4)], codec="aac"
    )
    assert probe(path).duration == pytest.approx(6 + len(SAMPLES) / 4000, abs=0.15)
    with pytest.raises(FileNotFoundError):
        list(read_sound(str(tmp_path / "lost.wav"), [(0, 1)]))


def test_damage_counts_within_a_rows_own_span(data):
    span = PictureSpan("a", Source(str(data / "grid-originals/s4/bbaf2a.mpg")), 0, 2.9)
    assert "corrupt" in dict(track_mouths([span], CropSettings("cropped"), None))["a"].reason


def test_tags_in_a_legacy_encoding_do_not_matter(tmp_path):
    path = Path(write_media(tmp_path / "a.wav", SAMPLES))
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "José".encode("cp1252")))
    assert len(read_all_sound(str(path))) == len(SAMPLES)


def test_an_hour_is_decoded_once_in_little_memory(tmp_path):
    second = (tone(440, rate=8000) * 30_000).astype("<i2")
    with wave.open(str(tmp_path / "hour.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        for minute in range(60):
            file.writeframes(np.tile(second // 60 * (minute + 1), 60).tobytes())
    spans = [(start, start + 1.5) for start in range(3590, 0, -12)]
    tracemalloc.start()
    peaks = {
        index: samples[100:-100].max()
        for index, samples in read_sound(str(tmp_path / "hour.wav"), spans)
    }
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert memory < 5e6
    assert [peaks[i] * 32_768 / 50 for i in range(300)] == pytest.approx(
        [start // 60 + 1 for start, _ in spans], abs=0.7
    )


def test_rows_of_one_video_share_one_decoding(tmp_path, monkeypatch):
    path = write_media(
        tmp_path / "a.mp4",
        frames=np.arange(20, 220, 2, np.uint8)[:, None, None] * np.ones((48, 48), np.uint8),
    )
    opened, original = [], media.av.open
    monkeypatch.setattr(media.av, "open", lambda *a, **k: opened.append(a) or original(*a, **k))
    spans = {"late": [3, 4], "early": [0.4, 1], "overlapping": [0.8, 2]}
    clips = [PictureSpan(name, Source(path), *span) for name, span in spans.items()]
    tracks = {
        name: picture.track for name, picture in track_mouths(clips, CropSettings("cropped"), None)
    }
    assert len(opened) == 1
    assert [(len(tracks[name].times), tracks[name].lips[0, 0, 0]) for name in spans] == [
        (25, 170),
        (15, 40),
        (30, 60),
    ]
    assert probe(path).rate == 0
