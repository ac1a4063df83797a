"""What every kind of evidence answers with, before it is grouped into visits."""

from collections.abc import Callable
from dataclasses import dataclass, field

from memex.catalog.frames import FrameRow
from memex.options import Box
from memex.results import Match

CONFIDENT = 0.5


def to_score(evidence: float) -> float:
    """Evidence runs from 0 without limit, and is 1 where a match becomes confident."""
    return float(evidence / (1 + evidence))


def to_evidence(score: float) -> float:
    return score / max(1 - score, 1e-6)


@dataclass(frozen=True)
class Found:
    row: FrameRow  # with the columns of `shortlist.CANDIDATES`
    score: float  # from 0 to 1, and at least CONFIDENT when it is the same place, thing or person
    evidence: str
    box: Box | None = None
    snippet: str | None = None
    explain: Callable[[], list[Match]] = list  # called only for hits that are shown


@dataclass(frozen=True)
class Findings:
    found: list[Found] = field(default_factory=list)  # in any order, one a frame
    note: str | None = None
