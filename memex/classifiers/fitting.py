"""Trains the classifier that a set of options names, and makes its scores into honest probabilities."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.base import clone

from memex.arrays import Array, Integers
from memex.classifiers.bayes import ClassicNaiveBayes, NaiveBayes
from memex.classifiers.estimator import Estimator, folds
from memex.classifiers.options import ClassifierOptions
from memex.classifiers.scorer import Scorer, log_softmax
from memex.classifiers.svm import KernelSvm, LinearSvm


def build_estimator(options: ClassifierOptions) -> Estimator:
    """The first of the classifiers that `options` names."""
    estimators: dict[str, Estimator] = {
        "naive-bayes": NaiveBayes(options.smoothing),
        "classic-naive-bayes": ClassicNaiveBayes(),
        "linear-svm": LinearSvm(options.regularisation, options.normalise),
        "rbf-svm": KernelSvm("rbf", options.cost, options.gamma, options.normalise, options.seed),
        "histogram-svm": KernelSvm("intersection", options.cost, 1.0, options.normalise, options.seed),
    }
    return estimators[options.classifier[0]]


def fit_calibrated(options: ClassifierOptions, vectors: Array, labels: Integers) -> Scorer:
    """Margins are no probabilities and Naive Bayes is always sure, so scale both to fit held-out images."""
    estimator = build_estimator(options).fit(vectors, labels)
    scorer, scores = estimator.scorer_, estimator.scorer_.scores(vectors)
    if isinstance(estimator, KernelSvm):
        estimator.set_params(cost=estimator.cost_)
    for known, held in folds(labels, options.seed):
        scores[held] = clone(estimator).fit(vectors[known], labels[known]).scorer_.scores(vectors[held])
    return replace(scorer, sharpness=_fit_sharpness(scores, labels))


def _fit_sharpness(scores: Array, labels: Integers) -> float:
    """Temperature scaling (Guo and others, 2017), with Platt's doubt: a few right answers prove little."""
    count, classes = scores.shape
    doubt = 1 / (count + 2)
    targets = np.where(labels[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))
    found = minimize_scalar(
        lambda exponent: -(targets * log_softmax(scores * np.exp(exponent))).sum(), bounds=(-15, 8)
    )
    return float(np.exp(found.x))
