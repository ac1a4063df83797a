"""`library.people`: the groups of faces, and what the user does with them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from sqlalchemy import ColumnElement, Connection, select, true

from memex.catalog.database import among
from memex.catalog.enrichment import examined, faces, group_id, groups
from memex.catalog.frames import FrameRow, passes, rows_by_id
from memex.catalog.schema import erasures, frames
from memex.enrich.coverage import switch
from memex.enrich.faces import LONGEST_SIDE
from memex.enrich.groups import Groups
from memex.enrich.results import Face, Person
from memex.errors import InputError, NotFoundError
from memex.index.kinds import FACE
from memex.ingest.erasure import finish_erasures
from memex.keeping.reindex import rebuild
from memex.options import Box, Filter, Filters
from memex.progress import silent
from memex.vision.features import crop, fit_within
from memex.vision.thumbnails import compress

_PORTRAIT_SIDE = 160
_MARGIN = 0.3


def box_of(face: FrameRow) -> Box:
    return Box(face.left, face.top, face.right, face.bottom).rounded()


class People(Groups[Person]):
    kind = "person"

    def list(self, *, hidden: bool = False, limit: int = 200, **filters: Unpack[Filters]) -> list[Person]:
        """With `hidden`, also the people that were hidden."""
        return self._list(Filter.parse(**filters), limit, true() if hidden else ~groups.c.hidden, [true()])

    def get(self, which: int | str, *, limit: int = 200, **filters: Unpack[Filters]) -> Person:
        """With the newest `limit` visits, and faces, that pass the filters."""
        return self._get(which, Filter.parse(**filters), limit)

    def hide(self, which: int | str, hidden: bool = True) -> Person:
        with self._store.writing() as connection:
            number = group_id(connection, self.kind, which)
            connection.execute(groups.update().filter_by(id=number).values(hidden=hidden))
        return self._after_change(number)

    def split(self, which: int | str, face_ids: Sequence[int]) -> Person:
        """Make these faces a person of their own, and return that person."""
        with self._store.writing() as connection:
            number = group_id(connection, self.kind, which)
            own = select(faces.c.id).where(faces.c.person == number)
            chosen = among(faces.c.id, face_ids)
            if foreign := set(face_ids) - set(connection.scalars(own.where(chosen))):
                raise NotFoundError(f"Person {number} has no face {min(foreign)}.")
            if not face_ids or not connection.execute(own.where(~chosen)).first():
                raise InputError("Give some of the person's faces to split off, but not all.")
            new = connection.execute(
                groups.insert().values(kind=self.kind).returning(groups.c.id)
            ).scalar_one()
            connection.execute(faces.update().where(chosen).values(person=new))
        return self._after_change(new)

    def forget(self, which: int | str) -> int:
        """Erase a person's name and face data. The frames stay. Returns how many faces were erased."""
        with self._store.upkeep_lock.held():
            with self._store.writing() as connection:
                number = group_id(connection, self.kind, which)
                erased = _erase(connection, faces.c.person == number, groups.c.id == number)
            self._wipe()
        return erased

    def turn_off(self) -> int:
        """Erase everybody, and look for no more faces. Returns how many were erased."""
        with self._store.upkeep_lock.held():
            with self._store.writing() as connection:
                switch(connection, "people", on=False)
                connection.execute(examined["people"].delete())
                erased = _erase(connection, true(), groups.c.kind == self.kind)
            self._wipe()
        return erased

    def thumbnail(self, face_id: int) -> bytes:
        """A WebP portrait. It is cut from the frame when asked for, and never stored."""
        with self._store.database.reading() as connection:
            face = connection.execute(select(faces).where(among(faces.c.id, [face_id]))).first()
            if face is None:
                raise NotFoundError(f"There is no face {face_id}.")
            [frame] = rows_by_id(connection, [face.frame])
        left, top, right, bottom = box_of(face)
        across, down = _MARGIN * (right - left), _MARGIN * (bottom - top)
        region = Box(max(0, left - across), max(0, top - down), min(1, right + across), min(1, bottom + down))
        side = min(LONGEST_SIDE, round(_PORTRAIT_SIDE / min(right - left, bottom - top)))
        return compress(fit_within(crop(self._core.picture(frame, side), region), _PORTRAIT_SIDE), quality=80)

    def _wipe(self) -> None:
        # Not only their entries go: the vocabulary's centres are averages of faces too.
        rebuild(self._core.index, FACE, silent)
        finish_erasures(self._core.index)

    def _get(self, which: int | str, wanted: Filter, limit: int) -> Person:
        person = super()._get(which, wanted, limit)
        with self._store.database.reading() as connection:
            own = select(faces).join(frames).where(faces.c.person == person.id, passes(connection, wanted))
            rows = connection.execute(own.order_by(faces.c.frame.desc()).limit(limit))
            return replace(person, face_list=[Face(row.id, row.frame, box_of(row)) for row in rows])

    def _show(self, connection: Connection, row: FrameRow, **shared: Any) -> Person:
        return Person(faces=row.members, cover=row.cover, hidden=row.hidden, **shared)


def _erase(
    connection: Connection, which_faces: ColumnElement[bool], which_people: ColumnElement[bool]
) -> int:
    erased = connection.execute(faces.delete().where(which_faces)).rowcount
    connection.execute(groups.delete().where(which_people))
    connection.execute(erasures.insert(), {"record": None})  # asks for the catalog and its log to be scrubbed
    return erased
