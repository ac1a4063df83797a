"""Turns descriptors into visual words."""

from typing import Self

import faiss
import numpy as np

from memex.arrays import Array, Floats, Integers
from memex.errors import InputError


class Codebook:
    """k-means, and the nearest centre by L2. On vectors of ±1 that orders as Hamming distance does."""

    centres: Floats  # (size, dimensions), set by `fit`

    def __init__(self, size: int, *, iterations: int = 15, seed: int = 0) -> None:
        self.size, self.iterations, self.seed = size, iterations, seed

    @classmethod
    def of(cls, centres: Floats) -> Self:
        """A codebook that was fitted before."""
        codebook = cls(len(centres))
        codebook.centres = centres
        return codebook

    def fit(self, vectors: Array) -> Self:
        """Learn the centres from (count, dimensions) vectors."""
        if len(vectors) < self.size:
            raise InputError(
                f"A codebook of {self.size} words needs as many descriptors, not {len(vectors)}."
            )
        means = faiss.Kmeans(
            vectors.shape[1], self.size, niter=self.iterations, seed=self.seed, min_points_per_centroid=1
        )
        means.train(np.ascontiguousarray(vectors, np.float32))
        self.centres = means.centroids
        return self

    def assign(self, vectors: Array) -> Integers:
        """The word of each vector."""
        _, words = faiss.knn(np.ascontiguousarray(vectors, np.float32), self.centres, 1)
        return np.asarray(words[:, 0], np.int64)
