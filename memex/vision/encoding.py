"""What is kept of a frame's appearance, and its layout in bytes."""

import struct
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from memex.arrays import Array, Bits, Flags, Floats, Integers, Pixels
from memex.vision.corners import CORNER_BYTES
from memex.vision.grid import PATCHES, cells_at
from memex.vision.signatures import SIGNATURE_BITS, to_bits

PATCH_BYTES = SIGNATURE_BITS // 8
_HEADER = struct.Struct("<BBH")  # rows, columns, corners
_STEPS = 2**16


@dataclass(frozen=True)
class Encoding:
    grid: tuple[int, int]  # rows, columns
    patches: Bits  # (PATCHES, PATCH_BYTES), row by row
    colours: Pixels  # (PATCHES, 3)
    printed: Flags  # (PATCHES,)
    usual: Array  # (PATCHES,): how well earlier sights of this view matched each patch, in 255ths
    corners: Bits  # (count, CORNER_BYTES), strongest first
    corner_steps: Array  # (count, 2): x and y in 65,536ths of the frame

    @staticmethod
    def to_steps(positions: Floats) -> Array:
        return np.clip(positions * _STEPS, 0, _STEPS - 1).astype("<u2")

    @property
    def corner_positions(self) -> Floats:
        return np.asarray(self.corner_steps / np.float32(_STEPS), np.float32)

    @property
    def corner_cells(self) -> Integers:
        """The patch that each corner lies in."""
        return cells_at(self.corner_positions, self.grid)

    @property
    def gist(self) -> Bits:
        """One signature for the whole frame: the majority of each bit over the patches."""
        return to_bits(np.unpackbits(self.patches, axis=1).sum(axis=0, dtype=np.int16) - PATCHES // 2)

    def with_corners(self, kept: Array) -> Self:
        return replace(self, corners=self.corners[kept], corner_steps=self.corner_steps[kept])

    def to_bytes(self) -> bytes:
        parts: tuple[Array, ...] = (self.patches, self.colours, np.packbits(self.printed), self.usual)
        parts += (self.corners, self.corner_steps)
        return _HEADER.pack(*self.grid, len(self.corners)) + b"".join(part.tobytes() for part in parts)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        rows, columns, count = _HEADER.unpack_from(content)
        rest = np.frombuffer(content, np.uint8, offset=_HEADER.size)

        def take(length: int, width: int) -> Bits:
            nonlocal rest
            taken, rest = rest[: length * width], rest[length * width :]
            return taken.reshape(length, width)

        return cls(
            grid=(rows, columns),
            patches=take(PATCHES, PATCH_BYTES),
            colours=take(PATCHES, 3),
            printed=np.unpackbits(take(1, PATCHES // 8)).view(bool),
            usual=take(1, PATCHES)[0],
            corners=take(count, CORNER_BYTES),
            corner_steps=take(count, 4).view("<u2"),
        )
