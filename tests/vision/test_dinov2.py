"""Our graph against Hugging Face's `Dinov2Model` (transformers 5.27.1, PyTorch 2.13, float32)."""

import numpy as np
import pytest

from memex.models import Models
from memex.vision import dinov2
from memex.vision.runtime import Network
from memex.vision.signatures import normalise

# The reference's first four values of tokens 0, 1, 100 and 192, after layers 9 and 12 and the last norm.
REFERENCE = [
    [
        [-0.3088, -2.9007, -1.2534, 0.9237],
        [0.9760, -11.6632, -1.7005, -0.0807],
        [-2.8532, 9.7167, -2.6020, -4.7915],
        [2.0779, 1.8661, -0.5301, -3.5609],
    ],
    [
        [-0.4095, 1.7624, -2.3686, -2.8883],
        [3.3905, -1.6717, -0.7578, -3.1657],
        [-0.2403, 3.5921, -2.1323, -6.2799],
        [0.1868, 2.3926, -0.3880, -3.4480],
    ],
]


def pattern():
    rows, columns = np.mgrid[:168, :224]
    disc = np.where(np.hypot(rows - 70, columns - 120) < 45, 240, rows)
    return np.stack([columns, (rows // 21 + columns // 28) % 2 * 200, disc], axis=-1).astype(np.uint8)


@pytest.fixture(scope="module")
def exact(tmp_path_factory):
    model = dinov2.Dinov2(Models())
    graph = tmp_path_factory.mktemp("graph") / "float.onnx"
    graph.write_bytes(dinov2.build_graph(model.weights, (9, 12), quantise=False))
    model._network = Network(graph)
    graph.unlink()
    return np.array(model.tokens(pattern(), 12, 16))


def test_the_float_graph_gives_the_values_of_the_reference(exact):
    np.testing.assert_allclose(exact[:, [0, 1, 100, 192], :4], REFERENCE, atol=5e-3)


def test_the_int8_graph_stays_close_to_the_float_one(exact):
    [tokens] = dinov2.Dinov2(Models()).tokens(pattern(), 12, 16)
    cosines = (normalise(tokens) * normalise(exact[1])).sum(axis=1)
    assert cosines[0] > 0.95
    assert cosines[1:].mean() > 0.85


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_runtime_that_offers_a_gpu_gets_the_float_graph(exact, monkeypatch, tmp_path):
    for module in ("dinov2", "runtime"):
        monkeypatch.setattr(f"memex.vision.{module}.has_gpu", lambda: True)
    folder = Models().fetch(dinov2.REPOSITORY, "model.safetensors").parent
    model = dinov2.Dinov2(Models(folder, cache=tmp_path))
    np.testing.assert_allclose(model.tokens(pattern(), 12, 16)[0], exact[1], atol=1e-3)
