"""A drawn face whose lips follow the articulation a little early."""

import cv2
import numpy as np

from avf.demo.script import OPENING, WIDTH, Performance

SIZE = (160, 160)
VIEWS = {"face": np.s_[:, :], "mouth": np.s_[82:134, 48:112], "cropped": np.s_[86:130, 58:102]}


def _oval(image: np.ndarray, x: float, y: float, width: float, height: float, grey: float) -> None:
    centre, axes = (round(16 * x), round(16 * y)), (round(16 * width), round(16 * height))
    cv2.ellipse(image, centre, axes, 0, 0, 360, (grey,), -1, cv2.LINE_AA, 4)


class DrawnFace:
    def __init__(self, looks: np.ndarray) -> None:
        """`looks` are from 0 to 1: skin, mouth width and height, background, face width."""
        self.skin, self.mouth = 140 + 60 * looks[0], 0.85 + 0.3 * looks[1:3]
        self.portrait = image = np.full(SIZE, 70 + 40 * looks[3], np.uint8)
        _oval(image, 80, 62, 46, 48, 35)
        _oval(image, 80, 150, 24, 40, 0.75 * self.skin)
        _oval(image, 80, 80, 38 + 4 * looks[4], 53, self.skin)
        _oval(image, 83, 78, 4, 11, 0.85 * self.skin)
        for side in (-1, 1):
            _oval(image, 80 + 18 * side, 63, 11, 7, 0.8 * self.skin)
            _oval(image, 80 + 18 * side, 54, 10, 1.8, 45)
            _oval(image, 80 + 18 * side, 64, 7, 3.2, 225)
            _oval(image, 80 + 18 * side, 64, 3.4, 3.4, 30)
            _oval(image, 80 + 5 * side, 89, 3, 1.8, 0.45 * self.skin)

    def film(
        self, performance: Performance, head: np.ndarray, framing: str, rng: np.random.Generator
    ) -> np.ndarray:
        """(frames, height, width) grey images. `head` is from `head_path`."""
        articulation = performance.articulation[performance.filmed_rows()]
        lips = articulation[:, [WIDTH, OPENING]] * self.mouth * (14, 6)
        lips = np.abs(lips + rng.normal(0, 0.3, lips.shape))
        light = rng.uniform(0.9, 1.1) + rng.normal(0, 0.08) * np.linspace(-1, 1, SIZE[0])
        lit, frames = cv2.convertScaleAbs(self.portrait * light), []
        for (width, opening), shift in zip(lips, head, strict=True):
            image = lit.copy()
            _oval(image, 80, 106 + opening / 3, width + 1, opening + 3.5, 0.62 * self.skin)
            _oval(image, 80, 106 + opening / 3, width, opening + 0.4, 25)
            moved = cv2.warpAffine(
                image, np.c_[np.eye(2), shift], SIZE, borderMode=cv2.BORDER_REPLICATE
            )
            frames.append(cv2.GaussianBlur(moved, (3, 3), 0)[VIEWS[framing]])
        return np.array(frames)
