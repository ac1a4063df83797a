"""The kinds of evidence. Each has its own vocabulary and segments."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from memex.arrays import Array, Bits, Integers
from memex.vision.corners import CORNER_BYTES
from memex.vision.encoding import PATCH_BYTES


@dataclass(frozen=True)
class Kind:
    name: str
    signature_bytes: int
    radius: int  # two signatures match when they differ in fewer bits than this
    budget: int  # the most entries that one query scans, however large the library is
    rarity: float = 0  # how much more than plain idf a word gains by being rare
    probes: int = 24  # the most lists that one signature looks in


PATCH = Kind("patch", PATCH_BYTES, radius=96, budget=1_000_000)
# The same lists, asked about a small thing. Its few patches match faintly, so they look in more lists, and
# those that many frames match must not outvote the rest.
THING = replace(PATCH, radius=92, budget=20_000_000, rarity=0.5, probes=1000)
# Most corners are the end of a stroke, which any print has. Under plain idf their many votes drown the rest.
CORNER = Kind("corner", CORNER_BYTES, radius=24, budget=2_000_000, rarity=0.7)
# These two have one signature a query, and are ranked by distance alone: their radius is out of reach.
FACE = Kind("face", 64, radius=513, budget=20_000)
DESCRIPTION = Kind("description", 128, radius=1025, budget=100_000)
KINDS = {kind.name: kind for kind in (PATCH, CORNER, FACE, DESCRIPTION)}


@dataclass(frozen=True)
class Entries:
    ids: Integers  # whose each signature is
    signatures: Bits

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, chosen: Array | slice) -> Self:
        return type(self)(self.ids[chosen], self.signatures[chosen])

    @classmethod
    def of(cls, owner: int, signatures: Bits) -> Self:
        return cls(np.full(len(signatures), owner, np.int64), signatures)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(
            np.concatenate([part.ids for part in parts]), np.concatenate([p.signatures for p in parts])
        )
