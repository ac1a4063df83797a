"""Routes for the groups of faces."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from memex.enrich.results import Person
from services.api.common import Id, IdField, TheLibrary, reply
from services.api.places import Listing, Merging

router = APIRouter(tags=["people"])


class PeopleListing(Listing):
    hidden: bool = Field(True, description="Whether to include the people that were hidden")


class Changing(BaseModel):
    name: str | None = Field(None, description="Empty or null takes the name away; left out, it stays")
    hidden: bool | None = None


class Splitting(BaseModel):
    faces: list[IdField]


class People(BaseModel):
    people: list[Person]


class Erased(BaseModel):
    faces: int


@router.get("/people", response_model=People)
def people(library: TheLibrary, asked: Annotated[PeopleListing, Query()]) -> Response:
    """The named ones first, then the most often met."""
    return reply({"people": library.people.list(hidden=asked.hidden, limit=asked.limit, **asked.filters)})


@router.delete("/people", response_model=Erased)
def turn_people_off(library: TheLibrary) -> Response:
    """Erase all face data and names, and look for no more faces."""
    return reply({"faces": library.people.turn_off()})


@router.get("/people/{person_id}", response_model=Person)
def person(library: TheLibrary, person_id: Id, asked: Annotated[Listing, Query()]) -> Response:
    """With the newest `limit` visits and faces."""
    return reply(library.people.get(person_id, limit=asked.limit, **asked.filters))


@router.patch("/people/{person_id}", response_model=Person)
def change_person(library: TheLibrary, person_id: Id, asked: Changing) -> Response:
    if "name" in asked.model_fields_set:
        library.people.rename(person_id, asked.name)
    if asked.hidden is not None:
        library.people.hide(person_id, asked.hidden)
    return reply(library.people.get(person_id))


@router.post("/people/{person_id}/merge", response_model=Person)
def merge_people(library: TheLibrary, person_id: Id, asked: Merging) -> Response:
    """`other` becomes part of this person."""
    return reply(library.people.merge(person_id, asked.other))


@router.post("/people/{person_id}/split", response_model=Person)
def split_person(library: TheLibrary, person_id: Id, asked: Splitting) -> Response:
    """Answers with the new person that the faces now make."""
    return reply(library.people.split(person_id, asked.faces))


@router.delete("/people/{person_id}", response_model=Erased)
def forget_person(library: TheLibrary, person_id: Id) -> Response:
    """Erase a person's name and face data. The frames stay."""
    return reply({"faces": library.people.forget(person_id)})


@router.get(
    "/faces/{face_id}/thumbnail", response_class=Response, responses={200: {"content": {"image/webp": {}}}}
)
def face_thumbnail(library: TheLibrary, face_id: Id) -> Response:
    return Response(library.people.thumbnail(face_id), media_type="image/webp")
