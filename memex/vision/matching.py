"""Compares frames patch by patch. Similarity runs from 1 (same signature) through 0 (unrelated)."""

import numpy as np

from memex.arrays import Array, Bits, Floats
from memex.vision.grid import PATCHES
from memex.vision.signatures import SIGNATURE_BITS, hamming, to_bits

# The mean similarity of patches to their best matches from which two frames show one view.
SAME_VIEW = 0.50
# A unit vector's product with its own signs is about sqrt(2 * bits / pi).
_OWN_SIGNS = np.float32(np.sqrt(2 * SIGNATURE_BITS / np.pi))
_REPEAT = 0.5
_PLANES = 2
_CACHED_DISTANCES = 2**17


def similarity(distances: Array) -> Floats:
    return np.asarray(1 - distances.astype(np.float32) * np.float32(2 / SIGNATURE_BITS))


def distance_tables(frames: Bits, query: Bits) -> Array:
    """(frames, PATCHES, len(query)) Hamming distances, given (frames, PATCHES, bytes) signatures."""
    return hamming(frames.reshape(-1, frames.shape[-1]), query).reshape(len(frames), PATCHES, len(query))


def best_matches(frames: Bits, query: Bits) -> Floats:
    """(frames, len(query)): how well each frame matches each of the query's patches, anywhere."""
    nearest = np.empty((len(frames), len(query)), np.int32)
    # A few frames at a time, so that their tables never leave the processor's cache.
    step = max(1, _CACHED_DISTANCES // (PATCHES * len(query)))
    for start in range(0, len(frames), step):
        distance_tables(frames[start : start + step], query).min(axis=1, out=nearest[start : start + step])
    return similarity(nearest)


def repeats(patches: Bits) -> Array:
    """How many patches of its own picture each patch resembles, itself included."""
    return np.asarray((similarity(hamming(patches, patches)) > _REPEAT).sum(axis=1))


def fine_similarities(vectors: Floats, signatures: Bits) -> Floats:
    """(vectors, signatures): similarities that use the unit vectors' magnitudes too, for half the noise.

    A vector is nearly a weighted sum of two sign vectors, its own and its remainder's, so that two
    tables of Hamming distances stand in for a product of floats.
    """
    total, remainder = np.zeros((len(vectors), len(signatures)), np.float32), vectors
    for _ in range(_PLANES):
        scale = np.abs(remainder).mean(axis=1, keepdims=True)
        plane = (hamming(to_bits(remainder), signatures) - SIGNATURE_BITS // 2).astype(np.float32)
        plane *= 2 * scale / _OWN_SIGNS
        total -= plane
        remainder = remainder - np.where(remainder > 0, scale, -scale)
    return total
