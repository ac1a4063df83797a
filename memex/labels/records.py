"""Labels in the catalog: their names, their examples, and the frames that the user said are not theirs."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, select, true

from memex.catalog.database import among, write_setting
from memex.catalog.frames import label_id
from memex.catalog.schema import frames, labelled, labels, settings
from memex.errors import InputError, NotFoundError

_LONGEST_NAME = 100


@dataclass(frozen=True)
class Label:
    id: int
    name: str
    frames: int  # examples included
    examples: int
    cover: int  # the id of its first example


@dataclass(frozen=True)
class FrameLabel:
    id: int
    name: str
    example: bool  # taught, not inferred


def checked_name(name: str) -> str:
    name = name.strip()
    if not 1 <= len(name) <= _LONGEST_NAME or not name.replace("\u200d", "").isprintable():
        raise InputError(f"A label's name is 1 to {_LONGEST_NAME} printable characters, not {name[:120]!r}.")
    return name


def find(connection: Connection, label: int | str) -> int:
    """The id of the label with this id or name."""
    if isinstance(label, str):
        return label_id(connection, checked_name(label))
    if connection.scalar(select(labels.c.id).where(among(labels.c.id, [label]))) is None:
        raise NotFoundError(f"There is no label {label}.")
    return label


def named(connection: Connection, name: str) -> int | None:
    found: int | None = connection.scalar(select(labels.c.id).where(labels.c.name == name))
    return found


def summaries(connection: Connection, wanted: ColumnElement[bool] | None = None) -> list[Label]:
    """By name. A label whose examples were all forgotten is as good as gone."""
    examples = func.count().filter(labelled.c.example)
    cover = func.min(labelled.c.frame).filter(labelled.c.example)
    query = select(labels.c.id, labels.c.name, func.count(), examples, cover).join(labelled)
    query = query.where(true() if wanted is None else wanted).group_by(labels.c.id).having(examples > 0)
    return [Label(*row) for row in connection.execute(query.order_by(labels.c.name))]


def of_frame(connection: Connection, frame: int) -> list[FrameLabel]:
    query = select(labels.c.id, labels.c.name, labelled.c.example).join(labelled)
    rows = connection.execute(query.where(labelled.c.frame == frame).order_by(labels.c.name))
    return [FrameLabel(*row) for row in rows]


def examples_of(connection: Connection, label: int) -> list[int]:
    query = select(labelled.c.frame).filter_by(label=label, example=True).order_by(labelled.c.frame)
    return list(connection.scalars(query))


def add_examples(connection: Connection, label: int, ids: Collection[int]) -> None:
    if ids:
        rows = [{"label": label, "frame": frame, "example": True} for frame in ids]
        connection.execute(labelled.insert().prefix_with("OR REPLACE"), rows)
    set_refused(connection, label, {*refused_of(connection, label)} - {*ids})


def refused_of(connection: Connection, label: int) -> list[int]:
    """Those that are still in the library."""
    stored = connection.scalar(select(settings.c.value).filter_by(key=_refusals_key(label)))
    wanted = among(frames.c.id, json.loads(stored or "[]"))
    return list(connection.scalars(select(frames.c.id).where(wanted).order_by(frames.c.id)))


def set_refused(connection: Connection, label: int, ids: Collection[int]) -> None:
    write_setting(connection, _refusals_key(label), json.dumps(sorted(ids)))


def remove(connection: Connection, label: int) -> None:
    connection.execute(labels.delete().filter_by(id=label))
    connection.execute(settings.delete().filter_by(key=_refusals_key(label)))


def _refusals_key(label: int) -> str:
    return f"label {label} refused"
