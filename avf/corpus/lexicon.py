"""Pronouncing dictionaries in the CMU format: a word, then its phones."""

import re
from importlib.util import find_spec
from pathlib import Path

from avf.corpus.words import word_key
from avf.files import read_text


def english_model_folder() -> Path:
    """Where pocketsphinx keeps its model. Importing it would also load its audio devices."""
    spec = find_spec("pocketsphinx")
    assert spec and spec.origin
    return Path(spec.origin).parent / "model" / "en-us"


def _phones(text: str) -> str:
    """Without CMUdict's comments, and the probabilities that Kaldi and MFA put first."""
    return " ".join(re.sub(r"^(?:\d*\.\d+\s+)+|\s#\s.*", "", text).split())


def read_lexicon(
    wanted: set[str], path: str | None = None, *, english: bool = True
) -> dict[str, list[str]]:
    """The pronunciations of the wanted words. Those in `path` replace the English ones."""
    english_file = [english_model_folder() / "cmudict-en-us.dict"] if english else []
    lexicon: dict[str, list[str]] = {}
    for source in english_file + ([Path(path)] if path else []):
        entries: dict[str, list[str]] = {}
        # The English dictionary is large, and has its words as keys already.
        as_key = str if source in english_file else word_key
        for line in read_text(source).splitlines():
            cells = line.split(maxsplit=1)
            if len(cells) == 2 and (word := as_key(cells[0].partition("(")[0])) in wanted:
                entries.setdefault(word, []).append(_phones(cells[1]))
        lexicon |= entries
    return lexicon


def unknown_word_advice(word: str, option: str) -> str:
    return (
        f"the word '{word}' is not in the dictionary; put a line with the word and its phones "
        f"(such as 'tomato T AH M EY T OW') in a text file, and name that file with {option}"
    )
