"""What makes each classifier a scikit-learn estimator."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from memex.arrays import Array, Integers
from memex.classifiers.scorer import Scorer
from memex.errors import InputError

_FOLDS = 3


class Estimator(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """`fit` and `predict` on (images, features) arrays. All that was learned is in `scorer_`."""

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803 - scikit-learn's name
        vectors, names = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("A classifier needs at least two classes, and was given one class.")
        self.scorer_ = self._learn(vectors, labels)
        return self

    def decision_function(self, X: Any) -> Array:  # noqa: N803
        """A score a class; for two classes, the second's lead, as scikit-learn expects."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:  # noqa: N803
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _scores(self, vectors: Any) -> Array:
        check_is_fitted(self)
        return self.scorer_.scores(validate_data(self, vectors, dtype=np.float32, reset=False))

    @abstractmethod
    def _learn(self, vectors: Array, labels: Integers) -> Scorer: ...


def folds(labels: Integers, seed: int) -> list[tuple[Integers, Integers]]:
    """Indices to learn from and to hold out; none at all when some class has a single image."""
    count = min(_FOLDS, int(np.bincount(labels).min()))
    if count < 2:
        return []
    return list(StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels))
