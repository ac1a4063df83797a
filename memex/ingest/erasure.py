"""Forgetting. One transaction removes the rows and lists the bytes to wipe; any writer can finish the job."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, exists, func, select

from memex.catalog import files as known
from memex.catalog import tombstones
from memex.catalog.database import among
from memex.catalog.frames import FrameRow
from memex.catalog.paths import StoredPaths
from memex.catalog.schema import corrected, corrections, erasures, files, frames, recordings
from memex.errors import InputError, LibraryBusyError, LibraryError
from memex.index.inverted import InvertedIndex
from memex.index.kinds import KINDS
from memex.index.upkeep import Upkeep
from memex.ingest.writer import Writer
from memex.storage.arrivals import settle_uploads
from memex.storage.store import Store


def erase(writer: Writer, ids: Sequence[int], *, for_good: bool) -> int:
    """Remove frames physically. With `for_good`, their files are not taken in again."""
    with writer.store.keeping_up():
        rows = _remove(writer, ids, for_good) if ids else []
        try:
            with writer.store.keeping_up():  # which turns the system's errors into ours
                finish_erasures(writer.index)
        except LibraryError as error:
            raise type(error)(
                f"The frames are gone, but not yet wiped: `memex check` will finish that. {error}"
            ) from error
    return len(rows)


def _remove(writer: Writer, ids: Sequence[int], for_good: bool) -> Sequence[FrameRow]:
    with writer.batch() as batch:
        connection = batch.connection
        require_whole_uploads(connection, writer.store.paths, ids)
        query = select(frames, recordings.c.digest).join(recordings).where(among(frames.c.id, ids))
        rows = connection.execute(query).all()
        touched = {row.recording for row in rows}
        copies = connection.execute(select(files).where(among(files.c.recording, touched))).all()
        batch.remove(rows)
        staying = set(
            connection.scalars(select(frames.c.recording).where(among(frames.c.recording, touched)))
        )
        connection.execute(recordings.delete().where(among(recordings.c.id, touched - staying)))
        connection.execute(
            corrections.delete().where(~exists().where(corrected.c.correction == corrections.c.id))
        )
        for copy in copies:
            # An uploaded video holds the forgotten frame too, so it goes with the first of them.
            if StoredPaths.is_upload(path := known.joined(copy)):
                connection.execute(erasures.insert(), {"upload": path})
                known.drop_file(connection, path)
                known.show_by_own_file(connection, copy.recording)
        connection.execute(erasures.insert(), {"record": None})  # an empty row asks for `_rebuild_catalog`
        if for_good:
            tombstones.bury(
                connection,
                [
                    tombstones.of_gap(r.digest, r.position) if r.recording in staying else r.digest
                    for r in rows
                ]
                + [
                    tombstones.of_place(known.joined(copy), copy.size, copy.modified)
                    for copy in copies
                    if copy.recording not in staying
                ],
            )
    return rows


def require_whole_uploads(connection: Connection, paths: StoredPaths, ids: Sequence[int]) -> None:
    """Keeping the only copy of a video would not forget part of it, and deleting it would lose the rest."""
    touched = select(frames.c.recording).where(among(frames.c.id, ids)).correlate(None)
    in_part = select(frames.c.recording).where(frames.c.recording.in_(touched), ~among(frames.c.id, ids))
    copies = defaultdict(list)
    for row in connection.execute(select(files).where(files.c.recording.in_(in_part))):
        copies[row.recording].append(known.joined(row))
    whereabouts = known.Whereabouts(connection, paths)
    for recording, stored in copies.items():
        left = [path for path in stored if not whereabouts.is_gone(path)]
        if left and all(map(paths.is_upload, left)):
            span = select(func.min(frames.c.id), func.max(frames.c.id)).filter_by(recording=recording)
            first, last = connection.execute(span).one()
            raise InputError(
                f"Frames {first} to {last} are one uploaded video, and {paths.restore(left[0])} is its only "
                "copy. Forget them all, or first copy it out of the library and ingest that copy."
            )


def finish_erasures(index: InvertedIndex) -> None:
    """The caller holds the upkeep lock."""
    store, upkeep = index.store, Upkeep(index)
    settle_uploads(store)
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
        _wipe_packs(store, pictures)
        for row in due:
            if row.upload is not None:
                store.paths.restore(row.upload).unlink(missing_ok=True)
        _strike_out(store, [row.id for row in due if row.record is not None or row.upload is not None])
        if rebuilds := [row.id for row in due if row.record is None and row.upload is None]:
            _rebuild_catalog(store)
            _strike_out(store, rebuilds)


def _strike_out(store: Store, done: list[int]) -> None:
    with store.database.writing() as connection:
        connection.execute(erasures.delete().where(among(erasures.c.id, done)))


def _wipe_packs(store: Store, pictures: Sequence[FrameRow]) -> None:
    settings = store.settings()
    for name, pack, column in store.packs():
        for start in pack.wipe(getattr(row, column.name) for row in pictures):
            # Damaged, or torn by a crash in an earlier wipe: all up to the next record in use may be its own.
            with store.database.reading() as connection:
                end = connection.scalar(select(func.min(column)).where(column > start))
            pack.clear([(start, end or int(settings[name]))], settings["fingerprint"])


def _rebuild_catalog(store: Store) -> None:
    """`secure_delete` is not enough: a row that SQLite once moved to another page can leave a copy behind."""
    store.database.rebuild()
    if not store.database.empty_log():
        raise LibraryBusyError("A long read keeps traces in the catalog's log. Try again when it is done.")
