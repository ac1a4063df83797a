"""Learned tokens as a descriptor."""

from dataclasses import dataclass

from memex.arrays import Pixels
from memex.vision.dinov2 import Dinov2
from memex.vision.features import Features, Keypoints
from memex.vision.grid import PATCHES, cells_at, grid_shape

# Small things are told apart best here, for two thirds of the work. Layer 7 loses places by night.
LAYER = 8


@dataclass(frozen=True)
class LearnedTokens:
    """Describes a point by the DINOv2 token of the patch that it lies in."""

    model: Dinov2

    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features:
        grid = keypoints.grid
        rows, columns = grid if grid and grid[0] * grid[1] <= PATCHES else grid_shape(*pixels.shape[:2])
        tokens = self.model.tokens(pixels, rows, columns)[-1][1:]
        return Features(keypoints.positions, tokens[cells_at(keypoints.positions, (rows, columns))])
