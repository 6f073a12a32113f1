"""The words of a sentence as it was typed, in any language that puts spaces between them."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator

from avf.corpus.transcripts import typed_words, without_notes
from avf.corpus.words import LOOK_ALIKES, composed

NUMBER = r"(?<![\w.,:])-?\d+(?:[.,]\d{3})*(?:[.,:]\d+)?(?!\d|[.,:]\d)"
WITHIN_WORDS = "['·׳״-]"
JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in some scripts


def _parts_words(character: str) -> bool:
    return unicodedata.category(character)[0] in "PC" and character not in JOINERS


def words_in(text: str) -> list[str]:
    """In lower case, without notes such as [laughs]. Of punctuation, inner ' and - stay."""
    plain = composed(without_notes(text)).replace("İ", "i").replace("\u00ad", "")
    plain = plain.translate(LOOK_ALIKES).lower()
    letters = rf"[^\s{re.escape(''.join(sorted(filter(_parts_words, set(plain)))))}]+"
    return re.findall(rf"(?:{NUMBER}\w*|{letters})(?:{WITHIN_WORDS}{letters})*|[%&]", plain)


def as_known(words: Iterable[str], known: Container[str]) -> Iterator[str]:
    """A "2" is a known "two"."""
    for word in words:
        spelt = typed_words(word) if known and word.isdecimal() and word not in known else [word]
        yield from spelt if all(part in known for part in spelt) else [word]
