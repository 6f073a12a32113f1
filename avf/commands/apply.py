"""`avf recognize` and `avf prominence`."""

import sys
from pathlib import Path
from typing import Any

from avf.errors import AvfError, ClipError
from avf.files import csv_text, write_new
from avf.inference import ProminenceDetector, Recognizer
from avf.terminal import Progress, note_corpus


def print_words(results: Path, clips: list[Path]) -> None:
    """A clip that cannot be read is named at the end; the others are still answered."""
    recognizer, rows, problems, progress = Recognizer(results), [], [], Progress("clips")
    for done, clip in enumerate(clips, 1):
        try:
            answer = recognizer.recognize(clip)
            rows.append((str(clip), answer.word, round(answer.confidence, 4)))
            note_corpus(answer.notes, {})
        except ClipError as error:
            problems.append(str(error))
        if len(clips) > 20:
            progress(done, len(clips))
    sys.stdout.write(csv_text(["file", "word", "confidence"], rows))
    if problems:
        raise AvfError(*problems)


def print_prominence(results: Path, clip: Path, output: Path | None, **words: Any) -> None:
    ratings = ProminenceDetector(results).rate(clip, **words)
    note_corpus(ratings.notes, {})
    if output:
        from avf.corpus.textgrids import textgrid_text

        tiers = {
            "words": [(w.start, w.end, w.word) for w in ratings.words],
            "probability": [(w.start, w.end, f"{w.probability:.3f}") for w in ratings.words],
        }
        write_new(output, textgrid_text(tiers, ratings.duration))
        print(f"Wrote {output}", file=sys.stderr)
    else:
        rows = [(w.word, *(round(value, 4) for value in w[1:])) for w in ratings.words]
        sys.stdout.write(csv_text(["word", "start", "end", "probability"], rows))
