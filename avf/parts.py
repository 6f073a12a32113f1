"""All that varies in an experiment: extractors, degradations and fusions, and methods made of them.

The tables name their functions as text. So the workflow can read them without importing a library,
and a job depends on the code of the parts that it uses and of no others. The config adds the
user's own entries.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, is_dataclass
from importlib import import_module
from typing import Any, Literal

from avf.audio import MADE_UP
from avf.plugins.loading import OwnCode, import_from, load, own_traceback

Modality = Literal["audio", "video"]
MODALITIES: tuple[Modality, ...] = ("audio", "video")
Senses = Literal["audio", "video", "both"]


def modalities_in(senses: Senses | None) -> frozenset[Modality]:
    return frozenset(modality for modality in MODALITIES if senses in (modality, "both"))


@dataclass(frozen=True)
class Part:
    """A function or class by its name, `package.module:name`. Calling the part calls that."""

    function: str
    own: OwnCode | None = field(default=None, kw_only=True)  # if it is the user's

    @property
    def module(self) -> str:
        return self.function.partition(":")[0]

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if self.own:
            return load(self.own.location, self.own.folder)(*arguments, **options)
        function = getattr(import_module(self.module), self.function.partition(":")[2])
        return function(*arguments, **options)

    @contextmanager
    def blamed(self, on: str) -> Iterator[None]:
        """An error in the user's code is theirs to mend, so it comes with their traceback."""
        if not self.own:
            yield
            return
        import_from(self.own.folder)
        with own_traceback(f"{self.function} failed on {on}"):
            yield


@dataclass(frozen=True)
class Extractor(Part):
    """`function(clip)` gives a `Clip`'s frames: as `Timed`, or as an array of (frames, dimensions).

    The array's frames come at `rate` Hz or, without it, with the video's.
    """

    modality: Senses | None  # None for stored features
    rate: float | None = None


@dataclass(frozen=True)
class Degradation(Part):
    """`function(clip, level, rng)` gives a changed `Clip`."""

    modality: Senses


@dataclass(frozen=True)
class Fusion(Part):
    """`function(scores)` turns (streams, items, classes) into (items, classes); higher is likelier.

    One that `learns` is a class with `fit(scores, labels)`, which gets out-of-sample scores of the
    training part, and `decision_function(scores)`.
    """

    learns: bool = False
    settings: tuple[str, ...] = ()  # that the class is made with
    has_weights: bool = False  # `weights(scores)` gives each item's weight of the audio
    tuning_noise: str = "white"  # that recognition's training part is scored in
    sees_prior: bool = False  # the prior is a last stream, and is not added afterwards
    sees_utterance: bool = False  # its inputs include the word's history and the other words
    published_on_test: bool = False  # its paper fits it to the test scores


@dataclass(frozen=True)
class Method:
    """Streams and their fusion. `needs` are the modalities that it cannot do without."""

    title: str
    streams: tuple[str, ...]
    fusion: Fusion
    needs: frozenset[Modality]
    settings: frozenset[str]  # that affect it, of those that a sweep may vary
    features: frozenset[str]  # the user's, that it uses
    is_default: bool = True


@dataclass(frozen=True)
class OwnFusion:
    fusion: Fusion
    streams: tuple[str, ...]


@dataclass(frozen=True)
class OwnParts:
    """What a config adds to a study's methods, by name."""

    features: Mapping[str, Extractor] = field(default_factory=dict)
    fusions: Mapping[str, OwnFusion] = field(default_factory=dict)


def parts_in(value: object) -> Iterator[Part]:
    """The extractors, degradations and fusions among a job's settings."""
    if isinstance(value, Part):
        yield value
    elif is_dataclass(value):
        yield from parts_in(vars(value))
    elif isinstance(value, Mapping):
        yield from parts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from parts_in(item)


def extraction_settings(name: str, extractor: Extractor) -> set[str]:
    """Those that change the frames of the feature `name`."""
    keys = {f"features.{name}.{key}" for key in ("function", "encoder", "revision", "layer")}
    return keys | ({"band"} if "audio" in modalities_in(extractor.modality) else set())


EXTRACTORS = {
    "mel": Extractor("avf.audio.mfcc:mel_frames", "audio"),
    "prosody": Extractor("avf.audio.prosody:prosody_frames", "audio"),
    "encoder": Extractor("avf.audio.encoders:encoder_frames", "audio", rate=50),
    "lips": Extractor("avf.video.features:lip_frames", "video"),
    "face": Extractor("avf.video.features:face_frames", "video"),
    "stored": Extractor("avf.corpus.stored_features:stored_frames", None),
}

DEGRADATIONS = {
    "noise": Degradation("avf.audio.noise:add_noise", "audio"),
    "offset": Degradation("avf.video.degradations:offset", "video"),
    "blur": Degradation("avf.video.degradations:blur", "video"),
    "dropout": Degradation("avf.video.degradations:dropout", "video"),
}

FUSIONS = {
    "product": Fusion("avf.fusion:product"),
    "adaptive": Fusion(
        "avf.recognition.weights:AdaptiveWeights",
        learns=True,
        settings=("hidden_units", "seed"),
        has_weights=True,
    ),
    "reliability": Fusion(
        "avf.recognition.reliability:FusionByReliability", learns=True, tuning_noise=MADE_UP
    ),
    "frame_weights": Fusion("avf.sentences.frame_weights:FrameWeights", learns=True),
    "weighted": Fusion(
        "avf.prominence.fusion:WeightedProduct",
        learns=True,
        settings=("modalities",),
        has_weights=True,
        sees_prior=True,
        published_on_test=True,
    ),
    "learned": Fusion(
        "avf.prominence.learned:LearnedFusion",
        learns=True,
        settings=("roles",),
        sees_utterance=True,
    ),
}
