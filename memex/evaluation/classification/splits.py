"""Which images are learned from, and which are tested."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from memex.arrays import Integers
from memex.classifiers.folders import Examples, find_classes, read_examples, split_folders
from memex.errors import InputError


@dataclass(frozen=True)
class Split:
    train: Examples
    test: Examples


def read_splits(
    base: Path, count: int = 1, train_per_class: int | None = None, seed: int = 0
) -> tuple[list[str], list[Split]]:
    """The class names and the splits.

    A folder's own split stands unless `count` is above one or `train_per_class` is given. Random splits
    draw from all its images, and by default train on as many as it does, or else on half the smallest class.
    """
    for name, value in (("splits", count), ("images to train on", train_per_class)):
        if value is not None and value < 1:
            raise InputError(f"The number of {name} must be at least 1, not {value}.")
    if pair := split_folders(base):
        names = sorted({name for folder in pair for name in find_classes(folder)})
        train, test = (read_examples(folder, names) for folder in pair)
        if count == 1 and train_per_class is None:
            return names, [Split(train, test)]
        pool = Examples(train.paths + test.paths, np.concatenate([train.labels, test.labels]))
        quotas = np.bincount(train.labels)
    else:
        names = find_classes(base)
        pool = read_examples(base, names)
        quotas = np.full(len(names), max(1, np.bincount(pool.labels).min() // 2))
    if train_per_class:
        quotas = np.full(len(names), train_per_class)
    for name, size, quota in zip(names, np.bincount(pool.labels), quotas, strict=True):
        if size <= quota:
            raise InputError(f"The class {name!r} has {size} images: too few to train on {quota} and test.")
    random = np.random.default_rng(seed)
    return names, [_draw(pool, quotas, random) for _ in range(count)]


def _draw(pool: Examples, quotas: Integers, random: np.random.Generator) -> Split:
    chosen = np.zeros(len(pool.paths), bool)
    for label, quota in enumerate(quotas):
        chosen[random.permutation(np.flatnonzero(pool.labels == label))[:quota]] = True
    return Split(pool.take(np.flatnonzero(chosen)), pool.take(np.flatnonzero(~chosen)))
