"""Lets go of deleted files that no frame needs: skipped ones, and copies of a photo that is still there."""

from sqlalchemy import func, select

from memex.catalog import files as known
from memex.catalog.schema import files, recordings
from memex.storage.store import Store

_SKIPPED = select(files).where(files.c.problem.is_not(None), files.c.recording.is_(None))
_COPIED = select(recordings.c.id, recordings.c.path).where(
    recordings.c.id.in_(select(files.c.recording).group_by(files.c.recording).having(func.count() > 1))
)


def drop_leftovers(store: Store) -> None:
    with store.database.connect() as connection:
        whereabouts = known.Whereabouts(connection, store.paths)
        skipped = list(filter(whereabouts.is_gone, map(known.joined, connection.execute(_SKIPPED).all())))
        stand_ins = {
            row: present[0]
            for row in connection.execute(_COPIED).all()
            if whereabouts.is_gone(row.path)
            and (present := [p for p in known.files_of(connection, row.id) if not whereabouts.is_absent(p)])
        }
    if skipped or stand_ins:
        with store.writing() as connection:
            for stored in [*skipped, *(row.path for row in stand_ins)]:
                known.drop_file(connection, stored)
            for row, stored in stand_ins.items():
                connection.execute(recordings.update().filter_by(id=row.id, path=row.path), {"path": stored})
