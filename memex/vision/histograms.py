"""A picture as counts of its words, over the whole of it or over a spatial pyramid."""

import numpy as np

from memex.arrays import Floats, Integers


def histogram_length(size: int, levels: int) -> int:
    return size * sum(4**level for level in range(levels + 1))


def word_histogram(words: Integers, positions: Floats, size: int, levels: int = 0) -> Floats:
    """Counts of `size` words: in the whole picture, then in 2x2 cells, 4x4 and so on, row by row.

    Levels are weighted so that the intersection of two histograms is the pyramid match kernel
    (Lazebnik, Schmid and Ponce, 2006, equation 3). With no levels these are plain counts.
    """
    parts = []
    for level in range(levels + 1):
        side = 2**level
        column, row = np.minimum((positions * side).astype(np.int64), side - 1).T
        counts = np.bincount((row * side + column) * size + words, minlength=side * side * size)
        parts.append(counts * 2.0 ** (max(level, 1) - levels - 1))
    return np.concatenate(parts, dtype=np.float32)
