"""Both experiments as plain scripts on stock libraries. Each runs a sample and scales it up."""

from pathlib import Path

import cv2
import librosa
import numpy as np
import pandas as pd
from hmmlearn.hmm import GMMHMM
from scipy.interpolate import CubicSpline
from sklearn.decomposition import PCA

from benchmarks import stock_media as media
from benchmarks.timing import Estimate

STATES, ITERATIONS, FOLDS, INNER_FOLDS = 18, 9, 4, 3
CONDITIONS, TUNING_CONDITIONS, SAMPLED_WORDS = 25, 4, 2


def _rows(manifest: str) -> pd.DataFrame:
    rows = pd.read_csv(manifest)
    return rows.assign(video=[str(Path(manifest).parent / path) for path in rows["video"]])


def _fit_word(tokens: list[np.ndarray]) -> GMMHMM:
    model = GMMHMM(
        STATES,
        3,
        n_iter=ITERATIONS,
        tol=-np.inf,
        init_params="",
        params="tmcw",
        covars_prior=0.0,
        covars_weight=1.0,
    )
    parts = [
        np.vstack(own) for own in zip(*(np.array_split(t, STATES) for t in tokens), strict=True)
    ]
    means, spreads = (
        np.array([f(part, axis=0) for part in parts])[:, None] for f in (np.mean, np.std)
    )
    model.startprob_, model.weights_ = np.eye(STATES)[0], np.full((STATES, 3), 1 / 3)
    model.transmat_ = 0.75 * np.eye(STATES) + 0.25 * np.eye(STATES, k=1)
    model.transmat_[-1, -1] = 1
    model.means_, model.covars_ = (
        means + 0.2 * spreads * [[-1], [0], [1]],
        np.repeat(spreads**2, 3, axis=1),
    )
    return model.fit(np.vstack(tokens), [len(token) for token in tokens])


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


def recognition(manifest: str, face_model: str) -> dict[str, float]:
    """Two words and one fold stand for all. MLLT, the weight network and the report are free."""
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
        with estimate.sample("training", words * times):
            models = [
                _fit_word([tokens[i] for i in fit if labels[i] == word]) for word in set(labels)
            ]
        with estimate.sample("scoring", words**2 * times * conditions):
            np.argmax([[model.score(tokens[i]) for model in models] for i in held], axis=1)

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
