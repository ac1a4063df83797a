"""Compares frames patch by patch. Similarity runs from 1 (same signature) through 0 (unrelated)."""

import numpy as np

from memex.arrays import Array, Bits, Floats
from memex.vision.grid import PATCHES
from memex.vision.signatures import SIGNATURE_BITS, hamming, to_signs

# The mean similarity of patches to their best matches from which two frames show one view.
SAME_VIEW = 0.50
# A unit vector's product with its own signs is about sqrt(2 * bits / pi).
_OWN_SIGNS = np.float32(np.sqrt(2 * SIGNATURE_BITS / np.pi))


def similarity(distances: Array) -> Floats:
    return np.asarray(1 - distances.astype(np.float32) * np.float32(2 / SIGNATURE_BITS))


def distance_tables(frames: Bits, query: Bits) -> Array:
    """(frames, PATCHES, len(query)) Hamming distances, given (frames, PATCHES, bytes) signatures."""
    return hamming(frames.reshape(-1, frames.shape[-1]), query).reshape(len(frames), PATCHES, len(query))


def best_matches(frames: Bits, query: Bits) -> Floats:
    """(frames, len(query)): how well each frame matches each of the query's patches, anywhere."""
    return similarity(distance_tables(frames, query).min(axis=1))


def fine_tables(frames: Bits, vectors: Floats) -> Floats:
    """As `distance_tables`, but similarities to unquantised vectors: half the noise at 20 times the cost."""
    products = to_signs(frames.reshape(-1, frames.shape[-1])) @ (vectors / _OWN_SIGNS).T
    return products.reshape(len(frames), PATCHES, len(vectors))
