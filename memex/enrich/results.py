"""What enrichment answers with. The command line and the API print these as they are."""

from dataclasses import dataclass, field
from datetime import datetime

from memex.options import Box
from memex.results import Skipped


@dataclass(frozen=True)
class Coverage:
    enabled: bool
    done: int
    total: int


@dataclass
class EnrichReport:
    people: int = 0  # frames that the stage finished in this run, as are the next three
    text: int = 0
    ocr: int = 0
    places: int = 0
    faces: int = 0
    readings: int = 0  # frames that hold text
    blank: int = 0  # frames that were not worth opening
    reused: int = 0  # frames that took a result from their neighbour
    unread: int = 0  # frames that are left for the next run
    skipped: list[Skipped] = field(default_factory=list)  # the first of their files
    seconds: float = 0.0


@dataclass(frozen=True)
class Event:
    id: int  # that of its first frame
    start: datetime
    end: datetime
    frames: int
    key_frame: int
    town: str | None


@dataclass(frozen=True)
class Stay:
    """A visit to a place, or a meeting with a person."""

    start: datetime | None
    end: datetime | None
    frames: int
    key_frame: int


@dataclass(frozen=True)
class Face:
    id: int
    frame: int
    box: Box


@dataclass(frozen=True, kw_only=True)
class Group:
    id: int
    name: str | None
    visit_count: int
    seconds: float
    last_seen: datetime | None
    visits: list[Stay] | None = None  # newest first; not in a listing


@dataclass(frozen=True, kw_only=True)
class Person(Group):
    faces: int
    cover: int  # a face
    hidden: bool
    face_list: list[Face] | None = None  # not in a listing


@dataclass(frozen=True, kw_only=True)
class Place(Group):
    frames: int
    cover: int  # a frame
    town: str | None
