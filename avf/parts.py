"""All that varies in an experiment: extractors, degradations and fusions, and methods made of them.

The tables name their functions as text. So the workflow can read them without importing a library,
and a job depends on the code of the parts that it uses and of no others.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

Modality = Literal["audio", "video"]
MODALITIES: tuple[Modality, ...] = ("audio", "video")


@dataclass(frozen=True)
class Part:
    """A function or class by its name, `package.module:name`. Calling the part calls that."""

    function: str

    @property
    def module(self) -> str:
        return self.function.partition(":")[0]

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        function = getattr(import_module(self.module), self.function.partition(":")[2])
        return function(*arguments, **options)


@dataclass(frozen=True)
class Extractor(Part):
    """`function(clip)` gives a `Clip`'s frames as `Timed`."""

    modality: Modality | None


@dataclass(frozen=True)
class Degradation(Part):
    """`function(clip, level, rng)` gives a changed `Clip`."""

    modality: Modality


@dataclass(frozen=True)
class Fusion(Part):
    """`function(scores)` turns (streams, items, classes) into (items, classes); higher is likelier.

    One that `learns` is a class with `fit(scores, labels)`, which gets out-of-sample scores of the
    training part, and `decision_function(scores)`.
    """

    learns: bool = False
    settings: tuple[str, ...] = ()  # that the class is made with
    has_weights: bool = False  # `weights(scores)` gives each item's weight of the audio
    sees_utterance: bool = False  # each stream comes again, as the mean of the other words
    published_on_test: bool = False  # its paper fits it to the test scores


@dataclass(frozen=True)
class Method:
    """Streams and their fusion. `needs` are the modalities that it cannot do without."""

    title: str
    streams: tuple[str, ...]
    fusion: Fusion
    needs: frozenset[Modality]
    uses_every_modality: bool = False  # that the corpus has
    feature: str | None = None  # the user's stored one, if the method uses it


EXTRACTORS = {
    "mel": Extractor("avf.audio.mfcc:mel_frames", "audio"),
    "prosody": Extractor("avf.audio.prosody:prosody_frames", "audio"),
    "lips": Extractor("avf.video.features:lip_frames", "video"),
    "face": Extractor("avf.video.features:face_frames", "video"),
    "stored": Extractor("avf.corpus.stored_features:stored_frames", None),
}

DEGRADATIONS = {
    "noise": Degradation("avf.audio.noise:add_noise", "audio"),
}

FUSIONS = {
    "product": Fusion("avf.fusion:product"),
    "adaptive": Fusion(
        "avf.recognition.weights:AdaptiveWeights",
        learns=True,
        settings=("hidden_units", "seed"),
        has_weights=True,
    ),
    "weighted": Fusion(
        "avf.prominence.fusion:WeightedProduct",
        learns=True,
        settings=("modalities",),
        has_weights=True,
        published_on_test=True,
    ),
    "learned": Fusion("avf.prominence.learned:LearnedFusion", learns=True, sees_utterance=True),
}
