"""Rebuilds the inverted lists from the stored encodings and signatures. No original is opened."""

from collections.abc import Collection, Iterator

import numpy as np
from sqlalchemy import func, select

from memex.catalog.database import read_settings
from memex.catalog.enrichment import EMBEDDED
from memex.catalog.schema import frames, segments
from memex.index.inverted import InvertedIndex
from memex.index.kinds import KINDS, Entries, Kind
from memex.index.segment import SegmentBuilder
from memex.index.upkeep import LARGEST_SEGMENT, Upkeep, learn_vocabulary
from memex.ingest.placement import entries_of, unpack_flags
from memex.progress import Progress
from memex.storage.store import Store
from memex.vision.encoding import Encoding

_PAGE = 2048


def stored_entries(
    store: Store, last_record: int, kinds: Collection[Kind] = KINDS.values()
) -> Iterator[tuple[int, dict[Kind, Entries]]]:
    """What the index should hold, a page at a time, with the number of rows that the page came from."""
    if any(kind.name not in EMBEDDED for kind in kinds):
        yield from _encoded_entries(store, last_record)
    for kind in kinds:
        if kind.name in EMBEDDED:
            yield from _embedded_entries(store, kind)


def _embedded_entries(store: Store, kind: Kind) -> Iterator[tuple[int, dict[Kind, Entries]]]:
    """These are added only under the upkeep lock, so unlike frames they need no last one."""
    table, done = EMBEDDED[kind.name], 0
    [key] = table.primary_key
    query = (
        select(key, frames.c.record, table.c.signature).join_from(table, frames).order_by(key).limit(_PAGE)
    )
    while True:
        with store.database.reading() as connection:
            rows = connection.execute(query.where(key > done)).all()
        if not rows:
            return
        done = rows[-1][0]
        signatures = np.frombuffer(b"".join(row.signature for row in rows), np.uint8).reshape(len(rows), -1)
        yield len(rows), {kind: Entries(np.array([row.record for row in rows], np.int64), signatures)}


def _encoded_entries(store: Store, last_record: int) -> Iterator[tuple[int, dict[Kind, Entries]]]:
    done = 0
    query = (
        select(frames.c.record, frames.c.indexed)
        .where(~frames.c.blank)
        .order_by(frames.c.record)
        .limit(_PAGE)
    )
    while True:
        with store.database.reading() as connection:
            rows = connection.execute(query.where(frames.c.record.between(done + 1, last_record))).all()
        if not rows:
            return
        done = rows[-1].record
        parts = [
            entries_of(row.record, Encoding.from_bytes(stored), unpack_flags(row.indexed))
            for row, stored in zip(rows, store.encodings.read(row.record for row in rows), strict=True)
            if stored
        ]
        if parts:
            yield len(rows), {kind: Entries.join([part[kind] for part in parts]) for kind in parts[0]}


def reindex(index: InvertedIndex, progress: Progress) -> int:
    """Relearn the vocabularies too. The old index serves until the new one is whole. Returns the frames."""
    with index.store.upkeep_lock.held():
        for kind in KINDS.values():
            rebuild(index, kind, progress)
    with index.store.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(frames)) or 0


def rebuild(index: InvertedIndex, kind: Kind, progress: Progress) -> None:
    """Replace one kind's vocabulary and segments. The caller holds the upkeep lock."""
    store = index.store
    with store.database.reading() as connection:
        settings = read_settings(connection)
        old = list(connection.scalars(select(segments.c.name).where(segments.c.kind == kind.name)))
        had_vocabulary = index.newest_vocabulary(connection, kind)[0] is not None

    def pages() -> Iterator[Entries]:
        return (
            page[kind] for _, page in stored_entries(store, int(settings.get("encodings", 0)) - 1, [kind])
        )

    total = sum(map(len, pages()))
    if not (total or old or had_vocabulary):
        return
    number, vocabulary = learn_vocabulary(index, kind, pages(), total)
    written, done = [], 0
    builder = SegmentBuilder(kind.signature_bytes, vocabulary.size)
    for page in pages():
        if len(builder) + len(page) > LARGEST_SEGMENT:
            written.append(index.write(builder, kind, number, settings["fingerprint"]))
            builder = SegmentBuilder(kind.signature_bytes, vocabulary.size)
        builder.add(page, vocabulary.assign(page.signatures))
        done += len(page)
        progress(f"Indexing {kind.name} words", done, total)
    if len(builder):
        written.append(index.write(builder, kind, number, settings["fingerprint"]))
    Upkeep(index).swap(old, written)
