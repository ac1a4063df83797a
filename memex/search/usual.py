"""How a view usually looks, by the word of *witnesses*: frames of it from other occasions."""

from dataclasses import dataclass

import cv2
import numpy as np

from memex.arrays import Floats
from memex.catalog.occasions import one_per_occasion
from memex.search.gallery import Gallery
from memex.search.regions import smooth
from memex.search.sight import Sight
from memex.vision.grid import cell_places
from memex.vision.matching import SAME_VIEW, distance_tables, similarity
from memex.vision.signatures import hamming

# From this surprise on, a region has changed. Light and pose alone stay under it 19 times in 20.
CHANGED = 0.31
_WITNESSES = 10
_FEWEST_OCCASIONS = 3
_THIN_EVIDENCE = 0.75  # one or two witnesses have quirks that a median would remove
_COLOUR = 0.5
_BORDER = 0.3  # cells; nearer to a witness's edge, most of the patch is out of its sight
_ROUTINE = ((5, 0.56), (24, SAME_VIEW))
_NEIGHBOURS = np.array([(across, down) for across in (-1, 0, 1) for down in (-1, 0, 1)])


@dataclass(frozen=True)
class Usual:
    witnesses: Gallery
    surprise: Floats  # for each of the query's patches


def is_routine(sight: Sight, gallery: Gallery) -> bool:
    """Whether the view has near-duplicates, a few very alike or many alike, as a spot on a route has not."""
    alike = sight.matches(gallery).mean(axis=1)[gallery.records != sight.record]
    return any(np.count_nonzero(alike >= least) >= count for count, least in _ROUTINE)


def find_usual(sight: Sight, gallery: Gallery) -> Usual | None:
    """None if the view has no witness."""
    matched = sight.matches(gallery)
    same_view = np.flatnonzero((matched.mean(axis=1) >= SAME_VIEW) & (gallery.records != sight.record))
    if not len(same_view):
        return None
    # By the median patch, so that sharing the query's small difference gains a frame no place.
    likeness = np.partition(matched[same_view], matched.shape[1] // 2, axis=1)[:, matched.shape[1] // 2]
    alike = gallery[same_view[np.argsort(-likeness, kind="stable")]]
    occasions = one_per_occasion(alike.instants, 3 * _WITNESSES, besides=sight.instant)
    if len(occasions) >= _FEWEST_OCCASIONS:
        chosen = occasions[:: max(1, len(occasions) // _WITNESSES)][:_WITNESSES]
    else:
        chosen = _most_varied(sight, alike)
    return Usual(alike[chosen], _surprise(sight, alike[chosen]))


def _most_varied(sight: Sight, alike: Gallery) -> list[int]:
    """Within one long sitting, frames that differ stand in for occasions: a state that lasted counts once."""
    gists = np.array([np.frombuffer(row.gist, np.uint8) for row in alike.rows])
    distances, chosen = hamming(sight.encoding.gist[None], gists)[0], []
    for _ in range(min(_WITNESSES, len(alike))):
        chosen.append(int(distances.argmax()))
        distances = np.minimum(distances, hamming(gists[chosen[-1:]], gists)[0])
        distances[chosen] = -1
    return chosen


def _surprise(sight: Sight, witnesses: Gallery) -> Floats:
    """How much worse than the rest each patch is matched, at its own spot, by the witnesses that see it."""
    grid = sight.encoding.grid
    places, cells = cell_places(*grid), np.arange(grid[0] * grid[1])
    tables = distance_tables(witnesses.patches, sight.encoding.patches)
    agreement = np.full((len(witnesses), len(cells)), np.inf, np.float32)
    for number, (table, witness) in enumerate(zip(tables, witnesses.encodings, strict=True)):
        size = np.array(witness.grid[::-1])
        motion, _ = cv2.estimateAffinePartial2D(
            places, cell_places(*witness.grid)[table.argmin(axis=0)], ransacReprojThreshold=1.0, refineIters=3
        )
        if motion is None:
            continue
        spots = (places @ motion[:, :2].T + motion[:, 2]).astype(np.float32)
        around = np.clip(spots.astype(int)[:, None] + _NEIGHBOURS, 0, size - 1) @ (1, size[0])
        colours = witnesses.chroma[number].reshape(*witness.grid, 2)
        across, down = np.ascontiguousarray(spots.T[:, None] - np.float32(0.5))
        tint = cv2.remap(colours, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
        tint = tint - sight.chroma
        off_colour = np.minimum(np.abs(tint - np.median(tint, axis=0)).sum(axis=1), 0.6)
        agrees = similarity(table[around, cells[:, None]].min(axis=1)) - _COLOUR * off_colour
        in_view = ((spots > _BORDER) & (spots < size - _BORDER)).all(axis=1)
        agreement[number, in_view] = (agrees - np.median(agrees))[in_view]
    seen_by = np.isfinite(agreement).sum(axis=0)
    typical = np.sort(agreement, axis=0)[np.minimum(seen_by // 2, len(witnesses) - 1), cells]
    # What a turn of the head brought into view is no change.
    typical = np.where(seen_by >= min(_FEWEST_OCCASIONS, len(witnesses)), typical, 0)
    deficit = np.maximum(np.median(typical) - typical, 0)
    if len(witnesses) < _FEWEST_OCCASIONS:
        deficit *= _THIN_EVIDENCE
    return np.asarray(np.sqrt(deficit * smooth(deficit, grid)), np.float32)
