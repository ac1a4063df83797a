"""`memex.train` and `memex.classify`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from memex.arrays import Array
from memex.classifiers.cache import ArrayCache
from memex.classifiers.confusion import confusion_matrix
from memex.classifiers.fitting import fit_calibrated
from memex.classifiers.folders import read_examples
from memex.classifiers.model import ClassifierModel
from memex.classifiers.options import ClassifierOptions
from memex.classifiers.predictor import Predictor
from memex.classifiers.workbench import Workbench, naming
from memex.classifiers.workers import each
from memex.errors import InputError
from memex.models import Models
from memex.progress import Progress, silent


def train(
    basepath: str | os.PathLike[str],
    class_names: Sequence[str],
    options: Mapping[str, Any] | ClassifierOptions | None = None,
    *,
    models: Models | None = None,
    progress: Progress = silent,
) -> ClassifierModel:
    """Learn from `basepath/<class name>/`. Of several classifiers in a recipe, the first is kept."""
    chosen = ClassifierOptions.of(options)
    chosen = chosen.only(chosen.classifier[0])
    examples = read_examples(Path(basepath).expanduser(), class_names)
    if len(class_names) < 2:
        raise InputError(f"A classifier needs at least two classes, and was given only {class_names[0]!r}.")
    # Descriptors show parts of private photos, so none outlives the call.
    with tempfile.TemporaryDirectory(prefix="memex-") as scratch:
        bench = Workbench(chosen, models or Models(), ArrayCache(Path(scratch)), progress)
        codebook = bench.codebook(examples.paths)
        vectors = bench.vectors(examples.paths, codebook)
    centres = codebook.centres if codebook else np.zeros((0, vectors.shape[1]), np.float32)
    scorer = fit_calibrated(chosen, vectors, examples.labels)
    return ClassifierModel(tuple(map(str, class_names)), chosen, bench.fingerprint, centres, scorer)


def classify(
    basepath: str | os.PathLike[str],
    class_names: Sequence[str],
    model: ClassifierModel | str | os.PathLike[str],
    options: Mapping[str, Any] | ClassifierOptions | None = None,
    *,
    models: Models | None = None,
    progress: Progress = silent,
) -> Array:
    """The confusion matrix: column i, row j is the probability that an image of class i is called j.

    `class_names` may be any of the model's classes in any order, and only they are answers.
    The model knows its own options, so `options` is only checked against them.
    """
    if not isinstance(model, ClassifierModel):
        model = ClassifierModel.load(model)
    if options is not None:
        _check_agreement(options, model.options)
    examples = read_examples(Path(basepath).expanduser(), class_names)
    if unknown := [name for name in class_names if name not in model.class_names]:
        raise InputError(f"The model was not trained on the class {unknown[0]!r}.")
    predictor = Predictor(model, models)

    def vector(path: Path) -> Array:
        with naming(path):
            return predictor.vector(path)

    scores = model.scorer.scores(np.stack(list(each(vector, examples.paths, "Classifying", progress))))
    called = scores[:, [model.class_names.index(name) for name in class_names]].argmax(axis=1)
    return confusion_matrix(examples.labels, called, len(class_names))


def _check_agreement(options: Mapping[str, Any] | ClassifierOptions, trained: ClassifierOptions) -> None:
    given = ClassifierOptions.of({**dict(trained), **options} if isinstance(options, Mapping) else options)
    for name, value in given.only(given.classifier[0]):
        if value != getattr(trained, name):
            raise InputError(f"The model was trained with {name} {getattr(trained, name)!r}, not {value!r}.")
