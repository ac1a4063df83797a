"""One-against-all support vector machines. Every class weighs the same, however many images it has."""

import numpy as np
import sklearn
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from memex.arrays import Array, Floats, Integers
from memex.classifiers.estimator import Estimator, folds
from memex.classifiers.options import Normalisation
from memex.classifiers.scorer import Kernel, Scorer, kernel_matrix, normalised
from memex.errors import InputError

_COSTS = (10.0, 100.0, 1.0)  # the first wins a tie


class LinearSvm(Estimator):
    """Minimises λ/2 |w|² plus the mean squared hinge loss; for n images that is C = 1 / (λ n).

    Vectors are centred and scaled to a mean squared length of one, so that λ does not depend on their unit.
    A class weighs as much as all the rest, or a large λ would make every machine answer "no".
    """

    def __init__(self, regularisation: float = 0.015, normalise: Normalisation = "root") -> None:
        self.regularisation, self.normalise = regularisation, normalise

    def _learn(self, vectors: Array, labels: Integers) -> Scorer:
        inputs = normalised(vectors, self.normalise).astype(np.float64)
        mean, scale = inputs.mean(axis=0), np.sqrt(inputs.var(axis=0).sum()) or 1.0
        inputs = (inputs - mean) / scale
        cost = 1 / (self.regularisation * len(inputs))
        machines = [
            LinearSVC(C=cost, class_weight="balanced", dual=False, tol=1e-3).fit(inputs, labels == label)
            for label in range(labels.max() + 1)
        ]
        weights = np.concatenate([machine.coef_ for machine in machines]) / scale
        bias = np.concatenate([machine.intercept_ for machine in machines]) - weights @ mean
        return Scorer(weights.astype(np.float32), bias.astype(np.float32), self.normalise)


class KernelSvm(Estimator):
    """With the kernel `rbf` or `intersection`. Without a `cost`, cross-validation chooses it as `cost_`.

    `gamma` is in units of one over the mean squared distance between training vectors.
    """

    def __init__(
        self,
        kernel: Kernel = "rbf",
        cost: float | None = None,
        gamma: float = 1.0,
        normalise: Normalisation = "root",
        seed: int = 0,
    ) -> None:
        self.kernel, self.cost, self.gamma, self.normalise, self.seed = kernel, cost, gamma, normalise, seed

    def _learn(self, vectors: Array, labels: Integers) -> Scorer:
        if self.kernel not in ("rbf", "intersection"):
            raise InputError(f"The kernel is 'rbf' or 'intersection', not {self.kernel!r}.")
        inputs = normalised(vectors, self.normalise)
        gamma = self.gamma / (2 * float(inputs.var(axis=0).sum()) or 1.0)
        gram = kernel_matrix(inputs, inputs, self.kernel, gamma).astype(np.float64)
        # An image's likeness to itself averages one, so that a cost means the same under any kernel.
        unit = float(np.abs(gram.diagonal()).mean()) or 1.0
        gram /= unit
        self.cost_ = self.cost or _choose_cost(gram, labels, self.seed)
        weights, bias = _one_against_all(gram, labels, self.cost_)
        used = weights.any(axis=0)
        return Scorer(weights[:, used] / unit, bias, self.normalise, self.kernel, inputs[used], gamma)


def _choose_cost(gram: Array, labels: Integers, seed: int) -> float:
    right, importance = np.zeros(len(_COSTS)), 1 / np.bincount(labels)[labels]
    for known, held in folds(labels, seed):
        within, across = gram[np.ix_(known, known)], gram[np.ix_(held, known)]
        for number, cost in enumerate(_COSTS):
            weights, bias = _one_against_all(within, labels[known], cost)
            right[number] += importance[held] @ ((across @ weights.T + bias).argmax(axis=1) == labels[held])
    return _COSTS[int(right.round(9).argmax())]


def _one_against_all(gram: Array, labels: Integers, cost: float) -> tuple[Floats, Floats]:
    """Each class's weight on every image, and its bias. The classes share one kernel matrix."""
    weights = np.zeros((labels.max() + 1, len(labels)), np.float32)
    bias, balance = np.zeros(len(weights), np.float32), compute_sample_weight("balanced", labels)
    with sklearn.config_context(assume_finite=True):
        for label in range(len(weights)):
            machine = SVC(C=cost, kernel="precomputed").fit(gram, labels == label, balance)
            weights[label, machine.support_], bias[label] = machine.dual_coef_[0], machine.intercept_[0]
    return weights, bias
