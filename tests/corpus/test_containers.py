"""Files as cameras, editors and broken copies leave them. Right is what ffmpeg plays."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import correlate

from avf.corpus.media import read_all_sound, read_frames
from avf.corpus.probing import probe
from avf.errors import ClipError
from tests.support import ffmpeg, sound_of, spoken, write_media

SAMPLES = np.resize(spoken(("same", "bada", "on", "manisu"))[0], 32_000)
SAMPLES = SAMPLES + np.random.default_rng(0).normal(0, 0.02, 32_000)
# Each frame's brightness is its number, and a mark tells its corners apart.
FRAMES = np.arange(30, 230, 4, np.uint8)[:, None, None] * np.ones((48, 64), np.uint8)
FRAMES[:, :8, :16] = 240
X264 = "-c:v libx264 -crf 10"


@pytest.fixture
def source(tmp_path):
    return write_media(tmp_path / "source.mov", SAMPLES, FRAMES, codec="pcm_s16le")


def assert_plays_as_the_source(path):
    times, frames = map(np.array, zip(*read_frames(path), strict=True))
    assert abs(frames[:50].astype(int) - FRAMES).mean(axis=(1, 2)).max() < 2
    sound = read_all_sound(path)
    for frame in (10, 35):
        heard_at = correlate(sound, SAMPLES[frame * 640 :][:4000], "valid").argmax() / 16_000
        assert times[frame] == pytest.approx(heard_at, abs=0.04)
        assert times[frame] == pytest.approx(frame / 25, abs=0.15)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.avi", f"{X264} -x264-params b-adapt=0:scenecut=0 -c:a pcm_s16le"),
        ("a.avi", "-c:v mpeg4 -vtag XVID -bf 2 -q:v 1 -c:a pcm_s16le"),
        ("a.asf", f"{X264} -x264-params b-adapt=0:scenecut=0 -c:a pcm_s16le"),
        ("a.mkv", f"{X264} -c:a pcm_s16le -output_ts_offset 10"),
        ("a.mkv", f"{X264} -c:a libopus -vf tpad=stop_mode=clone:stop_duration=1.5"),
    ],
    ids=["B-frames", "Xvid", "ASF", "late clock", "short sound"],
)
def test_every_frame_is_there_with_the_sound_in_step(source, tmp_path, name, options):
    path = ffmpeg(source, options, tmp_path / name)
    assert_plays_as_the_source(path)
    assert probe(path).duration == pytest.approx(3.5 if "tpad" in options else 2, abs=0.1)


@pytest.mark.parametrize("second", ["", "-output_ts_offset 100", "-ac 2 -output_ts_offset 1.02"])
def test_joined_streams_play_one_after_the_other(source, tmp_path, second):
    options = f"{X264} -bf 0 -c:a mp2 -ar 48000"
    parts = [
        Path(ffmpeg(source, f"{own} {options}", tmp_path / "part.ts")).read_bytes()
        for own in ("-t 1", f"-ss 1 {second}")
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    assert_plays_as_the_source(str(tmp_path / "a.ts"))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(("first", "second"), [(1, 1), (-1, 1), (1, -1), (-1, -1)])
def test_all_eight_display_matrices_are_obeyed(tmp_path, turned, first, second):
    path = Path(write_media(tmp_path / "a.mp4", frames=FRAMES[:2]))
    raw = bytearray(path.read_bytes())
    at = raw.index(b"tkhd") + 44
    matrix = [0, first, 0, second, 0] if turned else [first, 0, 0, 0, second]
    raw[at : at + 20] = (65_536 * np.array(matrix)).astype(">i4").tobytes()
    path.write_bytes(raw)
    shown = ffmpeg(path, "-frames:v 1 -f rawvideo -pix_fmt yuv420p", tmp_path / "shown.yuv")
    expected = np.fromfile(shown, np.uint8, 48 * 64).reshape((64, 48) if turned else (48, 64))
    np.testing.assert_array_equal(next(read_frames(str(path)))[1], expected)


def test_the_default_sound_track_is_used_unless_another_is_picked(source, tmp_path):
    tracks = "-f lavfi -i sine=d=2 -map 0:v -map 1:a -map 0:a -disposition:a:0 0"
    path = ffmpeg(source, f"{tracks} -disposition:a:1 default {X264}", tmp_path / "a.mp4")
    assert_plays_as_the_source(path)
    assert [sound_of(path, track=number).kind for number in (1, 2)] == ["tones", "voiced"]


def test_an_undecodable_extra_track_does_no_harm(source, tmp_path):
    options = f"-map 0:v -map 0:a -map 0:a {X264} -c:a:0 aac -c:a:1 alac"
    path = Path(ffmpeg(source, options, tmp_path / "a.mov"))
    before, moov, after = path.read_bytes().rpartition(b"moov")
    path.write_bytes(before + moov + after.replace(b"alac", b"apac"))
    assert_plays_as_the_source(str(path))


@pytest.mark.parametrize(
    "kind", ["mp3", "ogg", "opus", "aiff", "caf", "w64", "wma", "mka", "avi", "webm"]
)
def test_a_truncated_copy_is_named_without_decoding(source, tmp_path, kind):
    path = Path(ffmpeg(source, "-vn", tmp_path / f"a.{kind}"))
    assert probe(str(path)).duration == pytest.approx(2, abs=0.2)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 8 // 10])
    with pytest.raises(ClipError, match="is truncated"):
        probe(str(path))


def test_an_mp4_with_one_whole_and_one_cut_track_is_named(source, tmp_path):
    # All of the picture is stored before the sound.
    options = f"{X264} -c:a aac -movflags faststart -chunk_duration 10000000"
    path = Path(ffmpeg(source, options, tmp_path / "a.mp4"))
    path.write_bytes(path.read_bytes()[:-4000])
    with pytest.raises(ClipError, match="is truncated"):
        probe(str(path))


@pytest.mark.parametrize("options", ["-f wav", "-f mp3", "-f ogg", "-f webm", "-f caf"])
def test_files_written_to_a_pipe_are_whole(source, tmp_path, options):
    ffmpeg(source, "-vn", tmp_path / "a.wav")
    command = ["ffmpeg", "-v", "error", "-i", tmp_path / "a.wav", *options.split(), "-"]
    (tmp_path / "piped").write_bytes(subprocess.run(command, capture_output=True).stdout)
    assert len(read_all_sound(str(tmp_path / "piped"))) == pytest.approx(32_000, abs=2500)


@pytest.mark.parametrize("gain", [-1, -0.98, -0.5])
def test_opposite_channels_give_the_speech_at_its_level(tmp_path, gain):
    stereo = sound_of(write_media(tmp_path / "a.wav", [SAMPLES, gain * SAMPLES]))
    mono = sound_of(write_media(tmp_path / "b.wav", SAMPLES))
    assert stereo.level == pytest.approx(mono.level, abs=0.01)
