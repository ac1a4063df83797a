"""A codebook of codebooks (Nistér and Stewénius, 2006), so that 65,536 words cost 512 comparisons."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from memex.arrays import Bits, Integers
from memex.vision.codebook import Codebook
from memex.vision.signatures import hamming, to_bits, to_signs

# A centre of fewer signatures would be a near copy of one of them, and outlive its frame's forgetting.
_FEWEST_MEMBERS = 5
_ITERATIONS = 8


@dataclass(frozen=True)
class Vocabulary:
    centres: Bits  # (branches, 1 + branches, bytes): each branch's own centre, then its leaves'

    @property
    def branches(self) -> int:
        return len(self.centres)

    @property
    def size(self) -> int:
        return self.branches**2

    @classmethod
    def single_word(cls, signature_bytes: int) -> Self:
        """What a young library starts with: one list, in which the signatures do all the work."""
        return cls(np.zeros((1, 2, signature_bytes), np.uint8))

    @classmethod
    def learn(cls, signatures: Bits, branches: int) -> Self:
        width = signatures.shape[1]
        distinct = (
            np.unique(np.ascontiguousarray(signatures).view(f"V{width}")).view(np.uint8).reshape(-1, width)
        )
        distinct = np.random.default_rng(0).permutation(distinct)
        trunk = _binary_centres(distinct[: 128 * branches], branches)
        chunks = np.array_split(distinct, 1 + len(distinct) // 2**15)
        branch_of = np.concatenate([hamming(chunk, trunk).argmin(axis=1) for chunk in chunks])
        leaves = [_binary_centres(distinct[branch_of == branch], branches) for branch in range(branches)]
        return cls(np.concatenate([trunk[:, None], np.stack(leaves)], axis=1))

    def assign(self, signatures: Bits) -> Integers:
        """The word of each signature."""
        words = np.zeros(len(signatures), np.int64)
        for start in range(0, len(signatures), 2**16):
            chunk = signatures[start : start + 2**16]
            branch_of = hamming(chunk, self.centres[:, 0]).argmin(axis=1)
            order = np.argsort(branch_of.astype(np.uint16), kind="stable")
            for branch, members in enumerate(np.split(order, np.cumsum(np.bincount(branch_of))[:-1])):
                if len(members):
                    leaves = hamming(chunk[members], self.centres[branch, 1:]).argmin(axis=1)
                    words[start + members] = branch * self.branches + leaves
        return words

    def nearest(self, signatures: Bits, count: int) -> Integers:
        """(signatures, at most `count`) words to look in: the assigned word, then others by distance."""
        if self.size == 1:
            return np.zeros((len(signatures), 1), np.int64)
        opened = min(self.branches, count, max(6, count // 4))
        trunk = hamming(signatures, self.centres[:, 0]) * self.branches + np.arange(
            self.branches, dtype=np.int32
        )
        branches = np.sort(trunk, axis=1)[:, :opened] % self.branches
        distances = np.empty((branches.size, self.branches), np.int32)
        for branch in np.unique(branches):
            slots = np.flatnonzero(branches.ravel() == branch)
            distances[slots] = hamming(signatures[slots // opened], self.centres[branch, 1:])
        distances = distances.reshape(len(signatures), -1)
        distances[np.arange(len(signatures)), distances[:, : self.branches].argmin(axis=1)] = 0
        width = distances.shape[1]
        chosen = np.sort(distances * width + np.arange(width, dtype=np.int32), axis=1)[:, :count] % width
        branch_of = np.take_along_axis(branches, chosen // self.branches, axis=1)
        return np.asarray(branch_of * self.branches + chosen % self.branches, np.int64)


def _binary_centres(signatures: Bits, count: int) -> Bits:
    """`count` centres. Where the signatures support fewer, the rest repeat one and stay empty."""
    supported = min(count, len(signatures) // _FEWEST_MEMBERS)
    if supported == 0:
        return np.zeros((count, signatures.shape[1]), np.uint8)
    signs = to_signs(signatures[: 128 * supported])
    codebook = Codebook(supported, iterations=_ITERATIONS).fit(signs)
    members = np.bincount(codebook.assign(signs), minlength=supported)
    return np.resize(to_bits(codebook.centres[members >= _FEWEST_MEMBERS]), (count, signatures.shape[1]))
