"""Corners and their binary descriptors (ORB; Rublee et al., 2011), for print and fine texture."""

from dataclasses import dataclass

import cv2
import numpy as np

from memex.arrays import Pixels
from memex.vision.features import Extractor, Features, Keypoints, positions_of, to_grey

# ORB orders its tests from the most to the least telling, so the first half does most of the work.
CORNER_BYTES = 16
_BORDER = 19


def _orb(count: int = 0) -> cv2.ORB:
    return cv2.ORB.create(count, scaleFactor=1.25, nlevels=7, edgeThreshold=_BORDER, fastThreshold=10)


@dataclass(frozen=True)
class OrbCorners:
    count: int

    def sample(self, pixels: Pixels) -> Keypoints:
        fits = self.count and min(pixels.shape[:2]) > 2 * _BORDER
        detected = _orb(self.count).detect(to_grey(pixels)) if fits else ()
        return Keypoints(positions_of(detected, pixels), detected=detected)


@dataclass(frozen=True)
class OrbBits:
    """Orders corners so that any first part holds the strongest of every scale."""

    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features:
        if not keypoints.detected:
            return Features(np.zeros((0, 2), np.float32), np.zeros((0, CORNER_BYTES), np.uint8))
        detected, bits = _orb().compute(to_grey(pixels), keypoints.detected)
        levels = np.array([point.octave for point in detected])
        by_strength = np.lexsort((-np.array([point.response for point in detected]), levels))
        levels = levels[by_strength]
        rank_in_level = np.arange(len(levels)) - np.searchsorted(levels, levels)
        order = by_strength[np.argsort(rank_in_level / np.bincount(levels)[levels], kind="stable")]
        return Features(positions_of(detected, pixels)[order], bits[order, :CORNER_BYTES])


def find_corners(pixels: Pixels, count: int) -> Features:
    return Extractor(OrbCorners(count), OrbBits()).extract(pixels)
