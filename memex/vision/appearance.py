"""What a frame's pixels say that its words do not: colour, where there is print, and whether it is blank."""

import cv2
import numpy as np

from memex.arrays import Array, Flags, Floats, Pixels
from memex.vision.features import fit_within, resize, to_grey

_PRINT_SIDE = 400
_STROKE = np.ones((5, 5), np.uint8)
_LEAST_DETAIL = 5.0


def cell_colours(pixels: Pixels, grid: tuple[int, int]) -> Pixels:
    """(cells, 3): the mean RGB of each cell."""
    return resize(pixels, grid[1], grid[0]).reshape(-1, 3)


def chroma(colours: Array) -> Floats:
    """Red against green and blue against yellow, as log ratios, which exposure leaves alone."""
    red, green, blue = np.moveaxis(np.log(colours.astype(np.float32) + 16), -1, 0)
    return np.stack([red - green, blue - (red + green) / 2], axis=-1)


def printed_cells(pixels: Pixels, grid: tuple[int, int]) -> Flags:
    """Cells of thin strokes on a plain ground: wiping out the strokes leaves nothing behind."""
    grey = fit_within(to_grey(pixels), _PRINT_SIDE)

    def edges(image: Array) -> Array:
        gradient = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, _STROKE[:3, :3])
        return resize(gradient, grid[1], grid[0]).ravel()  # type: ignore[arg-type]

    dark_on_light, light_on_dark = (
        edges(cv2.morphologyEx(grey, wipe, _STROKE)) for wipe in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN)
    )
    before = edges(grey)
    return np.asarray((before >= 8) & (np.minimum(dark_on_light, light_on_dark) < 0.25 * before))


def detail(thumbnail: Pixels) -> float:
    """The contrast of the sharpest half percent of the picture, in a band that noise and blur both lack."""
    grey = to_grey(thumbnail).astype(np.float32)
    band = np.abs(cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 2)).ravel()
    rank = int(0.995 * band.size)
    return float(np.partition(band, rank)[rank])


def is_blank(thumbnail: Pixels) -> bool:
    return detail(thumbnail) < _LEAST_DETAIL
