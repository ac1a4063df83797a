"""Frames that have no file any longer."""

from itertools import groupby
from operator import attrgetter

from sqlalchemy import Connection, select

from memex.catalog import files as known
from memex.catalog.paths import StoredPaths
from memex.catalog.schema import files, recordings


def lost_recordings(connection: Connection, paths: StoredPaths) -> tuple[list[int], list[int]]:
    """Those whose files are gone, and those that may only be on a drive that is away."""
    whereabouts, gone, away = known.Whereabouts(connection, paths), list[int](), list[int]()
    query = select(recordings.c.id, files.c.folder, files.c.name).outerjoin(files).order_by(recordings.c.id)
    # Fetched first: looking for the files is slow, and a long read would hold up forgetting.
    for recording, rows in groupby(connection.execute(query).all(), attrgetter("id")):
        stored = [known.joined(row) for row in rows if row.name is not None]
        if all(map(whereabouts.is_absent, stored)):
            (gone if whereabouts.are_gone(stored) else away).append(recording)
    return gone, away
