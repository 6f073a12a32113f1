"""What counts as a word, and when two spellings are the same word."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from avf.errors import AvfError

PAUSES = {"", "sil", "sp", "spn", "<sil>", "<s>", "</s>", "<eps>", "<p:>", "!sil", "[silence]"}
NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:st|nd|rd|th)\b|\d+(?:\.\d+)?"
MAX_SECONDS = 600  # of one utterance
TOLERANCE = 0.06  # seconds that a word may reach beyond its utterance
SYMBOLS = {"%": "percent", "&": "and"}


class Word(NamedTuple):
    """Times in seconds. `levels` maps each prominence tier to its mark for this word."""

    text: str
    start: float
    end: float
    levels: dict[str, int]


def word_key(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).casefold()


def is_pause(text: str) -> bool:
    return word_key(text) in PAUSES


def _spell(number: str) -> list[str]:
    from num2words import num2words  # slow to import, and most transcripts have no digits

    if number[-1].isalpha():
        spoken = num2words(int(number[:-2]), to="ordinal")
    elif number.isdecimal() and number.startswith("0"):
        spoken = " ".join(num2words(int(digit)) for digit in number)
    else:
        spoken = num2words(number.replace(",", ""))
    return re.findall(r"[a-z]+", spoken)


def spoken_words(transcript: str) -> list[str]:
    """A transcript's words in lower case, without punctuation, with numbers in English words."""
    text = word_key(transcript).replace("’", "'")
    # Python's \w leaves out the combining marks that many scripts write vowels with.
    marks = "".join({c for c in text if unicodedata.category(c).startswith("M")})
    letters = rf"(?:[^\W\d_]|[{marks}])+" if marks else r"[^\W\d_]+"
    words: list[str] = []
    for piece in re.findall(rf"{NUMBER}|{letters}(?:'{letters})*|[%&]", text):
        words += _spell(piece) if piece[0].isdecimal() else [SYMBOLS.get(piece, piece)]
    return words


def select_words(
    path: str, by_owner: Mapping[str, list[Word]], names: Sequence[str], start: float, end: float
) -> list[Word]:
    """The words of the first of `names` that the file has, from `start` to `end`."""
    owners = [name for name in names if name in by_owner] or list(by_owner)
    if owners[0] not in names and len(owners) > 1:
        raise AvfError(f"{path}: has words for '{owners[0]}' and others, but not for '{names[0]}'")
    words = [w for w in by_owner[owners[0]] if start <= (w.start + w.end) / 2 < end]
    clock = "word times count from the start of the whole recording"
    if not words:
        raise AvfError(f"{path}: no word lies between {start:g} and {end:g} s; {clock}")
    for word in (words[0], words[-1]):
        if word.start < start - TOLERANCE or word.end > end + TOLERANCE:
            raise AvfError(f"{path}: the row's start or end cuts '{word.text}' in two; {clock}")
    return words
