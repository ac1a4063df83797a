"""From the descriptors of pictures to the vectors that a classifier sees."""

import math
from collections.abc import Sequence

import numpy as np

from memex.arrays import Array, Floats, Integers
from memex.errors import InputError
from memex.vision.codebook import Codebook
from memex.vision.features import Features
from memex.vision.histograms import word_histogram

_SAMPLES_A_WORD = 250
_MOST_SAMPLES = 150_000
_MOST_PRODUCTS = 2**19  # at a time, which keeps them in the processor's cache


def codebook_sample(features: Features, words: int, images: int, seed: Sequence[int]) -> Array:
    """One picture's share of the descriptors that a codebook is fitted on."""
    share = math.ceil(min(words * _SAMPLES_A_WORD, _MOST_SAMPLES) / images)
    return features.vectors[np.random.default_rng(seed).permutation(len(features.vectors))[:share]]


def fit_codebook(samples: Sequence[Array], words: int, seed: int) -> Codebook:
    vectors = np.concatenate(samples)
    if len(vectors) < words:
        raise InputError(
            f"Too few images for a codebook of {words} words: the {len(samples)} training images have "
            f"{len(vectors)} descriptors. Add images, or ask for fewer words."
        )
    return Codebook(words, seed=seed).fit(vectors)


def vector_of(features: Features, codebook: Codebook | None, levels: int, nearest: int) -> Floats:
    """A histogram of words; without a codebook, the mean descriptor."""
    if codebook is None:
        return np.asarray(features.vectors.mean(axis=0), np.float32)
    # Sharing a vote softens the border between two words (van Gemert and others, 2008).
    nearest = min(nearest, codebook.size)
    words = _nearest_words(features.vectors, codebook.centres, nearest)
    positions = np.tile(features.positions, (nearest, 1))
    return word_histogram(words, positions, codebook.size, levels) / np.float32(nearest)


def _nearest_words(vectors: Array, centres: Floats, count: int) -> Integers:
    """Every vector's nearest word, then every second nearest, and so on. Up to twice as fast as FAISS."""
    halves, words = np.einsum("ij,ij->i", centres, centres) / 2, np.empty((count, len(vectors)), np.int64)
    rows = _MOST_PRODUCTS // len(centres)
    for start in range(0, len(vectors), rows):
        closeness = vectors[start : start + rows].astype(np.float32) @ centres.T
        closeness -= halves
        for found in words[:, start : start + rows]:
            closeness.argmax(axis=1, out=found)
            closeness[np.arange(len(found)), found] = -np.inf
    return words.ravel()
