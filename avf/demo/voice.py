"""A formant voice: pulses and noise through a filter that changes every 10 ms."""

import numpy as np

from avf.audio.framing import frames_of
from avf.demo.script import FRICTION, HISS, VOICE, Performance
from avf.rates import HOP, RATE

FREQUENCIES = np.fft.rfftfreq(2 * HOP, 1 / RATE).astype(np.float32)


def _filtered(source: np.ndarray, gains: np.ndarray) -> np.ndarray:
    taper = np.sin(np.pi * (np.arange(2 * HOP) + 0.5) / (2 * HOP))
    pieces = np.fft.irfft(np.fft.rfft(frames_of(source, 2 * HOP, HOP) * taper) * gains) * taper
    joined = np.pad(pieces[:, :HOP].ravel(), (0, HOP)) + np.pad(pieces[:, HOP:].ravel(), (HOP, 0))
    return joined[HOP // 2 : -HOP // 2]


def render_voice(performance: Performance, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """Samples at 16 kHz, around a `pitch` in Hz."""
    rows, stress = performance.articulation.astype(np.float32), performance.stress[:, None]
    f0 = np.repeat(pitch * 2 ** (performance.melody / 12), HOP)
    sawtooth = np.cumsum(f0 / RATE) % 1
    resonances = sum(
        gain / (1 + ((FREQUENCIES - rows[:, [k]]) / width) ** 2)
        for k, (gain, width) in enumerate(((1, 110), (1.3, 140), (0.9, 200)))
    )
    effort = 10 ** (0.12 * stress) * (1 + FREQUENCIES / 500) ** (0.2 * stress)
    hiss = np.exp(-(((FREQUENCIES - rows[:, [HISS]]) / 1500) ** 2))
    noise = rng.normal(0, 0.25, len(f0))
    voiced = _filtered(sawtooth - 0.5, rows[:, [VOICE]] * effort * (resonances + 0.08))
    return (0.3 * (voiced + _filtered(noise, rows[:, [FRICTION]] * hiss + 0.002))).astype(
        np.float32
    )
