"""Trains and tests every combination of some options on every split."""

import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from memex.arrays import Array, Integers
from memex.classifiers.cache import ArrayCache
from memex.classifiers.confusion import confusion_matrix
from memex.classifiers.options import ClassifierOptions
from memex.classifiers.workbench import Workbench
from memex.evaluation.classification.splits import Split
from memex.models import Models
from memex.progress import Progress, silent


@dataclass(frozen=True)
class Variant:
    options: ClassifierOptions
    varied: dict[str, Any]  # the options in which it differs from the others


@dataclass(frozen=True, eq=False)
class Result:
    """One classifier, with one set of options, on all the splits."""

    options: ClassifierOptions
    varied: dict[str, Any]
    classes: Sequence[str]
    splits: Sequence[Split]
    called: Sequence[Integers]  # the answer for each test image of each split
    seconds: float  # the features, which a variant's classifiers share, and this classifier
    bench: Workbench

    @property
    def classifier(self) -> str:
        return self.options.classifier[0]

    @property
    def name(self) -> str:
        return ", ".join([self.classifier, *(f"{name} {value}" for name, value in self.varied.items())])

    @cached_property
    def confusions(self) -> Array:
        pairs = zip(self.splits, self.called, strict=True)
        return np.stack([confusion_matrix(s.test.labels, called, len(self.classes)) for s, called in pairs])

    @cached_property
    def confusion(self) -> Array:
        return np.asarray(self.confusions.mean(axis=0))

    @property
    def rates(self) -> Array:
        return self.confusion.diagonal()

    @property
    def accuracies(self) -> list[float]:
        """Each split's mean over the classes."""
        return [float(confusion.diagonal().mean()) for confusion in self.confusions]

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.accuracies))

    @property
    def spread(self) -> float | None:
        """The sample standard deviation over the splits."""
        return float(np.std(self.accuracies, ddof=1)) if len(self.splits) > 1 else None

    def summary(self) -> dict[str, Any]:
        return {
            "classifier": self.classifier,
            "accuracy": self.accuracy,
            "accuracies": self.accuracies,
            "spread": self.spread,
            "classes": list(self.classes),
            "rates": self.rates.tolist(),
            "confusion": self.confusion.tolist(),
            "seconds": round(self.seconds, 3),
            "varied": self.varied,
            "options": self.options.model_dump(mode="json"),
        }


def variants(choices: Mapping[str, Sequence[Any]]) -> list[Variant]:
    """Every combination of the values of each option, all checked before any is run."""
    found = []
    for values in itertools.product(*choices.values()):
        options = ClassifierOptions.of(dict(zip(choices, values, strict=True)))
        varied = {name: getattr(options, name) for name in choices if len(choices[name]) > 1}
        found.append(Variant(options, varied))
    return found


def run_benchmark(
    classes: Sequence[str],
    splits: Sequence[Split],
    trials: Sequence[Variant],
    models: Models,
    store: ArrayCache,
    progress: Progress = silent,
) -> Iterator[Result]:
    """A result for each classifier of each variant, as soon as that variant is done."""
    for variant in trials:
        started = time.perf_counter()
        bench = Workbench(variant.options, models, store, progress)
        singles = [variant.options.only(name) for name in variant.options.classifier]
        called: list[list[Integers]] = [[] for _ in singles]
        seconds = [0.0] * len(singles)
        for split in splits:
            codebook = bench.codebook(split.train.paths)
            train, test = (bench.vectors(side.paths, codebook) for side in (split.train, split.test))
            for number, options in enumerate(singles):
                before = time.perf_counter()
                called[number].append(_answers(options, split, train, test, bench, store))
                seconds[number] += time.perf_counter() - before
        shared = time.perf_counter() - started - sum(seconds)
        for options, answers, own in zip(singles, called, seconds, strict=True):
            yield Result(options, variant.varied, classes, splits, answers, shared + own, bench)


def _answers(
    options: ClassifierOptions, split: Split, train: Array, test: Array, bench: Workbench, store: ArrayCache
) -> Integers:
    def compute() -> dict[str, Array]:
        from memex.classifiers.fitting import build_estimator  # scikit-learn takes long to load

        return {"called": build_estimator(options).fit(train, split.train.labels).predict(test)}

    key = bench.key(split.train.paths + split.test.paths, split.train.labels.tolist(), options.model_dump())
    return store.get(key, compute)["called"]
