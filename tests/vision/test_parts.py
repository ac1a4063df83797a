import cv2
import numpy as np
import pytest

from memex.vision.features import Extractor, Keypoints, resize, to_grey
from memex.vision.histograms import histogram_length, word_histogram
from memex.vision.samplers import DenseGrid, HarrisCorners, RandomPoints, SiftKeypoints, SquareCells
from memex.vision.sift import Sift
from memex.vision.signatures import normalise
from memex.vision.windows import Window
from tests.scenes import scene

SAMPLERS = [RandomPoints(30), DenseGrid(40), HarrisCorners(30), SiftKeypoints(30), SquareCells(30)]
DESCRIPTORS = [(Window(), 121), (Window(colour=True), 363), (Sift(), 128), (Sift(root=True), 128)]
SCENE = scene(0)[:160, :200].copy()


@pytest.mark.parametrize("sampler", SAMPLERS, ids=repr)
@pytest.mark.parametrize(("descriptor", "dimensions"), DESCRIPTORS, ids=repr)
def test_any_sampler_goes_with_any_descriptor_on_any_picture(sampler, descriptor, dimensions):
    extractor = Extractor(sampler, descriptor)
    assert len(extractor.extract(SCENE).vectors) >= 15
    for pixels in (SCENE, SCENE[:1, :1], SCENE[:3], np.zeros_like(SCENE)):
        features = extractor.extract(np.ascontiguousarray(pixels))
        assert features.vectors.shape == (len(features.positions), dimensions)
        assert np.isfinite(features.vectors).all()
        assert ((features.positions >= 0) & (features.positions <= 1)).all()


def test_random_points_depend_on_the_seed_and_the_picture_alone():
    def points(seed, pixels):
        return RandomPoints(20, seed).sample(pixels).positions.tolist()

    assert points(0, SCENE) == points(0, SCENE.copy())
    assert points(1, SCENE) != points(0, SCENE) != points(0, 255 - SCENE)


def test_harris_finds_the_corners_of_a_rectangle():
    pixels = np.zeros((100, 200, 3), np.uint8)
    pixels[20:60, 50:150] = 255
    found = sorted((HarrisCorners(4).sample(pixels).positions * (200, 100)).round().tolist())
    np.testing.assert_allclose(found, [[50, 20], [50, 60], [150, 20], [150, 60]], atol=2)


def test_the_grid_has_its_step_and_its_margin():
    points = DenseGrid(8, 8).sample(np.zeros((32, 48, 3), np.uint8)).positions * (48, 32)
    assert points.astype(int).tolist() == [[x, y] for y in (8, 16, 24) for x in (8, 16, 24, 32, 40)]


def test_a_window_is_the_pixels_around_its_point():
    point = Keypoints(np.float32([[60.5 / 200, 30.5 / 160]]))
    assert (Window(colour=True).describe(SCENE, point).vectors == SCENE[25:36, 55:66].ravel()).all()


def test_dense_sift_agrees_with_opencv_at_the_same_points():
    keypoints = DenseGrid(12, 16).sample(SCENE)
    # OpenCV's bins are 1.5 times a keypoint's size.
    points = [
        cv2.KeyPoint(x - 0.5, y - 0.5, 8 / 1.5, 0) for x, y in (keypoints.positions * (200, 160)).tolist()
    ]
    theirs = normalise(cv2.SIFT.create().compute(to_grey(SCENE), points)[1])
    cosines = (Sift(8).describe(SCENE, keypoints).vectors * theirs).sum(axis=1)
    assert np.median(cosines) > 0.95


def test_rootsift_is_the_root_of_sift_at_sum_one():
    keypoints = HarrisCorners(10).sample(SCENE)
    plain, root = (Sift(root=root).describe(SCENE, keypoints).vectors for root in (False, True))
    np.testing.assert_allclose(root, np.sqrt(plain / plain.sum(axis=1, keepdims=True)), atol=1e-5)


def test_a_pyramid_worked_by_hand():
    words, positions = np.array([0, 1, 1]), np.float32([[0.1, 0.1], [0.9, 0.1], [1.0, 1.0]])
    assert word_histogram(words, positions, 2).tolist() == [1, 2]
    halves = [0.5, 1, 0.5, 0, 0, 0.5, 0, 0, 0, 0.5]
    assert word_histogram(words, positions, 2, 1).tolist() == halves
    deep = word_histogram(words, positions, 2, 2)
    assert len(deep) == histogram_length(2, 2) == 42
    assert [part.sum() for part in np.split(deep, [2, 10])] == [0.75, 0.75, 1.5]


@pytest.mark.parametrize("shape", [(600, 800), (486, 648), (200, 3000), (170, 230)])
def test_resizing_agrees_with_the_mean_of_each_area_and_does_not_alias(shape):
    smooth = cv2.resize(scene(1), shape[::-1], interpolation=cv2.INTER_AREA)
    exact = cv2.resize(smooth, (224, 168), interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(resize(smooth, 224, 168), exact).mean() < 3
    stripes = np.broadcast_to(255 * (np.arange(shape[1], dtype=np.uint8) % 2)[:, None], (*shape, 3))
    assert resize(np.ascontiguousarray(stripes), 100, 75).std() < 25
