"""Which frames a change is meant for."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, select

from memex.catalog import files as known
from memex.catalog.database import among
from memex.catalog.frames import passes, rows_by_id
from memex.catalog.paths import PathLike, absolute
from memex.catalog.schema import files, frames
from memex.errors import InputError
from memex.options import Filter, Moment


def chosen(
    connection: Connection,
    ids: Iterable[int] | int,
    after: Moment | None,
    before: Moment | None,
    folder: PathLike | None = None,
) -> ColumnElement[bool]:
    """A condition on `frames`. Each part narrows the others, and giving none never means everything."""
    wanted, ids = Filter.parse(after=after, before=before), [ids] if isinstance(ids, int) else list(ids)
    if any(isinstance(number, str | bool) for number in ids):  # "12" would be frames 1 and 2
        raise InputError("Ids are whole numbers.")
    if not (ids or wanted or folder):
        raise InputError("Say which frames: give ids, or a time with `after` or `before`.")
    condition = passes(connection, wanted)
    if ids:
        rows_by_id(connection, ids)  # names any that is not there
        condition &= among(frames.c.id, ids)
    if folder:
        inside = select(files.c.recording).where(known.inside(absolute(folder)))
        condition &= frames.c.recording.in_(inside)
    return condition
