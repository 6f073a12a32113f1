from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from avf.config import Config, ProminenceSettings, RecognitionSettings
from avf.config_file import ConfigFile
from avf.corpus import manifest
from avf.corpus.manifest import read_manifest
from avf.errors import AvfError
from avf.files import csv_text
from tests.support import ROOT

CLEAN = "id,speaker,audio,start,label\na,s1,x/a.wav,1.5,yes\nb,s2,x/b.wav,,no\n"


def rows(folder, text, encoding="utf-8"):
    (folder / "m.csv").write_bytes(text.encode(encoding))
    read = read_manifest(folder / "m.csv")
    if read.problems:
        raise AvfError(*read.problems)
    return [replace(row, where="") for row in read.rows]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("id,speaker", "ID,Speaker"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace("\n", ",notes,,\n"),
        CLEAN.replace("/", "\\"),
        "My audio corpus, 2026\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "id,speaker,audio,start,label\nb,s2,x/b.wav,,no\na,s1,x/a.wav,1.5,yes",
    ],
)
def test_a_manifest_from_a_spreadsheet_reads_the_same(tmp_path, text):
    assert rows(tmp_path, text) == rows(tmp_path, CLEAN)
    assert rows(tmp_path, text)[0].start == 1.5


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(tmp_path, encoding):
    with pytest.raises(AvfError, match=r"m\.csv:\d: the encoding is not UTF-8"):
        rows(tmp_path, CLEAN.replace("s2", "José"), encoding)


@given(
    st.sampled_from(
        [
            "007",
            "NA",
            "null",
            "no",
            "s.1",
            "José",
            "서울",
            'a "b", c',
            "../x",
            "$(ls)",
            "=1+1",
            "-5",
        ]
    )
)
def test_text_is_kept_as_typed(tmp_path_factory, text):
    content = csv_text(["id", "speaker", "audio", "label"], [[text, text, "a.wav", text]])
    (row,) = rows(tmp_path_factory.mktemp("text"), content)
    assert (row.id, row.speaker, row.label) == (text, text, text)


def test_every_bad_row_is_named_with_its_line(tmp_path):
    with pytest.raises(AvfError) as raised:
        rows(
            tmp_path,
            CLEAN
            + "a,s1,c.wav,,x\nd,s1,,,x\ne,s1,e.wav,soon,x\nf,s1,f.wav,1,5,x\n"
            + 'g,s1,g.wav,"1,234",x\nh,s1,h.wav,,"x\ni,s1,i.wav,,x\n',
        )
    causes = [
        "duplicate id 'a'",
        "neither video",
        "not a plain number",
        "more cells",
        "ambiguous",
        "quote",
    ]
    for line, (problem, cause) in enumerate(zip(raised.value.problems, causes, strict=True), 4):
        assert f"m.csv:{line}: " in problem
        assert cause in problem


def test_the_id_defaults_to_the_path_and_rows_are_limited(tmp_path, monkeypatch):
    assert [row.id for row in rows(tmp_path, "audio,start\nx/a.b.wav,\nx/c.wav,2.5\n")] == [
        "x/a.b",
        "x/c@2.5",
    ]
    monkeypatch.setattr(manifest, "MAX_ROWS", 1)
    with pytest.raises(AvfError, match="limit of 1 rows"):
        rows(tmp_path, CLEAN)


def config(folder, text):
    (folder / "c.yaml").write_text(text, encoding="utf-8")
    return ConfigFile(folder / "c.yaml").config


def test_yaml_types_no_words_for_us(tmp_path):
    own = config(
        tmp_path,
        "recognition:\n corpus: demo\n vocabulary: [yes, no, on, 1, 007, null]\n snrs: [-5, "
        "2.5, 0]",
    )
    assert own.recognition.vocabulary == ["007", "1", "no", "null", "on", "yes"]
    assert own.recognition.snrs == [-5, 0, 2.5]
    assert own.prominence is None
    assert own.output == str(tmp_path / "results")


def test_a_users_white_wav_is_a_recording(tmp_path):
    (tmp_path / "white.wav").touch()
    own = config(
        tmp_path,
        "prominence: {corpus: demo, noises: [white.wav, pink, {name: no, file: white.wav}]}",
    )
    assert [(noise.name, bool(noise.file)) for noise in own.prominence.noises] == [
        ("no", True),
        ("pink", False),
        ("white", True),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("snr: [0]", "unknown key; did you mean 'snrs'"),
        ("methods: [two_levle]", "did you mean 'two_level'"),
        ("noises: [whit]", "did you mean 'white'"),
        ("noises: [clean]", "named 'clean'"),
        ("noises: [car, car]", "two noises"),
        ("noises: [gone.wav]", "no such file"),
        ("folds: 1", "greater than or equal to 2"),
        ("snrs: [loud]", "valid number"),
        ("corpus: demo", "twice"),
        ("features: {audio: {rate: 50}}", "is taken"),
        ("snrs: [1, 2}", "not valid YAML"),
    ],
)
def test_config_problems_name_file_line_and_cause(tmp_path, line, message):
    with pytest.raises(AvfError, match=rf"c\.yaml:3: .*{message}"):
        config(tmp_path, f"recognition:\n  corpus: demo\n  {line}\n")


def test_a_huge_grid_is_refused(tmp_path):
    with pytest.raises(AvfError, match="limit of 500"):
        config(tmp_path, f"recognition: {{corpus: demo, snrs: {[i / 10 for i in range(200)]}}}")


def test_every_setting_is_in_the_demo_config_and_the_manual():
    for path in ("config.yaml", "docs/config.md"):
        text = (ROOT / path).read_text(encoding="utf-8")
        assert [
            key
            for own in (Config, RecognitionSettings, ProminenceSettings)
            for key in own.model_fields
            if key not in text
        ] == []
