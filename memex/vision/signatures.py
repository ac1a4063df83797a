"""Binary signatures: the signs of a whitened, randomly rotated descriptor."""

import io
from dataclasses import dataclass
from pathlib import Path

import faiss
import numpy as np

from memex.arrays import Array, Bits, Floats
from memex.vision.drawings import dead_leaves, relit
from memex.vision.features import Extractor

SIGNATURE_BITS = 256
_CALIBRATION_IMAGES = 100
# 1 whitens fully, which suits small objects; 0 not at all, which suits changes of light.
_WHITENING = 0.8


@dataclass(frozen=True)
class Projection:
    mean: Floats
    matrix: Floats  # (dimensions, SIGNATURE_BITS)

    @classmethod
    def calibrate(cls, extractor: Extractor) -> Projection:
        """Whiten for the descriptor's spread on drawn pictures, then damp what a change of light moves.

        RandomState's stream is frozen and a symmetric (ZCA) whitening has no signs to choose,
        so every machine arrives at the same projection.
        """
        random = np.random.RandomState(0)
        drawn = [dead_leaves(random) for _ in range(_CALIBRATION_IMAGES)]
        sample = np.concatenate([extractor.extract(pixels).vectors for pixels in drawn])
        again = np.concatenate([extractor.extract(relit(pixels, random)).vectors for pixels in drawn])
        variances, axes = np.linalg.eigh(np.cov(sample.T))
        whitening = (axes * (variances + np.median(variances) / 2) ** (-_WHITENING / 2)) @ axes.T
        # The same for pairs that should match (Mikolajczyk and Matas, 2007).
        moved = (again - sample) @ whitening
        variances, axes = np.linalg.eigh(moved.T @ moved)
        whitening = whitening @ (axes * (1 + variances / variances.mean()) ** -0.5) @ axes.T
        left, _, right = np.linalg.svd(
            random.standard_normal((len(axes), SIGNATURE_BITS)), full_matrices=False
        )
        return cls(sample.mean(axis=0), (whitening @ left @ right).astype(np.float32))

    @classmethod
    def load(cls, path: Path) -> Projection:
        with np.load(path) as stored:
            return cls(stored["mean"], stored["matrix"])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, mean=self.mean, matrix=self.matrix)
        return buffer.getvalue()

    def apply(self, vectors: Array) -> Floats:
        """(count, SIGNATURE_BITS) unit vectors, whose signs are the signatures."""
        return normalise((vectors - self.mean) @ self.matrix)


def normalise(vectors: Array) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return np.asarray(vectors / lengths, np.float32)


def to_bits(vectors: Array) -> Bits:
    return np.packbits(vectors > 0, axis=-1)


def to_signs(signatures: Bits) -> Floats:
    """Signatures as vectors of ±1."""
    return (np.unpackbits(signatures, axis=-1).view(np.int8) * np.int8(2) - np.int8(1)).astype(np.float32)


def hamming(rows: Bits, columns: Bits) -> Array:
    """The (len(rows), len(columns)) table of Hamming distances."""
    rows, columns = np.ascontiguousarray(rows), np.ascontiguousarray(columns)
    distances = np.empty((len(rows), len(columns)), np.int32)
    pointer = faiss.swig_ptr
    faiss.hammings(
        pointer(rows), pointer(columns), len(rows), len(columns), rows.shape[1], pointer(distances)
    )
    return distances
