"""A visit is a run of frames, close in time, that show the same thing."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, bindparam, select, tuple_

from memex.catalog.frames import FrameRow, passes
from memex.catalog.schema import frames
from memex.catalog.times import MINUTE, UNDATED, from_micros
from memex.options import Filter
from memex.results import Visit
from memex.vision.signatures import hamming

# A longer absence ends a visit. A glance away does not.
_LONGEST_ABSENCE = 10 * MINUTE
_SAME_GIST = 42  # bits of 256; of unrelated frames in one day, one pair in a hundred is nearer
_FIRST_PAGE, _LONGEST_WALK = 32, 2000


@dataclass(frozen=True)
class Span:
    visit: Visit
    first: int  # instants
    last: int


class VisitFinder:
    def __init__(self, connection: Connection, wanted: Filter) -> None:
        self._connection = connection
        order, start = (frames.c.instant, frames.c.id), tuple_(bindparam("instant"), bindparam("id"))
        rows = select(*order, frames.c.taken_at, frames.c.gist).where(passes(connection, wanted))
        rows = rows.limit(bindparam("page"))
        self._later = rows.where(tuple_(*order) > start, order[0] <= bindparam("end")).order_by(*order)
        self._earlier = rows.where(tuple_(*order) < start, order[0] >= bindparam("end")).order_by(
            *(column.desc() for column in order)
        )

    def around(self, row: FrameRow, matching: set[int], by_look: bool) -> Span:
        """Grow both ways over frames that are `matching`, and with `by_look` over those that resemble it."""
        if row.instant == UNDATED:
            return Span(Visit(None, None, 1), UNDATED, UNDATED)
        (first, before), (last, after) = (self._walk(row, way, matching, by_look) for way in (-1, 1))
        visit = Visit(from_micros(first.taken_at), from_micros(last.taken_at), before + 1 + after)
        return Span(visit, first.instant, last.instant)

    def _walk(self, row: FrameRow, way: int, matching: set[int], by_look: bool) -> tuple[FrameRow, int]:
        """The visit's last frame in one direction, and how many frames away it is."""
        edge, reached, walked, cursor, page = row, 0, 0, row, _FIRST_PAGE
        gist = np.frombuffer(row.gist, np.uint8)[None]
        while walked < _LONGEST_WALK:
            # Reach as far as this page could carry the visit, so that a narrow filter scans no further.
            end = edge.instant + way * page * _LONGEST_ABSENCE
            bounds = {"instant": cursor.instant, "id": cursor.id, "end": end, "page": page}
            rows = self._connection.execute(self._later if way > 0 else self._earlier, bounds).all()
            if not rows:
                break
            gists = np.frombuffer(b"".join([other[3] for other in rows]), np.uint8).reshape(len(rows), -1)
            alike = (hamming(gist, gists)[0] <= (_SAME_GIST if by_look else -1)).tolist()
            reach = edge.instant * way + _LONGEST_ABSENCE
            for other, looks_alike in zip(rows, alike, strict=True):
                if other[0] * way > reach:
                    return edge, reached
                walked += 1
                if looks_alike or other[1] in matching:
                    edge, reached, reach = other, walked, other[0] * way + _LONGEST_ABSENCE
            if len(rows) < page:
                break
            cursor, page = rows[-1], 4 * page
        return edge, reached
