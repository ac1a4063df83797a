"""The route that applies a model made by `memex train`."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, File, Response, UploadFile

from services.api.common import TheLibrary, reply

router = APIRouter(tags=["classification"])


@dataclass
class Classified:
    query: str | None
    label: str | None
    probability: float | None
    note: str | None


@router.post("/classify", response_model=Classified)
def classify(
    image: Annotated[UploadFile, File()],
    model: Annotated[UploadFile, File(description="A file made by `memex train`")],
    library: TheLibrary,
) -> Response:
    """Name the class of an image. `label` is null, and `note` says why, when there is nothing to go by."""
    from memex.classifiers.model import ClassifierModel
    from memex.classifiers.predictor import Predictor

    predictor = Predictor(ClassifierModel.from_bytes(model.file.read()), library.core.models)
    return reply(Classified(image.filename, **vars(predictor.predict(image.file.read()))))
