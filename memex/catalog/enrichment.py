"""The tables that enrichment fills, the filters on them, and their part in forgetting."""

from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    column,
    exists,
    select,
    table,
    text,
)

from memex.catalog.database import among
from memex.catalog.schema import frames, metadata
from memex.errors import NotFoundError
from memex.options import Filter

type Stage = Literal["people", "text", "ocr", "places"]
type GroupKind = Literal["person", "place"]

_SMALL_GROUP = 5000


def _frame(*, key: bool = False) -> Column[int]:
    return Column(
        "frame", ForeignKey("frames.id", ondelete="CASCADE"), primary_key=key, nullable=False, index=not key
    )


# The frames that a stage is done with. A table each, since SQLite counts a whole table without reading it.
examined: dict[Stage, Table] = {
    stage: Table(f"examined_{stage}", metadata, _frame(key=True)) for stage in get_args(Stage.__value__)
}

# A person or a place. What follows `stale` sums up its frames; triggers set `stale` when those change.
groups = Table(
    "groups",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Text(collation="NOCASE")),
    Column("hidden", Boolean, nullable=False, default=False),
    Column("stale", Boolean, nullable=False, default=True),
    Column("members", Integer, nullable=False, default=0),
    Column("visits", Integer, nullable=False, default=0),
    Column("seconds", Float, nullable=False, default=0),
    Column("last_seen", Integer),
    Column("cover", Integer),  # a face of a person, a frame of a place
    Index("ix_groups_name", "name", "kind", unique=True, sqlite_where=text("name IS NOT NULL")),
    Index("ix_groups_stale", "kind", sqlite_where=text("stale = 1")),
    Index("ix_groups_visits", "kind", "visits", "members"),
    sqlite_autoincrement=True,
)

visits = Table(
    "visits",
    metadata,
    Column("id", Integer, primary_key=True),  # in order of time within a group
    Column("owner", ForeignKey("groups.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("start", Integer),
    Column("end", Integer),
    Column("frames", Integer, nullable=False),
    Column("key_frame", Integer, nullable=False),
)

faces = Table(
    "faces",
    metadata,
    Column("id", Integer, primary_key=True),
    _frame(),
    Column("person", ForeignKey("groups.id", ondelete="CASCADE")),  # None until it is grouped
    *(Column(side, Float, nullable=False) for side in ("left", "top", "right", "bottom")),
    Column("quality", Float, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Column("signature", LargeBinary, nullable=False),
    Index("ix_faces_person", "person", "frame"),
    sqlite_autoincrement=True,
)

descriptions = Table(
    "descriptions",
    metadata,
    _frame(key=True),
    Column("vector", LargeBinary, nullable=False),
    Column("signature", LargeBinary, nullable=False),
)

placed = Table(
    "placed",
    metadata,
    _frame(key=True),
    Column("place", ForeignKey("groups.id", ondelete="CASCADE"), nullable=False),
    Column("view", Boolean, nullable=False),  # new frames are compared with this one
    Index("ix_placed_place", "place", "view"),
)

# FTS5, which `metadata` cannot describe. Its rowid is the frame. The lines are in `text`, or in `repeated`
# where a neighbour has the same words, and `boxes` says where each lies.
readings = table(
    "readings", *(column(name, Text) for name in ("text", "repeated", "boxes", "readings")), column("rowid")
)

EMBEDDED = {
    "face": faces,
    "description": descriptions,
}  # by the kind of the index that holds their signatures
MEMBERSHIP: dict[GroupKind, Column[int]] = {"person": faces.c.person, "place": placed.c.place}


def group_id(connection: Connection, kind: GroupKind, which: int | str) -> int:
    """`which` is an id or a name. No name is a number."""
    given = str(which).strip().encode(errors="replace").decode()
    matches = groups.c.id == int(given) if given.isdecimal() and len(given) < 19 else groups.c.name == given
    found = connection.scalar(select(groups.c.id).where(matches, groups.c.kind == kind))
    if found is None:
        raise NotFoundError(f"There is no {kind} {which!r}.")
    return int(found)


def conditions(connection: Connection, wanted: Filter) -> Iterator[ColumnElement[bool]]:
    """The filters that enrichment adds, as conditions on `frames`."""
    if wanted.person is not None:
        yield _in_group(connection, "person", wanted.person)
    if wanted.place is not None:
        yield _in_group(connection, "place", wanted.place)


def _in_group(connection: Connection, kind: GroupKind, which: int | str) -> ColumnElement[bool]:
    number, owner = group_id(connection, kind, which), MEMBERSHIP[kind]
    members = select(owner.table.c.frame).where(owner == number).correlate(None)
    # A small group is cheaper to list than to look up frame by frame, and a large one the other way round.
    if connection.scalar(members.offset(_SMALL_GROUP).limit(1)) is None:
        return frames.c.id.in_(members)
    return exists().where(owner == number, owner.table.c.frame == frames.c.id).correlate(frames)


def forget(connection: Connection, frame_ids: Iterable[int]) -> None:
    """Remove all that was derived from these frames."""
    ids = list(frame_ids)
    for derived in (*examined.values(), faces, descriptions, placed):
        connection.execute(derived.delete().where(among(derived.c.frame, ids)))
    if connection.execute(readings.delete().where(among(readings.c.rowid, ids))).rowcount:
        # FTS5 only notes a deletion: the words stay in its segments until those are merged.
        connection.execute(readings.insert().values(readings="optimize"))
    _drop_stale(connection)


def _drop_stale(connection: Connection) -> None:
    """Remove the groups that lost their last frame, and the times of those that lost any."""
    for kind, owner in MEMBERSHIP.items():
        stale = (groups.c.kind == kind) & groups.c.stale
        connection.execute(groups.delete().where(stale, ~exists().where(owner == groups.c.id)))
        connection.execute(visits.delete().where(visits.c.owner.in_(select(groups.c.id).where(stale))))
        connection.execute(groups.update().where(stale).values(last_seen=None))
