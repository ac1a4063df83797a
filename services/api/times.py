"""Routes that correct times."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, File, Form, Response, UploadFile
from pydantic import Field

from memex.keeping.correcting import Imported
from memex.keeping.corrections import Correction
from services.api.common import Id, TheLibrary, reply
from services.api.forgetting import Choice

router = APIRouter(prefix="/corrections")


class ClockError(Choice):
    folder: str | None = Field(None, description="Compared with the paths in the catalog; never opened")
    shift: str | None = Field(None, examples=["-1h30m"])
    timezone: str | None = Field(None, description="Where the photos were taken")
    clock_zone: str | None = Field(None, description="The zone that the camera's clock was set to")


@dataclass
class Corrections:
    corrections: list[Correction]


@router.get("", response_model=Corrections)
def corrections(library: TheLibrary) -> Response:
    """Those that can be undone, oldest first."""
    return reply(Corrections(library.corrections()))


@router.post("", response_model=Correction)
def correct(error: ClockError, library: TheLibrary) -> Response:
    """Mend a camera's clock or zone for some frames."""
    # A form sends the fields that were left empty too.
    return reply(library.correct_times(**{name: value for name, value in error if value}))


@router.post("/import", response_model=Imported)
def import_times(
    table: Annotated[UploadFile, File()],
    library: TheLibrary,
    timezone: Annotated[str | None, Form(description="For times given only in UTC")] = None,
    day_first: Annotated[bool | None, Form()] = None,
    dry_run: Annotated[bool, Form()] = False,
) -> Response:
    """Give files the times, positions and notes in a CSV."""
    content = table.file.read()
    return reply(library.import_times(content, timezone=timezone, day_first=day_first, dry_run=dry_run))


@router.delete("/{id}", response_model=Correction)
def undo(id: Id, library: TheLibrary) -> Response:
    return reply(library.undo_correction(id))
