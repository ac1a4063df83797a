"""One upright picture from a path, a file's bytes, a Pillow image or an array."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from memex.arrays import Array
from memex.errors import InputError, UnreadableMediaError
from memex.media.colour import to_eight_bits
from memex.media.opening import Photo, open_media, plain_reasons, upright_picture
from memex.media.pixels import Picture, check_size, from_image
from memex.media.stills import PHONE_MEGAPIXELS, exif_of, orientation_of

__all__ = ["ImageSource", "Picture", "read_picture"]

type ImageSource = str | os.PathLike[str] | bytes | Image.Image | Array


def read_picture(source: ImageSource, longest_side: int, *, position: float = 0.0) -> Picture:
    """Reduced to at most `longest_side`. For a video, the frame `position` seconds into it."""
    if longest_side < 1:
        raise InputError(f"the longest side must be at least 1, not {longest_side}")
    if isinstance(source, np.ndarray):
        source = _image_of(source)
    if isinstance(source, Image.Image):
        with plain_reasons():
            check_size(source.size, PHONE_MEGAPIXELS)
            source.load()
            return from_image(source, source.size, longest_side, orientation_of(exif_of(source)) or 1)
    if isinstance(source, bytes | bytearray | memoryview):
        return _read_file(bytes(source), longest_side, position)
    if isinstance(source, str | os.PathLike):
        with plain_reasons():
            return _read_file(Path(source).expanduser(), longest_side, position)
    raise InputError(f"an image is a path, bytes, a Pillow image or an array, not {type(source).__name__}")


def _read_file(source: Path | bytes, longest_side: int, position: float) -> Picture:
    with open_media(source) as media:
        if isinstance(media, Photo):
            return upright_picture(media, source if isinstance(source, Path) else None, longest_side)
        return media.picture_at(position, longest_side)


def _image_of(array: Array) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not is_picture or array.size == 0 or array.dtype.kind not in "buif":
        raise UnreadableMediaError(
            f"an array of {array.dtype} with shape {array.shape} is not an image: "
            "give numbers as (height, width), or (height, width, 3 or 4)"
        )
    return Image.fromarray(to_eight_bits(array))
