"""The quick check's view of the grid: the user's own code, the methods, and their conditions."""

from collections import Counter
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

from avf.audio.encoders import INSTALL_ADVICE
from avf.config import StudySettings
from avf.corpus.checked import Corpus
from avf.errors import AvfError
from avf.parts import MODALITIES, Method, modalities_in
from avf.pipeline.code import EXTRAS
from avf.plugins.loading import load
from avf.plugins.reach import inspect_function
from avf.sweeps import Sweep


def _named(settings: StudySettings, key: str) -> Iterator[tuple[str, str]]:
    """Each place in the config that gives a `function`, or an `encoder`, with what it gives."""
    for kind in ("features", "fusions", "degradations"):
        for name, setting in getattr(settings, kind).items():
            place = f"{kind}.{name}.{key}"
            for value in (getattr(setting, key, None), *settings.sweep.get(place, ())):
                if value:
                    yield place, value


def _can_learn(rule: type) -> bool:
    return hasattr(rule, "fit") and hasattr(rule, "decision_function")


def check_ideas(corpus: Corpus) -> None:
    folder = corpus.config_file.path.absolute().parent
    for place, function in _named(corpus.settings, "function"):
        try:
            corpus.own_code[function] = code = inspect_function(function, folder, corpus.files)
        except AvfError as error:
            corpus.complain(place, str(error))
            continue
        if code.is_class and not place.startswith("fusions"):
            corpus.complain(place, "this is a class, and a function is needed")
        elif code.is_class and not _can_learn(load(code.location, code.folder)):
            corpus.complain(place, "a class needs the methods 'fit' and 'decision_function'")
    for place, encoder in _named(corpus.settings, "encoder"):
        if not all(map(find_spec, EXTRAS)):
            corpus.complain(place, INSTALL_ADVICE)
        elif Path(encoder).is_absolute():
            corpus.encoder_folders[encoder] = corpus.files.source(encoder)


def _condition_count(settings: StudySettings, method: Method) -> int:
    """Stored features stay the same in noise, which is right only if they are of the picture."""
    stored = [settings.features[name] for name in method.features & settings.stored_features.keys()]
    if any(feature.modality != "video" for feature in stored):
        return 1
    if stored:
        return 1 + len(settings.noises) * len(settings.snrs)
    return len(settings.conditions())


def _note_stored_features(corpus: Corpus, methods: list[Method]) -> None:
    settings = corpus.settings
    for name, feature in settings.stored_features.items():
        if not any(name in method.features for method in methods):
            continue
        if feature.modality != "video" and settings.noises and settings.snrs:
            note = (
                f"the stored features '{name}' cannot hear noise, so their methods are tested "
                "on clean speech only"
            )
            if not feature.modality:
                note += "; if they are of the picture alone, give them 'modality: video'"
            corpus.notes.append(note)
        elif settings.degradations:
            corpus.notes.append(f"the stored features '{name}' are tested under no degradation")


def _check_degradations(corpus: Corpus) -> None:
    for name, setting in corpus.settings.degradations.items():
        changed = modalities_in(setting.degradation(name, {}).modality)
        if missing := sorted(changed - {*corpus.modalities, *corpus.needs}):
            corpus.complain(
                f"degradations.{name}", f"it needs {missing[0]}, which the corpus lacks"
            )
        elif changed & corpus.needs:
            corpus.needs |= changed
        else:
            corpus.notes.append(f"no method uses what the degradation '{name}' changes")


def _note_unused(corpus: Corpus, methods: Mapping[str, Method]) -> None:
    settings = corpus.settings
    used = {*methods, *(name for method in methods.values() for name in method.features)}
    cause = "'methods' does not name it" if settings.methods else "the corpus lacks what it needs"
    for name in (*settings.features, *settings.fusions):
        if name not in used:
            corpus.notes.append(f"'{name}' is not tested: {cause}")
    for key in settings.sweep:
        if not any(key in entry.values for entry in corpus.entries):
            corpus.notes.append(f"the sweep of '{key}' affects none of the methods")


def choose_grid(corpus: Corpus) -> None:
    settings, sweep = corpus.settings, Sweep(corpus.settings)
    counts = Counter(name for checked in corpus.readable for name in checked.modalities)
    corpus.modalities = [name for name in MODALITIES if 2 * counts[name] >= len(corpus.readable)]
    table = settings.method_table(corpus.modalities, corpus.own_code)
    allowed = [name for name, method in table.items() if method.needs <= set(corpus.modalities)]
    wanted = settings.methods or [name for name in allowed if table[name].is_default]
    chosen = {name: method for name, method in table.items() if name in wanted}
    for name, method in chosen.items():
        corpus.needs |= method.needs
        corpus.entries += sweep.entries(name, method.settings, _condition_count(settings, method))
        if missing := sorted(modality for modality in method.needs if not counts[modality]):
            corpus.complain("methods", f"'{name}' needs {missing[0]}, which the corpus lacks")
    _note_unused(corpus, chosen)
    _note_stored_features(corpus, list(chosen.values()))
    _check_degradations(corpus)
