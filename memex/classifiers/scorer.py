"""What is left of any of the classifiers once it is trained: a few arrays that NumPy can apply."""

from dataclasses import dataclass, field
from typing import Literal

import faiss
import numpy as np

from memex.arrays import Array, Floats
from memex.classifiers.options import Normalisation
from memex.vision.signatures import normalise

type Kernel = Literal["linear", "rbf", "intersection"]


@dataclass(frozen=True)
class Scorer:
    weights: Floats  # (classes, features), or (classes, support vectors) under a kernel
    bias: Floats  # (classes,)
    normalisation: Normalisation = "none"
    kernel: Kernel = "linear"
    support: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))  # already normalised
    gamma: float = 1.0
    sharpness: float = 1.0  # what scores are multiplied by to become log-odds

    def scores(self, vectors: Array) -> Array:
        """(count, classes), from (count, features)."""
        inputs = normalised(vectors, self.normalisation)
        if self.kernel != "linear":
            inputs = kernel_matrix(inputs, self.support, self.kernel, self.gamma)
        return np.asarray(inputs @ self.weights.T.astype(np.float64) + self.bias)

    def probabilities(self, vectors: Array) -> Array:
        return np.exp(log_softmax(self.scores(vectors) * self.sharpness))


def log_softmax(scores: Array) -> Array:
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def normalised(vectors: Array, normalisation: Normalisation) -> Floats:
    """To sum 1 (`l1`), to length 1 (`l2`), or the square root of the first (`root`, Hellinger's map)."""
    vectors = np.asarray(vectors, np.float32)
    if normalisation == "none":
        return vectors
    if normalisation == "l2":
        return normalise(vectors)
    shares = np.abs(vectors)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
    if normalisation == "root":
        np.sqrt(shares, out=shares)
    return np.asarray(np.copysign(shares, vectors, out=shares))


def kernel_matrix(rows: Floats, columns: Floats, kernel: Kernel, gamma: float) -> Array:
    if kernel == "intersection":
        return _intersections(rows, columns)
    # In single precision the subtraction loses so much that a score would depend on its batch.
    left, right = rows.astype(np.float64), columns.astype(np.float64)
    lengths = np.einsum("ij,ij->i", left, left)[:, None] + np.einsum("ij,ij->i", right, right)
    return np.asarray(np.exp(-gamma * np.maximum(lengths - 2 * (left @ right.T), 0)))


def _intersections(rows: Floats, columns: Floats) -> Floats:
    """Σ min(a, b) = (Σ a + Σ b - Σ |a - b|) / 2, in slices narrow enough to stay in the processor's cache."""
    total = np.add.outer(rows.sum(axis=1), columns.sum(axis=1))
    for start in range(0, rows.shape[1], 512):
        part = slice(start, start + 512)
        total -= faiss.pairwise_distances(rows[:, part], columns[:, part], faiss.METRIC_L1)
    return np.asarray(total / 2, np.float32)
