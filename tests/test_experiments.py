"""The configs from which the manual's figures can be repeated."""

import shutil
import subprocess
import sys

from avf.config_file import ConfigFile
from avf.corpus.alignments import read_alignment
from avf.corpus.textgrids import textgrid_text
from tests.support import ROOT, read_rows, tone, write_media


def test_every_config_is_valid_and_has_an_output_of_its_own(tmp_path):
    folder = tmp_path / "experiments"
    shutil.copytree(ROOT / "experiments", folder, ignore=shutil.ignore_patterns("data", "results"))
    (folder / "data/bestiary").mkdir(parents=True)
    manifests = ["grid.csv", "grid-few.csv", "fsdd.csv", "bestiary/manifest.csv"]
    for name in (*manifests, "cafe.ogg", "city.ogg"):
        (folder / "data" / name).touch()
    outputs = [ConfigFile(path).config.output for path in folder.glob("*.yaml")]
    assert len(set(outputs)) == len(outputs) == 8


def test_the_bestiarys_table_becomes_prominence_tiers(tmp_path):
    sounds = tmp_path / "clone/data/audiowav"
    sounds.mkdir(parents=True)
    words = [(n / 5, (n + 1) / 5, text) for n, text in enumerate(["sil", "WE", "SAW", "A", "CAT"])]
    lines = ["participant\titem\tcondition\trecordedFile\tProminence"]
    for item, label in enumerate(["Verb", "Object", "NA"]):
        write_media(sounds / f"{item}.wav", tone(150))
        (sounds / f"{item}.TextGrid").write_text(textgrid_text({"words": words}, 1))
        lines.append(f"7\t{item}\t1\t{item}.wav\t{label}")
    (sounds.parent / "responses.txt").write_text("\n".join(lines))
    script = ROOT / "experiments/bestiary.py"
    subprocess.run([sys.executable, script, "clone", "made"], cwd=tmp_path, check=True)
    found = {}
    for row in read_rows(tmp_path / "made/manifest.csv"):
        labelled = read_alignment(tmp_path / "made" / row["alignment"])[""]
        found[row["id"]] = [word.text for word in labelled if word.levels["prominence"]]
    assert found == {"p7/0_1": ["saw"], "p7/1_1": ["cat"]}
