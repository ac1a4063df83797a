"""The confusion matrix, with the true class across and the answer down."""

import numpy as np

from memex.arrays import Array, Integers


def confusion_matrix(truth: Integers, called: Integers, classes: int) -> Array:
    """Column i, row j is the share of class i that was called j, so each column sums to 1."""
    counts = np.bincount(called * classes + truth, minlength=classes**2).reshape(classes, classes)
    return np.asarray(counts / counts.sum(axis=0))
