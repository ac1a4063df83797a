"""Routes that describe the library as a whole."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response

from memex.results import Day, Skipped, Status
from services.api.common import FilterFields, TheJobs, TheLibrary, reply
from services.api.frames import Frames
from services.api.jobs import Job

router = APIRouter(tags=["library"])


class Moments(FilterFields):
    limit: int = 20


@dataclass
class Days:
    days: list[Day]


@dataclass
class SkippedFiles:
    skipped: list[Skipped]


@dataclass
class RecentJobs:
    jobs: list[Job]


@router.get("/status", response_model=Status)
def status(library: TheLibrary) -> Response:
    return reply(library.status())


@router.get("/days", response_model=Days)
def days(wanted: Annotated[FilterFields, Query()], library: TheLibrary) -> Response:
    """How many frames each day has."""
    return reply(Days(library.days(**wanted.filters)))


@router.get("/moments", response_model=Frames)
def moments(wanted: Annotated[Moments, Query()], library: TheLibrary) -> Response:
    """The frames least like anything seen before them."""
    return reply(Frames(library.moments(wanted.limit, **wanted.filters)))


@router.get("/skipped", response_model=SkippedFiles)
def skipped(library: TheLibrary, limit: Annotated[int, Query(ge=1, le=100_000)] = 200) -> Response:
    """The files that ingest could not read, and why."""
    return reply(SkippedFiles(library.skipped(limit)))


@router.get("/jobs", response_model=RecentJobs)
def jobs(running: TheJobs) -> Response:
    """The server's background work, newest first."""
    return reply(RecentJobs(running.recent))
