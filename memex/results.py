"""What a library answers with. The command line and the API print these as they are."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from memex.options import Box


@dataclass(frozen=True, kw_only=True)
class Frame:
    id: int
    path: Path
    position: float | None  # seconds into a video; None for a photo
    taken_at: datetime | None  # the wall clock where it was taken
    utc_offset: str | None
    time_source: str | None
    width: int
    height: int
    latitude: float | None
    longitude: float | None
    note: str | None
    blank: bool  # pocket, darkness, sky: kept, but never a hit
    novelty: float  # 0 when all of it had been seen before, up to 1


@dataclass(frozen=True)
class Visit:
    start: datetime | None
    end: datetime | None
    frames: int


@dataclass(frozen=True)
class Match:
    """A part of the query and the part of the hit that it matched."""

    query: Box
    hit: Box
    strength: float


@dataclass(frozen=True, kw_only=True)
class Hit(Frame):
    score: float  # from 0 to 1; confident from 0.5
    confident: bool
    box: Box | None
    evidence: str  # what earned the score: "view", "object", "print"...
    snippet: str | None = None  # the words that matched, where text earned it
    visit: Visit | None = None
    matches: list[Match] | None = None  # only when asked to explain


class Hits(list[Hit]):
    """Hits, best first, with a `note` where the user should know more than they say."""

    def __init__(self, hits: Iterable[Hit] = (), note: str | None = None) -> None:
        super().__init__(hits)
        self.note = note


@dataclass(frozen=True)
class Change:
    box: Box
    score: float


@dataclass(frozen=True)
class Changes:
    changes: list[Change]
    usual: list[int]  # ids of the frames that show how this view usually looks
    note: str | None = None


@dataclass(frozen=True)
class Day:
    day: date
    frames: int


@dataclass(frozen=True)
class Skipped:
    path: Path
    reason: str


@dataclass
class IngestReport:
    added: int = 0  # frames
    unchanged: int = 0  # files, as are the rest
    moved: int = 0
    copies: int = 0
    updated: int = 0
    forgotten: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    seconds: float = 0.0


@dataclass(frozen=True)
class Status:
    library: Path
    encoder: str | None
    frames: int
    undated: int
    skipped: int
    first: datetime | None
    last: datetime | None
    bytes: int
    segments: int
    words: dict[str, int]


@dataclass(frozen=True)
class CheckReport:
    ok: bool
    problems: list[str]
    repaired: list[str]
