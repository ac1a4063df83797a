"""Samplers, descriptors and the codebook as steps of a scikit-learn `Pipeline`."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from memex.arrays import Floats
from memex.classifiers.bags import codebook_sample, fit_codebook, vector_of
from memex.media.pictures import ImageSource, read_picture
from memex.vision.features import Descriptor, Extractor, Features, Sampler


class Describe(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """From images (paths, bytes or arrays) to the features of each. It learns nothing."""

    def __init__(self, sampler: Sampler, descriptor: Descriptor, longest_side: int = 512) -> None:
        self.sampler, self.descriptor, self.longest_side = sampler, descriptor, longest_side

    def fit(self, images: Iterable[ImageSource], y: Any = None) -> Self:
        return self

    def transform(self, images: Iterable[ImageSource]) -> list[Features]:
        extractor = Extractor(self.sampler, self.descriptor)
        return [extractor.extract(read_picture(image, self.longest_side).pixels) for image in images]

    def __sklearn_clone__(self) -> Self:
        """Share the parts: they never change, and a loaded network cannot be copied."""
        return type(self)(self.sampler, self.descriptor, self.longest_side)

    def __sklearn_is_fitted__(self) -> bool:
        return True


class BagOfWords(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """From the features of each image to its histogram, or with `levels` its spatial pyramid."""

    def __init__(self, words: int = 200, levels: int = 0, nearest: int = 1, seed: int = 0) -> None:
        self.words, self.levels, self.nearest, self.seed = words, levels, nearest, seed

    def fit(self, images: Sequence[Features], y: Any = None) -> Self:
        samples = [
            codebook_sample(features, self.words, len(images), (self.seed, number))
            for number, features in enumerate(images)
        ]
        self.codebook_ = fit_codebook(samples, self.words, self.seed)
        return self

    def transform(self, images: Sequence[Features]) -> Floats:
        check_is_fitted(self)
        return np.stack(
            [vector_of(features, self.codebook_, self.levels, self.nearest) for features in images]
        )
