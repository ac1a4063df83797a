"""Routes that answer a picture."""

import io
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, File, Form, Response, UploadFile
from pydantic import Field, model_validator

from memex.errors import InputError
from memex.library import Library
from memex.options import Mode, Order
from memex.results import Changes, Hit, Hits
from services.api.common import FilterFields, IdField, TheLibrary, reply

router = APIRouter(tags=["search"])


class SearchForm(FilterFields):
    image: UploadFile | None = None
    frame: IdField | None = None
    text: str | None = None
    mode: Mode = "auto"
    region: str | None = None
    limit: int = 20
    all_frames: bool = False
    order: Order = "score"
    explain: bool = False
    more: list[IdField] = Field(default_factory=list)
    fewer: list[IdField] = Field(default_factory=list)
    following: UploadFile | None = None
    following_frame: IdField | None = None
    following_text: str | None = None
    within: str = "1h"

    @model_validator(mode="before")
    @classmethod
    def _spelt_as_options(cls, fields: dict[str, object]) -> dict[str, object]:
        """`all-frames`, as the command line spells it, is `all_frames`."""
        return fields | {name.replace("-", "_"): value for name, value in fields.items() if "-" in name}

    def ask(self, library: Library, explain: bool) -> tuple[bytes | int | None, Hits]:
        picture = _one_of(self.image, self.frame)
        return picture, library.search(
            picture,
            text=self.text or None,
            mode=self.mode,
            region=self.region or None,
            limit=self.limit,
            all_frames=self.all_frames,
            order=self.order,
            explain=explain,
            more=self.more,
            fewer=self.fewer,
            following=_one_of(self.following, self.following_frame),
            following_text=self.following_text or None,
            within=self.within,
            **self.filters,
        )


def _one_of(upload: UploadFile | None, frame: int | None) -> bytes | int | None:
    if upload and frame is not None:
        raise InputError("Give an image or a frame, not both.")
    return upload.file.read() if upload else frame


@dataclass
class SearchAnswer:
    hits: list[Hit]
    note: str | None


Multipart = Annotated[SearchForm, Form(media_type="multipart/form-data")]


@router.post("/search", response_model=SearchAnswer)
def search(form: Multipart, library: TheLibrary) -> Response:
    """Search by an `image`, by a `frame` of the library, by `text`, or by examples."""
    _, hits = form.ask(library, form.explain)
    return reply(SearchAnswer(hits, hits.note))


@router.post("/search/sheet", response_class=Response, responses={200: {"content": {"image/png": {}}}})
def search_sheet(form: Multipart, library: TheLibrary) -> Response:
    """The same search, drawn."""
    drawn = io.BytesIO()
    library.sheet([form.ask(library, explain=True)]).save(drawn, "PNG", compress_level=3)
    return Response(drawn.getvalue(), media_type="image/png")


@router.post("/changes", response_model=Changes)
def changes(image: Annotated[UploadFile, File()], library: TheLibrary) -> Response:
    """What is unusual in a picture that need not be in the library."""
    return reply(library.changes(image.file.read()))
