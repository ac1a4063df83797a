"""Verifies every stored byte, and that the catalog and the index agree."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from sqlalchemy import select

from memex.catalog import files as known
from memex.catalog.database import read_settings
from memex.catalog.schema import erasures, files, frames, recordings, segments
from memex.errors import LibraryError
from memex.index.inverted import InvertedIndex
from memex.index.kinds import KINDS, Entries
from memex.index.upkeep import Upkeep
from memex.ingest.erasure import finish_erasures
from memex.ingest.survey import identify
from memex.keeping.reindex import stored_entries
from memex.progress import Progress
from memex.storage.token import token_problem


class Inspection:
    """Its caller holds the upkeep lock, so nothing is merged or wiped meanwhile. Ingest may go on."""

    def __init__(self, index: InvertedIndex, progress: Progress) -> None:
        self._index, self._store = index, index.store
        self.damaged_frames: set[int] = set()
        self.damaged_stretches: dict[str, list[tuple[int, int]]] = {}
        self.problems: list[str] = []
        self.catalog_is_damaged = self.index_is_damaged = False
        steps = (self._catalog, self._erasures, self._packs, self._segments, self._uploads)
        for done, step in enumerate(steps):
            progress("Checking", done, len(steps))
            try:
                self.problems += list(step())
            except LibraryError as error:
                self.problems.append(str(error))
            except OSError as error:
                self.problems.append(f"Cannot read {error.filename or 'the library'}: {error.strerror}.")
            if done == 0 and self.problems:
                self.catalog_is_damaged = True
                return  # nothing else can be judged by it
        self.problems += filter(None, [token_problem(self._store.folder)])

    def _catalog(self) -> Iterator[str]:
        store = self._store
        with store.commit_lock.held():
            problem = store.seal.problem()
        if problem:
            yield problem
            return  # its text may not even decode
        with self._store.database.reading() as connection:
            for line in connection.exec_driver_sql("PRAGMA integrity_check(5)").scalars():
                if line != "ok":
                    yield f"The catalog is damaged: {line}"
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                yield "The catalog has rows that refer to nothing."
            anchors = frames.alias()
            lost = select(frames.c.id).where(frames.c.anchor.not_in(select(anchors.c.record)))
            if stray := connection.scalars(lost.where(frames.c.anchor.is_not(None))).all():
                yield f"{len(stray)} frames lean on a frame that is not there."

    def _erasures(self) -> Iterator[str]:
        """Finish any forgetting that was cut short, since a sound library holds no trace."""
        try:
            finish_erasures(self._index)
        except LibraryError as error:
            yield f"Forgotten frames are not wiped yet: {error}"

    def _packs(self) -> Iterator[str]:
        store = self._store
        for name, pack, column in store.packs():
            with store.database.reading() as connection:
                committed = int(read_settings(connection).get(name, 0))
                owners = {row[0]: row.id for row in connection.execute(select(column, frames.c.id))}
            self.damaged_stretches[name] = damaged = list(pack.damaged(committed, sorted(owners)))
            self.damaged_frames.update(owners[offset] for offset, _ in damaged if offset in owners)
            for offset, _ in damaged[:20]:
                whose = f", in frame {owners[offset]}" if offset in owners else ""
                yield f"{pack.path.name} is damaged at byte {offset}{whose}."

    def _segments(self) -> Iterator[str]:
        with self._store.database.reading() as connection:
            last_record = int(read_settings(connection).get("encodings", 0)) - 1
            rows = connection.execute(select(segments)).all()
            being_erased = np.array(
                connection.scalars(select(erasures.c.record).where(erasures.c.record > 0)).all()
            )
        found: Counter[str] = Counter()
        self.index_is_damaged = True
        for row in rows:
            for entries, _ in Upkeep(self._index).read(row):
                found[row.kind] += _tally(entries[~np.isin(entries.ids, being_erased)])
        expected: Counter[str] = Counter()
        for _, page in stored_entries(self._store, last_record):
            expected.update({kind.name: _tally(entries) for kind, entries in page.items()})
        wrong = [name for name in KINDS if (found[name] - expected[name]) % 2**64]
        self.index_is_damaged = bool(wrong)
        return (f"The {name} index does not agree with the catalog." for name in wrong)

    def _uploads(self) -> Iterator[str]:
        kept = select(files, recordings.c.digest).join(recordings).where(known.ARE_UPLOADS)
        with self._store.database.reading() as connection:
            rows = connection.execute(kept).all()
        for row in rows:
            path = self._store.paths.restore(known.joined(row))
            if not path.is_file() or identify(path)[0] != row.digest:
                yield f"The uploaded photo {path} is missing or damaged."


def _tally(entries: Entries) -> int:
    """A sum that does not depend on order, and changes with any entry's id or signature."""
    words = np.ascontiguousarray(entries.signatures).view(np.uint64).sum(axis=1, dtype=np.uint64)
    return int((words * (2 * entries.ids + 1).view(np.uint64)).sum(dtype=np.uint64))
