"""Evidence that a frame shows what the whole query shows: the same place, or the same thing as large."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from memex.arrays import Array, Bits, Floats
from memex.results import Match
from memex.search.gallery import Gallery
from memex.search.regions import cell_box, strongest_matches
from memex.search.sight import Sight
from memex.vision.encoding import Encoding
from memex.vision.grid import cell_centres, cell_places
from memex.vision.matching import best_matches, repeats
from memex.vision.signatures import hamming

# The best few candidates get the costlier steps, and their median says what a mere look-alike scores.
_FINALISTS = 40
_COLOUR = 0.3
_EXPANSION = 0.3
_TURNED, _TURNING_COST = 0.75, 0.015
_MUTUAL, _IN_PLACE, _TYPICAL_SUPPORT = 0.4, 0.5, 0.33
_UNRELATED, _ORDINARY = 0.10, 0.17
# The bar rises with the look-alikes, and so with the library, and falls for a match with the same layout.
_BAR, _LOOKALIKE, _LAYOUT = 0.15, 0.6, 0.1
_PLAIN, _MANY_REPEATS = 0.1, 12
_BAR_RANGE, _ROUTINE_BAR = (0.19, 0.30), 0.24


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


def sum_patches(matched: Floats, grid: tuple[int, int]) -> Floats:
    """Squared, so that a few good matches outweigh many faint ones."""
    return np.asarray(np.maximum(matched, 0) ** 2 @ _attention(grid))


def likeness(sight: Sight, gallery: Gallery, turned: bool, ignore: Array | None, routine: bool) -> Likeness:
    """`ignore` marks patches that should not count. In a `routine` view no frame can stand out."""
    matched = sight.matches(gallery)
    weights = _attention(sight.encoding.grid)
    if ignore is not None and not ignore.all():
        weights = weights * ~ignore / (weights @ ~ignore)
    others = gallery.records != sight.record
    values = np.maximum(matched, 0) ** 2 @ weights
    finalists = _best(values, others)
    lookalike = float(np.median(values[finalists]))
    if turned:
        sideways = [sum_patches(each, sight.turned[0].grid) for each in sight.turned_matches(gallery)]
        levelled = [each - np.median(each[finalists]) + lookalike - _TURNING_COST for each in sideways]
        values = (1 - _TURNED) * values + _TURNED * np.max([values, *levelled], axis=0)
    finalists = _best(values, others)
    near = gallery[finalists]
    cells, mutual = _pair_patches(near.patches, sight.encoding.patches)
    in_place = _in_place(cells, sight.encoding.grid, [each.grid for each in near.encodings])
    support = _MUTUAL * mutual + _IN_PLACE * in_place - _TYPICAL_SUPPORT
    change = (np.maximum(matched[finalists], 0) ** 2 * support) @ weights
    change -= _off_colour(sight, near, cells, weights)
    changes = np.where(others, np.median(change), max(change.max(), 0))
    changes[finalists] = change
    values = np.asarray(values + changes, np.float32)
    # Sky and plain walls repeat within the picture, and match those of any other (Jégou et al., 2009).
    plain = _PLAIN * float((repeats(sight.encoding.patches) > _MANY_REPEATS) @ weights)
    if routine:
        return Likeness(values, _ROUTINE_BAR + plain)
    if len(finalists) < _FINALISTS:
        lookalike = min(lookalike, _ORDINARY)  # too few frames to say
    bar = _BAR + _LOOKALIKE * lookalike - _LAYOUT * in_place[0].mean()
    return Likeness(values, float(np.clip(bar, *_BAR_RANGE)) + plain)


def _pair_patches(frames: Bits, query: Bits) -> tuple[Array, Array]:
    """(frames, patches): the cell that matches each patch best, and whether the patch is that cell's best."""
    # By (patch, frame, cell), since argmin is quick only along the last axis.
    tables = hamming(query, frames.reshape(-1, frames.shape[-1])).reshape(len(query), *frames.shape[:2])
    cells = tables.argmin(axis=2, keepdims=True)
    nearest, cells = np.take_along_axis(tables, cells, axis=2)[..., 0].T, cells[..., 0].T
    return cells, nearest == np.take_along_axis(tables.min(axis=0), cells, axis=1)


def _in_place(cells: Array, ours: tuple[int, int], theirs: list[tuple[int, int]]) -> Array:
    """(frames, patches): the share of a patch's neighbours whose matches lie next to its own."""
    places = np.array([cell_places(*grid)[row] for grid, row in zip(theirs, cells, strict=True)])
    shifts = (places - cell_places(*ours)).reshape(-1, *ours, 2)
    shares = np.zeros(shifts.shape[:3], np.float32)
    for moved, counted in ((shifts, shares), (shifts.swapaxes(1, 2), shares.swapaxes(1, 2))):
        close = np.abs(np.diff(moved, axis=1)) <= 1
        together = (close[..., 0] & close[..., 1]) / 4
        counted[:, 1:] += together
        counted[:, :-1] += together
    return shares.reshape(len(cells), -1)


def _best(values: Floats, others: Array) -> Array:
    order = np.argsort(-values, kind="stable")
    return (order[others[order]] if others.any() else order)[:_FINALISTS]


def _off_colour(sight: Sight, near: Gallery, cells: Array, weights: Floats) -> Floats:
    """Colour counts as far as the best matches agree with the query in it: not at night, or in grey."""
    theirs = np.take_along_axis(near.chroma, cells[:, :, None], axis=1)
    theirs, ours = theirs - theirs.mean(axis=1, keepdims=True), sight.chroma - sight.chroma.mean(axis=0)
    agreement = 2 * (theirs[:3] * ours).sum() / ((theirs[:3] ** 2 + ours**2).sum() + 1e-6)
    off = np.minimum(np.abs(theirs - ours).sum(axis=2), 0.6) @ weights
    return np.asarray(_COLOUR * np.clip(2 * agreement - 0.6, 0, 1) * (off - off.min()), np.float32)


def expanded(found: Likeness, sight: Sight, gallery: Gallery) -> Likeness:
    """Let a confident best hit vouch for the frames that are like it (Chum et al., 2007)."""
    finalists = _best(found.values, gallery.records != sight.record)
    first, rest = finalists[0], finalists[1:]
    if found.values[first] < found.bar or not len(rest):
        return found
    best = gallery.encodings[first]
    theirs = sum_patches(best_matches(gallery.patches[rest], best.patches), best.grid)
    values = found.values.copy()
    gain = np.maximum(np.minimum(theirs, values[first]) - values[rest], 0)
    values[rest] += _EXPANSION * gain
    return Likeness(values, found.bar)


def explain_view(sight: Sight, hit: Encoding) -> list[Match]:
    """The patches that are each other's best match."""
    grid = sight.encoding.grid
    [cells], [mutual] = _pair_patches(hit.patches[None], sight.encoding.patches)
    [matched] = best_matches(hit.patches[None], sight.encoding.patches)
    boxes = [cell_box(cell, grid, sight.subject.region) for cell in range(len(cells))]
    return strongest_matches(boxes, cells, hit.grid, np.maximum(matched, 0) ** 2 * mutual)
