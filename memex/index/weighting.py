"""tf-idf over words that signatures refine (Jégou, Douze and Schmid, 2008).

    score(frame) = sum over the query's features i of  idf(i) * closeness(i, frame)
    closeness    = (1 - d / radius) ** 2, for the frame's nearest entry at distance d < radius
    idf(i)       = log(1 + N / df) / df ** rarity, where df frames have an entry that matches i

Only the nearest entry counts, so a frame gains nothing by repeating a word, as a brick wall does.
"""

import numpy as np

from memex.arrays import Array, Floats, Integers

MOST_FEATURES = 2**12
_DISTANCE_BITS, _FEATURE_BITS = 9, 12


def tf_idf(
    features: Integers, ids: Integers, distances: Integers, *, radius: int, frames: int, rarity: float
) -> tuple[Integers, Floats]:
    """Score the ids, given every (feature, id, distance) match."""
    # One sort of packed keys puts each id together, and within it each feature's nearest match first.
    keys = np.sort((ids << _FEATURE_BITS | features) << _DISTANCE_BITS | distances)
    keys = keys[_starts(keys >> _DISTANCE_BITS)]
    if not len(keys):
        return keys, np.zeros(0, np.float32)
    features, ids = keys >> _DISTANCE_BITS & MOST_FEATURES - 1, keys >> _DISTANCE_BITS + _FEATURE_BITS
    having = np.maximum(np.bincount(features), 1)
    idf = (np.log1p(frames / having) / having**rarity).astype(np.float32)
    closeness = ((1 - np.arange(radius) / radius) ** 2).astype(np.float32)
    starts = _starts(ids)
    return ids[starts], np.add.reduceat(idf[features] * closeness[keys & 2**_DISTANCE_BITS - 1], starts)


def _starts(ascending: Array) -> Integers:
    is_first = np.ones(len(ascending), bool)
    np.not_equal(ascending[1:], ascending[:-1], out=is_first[1:])
    return np.flatnonzero(is_first)
