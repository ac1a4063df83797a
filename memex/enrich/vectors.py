"""A face or a description is a unit vector. Its signature shortlists it, and the vector itself ranks it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from memex.arrays import Floats
from memex.index.kinds import Kind
from memex.vision.signatures import Projection, normalise, to_bits


@dataclass(frozen=True)
class Embedding:
    vector: bytes  # a signed byte a dimension
    signature: bytes

    @classmethod
    def of(cls, vector: Floats, projection: Projection) -> Self:
        levels = np.rint(127 * vector / np.abs(vector).max()).astype(np.int8)
        return cls(levels.tobytes(), to_bits(projection.apply(vector)).tobytes())


def unit_vectors(stored: Iterable[bytes]) -> Floats:
    return normalise(np.stack([np.frombuffer(vector, np.int8) for vector in stored]).astype(np.float32))


def projection_for(kind: Kind, drawn: Floats) -> Projection:
    """A fixed rotation that ignores what all of a model's vectors share.

    That direction is taken from its vectors of `drawn` pictures, so no photo is needed or involved.
    """
    shared = normalise(drawn.mean(axis=0))
    random = np.random.RandomState(0).standard_normal((len(shared), 8 * kind.signature_bytes))
    left, _, right = np.linalg.svd(random, full_matrices=False)
    return Projection(np.zeros_like(shared), without(shared, (left @ right).T).T)


def without(direction: Floats, vectors: Floats) -> Floats:
    return np.asarray(vectors - (vectors @ direction)[..., None] * direction, np.float32)
