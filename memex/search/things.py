"""Evidence that a small thing is somewhere in a frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memex.arrays import Array, Bits, Floats, Integers
from memex.options import Box
from memex.results import Match
from memex.search.gallery import Gallery
from memex.search.probes import Probe, as_seen, relative_chroma
from memex.search.regions import near_peak, peak_box, smooth, strongest_matches
from memex.vision.matching import best_matches, fine_tables
from memex.vision.signatures import to_bits

_FINALISTS = 96
_COLOUR = 0.4
# A patch that its own view usually shows is furniture, and less likely to be the thing.
_FURNITURE, _USUAL_FROM = 0.5, 0.35
_EXPANSION = 0.5


@dataclass(frozen=True)
class Sightings:
    gallery: Gallery
    gains: Floats  # by how much each frame matches the thing better than frames do by chance
    _probe: Probe
    _by_cell: Floats  # (frames, cells, the probe's patches)

    def _heat(self, frame: int) -> Floats:
        heat = np.sqrt((self._by_cell[frame] ** 2 * self._probe.weights).sum(axis=1))
        grid = self.gallery.encodings[frame].grid
        return near_peak(np.sqrt(heat * smooth(heat, grid)), grid, reach=3)

    def box(self, frame: int) -> Box:
        return peak_box(self._heat(frame), self.gallery.encodings[frame].grid, edge=0.45)[0]

    def explain(self, frame: int) -> list[Match]:
        heat = self._heat(frame)
        table = self._by_cell[frame] * (heat >= 0.3 * heat.max())[:, None]
        grid = self.gallery.encodings[frame].grid
        return strongest_matches(self._probe.boxes, table.argmax(axis=0), grid, table.max(axis=0))


def signatures_of(probes: Sequence[Probe]) -> Bits:
    """What the probes look for in the index: the patches that carry their weight."""
    return np.concatenate([to_bits(p.vectors[p.weights >= 0.15 * p.weights.max()]) for p in probes])


def find_thing(probes: Sequence[Probe], gallery: Gallery, least: int, own: int | None) -> Sightings:
    """Sift the gallery by signatures, then weigh the best `least` or more by vector, colour and place."""
    weights = np.concatenate([probe.weights for probe in probes])
    rough = best_matches(gallery.patches, to_bits(np.concatenate([probe.vectors for probe in probes])))
    order = np.argsort(-(np.maximum(rough - np.median(rough, axis=0), 0) @ weights), kind="stable")
    gallery = gallery[order[: max(least, _FINALISTS)]]
    furniture = np.array([each.usual for each in gallery.encodings], np.float32) / 255
    furniture = _FURNITURE * np.maximum(furniture - _USUAL_FROM, 0)
    tables = _tables(probes, gallery, furniture)
    scores = [_near_one_spot(table, probe, gallery) for table, probe in zip(tables, probes, strict=True)]
    gains = np.mean(scores, axis=0)
    found = Sightings(gallery, gains, probes[len(probes) // 2], tables[len(probes) // 2])
    return _expanded(found, furniture, own)


def _tables(probes: Sequence[Probe], gallery: Gallery, furniture: Floats) -> list[Floats]:
    """For each probe, (frames, cells, its patches): the similarity beyond what its patch finds by chance."""
    together = fine_tables(gallery.patches, np.concatenate([probe.vectors for probe in probes]))
    ends = np.cumsum([len(probe.vectors) for probe in probes])
    colours = {False: gallery.chroma, True: relative_chroma(gallery.chroma)}
    tables = []
    for probe, table in zip(probes, np.split(together, ends[:-1], axis=2), strict=True):
        theirs = colours[probe.relative]
        off = np.abs(theirs[:, :, :1] - probe.chroma[:, 0]) + np.abs(theirs[:, :, 1:] - probe.chroma[:, 1])
        table = table - _COLOUR * np.minimum(off, 0.8) - furniture[:, :, None]
        tables.append(np.maximum(table - _by_chance(table.max(axis=1)), 0))
    return tables


def _by_chance(best: Floats) -> Floats:
    """The median frame's best match, capped in case most of the gallery shows the thing."""
    return np.asarray(np.minimum(np.median(best, axis=0), _MOST_BY_CHANCE))


_MOST_BY_CHANCE = 0.6


def _near_one_spot(table: Floats, probe: Probe, gallery: Gallery) -> Floats:
    """The probe's weighted matches within its reach of the best spot of each frame."""
    scores = np.zeros(len(gallery), np.float32)
    grids = [each.grid for each in gallery.encodings]
    for grid in set(grids):
        members: Integers = np.flatnonzero([each == grid for each in grids])
        best = table[members].reshape(len(members), *grid, -1)
        for _ in range(probe.reach):
            best = _widen(_widen(best).swapaxes(1, 2)).swapaxes(1, 2)
        scores[members] = (best @ probe.weights).max(axis=(1, 2))
    return scores


def _widen(values: Array) -> Array:
    widened = values.copy(order="K")
    np.maximum(widened[:, 1:], values[:, :-1], out=widened[:, 1:])
    np.maximum(widened[:, :-1], values[:, 1:], out=widened[:, :-1])
    return widened


def _expanded(found: Sightings, furniture: Floats, own: int | None) -> Sightings:
    """The best sighting is a second picture of the thing, so it gets a say."""
    gallery, gains = found.gallery, found.gains
    first = int(np.where(gallery.records == own, -1, gains).argmax())
    probe = as_seen(gallery.encodings[first], found._heat(first) ** 2)
    [table] = _tables([probe], gallery, furniture)
    theirs = np.minimum(_near_one_spot(table, probe, gallery), gains[first])
    mixed = np.where(gains < gains[first], (gains + _EXPANSION * theirs) / (1 + _EXPANSION), gains)
    return Sightings(gallery, mixed, found._probe, found._by_cell)
