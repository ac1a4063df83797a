"""What people and places have in common: listing, visits, names and merging."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from memex.catalog.enrichment import MEMBERSHIP, GroupKind, group_id, groups, visits
from memex.catalog.frames import FrameRow, passes
from memex.catalog.schema import frames
from memex.catalog.times import from_micros
from memex.core import Core
from memex.enrich.results import Group, Stay
from memex.enrich.summaries import members, refresh, visits_among
from memex.errors import InputError
from memex.options import Filter

MOST_LISTED = 10_000
_LONGEST_NAME = 100


def checked_limit(limit: int) -> int:
    if not 1 <= limit <= MOST_LISTED:
        raise InputError(f"The limit must be from 1 to {MOST_LISTED:,}, not {limit}.")
    return limit


class Groups[Shown: Group](ABC):
    """Wherever a method takes `which`, that is an id or a name."""

    kind: GroupKind

    def __init__(self, core: Core) -> None:
        self._core, self._store, self._owner = core, core.store, MEMBERSHIP[self.kind]

    @abstractmethod
    def _show(self, connection: Connection, row: FrameRow, **shared: Any) -> Shown:
        """Add what is particular to the kind."""

    def _shown(self, connection: Connection, row: FrameRow, stays: list[Stay] | None = None) -> Shown:
        totals = {"visit_count": row.visits, "seconds": row.seconds, "last_seen": from_micros(row.last_seen)}
        return self._show(connection, row, id=row.id, name=row.name, visits=stays, **totals)

    def _list(
        self, wanted: Filter, limit: int, listed: ColumnElement[bool], unnamed: Sequence[ColumnElement[bool]]
    ) -> list[Shown]:
        """The named ones first, then those that meet one of `unnamed`; the most visited first within each."""
        checked_limit(limit)
        refresh(self._store)
        with self._store.database.reading() as connection:
            query = select(groups).where(listed, groups.c.cover.is_not(None)).limit(limit)
            if wanted:
                seen = select(self._owner).join(frames).where(passes(connection, wanted))
                query = query.where(groups.c.id.in_(seen))
            # A range of names, and a kind that no index can serve, lead SQLite to the short index of names.
            named = query.where(groups.c.name > "", groups.c.kind.concat("") == self.kind)
            rows = sorted(connection.execute(named), key=lambda row: (-row.visits, -row.members))
            query = query.where(groups.c.kind == self.kind, groups.c.name.is_(None))
            for condition in unnamed:
                rows += connection.execute(
                    query.where(condition).order_by(groups.c.visits.desc(), groups.c.members.desc())
                )
            return [self._shown(connection, row) for row in rows[:limit]]

    def _get(self, which: int | str, wanted: Filter, limit: int) -> Shown:
        checked_limit(limit)
        refresh(self._store)
        with self._store.database.reading() as connection:
            number = group_id(connection, self.kind, which)
            stays: Sequence[Any]
            if wanted:
                kept = members(self.kind).where(self._owner == number, passes(connection, wanted))
                stays = visits_among(connection.execute(kept))[::-1][:limit]
            else:
                stored = select(visits).where(visits.c.owner == number).order_by(visits.c.id.desc())
                stays = connection.execute(stored.limit(limit)).mappings().all()
            history = [
                Stay(from_micros(s["start"]), from_micros(s["end"]), s["frames"], s["key_frame"])
                for s in stays
            ]
            return self._shown(
                connection, connection.execute(select(groups).filter_by(id=number)).one(), history
            )

    def _after_change(self, number: int) -> Shown:
        return self._get(number, Filter(), 200)

    def rename(self, which: int | str, name: str | None) -> Shown:
        """An empty name, or None, takes the name away."""
        name = " ".join((name or "").split()) or None
        if name and (
            name.isdecimal()
            or len(name) > _LONGEST_NAME
            or name != name.encode(errors="replace").decode()
            or "\0" in name
        ):
            raise InputError(f"A name is text of at most {_LONGEST_NAME} characters, and is not a number.")
        with self._store.writing() as connection:
            number = group_id(connection, self.kind, which)
            others = select(groups.c.id).where(
                groups.c.name == name, groups.c.kind == self.kind, groups.c.id != number
            )
            if name and (other := connection.scalar(others)):
                raise InputError(
                    f"The name {name!r} belongs to {self.kind} {other}. Merge the two if they are one."
                )
            connection.execute(groups.update().filter_by(id=number).values(name=name))
        return self._after_change(number)

    def merge(self, which: int | str, other: int | str) -> Shown:
        """`other` becomes part of `which`, which takes its name if it has none."""
        with self._store.writing() as connection:
            kept, absorbed = (group_id(connection, self.kind, each) for each in (which, other))
            if kept == absorbed:
                raise InputError(f"A {self.kind} cannot be merged with itself.")
            connection.execute(
                self._owner.table.update().where(self._owner == absorbed).values({self._owner: kept})
            )
            name = connection.scalar(groups.delete().filter_by(id=absorbed).returning(groups.c.name))
            connection.execute(groups.update().filter_by(id=kept, name=None).values(name=name))
        return self._after_change(kept)
