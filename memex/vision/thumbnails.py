"""Small pictures, made from pixels alone so that they carry no metadata."""

import io

import numpy as np
from PIL import Image

from memex.arrays import Pixels

THUMBNAIL_SIDE = 256


def compress(pixels: Pixels, quality: int = 50) -> bytes:
    buffer = io.BytesIO()
    # Method 2 is within 7% of the default's size, in 40% of its time.
    Image.fromarray(pixels).save(buffer, "WEBP", quality=quality, method=2)
    return buffer.getvalue()


def decompress(thumbnail: bytes) -> Pixels:
    return np.asarray(Image.open(io.BytesIO(thumbnail), formats=["WEBP"]).convert("RGB"))
