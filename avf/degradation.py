"""Applying any degradation to a clip."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from avf.clip import Clip
from avf.errors import AvfError
from avf.parts import Degradation, modalities_in
from avf.seeds import draw


@dataclass(frozen=True)
class Treatment:
    """A degradation at one level. Its random choices follow from `seed`, `name` and the clip."""

    degradation: Degradation
    name: str
    level: float
    seed: int


def _with_sound(clip: Clip, changed: Clip) -> Clip:
    assert clip.sound is not None
    sound = np.asarray(changed.sound)
    if sound.shape != clip.sound.shape or sound.dtype.kind not in "fi":
        found = f"{sound.dtype} of the shape {sound.shape}"
        raise ValueError(f"a sound of {found}, not {clip.sound.shape} real numbers as it got")
    if not np.isfinite(sound).all():
        raise ValueError("a sound with NaN or infinite values")
    return replace(clip, sound=sound.astype(np.float32, copy=False))


def _with_picture(clip: Clip, changed: Clip) -> Clip:
    """Frames may go or come. The nose then stays where it was at each time."""
    assert clip.mouths is not None and clip.times is not None and clip.nose is not None
    mouths, times, nose = map(np.asarray, (changed.mouths, changed.times, changed.nose))
    if mouths.shape[1:] != clip.mouths.shape[1:] or mouths.dtype != np.uint8 or not mouths.size:
        found = f"{mouths.dtype} of the shape {mouths.shape}"
        raise ValueError(f"mouths of {found}, not uint8 of (frames, 96, 96)")
    if times.shape != mouths.shape[:1]:
        raise ValueError(f"{len(mouths)} mouths, but times of the shape {times.shape}")
    if not (np.isfinite(times).all() and (np.diff(times) > 0).all()):
        raise ValueError("times that do not rise from frame to frame")
    if nose.shape != (len(times), 2):
        nose = np.column_stack([np.interp(times, clip.times, axis) for axis in clip.nose.T])
    if not np.isfinite(nose).all():
        raise ValueError("a nose with NaN or infinite values")
    return replace(clip, mouths=mouths, times=times.astype(float), nose=nose, lips=None, dct=None)


def degrade(treatment: Treatment, clip: Clip, **options: object) -> Clip:
    """`clip` is a whole utterance, and named by its id."""
    degradation, modalities = treatment.degradation, modalities_in(treatment.degradation.modality)
    rng = np.random.default_rng(draw(treatment.seed, clip.name, treatment.name))
    seen = deepcopy(clip.only(modalities)) if degradation.own else clip
    with degradation.blamed(f"{clip.name}, at the level {treatment.level:g}"):
        changed = degradation(seen, treatment.level, rng, **options)
    try:
        if not isinstance(changed, Clip):
            raise ValueError(f"{type(changed).__name__}, not a clip; use dataclasses.replace")
        if "audio" in modalities:
            clip = _with_sound(clip, changed)
        return _with_picture(clip, changed) if "video" in modalities else clip
    except ValueError as error:
        raise AvfError(f"for {clip.name}, {degradation.function} returned {error}") from None
