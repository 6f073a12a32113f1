"""Manifests from folders. All that is particular to a corpus ends here."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from avf.corpus.transcripts import without_notes
from avf.errors import AvfError
from avf.files import csv_text, read_text, write_new

VIDEO = {
    *(".mp4", ".mov", ".m4v", ".mpg", ".mpeg", ".avi", ".mkv", ".webm", ".wmv", ".mxf"),
    *(".mts", ".m2ts", ".ts", ".3gp", ".flv", ".ogv", ".dv", ".vob", ".asf"),
}
ALIGNMENTS = (".textgrid", ".eaf", ".align", ".ctm", ".lab")
NO_MEDIA = (*ALIGNMENTS, ".txt", ".csv", ".pfsx")
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
# A GRID file's name spells its sentence, one character a word.
GRID_WORDS = (
    {word[0]: word for word in ("bin", "lay", "place", "set")},
    {word[0]: word for word in ("blue", "green", "red", "white")},
    {word[0]: word for word in ("at", "by", "in", "with")},
    {letter: letter for letter in "abcdefghijklmnopqrstuvxyz"},
    dict(zip("z123456789", DIGITS, strict=True)),
    {word[0]: word for word in ("again", "now", "please", "soon")},
)
Rows = list[dict[str, str | Path]]


def _files(folder: Path) -> Iterator[Path]:
    """Without the hidden files that archives and file managers leave behind."""
    if not folder.is_dir():
        raise AvfError(f"no such folder: {folder}")
    for parent, folders, names in os.walk(folder.absolute(), followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _grid_sentence(name: str) -> str | None:
    words = [slot.get(code, "") for slot, code in zip(GRID_WORDS, name, strict=False)]
    return " ".join(words) if len(name) == len(GRID_WORDS) and all(words) else None


def _grid_speaker(path: Path) -> str | None:
    found = (re.match(r"s\d+(?![a-z\d])", part.lower()) for part in reversed(path.parent.parts))
    return next((match[0] for match in found if match), None)


def import_grid(folder: Path) -> tuple[Rows, list[str]]:
    """The official archive misnames some alignment folders, so they are matched by content."""
    videos: dict[str, dict[str, Path]] = defaultdict(dict)
    alignments: dict[Path, dict[str, Path]] = defaultdict(dict)
    for path in _files(folder):
        if path.suffix.lower() == ".align":
            alignments[path.parent][path.stem] = path
        elif (
            path.suffix.lower() in VIDEO
            and _grid_sentence(path.stem)
            and (speaker := _grid_speaker(path))
        ):
            videos[speaker].setdefault(path.stem, path)
    if not videos:
        raise AvfError(
            f"{folder}: no GRID videos, such as s1/bbaf2n.mpg; is the download unpacked?"
        )
    rows: Rows = []
    notes = []
    for speaker, films in sorted(videos.items()):
        shared = {place: len(films.keys() & files.keys()) for place, files in alignments.items()}
        # Speakers have a few sentences in common, so a few matches prove nothing.
        fitting = [
            p for p, count in shared.items() if 2 * count > min(len(films), len(alignments[p]))
        ]
        best = max(
            fitting, key=lambda p: (shared[p], _grid_speaker(p / "x") == speaker), default=None
        )
        times = alignments[best] if best else {}
        if best and _grid_speaker(best / "x") not in (speaker, None):
            notes.append(f"{speaker}'s alignments were found in {best}")
        if missing := len(films.keys() - times.keys()):
            notes.append(
                f"{missing} of {speaker}'s videos have no alignment; a run aligns their transcripts"
            )
        for name, video in sorted(films.items()):
            files: dict[str, str | Path] = {"video": video, "alignment": times.get(name, "")}
            rows.append(
                {
                    "id": f"{speaker}-{name}",
                    "speaker": speaker,
                    **files,
                    "transcript": _grid_sentence(name) or "",
                }
            )
    return rows, notes


def _pattern_regex(pattern: str, field: str) -> re.Pattern[str]:
    parts, seen = [], set()
    for number, piece in enumerate(re.split(r"\{([A-Za-z]\w*)\}", pattern.replace("\\", "/"))):
        if number % 2 == 0:
            parts.append(re.escape(piece).replace(r"\*", "[^/]*"))
        else:
            parts.append(
                f"(?P={piece.lower()})"
                if piece.lower() in seen
                else f"(?P<{piece.lower()}>{field})"
            )
            seen.add(piece.lower())
    return re.compile("".join(parts), re.IGNORECASE)


def _has_times(text: str) -> bool:
    """The Montreal Forced Aligner's `.lab` files hold a transcript, which may be all digits."""
    lines = [line.split() for line in text.splitlines() if line.strip()[:1] not in ("", "#", ";")]
    timed = [cells for cells in lines if re.fullmatch(r"[\d.]+ [\d.]+ .+", " ".join(cells))]
    if not timed or timed[0] != lines[0]:
        return False
    # No word ends within a millisecond, which HTK writes as 10000.
    has_long_time = any(len(cells[1]) > 4 or "." in cells[1] for cells in timed)
    return has_long_time or any(not cells[2].isdecimal() for cells in timed[1:])


