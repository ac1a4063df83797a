"""Keeps the inferred labels abreast of the examples and the log, a batch and a transaction at a time."""

import json
from dataclasses import asdict, dataclass, replace

from sqlalchemy import Connection, func, select

from memex.catalog.database import among, read_settings, write_setting
from memex.catalog.schema import frames, labelled, settings
from memex.labels import records
from memex.labels.lessons import Learned, Lesson, digest_of, read_lessons, read_sample
from memex.progress import Progress
from memex.storage.store import Store

_BATCH = 1024
_MARK = "labels"
# A young log is labelled afresh each time that it doubles, since what is usual in it is still changing.
_YOUNG = 10_000


@dataclass(frozen=True)
class _Mark:
    """How far the labelling has come. Any process can go on from here."""

    lessons: str = ""
    frames: int = 0  # in the log when it began
    record: int = 0  # the last that is done


def start_over(connection: Connection) -> None:
    connection.execute(settings.delete().filter_by(key=_MARK))


class Inference:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._learned: Learned | None = None

    def catch_up(self, progress: Progress) -> None:
        done = 0
        while True:
            with self._store.database.reading() as connection:
                lessons, mark = read_lessons(connection), _read_mark(connection)
                if not lessons or mark.lessons != digest_of(lessons):
                    self._learned = None
                if not lessons:
                    return
                newer = frames.c.record > mark.record
                due = connection.scalar(select(func.count()).where(newer)) or 0
                if not due and mark.lessons == digest_of(lessons):
                    return
                young = mark.frames < _YOUNG and _count(connection) >= 2 * mark.frames
                query = select(frames.c.record, frames.c.id, frames.c.blank).where(newer)
                rows = connection.execute(query.order_by(frames.c.record).limit(_BATCH)).all()
            if young or mark.lessons != digest_of(lessons):
                self._begin()
                continue
            progress("Labelling", done, done + due)
            ids = {row.record: row.id for row in rows}
            found = self._learn(lessons).labels_of([row.record for row in rows if not row.blank])
            with self._store.writing() as connection:
                if (read_lessons(connection), _read_mark(connection)) != (lessons, mark):
                    continue  # another writer came between
                _replace(connection, ids, found)
                _write_mark(connection, replace(mark, record=rows[-1].record))
            done += len(rows)

    def recheck(self, label: int) -> None:
        """After a refusal, which can only take frames from a label, look at those frames alone."""
        members = select(frames.c.record, frames.c.id).join(labelled)
        members = members.where(labelled.c.label == label, ~labelled.c.example).order_by(labelled.c.frame)
        last = 0
        while True:
            with self._store.database.reading() as connection:
                lessons = read_lessons(connection)
                rows = connection.execute(members.where(labelled.c.frame > last).limit(_BATCH)).all()
            if not rows:
                return
            found, last = self._learn(lessons).labels_of([row.record for row in rows]), rows[-1].id
            lost = among(labelled.c.frame, (row.id for row in rows if (label, row.record) not in found))
            with self._store.writing() as connection:
                connection.execute(labelled.delete().where(lost).filter_by(label=label, example=False))

    def _begin(self) -> None:
        with self._store.writing() as connection:
            for lesson in read_lessons(connection):
                if not lesson.examples:
                    records.remove(connection, lesson.label)
            _write_mark(connection, _Mark(digest_of(read_lessons(connection)), _count(connection)))

    def _learn(self, lessons: tuple[Lesson, ...]) -> Learned:
        with self._store.database.reading() as connection:
            sample = read_sample(connection, _count(connection))
        learned = self._learned
        if learned is None or (learned.lessons, learned.sample) != (lessons, sample):
            learned = self._learned = Learned.of(self._store.encodings, lessons, sample)
        return learned


def _replace(connection: Connection, ids: dict[int, int], found: set[tuple[int, int]]) -> None:
    connection.execute(labelled.delete().where(among(labelled.c.frame, ids.values()), ~labelled.c.example))
    still_here = set(connection.scalars(select(frames.c.record).where(among(frames.c.record, ids))))
    rows = [{"label": label, "frame": ids[record]} for label, record in found if record in still_here]
    if rows:
        connection.execute(labelled.insert().prefix_with("OR IGNORE").values(example=False), rows)


def _count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(frames)) or 0


def _read_mark(connection: Connection) -> _Mark:
    return _Mark(**json.loads(read_settings(connection).get(_MARK, "{}")))


def _write_mark(connection: Connection, mark: _Mark) -> None:
    write_setting(connection, _MARK, json.dumps(asdict(mark)))
