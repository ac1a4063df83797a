"""Changes to frames' times, positions and notes that can be undone."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Any

from sqlalchemy import Connection, bindparam, func, literal, select

from memex.catalog.database import among
from memex.catalog.frames import FrameRow
from memex.catalog.schema import corrected, corrections, frames
from memex.catalog.times import capture_columns, from_micros
from memex.errors import InputError, NotFoundError
from memex.media.capture import Capture, capture_at
from memex.media.stamps import YEARS

TIME_COLUMNS = ("taken_at", "utc_offset", "instant", "time_source")
_COLUMNS = (*TIME_COLUMNS, "latitude", "longitude", "note")
CORRECTABLE = select(frames.c.id, frames.c.position, *(frames.c[name] for name in _COLUMNS))


@dataclass(frozen=True)
class Correction:
    id: int | None  # None for a dry run, and when there was nothing to change
    description: str
    frames: int


def time_columns(capture: Capture) -> dict[str, Any]:
    columns = capture_columns(capture)
    return {name: columns[name] for name in TIME_COLUMNS}


def reclocked(row: FrameRow, shift: timedelta, clock: tzinfo | None, zone: tzinfo | None) -> dict[str, Any]:
    """The frame's time, moved by `shift`, read as a time in `clock`, and told in `zone`."""
    moment = from_micros(row.taken_at)
    if moment is None:
        return {}
    if not YEARS[0] <= (moment.year + shift.days / 365) <= YEARS[-1]:
        raise InputError(f"That would put frame {row.id} outside the years {YEARS[0]} to {YEARS[-1]}.")
    recorded = None if row.utc_offset is None else timezone(timedelta(minutes=row.utc_offset))
    moment = (moment + shift).replace(tzinfo=clock or recorded or zone)
    return time_columns(capture_at(moment.astimezone(zone) if zone else moment, "correction"))


def apply(
    connection: Connection, description: str, changes: Mapping[FrameRow, Mapping[str, Any]], dry_run: bool
) -> Correction:
    """`changes` has new values for rows of `CORRECTABLE`."""
    rows = [
        {name: new.get(name, getattr(row, name)) for name in _COLUMNS} | {"frame": row.id}
        for row, new in changes.items()
        if any(value != getattr(row, name) for name, value in new.items())
    ]
    if dry_run or not rows:
        return Correction(None, description, len(rows))
    number = connection.execute(corrections.insert(), {"description": description}).lastrowid
    before = select(literal(number), frames.c.id, *(frames.c[name] for name in _COLUMNS))
    before = before.where(among(frames.c.id, (row["frame"] for row in rows)))
    connection.execute(corrected.insert().from_select(["correction", "frame", *_COLUMNS], before))
    connection.execute(frames.update().where(frames.c.id == bindparam("frame")), rows)
    return Correction(number, description, len(rows))


def listed(connection: Connection) -> list[Correction]:
    query = select(corrections, func.count()).join(corrected).group_by(corrections.c.id)
    return [Correction(*row) for row in connection.execute(query.order_by(corrections.c.id))]


def undo(connection: Connection, number: int | None) -> Correction:
    """The one with this id, or the latest."""
    found = [correction for correction in listed(connection) if number in (None, correction.id)]
    if not found:
        raise NotFoundError(f"There is no correction {'to undo' if number is None else number}.")
    its_own = corrected.c.correction == found[-1].id
    other = corrected.alias()
    later = select(func.max(other.c.correction)).where(its_own, other.c.frame == corrected.c.frame)
    if (last := connection.scalar(later)) != found[-1].id:
        raise InputError(f"Correction {last} changed some of the same frames later. Undo it first.")
    restore = frames.update().values({name: corrected.c[name] for name in _COLUMNS})
    connection.execute(restore.where(its_own, corrected.c.frame == frames.c.id))
    connection.execute(corrections.delete().filter_by(id=found[-1].id))
    return found[-1]
