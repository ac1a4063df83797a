"""Naive Bayes on word histograms, in two forms. Neither has a prior: all classes are equally likely."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_non_negative

from memex.arrays import Array, Integers
from memex.classifiers.estimator import Estimator
from memex.classifiers.multinomial import class_totals, word_log_likelihoods
from memex.classifiers.scorer import Scorer


class ClassicNaiveBayes(Estimator):
    """A class scores the sum, over an image's patches, of log(1 + the word's count in that class).

    The counts are not divided by their total, so a class with more patches is favoured.
    """

    def _learn(self, vectors: Array, labels: Integers) -> Scorer:
        check_non_negative(vectors, type(self).__name__)
        weights = self._weigh(class_totals(vectors, labels)).astype(np.float32)
        return Scorer(weights, np.zeros(len(weights), np.float32))

    def _weigh(self, counts: Array) -> Array:
        return np.asarray(np.log1p(counts))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on scikit-learn's test data, which is not counts
        return tags


class NaiveBayes(ClassicNaiveBayes):
    """Multinomial Naive Bayes: `smoothing` is added to each count, and a class's counts then sum to one."""

    def __init__(self, smoothing: float = 1.0) -> None:
        self.smoothing = smoothing

    def _weigh(self, counts: Array) -> Array:
        return word_log_likelihoods(counts, self.smoothing)
