"""Routes that teach, list and correct labels."""

from dataclasses import dataclass

from fastapi import APIRouter, Response
from pydantic import BaseModel

from memex.labels.records import FrameLabel, Label
from services.api.common import Id, IdField, TheLibrary, reply

router = APIRouter(tags=["labels"])


class Naming(BaseModel):
    name: str


class Teaching(Naming):
    frames: list[IdField]


@dataclass
class Labels:
    labels: list[Label]


@dataclass
class FrameLabels:
    labels: list[FrameLabel]


@router.get("/labels", response_model=Labels)
def list_labels(library: TheLibrary) -> Response:
    return reply(Labels([*library.labels.all()]))


@router.post("/labels", response_model=Label)
def teach_label(teaching: Teaching, library: TheLibrary) -> Response:
    """Make the frames examples of a label, new or not. The log is labelled when the answer comes."""
    return reply(library.labels.teach(teaching.name, teaching.frames))


@router.patch("/labels/{id}", response_model=Label)
def rename_label(id: Id, naming: Naming, library: TheLibrary) -> Response:
    """If another label has that name, it takes over this one's examples."""
    return reply(library.labels.rename(id, naming.name))


@router.delete("/labels/{id}", response_model=Labels)
def remove_label(id: Id, library: TheLibrary) -> Response:
    """Its frames stay. Answers with the labels that are left."""
    library.labels.remove(id)
    return list_labels(library)


@router.delete("/labels/{id}/frames/{frame}", response_model=Labels)
def exclude_frame(id: Id, frame: Id, library: TheLibrary) -> Response:
    """Say that a frame is not of this label. Frames that are more like it leave the label too."""
    library.labels.exclude(id, [frame])
    return list_labels(library)


@router.get("/frames/{id}/labels", response_model=FrameLabels)
def frame_labels(id: Id, library: TheLibrary) -> Response:
    """Empty for a frame that is none of the labels."""
    return reply(FrameLabels([*library.labels.of(id)]))
