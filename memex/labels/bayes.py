"""Naive Bayes from a few frames a label, against the log at large, which is the answer "none of these".

Its words are patches drawn from the frames at hand. That is nearly as good as k-means, needs no training,
and leaves nothing to store or to redo when the index gets a new codebook.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import faiss
import numpy as np

from memex.arrays import Array, Bits, Flags, Floats
from memex.vision.grid import PATCHES

_WORDS = 1024
_PATCHES_A_WORD = 16
# Half of a labelled frame is taken to be ordinary, so a word that the examples lack costs log 2 at most.
_ORDINARY = 0.5
_FEWEST_MEMBERS = 8
# Scores are in nats a patch, and 0 is as likely under the label as in the log at large.
_SHARE_OF_TYPICAL, _SLACK, _TYPICAL_ALONE = 0.5, 0.05, 0.2


@dataclass(frozen=True)
class Taught:
    """The signatures of frames, each (frames, PATCHES, bytes)."""

    examples: Bits  # at least one
    refused: Bits


class Labeller:
    def __init__(self, taught: Sequence[Taught], sample: Bits, rivals: Flags) -> None:
        """`sample` stands for the log. Of two labels that `rivals` marks, a frame gets the likelier."""
        patches = np.concatenate([sample, *(label.examples for label in taught)]).reshape(-1, sample.shape[2])
        self._words = np.random.default_rng(0).choice(
            patches, min(_WORDS, len(patches) // _PATCHES_A_WORD), replace=False
        )
        self._rivals = rivals
        others, examples = self._shares(sample), [self._shares(label.examples) for label in taught]
        counts = PATCHES * np.concatenate([others, *examples]).sum(axis=0) + 1
        self._usual = counts / counts.sum()

        # A first round finds frames as typical as the examples, and the second learns from those too.
        self._weights = self._weigh(np.stack([shares.mean(axis=0) for shares in examples]))
        self._refusals = [self._weigh(self._shares(label.refused)) for label in taught]
        members = []
        for shares, scores in zip(examples, self._scores(others).T, strict=True):
            best = np.argsort(-scores, kind="stable")[: max(0, _FEWEST_MEMBERS - len(shares))]
            members.append(np.concatenate([shares, others[best[scores[best] > self._typical(shares)]]]))
        self._weights = self._weigh(np.stack([shares.mean(axis=0) for shares in members]))
        self._bars = np.array([_SHARE_OF_TYPICAL * self._typical(shares) - _SLACK for shares in members])

    def label(self, frames: Bits) -> Flags:
        """(frames, labels). A row without a mark is none of these."""
        return np.asarray(self._scores(self._shares(frames)) > self._bars)

    def _shares(self, frames: Bits) -> Floats:
        """(frames, words): the share of each frame's patches that each word has."""
        size = len(self._words)
        words = faiss.knn_hamming(frames.reshape(-1, frames.shape[2]), self._words, 1)[1].reshape(-1, PATCHES)
        slots = words + size * np.arange(len(frames))[:, None]
        counts = np.bincount(slots.ravel(), minlength=size * len(frames)).reshape(-1, size)
        return np.asarray(counts / PATCHES, np.float32)

    def _weigh(self, shares: Array) -> Array:
        """log P(word | label) - log P(word)."""
        return np.asarray(np.log((1 - _ORDINARY) * shares / self._usual + _ORDINARY), np.float32)

    def _scores(self, shares: Floats) -> Array:
        """Minus infinity where a rival, or a frame that the user refused, explains the frame better."""
        scores = shares @ self._weights.T
        beaten = [
            np.hstack([scores[:, rivals], shares @ refusals.T]).max(axis=1, initial=-np.inf)
            for rivals, refusals in zip(self._rivals, self._refusals, strict=True)
        ]
        return np.asarray(np.where(scores >= np.transpose(beaten), scores, -np.inf))

    def _typical(self, members: Floats) -> float:
        """What a member scores when it is left out. A common label scores low, and a rare one high."""
        if len(members) == 1:
            return _TYPICAL_ALONE
        rest = np.maximum(members.sum(axis=0) - members, 0) / (len(members) - 1)
        return float((members * self._weigh(rest)).sum(axis=1).mean())
