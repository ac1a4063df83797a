"""Evidence from corners: matches that one homography explains (Lowe, 2004; Philbin et al., 2007)."""

from dataclasses import dataclass

import cv2
import numpy as np

from memex.arrays import Array, Floats, Integers
from memex.options import Box
from memex.results import Match
from memex.search.regions import cell_box, strongest_matches
from memex.vision.corners import pair_up
from memex.vision.encoding import Encoding
from memex.vision.features import Features
from memex.vision.grid import cells_at
from memex.vision.signatures import hamming

_RATIO = 0.88
_FEWEST = 8
_CELL_PIXELS, _TOLERANCE = 50, 5  # at the size that corners are found at
_CLOSE_BITS = 32
_REACHES = (15, 10, 4)  # pixels; the warp is fitted again before each narrower one
_SPREAD = 2
_TRIES = 2500


@dataclass(frozen=True)
class Verified:
    warp: Array  # from the query to the frame, both in fractions
    positions: Floats  # of all the query's corners
    ours: Integers  # those that agree
    theirs: Integers
    quality: Floats  # 1 for a pair that is the same in every bit and lands on the spot

    def box(self, hit: Encoding) -> Box:
        low, high = np.quantile(hit.corner_positions[self.theirs], [0.02, 0.98], axis=0)
        return Box(*np.clip([*(low - 0.02), *(high + 0.02)], 0, 1).tolist())

    def explain(self, grid: tuple[int, int], hit: Encoding, region: Box | None) -> list[Match]:
        """For each cell of the query, how many corners agree, and where most of them lie in the hit."""
        pairs = np.zeros((grid[0] * grid[1], len(hit.patches)))
        np.add.at(pairs, (cells_at(self.positions[self.ours], grid), hit.corner_cells[self.theirs]), 1)
        boxes = [cell_box(cell, grid, region) for cell in range(len(pairs))]
        return strongest_matches(boxes, pairs.argmax(axis=1), hit.grid, np.sqrt(pairs.sum(axis=1)))


def verify(corners: Features, grid: tuple[int, int], hit: Encoding) -> Verified | None:
    if min(len(corners.vectors), len(hit.corners)) < _FEWEST:
        return None
    table = hamming(hit.corners, corners.vectors)
    theirs, ours = pair_up(table, _RATIO)
    our_size, their_size = (np.array(each[::-1], np.float32) * _CELL_PIXELS for each in (grid, hit.grid))
    here, there = corners.positions * our_size, hit.corner_positions * their_size
    warp = _fit(here[ours], there[theirs], cv2.USAC_PROSAC)
    # With a warp in hand, a match need not be distinctive, only close and in its place. Print needs this.
    close = np.divmod(np.flatnonzero(table < _CLOSE_BITS), table.shape[1])
    for reach in _REACHES:
        if warp is None:
            return None
        landed = cv2.perspectiveTransform(here[None], warp)[0]
        in_place = np.abs(landed[close[1]] - there[close[0]]).max(axis=1) < reach
        theirs, ours = close[0][in_place], close[1][in_place]
        if reach > _TOLERANCE:
            warp = _fit(here[ours], there[theirs], cv2.USAC_FAST)
    # ORB finds one corner at several scales: count each spot once.
    spots = (there[theirs] / _TOLERANCE).astype(np.int64) @ (1, 2**16)
    once = np.unique(spots, return_index=True)[1]
    if warp is None or len(once) < _FEWEST:
        return None
    ours, theirs = ours[once], theirs[once]
    astray = ((landed[ours] - there[theirs]) ** 2).sum(axis=1)
    quality = (1 - table[theirs, ours] / (_CLOSE_BITS + 4)) * np.exp(-astray / (2 * _SPREAD**2))
    in_fractions = warp * np.array([*our_size, 1]) / np.array([*their_size, 1])[:, None]
    return Verified(in_fractions, corners.positions, ours, theirs, quality)


def _fit(here: Floats, there: Floats, method: int) -> Array | None:
    if len(here) < _FEWEST:
        return None
    warp, agree = cv2.findHomography(here, there, method, _TOLERANCE, maxIters=_TRIES, confidence=0.99)
    is_sound = warp is not None and agree.sum() >= _FEWEST and _is_plausible(warp, here[agree.ravel() > 0])
    return warp if is_sound else None


def _is_plausible(warp: Array, points: Floats) -> bool:
    """No mirror, no collapse to a line, and no absurd change of scale where the matches are."""
    centre = np.array([*points.mean(axis=0), 1])
    depth = warp[2] @ centre
    local = (warp[:2, :2] - np.outer(warp[:2] @ centre / depth, warp[2, :2])) / depth
    longest, shortest = np.linalg.svd(local, compute_uv=False)
    return bool(np.linalg.det(local) > 0 and shortest > 0.1 and longest < min(10, 4 * shortest))


def rare_share(verified: list[Verified]) -> Floats:
    """Each frame's agreeing corners, weighed by quality and by how few others have them; 1 for the best.

    Two copies of a form share its print, and only the right one shares what is filled in.
    """
    sharers = np.bincount(np.concatenate([each.ours for each in verified]))
    weighed = np.array([(each.quality / sharers[each.ours]).sum() for each in verified], np.float32)
    return np.asarray(weighed / weighed.max())
