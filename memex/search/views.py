"""Evidence that a frame shows what the whole query shows: the same place, or the same thing as large."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from memex.arrays import Array, Floats
from memex.results import Match
from memex.search.gallery import Gallery
from memex.search.regions import cell_box, strongest_matches
from memex.search.sight import Pose, Sight
from memex.vision.encoding import Encoding
from memex.vision.grid import cell_centres
from memex.vision.matching import best_matches, distance_tables, similarity

# The best few candidates get the costlier steps, and their median says what a mere look-alike scores.
FINALISTS = 40
_COLOUR = 0.3
_EXPANSION = 0.3
_ROUTINE = 0.24
# Likeness is confident above _CERTAIN, or at _STANDS_OUT times a look-alike's and above _PLAUSIBLE.
_UNRELATED, _PLAUSIBLE, _CERTAIN, _STANDS_OUT = 0.10, 0.22, 0.33, 1.5


@dataclass(frozen=True)
class Likeness:
    values: Floats
    bar: float  # what it takes to be confident, for this query

    @property
    def evidence(self) -> Floats:
        """1 at the bar. It stays positive, so that even unrelated frames keep their order."""
        above = (self.values - _UNRELATED) / (self.bar - _UNRELATED)
        return np.asarray(np.logaddexp(0, 8 * above) / 8, np.float32)


@cache
def _attention(grid: tuple[int, int]) -> Floats:
    """Half even, half on the middle, where people hold what they mean."""
    middle = np.exp(-((cell_centres(*grid) - 0.5) ** 2).sum(axis=1) / (2 * 0.3**2))
    return np.asarray((middle / middle.sum() + 1 / len(middle)) / 2, np.float32)


def _sum_patches(matched: Floats, weights: Floats, finalists: Array) -> Floats:
    """A patch counts by its match, and again by how far that beats the look-alikes': a local idf."""
    matched = np.maximum(matched, 0)
    typical = np.sort(matched[finalists], axis=0)[len(finalists) // 2]
    return np.asarray((matched**2 + np.maximum(matched - typical, 0) ** 2) @ weights)


def likeness(
    sight: Sight, gallery: Gallery, turned: list[Pose], ignore: Array | None, routine: bool
) -> Likeness:
    """`ignore` marks patches that should not count. In a `routine` view no frame can stand out."""
    matched = sight.matches(gallery)
    weights = _attention(sight.encoding.grid)
    if ignore is not None and not ignore.all():
        weights = weights * ~ignore / (weights @ ~ignore)
    others = gallery.records != sight.record
    finalists = _best(matched**2 @ weights, others)
    values = _sum_patches(matched, weights, finalists)
    lookalike = float(np.median(values[finalists]))
    if turned:
        sideways = [
            _sum_patches(best_matches(gallery.patches, pose.patches), _attention(pose.grid), finalists)
            for pose in turned
        ]
        levelled = [each - np.median(each[finalists]) + lookalike for each in sideways]
        values = (values + np.max([values, *levelled], axis=0)) / 2
    finalists = _best(values, others)
    values = values - _off_colour(sight, gallery, finalists, weights)
    if routine:
        return Likeness(values, _ROUTINE)
    stands_out = _STANDS_OUT * lookalike if len(finalists) >= FINALISTS // 2 else _CERTAIN
    return Likeness(values, float(np.clip(stands_out, _PLAUSIBLE, _CERTAIN)))


def _best(values: Floats, others: Array) -> Array:
    order = np.argsort(-values, kind="stable")
    return (order[others[order]] if others.any() else order)[:FINALISTS]


def _off_colour(sight: Sight, gallery: Gallery, finalists: Array, weights: Floats) -> Floats:
    """Colour counts as far as the best matches agree with the query in it: not at night, or in grey."""
    near = gallery[finalists]
    cells = distance_tables(near.patches, sight.encoding.patches).argmin(axis=1)
    theirs = np.take_along_axis(near.chroma, cells[:, :, None], axis=1)
    theirs, ours = theirs - theirs.mean(axis=1, keepdims=True), sight.chroma - sight.chroma.mean(axis=0)
    agreement = 2 * (theirs[:3] * ours).sum() / ((theirs[:3] ** 2 + ours**2).sum() + 1e-6)
    off = np.minimum(np.abs(theirs - ours).sum(axis=2), 0.6) @ weights
    penalty = np.full(len(gallery), np.median(off), np.float32)
    penalty[finalists] = off
    penalty[gallery.records == sight.record] = 0
    return np.asarray(_COLOUR * np.clip(2 * agreement - 0.6, 0, 1) * (penalty - off.min()), np.float32)


def expanded(found: Likeness, sight: Sight, gallery: Gallery) -> Likeness:
    """Let a confident best hit vouch for the frames that are like it (Chum et al., 2007)."""
    finalists = _best(found.values, gallery.records != sight.record)
    first, rest = finalists[0], finalists[1:]
    if found.values[first] < found.bar or not len(rest):
        return found
    best = gallery.encodings[first]
    theirs = _sum_patches(
        best_matches(gallery.patches[rest], best.patches), _attention(best.grid), np.arange(len(rest))
    )
    values = found.values.copy()
    gain = np.maximum(np.minimum(theirs, values[first]) - values[rest], 0)
    values[rest] += _EXPANSION * gain
    return Likeness(values, found.bar)


def explain_view(sight: Sight, hit: Encoding) -> list[Match]:
    """The patches that are each other's best match."""
    grid = sight.encoding.grid
    [table] = distance_tables(hit.patches[None], sight.encoding.patches)
    cells = table.argmin(axis=0)
    mutual = table.argmin(axis=1)[cells] == np.arange(len(cells))
    boxes = [cell_box(cell, grid, sight.subject.region) for cell in range(len(cells))]
    return strongest_matches(
        boxes, cells, hit.grid, np.maximum(similarity(table.min(axis=0)), 0) ** 2 * mutual
    )
