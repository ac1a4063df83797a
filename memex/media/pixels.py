"""Decoded samples -> a picture: reduced first, since all else is then cheap, then sRGB and upright."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from memex.arrays import Array, Pixels
from memex.errors import UnreadableMediaError
from memex.media.colour import to_eight_bits, to_srgb

Size = tuple[int, int]  # width, height

# For each EXIF orientation: whether to transpose, and then OpenCV's code for the flip.
_TURNS = {
    2: (False, 1),
    3: (False, -1),
    4: (False, 0),
    5: (True, None),
    6: (True, 1),
    7: (True, -1),
    8: (True, 0),
}
_LINEAR_UP_TO = 1.6  # six times as fast as averaging areas, and it aliases little below this ratio


@dataclass(frozen=True)
class Picture:
    pixels: Pixels  # upright sRGB, reduced
    width: int  # upright, of the original
    height: int


def check_size(size: Size, megapixels: int) -> None:
    if min(size) < 1:
        raise UnreadableMediaError("the picture has no pixels")
    if size[0] * size[1] > megapixels * 1_000_000:
        raise UnreadableMediaError(f"{size[0]} x {size[1]} is past the limit of {megapixels} megapixels")


def fit(size: Size, longest_side: int) -> Size:
    scale = min(1.0, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def from_image(image: Image.Image, size: Size, longest_side: int, orientation: int) -> Picture:
    """`size` is that of the original, before it is turned; `image` may be smaller."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(to_eight_bits(np.asarray(image)))
    mode = "RGBA" if image.has_transparency_data else image.mode if image.mode in ("L", "CMYK") else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    if (factor := max(image.size) // longest_side) > 1:
        image = image.reduce(factor)
    if mode == "RGBA":
        paper = Image.new("RGB", image.size, "white")
        paper.paste(image, mask=image)
        image = paper
    return from_samples(np.asarray(image), size, longest_side, orientation, profile)


def from_samples(
    samples: Array, size: Size, longest_side: int, orientation: int = 1, profile: object = None
) -> Picture:
    """The same for 8-bit grey, RGB or CMYK samples."""
    pixels: Array = to_srgb(_shrink(samples, longest_side), profile)
    transpose, flip = _TURNS.get(orientation, (False, None))
    if transpose:
        pixels, size = cv2.transpose(pixels), (size[1], size[0])
    if flip is not None:
        pixels = cv2.flip(pixels, flip)
    return Picture(np.require(pixels, requirements=["C", "W"]), *size)


def _shrink(samples: Array, longest_side: int) -> Array:
    size = (samples.shape[1], samples.shape[0])
    ratio = max(size) / longest_side
    if ratio <= 1:
        return samples
    method = cv2.INTER_LINEAR if ratio <= _LINEAR_UP_TO else cv2.INTER_AREA
    return cv2.resize(samples, fit(size, longest_side), interpolation=method)
