"""What all routes share: the library, the filters, JSON answers and the errors that any of them may give."""

from typing import Annotated, Any, cast

from fastapi import Depends, Path, Request, Response
from pydantic import BaseModel, Field

from memex.library import Library
from memex.options import Filters
from services.api.jobs import Jobs
from services.serialising import to_json


async def _library(request: Request) -> Library:
    return cast(Library, request.app.state.library)


async def _jobs(request: Request) -> Jobs:
    return cast(Jobs, request.app.state.jobs)


TheLibrary = Annotated[Library, Depends(_library)]
TheJobs = Annotated[Jobs, Depends(_jobs)]
LARGEST_ID = 2**53
Id = Annotated[int, Path(ge=0, le=LARGEST_ID)]
IdField = Annotated[int, Field(ge=0, le=LARGEST_ID)]


class Problem(BaseModel):
    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        400: "A mistake in the request, which `detail` names",
        401: "No token, or a wrong one",
        403: "A foreign Host or Origin",
        404: "No such thing",
        409: "The library is busy",
        413: "Larger than the upload limit",
        415: "Not a picture that can be read",
        503: "A model is missing, or the library cannot be written",
    }.items()
}


class FilterFields(BaseModel):
    after: str | None = Field(None, description="Inclusive, on the wall clock, as people type it")
    before: str | None = Field(None, description="Exclusive")
    hours: str | None = Field(None, examples=["9-17"])
    weekdays: str | None = Field(None, examples=["mon-fri"])
    label: str | None = None
    person: str | None = Field(None, description="A name or an id")
    place: str | None = Field(None, description="A name or an id")

    @property
    def filters(self) -> Filters:
        # A form sends the fields that were left empty too.
        return cast(Filters, {name: getattr(self, name) or None for name in FilterFields.model_fields})


def reply(value: object, status: int = 200) -> Response:
    """Dataclasses as JSON. Routes name their `response_model` for OpenAPI."""
    return Response(to_json(value), status, media_type="application/json")


def refusal(status: int, detail: str) -> Response:
    return reply({"detail": detail}, status)
