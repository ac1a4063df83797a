"""A trained classifier, and its file: arrays and a JSON header, checked as a stranger's input."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from safetensors import SafetensorError

from memex.arrays import Array, Floats
from memex.classifiers.cache import to_bytes
from memex.classifiers.options import ClassifierOptions, Normalisation, explain
from memex.classifiers.scorer import Kernel, Scorer
from memex.errors import InputError
from memex.files import replacing
from memex.vision.histograms import histogram_length

LARGEST_FILE = 2**30
_LARGEST_HEADER = 2**20
_LARGEST_VALUE = 1e12  # products of such values stay finite


class _Header(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: Literal["memex-classifier-1"]
    class_names: list[str] = Field(min_length=2)
    options: ClassifierOptions
    normalisation: Normalisation
    kernel: Kernel
    gamma: float = Field(gt=0, le=_LARGEST_VALUE**2)
    sharpness: float = Field(gt=0, le=_LARGEST_VALUE)


@dataclass(frozen=True, eq=False, repr=False)
class ClassifierModel:
    class_names: tuple[str, ...]
    options: ClassifierOptions
    fingerprint: Floats  # of the extractor that it was trained on
    centres: Floats  # (words, dimensions) of the codebook; no rows for a descriptor that makes no words
    scorer: Scorer

    def __repr__(self) -> str:
        return f"<ClassifierModel {self.options.recipe}, {len(self.class_names)} classes>"

    def save(self, path: str | os.PathLike[str]) -> None:
        content = self.to_bytes()
        if len(content) > LARGEST_FILE:
            raise InputError("The model is past the limit of 1 GiB. Use fewer words, or the linear SVM.")
        with replacing(check_target(path)) as file:
            file.write(content)

    def to_bytes(self) -> bytes:
        scorer = vars(self.scorer)
        header = {
            "format": "memex-classifier-1",
            "class_names": self.class_names,
            "options": self.options.model_dump(),
            **{name: value for name, value in scorer.items() if not isinstance(value, np.ndarray)},
        }
        return to_bytes(
            {
                "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
                "fingerprint": self.fingerprint,
                "centres": self.centres,
                **{name: value for name, value in scorer.items() if isinstance(value, np.ndarray)},
            }
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> ClassifierModel:
        file = Path(path).expanduser()
        if not file.is_file():
            raise InputError(f"There is no model file {file}.")
        if file.stat().st_size > LARGEST_FILE:
            raise InputError(f"{file} is past the limit of 1 GiB for a model.")
        return cls.from_bytes(file.read_bytes(), str(file))

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "The model file") -> ClassifierModel:
        try:
            arrays = safetensors.numpy.load(content)
            header = _Header.model_validate(json.loads(arrays.pop("header")[:_LARGEST_HEADER].tobytes()))
            _check_arrays(arrays, header)
        except (SafetensorError, KeyError, IndexError, ValueError, RecursionError) as error:
            reason = explain(error) if isinstance(error, ValidationError) else f"{error}."
            raise InputError(f"{name} is damaged, or was not made by `memex train`: {reason}") from error
        fingerprint, centres = arrays.pop("fingerprint"), arrays.pop("centres")
        settings = header.model_dump(include={"normalisation", "kernel", "gamma", "sharpness"})
        scorer = Scorer(arrays["weights"], arrays["bias"], support=arrays["support"], **settings)
        return cls(tuple(header.class_names), header.options, fingerprint, centres, scorer)


def check_target(path: str | os.PathLike[str]) -> Path:
    """A slip must not overwrite a photo, so only an earlier model is replaced."""
    file = Path(path).expanduser()
    if file.exists() and not (file.is_file() and file.stat().st_size == 0):
        try:
            ClassifierModel.load(file)
        except InputError:
            raise InputError(f"{file} exists and is not a model. Choose another name.") from None
    return file


def _check_arrays(arrays: dict[str, Array], header: _Header) -> None:
    options, classes = header.options, len(header.class_names)
    if len(set(header.class_names)) < classes:
        raise ValueError("a class is named twice")
    dimensions, support = arrays["fingerprint"].shape[0], arrays["support"].shape[0]
    features = histogram_length(options.words, options.levels) if options.uses_words else dimensions
    linear = header.kernel == "linear"
    shapes = {
        "fingerprint": (dimensions,),
        "centres": (options.words if options.uses_words else 0, dimensions),
        "weights": (classes, features if linear else support),
        "bias": (classes,),
        "support": (0, 0) if linear else (max(support, 1), features),
    }
    for name, shape in shapes.items():
        array = arrays[name]
        if array.dtype != np.float32 or array.shape != shape:
            raise ValueError(f"{name} should be {shape} of float32, and is {array.shape} of {array.dtype}")
        if not (np.abs(array) <= _LARGEST_VALUE).all():
            raise ValueError(f"{name} holds numbers that are out of range")
