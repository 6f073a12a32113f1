"""A drawn face whose lips follow the articulation a little early."""

import cv2
import numpy as np

from avf.demo.script import OPENING, WIDTH, Utterance
from avf.rates import FRAME_RATE

VIDEO_RATE = 25
LIP_LEAD = 0.04  # seconds
SIZE = (160, 160)
LANDMARKS = np.array([(62, 64), (98, 64), (80, 86), (66, 106), (94, 106)], float)
VIEWS = {"face": np.s_[:, :], "mouth": np.s_[82:134, 48:112], "cropped": np.s_[86:130, 58:102]}


def _oval(image: np.ndarray, x: float, y: float, width: float, height: float, grey: float) -> None:
    centre, axes = (round(16 * x), round(16 * y)), (round(16 * width), round(16 * height))
    cv2.ellipse(image, centre, axes, 0, 0, 360, (grey,), -1, cv2.LINE_AA, 4)


class Face:
    def __init__(self, rng: np.random.Generator) -> None:
        self.skin, self.mouth = rng.uniform(140, 200), rng.uniform(0.85, 1.15, 2)
        self.portrait = image = np.full(SIZE, rng.uniform(70, 110), np.uint8)
        _oval(image, 80, 62, 46, 48, 35)
        _oval(image, 80, 150, 24, 40, 0.75 * self.skin)
        _oval(image, 80, 80, rng.uniform(38, 42), 53, self.skin)
        _oval(image, 83, 78, 4, 11, 0.85 * self.skin)
        for side in (-1, 1):
            _oval(image, 80 + 18 * side, 63, 11, 7, 0.8 * self.skin)
            _oval(image, 80 + 18 * side, 54, 10, 1.8, 45)
            _oval(image, 80 + 18 * side, 64, 7, 3.2, 225)
            _oval(image, 80 + 18 * side, 64, 3.4, 3.4, 30)
            _oval(image, 80 + 5 * side, 89, 3, 1.8, 0.45 * self.skin)

    def film(
        self, utterance: Utterance, framing: str, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The frames, and the first one's landmarks."""
        count = len(utterance.nod)
        moments = np.arange(0, count / FRAME_RATE, 1 / VIDEO_RATE)
        rows = np.minimum(((moments + LIP_LEAD) * FRAME_RATE).astype(int), count - 1)
        sway = rng.normal(0, 0.15, (len(rows), 2)).cumsum(axis=0) + rng.normal(0, 1.5, 2)
        sway[:, 1] += utterance.nod[rows]
        lips = utterance.articulation[rows][:, [WIDTH, OPENING]] * self.mouth * (14, 6)
        lips = np.abs(lips + rng.normal(0, 0.3, lips.shape))
        light = rng.uniform(0.9, 1.1) + rng.normal(0, 0.08) * np.linspace(-1, 1, SIZE[0])
        lit, frames = cv2.convertScaleAbs(self.portrait * light), []
        for (width, opening), shift in zip(lips, sway, strict=True):
            image = lit.copy()
            _oval(image, 80, 106 + opening / 3, width + 1, opening + 3.5, 0.62 * self.skin)
            _oval(image, 80, 106 + opening / 3, width, opening + 0.4, 25)
            moved = cv2.warpAffine(
                image, np.c_[np.eye(2), shift], SIZE, borderMode=cv2.BORDER_REPLICATE
            )
            frames.append(cv2.GaussianBlur(moved, (3, 3), 0)[VIEWS[framing]])
        return np.array(frames), LANDMARKS + sway[0]
