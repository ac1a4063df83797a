"""A benchmark's method, in sentences."""

from collections.abc import Sequence

from memex.classifiers.options import ClassifierOptions
from memex.evaluation.classification.splits import Split

_SAMPLERS = {
    "random": "{points} random points",
    "grid": "a grid with a point every {step} pixels",
    "harris": "the {points} strongest Harris corners",
    "sift": "the {points} strongest SIFT keypoints",
    "cells": "the cells of the life-log's own grid",
}
_DESCRIPTORS = {
    "grey": "the 11x11 grey pixels around it",
    "colour": "the 11x11 colour pixels around it",
    "sift": "SIFT",
    "rootsift": "RootSIFT",
    "learned": "its token in the last layer of DINOv2",
    "signatures": "the binary signature that a library keeps of its DINOv2 token",
}
_CLASSIFIERS = {
    "naive-bayes": "Multinomial Naive Bayes, with {smoothing:g} added to each count",
    "classic-naive-bayes": "Naive Bayes as the sum over patches of log(1 + the word's count in the class)",
    "linear-svm": "One-against-all linear SVMs with λ = {regularisation:g}",
    "rbf-svm": "One-against-all RBF SVMs with gamma {gamma:g} over the mean squared distance and {chosen}",
    "histogram-svm": "One-against-all SVMs with the histogram intersection kernel and {chosen}",
}


def describe_method(options: ClassifierOptions, splits: Sequence[Split]) -> list[str]:
    cost = f"C = {options.cost:g}" if options.cost else "C chosen by cross-validation"
    classifier = _CLASSIFIERS[options.classifier[0]].format(**dict(options), chosen=cost)
    if options.classifier[0].endswith("svm"):
        classifier += f", on vectors with the normalisation “{options.normalise}”"
    times = "One split has" if len(splits) == 1 else f"Each of {len(splits)} random splits has"
    return [
        f"{times} {len(splits[0].train.paths):,} images to train on and {len(splits[0].test.paths):,} to "
        f"test, reduced to at most {options.longest_side} pixels. The seed is {options.seed}.",
        *_describe_features(options),
        f"{classifier}.",
        "Everything is fitted on training images alone. Accuracy is the mean of the classes' rates.",
    ]


def _describe_features(options: ClassifierOptions) -> list[str]:
    if not options.uses_words:
        return ["An image is the class token and the mean patch token of the last four layers of DINOv2."]
    descriptor = _DESCRIPTORS[options.descriptor]
    if descriptor.endswith("SIFT") and options.sampler != "sift":
        descriptor = f"upright {descriptor} with bins of {options.bin_size:g} pixels"
    votes = "the nearest" if options.nearest == 1 else f"the nearest {options.nearest}"
    side = 2**options.levels
    layout = (
        f"a spatial pyramid of votes, down to {side}x{side} cells"
        if options.levels
        else "a histogram of votes"
    )
    return [
        f"Each image is sampled at {_SAMPLERS[options.sampler].format(**dict(options))}, "
        f"and a point is described by {descriptor}.",
        f"k-means finds {options.words:,} words. A point votes for {votes}, and an image becomes {layout}.",
    ]
