"""Both experiments as plain scripts on stock libraries. Each runs a sample and scales it up."""

from pathlib import Path

import cv2
import librosa
import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from sklearn.decomposition import PCA

from benchmarks import stock_media as media
from benchmarks.stock_hmm import batch, fit_word, score
from benchmarks.timing import Estimate

FOLDS, INNER_FOLDS = 4, 3
CONDITIONS, TUNING_CONDITIONS, SAMPLED_WORDS = 25, 4, 2


def _rows(manifest: str) -> pd.DataFrame:
    rows = pd.read_csv(manifest)
    return rows.assign(video=[str(Path(manifest).parent / path) for path in rows["video"]])


def _cca(
    audio: list[np.ndarray], video: list[np.ndarray], lags: range, train: np.ndarray
) -> list[np.ndarray]:
    stacked = [
        np.hstack([v[np.clip(np.arange(len(v)) + lag, 0, len(v) - 1)] for lag in lags])
        for v in video
    ]
    x, y = (np.vstack([own[i] for i in train]) for own in (audio, stacked))
    white_x, white_y = PCA(whiten=True).fit(x), PCA(min(y.shape[1], 100), whiten=True).fit(y)
    left, _, right = np.linalg.svd(
        white_x.transform(x).T @ white_y.transform(y), full_matrices=False
    )
    return [
        np.c_[white_x.transform(a) @ left, white_y.transform(v) @ right.T]
        for a, v in zip(audio, stacked, strict=True)
    ]


def recognition(manifest: str, face_model: str, states: str, length: str) -> dict[str, float]:
    """Two words and one fold stand for all. MLLT, the weight network and the report are free.

    The models have as many `states`, and the tokens the `length`, as avf's have on average.
    """
    rows, estimate, faces = _rows(manifest), Estimate(), media.detector(face_model)
    words = rows["label"].nunique() / SAMPLED_WORDS
    rows = rows[rows["label"].isin(rows["label"].unique()[:SAMPLED_WORDS])]
    labels, speaker = rows["label"].to_numpy(), pd.factorize(rows["speaker"])[0]
    train, test = np.flatnonzero(speaker % FOLDS), np.flatnonzero(speaker % FOLDS == 0)
    media.mfcc(librosa.effects.trim(media.sound(rows["video"].iloc[0]))[0])  # loads librosa
    with estimate.sample("media", words):
        sounds, spans = zip(
            *(
                librosa.effects.trim(media.sound(p), top_db=35, frame_length=1024, hop_length=160)
                for p in rows["video"]
            ),
            strict=True,
        )
        lips = [
            np.array([cv2.resize(c, (32, 32)).ravel() for c in media.mouths(p, faces)[0]], "f4")
            for p in rows["video"]
        ]
    with estimate.sample("features", words * CONDITIONS):
        audio = [media.mfcc(media.noisy(samples, 30)) for samples in sounds]
    with estimate.sample("features", words * FOLDS):
        pca = PCA(12).fit(np.vstack([lips[i] - lips[i].mean(axis=0) for i in train]))
        video = [
            media.with_deltas(
                CubicSpline(np.arange(len(own)) / 25, pca.transform(own))(
                    span[0] / media.RATE + np.arange(len(a)) / 100
                )
            )
            for own, span, a in zip(lips, spans, audio, strict=True)
        ]
        both = [np.hstack(pair) for pair in zip(audio, video, strict=True)]
        streams = {"audio": audio, "video": video, "ei": both, "ei_mllt": both}
        streams |= {
            "cca_delay": _cca(audio, video, range(-4, -3), train),
            "cca_window": _cca(audio, video, range(-5, 6), train),
        }

    def train_and_score(
        tokens: list[np.ndarray], fit: np.ndarray, held: np.ndarray, times: int, conditions: int
    ) -> None:
        by_word = [[tokens[i] for i in fit if labels[i] == word] for word in set(labels)]
        training = [batch(its_tokens, int(length)) for its_tokens in by_word]
        # As many as all words have, so that the batches are full.
        tested = batch([tokens[i] for i in held] * round(words), int(length))
        with estimate.sample("training", words * times):
            models = [fit_word(its_tokens, int(states)) for its_tokens in training]
        with estimate.sample("scoring", words * times * conditions):
            np.argmax([score(model, tested) for model in models], axis=0)

    for name, tokens in streams.items():
        train_and_score(tokens, train, test, FOLDS, 1 if name == "video" else CONDITIONS)
        if name in ("audio", "video", "cca_window"):
            inner = speaker[train] % FOLDS == 1
            train_and_score(
                tokens,
                train[~inner],
                train[inner],
                FOLDS * INNER_FOLDS,
                1 if name == "video" else TUNING_CONDITIONS,
            )
    return estimate.stages


def prominence_features(manifest: str, face_model: str) -> dict[str, float]:
    """For one speaker in eight conditions, from 40 sentences. `benchmarks.svm` has the rest."""
    rows, estimate, faces = _rows(manifest), Estimate(), media.detector(face_model)
    scale = len(rows) / rows["speaker"].nunique() / 40
    media.prosody(media.sound(rows["video"][0]))  # loads librosa
    for path in rows["video"][:40]:
        with estimate.sample("media", scale):
            samples, (crops, noses) = media.sound(path), media.mouths(path, faces)
            media.functionals(np.c_[noses, media.mouth_dct(crops)], 6, 7)
        with estimate.sample("features", 8 * scale):
            media.functionals(media.prosody(media.noisy(samples, 10)), 6, 10)
    return estimate.stages
