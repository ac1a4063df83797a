"""Stores each person's and place's visits and totals, so that showing one never reads all its frames."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Select, bindparam, exists, select

from memex.catalog.database import among
from memex.catalog.enrichment import MEMBERSHIP, GroupKind, faces, groups, placed, visits
from memex.catalog.frames import FrameRow
from memex.catalog.schema import frames
from memex.catalog.times import MINUTE, UNDATED
from memex.storage.store import Store

_PAGE = 1000
_LONGEST_ABSENCE = 10 * MINUTE
_STALE = select(groups.c.id).where(groups.c.stale, groups.c.kind == bindparam("kind")).limit(_PAGE)
# What a group's cover is, and what makes a good one. A place's cover gives it its town.
_COVERS = {
    "person": (faces.c.id, faces.c.quality),
    "place": (frames.c.id, frames.c.latitude.is_not(None)),
}


def members(kind: GroupKind) -> Select[*tuple[Any, ...]]:
    """Each group's frames in order of time."""
    owner, (cover, merit) = MEMBERSHIP[kind], _COVERS[kind]
    columns = (frames.c.id, frames.c.instant, frames.c.taken_at, cover.label("cover"), merit.label("merit"))
    return (
        select(owner, *columns).join_from(owner.table, frames).order_by(owner, frames.c.instant, frames.c.id)
    )


def visits_among(rows: Iterable[FrameRow]) -> list[dict[str, Any]]:
    """One group's `members` as rows of `visits`. An undated frame is a visit of its own."""
    runs: list[list[FrameRow]] = []
    last_frame, last_instant = None, -UNDATED
    for row in rows:
        _, frame, instant, *_ = row
        if frame == last_frame:
            continue
        if instant == UNDATED or instant - last_instant > _LONGEST_ABSENCE:
            runs.append([])
        runs[-1].append(row)
        last_frame, last_instant = frame, instant
    return [
        {
            "owner": run[0][0],
            "start": run[0].taken_at,
            "end": run[-1].taken_at,
            "frames": len(run),
            "key_frame": run[len(run) // 2].id,
        }
        for run in runs
    ]


def refresh(store: Store) -> None:
    for kind in MEMBERSHIP:
        with store.database.reading() as connection:
            stale = connection.scalars(_STALE, {"kind": kind}).all()
        while stale:
            with store.writing() as connection:
                _summarise(connection, kind, stale)
                stale = connection.scalars(_STALE, {"kind": kind}).all()


def _summarise(connection: Connection, kind: GroupKind, ids: Sequence[int]) -> None:
    owner = MEMBERSHIP[kind]
    connection.execute(groups.delete().where(among(groups.c.id, ids), ~exists().where(owner == groups.c.id)))
    connection.execute(visits.delete().where(among(visits.c.owner, ids)))
    stays, totals = [], []
    for number, grouped in groupby(
        connection.execute(members(kind).where(among(owner, ids))), lambda r: r[0]
    ):
        rows = list(grouped)
        own = visits_among(rows)
        dated = [stay for stay in own if stay["start"] is not None]
        middle = len(rows) // 2
        stays += own
        totals.append(
            {
                "number": number,
                "members": len(rows),
                "visits": len(own),
                "seconds": sum(max(0, stay["end"] - stay["start"]) for stay in dated) / 1e6,
                "last_seen": dated[-1]["end"] if dated else None,
                "cover": max(rows[middle:] + rows[:middle], key=lambda row: row[5]).cover,
            }
        )
    if totals:
        connection.execute(visits.insert(), stays)
        connection.execute(
            groups.update().where(groups.c.id == bindparam("number")).values(stale=False), totals
        )
    if kind == "place":
        _replace_lost_views(connection, ids)


def _replace_lost_views(connection: Connection, ids: Sequence[int]) -> None:
    """A place whose views were all forgotten could gain no more frames."""
    others = placed.alias()
    has_view = exists().where(others.c.place == groups.c.id, others.c.view)
    covers = select(groups.c.cover).where(among(groups.c.id, ids), ~has_view)
    connection.execute(placed.update().where(placed.c.frame.in_(covers)).values(view=True))
