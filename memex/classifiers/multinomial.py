"""The arithmetic of normalised Naive Bayes, which loads without scikit-learn."""

import numpy as np

from memex.arrays import Array, Floats, Integers


def word_log_likelihoods(counts: Array, smoothing: float = 1.0) -> Floats:
    """log P(word | class), from (classes, words) counts. A histogram's scores are `histogram @ result.T`.

    Each class's row sums to one before the logarithm, so a class with more patches is not favoured.
    """
    smoothed = np.asarray(counts, np.float64) + smoothing
    return np.asarray(np.log(smoothed / smoothed.sum(axis=1, keepdims=True)), np.float32)


def class_totals(histograms: Array, labels: Integers) -> Array:
    """(classes, words) counts, from (images, words) histograms and each image's class number."""
    classes = range(int(labels.max()) + 1)
    return np.stack([histograms[labels == label].sum(axis=0, dtype=np.float64) for label in classes])
