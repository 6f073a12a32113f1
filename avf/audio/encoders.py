"""Pretrained speech encoders of the Whisper and wav2vec2 families, through transformers.

The libraries are in the `encoders` extra, and slow to import, so each function imports its own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from avf.clip import Clip, Timed, frame_times
from avf.errors import AvfError
from avf.rates import RATE

INSTALL_ADVICE = "pretrained encoders need an extra: run pip install '.[encoders]' in avf's folder"
STEP = 320  # samples from one frame to the next, in both families
PIECE, OVERLAP = 20 * RATE, 2 * RATE  # a long clip is heard in pieces, with so much around each
WHISPER_SILENCE = RATE // 2  # after the clip, in place of the 30 s that Whisper fills up to
SHORTEST = 2 * STEP


@dataclass
class Encoder:
    """A model that is stored in `folder`. `revision` is its commit, or its own folder's digest."""

    name: str
    revision: str
    folder: str
    layers: int
    default_layer: int


@contextmanager
def _quiet_transformers() -> Iterator[Any]:
    try:
        import torch
        import transformers
    except ImportError:
        raise AvfError(INSTALL_ADVICE) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with torch.inference_mode():
        yield transformers


def store_encoder(name: str, revision: str | None, folder: Path, digest: str | None) -> Encoder:
    """Fetch a model by its `name` on the Hugging Face hub or, with a `digest`, from that folder."""
    with _quiet_transformers() as transformers:
        from huggingface_hub import snapshot_download

        try:
            if not digest:
                listed = snapshot_download(name, revision=revision, allow_patterns="config.json")
                revision = Path(listed).name
            config = transformers.AutoConfig.from_pretrained(
                name, revision=revision, trust_remote_code=False
            )
            is_whisper = config.model_type == "whisper"
            if not is_whisper and np.prod(getattr(config, "conv_stride", 0)) != STEP:
                family = "not of the Whisper or wav2vec2 family"
                raise AvfError(f"the encoder '{name}' is a {config.model_type} model, {family}")
            if is_whisper:
                config.decoder_layers = 0  # most of the weights, and of no use here
            front_end = transformers.AutoFeatureExtractor.from_pretrained(
                name, revision=revision, trust_remote_code=False
            )
            model = transformers.AutoModel.from_pretrained(
                name, revision=revision, config=config, dtype="float32", trust_remote_code=False
            )
        except AvfError:
            raise
        except Exception as error:  # the hub, its client and the model's files each have their own
            cause = str(error).strip().splitlines()[0]
            raise AvfError(f"the encoder '{name}' could not be loaded: {cause}") from None
        front_end.save_pretrained(folder)
        model.save_pretrained(folder)
    layers = config.num_hidden_layers
    # The wav2vec2 family's last layers serve its training task, and say less about the words.
    default_layer = layers if is_whisper else round(2 * layers / 3)
    return Encoder(name, digest or str(revision), str(folder), layers, default_layer)


@cache
def _loaded(folder: str) -> tuple[Any, Any]:
    with _quiet_transformers() as transformers:
        front_end = transformers.AutoFeatureExtractor.from_pretrained(folder)
        return front_end, transformers.AutoModel.from_pretrained(folder).eval()


def _whisper_states(sound: np.ndarray, front_end: Any, encoder: Any, layer: int) -> Any:
    """Its own `forward` insists on 30 s, which takes 30 times as long for a word."""
    from torch.nn.functional import gelu

    spectra = front_end(
        np.pad(sound, (0, WHISPER_SILENCE)), sampling_rate=RATE, padding=False, return_tensors="pt"
    ).input_features
    states = gelu(encoder.conv2(gelu(encoder.conv1(spectra)))).transpose(1, 2)
    states = states + encoder.embed_positions.weight[: states.shape[1]]
    for block in encoder.layers[:layer]:
        states = block(states, None)
    return encoder.layer_norm(states) if layer == len(encoder.layers) else states


def _piece_frames(sound: np.ndarray, folder: str, layer: int) -> np.ndarray:
    front_end, model = _loaded(folder)
    frames = max(round(len(sound) / STEP), 1)
    with _quiet_transformers():
        if model.config.model_type == "whisper":
            states = _whisper_states(sound, front_end, model.encoder, layer)
        else:
            # Its windows are 25 ms, and must be centred on the frames.
            padded = np.pad(sound, (40, max(frames * STEP, SHORTEST) + 40 - len(sound) + STEP))
            values = front_end(padded, sampling_rate=RATE, return_tensors="pt").input_values
            states = model(values, output_hidden_states=True).hidden_states[layer]
        return states[0, :frames].numpy()


def encoder_frames(clip: Clip, *, encoder: Encoder, layer: int | None) -> Timed:
    """(frames, dimensions) at 50 Hz. Layer 0 is the input to the first, and −1 is the last."""
    assert clip.sound is not None
    layer = encoder.default_layer if layer is None else layer
    if not -encoder.layers - 1 <= layer <= encoder.layers:
        raise AvfError(
            f"the encoder '{encoder.name}' has layers 0 to {encoder.layers}, not {layer}"
        )
    # The recording's gain must not matter, as it does not for the built-in features.
    sound = clip.sound * np.float32(0.05 / (clip.sound.std() + 1e-12))
    pieces = []
    for start in range(0, max(len(sound) - STEP, 1), PIECE):
        first = max(start - OVERLAP, 0)
        heard = sound[first : start + PIECE + OVERLAP]
        frames = _piece_frames(heard, encoder.folder, layer % (encoder.layers + 1))
        pieces.append(frames[(start - first) // STEP :][: PIECE // STEP])
    values = np.vstack(pieces)
    return Timed(frame_times(len(values), RATE / STEP), values)
