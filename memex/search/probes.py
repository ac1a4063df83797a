"""A probe is a small thing as it might look in a frame: a few weighted patches, at one size."""

from dataclasses import dataclass

import cv2
import numpy as np

from memex.arrays import Array, Floats, Pixels
from memex.options import Box
from memex.search.regions import cell_box
from memex.vision.appearance import cell_colours, chroma
from memex.vision.dinov2 import PATCH_SIDE
from memex.vision.encoder import Encoder
from memex.vision.encoding import Encoding
from memex.vision.features import resize
from memex.vision.grid import cell_centres, grid_shape
from memex.vision.signatures import normalise, to_signs

_PATCHES = 16
_WINDOW = 8  # cells
_ZOOMS = (0.75, 1.0, 1.3)
_SIZES = (2, 3, 4)  # cells
# A thing gets the tokens that it would have in a frame only with this much room around it.
_MARGIN = 3


@dataclass(frozen=True)
class Probe:
    vectors: Floats
    chroma: Floats
    weights: Floats  # they sum to 1
    boxes: list[Box]  # where each patch lies in the query
    # Alone, its colours cannot be taken relative to a frame's, and its matches must lie together.
    alone: bool = False


def _heaviest(weights: Array) -> tuple[Array, Floats]:
    cells = np.argsort(-weights, kind="stable")[:_PATCHES]
    kept = weights[cells] + 1e-9
    return cells, np.asarray(kept / kept.sum(), np.float32)


def relative_chroma(colours: Floats) -> Floats:
    """Less the frame's median, which takes out the colour of the light."""
    return np.asarray(colours - np.median(colours, axis=-2, keepdims=True), np.float32)


def as_seen(encoding: Encoding, weights: Array) -> Probe:
    """The thing in its frame, from the signatures alone."""
    cells, shares = _heaviest(weights)
    colours = relative_chroma(chroma(encoding.colours))[cells]
    boxes = [cell_box(cell, encoding.grid) for cell in cells]
    return Probe(normalise(to_signs(encoding.patches[cells])), colours, shares, boxes)


def closer_looks(encoder: Encoder, pixels: Pixels, weights: Array) -> list[Probe]:
    """The thing with its surroundings, nearer and farther. `weights` lie on the picture's grid."""
    grid = rows, columns = grid_shape(*pixels.shape[:2])
    centre = weights @ cell_centres(*grid) / weights.sum()
    light = np.median(chroma(cell_colours(pixels, grid)), axis=0)
    side, probes = _WINDOW * PATCH_SIDE, []
    for zoom in _ZOOMS:
        size = np.array([round(columns * PATCH_SIDE * zoom), round(rows * PATCH_SIDE * zoom)])
        corner = np.round(centre * size - side / 2)
        shift = np.array([[1, 0, -corner[0]], [0, 1, -corner[1]]])
        window = cv2.warpAffine(resize(pixels, *size), shift, (side, side), borderMode=cv2.BORDER_REFLECT)
        spread = cv2.warpAffine(cv2.resize(weights.reshape(grid), size.tolist()), shift, (side, side))
        cells, shares = _heaviest(cv2.resize(spread, (_WINDOW,) * 2, interpolation=cv2.INTER_AREA).ravel())
        shown = Box(*(corner / size), *((corner + side) / size))
        boxes = [Box(*np.clip(cell_box(cell, (_WINDOW,) * 2, shown), 0, 1).tolist()) for cell in cells]
        window = np.asarray(window, np.uint8)
        vectors = encoder.patch_vectors(window, (_WINDOW,) * 2)[cells]
        colours = chroma(cell_colours(window, (_WINDOW,) * 2))[cells] - light
        probes.append(Probe(vectors, colours, shares, boxes))
    return probes


def shrunk(encoder: Encoder, close_up: Pixels, region: Box | None) -> list[Probe]:
    """A close-up at the sizes that a small thing has in a frame, on a plain ground."""
    stretch = float(np.clip(close_up.shape[0] / close_up.shape[1], 1 / 4, 4)) ** 0.5
    probes = []
    for size in _SIZES:
        grid = rows, columns = max(1, round(size * stretch)), max(1, round(size / stretch))
        small = resize(close_up, columns * PATCH_SIDE, rows * PATCH_SIDE)
        canvas = np.pad(small, [(_MARGIN * PATCH_SIDE,) * 2] * 2 + [(0, 0)], constant_values=128)
        whole = (rows + 2 * _MARGIN, columns + 2 * _MARGIN)
        vectors = encoder.patch_vectors(canvas, whole).reshape(*whole, -1)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        weights = np.exp(-4 * ((cell_centres(*grid) - 0.5) ** 2).sum(axis=1))
        boxes = [cell_box(cell, grid, region) for cell in range(rows * columns)]
        colours = chroma(cell_colours(small, grid))
        probes.append(
            Probe(vectors.reshape(len(boxes), -1), colours, weights / weights.sum(), boxes, alone=True)
        )
    return probes
