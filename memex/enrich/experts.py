"""The three models of enrichment, each loaded once in a process and only when it is needed."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from memex.core import Core
from memex.enrich.faces import FaceModel
from memex.enrich.ocr import Reader
from memex.enrich.siglip import Siglip
from memex.models import Models

FACE_FOLDER = "face_models"  # the setting that remembers where they are, in hexadecimal since a path is bytes

_face_model, _siglip, _reader = cache(FaceModel), cache(Siglip), cache(Reader)


@dataclass(frozen=True)
class Experts:
    """Only folders, so that it can be sent to another process or machine."""

    folder: Path | None
    face_folder: Path | None

    @classmethod
    def of(cls, core: Core) -> Self:
        remembered = core.store.settings().get(FACE_FOLDER)
        return cls(core.models.folder, Path(os.fsdecode(bytes.fromhex(remembered))) if remembered else None)

    @property
    def faces(self) -> FaceModel:
        return _face_model(Models(self.folder), self.face_folder)

    @property
    def siglip(self) -> Siglip:
        return _siglip(Models(self.folder))

    @property
    def reader(self) -> Reader:
        return _reader()
