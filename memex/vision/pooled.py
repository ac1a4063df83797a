"""One learned vector for a whole picture, from the network that also makes its words."""

from dataclasses import dataclass

import numpy as np

from memex.arrays import Pixels
from memex.vision.dinov2 import Dinov2
from memex.vision.features import Features, Keypoints
from memex.vision.grid import cell_centres, grid_shape
from memex.vision.signatures import normalise

POOLED_LAYERS = (9, 10, 11, 12)
# Earlier layers add texture and layout, which tell scenes apart but blur the kinds of object.
_EARLIER_WEIGHT = 0.5


@dataclass(frozen=True)
class PooledTokens:
    """The class token and the mean patch token of each of the model's layers, as a single feature."""

    model: Dinov2

    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features:
        layers = self.model.tokens(pixels, *(keypoints.grid or grid_shape(*pixels.shape[:2])))
        pooled = normalise(np.array([(tokens[0], tokens[1:].mean(axis=0)) for tokens in layers]))
        pooled[:-1] *= _EARLIER_WEIGHT
        return Features(cell_centres(1, 1), pooled.reshape(1, -1))
