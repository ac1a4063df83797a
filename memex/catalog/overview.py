"""The log at a glance: its size, its days and its unusual moments."""

from collections.abc import Sequence
from datetime import date, timedelta

from sqlalchemy import Connection, func, select

from memex.catalog.frames import WHOLE_FRAMES, FrameRow, page_of_frames, passes
from memex.catalog.schema import frames
from memex.catalog.times import DAY, MINUTE, UNDATED, to_micros
from memex.options import Filter
from memex.results import Day

_MOMENT = 10 * MINUTE
_WORTH_A_LOOK = 0.3


def days(connection: Connection, wanted: Filter) -> list[Day]:
    """The days that have frames. It hops along the index of times, which is far cheaper than grouping."""
    kept, taken_at = passes(connection, wanted), frames.c.taken_at
    found: list[Day] = []
    start = to_micros(wanted.after) if wanted.after else -UNDATED
    first_from = select(func.min(taken_at))
    while (first := connection.scalar(first_from.where(taken_at >= start, kept))) is not None:
        start = (first // DAY + 1) * DAY
        count = connection.scalar(select(func.count()).where(taken_at >= first, taken_at < start, kept))
        found.append(Day(date(1970, 1, 1) + timedelta(days=first // DAY), count or 0))
    return found


def unusual_moments(connection: Connection, wanted: Filter, limit: int) -> list[FrameRow]:
    """The most novel frames, no two within a few minutes of each other."""
    query = WHOLE_FRAMES.where(passes(connection, wanted), frames.c.novelty >= _WORTH_A_LOOK)
    chosen: list[FrameRow] = []
    for row in connection.execute(query.order_by(frames.c.novelty.desc(), frames.c.id).limit(50 * limit)):
        if row.instant == UNDATED or all(abs(row.instant - other.instant) > _MOMENT for other in chosen):
            chosen.append(row)
            if len(chosen) == limit:
                break
    return chosen


def around(connection: Connection, row: FrameRow, count: int) -> Sequence[FrameRow]:
    """The frame with up to `count` on either side of it, in order of time."""
    start = (row.instant, row.id)
    earlier, later = (page_of_frames(connection, Filter(), count, start, back) for back in (True, False))
    return [*reversed(earlier), row, *later]