def _transcript(text: str, stem: str) -> str:
    """The spoken words of a file that may also hold fields, an id or sample numbers."""
    if field := re.search(r"^(?:Text|Transcript):(.*)", text, re.MULTILINE | re.IGNORECASE):
        text = field[1]  # as in LRS2 and LRS3
    words = without_notes(text).split()
    if re.match(r"(0 \d{4,}|\d+ \d{5,}) \D", " ".join(words)):  # as in TIMIT
        words = words[2:]
    elif len(words) > 1 and words[0] == stem and re.search(r"\d[-_]|[-_]\d|[a-z]\d", stem):
        words = words[1:]  # as in Kaldi and LibriSpeech
    return " ".join(words)


def by_stem_and_ending(files: Iterable[Path]) -> dict[Path, dict[str, Path]]:
    found: dict[Path, dict[str, Path]] = defaultdict(dict)
    for path in files:
        found[path.with_suffix("")][path.suffix.lower()] = path
    return found


def companions(path: Path, by_stem: dict[Path, dict[str, Path]]) -> dict[str, str | Path]:
    """A clip's `alignment` and `transcript`, from the files of the same name."""
    beside = by_stem[path.with_suffix("")]
    found: dict[str, str | Path] = {}
    for kind in (*ALIGNMENTS, ".txt"):
        if kind in beside:
            text = read_text(beside[kind]) if kind in (".lab", ".txt") else ""
            if kind == ".txt" or (kind == ".lab" and not _has_times(text)):
                found.setdefault("transcript", _transcript(text, path.stem))
            else:
                found.setdefault("alignment", beside[kind])
    return found


def import_files(folder: Path, pattern: str) -> tuple[Rows, list[str]]:
    shortest, longest = (_pattern_regex(pattern, field) for field in ("[^/]+?", "[^/]+"))
    files, depth = list(_files(folder)), pattern.replace("\\", "/").count("/") + 1
    by_stem = by_stem_and_ending(files)
    rows: Rows = []
    problems, skipped = [], []
    for path in files:
        name = "/".join(path.parts[-depth:])
        first, second = shortest.fullmatch(name), longest.fullmatch(name)
        if not (first and second) or path.suffix.lower() in NO_MEDIA:
            if path.suffix.lower() == Path(pattern).suffix.lower():
                skipped.append(name)
        elif first.groupdict() != second.groupdict():
            problems.append(
                f"{name} fits the pattern in two ways: {first.groupdict()} and {second.groupdict()}"
            )
        else:
            identifier = path.relative_to(folder.absolute()).with_suffix("").as_posix()
            media = {"video" if path.suffix.lower() in VIDEO else "audio": path}
            rows.append(
                {"id": identifier, **first.groupdict(), **media, **companions(path, by_stem)}
            )
    if problems or not rows:
        files.sort(key=lambda path: path.suffix.lower() in NO_MEDIA)
        example = f", such as {files[0].relative_to(folder.absolute())}" if files else ""
        raise AvfError(*problems or [f"'{pattern}' fits none of the files in {folder}{example}"])
    notes = (
        [f"{len(skipped)} files do not fit the pattern, such as {skipped[0]}"] if skipped else []
    )
    if "speaker" not in shortest.groupindex:
        notes.append("the pattern has no {speaker}, so all files count as one speaker's")
    return rows, notes


def write_manifest(path: Path, rows: Rows, notes: list[str]) -> str:
    """Paths become relative to the manifest. Returns what to tell the user."""
    home, columns = (
        path.absolute().parent.resolve(),
        list(dict.fromkeys(c for row in rows for c in row)),
    )

    def cell(value: str | Path) -> str:
        return (
            os.path.relpath(value.parent.resolve() / value.name, home)
            if isinstance(value, Path)
            else value
        )

    write_new(path, csv_text(columns, ([cell(row.get(c, "")) for c in columns] for row in rows)))
    speakers = len({row.get("speaker") for row in rows})
    return (
        "".join(f"Note: {note}\n" for note in notes)
        + f"Wrote {path}: {len(rows):,} rows, {speakers} speakers"
    )
