"""Routes that add, list and show frames."""

import io
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, File, Form, Query, Request, Response, UploadFile
from fastapi.responses import FileResponse
from PIL import Image
from pydantic import Field

from memex.errors import NotFoundError
from memex.media.kinds import HEAD_BYTES, media_type
from memex.results import Changes, Frame
from services.api.common import FilterFields, Id, IdField, TheLibrary, reply

router = APIRouter(prefix="/frames", tags=["frames"])
_LARGEST_SIDE = 4096


class Page(FilterFields):
    limit: int = Field(200, ge=1, le=10_000)
    newest_first: bool = False
    past: IdField | None = Field(None, description="The `next` of the page before")


@dataclass
class Frames:
    frames: list[Frame]
    next: int | None = None


@router.post(
    "", response_model=Frame, status_code=201, responses={200: {"description": "It was here already"}}
)
def add_frame(
    image: Annotated[UploadFile, File()],
    library: TheLibrary,
    request: Request,
    taken_at: Annotated[str | None, Form()] = None,
    timezone: Annotated[str | None, Form(description="For a photo that gives only UTC")] = None,
) -> Response:
    """Keep a photo. It is on disk and searchable when the answer comes."""
    frame, is_new = library.upload(
        image.file.read(),
        image.filename or "",
        taken_at=taken_at,
        timezone=timezone or request.app.state.timezone,
    )
    return reply(frame, 201 if is_new else 200)


@router.get("", response_model=Frames)
def list_frames(page: Annotated[Page, Query()], library: TheLibrary) -> Response:
    """Frames in order of time."""
    found = list(
        library.frames(limit=page.limit + 1, newest_first=page.newest_first, past=page.past, **page.filters)
    )
    return reply(Frames(found[: page.limit], found[-2].id if len(found) > page.limit else None))


@router.get("/{id}", response_model=Frame)
def frame(id: Id, library: TheLibrary) -> Response:
    return reply(library.frame(id))


@router.get("/{id}/around", response_model=Frames)
def around(id: Id, library: TheLibrary, count: Annotated[int, Query(ge=1, le=500)] = 15) -> Response:
    """The frame with `count` on either side of it."""
    return reply(Frames(library.around(id, count)))


@router.get("/{id}/thumbnail", response_class=Response, responses={200: {"content": {"image/webp": {}}}})
def thumbnail(id: Id, library: TheLibrary) -> Response:
    return Response(library.thumbnail(id), media_type="image/webp")


@router.get("/{id}/image", response_class=Response, responses={200: {"content": {"image/*": {}}}})
def image(
    id: Id, library: TheLibrary, side: Annotated[int | None, Query(ge=16, le=_LARGEST_SIDE)] = None
) -> Response:
    """The original file. With `side`, and for a video's frame, an upright JPEG without metadata."""
    if side is None:
        if (path := library.original(id)) is None:
            raise NotFoundError(f"The original of frame {id} is away or has changed. Its thumbnail is here.")
        with path.open("rb") as file:
            mime, _ = media_type(file.read(HEAD_BYTES)) or ("", "")
        if mime.startswith("image/"):
            return FileResponse(path, media_type=mime)
    jpeg = io.BytesIO()
    Image.fromarray(library.picture(id, side or _LARGEST_SIDE)).save(jpeg, "JPEG", quality=88)
    return Response(jpeg.getvalue(), media_type="image/jpeg")


@router.get("/{id}/changes", response_model=Changes)
def frame_changes(id: Id, library: TheLibrary) -> Response:
    """What is unusual in the frame, and the frames that show how its view usually looks."""
    return reply(library.changes(id))
