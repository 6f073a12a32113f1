"""The words of a sentence as it was typed, in any language that puts spaces between them."""

import re
import unicodedata

from avf.corpus.transcripts import without_notes
from avf.corpus.words import LOOK_ALIKES, SPOKEN_SYMBOLS, composed

BETWEEN_WORDS = re.compile(r"""[\s;!?"“”„«»…—–/、。，！？]+|--+|(?<!\d)[,:]|[,:](?!\d)|\.{2,}""")


def _bare(piece: str) -> str:
    marks = "".join(c for c in piece if unicodedata.category(c).startswith("P"))
    return piece.strip(marks)


def words_in(text: str) -> list[str]:
    """In lower case, without notes such as [laughs] or the punctuation around a word."""
    plain = composed(without_notes(text)).translate(LOOK_ALIKES).lower()
    pieces = BETWEEN_WORDS.split(plain)
    words = (piece if piece in SPOKEN_SYMBOLS else _bare(piece) for piece in pieces)
    return [word for word in words if word]
