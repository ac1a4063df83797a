"""Composes samplers and descriptors into the two kinds of evidence that a frame is known by."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from memex.arrays import Floats, Pixels
from memex.models import Models
from memex.options import EncoderName
from memex.vision.appearance import cell_colours, printed_cells
from memex.vision.corners import find_corners
from memex.vision.encoding import Encoding
from memex.vision.features import Descriptor, Features, Keypoints, fit_within, resize
from memex.vision.grid import PATCHES, cell_centres, grid_shape
from memex.vision.learned import learned_patches, projection_of
from memex.vision.sift import Sift
from memex.vision.signatures import Projection, to_bits

LONGEST_SIDE = 800
STORED_CORNERS = 1000
# Raise this with any change that alters signatures: libraries made before it then refuse the encoder.
_VERSION = 2


@dataclass(frozen=True)
class Encoder:
    name: EncoderName
    fingerprint: str
    descriptor: Descriptor
    projection: Projection

    @classmethod
    def load(cls, name: EncoderName, models: Models, threads: int = 1) -> Encoder:
        if name == "classic":
            sift = _CellSift()
            projection = projection_of(sift, models, Path(__file__), name)
            return cls(name, f"classic-{_VERSION}", sift, projection)
        tokens, projection = learned_patches(models, threads)
        return cls(name, f"dinov2-{_VERSION}-{tokens.model.digest[:16]}", tokens, projection)

    def patch_vectors(self, pixels: Pixels, grid: tuple[int, int] | None = None) -> Floats:
        """One unit vector a cell. A frame keeps their signs; a search for a thing uses them whole."""
        grid = grid or grid_shape(*pixels.shape[:2])
        cells = Keypoints(cell_centres(*grid), grid=grid)
        return self.projection.apply(self.descriptor.describe(pixels, cells).vectors)

    def encode(self, pixels: Pixels, corners: int = STORED_CORNERS) -> Encoding:
        pixels = fit_within(pixels, LONGEST_SIDE)
        grid = grid_shape(*pixels.shape[:2])
        found = find_corners(pixels, corners)
        return Encoding(
            grid=grid,
            patches=to_bits(self.patch_vectors(pixels)),
            colours=cell_colours(pixels, grid),
            printed=printed_cells(pixels, grid),
            usual=np.zeros(PATCHES, np.uint8),
            corners=found.vectors,
            corner_steps=Encoding.to_steps(found.positions),
        )


class _CellSift:
    """RootSIFT at two scales around each cell, with the frame scaled so that a cell has a fixed size."""

    _CELL = 14

    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features:
        rows, columns = keypoints.grid or grid_shape(*pixels.shape[:2])
        scaled = resize(pixels, columns * self._CELL, rows * self._CELL)
        scales = [Sift(bin_size, root=True).describe(scaled, keypoints).vectors for bin_size in (6, 12)]
        return Features(keypoints.positions, np.hstack(scales))
