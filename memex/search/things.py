"""Evidence that a small thing is somewhere in a frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from memex.arrays import Array, Bits, Floats
from memex.options import Box
from memex.results import Match
from memex.search.found import Found, to_score
from memex.search.gallery import Gallery, Retriever
from memex.search.probes import Probe, as_seen, relative_chroma
from memex.search.regions import near_peak, peak_box, smooth, strongest_matches
from memex.vision.grid import PATCHES
from memex.vision.matching import best_matches, fine_similarities
from memex.vision.signatures import to_bits

# Signatures alone sift well among sights of one view, and less well for a thing seen alone.
_FINALISTS, _FINALISTS_ALONE = 96, 320
_COLOUR, _MOST_OFF_COLOUR = 0.4, 0.8
# A patch that its own view usually shows is furniture, and less likely to be the thing.
_FURNITURE, _USUAL_FROM, _UNKNOWN_USUAL = 0.35, 0.35, 0.5
_CHANCE_RANK, _MOST_BY_CHANCE = 0.7, 0.5
_EXPANSION = 0.5
_WORTH_A_BOX = 0.1


@dataclass(frozen=True)
class Sightings:
    gallery: Gallery
    gains: Floats  # by how much each frame matches the thing better than frames do by chance
    probe: Probe  # the one that says where
    table: Floats  # its gains, by (patch, cell, frame)

    def heat(self, frame: int) -> Floats:
        heat = np.sqrt(self.probe.weights @ self.table[:, :, frame] ** 2)
        grid = self.gallery.encodings[frame].grid
        return near_peak(np.sqrt(heat * smooth(heat, grid)), grid, reach=3)

    def box(self, frame: int) -> Box:
        return peak_box(self.heat(frame), self.gallery.encodings[frame].grid, edge=0.45)[0]

    def found(self, frame: int, evidence: float) -> Found:
        box = self.box(frame) if evidence > _WORTH_A_BOX else None
        return Found(
            self.gallery.rows[frame], to_score(evidence), "object", box, explain=partial(self._explain, frame)
        )

    def _explain(self, frame: int) -> list[Match]:
        heat, grid = self.heat(frame), self.gallery.encodings[frame].grid
        table = self.table[:, :, frame] * (heat >= 0.3 * heat.max())
        return strongest_matches(self.probe.boxes, table.argmax(axis=1), grid, table.max(axis=1))


def signatures_of(probes: Sequence[Probe]) -> Bits:
    """What the probes look for in the index: the patches that carry their weight."""
    return np.concatenate([to_bits(p.vectors[p.weights >= 0.15 * p.weights.max()]) for p in probes])


def sift(probes: Sequence[Probe], gallery: Gallery, retriever: Retriever) -> Gallery:
    """The likeliest frames by signatures alone, and the minutes around the best, since a thing stays."""
    rough = best_matches(gallery.patches, to_bits(np.concatenate([probe.vectors for probe in probes])))
    rough = np.maximum(rough - np.median(rough, axis=0), 0) @ np.concatenate([p.weights for p in probes])
    best = gallery[np.argsort(-rough, kind="stable")[: _FINALISTS_ALONE if probes[0].alone else _FINALISTS]]
    return retriever.load(best.rows + retriever.lister.around(best.instants, _FINALISTS))


def find_thing(probes: Sequence[Probe], gallery: Gallery, own: int | None) -> Sightings:
    """Weigh each frame by vector, colour and place."""
    cells = _Cells(gallery)
    tables = [cells.gains(probe) for probe in probes]
    gains = np.mean(
        [cells.near_one_spot(table, probe) for table, probe in zip(tables, probes, strict=True)], axis=0
    )
    found = Sightings(gallery, gains, probes[len(probes) // 2], tables[len(probes) // 2])

    # The best sighting is a second picture of the thing, so it gets a say about the rest.
    first = int(np.where(gallery.records == own, -1, gains).argmax())
    second = as_seen(gallery.encodings[first], found.heat(first) ** 2)
    vouched = np.minimum(cells.near_one_spot(cells.gains(second), second), gains[first])
    mixed = (gains + _EXPANSION * vouched) / (1 + _EXPANSION)
    return replace(found, gains=np.where(gains < gains[first], mixed, gains))


class _Cells:
    """A gallery laid out by (cell, frame), so that every step runs along long rows."""

    def __init__(self, gallery: Gallery) -> None:
        self._signatures = gallery.patches.swapaxes(0, 1).reshape(PATCHES * len(gallery), -1)
        self._colours = {
            alone: colours.transpose(2, 1, 0).reshape(2, -1)
            for alone, colours in ((True, gallery.chroma), (False, relative_chroma(gallery.chroma)))
        }
        usual = np.array([each.usual for each in gallery.encodings], np.float32).T.ravel() / 255
        usual[usual == 0] = _UNKNOWN_USUAL
        self._furniture = _FURNITURE * np.maximum(usual - _USUAL_FROM, 0)
        self._grids = [each.grid for each in gallery.encodings]

    def gains(self, probe: Probe) -> Floats:
        """(patch, cell, frame): the similarity beyond what the patch finds in a frame by chance."""
        table = fine_similarities(probe.vectors, self._signatures)
        red, blue = self._colours[probe.alone]
        for row, (our_red, our_blue) in zip(table, probe.chroma, strict=True):
            off = np.minimum(np.abs(red - our_red) + np.abs(blue - our_blue), _MOST_OFF_COLOUR)
            row -= _COLOUR * off + self._furniture
        table = table.reshape(len(table), PATCHES, -1)
        best = np.sort(table.max(axis=1), axis=1)
        # Capped, in case most of the gallery shows the thing.
        table -= np.minimum(best[:, int(_CHANCE_RANK * best.shape[1])], _MOST_BY_CHANCE)[:, None, None]
        return np.asarray(np.maximum(table, 0, out=table), np.float32)

    def near_one_spot(self, table: Floats, probe: Probe) -> Floats:
        """Each frame's weighted gains; for a thing seen alone, only those around one cell."""
        if not probe.alone:
            return np.asarray(probe.weights @ table.max(axis=1), np.float32)
        scores = np.zeros(len(self._grids), np.float32)
        for grid in set(self._grids):
            members = np.array([each == grid for each in self._grids])
            best = (table if members.all() else table[:, :, members]).reshape(len(table), *grid, -1)
            best = _widen(_widen(best).swapaxes(1, 2)).swapaxes(1, 2)
            scores[members] = np.tensordot(probe.weights, best, 1).max(axis=(0, 1))
        return scores


def _widen(values: Array) -> Array:
    widened = values.copy(order="K")
    np.maximum(widened[:, 1:], values[:, :-1], out=widened[:, 1:])
    np.maximum(widened[:, :-1], values[:, 1:], out=widened[:, :-1])
    return widened
