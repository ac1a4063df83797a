"""Keeps the index small and sharp: merges segments, relearns vocabularies, drops entries.

All three are one operation, a rewrite, since a segment holds its entries' whole signatures. The new file is
built while searches and commits go on, and swapped in by one short transaction.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from sqlalchemy import select

from memex.arrays import Integers
from memex.catalog.frames import FrameRow
from memex.catalog.schema import segments, vocabularies
from memex.errors import LibraryError
from memex.index.inverted import InvertedIndex
from memex.index.kinds import KINDS, Entries, Kind
from memex.index.segment import SegmentBuilder, checksum
from memex.vision.vocabulary import Vocabulary

# A rewrite holds its result in memory, so this bounds it: 320 MB of patches.
LARGEST_SEGMENT = 8_000_000
_MERGE_WIDTH = 4
# From this many entries, a vocabulary has this many branches, and their square in words.
_BRANCHES = ((12_000_000, 256), (3_000_000, 128), (600_000, 64), (100_000, 32), (10_000, 16))
_SAMPLES_PER_WORD = 40


class Upkeep:
    """Its caller holds the store's upkeep lock."""

    def __init__(self, index: InvertedIndex) -> None:
        self._index, self._store = index, index.store

    def tidy(self) -> None:
        for kind in KINDS.values():
            self._relearn_if_outgrown(kind)
            while due := self._due(kind):
                self.rewrite(kind, due)
        self.sweep()

    def drop(self, kind: Kind, ids: Integers) -> None:
        """Remove every entry of these ids."""
        for row in self._rows(kind):
            suspects = ids[(ids >= row.first_id) & (ids <= row.last_id)]
            if len(suspects) and any(np.isin(entries.ids, suspects).any() for entries, _ in self.read(row)):
                self.rewrite(kind, [row], without=suspects)

    def rewrite(self, kind: Kind, rows: Sequence[FrameRow], without: Integers | None = None) -> None:
        with self._store.database.reading() as connection:
            number, vocabulary = self._index.newest_vocabulary(connection, kind)
        builder = SegmentBuilder(kind.signature_bytes, vocabulary.size)
        for row in rows:
            for entries, words in self.read(row):
                if without is not None:
                    kept = ~np.isin(entries.ids, without)
                    entries, words = entries[kept], words[kept]
                builder.add(
                    entries, words if row.vocabulary == number else vocabulary.assign(entries.signatures)
                )
        fingerprint = self._store.settings()["fingerprint"]
        written = [self._index.write(builder, kind, number, fingerprint)] if len(builder) else []
        self.swap([row.name for row in rows], written)

    def swap(self, old: list[str], new: list[dict[str, object]]) -> None:
        with self._store.writing() as connection:
            connection.execute(segments.delete().where(segments.c.name.in_(old)))
            if new:
                connection.execute(segments.insert(), new)
            newest = [self._index.newest_vocabulary(connection, kind)[0] or 0 for kind in KINDS.values()]
            used = select(segments.c.vocabulary).where(segments.c.vocabulary.is_not(None))
            connection.execute(
                vocabularies.delete().where(vocabularies.c.id.not_in(used), vocabularies.c.id.not_in(newest))
            )
        for name in old:
            (self._store.index_folder / name).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Delete the files that a crash left unpublished."""
        with self._store.commit_lock.held(), self._store.database.reading() as connection:
            published = set(connection.scalars(select(segments.c.name)))
            for path in self._store.index_folder.glob("*"):
                if path.suffix in (".faiss", ".draft") and path.name not in published:
                    path.unlink()

    def read(self, row: FrameRow) -> Iterator[tuple[Entries, Integers]]:
        path = self._store.index_folder / row.name
        # Copying a damaged segment would give the damage a fresh checksum.
        if not path.exists() or checksum(path) != row.checksum:
            raise LibraryError(f"{path} is damaged. Run `memex check --repair`.")
        return self._index.open(row).read()

    def _rows(self, kind: Kind) -> Sequence[FrameRow]:
        with self._store.database.reading() as connection:
            query = select(segments).where(segments.c.kind == kind.name).order_by(segments.c.first_id)
            return connection.execute(query).all()

    def _due(self, kind: Kind) -> list[FrameRow]:
        """Segments of an old vocabulary, or else enough of one size to be worth a merge."""
        with self._store.database.reading() as connection:
            newest, _ = self._index.newest_vocabulary(connection, kind)
        rows = self._rows(kind)
        tiers = defaultdict(list)
        for row in rows:
            if row.entries <= LARGEST_SEGMENT // 2:
                tiers[math.floor(math.log(row.entries / LARGEST_SEGMENT, _MERGE_WIDTH))].append(row)
        due = [row for row in rows if row.vocabulary != newest]
        due = due or next((tier for _, tier in sorted(tiers.items()) if len(tier) >= _MERGE_WIDTH), [])
        return due[: max(1, int(np.sum(np.cumsum([row.entries for row in due]) <= LARGEST_SEGMENT)))]

    def _relearn_if_outgrown(self, kind: Kind) -> None:
        rows = self._rows(kind)
        total = sum(row.entries for row in rows)
        with self._store.database.reading() as connection:
            _, current = self._index.newest_vocabulary(connection, kind)
        if _branches_for(total) > current.branches:
            learn_vocabulary(
                self._index, kind, (entries for row in rows for entries, _ in self.read(row)), total
            )


def _branches_for(entries: int) -> int:
    return next((branches for least, branches in _BRANCHES if entries >= least), 1)


def learn_vocabulary(
    index: InvertedIndex, kind: Kind, pages: Iterable[Entries], total: int
) -> tuple[int | None, Vocabulary]:
    """Learn from a sample of `total` entries, and make the result the vocabulary of all new segments."""
    branches = _branches_for(total)
    vocabulary = Vocabulary.single_word(kind.signature_bytes)
    if branches > 1:
        random, share = np.random.default_rng(0), _SAMPLES_PER_WORD * branches**2 / total
        sample = np.concatenate([page.signatures[random.random(len(page)) < share] for page in pages])
        vocabulary = Vocabulary.learn(sample, branches)
    with index.store.writing() as connection:
        row = {"kind": kind.name, "branches": branches, "centres": vocabulary.centres.tobytes()}
        connection.execute(vocabularies.insert(), row)
        return index.newest_vocabulary(connection, kind)
