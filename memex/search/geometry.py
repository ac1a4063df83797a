"""Evidence from corners: matches that one homography explains (Lowe, 2004; Philbin et al., 2007)."""

from dataclasses import dataclass

import cv2
import numpy as np

from memex.arrays import Array, Floats, Integers
from memex.options import Box
from memex.results import Match
from memex.search.regions import cell_box, strongest_matches
from memex.vision.encoding import Encoding
from memex.vision.features import Features
from memex.vision.grid import cells_at
from memex.vision.signatures import hamming

_RATIO, _STRICT_RATIO = 0.88, 0.75
_FEWEST = 8
_CELL_PIXELS, _TOLERANCE = 50, 5  # at the size that corners are found at
_SCREENED = 400
_CLOSE_BITS = 32


@dataclass(frozen=True)
class Verified:
    ours: Integers  # the query's corners that agree
    theirs: Integers

    def box(self, hit: Encoding) -> Box:
        low, high = np.quantile(hit.corner_positions[self.theirs], [0.02, 0.98], axis=0)
        return Box(*np.clip([*(low - 0.02), *(high + 0.02)], 0, 1).tolist())

    def explain(
        self, corners: Features, grid: tuple[int, int], hit: Encoding, region: Box | None
    ) -> list[Match]:
        """For each cell of the query, how many corners agree, and where most of them lie in the hit."""
        pairs = np.zeros((grid[0] * grid[1], len(hit.patches)))
        np.add.at(pairs, (cells_at(corners.positions[self.ours], grid), hit.corner_cells[self.theirs]), 1)
        boxes = [cell_box(cell, grid, region) for cell in range(len(pairs))]
        return strongest_matches(boxes, pairs.argmax(axis=1), hit.grid, np.sqrt(pairs.sum(axis=1)))


def _pair_up(table: Array, ratio: float) -> tuple[Integers, Integers]:
    """The rows that pass the ratio test, most distinctive first as PROSAC wants, and their columns."""
    rows, columns = np.arange(len(table)), table.argmin(axis=1)
    nearest = table[rows, columns]
    table[rows, columns] = 2**10
    ratios = (nearest + 0.01) / (table.min(axis=1) + 0.01)
    table[rows, columns] = nearest
    rows = np.argsort(ratios, kind="stable")[: np.count_nonzero(ratios < ratio)]
    rows = rows[np.sort(np.unique(columns[rows], return_index=True)[1])]
    return rows, columns[rows]


def distinctive_matches(corners: Features, hit: Encoding) -> int:
    """A cheap sign of whether `verify` is worth its time."""
    if min(len(corners.vectors), len(hit.corners)) < _FEWEST:
        return 0
    return len(_pair_up(hamming(hit.corners[:_SCREENED], corners.vectors), _STRICT_RATIO)[0])


def verify(corners: Features, grid: tuple[int, int], hit: Encoding) -> Verified | None:
    if min(len(corners.vectors), len(hit.corners)) < _FEWEST:
        return None
    table = hamming(hit.corners, corners.vectors)
    theirs, ours = _pair_up(table, _RATIO)
    if len(theirs) < _FEWEST:
        return None
    here = corners.positions * np.array(grid[::-1], np.float32) * _CELL_PIXELS
    there = hit.corner_positions * np.array(hit.grid[::-1], np.float32) * _CELL_PIXELS
    warp, agree = cv2.findHomography(
        here[ours], there[theirs], cv2.USAC_PROSAC, _TOLERANCE, maxIters=600, confidence=0.99
    )
    if warp is None or agree.sum() < _FEWEST or not _is_plausible(warp, here[ours][agree.ravel() > 0]):
        return None
    # With the warp known, a match need not be distinctive, only close and in its place. Print needs this.
    theirs, ours = np.divmod(np.flatnonzero(table < _CLOSE_BITS), table.shape[1])
    landed = cv2.perspectiveTransform(here[None], warp)[0]
    in_place = np.abs(landed[ours] - there[theirs]).max(axis=1) < _TOLERANCE
    theirs, ours = theirs[in_place], ours[in_place]
    # ORB finds one corner at several scales: count each spot once.
    spots = (there[theirs] / _TOLERANCE).astype(np.int64) @ (1, 2**16)
    once = np.unique(spots, return_index=True)[1]
    return Verified(ours[once], theirs[once]) if len(once) >= _FEWEST else None


def _is_plausible(warp: Array, points: Floats) -> bool:
    """No mirror, no collapse to a line, and no absurd change of scale where the matches are."""
    centre = np.append(points.mean(axis=0), 1)
    depth = warp[2] @ centre
    local = (warp[:2, :2] - np.outer(warp[:2] @ centre / depth, warp[2, :2])) / depth
    longest, shortest = np.linalg.svd(local, compute_uv=False)
    return bool(np.linalg.det(local) > 0 and shortest > 0.1 and longest < min(10, 4 * shortest))


def rare_share(verified: list[Verified], corners: int) -> Floats:
    """Each frame's agreeing corners, weighed by how few of the others have them; 1 for the best.

    Two copies of a form share its print, and only the right one shares what is filled in.
    """
    sharers = np.bincount(np.concatenate([each.ours for each in verified]), minlength=corners)
    weighed = np.array([(1 / sharers[each.ours]).sum() for each in verified], np.float32)
    return np.asarray(weighed / weighed.max())
