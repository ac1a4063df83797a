"""Routes that enrich the log, and that show its events."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from memex.enrich.results import Coverage, Event
from memex.options import Filter
from services.api import people, places
from services.api.common import FilterFields, Id, TheJobs, TheLibrary, reply
from services.api.jobs import Job

router = APIRouter()


class Stages(FilterFields):
    people: bool = False
    text: bool = False
    ocr: bool = False


class EventFields(FilterFields):
    limit: int = Field(500, ge=1, le=5000)
    newest_first: bool = False


class Events(BaseModel):
    events: list[Event]
    more: bool


class FrameFacts(BaseModel):
    text: str | None
    town: str | None


@router.get("/enrich", response_model=dict[str, Coverage], tags=["enrich"])
def coverage(library: TheLibrary) -> Response:
    """For `people`, `text`, `ocr` and `places`: whether it is on, and how many frames it has examined."""
    return reply(library.coverage())


@router.post("/enrich", response_model=Job, status_code=202, tags=["enrich"])
def enrich(library: TheLibrary, jobs: TheJobs, asked: Stages) -> Response:
    """In the background. With no stage chosen, it continues those that were ever chosen."""
    Filter.parse(**asked.filters)  # so that a mistake is refused here, and not by the job
    job = jobs.start(
        "enrich",
        lambda progress: library.enrich(
            people=asked.people, text=asked.text, ocr=asked.ocr, progress=progress, **asked.filters
        ),
    )
    return reply(job, 202)


@router.get("/events", response_model=Events, tags=["enrich"])
def events(library: TheLibrary, asked: Annotated[EventFields, Query()]) -> Response:
    """The events with a frame that passes the filters. `more` says whether the limit left any out."""
    found = list(islice(library.events(newest_first=asked.newest_first, **asked.filters), asked.limit + 1))
    return reply({"events": found[: asked.limit], "more": len(found) > asked.limit})


@router.get("/frames/{frame_id}/text", response_model=FrameFacts, tags=["enrich"])
def frame_text(library: TheLibrary, frame_id: Id) -> Response:
    """The text that was recognised in a frame, and its town."""
    return reply({"text": library.reading(frame_id), "town": library.town(frame_id)})


router.include_router(people.router)
router.include_router(places.router)
