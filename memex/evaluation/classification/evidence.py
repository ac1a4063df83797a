"""What lies behind a result: the classes that it confuses, and the words that tell classes apart."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from memex.arrays import Pixels
from memex.classifiers.multinomial import class_totals
from memex.evaluation.classification.benchmark import Result
from memex.vision.windows import cut_windows

_PAIRS = 6
_IMAGES_A_PAIR = 5
_WORDS = 12
_PATCHES_A_WORD = 8


@dataclass(frozen=True)
class Confusion:
    truth: str
    called: str
    share: float
    images: list[Path]


@dataclass(frozen=True)
class TellingWord:
    word: int
    name: str  # of the class that it speaks for
    lift: float  # its frequency in that class over its mean frequency in the others
    patches: list[Pixels]


def most_confused(result: Result) -> list[Confusion]:
    mistakes: dict[tuple[int, int], dict[Path, None]] = defaultdict(dict)
    for split, answers in zip(result.splits, result.called, strict=True):
        for path, truth, called in zip(split.test.paths, split.test.labels, answers, strict=True):
            if truth != called:
                mistakes[called, truth][path] = None
    shares, names = result.confusion, result.classes
    return [
        Confusion(
            names[truth], names[called], shares[called, truth], [*mistakes[called, truth]][:_IMAGES_A_PAIR]
        )
        for called, truth in sorted(mistakes, key=lambda pair: -shares[pair])[:_PAIRS]
    ]


def telling_words(result: Result) -> list[TellingWord]:
    """Each class's strongest word on the first split's training images, for the best-marked classes."""
    bench, train = result.bench, result.splits[0].train
    codebook = bench.codebook(train.paths)
    if codebook is None:
        return []
    counts = bench.vectors(train.paths, codebook)[:, : codebook.size]
    totals = class_totals(counts, train.labels) + 1
    inside = totals / totals.sum(axis=1, keepdims=True)
    lifts = inside * (len(inside) - 1) / (inside.sum(axis=0) - inside)
    # A word must occur in many of a class's images: one odd picture does not speak for the class.
    reach = class_totals(counts > 0, train.labels) / np.bincount(train.labels)[:, None]
    strength = reach * np.log(lifts)

    def patch(path: Path, word: int) -> Pixels:
        features, pixels = bench.features(path), bench.pixels(path)
        distances = np.linalg.norm(features.vectors - codebook.centres[word], axis=1)
        position = features.positions[[distances.argmin()]]
        return np.asarray(cut_windows(pixels, position, _patch_side(result, pixels))[0])

    found = []
    for label in np.argsort(-strength.max(axis=1), kind="stable")[:_WORDS]:
        word = int(strength[label].argmax())
        holders = np.flatnonzero((train.labels == label) & (counts[:, word] > 0))
        richest = holders[np.argsort(-counts[holders, word], kind="stable")][:_PATCHES_A_WORD]
        patches = [patch(train.paths[index], word) for index in richest]
        found.append(TellingWord(word, result.classes[label], lifts[label, word], patches))
    return [word for word in found if word.patches]


def _patch_side(result: Result, pixels: Pixels) -> int:
    if result.options.descriptor in ("learned", "signatures"):
        return max(1, max(pixels.shape[:2]) // 5)  # a token also sees what is around its cell
    if result.options.descriptor in ("grey", "colour"):
        return 11
    return round(5 * result.options.bin_size)
