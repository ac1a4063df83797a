"""Decides what a frame adds to the index, so that the index grows with novelty and not with time.

A frame is *routine* once its view has been seen on several other occasions. It then leans on an *anchor*,
the most alike of the fully indexed *key* frames, and gets entries only for what is unusual in it. Every patch
that it leaves out is one that its anchor matches, so whatever would have found the frame finds the anchor.
"""

from dataclasses import dataclass, replace

import cv2
import faiss
import numpy as np
from sqlalchemy import Connection, select

from memex.arrays import Bits, Flags, Floats
from memex.catalog.occasions import one_per_occasion
from memex.catalog.schema import frames
from memex.index.kinds import CORNER, PATCH, Entries, Kind
from memex.storage.pack import Pack
from memex.vision.encoding import PATCH_BYTES, Encoding
from memex.vision.grid import PATCHES
from memex.vision.matching import SAME_VIEW, best_matches

INDEXED_CORNERS = 200
_WITNESSES = 8
_OCCASIONS_FOR_ROUTINE = 5
_MATCHED = 0.42
_MOST_UNUSUAL = PATCHES // 5
_ALWAYS_INDEXED = 4
_PAGE_CELLS = PATCHES // 10
_ROUTINE_CORNERS = 64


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
        # To patches one page of text looks like the next, so a page keeps its corners.
        if encoding.printed.sum() >= _PAGE_CELLS:
            kept |= encoding.printed[cells]
        return encoding.with_corners(kept)


def entries_of(record: int, encoding: Encoding, indexed: Flags | None) -> dict[Kind, Entries]:
    return {
        PATCH: Entries.of(record, encoding.patches if indexed is None else encoding.patches[indexed]),
        CORNER: Entries.of(record, encoding.corners[:INDEXED_CORNERS]),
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
        records, patches = self._witnesses(gist, instant)
        if not records:
            return Placement(novelty=1.0)
        matched = best_matches(np.stack(patches), encoding.patches)
        alike = matched.mean(axis=1)
        anchor, same_view = int(alike.argmax()), alike >= SAME_VIEW
        ranked = np.sort(matched[same_view], axis=0) if same_view.any() else matched[[anchor]]
        familiar = ranked[len(ranked) // 2]
        least_familiar = cv2.blur(familiar.reshape(encoding.grid), (2, 2))[1:, 1:].min()
        novelty = float(np.clip((0.55 - least_familiar) / 0.35, 0, 1))
        unusual = familiar < _MATCHED
        if same_view.sum() < _OCCASIONS_FOR_ROUTINE or unusual.sum() > _MOST_UNUSUAL:
            return Placement(novelty, familiar if same_view.any() else None)
        indexed = unusual | (matched[anchor] < _MATCHED)
        indexed[np.argsort(familiar)[:_ALWAYS_INDEXED]] = True
        return Placement(novelty, familiar, records[anchor], indexed, unusual)

    def _witnesses(self, gist: Bits, instant: int) -> tuple[list[int], list[Bits]]:
        """The most alike key frame of each of a few other occasions."""
        if not self._records:
            return [], []
        faiss.omp_set_num_threads(1)
        nearest = self._gists.search(gist[None], min(256, len(self._records)))[1][0].tolist()
        chosen = one_per_occasion((self._instants[key] for key in nearest), _WITNESSES, besides=instant)
        records = [self._records[nearest[position]] for position in chosen]
        stored = {
            record: raw for record, raw in zip(records, self._encodings.read(records), strict=True) if raw
        }
        return list(stored), [Encoding.from_bytes(raw).patches for raw in stored.values()]
