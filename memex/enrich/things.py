"""A frame as the distinct things in it: patches that resemble each other count as one (Jégou et al., 2009).

So a sky or a ceiling weighs as much as a mug, however much of the frame it takes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from memex.arrays import Array, Bits, Floats
from memex.vision.encoding import Encoding
from memex.vision.signatures import hamming, normalise, to_signs

# Bits of 256 in which two patches differ: the same thing up to the first, another from the second.
_SAME, _OTHER = 48, 80


@dataclass(frozen=True)
class Things:
    patches: Bits
    weights: Floats  # each patch's share in the thing that it shows

    @classmethod
    def of(cls, stored: bytes) -> Self:
        patches = Encoding.from_bytes(stored).patches
        alike = np.count_nonzero(hamming(patches, patches) < (_SAME + _OTHER) // 2, axis=1)
        return cls(patches, np.reciprocal(alike, dtype=np.float32))

    @property
    def look(self) -> Floats:
        """One unit vector for the frame."""
        return normalise(self.weights @ to_signs(self.patches))

    def shared_with(self, other: Self) -> float:
        """How many things both frames show."""
        distances = hamming(self.patches, other.patches)
        return min(self._found(distances.min(axis=1)), other._found(distances.min(axis=0)))

    def _found(self, distances: Array) -> float:
        return float(np.clip((_OTHER - distances) / (_OTHER - _SAME), 0, 1) @ self.weights)
