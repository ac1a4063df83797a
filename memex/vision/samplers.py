"""Where to look: at random, on a grid, at corners or at blobs."""

import math
import zlib
from dataclasses import dataclass

import cv2
import numpy as np

from memex.arrays import Pixels
from memex.vision.features import Keypoints, positions_of, to_grey
from memex.vision.grid import cell_centres


@dataclass(frozen=True)
class RandomPoints:
    """Uniform points at least `margin` pixels from the edge, fixed by the seed and the picture's content."""

    count: int = 100
    seed: int = 0
    margin: int = 5

    def sample(self, pixels: Pixels) -> Keypoints:
        random = np.random.default_rng([self.seed, zlib.crc32(pixels.tobytes())])
        size = np.array(pixels.shape[1::-1])
        margin = np.minimum(self.margin, (size - 1) // 2)
        points = random.integers(margin, size - margin, (self.count, 2))
        return Keypoints(((points + 0.5) / size).astype(np.float32))


@dataclass(frozen=True)
class DenseGrid:
    """A point every `step` pixels, centred on the picture and at least `margin` pixels from its edge."""

    step: int = 8
    margin: int = 8

    def sample(self, pixels: Pixels) -> Keypoints:
        down, across = (self._line(length) for length in pixels.shape[:2])
        positions = np.empty((len(down), len(across), 2), np.float32)
        positions[..., 0], positions[..., 1] = across, down[:, None]
        return Keypoints(positions.reshape(-1, 2))

    def _line(self, length: int) -> np.ndarray:
        span = max(0, length - 2 * self.margin) // self.step * self.step
        return ((length - span) // 2 + np.arange(0, span + 1, self.step) + 0.5) / length


@dataclass(frozen=True)
class SquareCells:
    """About `count` cells that cover the picture and are as near to square as whole numbers allow."""

    count: int = 256

    def sample(self, pixels: Pixels) -> Keypoints:
        height, width = pixels.shape[:2]
        rows = max(1, round(math.sqrt(self.count * min(max(height / width, 1 / 4), 4))))
        shape = rows, max(1, round(self.count / rows))
        return Keypoints(cell_centres(*shape), grid=shape)


@dataclass(frozen=True)
class HarrisCorners:
    """The `count` strongest corners (Harris and Stephens, 1988), at least five pixels apart."""

    count: int = 100

    def sample(self, pixels: Pixels) -> Keypoints:
        corners = cv2.GFTTDetector.create(
            self.count, qualityLevel=1e-4, minDistance=5, useHarrisDetector=True
        ).detect(to_grey(pixels))
        return Keypoints(positions_of(corners, pixels))


@dataclass(frozen=True)
class SiftKeypoints:
    """The `count` strongest difference-of-Gaussian blobs, each with its scale and angle."""

    count: int = 100

    def sample(self, pixels: Pixels) -> Keypoints:
        found = cv2.SIFT.create(self.count).detect(to_grey(pixels))
        # OpenCV returns more than it was asked for when the weakest tie.
        strongest = sorted(found, key=lambda point: (-point.response, point.pt, point.angle))[: self.count]
        return Keypoints(positions_of(strongest, pixels), detected=strongest)
