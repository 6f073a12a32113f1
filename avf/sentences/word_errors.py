"""The errors of a hypothesis: the fewest edits that turn the reference into it."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


class WordErrors(NamedTuple):
    substitutions: int
    deletions: int
    insertions: int
    keywords: int  # of the reference, that the alignment does not match

    @property
    def total(self) -> int:
        return self.substitutions + self.deletions + self.insertions


def word_errors(
    reference: Sequence[str], hypothesis: Sequence[str], keywords: Container[str] = ()
) -> WordErrors:
    edits = Levenshtein.editops(reference, hypothesis)
    kinds = [edit.tag for edit in edits]
    missed = sum(edit.tag != "insert" and reference[edit.src_pos] in keywords for edit in edits)
    return WordErrors(kinds.count("replace"), kinds.count("delete"), kinds.count("insert"), missed)
