"""The plainest descriptor: the pixels around a point."""

from dataclasses import dataclass

import numpy as np

from memex.arrays import Array, Floats, Pixels
from memex.vision.features import Features, Keypoints, to_grey


@dataclass(frozen=True)
class Window:
    """The `side` by `side` pixels around each point, row by row and not normalised, in grey or as RGB."""

    side: int = 11
    colour: bool = False

    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features:
        windows = cut_windows(pixels if self.colour else to_grey(pixels), keypoints.positions, self.side)
        return Features(keypoints.positions, windows.reshape(-1, self.side**2 * (3 if self.colour else 1)))


def cut_windows(image: Array, positions: Floats, side: int) -> Array:
    """(count, side, side) and the image's channels. A window that crosses the edge repeats it."""
    height, width = image.shape[:2]
    offsets = np.arange(side) - side // 2
    columns = np.clip((positions[:, :1] * width).astype(np.intp) + offsets, 0, width - 1)
    rows = np.clip((positions[:, 1:] * height).astype(np.intp) + offsets, 0, height - 1)
    return np.asarray(image[rows[:, :, None], columns[:, None, :]])
