"""Pronouncing dictionaries in the CMU format: a word, then its phones."""

from importlib.util import find_spec
from pathlib import Path

from avf.files import read_text


def english_model_folder() -> Path:
    """Where pocketsphinx keeps its model. Importing it would also load its audio devices."""
    spec = find_spec("pocketsphinx")
    assert spec and spec.origin
    return Path(spec.origin).parent / "model" / "en-us"


def read_lexicon(
    wanted: set[str], path: str | None = None, *, english: bool = True
) -> dict[str, list[str]]:
    """The pronunciations of the wanted words. Those in `path` replace the English ones."""
    sources = [english_model_folder() / "cmudict-en-us.dict"] if english else []
    lexicon: dict[str, list[str]] = {}
    for source in sources + ([Path(path)] if path else []):
        entries: dict[str, list[str]] = {}
        for line in read_text(source).splitlines():
            cells = line.split(maxsplit=1)
            if len(cells) == 2 and (word := cells[0].partition("(")[0].casefold()) in wanted:
                entries.setdefault(word, []).append(" ".join(cells[1].split()))
        lexicon |= entries
    return lexicon


def unknown_word_advice(word: str, option: str) -> str:
    return (
        f"the word '{word}' is not in the dictionary; put a line with the word and its phones "
        f"(such as 'tomato T AH M EY T OW') in a text file, and name that file with {option}"
    )
