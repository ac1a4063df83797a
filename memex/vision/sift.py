"""SIFT (Lowe, 2004) and RootSIFT (Arandjelović and Zisserman, 2012) as a descriptor."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from memex.arrays import Array, Floats, Pixels
from memex.vision.features import Features, Keypoints, positions_of, to_grey

DIMENSIONS = 128
_DIRECTIONS = 8
_BIN_OFFSETS = np.array([-1.5, -0.5, 0.5, 1.5])  # from the keypoint, in bins
# Lowe's Gaussian window, taken at each bin's centre and not at each pixel, as VLFeat's fast mode does.
_WINDOW = np.exp(-np.add.outer(_BIN_OFFSETS**2, _BIN_OFFSETS**2) / 8).astype(np.float32).repeat(_DIRECTIONS)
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
        size = np.array(grey.shape[::-1])
        centres = (positions * size)[:, :, None] + _BIN_OFFSETS * self.bin_size
        # A bin that lies beyond the edge repeats the edge.
        columns, rows = np.clip(centres.astype(np.intp), 0, size[:, None] - 1).swapaxes(0, 1)
        bins = (rows[:, :, None] * size[0] + columns[:, None, :]).ravel()
        pooled = [
            cv2.sepFilter2D(plane, cv2.CV_32F, tent, tent).take(bins)
            for plane in gradient_planes(grey, self.bin_size)
        ]
        return np.asarray(cv2.merge(pooled).reshape(-1, DIMENSIONS) * _WINDOW, np.float32)


def gradient_planes(grey: Array, bin_size: float) -> list[Floats]:
    """Eight images, anticlockwise from the right: how much of each pixel's gradient points that way.

    A gradient is the sum of one part along the nearest axis and one along the nearest diagonal. Those
    are within 5% of its length of SIFT's interpolation between angles, and need no arctangent.
    """
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), bin_size / 6)
    right = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, ksize=1)
    up = cv2.Sobel(smooth, cv2.CV_32F, 0, 1, ksize=1, scale=-1)
    left, down, sideways, upright = -right, -up, np.abs(right), np.abs(up)
    planes = []
    for along, across, turned in (
        (right, upright, up),
        (up, sideways, left),
        (left, upright, down),
        (down, sideways, right),
    ):
        planes += [along - across, np.minimum(along, turned) * np.float32(math.sqrt(2))]
    return [np.asarray(cv2.threshold(plane, 0, 0, cv2.THRESH_TOZERO, plane)[1]) for plane in planes]


def _scale_to_unit(vectors: Floats) -> Floats:
    """In place. Rounding noise in a blank patch is not blown up to a pattern."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors *= ((lengths > 1e-2) / np.maximum(lengths, 1e-2))[:, None]
    return vectors
