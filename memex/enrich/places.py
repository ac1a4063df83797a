"""`library.places`: the views that recur, with their names and visits."""

from typing import Any, Unpack

from sqlalchemy import Connection, bindparam, select, true

from memex.catalog.enrichment import groups
from memex.catalog.frames import FrameRow
from memex.catalog.schema import frames
from memex.enrich.coverage import coverage
from memex.enrich.groups import Groups
from memex.enrich.placing import place_new_frames
from memex.enrich.results import Place
from memex.enrich.towns import town_at
from memex.options import Filter, Filters
from memex.progress import silent

_QUICK_LIBRARY = 3000  # frames, whose places are found in a few seconds
_LEAST_FRAMES = 5
_POSITION = select(frames.c.latitude, frames.c.longitude).where(frames.c.id == bindparam("frame"))


class Places(Groups[Place]):
    kind = "place"

    def list(self, *, limit: int = 200, **filters: Unpack[Filters]) -> list[Place]:
        """Those that are named, visited twice, or stayed at. A large library needs `enrich` first."""
        wanted = Filter.parse(**filters)
        with self._store.database.reading() as connection:
            covered = coverage(connection, ["places"])["places"]
        if covered.done < covered.total <= _QUICK_LIBRARY:
            place_new_frames(self._core, Filter(), silent)
        stayed = (groups.c.visits == 1) & (groups.c.members >= _LEAST_FRAMES)
        return self._list(wanted, limit, true(), [groups.c.visits > 1, stayed])

    def get(self, which: int | str, *, limit: int = 200, **filters: Unpack[Filters]) -> Place:
        """With its newest `limit` visits that pass the filters."""
        return self._get(which, Filter.parse(**filters), limit)

    def _show(self, connection: Connection, row: FrameRow, **shared: Any) -> Place:
        position = connection.execute(_POSITION, {"frame": row.cover}).first()
        return Place(
            frames=row.members, cover=row.cover, town=town_at(*position) if position else None, **shared
        )
