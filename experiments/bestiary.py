"""`python bestiary.py CLONE FOLDER` writes a manifest and TextGrids for the Intonational Bestiary.

Its table says whether the verb or the object has the main prominence. The verb is each sentence's
second word, and the object its last.
"""

import csv
import sys
from pathlib import Path

from avf.corpus.alignments import read_alignment
from avf.corpus.importers import Rows, write_manifest
from avf.corpus.textgrids import textgrid_text
from avf.files import write_new

PLACES = {"Verb": 1, "Object": -1}


def convert(clone: Path, folder: Path) -> str:
    rows: Rows = []
    with (clone / "data/responses.txt").open(encoding="utf-8", errors="replace") as file:
        trials = list(csv.DictReader(file, delimiter="\t"))
    for trial in trials:
        sound = clone.absolute() / "data/audiowav" / trial["recordedFile"]
        times = sound.with_suffix(".TextGrid")
        if trial["Prominence"] not in PLACES or not (sound.exists() and times.exists()):
            continue
        words = read_alignment(times)[""]
        assert not isinstance(words, str), words
        prominent = words[PLACES[trial["Prominence"]]]
        tiers = {
            "words": [(word.start, word.end, word.text.lower()) for word in words],
            "prominence": [(word.start, word.end, str(int(word is prominent))) for word in words],
        }
        labelled = folder.absolute() / times.name
        write_new(labelled, textgrid_text(tiers, 0))
        speaker = f"p{trial['participant']}"
        name = f"{speaker}/{trial['item']}_{trial['condition']}"
        rows.append({"id": name, "speaker": speaker, "audio": sound, "alignment": labelled})
    return write_manifest(folder / "manifest.csv", rows, [])


if __name__ == "__main__":
    print(convert(*map(Path, sys.argv[1:])))
