"""The front end as a plain script has it: the detector on every frame, and librosa."""

import av
import cv2
import librosa
import numpy as np
from scipy import signal
from scipy.fft import dctn

RATE = 16_000
TELEPHONE = signal.butter(2, [300, 3400], "band", fs=RATE)
MEL_BANK = librosa.filters.mel(sr=RATE, n_fft=512, n_mels=26)


def detector(model: str) -> cv2.FaceDetectorYN:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    return cv2.FaceDetectorYN.create(model, "", (320, 320), 0.6)


def mouths(path: str, faces: cv2.FaceDetectorYN) -> tuple[np.ndarray, np.ndarray]:
    """100×100 mouth images and nose positions."""
    crops, noses, points = [], [], None
    with av.open(path) as file:
        file.streams.video[0].codec_context.thread_count = 1
        for frame in file.decode(video=0):
            image = frame.to_ndarray(format="bgr24")
            if faces.getInputSize() != (frame.width, frame.height):
                faces.setInputSize((frame.width, frame.height))
            found = faces.detect(image)[1]
            points = points if found is None else found[0, 4:14].reshape(5, 2)
            if points is not None:
                eyes, centre = points[1] - points[0], points[3:].mean(axis=0)
                angle = np.degrees(np.arctan2(eyes[1], eyes[0]))
                matrix = cv2.getRotationMatrix2D(
                    centre.tolist(), float(angle), float(77 / np.hypot(*eyes))
                )
                matrix[:, 2] += 50 - centre
                crops.append(
                    cv2.warpAffine(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), matrix, (100, 100))
                )
                noses.append(points[2])
    return np.array(crops), np.array(noses)


def sound(path: str) -> np.ndarray:
    with av.open(path) as file:
        samples = np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)]).mean(axis=0)
        return librosa.resample(samples, orig_sr=file.streams.audio[0].rate, target_sr=RATE)


def noisy(speech: np.ndarray, snr: float | None) -> np.ndarray:
    if snr is None:
        return speech
    noise = np.random.default_rng(0).normal(size=len(speech))
    speech_level, noise_level = (signal.lfilter(*TELEPHONE, own).std() for own in (speech, noise))
    return speech + noise * speech_level / noise_level * 10 ** (-snr / 20)


def with_deltas(frames: np.ndarray) -> np.ndarray:
    frames = frames - frames.mean(axis=0)
    return np.hstack([frames, librosa.feature.delta(frames, width=5, axis=0, mode="nearest")])


def mfcc(samples: np.ndarray) -> np.ndarray:
    power = abs(librosa.stft(samples, n_fft=512, win_length=400, hop_length=160)) ** 2
    cepstra = librosa.feature.mfcc(S=librosa.power_to_db(MEL_BANK @ power), n_mfcc=13)
    return with_deltas(cepstra[1:].T)


def prosody(samples: np.ndarray) -> np.ndarray:
    """With librosa's fast YIN; its pYIN would take longer than everything else together."""
    f0 = librosa.yin(samples, fmin=60, fmax=500, sr=RATE, frame_length=1024, hop_length=160)
    power = abs(librosa.stft(samples, n_fft=640, hop_length=160)) ** 2
    below = librosa.fft_frequencies(sr=RATE, n_fft=640)[:, None] < 1.5 * f0
    levels = librosa.power_to_db(np.array([power.sum(axis=0), (power * below).sum(axis=0)]))
    voicing = librosa.feature.spectral_flatness(S=power)[0]
    return np.c_[levels[0], librosa.hz_to_midi(f0), voicing, levels[0] - levels[1]]


def mouth_dct(crops: np.ndarray) -> np.ndarray:
    return dctn(crops.astype(np.float32), axes=(1, 2))[:, :5, :4].reshape(len(crops), -1)


def functionals(contours: np.ndarray, words: int, count: int) -> np.ndarray:
    slopes = np.gradient(contours, axis=0)
    table = []
    for word in np.array_split(
        np.hstack([contours - contours.mean(axis=0), slopes, np.gradient(slopes, axis=0)]), words
    ):
        shape = dctn(word[:, : contours.shape[1]], s=[max(count, len(word))], axes=[0])[:count]
        table.append(
            np.r_[
                word.mean(0), word.max(0), word.min(0), np.ptp(word, 0), word.var(0), shape.ravel()
            ]
        )
    return np.array(table)
