"""`avf recognize` and `avf transcribe`."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from avf.corpus.textgrids import textgrid_text
from avf.errors import AvfError, ClipError
from avf.files import csv_text, write_new
from avf.inference import Recognizer, Transcriber
from avf.terminal import Progress, note_corpus


def _print_answers(
    clips: list[Path],
    columns: list[str],
    answer: Callable[[Path], Sequence[object]],
    problems: list[str],
) -> None:
    """A clip that cannot be read joins the `problems`, which are named after all the answers."""
    rows, progress = [], Progress("clips")
    for done, clip in enumerate(clips, 1):
        try:
            rows.append((str(clip), *answer(clip)))
        except ClipError as error:
            problems.append(str(error))
        if len(clips) > 20:
            progress(done, len(clips))
    sys.stdout.write(csv_text(["file", *columns], rows))
    if problems:
        raise AvfError(*problems)


def print_words(results: Path, clips: list[Path]) -> None:
    recognizer = Recognizer(results)

    def answer(clip: Path) -> tuple[str, float]:
        found = recognizer.recognize(clip)
        note_corpus(found.notes, {})
        return found.word, round(found.confidence, 4)

    _print_answers(clips, ["word", "confidence"], answer, [])


def textgrid_names(clips: list[Path]) -> dict[Path, Path]:
    """Clips of one name keep their folders, and then their endings."""
    whole = {clip: Path(os.path.abspath(clip)) for clip in clips}
    common = os.path.commonpath([path.parent for path in whole.values()])
    for stem in (lambda path: path.stem, lambda path: path.relative_to(common).with_suffix("")):
        names = {clip: Path(f"{stem(path)}.TextGrid") for clip, path in whole.items()}
        if len({str(name).casefold() for name in names.values()}) == len(set(whole.values())):
            return names
    return {clip: Path(f"{path.relative_to(common)}.TextGrid") for clip, path in whole.items()}


def print_sentences(results: Path, clips: list[Path], folder: Path | None) -> None:
    transcriber, names = Transcriber(results), textgrid_names(clips)
    problems: list[str] = []

    def answer(clip: Path) -> tuple[str]:
        found = transcriber.transcribe(clip)
        note_corpus(found.notes, {})
        if folder:
            tier = [(word.start, word.end, word.word) for word in found.words]
            try:
                write_new(folder / names[clip], textgrid_text({"words": tier}, found.duration))
            except AvfError as error:
                problems.append(str(error))
        return (found.text,)

    _print_answers(clips, ["text"], answer, problems)
