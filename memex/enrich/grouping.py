"""Gives each new face to a person. A face that has one is never moved, so the user's corrections hold."""

import numpy as np
from sqlalchemy import Connection, bindparam, select

from memex.arrays import Floats
from memex.catalog.enrichment import faces, groups
from memex.catalog.frames import FrameRow
from memex.core import Core
from memex.enrich.faces import SAME_PERSON
from memex.enrich.neighbours import nearest
from memex.enrich.vectors import unit_vectors
from memex.index.inverted import Snapshot
from memex.index.kinds import FACE
from memex.options import Filter

_PAGE = 32
_NEIGHBOURS = 48
_CONTENDERS = 3
_WITNESSES = 24
# To the person's faces on average. One close face alone would chain strangers together.
_FITS_IN = 0.94
_UNGROUPED = select(faces).where(faces.c.person.is_(None)).order_by(faces.c.frame.desc()).limit(_PAGE)
_WITNESSES_OF = select(faces.c.vector).where(faces.c.person == bindparam("person")).limit(_WITNESSES)


def group_new_faces(core: Core) -> None:
    while True:
        with core.store.database.reading() as connection:
            if not connection.execute(_UNGROUPED).first():
                return
        with core.store.writing() as connection:
            snapshot = core.index.snapshot()
            for face in connection.execute(_UNGROUPED).all():
                person = _person_of(snapshot, connection, face)
                if person is None:
                    person = connection.scalar(groups.insert().values(kind="person").returning(groups.c.id))
                connection.execute(faces.update().where(faces.c.id == face.id), {"person": person})


def _person_of(snapshot: Snapshot, connection: Connection, face: FrameRow) -> int | None:
    [vector] = unit_vectors([face.vector])
    rows = nearest(snapshot, connection, FACE, np.frombuffer(face.signature, np.uint8), Filter(), _NEIGHBOURS)
    beside = set(connection.scalars(select(faces.c.person).where(faces.c.frame == face.frame)))
    rows = [row for row in rows if row.person is not None and row.person not in beside]
    if not rows:
        return None
    cosines = unit_vectors(row.vector for row in rows) @ vector
    close = dict.fromkeys(rows[at].person for at in np.argsort(-cosines) if cosines[at] >= SAME_PERSON)
    fits = {person: _fit(connection, person, vector) for person in list(close)[:_CONTENDERS]}
    return max((person for person in fits if fits[person] >= _FITS_IN), key=fits.__getitem__, default=None)


def _fit(connection: Connection, person: int, vector: Floats) -> float:
    return float(np.mean(unit_vectors(connection.scalars(_WITNESSES_OF, {"person": person})) @ vector))
