"""Finds faces and describes them, with dlib's HOG detector and its ResNet (King, 2017)."""

import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from memex.arrays import Array, Floats, Pixels
from memex.enrich.extras import require
from memex.enrich.vectors import projection_for
from memex.errors import ModelError
from memex.index.kinds import FACE
from memex.models import Models
from memex.options import Box
from memex.vision.drawings import dead_leaves
from memex.vision.features import resize, to_grey
from memex.vision.signatures import Projection, normalise

LANDMARKS = "shape_predictor_5_face_landmarks.dat"
RECOGNISER = "dlib_face_recognition_resnet_model_v1.dat"
LONGEST_SIDE = 2600
# The cosine from which two faces are one person. Unrelated faces lie around 0.83.
SAME_PERSON = 0.95
# Leaves against the sky pass the detector with a margin of up to 0.1, and would be listed as a person.
_CLEAR = 0.2
# The detector's window is 80 pixels wide, and this brings a face of 60 up to it.
_ENLARGEMENT = 1.5
_CHIP_SIDE = 150


@dataclass(frozen=True)
class Detection:
    edges: tuple[float, float, float, float]  # left, top, right, bottom in pixels; may overhang the picture
    certainty: float  # the detector's margin

    def box(self, pixels: Pixels) -> Box:
        return Box(*np.clip(np.divide(self.edges, pixels.shape[1::-1] * 2), 0, 1).tolist())

    @property
    def quality(self) -> float:
        """How good a portrait it makes."""
        return min(self.edges[2] - self.edges[0], _CHIP_SIDE) / _CHIP_SIDE * (1 + self.certainty)


class FaceModel:
    def __init__(self, models: Models, folder: Path | None) -> None:
        self._dlib, self._models = require("dlib", "people"), models
        self._files = {name: _locate(name, folder, models) for name in (LANDMARKS, RECOGNISER)}
        self._turn = threading.Lock()  # dlib's objects keep their working memory

    def detect(self, pixels: Pixels, scale: float = _ENLARGEMENT, least: float = _CLEAR) -> list[Detection]:
        height, width = pixels.shape[:2]
        grey = resize(to_grey(pixels), max(1, round(width * scale)), max(1, round(height * scale)))
        with self._turn:
            found, margins, _ = self._detector.run(grey, 0, least)
        return [
            Detection((at.left() / scale, at.top() / scale, at.right() / scale, at.bottom() / scale), margin)
            for at, margin in zip(found, margins, strict=True)
        ]

    def describe(self, pixels: Pixels, face: Detection) -> Floats:
        """The mean of the face and its mirror image, which pose and side light sway less than either."""
        pixels = np.require(pixels, requirements=["C", "W"])
        landmarks = self._landmarks(pixels, self._dlib.rectangle(*map(round, face.edges)))
        chip = self._dlib.get_face_chip(pixels, landmarks, _CHIP_SIDE, 0.25)
        return normalise(self._embed(chip) + self._embed(cv2.flip(chip, 1)))

    @cached_property
    def projection(self) -> Projection:
        def build() -> bytes:
            random = np.random.RandomState(0)
            drawn = [self._embed(resize(dead_leaves(random), _CHIP_SIDE, _CHIP_SIDE)) for _ in range(16)]
            return projection_for(FACE, np.stack(drawn)).to_bytes()

        return Projection.load(self._models.derived(self._files[RECOGNISER], "face-projection-v1.npz", build))

    def _embed(self, chip: Array) -> Floats:
        with self._turn:
            return np.array(self._recogniser.compute_face_descriptor(chip), np.float32)

    @cached_property
    def _detector(self) -> Any:
        return self._dlib.get_frontal_face_detector()

    @cached_property
    def _landmarks(self) -> Any:
        return self._load(self._dlib.shape_predictor, LANDMARKS)

    @cached_property
    def _recogniser(self) -> Any:
        return self._load(self._dlib.face_recognition_model_v1, RECOGNISER)

    def _load(self, loader: Any, name: str) -> Any:
        try:
            return loader(str(self._files[name]))
        except (RuntimeError, ValueError, MemoryError) as error:
            raise ModelError(f"{self._files[name]} is damaged, or is still packed with bzip2.") from error


def _locate(name: str, folder: Path | None, models: Models) -> Path:
    general = (models.folder or models.cache).expanduser()
    for place in filter(None, (folder, general / "dlib", general)):
        if (place / name).is_file():
            return place / name
    raise ModelError(
        f"{name} is not in {folder or general / 'dlib'}. Download {LANDMARKS}.bz2 and {RECOGNISER}.bz2 from "
        "https://github.com/davisking/dlib-models and unpack them there, or name their folder once with "
        "`memex enrich --people --face-models DIR`."
    )
