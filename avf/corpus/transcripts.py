"""From a transcript as people type it to the words that were said, and their pronunciations."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from avf.corpus.lexicon import read_lexicon
from avf.corpus.words import SPOKEN_SYMBOLS, without_accents, word_key
from avf.errors import AvfError

NOTE = re.compile(
    r"\[[^\]]*\]|\{[^}]*\}|<\S[^<>]*>"
    r"|[(*](?:laugh|cough|sigh|breath|sniff|noise|pause|inaudible)\w*[)*]",
    re.IGNORECASE,
)
NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:st|nd|rd|th)\b|\d+(?:\.\d+)?"
CURRENCY = "$£¥€₹₩¢"
WITH_SIGNS = (
    rf"(?:[{CURRENCY}#+−]\s?|(?<![\w.,])[-.])?"
    r"\d+(?:[-–:/.,+=×]\d+|\s000)*"
    rf"(?:'?s\b|\s?[{CURRENCY}°])?"
)
# Others can be said in several ways: 1963 as a year, 101 as "one oh one", 9:05, $5.
SAID_ONE_WAY = re.compile(r"\d\d?(\.\d)?|0\d+|0\.\d+|[1-9]00|\d{1,3}000|\d{1,3}(,\d{3})+")
MOST_VARIANTS = 8  # pronunciations of a word that is made of several


def without_notes(transcript: str) -> str:
    return " ".join(NOTE.sub(" ", transcript).split())


def _spell(number: str) -> list[str]:
    from num2words import num2words  # slow to import, and most transcripts have no digits

    if number[-1].isalpha():
        spoken = num2words(int(number[:-2]), to="ordinal")
    elif number.isdecimal() and number.startswith("0"):
        spoken = " ".join(num2words(int(digit)) for digit in number)
    else:
        spoken = num2words(number.replace(",", ""))
    return re.findall(r"[a-z]+", spoken)


def typed_words(text: str) -> list[str]:
    """In lower case, without punctuation but for inner hyphens, with numbers in English words."""
    text = word_key(text)
    # Python's \w leaves out the combining marks that many scripts write vowels with.
    marks = "".join({c for c in text if unicodedata.category(c).startswith("M")})
    letters = rf"(?:[^\W\d_]|[{marks}])+" if marks else r"[^\W\d_]+"
    words: list[str] = []
    for piece in re.findall(rf"{NUMBER}|{letters}(?:['-]{letters})*|[%&]", text):
        words += _spell(piece) if piece[0].isdecimal() else [SPOKEN_SYMBOLS.get(piece, piece)]
    return words


class Speller:
    """Spells transcripts' words as the vocabulary does or else as the dictionary does.

    `lexicon` has the pronunciations of all words that `words` can return for the `texts`.
    """

    def __init__(
        self,
        texts: Iterable[str],
        vocabulary: Sequence[str] = (),
        dictionary: str | None = None,
        *,
        english: bool = True,
    ) -> None:
        keys = [word_key(word) for word in vocabulary]
        typed = {word for text in (*texts, *keys) for word in typed_words(text)}
        typed |= {part for word in typed for part in word.split("-")}
        wanted = {*keys, *typed, *map(without_accents, typed)}
        self.lexicon = read_lexicon(wanted, dictionary, english=english) if wanted else {}
        self._english, self._keys = english, set(keys)
        spelt = {key: self._parts(key) for key in keys}
        self._entries = {parts: key for key, parts in spelt.items()}
        self._entry_parts = {part for entry in self._entries for part in entry}
        for key, parts in spelt.items():
            if key not in self.lexicon and parts and set(parts) <= set(self.lexicon):
                variants = product(*(self.lexicon[part] for part in parts))
                self.lexicon[key] = [" ".join(phones) for phones in variants][:MOST_VARIANTS]

    def _known_form(self, word: str) -> str:
        plain = without_accents(word)
        return (
            plain if self._english and word not in self.lexicon and plain in self.lexicon else word
        )

    def _parts(self, text: str) -> tuple[str, ...]:
        parts = (part for word in typed_words(text) for part in word.split("-"))
        return tuple(map(self._known_form, parts))

    def _dictionary_words(self, transcript: str) -> Iterator[str]:
        """Hyphenated words stay whole if the dictionary has them and the vocabulary no part."""
        for word in typed_words(transcript):
            parts, whole = self._parts(word), self._known_form(word)
            if word in self._keys:
                yield word
            elif whole in self.lexicon and not self._entry_parts & set(parts):
                yield whole
            else:
                yield from parts

    def words(self, transcript: str) -> list[str]:
        """Raises `AvfError` for no words, and for a number that can be said in several ways."""
        text = without_notes(transcript)
        for number in re.findall(WITH_SIGNS, word_key(text)):
            if not SAID_ONE_WAY.fullmatch(number) and number not in self._keys:
                raise AvfError(
                    f"'{number}' can be said in several ways; write it out as it was spoken"
                )
        rest, words = tuple(self._dictionary_words(text)), []
        longest, at = max(map(len, self._entries), default=1), 0
        while at < len(rest):
            matches = (n for n in range(longest, 1, -1) if rest[at : at + n] in self._entries)
            parts = rest[at : at + next(matches, 1)]
            is_entry = len(parts) == 1 and parts[0] in self._keys
            words.append(parts[0] if is_entry else self._entries.get(parts, parts[0]))
            at += len(parts)
        if not words:
            raise AvfError("the transcript has no words")
        return words


def phone_counts(vocabulary: Sequence[str], dictionary: str | None) -> list[int] | None:
    """None unless the lexicon has every word: a partly known vocabulary is probably not English."""
    lexicon: Mapping[str, list[str]] = Speller([], vocabulary, dictionary).lexicon
    keys = [word_key(word) for word in vocabulary]
    if not set(keys) <= set(lexicon):
        return None
    return [len(lexicon[key][0].split()) for key in keys]
