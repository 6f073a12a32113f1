"""Every token's lips, or the user's features, on one fold's principal components."""

from itertools import repeat
from pathlib import Path

from avf import archive
from avf.corpus.own_features import read_features
from avf.recognition.lips import fit_components, project
from avf.recognition.sources import cut_frames
from avf.steps.recognition.material import Tokens


def run(
    output: Path, tokens: str, fold: str, count: int, files: dict[str, str], rate: float | None
) -> None:
    """`files` are the speakers' tracks or, with a `rate`, the rows' feature files."""
    table = Tokens(tokens)
    if rate:
        pairs = zip(table.id, table.span, strict=True)
        cuts = [cut_frames(*read_features(files[name], rate), span) for name, span in pairs]
    else:
        cuts = table.lips(files)
    components = fit_components([cuts[i] for i in table.training(fold)], count)
    archive.save(output, {"frames": project(cuts, table.span[:, 1].tolist(), repeat(components))})
