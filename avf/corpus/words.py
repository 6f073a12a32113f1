"""What counts as a word, and when two spellings are the same word."""

import re
import unicodedata
from typing import NamedTuple

PAUSES = {"", "sil", "sp", "spn", "<sil>", "<s>", "</s>", "<eps>", "<p:>", "!sil", "[silence]"}
# What aligners and annotators also write for a pause or a noise. Only `<unk>` is a spoken word.
NOT_SPEECH = re.compile(
    r"pau|h#|epi|sil_?[bes\d]|%\w+|[\W_]+|![a-z_-]+|sent[-_](start|end)"
    r"|(?!<unk>)<.*>|(?!\[unk\])\[.*\]|\{.*\}|\(.*\)|\+.*\+"
)
SPOKEN_SYMBOLS = {"%": "percent", "&": "and"}
LOOK_ALIKES = str.maketrans(dict.fromkeys("’‘‛`´ʼ′", "'") | dict.fromkeys("‐‑", "-"))
MAX_SECONDS = 600  # of one utterance
TOLERANCE = 0.06  # seconds that a word may reach beyond its utterance


class Word(NamedTuple):
    """Times in seconds. `levels` maps each prominence tier to its mark for this word."""

    text: str
    start: float
    end: float
    levels: dict[str, int]


def composed(text: str) -> str:
    """Macs write é as two characters and other systems as one, and no reader can tell."""
    return unicodedata.normalize("NFC", text)


def word_key(text: str) -> str:
    """The same for every way to type a word: in any case, with any apostrophe or hyphen."""
    return composed(text.strip()).translate(LOOK_ALIKES).casefold()


def bare_key(text: str) -> str:
    """`word_key` without the punctuation around the word."""
    key = word_key(text)
    marks = "".join(c for c in key if unicodedata.category(c).startswith("P"))
    return key.strip(marks)


def without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def is_pause(text: str) -> bool:
    """For labels and vocabularies, where anything else is meant as a word."""
    return word_key(text) in PAUSES


def is_spoken(text: str) -> bool:
    """For the labels in an alignment."""
    key = word_key(text)
    return key in SPOKEN_SYMBOLS or not (key in PAUSES or NOT_SPEECH.fullmatch(key))
