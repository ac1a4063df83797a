"""The segments that the catalog lists, searched as one index."""

import secrets
import threading
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from memex.arrays import Bits, Floats, Integers
from memex.catalog.frames import FrameRow
from memex.catalog.schema import segments, vocabularies
from memex.errors import LibraryError
from memex.index.kinds import KINDS, Entries, Kind
from memex.index.segment import Segment, SegmentBuilder, checksum
from memex.index.weighting import tf_idf
from memex.storage.store import Store
from memex.vision.vocabulary import Vocabulary


@dataclass(frozen=True)
class _Shelf:
    """The segments of one kind that share a vocabulary. There are two only while it is being relearned."""

    vocabulary: Vocabulary
    segments: list[Segment]
    lengths: Integers  # of each word's lists together
    entries: int


@dataclass(frozen=True)
class Snapshot:
    shelves: dict[str, list[_Shelf]]
    owners: dict[str, int]

    def scores(self, kind: Kind, signatures: Bits, share: float = 1) -> tuple[Integers, Floats]:
        """Ids and their scores, best first, from `share` of the kind's budget."""
        found = [
            match for shelf in self.shelves[kind.name] for match in self._scan(kind, shelf, signatures, share)
        ]
        if not found:
            return np.zeros(0, np.int64), np.zeros(0, np.float32)
        matches = (np.concatenate(column) for column in zip(*found, strict=True))
        ids, scores = tf_idf(*matches, radius=kind.radius, frames=self.owners[kind.name], rarity=kind.rarity)
        order = np.argsort(-scores)
        return ids[order], scores[order]

    def _scan(self, kind: Kind, shelf: _Shelf, signatures: Bits, share: float) -> list[tuple[Integers, ...]]:
        if not len(signatures):
            return []
        signatures = np.ascontiguousarray(signatures)
        budget = share * kind.budget * shelf.entries / sum(other.entries for other in self.shelves[kind.name])
        affordable = budget * shelf.vocabulary.size / (len(signatures) * shelf.entries)
        words = shelf.vocabulary.nearest(signatures, int(np.clip(affordable, 1, kind.probes)))
        if shelf.vocabulary.size > 1:
            words = _within_budget(words, shelf.lengths[words], budget)
        return [segment.matches(signatures, words, kind.radius) for segment in shelf.segments]


def _within_budget(words: Integers, lengths: Integers, budget: float) -> Integers:
    """Drop the lists that say least for their cost: long ones (a stop list), and far ones before near."""
    order = np.argsort((lengths * np.arange(1, words.shape[1] + 1) ** 2).ravel())
    kept = words.flatten()
    kept[order[np.cumsum(lengths.ravel()[order]) > budget]] = -1
    return kept.reshape(words.shape)


class InvertedIndex:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._open: dict[str, Segment] = {}
        self._vocabularies: dict[int, Vocabulary] = {}
        self._snapshot: Snapshot | None = None
        self._turn = threading.Lock()

    def snapshot(self) -> Snapshot:
        """The index as last committed, by this process or another."""
        failed: list[FrameRow] | None = None
        while True:
            with self._turn, self.store.database.reading() as connection:
                rows = list(connection.execute(select(segments)))
                if self._snapshot and {row.name for row in rows} == self._open.keys():
                    return self._snapshot
                try:
                    self._snapshot = self._assemble(connection, rows)
                    return self._snapshot
                except FileNotFoundError as error:
                    # A merge may have replaced the file since the rows were read.
                    if rows == failed:
                        raise LibraryError(f"{error.filename} is missing. Run `memex reindex`.") from error
                    failed = rows

    def _assemble(self, connection: Connection, rows: list[FrameRow]) -> Snapshot:
        opened = {row.name: self._open.get(row.name) or self.open(row) for row in rows}
        grouped = defaultdict(list)
        for row in rows:
            grouped[row.kind, row.vocabulary].append(opened[row.name])
        shelves: dict[str, list[_Shelf]] = {name: [] for name in KINDS}
        for (kind, number), members in grouped.items():
            lengths = np.array([segment.lengths for segment in members]).sum(axis=0, dtype=np.int64)
            vocabulary = self.vocabulary(connection, KINDS[kind], number)
            shelves[kind].append(_Shelf(vocabulary, members, lengths, int(lengths.sum())))
        self._open = opened
        return Snapshot(
            shelves, {name: sum(row.owners for row in rows if row.kind == name) for name in KINDS}
        )

    def open(self, row: FrameRow) -> Segment:
        path = self.store.index_folder / row.name
        if path.stat().st_size != row.size:
            raise LibraryError(f"{path} is damaged. Run `memex check --repair`.")
        return Segment(path)

    def release(self) -> None:
        """Unmap the segments, so that the space of deleted ones is freed."""
        with self._turn:
            self._open, self._snapshot = {}, None

    def vocabulary(self, connection: Connection, kind: Kind, number: int | None) -> Vocabulary:
        if number is None:
            return Vocabulary.single_word(kind.signature_bytes)
        if number not in self._vocabularies:
            row = connection.execute(select(vocabularies).where(vocabularies.c.id == number)).one()
            centres = np.frombuffer(row.centres, np.uint8).reshape(row.branches, -1, kind.signature_bytes)
            self._vocabularies[number] = Vocabulary(centres)
        return self._vocabularies[number]

    def newest_vocabulary(self, connection: Connection, kind: Kind) -> tuple[int | None, Vocabulary]:
        number = connection.scalar(
            select(func.max(vocabularies.c.id)).where(vocabularies.c.kind == kind.name)
        )
        return number, self.vocabulary(connection, kind, number)

    def add(self, connection: Connection, kind: Kind, entries: Entries, fingerprint: str) -> None:
        """Write a segment, to be published with the rest of the caller's transaction."""
        if len(entries):
            number, vocabulary = self.newest_vocabulary(connection, kind)
            builder = SegmentBuilder(kind.signature_bytes, vocabulary.size)
            builder.add(entries, vocabulary.assign(entries.signatures))
            connection.execute(segments.insert(), self.write(builder, kind, number, fingerprint))

    def write(
        self, builder: SegmentBuilder, kind: Kind, vocabulary: int | None, fingerprint: str
    ) -> dict[str, Any]:
        """Put a segment on disk, and return the row that would publish it."""
        path = self.store.index_folder / f"{kind.name}-{secrets.token_hex(8)}.faiss"
        builder.write(path, fingerprint)
        return {
            "name": path.name,
            "kind": kind.name,
            "vocabulary": vocabulary,
            "entries": len(builder),
            "owners": len(builder.ids),
            "first_id": int(builder.ids[0]),
            "last_id": int(builder.ids[-1]),
            "size": path.stat().st_size,
            "checksum": checksum(path),
        }
