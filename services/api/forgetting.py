"""Routes that take frames out, and keep files out."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, File, Form, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from memex.keeping.forgetting import Missing
from services.api.common import LARGEST_ID, Id, TheLibrary, reply

router = APIRouter()


class Choice(BaseModel):
    """Each field narrows the others."""

    # A misspelt `dry_run` or `before` must not widen what is changed.
    model_config = ConfigDict(extra="forbid")

    ids: list[Annotated[int, Field(ge=0, le=LARGEST_ID, strict=True)]] = Field(default_factory=list)
    after: str | None = None
    before: str | None = None
    dry_run: StrictBool = Field(False, description="Only count")


class Pattern(BaseModel):
    pattern: str = Field(examples=["Private", "*.png"])


@dataclass
class Forgotten:
    forgotten: int


@dataclass
class Lifted:
    lifted: int


@dataclass
class Removed:
    removed: int


@dataclass
class Excludes:
    patterns: list[str]


@dataclass
class Excluded:
    ids: list[int]


@router.delete("/frames/{id}", response_model=Forgotten)
def forget_frame(id: Id, library: TheLibrary) -> Response:
    """Erase a frame, and keep its file from coming back."""
    return reply(Forgotten(library.forget([id])))


@router.post("/forget", response_model=Forgotten)
def forget(choice: Choice, library: TheLibrary) -> Response:
    """Erase frames by id or time range."""
    after, before = choice.after or None, choice.before or None
    return reply(Forgotten(library.forget(choice.ids, after=after, before=before, dry_run=choice.dry_run)))


@router.post("/unforget", response_model=Lifted)
def unforget(
    library: TheLibrary,
    image: Annotated[UploadFile | None, File()] = None,
    everything: Annotated[bool, Form()] = False,
) -> Response:
    """Let one forgotten file in again, or all."""
    return reply(Lifted(library.unforget(*([image.file.read()] if image else []), everything=everything)))


@router.get("/missing", response_model=Missing)
def missing(library: TheLibrary, include_away: bool = False) -> Response:
    """The frames whose files are gone, and how many more are on a drive that is away."""
    return reply(library.missing(include_away=include_away))


@router.delete("/missing", response_model=Removed)
def remove_missing(library: TheLibrary, include_away: bool = False) -> Response:
    """Erase those frames. Their files are taken in again if they come back."""
    return reply(Removed(library.remove_missing(include_away=include_away)))


@router.get("/excludes", response_model=Excludes)
def excludes(library: TheLibrary) -> Response:
    return reply(Excludes(library.excludes()))


@router.post("/excludes", response_model=Excluded)
def exclude(given: Pattern, library: TheLibrary) -> Response:
    """Keep matching files out. Answers with the matching frames, which stay until they are forgotten."""
    return reply(Excluded(library.exclude(given.pattern)))


@router.delete("/excludes", response_model=Excludes)
def unexclude(pattern: str, library: TheLibrary) -> Response:
    library.unexclude(pattern)
    return reply(Excludes(library.excludes()))
