"""SIFT (Lowe, 2004) and RootSIFT (Arandjelović and Zisserman, 2012) as a descriptor."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from memex.arrays import Array, Floats, Pixels
from memex.vision.features import Features, Keypoints, positions_of, to_grey

DIMENSIONS = 128
_BIN_OFFSETS = np.array([-1.5, -0.5, 0.5, 1.5])  # from the keypoint, in bins
# Lowe's Gaussian window, taken at each bin's centre and not at each pixel, as VLFeat's fast mode does.
_GAUSSIAN = np.exp(-np.add.outer(_BIN_OFFSETS**2, _BIN_OFFSETS**2) / 8)
_WINDOW = np.outer(_GAUSSIAN, [1, math.sqrt(2)] * 4).astype(np.float32).ravel()
_LARGEST_SHARE = 0.2


@dataclass(frozen=True)
class Sift:
    """Gives vectors of unit length, or of zeros where the picture is blank.

    Detected keypoints are described at their own scale and angle. All others are described upright,
    in bins of `bin_size` pixels, and are all kept, in order.
    """

    bin_size: float = 4
    root: bool = False

    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features:
        grey, positions = to_grey(pixels), keypoints.positions
        if not len(positions):
            return Features(positions, np.zeros((0, DIMENSIONS), np.float32))
        if keypoints.detected is None:
            vectors = _scale_to_unit(self._upright_histograms(grey, positions))
            np.minimum(vectors, _LARGEST_SHARE, out=vectors)
        else:
            kept, described = cv2.SIFT.create().compute(grey, list(keypoints.detected))
            positions, vectors = positions_of(kept, pixels), np.asarray(described, np.float32)
        return Features(positions, _scale_to_unit(np.sqrt(vectors) if self.root else vectors))

    def _upright_histograms(self, grey: Array, positions: Floats) -> Floats:
        """Pool the gradients once around every pixel, after which a bin is one look-up."""
        reach = math.ceil(self.bin_size) - 1
        tent = (1 - np.abs(np.arange(-reach, reach + 1)) / self.bin_size).astype(np.float32)
        height, width = grey.shape
        offsets = _BIN_OFFSETS[:, None] * self.bin_size
        # A bin that lies beyond the edge repeats the edge.
        columns = np.clip(positions[:, 0] * width + offsets, 0, width - 1).astype(np.intp)
        rows = np.clip(positions[:, 1] * height + offsets, 0, height - 1).astype(np.intp)
        bins = (rows[:, None] * width + columns).reshape(-1, len(positions)).T.ravel()
        pooled = np.empty(grey.shape, np.float32)
        directions = [
            cv2.sepFilter2D(plane, cv2.CV_32F, tent, tent, pooled).take(bins)
            for plane in _gradient_planes(grey, self.bin_size)
        ]
        histograms = np.asarray(cv2.merge(directions), np.float32).reshape(-1, DIMENSIONS)
        histograms *= _WINDOW
        return histograms


def _gradient_planes(grey: Array, bin_size: float) -> Iterator[Array]:
    """Eight images in one buffer, anticlockwise from the right: how much of each gradient points that way.

    A gradient is the sum of one part along the nearest axis and one along the nearest diagonal. Those
    are within 5% of its length of SIFT's interpolation between angles, and need no arctangent.
    The diagonal parts come without their factor of √2, which `_WINDOW` holds.
    """
    plane = grey.astype(np.float32)
    cv2.GaussianBlur(plane, (0, 0), bin_size / 6, plane)
    along = cv2.Sobel(plane, cv2.CV_32F, 1, 0, ksize=1)
    across = cv2.Sobel(plane, cv2.CV_32F, 0, 1, ksize=1, scale=-1)
    for _ in range(4):
        np.subtract(along, np.abs(across, out=plane), out=plane)
        yield cv2.threshold(plane, 0, 0, cv2.THRESH_TOZERO, plane)[1]
        np.minimum(along, across, out=plane)
        yield cv2.threshold(plane, 0, 0, cv2.THRESH_TOZERO, plane)[1]
        along, across = across, np.negative(along, out=along)  # a quarter turn


def _scale_to_unit(vectors: Floats) -> Floats:
    """In place. Rounding noise in a blank patch is not blown up to a pattern."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors *= ((lengths > 1e-2) / np.maximum(lengths, 1e-2))[:, None]
    return vectors
