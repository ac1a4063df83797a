"""Forgetting. One transaction removes the rows and lists the bytes to wipe; any writer can finish the job."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, func, select

from memex.catalog import files as known
from memex.catalog.database import among
from memex.catalog.frames import WHOLE_FRAMES, FrameRow
from memex.catalog.schema import erasures, files, frames, recordings, tombstones
from memex.errors import LibraryBusyError
from memex.index.inverted import InvertedIndex
from memex.index.kinds import KINDS
from memex.index.upkeep import Upkeep
from memex.ingest.writer import Writer


def erase(writer: Writer, ids: Sequence[int], *, for_good: bool) -> int:
    """Remove frames physically. With `for_good`, their files are not taken in again."""
    store = writer.store
    with store.upkeep_lock.held():
        with writer.batch() as batch:
            rows = batch.connection.execute(WHOLE_FRAMES.where(among(frames.c.id, ids))).all()
            batch.remove(rows)
            by_recording = defaultdict(list)
            for row in rows:
                by_recording[row.recording].append(row)
            for recording, gone in by_recording.items():
                buried = _close_recording(batch.connection, writer, recording, gone)
                if for_good:
                    insert = tombstones.insert().prefix_with("OR IGNORE")
                    batch.connection.execute(insert, [{"digest": digest} for digest in buried])
        finish_erasures(writer.index)
    return len(rows)


def _close_recording(
    connection: Connection, writer: Writer, recording: int, gone: list[FrameRow]
) -> list[bytes]:
    """Drop the recording if that was its last frame, and return the tombstones that stand for `gone`."""
    digest = connection.execute(select(recordings.c.digest).filter_by(id=recording)).scalar_one()
    copies = known.rows_of(connection, recording)
    # An uploaded video holds the forgotten frame too, so it goes with the first of them.
    for path in map(known.joined, copies):
        if writer.store.paths.is_upload(path):
            connection.execute(erasures.insert(), {"upload": path})
    if connection.scalar(select(func.count()).where(frames.c.recording == recording)):
        return [known.frame_tombstone(digest, row.position) for row in gone]
    connection.execute(recordings.delete().where(recordings.c.id == recording))
    return [digest, *(known.file_tombstone(known.joined(copy), copy.size, copy.modified) for copy in copies)]


def finish_erasures(index: InvertedIndex) -> None:
    """The caller holds the upkeep lock."""
    store, upkeep = index.store, Upkeep(index)
    with store.database.reading() as connection:
        due = connection.execute(select(erasures)).all()
    if not due:
        return
    pictures = [row for row in due if row.record is not None]
    records = np.array([row.record for row in pictures], np.int64)
    for kind in KINDS.values():
        upkeep.drop(kind, records)
    upkeep.sweep()
    index.release()
    with store.changing():
        store.encodings.wipe(records.tolist())
        store.thumbnails.wipe(row.thumbnail for row in pictures)
        with store.database.writing() as connection:
            for row in due:
                if row.upload is not None:
                    store.paths.restore(row.upload).unlink(missing_ok=True)
                    connection.execute(files.delete().filter_by(**known.split(row.upload)))
        # Twice: the list of what is due goes only once the log holds nothing of the frames.
        _empty_log(index)
        with store.database.writing() as connection:
            connection.execute(erasures.delete().where(erasures.c.id <= max(row.id for row in due)))
        store.database.empty_log()


def _empty_log(index: InvertedIndex) -> None:
    if not index.store.database.empty_log():
        raise LibraryBusyError(
            "The frames are gone, but a long read keeps traces of them in the catalog's log. "
            "Run `memex check --repair` when it has finished."
        )
