"""Each fast comparison against the plain one."""

import numpy as np

from memex.vision.corners import pair_up
from memex.vision.matching import best_matches, fine_similarities
from memex.vision.signatures import normalise, to_bits, to_signs


def test_best_matches_equal_brute_force():
    random = np.random.default_rng(0)
    frames, query = (
        random.integers(0, 256, (11, 192, 32), np.uint8),
        random.integers(0, 256, (150, 32), np.uint8),
    )
    expected = (to_signs(frames) @ to_signs(query).T).max(axis=1) / 256
    np.testing.assert_allclose(best_matches(frames, query), expected, atol=1e-6)


def test_two_planes_come_closer_to_floats_than_signs_do():
    random = np.random.default_rng(1)
    vectors = normalise(random.standard_normal((40, 256)))
    signatures = to_bits(np.repeat(vectors, 10, axis=0) + random.normal(0, 0.08, (400, 256)))
    exact = vectors @ to_signs(signatures).T / np.sqrt(2 * 256 / np.pi)
    by_signs = to_signs(to_bits(vectors)) @ to_signs(signatures).T / 256
    assert np.std(fine_similarities(vectors, signatures) - exact) < 0.65 * np.std(by_signs - exact)


def test_pairs_pass_the_ratio_test_and_share_no_column():
    table = np.array([[10, 50, 60], [40, 41, 90], [5, 70, 80], [90, 80, 20]], np.int32)
    rows, columns = pair_up(table, 0.8)
    assert list(zip(rows.tolist(), columns.tolist(), strict=True)) == [(2, 0), (3, 2)]
