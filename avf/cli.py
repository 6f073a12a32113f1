"""The commands that people type. Each imports what it needs, so that `--help` is quick."""

import io
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from avf import __version__
from avf.errors import AvfError, require_posix

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
importers = typer.Typer(no_args_is_help=True, help="Make a manifest from a folder of recordings.")
app.add_typer(importers, name="import")

Config = Annotated[Path, typer.Argument(help="A config file.")]
Folder = Annotated[Path, typer.Argument(help="The folder to search, with its subfolders.")]
Manifest = Annotated[Path, typer.Option("--output", "-o", help="The manifest to write.")]
Results = Annotated[Path, typer.Argument(help="A run's output folder, or its models folder.")]
Model = Annotated[str | None, typer.Option(help="A pocketsphinx acoustic model's folder.")]
Dictionary = Annotated[
    str | None, typer.Option(help="Pronunciations: a word and its phones a line.")
]
Verify = Annotated[bool, typer.Option(help="Name transcripts that do not fit the sound.")]
WordTier = Annotated[str | None, typer.Option(help="The tier with the words, if not 'words'.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"avf {__version__}")
        raise typer.Exit


@app.callback(epilog="Start with the demo: avf init study && avf run study/config.yaml")
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Audio-visual speech fusion: words, sentences and word prominence in noise."""


@app.command(epilog="Example: avf init study")
def init(folder: Annotated[Path, typer.Argument(help="Made if it is not there.")]) -> None:
    """Write a commented config that runs the demo."""
    import shlex

    from avf.files import read_text, write_new
    from avf.pipeline import bundled

    path = folder / "config.yaml"
    write_new(path, read_text(bundled("config.yaml")))
    print(f"Wrote {path}. Next: avf run {shlex.quote(str(path))}")


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    epilog="\b\nExamples:\n  avf run config.yaml\n  avf run config.yaml --output trial --dry-run\n"
    "  avf run config.yaml recognition/error_rates.csv\n"
    "  avf run config.yaml --config seed=1\n  avf run config.yaml --profile slurm",
)
def run(
    context: typer.Context,
    config: Config,
    output: Annotated[
        Path | None, typer.Option(help="In place of the config's output folder.")
    ] = None,
) -> None:
    """Run the grid and write tables and a report.

    Only what changed runs again. To make only some files, name them by their paths in the output
    folder. Other options after CONFIG go to Snakemake.
    """
    from avf.launch import run_workflow

    if not run_workflow(config, output, context.args):
        raise typer.Exit(1)


@app.command(epilog="Example: avf check config.yaml")
def check(
    config: Config,
    quick: Annotated[
        bool, typer.Option("--quick", help="Decode nothing, as at the start of a run.")
    ] = False,
) -> None:
    """List every problem in a config and its corpus."""
    from avf.commands.check import check_config

    check_config(config, quick=quick)


@importers.command(epilog="Example: avf import grid ~/grid -o grid.csv")
def grid(folder: Folder, output: Manifest) -> None:
    """From an unpacked GRID download."""
    from avf.corpus.importers import import_grid, write_manifest

    print(write_manifest(output, *import_grid(folder)))


@importers.command(
    epilog="\b\nExamples:\n"
    "  avf import files clips --pattern '{label}_{speaker}_{take}.wav' -o corpus.csv\n"
    "  avf import files clips --pattern '{speaker}/{sentence}.mp4' -o corpus.csv"
)
def files(
    folder: Folder,
    pattern: Annotated[str, typer.Option(help="A file's path; each {name} becomes a column.")],
    output: Manifest,
) -> None:
    """From file names.

    A TextGrid, .eaf, .align, .lab or .ctm file of the same name becomes the row's alignment, and a
    .txt file its transcript.
    """
    from avf.corpus.importers import import_files, write_manifest

    print(write_manifest(output, *import_files(folder, pattern)))


@app.command(epilog="Example: avf align corpus.csv -o alignments")
def align(
    manifest: Annotated[Path, typer.Argument(help="A manifest with a transcript column.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for <id>.TextGrid.")],
    model: Model = None,
    dictionary: Dictionary = None,
    verify: Verify = True,
) -> None:
    """Find the word times of a manifest's transcripts."""
    from avf.commands.align import align_manifest

    align_manifest(manifest, output, model, dictionary, verify=verify)


@app.command(epilog="Example: avf recognize results take1.mp4 take2.wav")
def recognize(
    results: Results,
    clips: Annotated[list[Path], typer.Argument(help="Recordings of one word each.")],
) -> None:
    """Recognise new one-word recordings. Prints CSV."""
    from avf.commands.apply import print_words

    print_words(results, clips)


@app.command(
    epilog="\b\nExamples:\n  avf transcribe results take1.mp4 take2.wav\n"
    "  avf transcribe results *.mp4 -o textgrids"
)
def transcribe(
    results: Results,
    clips: Annotated[list[Path], typer.Argument(help="Recordings of up to ten minutes.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder for TextGrids with word times.")
    ] = None,
) -> None:
    """Recognise the sentences in new recordings. Prints CSV."""
    from avf.commands.apply import print_sentences

    print_sentences(results, clips, output)


@app.command(
    epilog="\b\nExamples:\n  avf prominence results clip.mp4 --transcript 'Place green in B 1.'\n"
    "  avf prominence results clip.mp4 --alignment clip.TextGrid -o scored.TextGrid\n"
    "  avf prominence results clips/*.wav > scores.csv\n"
    "  avf prominence results corpus.csv -o scored"
)
def prominence(
    results: Results,
    clips: Annotated[
        list[Path],
        typer.Argument(
            help="Recordings, with their words in files of the same name; or a manifest."
        ),
    ],
    transcript: Annotated[str | None, typer.Option(help="The words spoken in one clip.")] = None,
    alignment: Annotated[Path | None, typer.Option(help="Their times, if you have them.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A TextGrid to write, or a folder for many."),
    ] = None,
    word_tier: WordTier = None,
    model: Model = None,
    dictionary: Dictionary = None,
    verify: Verify = True,
) -> None:
    """Rate each word's prominence. Prints CSV."""
    from avf.commands.prominence import print_prominence
    from avf.corpus.word_analysis import WordOptions

    options = WordOptions(word_tier, model, dictionary, verify)
    print_prominence(results, clips, output, transcript, alignment, options)


class Framing(StrEnum):
    face = "face"
    mouth = "mouth"
    cropped = "cropped"


@app.command(epilog="Example: avf measure corpus.csv -o words.csv")
def measure(
    manifest: Annotated[Path, typer.Argument(help="With an alignment or a transcript a row.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The table to write.")],
    word_tier: WordTier = None,
    framing: Annotated[Framing, typer.Option(help="What the videos show.")] = Framing.face,
    face_model: Annotated[
        Path | None, typer.Option(help="The YuNet file, in place of its download.")
    ] = None,
    model: Model = None,
    dictionary: Dictionary = None,
    verify: Verify = True,
) -> None:
    """Measure each word's length, pitch, intensity, movements and prominence."""
    from avf.commands.measure import measure_manifest
    from avf.corpus.word_analysis import WordOptions

    options = WordOptions(word_tier, model, dictionary, verify)
    measure_manifest(manifest, output, options, framing.value, face_model)


def main() -> None:
    try:
        require_posix()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
        app()
    except (AvfError, OSError) as error:
        from avf.terminal import describe_error

        sys.exit(describe_error(error))
