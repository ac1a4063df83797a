"""Decides what a frame adds to the index, so that the index grows with novelty and not with time.

A frame is *routine* once its view has been seen on several other occasions. It then leans on an *anchor*,
the most alike of the fully indexed *key* frames, and gets entries only for what is unusual in it. Every patch
that it leaves out is one that its anchor matches, so whatever would have found the frame finds the anchor.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import faiss
import numpy as np
from sqlalchemy import Connection, select

from memex.arrays import Bits, Flags, Floats
from memex.catalog.occasions import one_per_occasion
from memex.catalog.schema import frames
from memex.index.kinds import CORNER, PATCH, Entries, Kind
from memex.storage.pack import Pack
from memex.vision.corners import distinctive_matches
from memex.vision.encoding import PATCH_BYTES, Encoding
from memex.vision.grid import PATCHES
from memex.vision.matching import SAME_VIEW, best_matches, repeats

_INDEXED_CORNERS, _INDEXED_OF_A_PAGE = 200, 500
_NEAREST = 256
_WITNESSES, _WITNESSES_OF_FIRST_VISIT = 8, 4
_FAMILIAR, _STRANGE = 0.55, 0.2
_OCCASIONS_FOR_ROUTINE = 5
_MATCHED = 0.42
_MOST_UNUSUAL = PATCHES // 5
_ALWAYS_INDEXED = 4
_PAGE_CELLS = PATCHES // 10
_ROUTINE_CORNERS = 64
_TESTED_CORNERS, _SHARED = 128, 16
_VARIETY = 0.25
_REMEMBERED = 512


@dataclass(frozen=True)
class Placement:
    novelty: float
    usual: Floats | None = None  # how well each patch is usually matched, where the view is known
    anchor: int | None = None
    indexed: Flags | None = None  # None for all patches
    unusual: Flags | None = None

    def trim(self, encoding: Encoding) -> Encoding:
        """Note what is usual in the frame, and drop the corners that a routine one does without."""
        if self.usual is not None:
            encoding = replace(encoding, usual=(255 * self.usual.clip(0, 1)).astype(np.uint8))
        if self.unusual is None:
            return encoding
        cells = encoding.corner_cells
        kept = self.unusual[cells]
        kept &= np.cumsum(kept) <= _ROUTINE_CORNERS
        if _is_page(encoding):
            kept |= encoding.printed[cells]
        return encoding.with_corners(kept)


def _is_page(encoding: Encoding) -> bool:
    """To patches one page of text looks like the next, so a page depends on its corners."""
    return bool(encoding.printed.sum() >= _PAGE_CELLS)


def entries_of(record: int, encoding: Encoding, indexed: Flags | None) -> dict[Kind, Entries]:
    corners = _INDEXED_OF_A_PAGE if _is_page(encoding) else _INDEXED_CORNERS
    return {
        PATCH: Entries.of(record, encoding.patches if indexed is None else encoding.patches[indexed]),
        CORNER: Entries.of(record, encoding.corners[:corners]),
    }


def unpack_flags(stored: bytes | None) -> Flags | None:
    return None if stored is None else np.unpackbits(np.frombuffer(stored, np.uint8)).view(bool)


class KeyFrames:
    """The gists of the key frames, in memory, for the writer alone."""

    def __init__(self, encodings: Pack) -> None:
        self._encodings = encodings
        self.clear()

    def clear(self) -> None:
        self._gists = faiss.IndexBinaryFlat(8 * PATCH_BYTES)
        self._records: list[int] = []
        self._instants: list[int] = []
        self._newest = 0
        self._load = lru_cache(_REMEMBERED)(self._read)

    def catch_up(self, connection: Connection) -> None:
        query = select(frames.c.record, frames.c.instant, frames.c.gist).where(
            frames.c.record > self._newest, frames.c.anchor.is_(None), ~frames.c.blank
        )
        for rows in connection.execute(query).partitions(2**16):
            records, instants, gists = zip(*rows, strict=True)
            self._extend(list(records), list(instants), np.frombuffer(b"".join(gists), np.uint8))

    def add(self, record: int, instant: int, gist: Bits) -> None:
        self._extend([record], [instant], gist)

    def _extend(self, records: list[int], instants: list[int], gists: Bits) -> None:
        self._gists.add(gists.reshape(-1, PATCH_BYTES))
        self._records += records
        self._instants += instants
        self._newest = max(self._newest, *records)

    def place(self, encoding: Encoding, gist: Bits, instant: int) -> Placement:
        nearest = self._nearest(gist)
        occasions = one_per_occasion((self._instants[key] for key in nearest), _WITNESSES, besides=instant)
        records, matched = self._compare(encoding, [nearest[position] for position in occasions])
        same_view = matched.mean(axis=1) >= SAME_VIEW
        if not same_view.any():
            novelty = _novelty(matched[matched.mean(axis=1).argmax()], encoding.grid) if records else 1.0
            novelty *= _variety(encoding)
            # On a first visit, the minutes before are all that can tell furniture from things.
            _, recent = self._compare(encoding, nearest[:_WITNESSES_OF_FIRST_VISIT])
            recent = recent[recent.mean(axis=1) >= SAME_VIEW]
            return Placement(novelty, _median(recent) if len(recent) else None)
        usual = _median(matched[same_view])
        novelty, unusual = _novelty(usual, encoding.grid), usual < _MATCHED
        if same_view.sum() < _OCCASIONS_FOR_ROUTINE or unusual.sum() > _MOST_UNUSUAL:
            return Placement(novelty, usual)
        anchor = int(matched.mean(axis=1).argmax())
        if not _shares_corners(encoding, self._load(records[anchor])):
            return Placement(novelty, usual)
        indexed = unusual | (matched[anchor] < _MATCHED)
        indexed[np.argsort(usual)[:_ALWAYS_INDEXED]] = True
        return Placement(novelty, usual, records[anchor], indexed, unusual)

    def _nearest(self, gist: Bits) -> list[int]:
        if not self._records:
            return []
        faiss.omp_set_num_threads(1)
        return list(self._gists.search(gist[None], min(_NEAREST, len(self._records)))[1][0].tolist())

    def _compare(self, encoding: Encoding, keys: list[int]) -> tuple[list[int], Floats]:
        """The key frames' records, and their best match of each of the frame's patches."""
        loaded = {self._records[key]: found for key in keys if (found := self._load(self._records[key]))}
        patches = np.array([found.patches for found in loaded.values()], np.uint8)
        return list(loaded), best_matches(patches, encoding.patches)

    def _read(self, record: int) -> Encoding | None:
        [stored] = self._encodings.read([record])
        return Encoding.from_bytes(stored) if stored else None


def _shares_corners(encoding: Encoding, anchor: Encoding | None) -> bool:
    """Two book covers can be alike in every patch. Only corners show that it is the same surface."""
    if len(encoding.corners) <= _ROUTINE_CORNERS:
        return True  # it has none to lose
    if anchor is None:
        return False
    ours, theirs = distinctive_matches(encoding.corners[:_TESTED_CORNERS], anchor.corners)
    if len(ours) < _SHARED:
        return False
    # Titles in one font share corners too, but not in the same arrangement.
    shape = np.array(encoding.grid[::-1], np.float32)
    here, there = encoding.corner_positions[ours] * shape, anchor.corner_positions[theirs] * shape
    agree = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=0.5, maxIters=50, refineIters=0)[1]
    return agree is not None and bool(agree.sum() >= _SHARED)


def _median(matched: Floats) -> Floats:
    return np.asarray(np.sort(matched, axis=0)[len(matched) // 2])


def _variety(encoding: Encoding) -> float:
    """Of two new views, the one that is mostly sky or ceiling is the less worth a look."""
    return float(np.mean(1 / repeats(encoding.patches)) ** _VARIETY)


def _novelty(usual: Floats, grid: tuple[int, int]) -> float:
    """By the least familiar block of four patches, since single patches are noisy."""
    least_familiar = cv2.blur(usual.reshape(grid), (2, 2))[1:, 1:].min()
    return float(np.clip((_FAMILIAR - least_familiar) / (_FAMILIAR - _STRANGE), 0, 1))
