"""Builds the sampler and the descriptor that a set of options names."""

from dataclasses import dataclass

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from memex.arrays import Array, Floats, Pixels
from memex.classifiers.options import ClassifierOptions
from memex.models import Models
from memex.vision.drawings import dead_leaves
from memex.vision.features import Descriptor, Extractor, Features, Keypoints, Sampler
from memex.vision.grid import PatchGrid
from memex.vision.samplers import DenseGrid, HarrisCorners, RandomPoints, SiftKeypoints, SquareCells
from memex.vision.sift import Sift
from memex.vision.signatures import Projection, normalise
from memex.vision.windows import Window

# The options that a picture's descriptors depend on.
EXTRACTION = {"longest_side", "sampler", "points", "step", "descriptor", "bin_size"}


@dataclass(frozen=True)
class InBytes:
    """Unit vectors as bytes, at SIFT's customary scale, which makes them a quarter as large to keep."""

    descriptor: Descriptor

    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features:
        found = self.descriptor.describe(pixels, keypoints)
        if not len(found.vectors):
            return Features(found.positions, found.vectors.astype(np.uint8))
        return Features(found.positions, cv2.convertScaleAbs(found.vectors, alpha=512))


@dataclass(frozen=True)
class InSignedBytes:
    """The same for vectors of any length and sign."""

    descriptor: Descriptor

    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features:
        found = self.descriptor.describe(pixels, keypoints)
        steps = np.rint(256 * normalise(found.vectors)).clip(-127, 127)
        return Features(found.positions, steps.astype(np.int8))


@dataclass(frozen=True)
class AsSignatures:
    """Each signature as ±1, which is all that a library keeps of a patch."""

    descriptor: Descriptor
    projection: Projection

    def describe(self, pixels: Pixels, keypoints: Keypoints) -> Features:
        found = self.descriptor.describe(pixels, keypoints)
        signs = np.where(self.projection.apply(found.vectors) > 0, np.int8(1), np.int8(-1))
        return Features(found.positions, signs)


def build_extractor(options: ClassifierOptions, models: Models) -> Extractor:
    return Extractor(_sampler(options), _descriptor(options, models))


def fingerprint(extractor: Extractor) -> Floats:
    """The mean descriptor of a drawn picture: it changes when the weights or the code do."""
    with threadpool_limits(1, "blas"):  # as for every picture: more threads round differently
        vectors: Array = extractor.extract(dead_leaves(np.random.RandomState(0))).vectors
    return np.asarray(vectors.mean(axis=0), np.float32)


def _sampler(options: ClassifierOptions) -> Sampler:
    if not options.uses_words:
        return SquareCells()
    samplers: dict[str, Sampler] = {
        "random": RandomPoints(options.points, options.seed),
        "grid": DenseGrid(options.step, margin=round(2 * options.bin_size)),
        "harris": HarrisCorners(options.points),
        "sift": SiftKeypoints(options.points),
        "cells": PatchGrid(),
    }
    return samplers[options.sampler]


def _descriptor(options: ClassifierOptions, models: Models) -> Descriptor:
    if options.descriptor in ("grey", "colour"):
        return Window(colour=options.descriptor == "colour")
    if options.descriptor in ("sift", "rootsift"):
        return InBytes(Sift(options.bin_size, root=options.descriptor == "rootsift"))
    # Imported here so that the classic recipes do not wait for the model runtime to load.
    from memex.vision.dinov2 import Dinov2
    from memex.vision.learned import learned_patches
    from memex.vision.pooled import POOLED_LAYERS, PooledTokens
    from memex.vision.tokens import LearnedTokens

    if options.descriptor == "learned":
        return InSignedBytes(LearnedTokens(Dinov2(models)))
    if options.descriptor == "signatures":
        return AsSignatures(*learned_patches(models))
    return PooledTokens(Dinov2(models, POOLED_LAYERS))
