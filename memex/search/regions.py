"""From values on the grid to boxes."""

import cv2
import numpy as np

from memex.arrays import Array, Floats
from memex.options import Box
from memex.results import Match
from memex.vision.grid import cell_places

_FINER = 4
_EDGE = 0.6  # of the peak
_MOST_MATCHES = 48


def smooth(values: Array, grid: tuple[int, int]) -> Floats:
    return np.asarray(
        cv2.GaussianBlur(values.reshape(grid).astype(np.float32), (3, 3), 0), np.float32
    ).ravel()


def near_peak(values: Array, grid: tuple[int, int], reach: float) -> Floats:
    """The values, faded with distance in cells from their strongest cluster."""
    places = cell_places(*grid)
    distances = ((places - places[smooth(values, grid).argmax()]) ** 2).sum(axis=1)
    return np.asarray(values * np.exp(-distances / (2 * reach**2)), np.float32)


def peak_box(values: Array, grid: tuple[int, int], edge: float = _EDGE) -> tuple[Box, Array]:
    """The box around the highest hill, and which cells it covers."""
    fine = cv2.resize(values.reshape(grid).astype(np.float32), None, fx=_FINER, fy=_FINER)
    _, hills, extents, _ = cv2.connectedComponentsWithStats((fine >= edge * fine.max()).astype(np.uint8))
    left, top, width, height, _ = extents[int(hills.flat[fine.argmax()])].tolist()
    down, across = fine.shape
    box = Box(left / across, top / down, (left + width) / across, (top + height) / down)
    return box, coverage(box, grid) > 0


def coverage(box: Box, grid: tuple[int, int]) -> Floats:
    """The share of each cell that lies in the box."""
    places, size = cell_places(*grid), np.array(grid[::-1])
    overlap = np.minimum(places + 0.5, box[2:] * size) - np.maximum(places - 0.5, box[:2] * size)
    return np.asarray(overlap.clip(0).prod(axis=1), np.float32)


def cell_box(cell: int, grid: tuple[int, int], within: Box | None = None) -> Box:
    rows, columns = grid
    row, column = divmod(int(cell), columns)
    box = Box(column / columns, row / rows, (column + 1) / columns, (row + 1) / rows)
    return (box if within is None else inside(box, within)).rounded()


def inside(box: Box, outer: Box) -> Box:
    """A box given in fractions of `outer`, in fractions of the whole."""
    width, height = outer.right - outer.left, outer.bottom - outer.top
    return Box(*(np.array(box) * ((width, height) * 2) + outer[:2] * 2).tolist())


def strongest_matches(
    query: list[Box], hit_cells: Array, grid: tuple[int, int], strengths: Array
) -> list[Match]:
    best = float(strengths.max(initial=0))
    return [
        Match(query[i], cell_box(hit_cells[i], grid), round(float(strengths[i]) / best, 3))
        for i in np.argsort(-strengths)[:_MOST_MATCHES]
        if strengths[i] > 0.15 * best
    ]
