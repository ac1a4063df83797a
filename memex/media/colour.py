"""Any depth and colour space -> 8-bit sRGB."""

import io
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageCms

from memex.arrays import Array, Pixels

_MODES = {1: "L", 3: "RGB", 4: "CMYK"}
_UNSEEN_SHIFT = 3  # of 255: a profile that moves no colour further than this is sRGB


def to_eight_bits(samples: Array) -> Array:
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind in "fb":
        samples = np.nan_to_num(samples.astype(np.float32), posinf=1, neginf=0)
        if samples.max() < 2:  # 0 to 1, with room for a filter's overshoot
            return np.asarray(np.rint(samples.clip(0, 1) * 255), dtype=np.uint8)
        samples = samples.clip(0, 2**30).astype(np.int32)
    # Sensors put 10 or 12 bits in a 16-bit file, which would look black if taken at its word.
    depth = int(samples.max()).bit_length()
    depth = max(depth, 8 if depth <= 12 else 16)
    return (np.maximum(samples, 0) >> (depth - 8)).astype(np.uint8)


def to_srgb(samples: Array, profile: object) -> Pixels:
    """Convert grey, RGB or CMYK samples. A profile that is damaged or does not fit them is ignored."""
    mode = _MODES[samples.shape[2] if samples.ndim == 3 else 1]
    transform = _transform(profile, mode) if profile and isinstance(profile, bytes) else None
    if transform is None and mode != "CMYK":
        return samples if mode == "RGB" else np.asarray(cv2.cvtColor(samples, cv2.COLOR_GRAY2RGB))
    image = Image.frombytes(mode, (samples.shape[1], samples.shape[0]), np.ascontiguousarray(samples).data)
    return np.asarray(transform.apply(image) if transform else image.convert("RGB"))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError, OSError:
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """sRGB profiles go by many names, so they are known by what they do."""
    levels = np.linspace(32, 224, 5, dtype=np.uint8)
    colours = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    converted = np.asarray(transform.apply(Image.fromarray(colours)), dtype=np.int16)
    return bool(np.abs(converted - colours).max() <= _UNSEEN_SHIFT)
