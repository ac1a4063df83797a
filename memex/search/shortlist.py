"""From the index's scores to a bounded number of frames that pass the filter."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, func, literal, or_, select

from memex.arrays import Integers
from memex.catalog.database import among, values_of
from memex.catalog.frames import FrameRow, passes
from memex.catalog.occasions import one_per_occasion
from memex.catalog.schema import frames
from memex.catalog.times import HOUR, MINUTE, UNDATED
from memex.options import Filter

# Up to this many frames, listing those that pass a filter is cheaper than testing ids one by one.
_NARROW = 5000
_FOLLOWER_STRIDE = 30
_DEEPEST = 10_000
_NEAR, _FEW = 8 * MINUTE, 5
CANDIDATES = select(frames.c.id, frames.c.record, frames.c.instant, frames.c.gist, frames.c.taken_at)


class Shortlister:
    """Records are the index's ids. The filter is applied before the top is taken."""

    def __init__(self, connection: Connection, wanted: Filter) -> None:
        self._connection = connection
        self._kept = passes(connection, wanted) & ~frames.c.blank
        self._rows = CANDIDATES.where(self._kept)
        self._allowed: Integers | None = None
        if wanted:
            listed = select(frames.c.record, func.coalesce(frames.c.anchor, 0)).where(self._kept)
            rows = connection.execute(listed.limit(_NARROW + 1)).all()
            if len(rows) <= _NARROW:
                self._allowed = np.array(list(map(tuple, rows)), np.int64).reshape(-1, 2)

    def best(self, ranked: Integers, size: int, per_hour: int | None = None) -> list[FrameRow]:
        """The first `size` of the ranked records. `per_hour` keeps one long visit from filling the list."""
        if self._allowed is not None:
            ranked = ranked[np.isin(ranked, self._allowed[:, 0])]
        chosen: list[FrameRow] = []
        crowded: list[FrameRow] = []
        hours: Counter[int] = Counter()
        for row in self._in_order(ranked, size):
            instant = row[2]
            hours[instant // HOUR] += instant != UNDATED
            (crowded if per_hour and hours[instant // HOUR] > per_hour else chosen).append(row)
            if len(chosen) == size or len(crowded) == 3 * size:
                break
        return (chosen + crowded)[:size]

    def routine(self, ranked: Integers, size: int) -> list[FrameRow]:
        """The first `size` routine frames among the first of the ranked records."""
        rows = self._in_order(ranked[:_DEEPEST], 4 * size, frames.c.anchor.is_not(None))
        return list(islice(rows, size))

    def followers(self, ranked: Integers, size: int) -> list[FrameRow]:
        """Routine frames that lean on the first of the ranked records: all, or a spread from the newest."""
        if self._allowed is not None:
            ranked = ranked[np.isin(ranked, self._allowed[:, 1])]
        anchors = ranked[:size].tolist()
        rows = self._fetch(self._rows.where(among(frames.c.anchor, anchors)).limit(size + 1))
        if len(rows) <= size:
            return rows
        # Each hop is one seek in the index of anchors, however many frames lean on them.
        start = values_of(anchors)
        hops = select(start.c.value.label("anchor"), literal(UNDATED).label("id")).cte(recursive=True)
        earlier = (frames.c.anchor == hops.c.anchor) & (frames.c.id < hops.c.id - _FOLLOWER_STRIDE)
        step = select(func.max(frames.c.id)).where(earlier, self._kept).correlate(hops).scalar_subquery()
        hops = hops.union_all(select(hops.c.anchor, step).where(hops.c.id.is_not(None)))
        spread = self._connection.scalars(select(hops.c.id).where(hops.c.id < UNDATED).limit(size)).all()
        rows = self._fetch(self._rows.where(among(frames.c.id, spread))) + rows
        return distinct(rows)[:size]

    def around(self, instants: list[int], size: int) -> list[FrameRow]:
        """Frames within a few minutes of the first few occasions among `instants`."""
        dated = [instant for instant in instants if instant != UNDATED]
        near = [
            frames.c.instant.between(dated[i] - _NEAR, dated[i] + _NEAR)
            for i in one_per_occasion(dated, _FEW)
        ]
        return self._fetch(self._rows.where(or_(*near)).limit(size)) if near else []

    def any(self, size: int) -> list[FrameRow]:
        """Frames that pass, whatever they show: all of them, where they are few."""
        return self._fetch(self._rows.limit(size))

    def _in_order(self, ranked: Integers, page: int, *besides: ColumnElement[bool]) -> Iterator[FrameRow]:
        while len(ranked):
            records, ranked = ranked[:page].tolist(), ranked[page:]
            query = self._rows.where(among(frames.c.record, records), *besides)
            rows = {row[1]: row for row in self._fetch(query)}
            yield from (rows[record] for record in records if record in rows)
            page *= 2

    def _fetch(self, query: Select[*tuple[object, ...]]) -> list[FrameRow]:
        return list(self._connection.execute(query).all())


def distinct(rows: Iterable[FrameRow]) -> list[FrameRow]:
    return list({row[0]: row for row in rows}.values())
