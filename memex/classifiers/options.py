"""What a classifier is made of, and the named recipes."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from memex.errors import InputError

type ClassifierName = Literal["naive-bayes", "classic-naive-bayes", "linear-svm", "rbf-svm", "histogram-svm"]
type Normalisation = Literal["none", "l1", "l2", "root"]

RECIPES: dict[str, dict[str, Any]] = {
    "patches": {"sampler": "random", "descriptor": "grey", "words": 100, "classifier": "classic-naive-bayes"},
    "keypoints": {"sampler": "sift", "words": 100, "classifier": "naive-bayes,classic-naive-bayes"},
    "scenes": {"classifier": "linear-svm,rbf-svm", "cost": 3},
    "pyramid": {
        "descriptor": "rootsift",
        "step": 4,
        "words": 1000,
        "nearest": 3,
        "levels": 2,
        "classifier": "histogram-svm",
    },
    "bayes": {"sampler": "cells", "descriptor": "learned", "words": 2048, "nearest": 3},
    "best": {"descriptor": "pooled", "normalise": "l2", "classifier": "rbf-svm", "gamma": 0.5},
}


class ClassifierOptions(BaseModel):
    """A recipe, and whatever overrides it. The bounds also limit what a stranger's model file can ask for."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    recipe: str = "best"
    seed: int = Field(default=0, ge=0, lt=2**31)
    longest_side: int = Field(default=512, ge=16, le=1024, description="Larger pictures are reduced to this.")

    sampler: Literal["random", "grid", "harris", "sift", "cells"] = "grid"
    points: int = Field(default=100, ge=1, le=20_000, description="Random points, corners or keypoints.")
    step: int = Field(default=8, ge=2, le=256, description="Pixels between the points of the grid.")
    descriptor: Literal["grey", "colour", "sift", "rootsift", "learned", "signatures", "pooled"] = "sift"
    bin_size: float = Field(default=4, ge=1, le=32, description="Pixels in one of SIFT's 4x4 bins.")

    words: int = Field(default=200, ge=2, le=16_384)
    nearest: int = Field(default=1, ge=1, le=16, description="How many words share each descriptor's vote.")
    levels: int = Field(default=0, ge=0, le=3, description="Of the spatial pyramid; 0 is a plain histogram.")

    classifier: tuple[ClassifierName, ...] = Field(default=("naive-bayes",), min_length=1)
    smoothing: float = Field(default=1, ge=1e-9, description="Added to each count by normalised Naive Bayes.")
    normalise: Normalisation = Field(default="root", description="What an SVM does to a histogram first.")
    regularisation: float = Field(default=0.015, ge=1e-9, le=1e9, description="The linear SVM's λ.")
    cost: float | None = Field(default=None, gt=0, le=1e6, description="A kernel SVM's C; none to tune it.")
    gamma: float = Field(default=1, gt=0, le=1e3, description="RBF's gamma times the mean squared distance.")

    @classmethod
    def of(cls, options: Mapping[str, Any] | ClassifierOptions | None) -> ClassifierOptions:
        try:
            return cls.model_validate({} if options is None else options)
        except ValidationError as error:
            raise InputError(f"Bad option: {explain(error)}") from error

    @property
    def uses_words(self) -> bool:
        return self.descriptor != "pooled"

    def only(self, classifier: ClassifierName) -> Self:
        return self.model_copy(update={"classifier": (classifier,)})

    @model_validator(mode="before")
    @classmethod
    def _start_from_recipe(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        recipe = given.get("recipe", "best")
        if not isinstance(recipe, str) or recipe not in RECIPES:
            raise ValueError(f"there is no recipe {recipe!r}; choose from {', '.join(RECIPES)}")
        if unknown := [name for name in given if name not in cls.model_fields]:
            raise ValueError(f"there is no option {unknown[0]!r}; choose from {', '.join(cls.model_fields)}")
        merged = {**RECIPES[recipe], **given}
        if isinstance(names := merged.get("classifier"), str):
            merged["classifier"] = list(dict.fromkeys(name.strip() for name in names.split(",")))
        if merged.get("cost") == "none":
            merged["cost"] = None
        return merged

    @model_validator(mode="after")
    def _check_parts_fit(self) -> Self:
        if self.uses_words:
            return self
        idle = [name for name in self.classifier if name not in ("linear-svm", "rbf-svm")] + [
            name
            for name in ("sampler", "points", "step", "bin_size", "words", "nearest", "levels")
            if getattr(self, name) != RECIPES[self.recipe].get(name, type(self).model_fields[name].default)
        ]
        if idle:
            raise ValueError(
                f"{idle[0]} needs words, and the pooled descriptor of the recipe 'best' makes none; "
                "choose another recipe or descriptor"
            )
        return self


def explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(part for part in problem["loc"] if isinstance(part, str))
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message}." if place else f"{message}."
