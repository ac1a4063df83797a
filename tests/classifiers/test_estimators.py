import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from memex.classifiers.bags import vector_of
from memex.classifiers.bayes import ClassicNaiveBayes, NaiveBayes
from memex.classifiers.confusion import confusion_matrix
from memex.classifiers.fitting import fit_calibrated
from memex.classifiers.folders import read_examples
from memex.classifiers.options import ClassifierOptions
from memex.classifiers.scorer import kernel_matrix
from memex.classifiers.svm import KernelSvm, LinearSvm
from memex.classifiers.transformers import BagOfWords, Describe
from memex.vision.codebook import Codebook
from memex.vision.features import Features
from memex.vision.samplers import DenseGrid
from memex.vision.sift import Sift
from tests.classifiers.conftest import CLASSES


def test_classic_naive_bayes_worked_by_hand():
    # The classes' histograms are [3, 0], [1, 7] and [0, 1], so one plus each is [4, 1], [2, 8] and [1, 2].
    model = ClassicNaiveBayes().fit([[1, 0], [2, 0], [1, 7], [0, 1]], ["a", "a", "b", "c"])
    scores = model.decision_function([[2, 1], [3, 0]])
    np.testing.assert_allclose(np.exp(scores), [[4 * 4 * 1, 2 * 2 * 8, 1 * 1 * 2], [64, 8, 1]], rtol=1e-5)
    assert model.predict([[2, 1], [3, 0]]).tolist() == ["b", "a"]


def test_only_the_classic_form_favours_the_class_with_more_patches():
    histograms, names = [[9, 1], [100, 900]], ["few", "many"]
    assert ClassicNaiveBayes().fit(histograms, names).predict([[9, 1]]) == ["many"]
    assert NaiveBayes().fit(histograms, names).predict([[9, 1]]) == ["few"]


def test_normalised_naive_bayes_is_the_multinomial_one():
    counts, labels = np.random.default_rng(0).poisson(2, (12, 9)), np.arange(12) % 3
    theirs = MultinomialNB(alpha=0.5).fit(counts, labels).feature_log_prob_
    np.testing.assert_allclose(NaiveBayes(0.5).fit(counts, labels).scorer_.weights, theirs, rtol=1e-5)


def test_column_i_row_j_is_class_i_called_j():
    # Of four images of class 0, one is called 1. The one image of class 1 is called 1.
    matrix = confusion_matrix(np.array([0, 0, 0, 0, 1]), np.array([0, 0, 0, 1, 1]), 2)
    assert matrix.tolist() == [[0.75, 0], [0.25, 1]]


def test_the_histogram_kernel_is_the_sum_of_minima():
    rows, columns = np.random.default_rng(0).random((2, 5, 700), np.float32)
    expected = np.minimum(rows[:, None], columns).sum(axis=2)
    np.testing.assert_allclose(kernel_matrix(rows, columns, "intersection", 1), expected, rtol=1e-4)


def test_the_linear_svm_minimises_its_stated_objective():
    random = np.random.default_rng(0)
    sides = np.repeat([-1, 1], 20)
    inputs = random.normal(size=(40, 5)) + 0.5 * sides[:, None]
    inputs = (inputs - inputs.mean(axis=0)) / np.sqrt(inputs.var(axis=0).sum())
    scorer = LinearSvm(0.1, "none").fit(inputs, sides).scorer_
    weights, bias = scorer.weights[1], scorer.bias[1]
    slack = np.maximum(1 - sides * (inputs @ weights + bias), 0)
    np.testing.assert_allclose(0.1 * weights, 2 * (slack * sides) @ inputs / 40, atol=2e-3)


def test_the_nearest_words_share_a_vote():
    codebook = Codebook.of(np.float32([[0], [10], [30]]))
    features = Features(np.zeros((2, 2), np.float32), np.uint8([[4], [21]]))
    assert vector_of(features, codebook, 0, 1).tolist() == [1, 0, 1]
    assert vector_of(features, codebook, 0, 2).tolist() == [0.5, 1, 0.5]


def test_probabilities_are_about_as_high_as_the_accuracy():
    random, labels = np.random.default_rng(0), np.arange(900) % 3
    # Words come in bursts, which makes plain Naive Bayes sure of every answer.
    counts = 30 * random.poisson(1 + np.eye(3)[labels])
    scorer = fit_calibrated(ClassifierOptions.of({"recipe": "bayes"}), counts[:300], labels[:300])
    probabilities = scorer.probabilities(counts[300:])
    accuracy = (probabilities.argmax(axis=1) == labels[300:]).mean()
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.07)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [ClassicNaiveBayes(), NaiveBayes(), LinearSvm(normalise="none"), KernelSvm(cost=10)],
    ids=repr,
)
def test_scikit_learn_accepts_the_estimator(estimator):
    check_estimator(estimator)


def test_the_parts_work_in_a_pipeline_under_grid_search(textures):
    train, test = (read_examples(textures / side, CLASSES) for side in ("train", "test"))
    pipeline = make_pipeline(Describe(DenseGrid(), Sift()), BagOfWords(), KernelSvm("intersection"))
    search = GridSearchCV(pipeline, {"bagofwords__words": [10, 20]}, cv=2, error_score="raise")
    assert search.fit(train.paths, train.labels).score(test.paths, test.labels) > 0.8
    assert search.best_estimator_[1].codebook_.size == search.best_params_["bagofwords__words"]
