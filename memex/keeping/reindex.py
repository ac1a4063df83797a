"""Rebuilds the inverted lists from the stored encodings. No original is opened."""

from collections.abc import Iterator

from sqlalchemy import func, select

from memex.catalog.database import read_settings
from memex.catalog.schema import frames, segments
from memex.index.inverted import InvertedIndex
from memex.index.kinds import CORNER, PATCH, Entries, Kind
from memex.index.segment import SegmentBuilder
from memex.index.upkeep import LARGEST_SEGMENT, Upkeep, learn_vocabulary
from memex.ingest.placement import entries_of, unpack_flags
from memex.progress import Progress
from memex.storage.store import Store
from memex.vision.encoding import Encoding

_PAGE = 2048


def stored_entries(store: Store, last_record: int) -> Iterator[tuple[int, dict[Kind, Entries]]]:
    """What the index should hold, a page of frames at a time, with the number of frames in the page."""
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
    store = index.store
    with store.upkeep_lock.held():
        with store.database.reading() as connection:
            settings = read_settings(connection)
            old = connection.execute(select(segments)).all()
            total = connection.scalar(select(func.count()).where(~frames.c.blank)) or 0
            everything = connection.scalar(select(func.count()).select_from(frames)) or 0
        last_record = int(settings.get("encodings", 0)) - 1
        for kind in (PATCH, CORNER):
            count = sum(len(page[kind]) for _, page in stored_entries(store, last_record))
            pages = (page[kind] for _, page in stored_entries(store, last_record))
            number, vocabulary = learn_vocabulary(index, kind, pages, count)
            written, done = [], 0
            builder = SegmentBuilder(kind.signature_bytes, vocabulary.size)
            for size, page in stored_entries(store, last_record):
                if len(builder) + len(page[kind]) > LARGEST_SEGMENT:
                    written.append(index.write(builder, kind, number, settings["fingerprint"]))
                    builder = SegmentBuilder(kind.signature_bytes, vocabulary.size)
                builder.add(page[kind], vocabulary.assign(page[kind].signatures))
                done += size
                progress(f"Indexing {kind.name} words", done, total)
            if len(builder):
                written.append(index.write(builder, kind, number, settings["fingerprint"]))
            Upkeep(index).swap([row.name for row in old if row.kind == kind.name], written)
    return everything
