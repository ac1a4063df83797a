"""Splits each day into events. They are worked out when asked for, so none is ever out of date."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import cast

import numpy as np
from sqlalchemy import select

from memex.arrays import Array, Floats
from memex.catalog.frames import FrameRow, passes
from memex.catalog.schema import frames
from memex.catalog.times import DAY, MINUTE, from_micros
from memex.enrich.results import Event
from memex.enrich.things import Things
from memex.enrich.towns import town_at
from memex.options import Filter
from memex.storage.store import Store
from memex.vision.signatures import SIGNATURE_BITS

# What a boundary must save in squared distance between unit vectors. Unrelated frames are 2 apart.
PENALTY = 1.6
_LONGEST_PAUSE = 30 * MINUTE
# A faster camera is thinned to this, so that the penalty means the same length of time for all.
_STEP = MINUTE // 3

_COLUMNS = select(*frames.c["id", "instant", "taken_at", "record", "blank", "latitude", "longitude"])


def events(store: Store, wanted: Filter, newest_first: bool) -> Iterator[Event]:
    """The events with a frame that passes the filter. A day is split the same way whatever the filter."""
    taken_at = frames.c.taken_at
    beyond = taken_at.is_not(None)
    with store.database.reading() as connection:
        kept = passes(connection, wanted)
    while True:
        with store.database.reading() as connection:
            order = taken_at.desc() if newest_first else taken_at
            moment = connection.scalar(select(taken_at).where(beyond, kept).order_by(order).limit(1))
            if moment is None:
                return
            midnight = moment // DAY * DAY
            of_day = taken_at.between(midnight, midnight + DAY - 1)
            rows = connection.execute(_COLUMNS.where(of_day)).all()
            passing = set(connection.scalars(select(frames.c.id).where(of_day, kept)))
        beyond = taken_at < midnight if newest_first else taken_at >= midnight + DAY
        found = [
            event
            for event, members in split_day(store, sorted(rows, key=lambda row: (row.instant, row.id)))
            if any(row.id in passing for row in members)
        ]
        yield from reversed(found) if newest_first else found


def split_day(store: Store, rows: Sequence[FrameRow]) -> Iterator[tuple[Event, Sequence[FrameRow]]]:
    """`rows` are in order of time. Yields each event with its frames."""
    instants = np.array([row.instant for row in rows])
    pauses = np.flatnonzero(np.diff(instants) > _LONGEST_PAUSE) + 1
    for start, end in pairwise([0, *pauses, len(rows)]):
        sampled = (start + np.unique(instants[start:end] // _STEP, return_index=True)[1]).tolist()
        looks = np.stack([_look(store, rows[at]) for at in sampled])
        worth_showing = np.array([not rows[at].blank for at in sampled])
        edges = [*sampled, end]
        for first, last in pairwise(change_points(looks, PENALTY)):
            typical = looks[first:last] @ looks[first:last].mean(axis=0) + worth_showing[first:last]
            members = rows[edges[first] : edges[last]]
            yield _event(members, key=rows[edges[first + int(typical.argmax())]]), members


def change_points(vectors: Array, penalty: float) -> list[int]:
    """The edges, 0 and len(vectors) among them, with the least scatter within runs plus `penalty` a run.

    This is optimal partitioning (Jackson et al., 2005). The vectors' own squares add up to the same for
    every split, so a run's cost is only minus the square of its sum over its length.
    """
    sums = np.zeros((len(vectors) + 1, vectors.shape[1]))
    np.cumsum(vectors, axis=0, out=sums[1:])
    squares = np.einsum("ij,ij->i", sums, sums)
    costs, starts = np.zeros(len(sums)), np.zeros(len(sums), int)
    open_starts = np.zeros(1, int)
    for end in range(1, len(sums)):
        gains = (squares[open_starts] + squares[end] - 2 * sums[open_starts] @ sums[end]) / (
            end - open_starts
        )
        options = costs[open_starts] - gains
        starts[end], costs[end] = open_starts[options.argmin()], options.min() + penalty
        # A start that is a whole penalty behind can never win again (Killick et al., 2012).
        open_starts = np.append(open_starts[options <= costs[end]], end)
    edges = [len(vectors)]
    while edges[-1]:
        edges.append(int(starts[edges[-1]]))
    return edges[::-1]


def _look(store: Store, row: FrameRow) -> Floats:
    [stored] = store.encodings.read([row.record])
    return Things.of(stored).look if stored else np.zeros(SIGNATURE_BITS, np.float32)


def _event(rows: Sequence[FrameRow], key: FrameRow) -> Event:
    located = next((row for row in (key, *rows) if row.latitude is not None), key)
    return Event(
        id=rows[0].id,
        start=cast(datetime, from_micros(rows[0].taken_at)),
        end=cast(datetime, from_micros(rows[-1].taken_at)),
        frames=len(rows),
        key_frame=key.id,
        town=town_at(located.latitude, located.longitude),
    )
