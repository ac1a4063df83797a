"""Routes for the views that recur."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from memex.enrich.results import Place
from services.api.common import FilterFields, Id, IdField, TheLibrary, reply

router = APIRouter(prefix="/places", tags=["places"])


class Listing(FilterFields):
    limit: int = 200


class Naming(BaseModel):
    name: str | None


class Merging(BaseModel):
    other: IdField


class Places(BaseModel):
    places: list[Place]


@router.get("", response_model=Places)
def places(library: TheLibrary, asked: Annotated[Listing, Query()]) -> Response:
    """The named ones first, then the most visited."""
    return reply({"places": library.places.list(limit=asked.limit, **asked.filters)})


@router.get("/{place_id}", response_model=Place)
def place(library: TheLibrary, place_id: Id, asked: Annotated[Listing, Query()]) -> Response:
    """With the newest `limit` visits."""
    return reply(library.places.get(place_id, limit=asked.limit, **asked.filters))


@router.patch("/{place_id}", response_model=Place)
def name_place(library: TheLibrary, place_id: Id, asked: Naming) -> Response:
    return reply(library.places.rename(place_id, asked.name))


@router.post("/{place_id}/merge", response_model=Place)
def merge_places(library: TheLibrary, place_id: Id, asked: Merging) -> Response:
    """`other` becomes part of this place."""
    return reply(library.places.merge(place_id, asked.other))
