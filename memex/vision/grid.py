"""The dense grid that a frame's patches lie on."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from memex.arrays import Floats, Integers, Pixels
from memex.vision.features import Keypoints

PATCHES = 192
# Few shapes with one size: the runtime plans each shape once, and frames stack into one array.
_SHAPES = ((12, 16), (16, 12), (8, 24), (24, 8))


def grid_shape(height: float, width: float) -> tuple[int, int]:
    """The rows and columns that distort a frame of this size least."""
    return min(_SHAPES, key=lambda shape: abs(math.log(shape[0] / shape[1] * width / height)))


@cache
def cell_centres(rows: int, columns: int) -> Floats:
    across, down = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    return np.stack([across.ravel(), down.ravel()], axis=1, dtype=np.float32)


@cache
def cell_places(rows: int, columns: int) -> Floats:
    """The same centres, counted in cells."""
    return cell_centres(rows, columns) * np.array([columns, rows], np.float32)


def cells_at(positions: Floats, grid: tuple[int, int]) -> Integers:
    """The cell that each point lies in."""
    rows, columns = grid
    column, row = np.minimum(positions * (columns, rows), (columns - 1, rows - 1)).astype(np.int64).T
    return np.asarray(row * columns + column)


@dataclass(frozen=True)
class PatchGrid:
    """Covers the whole frame, whatever its size, with `PATCHES` cells."""

    def sample(self, pixels: Pixels) -> Keypoints:
        shape = grid_shape(*pixels.shape[:2])
        return Keypoints(cell_centres(*shape), grid=shape)
