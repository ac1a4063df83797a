"""Reading frames: by id, by filter, in order of time."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, exists, false, or_, select, true, tuple_

from memex.catalog import enrichment
from memex.catalog.database import among
from memex.catalog.paths import StoredPaths
from memex.catalog.schema import frames, labelled, labels, recordings
from memex.catalog.times import DAY, MINUTE, from_micros, to_micros
from memex.errors import NotFoundError
from memex.media.capture import format_offset
from memex.options import Filter
from memex.results import Frame

type FrameRow = Row[*tuple[Any, ...]]

WHOLE_FRAMES = select(frames, recordings.c.path, recordings.c.video).join(recordings)
# A Monday long before any photo: SQLite's remainder of a negative number is negative.
_FIRST_MONDAY = -(3 + 7 * 110_000) * DAY


def to_frame(row: FrameRow, paths: StoredPaths) -> Frame:
    return Frame(
        id=row.id,
        path=paths.restore(row.path),
        position=row.position if row.video else None,
        taken_at=from_micros(row.taken_at),
        utc_offset=None if row.utc_offset is None else format_offset(row.utc_offset),
        time_source=row.time_source,
        width=row.width,
        height=row.height,
        latitude=row.latitude,
        longitude=row.longitude,
        note=row.note,
        blank=row.blank,
        novelty=round(row.novelty, 3),
    )


def rows_by_id(connection: Connection, ids: Iterable[int]) -> list[FrameRow]:
    """The frames in the order asked for. Raises NotFoundError if one is not there."""
    wanted = list(ids)
    rows = {row.id: row for row in connection.execute(WHOLE_FRAMES.where(among(frames.c.id, wanted)))}
    if missing := [str(number) for number in wanted if number not in rows]:
        raise NotFoundError(f"There is no frame {', '.join(missing[:10])}.")
    return [rows[number] for number in wanted]


def label_id(connection: Connection, name: str) -> int:
    found = connection.scalar(select(labels.c.id).where(labels.c.name == name.strip()))
    if found is None:
        raise NotFoundError(f"There is no label {name!r}.")
    return int(found)


def passes(connection: Connection, wanted: Filter) -> ColumnElement[bool]:
    """The filter as a condition on `frames`."""
    taken_at = frames.c.taken_at
    conditions: list[ColumnElement[bool]] = []
    if wanted.after:
        conditions.append(taken_at >= to_micros(wanted.after))
    if wanted.before:
        conditions.append(taken_at < to_micros(wanted.before))
    if wanted.hours:
        start, end = (minute * MINUTE for minute in wanted.hours)
        of_day = (taken_at - _FIRST_MONDAY) % DAY
        conditions.append((and_ if start < end else or_)(of_day >= start, of_day < end))
    if wanted.weekdays is not None:
        conditions.append(((taken_at - _FIRST_MONDAY) // DAY % 7).in_(sorted(wanted.weekdays)))
    if wanted.label is not None:
        label = label_id(connection, wanted.label)
        conditions.append(exists().where(labelled.c.label == label, labelled.c.frame == frames.c.id))
    if wanted.periods is not None:
        conditions.append(or_(false(), *(frames.c.instant.between(*span) for span in wanted.periods)))
    return and_(true(), *conditions, *enrichment.conditions(connection, wanted))


def page_of_frames(
    connection: Connection, wanted: Filter, limit: int, start: tuple[int, int] | None, newest_first: bool
) -> Sequence[FrameRow]:
    """Frames in order of time, from just past `start`, which is an (instant, id) pair."""
    order = (frames.c.instant, frames.c.id)
    query = WHOLE_FRAMES.where(passes(connection, wanted)).limit(limit)
    # No offset reaches a day, so these bounds are true, and they let the index on `instant` do the work.
    if wanted.after:
        query = query.where(frames.c.instant > to_micros(wanted.after) - DAY)
    if wanted.before:
        query = query.where(frames.c.instant < to_micros(wanted.before) + DAY)
    if start:
        query = query.where(tuple_(*order) < start if newest_first else tuple_(*order) > start)
    return connection.execute(query.order_by(*(c.desc() if newest_first else c for c in order))).all()
