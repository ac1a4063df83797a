"""The two roles that every pipeline is made of: a sampler says where to look, a descriptor what is there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, cast

import cv2
import numpy as np

from memex.arrays import Array, Floats, Pixels


@dataclass(frozen=True)
class Keypoints:
    positions: Floats  # (count, 2): x and y as fractions of the image
    grid: tuple[int, int] | None = None  # rows and columns, where the points are a regular grid
    detected: Sequence[cv2.KeyPoint] | None = None  # scale and angle, where a detector found them


@dataclass(frozen=True)
class Features:
    positions: Floats  # (count, 2), as in Keypoints; a descriptor may drop or reorder points
    vectors: Array  # (count, dimensions)


class Sampler(Protocol):
    def sample(self, pixels: Pixels) -> Keypoints: ...


class Descriptor(Protocol):
    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features: ...


@dataclass(frozen=True)
class Extractor:
    sampler: Sampler
    descriptor: Descriptor

    def extract(self, pixels: Pixels) -> Features:
        return self.descriptor.describe(pixels, self.sampler.sample(pixels))


def positions_of(detected: Sequence[cv2.KeyPoint], pixels: Array) -> Floats:
    centres = np.array(cv2.KeyPoint.convert(detected), np.float32).reshape(-1, 2) + np.float32(0.5)
    return np.asarray(centres / np.array(pixels.shape[1::-1], np.float32))


def to_grey(pixels: Pixels) -> Pixels:
    return cast(Pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Scale without aliasing. OpenCV averages areas quickly only by halves, so the odd ratio is linear."""
    if pixels.shape[0] * pixels.shape[1] <= width * height:
        return cast(Pixels, cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC))
    image: Array = pixels
    while image.shape[1] >= 4 * width or image.shape[0] >= 4 * height:
        image = _average(image, 1 + (image.shape[1] >= 4 * width), 1 + (image.shape[0] >= 4 * height))
    return cast(Pixels, _average(cv2.resize(image, (2 * width, 2 * height)), 2, 2))


def _average(image: Array, across: int, down: int) -> Array:
    width, height = image.shape[1] // across, image.shape[0] // down
    return cv2.resize(image[: height * down, : width * across], (width, height), interpolation=cv2.INTER_AREA)


def fit_within(pixels: Pixels, longest_side: int) -> Pixels:
    height, width = pixels.shape[:2]
    scale = longest_side / max(height, width)
    if scale >= 1:
        return pixels
    return resize(pixels, max(1, round(width * scale)), max(1, round(height * scale)))


def crop(pixels: Pixels, box: Sequence[float]) -> Pixels:
    """The part within (left, top, right, bottom) fractions; never empty."""
    height, width = pixels.shape[:2]
    left, top = min(int(box[0] * width), width - 1), min(int(box[1] * height), height - 1)
    right, bottom = max(round(box[2] * width), left + 1), max(round(box[3] * height), top + 1)
    return np.ascontiguousarray(pixels[top:bottom, left:right])
