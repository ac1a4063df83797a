"""Gathers what the labeller learns from. It is read anew from frames that exist, and is never stored."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, select

from memex.arrays import Bits, Flags
from memex.catalog.database import among
from memex.catalog.schema import frames, labels
from memex.labels.bayes import Labeller, Taught
from memex.labels.records import examples_of, refused_of
from memex.storage.pack import Pack
from memex.vision.encoding import PATCH_BYTES, Encoding
from memex.vision.grid import PATCHES

_MOST_FRAMES = 200  # of a label's examples, and of its refusals
_SAMPLE = 200  # up to twice as many frames stand for the log


@dataclass(frozen=True)
class Lesson:
    """Frames are known by their records, which change when their pictures do."""

    label: int
    examples: tuple[int, ...]
    refused: tuple[int, ...]


def read_lessons(connection: Connection) -> tuple[Lesson, ...]:
    def records(ids: list[int]) -> tuple[int, ...]:
        query = select(frames.c.record).where(among(frames.c.id, ids)).order_by(frames.c.record)
        return tuple(connection.scalars(query))

    return tuple(
        Lesson(label, records(examples_of(connection, label)), records(refused_of(connection, label)))
        for label in connection.scalars(select(labels.c.id).order_by(labels.c.id)).all()
    )


def digest_of(lessons: Sequence[Lesson]) -> str:
    return hashlib.sha256(repr([(lesson.label, lesson.examples) for lesson in lessons]).encode()).hexdigest()


def read_sample(connection: Connection, count: int) -> tuple[int, ...]:
    """Records from all over a log of `count` frames. Most new frames leave the sample as it is."""
    stride = 2 ** (max(count // _SAMPLE, 1).bit_length() - 1)
    query = select(frames.c.record).where(frames.c.id % stride == 0).order_by(frames.c.record)
    return tuple(connection.scalars(query.limit(4 * _SAMPLE)))


def read_patches(encodings: Pack, records: Sequence[int]) -> tuple[Bits, Flags]:
    """The signatures of the records that are whole, and which those are."""
    stored = encodings.read(records)
    patches = np.array([Encoding.from_bytes(raw).patches for raw in stored if raw], np.uint8)
    return patches.reshape(-1, PATCHES, PATCH_BYTES), np.array([bool(raw) for raw in stored], bool)


@dataclass(frozen=True)
class Learned:
    encodings: Pack
    lessons: tuple[Lesson, ...]
    sample: tuple[int, ...]
    taught: list[Lesson]  # those with an example that could be read
    labeller: Labeller | None

    @classmethod
    def of(cls, encodings: Pack, lessons: tuple[Lesson, ...], sample: tuple[int, ...]) -> Learned:
        def some(records: tuple[int, ...]) -> Bits:
            return read_patches(encodings, records[:: 1 + len(records) // _MOST_FRAMES])[0]

        read = {lesson: Taught(some(lesson.examples), some(lesson.refused)) for lesson in lessons}
        taught = [lesson for lesson in lessons if len(read[lesson].examples)]
        if not taught:
            return cls(encodings, lessons, sample, [], None)
        # By teaching one frame under two labels, the user shows that a frame can have both.
        shown = [set(lesson.examples) for lesson in taught]
        rivals = np.array([[one.isdisjoint(other) for other in shown] for one in shown])
        others, _ = read_patches(encodings, sorted(set(sample).difference(*shown)))
        labeller = Labeller([read[lesson] for lesson in taught], others, rivals)
        return cls(encodings, lessons, sample, taught, labeller)

    def labels_of(self, records: Sequence[int]) -> set[tuple[int, int]]:
        """Pairs of a label and a record."""
        patches, whole = read_patches(self.encodings, records)
        if self.labeller is None or not len(patches):
            return set()
        marks, readable = self.labeller.label(patches), np.array(records)[whole]
        return {
            (lesson.label, record)
            for lesson, marked in zip(self.taught, marks.T, strict=True)
            for record in np.setdiff1d(readable[marked], lesson.refused).tolist()
        }
