"""Corners and their binary descriptors (ORB; Rublee et al., 2011), for print and fine texture."""

import cv2
import numpy as np

from memex.arrays import Array, Bits, Integers, Pixels
from memex.vision.features import Features, positions_of, to_grey
from memex.vision.signatures import hamming

# ORB orders its tests from the most to the least telling, so the first half does most of the work.
CORNER_BYTES = 16
_BORDER = 19
_DISTINCTIVE = 0.75


def find_corners(pixels: Pixels, count: int) -> Features:
    """In an order where any first part holds the strongest of every scale.

    Sampler and descriptor are one call here, since each would build the same pyramid.
    """
    orb = cv2.ORB.create(count, scaleFactor=1.25, nlevels=7, edgeThreshold=_BORDER, fastThreshold=10)
    fits = count and min(pixels.shape[:2]) > 2 * _BORDER
    detected, bits = orb.detectAndCompute(to_grey(pixels), None) if fits else ((), np.zeros(0))
    if not detected:
        return Features(np.zeros((0, 2), np.float32), np.zeros((0, CORNER_BYTES), np.uint8))
    levels = np.array([point.octave for point in detected])
    by_strength = np.lexsort((-np.array([point.response for point in detected]), levels))
    levels = levels[by_strength]
    rank_in_level = np.arange(len(levels)) - np.searchsorted(levels, levels)
    order = by_strength[np.argsort(rank_in_level / np.bincount(levels)[levels], kind="stable")]
    return Features(positions_of(detected, pixels)[order], bits[order, :CORNER_BYTES])


def pair_up(table: Array, ratio: float) -> tuple[Integers, Integers]:
    """The rows of a distance table that pass Lowe's ratio test, best first, each with a column of its own."""
    rows, columns = np.arange(len(table)), table.argmin(axis=1)
    nearest = table[rows, columns]
    table[rows, columns] = 2**10
    ratios = (nearest + 0.01) / (table.min(axis=1) + 0.01)
    table[rows, columns] = nearest
    rows = np.argsort(ratios, kind="stable")[: np.count_nonzero(ratios < ratio)]
    rows = rows[np.sort(np.unique(columns[rows], return_index=True)[1])]
    return rows, columns[rows]


def distinctive_matches(some: Bits, others: Bits) -> tuple[Integers, Integers]:
    """The corners that have one clear match: a cheap sign that two pictures show the same surface."""
    if not len(some) or not len(others):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    return pair_up(hamming(some, others), _DISTINCTIVE)
