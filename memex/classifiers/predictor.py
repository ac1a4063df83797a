"""Applies a trained model to pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from memex.arrays import Floats, Pixels
from memex.classifiers.bags import vector_of
from memex.classifiers.extractors import build_extractor, fingerprint
from memex.classifiers.model import ClassifierModel
from memex.classifiers.workbench import naming
from memex.classifiers.workers import each
from memex.errors import InputError, UnreadableMediaError
from memex.media.pictures import ImageSource, read_picture
from memex.models import Models
from memex.progress import Progress, silent
from memex.vision.codebook import Codebook
from memex.vision.signatures import normalise

# Processors round int8 differently, so two fingerprints of one encoder are close but not equal.
_SAME_ENCODER = 0.9
_FLAT = 3  # levels of 255


@dataclass(frozen=True)
class Prediction:
    label: str | None  # None when there is nothing to go by, and then `note` says why
    probability: float | None = None
    note: str | None = None


class Predictor:
    def __init__(self, model: ClassifierModel, models: Models | None = None) -> None:
        self.model = model
        self._extractor = build_extractor(model.options, models or Models())
        self._codebook = Codebook.of(model.centres) if model.options.uses_words else None
        here, trained = normalise(fingerprint(self._extractor)), normalise(model.fingerprint)
        if here.shape != trained.shape or np.sum((here - trained) ** 2) > 2 * (1 - _SAME_ENCODER):
            raise InputError("The model was trained with other weights or another version. Train it again.")

    def vector(self, image: ImageSource) -> Floats:
        return self._vector_of(read_picture(image, self.model.options.longest_side).pixels)

    def _vector_of(self, pixels: Pixels) -> Floats:
        options = self.model.options
        return vector_of(self._extractor.extract(pixels), self._codebook, options.levels, options.nearest)

    def predict(self, image: ImageSource) -> Prediction:
        pixels = read_picture(image, self.model.options.longest_side).pixels
        if np.ptp(pixels, axis=(0, 1)).max() <= _FLAT:
            return Prediction(None, note="the picture is blank")
        vector = self._vector_of(pixels)
        if not vector.any():
            return Prediction(None, note="the picture has no keypoints")
        probabilities = self.model.scorer.probabilities(vector[None])[0]
        return Prediction(self.model.class_names[int(probabilities.argmax())], float(probabilities.max()))

    def predict_files(
        self, paths: Sequence[Path], progress: Progress = silent
    ) -> Iterator[Prediction | UnreadableMediaError]:
        """In order. A file that cannot be read gives its error, and the others go on."""

        def attempt(path: Path) -> Prediction | UnreadableMediaError:
            try:
                with naming(path):
                    return self.predict(path)
            except UnreadableMediaError as error:
                return error

        return each(attempt, paths, "Classifying", progress)
