"""Candidate frames with their stored encodings, and how they are fetched through the index."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from memex.arrays import Array, Bits, Floats, Integers
from memex.catalog.frames import FrameRow
from memex.core import Core
from memex.index.kinds import THING, Kind
from memex.options import Filter
from memex.search.shortlist import Shortlister, distinct
from memex.vision.appearance import chroma
from memex.vision.encoding import PATCH_BYTES, Encoding
from memex.vision.grid import PATCHES

_FRAMES_PER_HOUR = 12
# Once glibc has freed a block this large, it reuses memory for smaller ones (mallopt(3), M_MMAP_THRESHOLD).
# Without that, a tenth of a search goes in faulting in fresh pages for its tables.
np.empty(30_000_000, np.uint8)


class Gallery:
    def __init__(self, rows: list[FrameRow], encodings: list[Encoding]) -> None:
        self.rows, self.encodings = rows, encodings

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Sequence[int] | Array) -> Gallery:
        return Gallery([self.rows[i] for i in chosen], [self.encodings[i] for i in chosen])

    def positions(self, part: Gallery) -> Integers:
        """Where each frame of `part` lies in this gallery."""
        order = np.argsort(self.records)
        return order[np.searchsorted(self.records, part.records, sorter=order)]

    @cached_property
    def patches(self) -> Bits:
        return np.array([each.patches for each in self.encodings], np.uint8).reshape(-1, PATCHES, PATCH_BYTES)

    @cached_property
    def chroma(self) -> Floats:
        return chroma(np.array([each.colours for each in self.encodings]).reshape(-1, PATCHES, 3))

    @cached_property
    def records(self) -> Integers:
        return np.array([row[1] for row in self.rows], np.int64)

    @cached_property
    def instants(self) -> list[int]:
        return [row[2] for row in self.rows]


class Retriever:
    """Serves one search, from one snapshot."""

    def __init__(self, core: Core, connection: Connection, wanted: Filter) -> None:
        self._core, self._connection = core, connection
        self._index = core.index.snapshot()
        self.lister = Shortlister(connection, wanted)
        self._loaded: dict[int, Encoding] = {}

    def rank(self, kind: Kind, signatures: Bits, share: float = 1) -> Integers:
        return self._index.scores(kind, signatures, share)[0]

    def fetch(self, kind: Kind, signatures: Bits, size: int, share: float = 1) -> list[FrameRow]:
        return self.lister.best(self.rank(kind, signatures, share), size, _FRAMES_PER_HOUR)

    def things(self, signatures: Bits, size: int, share: float) -> list[FrameRow]:
        """Routine frames have few entries to match by chance, so they get places of their own."""
        ranked = self.rank(THING, signatures, share)
        return self.lister.best(ranked, size, _FRAMES_PER_HOUR) + self.lister.routine(ranked, size // 2)

    def views(self, ranked: Integers, size: int, lister: Shortlister | None = None) -> list[FrameRow]:
        """The best key frames, and routine frames that lean on them."""
        lister = lister or self.lister
        return lister.best(ranked, size, _FRAMES_PER_HOUR) + lister.followers(ranked, size // 2)

    def unfiltered_views(self, ranked: Integers, size: int) -> list[FrameRow]:
        return self.views(ranked, size, Shortlister(self._connection, Filter()))

    def load(self, rows: Iterable[FrameRow]) -> Gallery:
        """Frames that were forgotten since the snapshot are left out."""
        rows, loaded = distinct(rows), self._loaded
        wanted = [row[1] for row in rows if row[1] not in loaded]
        for record, stored in zip(wanted, self._core.store.encodings.read(wanted), strict=True):
            if stored:
                loaded[record] = Encoding.from_bytes(stored)
        rows = [row for row in rows if row[1] in loaded]
        return Gallery(rows, [loaded[row[1]] for row in rows])
