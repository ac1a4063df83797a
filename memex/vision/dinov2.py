"""DINOv2-small (Oquab et al., 2023) as an int8 graph that takes a grid of patches of any shape."""

import hashlib
import io
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from memex.arrays import Floats, Pixels
from memex.errors import ModelError
from memex.models import Models
from memex.vision.features import resize
from memex.vision.runtime import Network, has_gpu

REPOSITORY = "facebook/dinov2-small"
PATCH_SIDE = 14
WIDTH = 384
DEPTH = 12
_HEADS = 6
_TRAINED_GRID = 37
_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255


class Dinov2:
    """Runs as far as the last of `layers`, and gives the normalised tokens after each of them."""

    def __init__(self, models: Models, layers: tuple[int, ...] = (DEPTH,), threads: int = 1) -> None:
        self.weights = models.fetch(REPOSITORY, "model.safetensors")
        quantise = not has_gpu()
        name = f"dinov2-{'-'.join(map(str, layers))}-{'int8' if quantise else 'float'}-v2.onnx"
        graph = models.derived(
            self.weights, name, lambda: build_graph(self.weights, layers, quantise=quantise)
        )
        self._network = Network(graph, threads)
        with np.load(models.derived(self.weights, "dinov2-v1.npz", self._extract_tables)) as tables:
            self.digest = str(tables["digest"])
            self._trained_positions: Floats = tables["positions"]
        self._positions = lru_cache(maxsize=64)(self._interpolate_positions)

    def tokens(self, pixels: Pixels, rows: int, columns: int) -> list[Floats]:
        """One (1 + rows * columns, WIDTH) array a layer: the class token, then the patches row by row.

        Images go through one at a time, since dynamic int8 takes its scale from the whole batch.
        """
        scaled = resize(pixels, columns * PATCH_SIDE, rows * PATCH_SIDE)
        patches = scaled.reshape(rows, PATCH_SIDE, columns, -1).swapaxes(1, 2).reshape(1, rows * columns, -1)
        centred = (patches - np.tile(_MEAN, PATCH_SIDE**2)) / np.tile(_DEVIATION, PATCH_SIDE**2)
        outputs = self._network.run(patches=centred, positions=self._positions(rows, columns))
        return [output[0] for output in outputs]

    def _interpolate_positions(self, rows: int, columns: int) -> Floats:
        # In doubles, so that the order in which BLAS threads add leaves no trace in the result.
        identity = np.eye(_TRAINED_GRID)
        down, across = (
            cv2.resize(identity, (_TRAINED_GRID, count), interpolation=cv2.INTER_CUBIC)
            for count in (rows, columns)
        )
        grid = across @ (down @ self._trained_positions[1:].reshape(_TRAINED_GRID, -1)).reshape(
            rows, -1, WIDTH
        )
        return np.concatenate([self._trained_positions[:1], grid.reshape(-1, WIDTH)], dtype=np.float32)[None]

    def _extract_tables(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(
            buffer,
            positions=_read_weights(self.weights)["embeddings.position_embeddings"][0],
            digest=hashlib.sha256(self.weights.read_bytes()).hexdigest(),
        )
        return buffer.getvalue()


def _read_weights(path: Path) -> dict[str, Floats]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    advice = f"Replace it with model.safetensors from https://huggingface.co/{REPOSITORY}."
    try:
        weights = load_file(path)
    except SafetensorError as error:
        raise ModelError(f"{path} is damaged ({error}). {advice}") from error
    if np.shape(weights.get("embeddings.position_embeddings", ())) != (1, 1 + _TRAINED_GRID**2, WIDTH):
        raise ModelError(f"{path} is not DINOv2-small. {advice}")
    return weights


def build_graph(path: Path, layers: tuple[int, ...], *, quantise: bool = True) -> bytes:
    from memex.vision.transformer import Affine, Block, GraphBuilder

    weights = _read_weights(path)

    def layer(name: str) -> Affine:
        return Affine(weights[f"{name}.weight"], weights[f"{name}.bias"])

    def block(name: str) -> Block:
        return Block(
            attention_norm=layer(f"{name}.norm1"),
            query=layer(f"{name}.attention.attention.query"),
            key=layer(f"{name}.attention.attention.key"),
            value=layer(f"{name}.attention.attention.value"),
            attention_out=layer(f"{name}.attention.output.dense").scaled(
                weights[f"{name}.layer_scale1.lambda1"]
            ),
            mlp_norm=layer(f"{name}.norm2"),
            mlp_in=layer(f"{name}.mlp.fc1"),
            mlp_out=layer(f"{name}.mlp.fc2").scaled(weights[f"{name}.layer_scale2.lambda1"]),
        )

    graph = GraphBuilder(heads=_HEADS, quantise=quantise)
    convolution = layer("embeddings.patch_embeddings.projection")
    embedding = Affine(convolution.weight.transpose(0, 2, 3, 1).reshape(WIDTH, -1), convolution.bias)
    class_token = graph.constant(weights["embeddings.cls_token"])
    tokens = graph.node("Concat", class_token, graph.linear("patches", embedding), axis=1)
    tokens = graph.node("Add", tokens, "positions")
    outputs = []
    for number in range(max(layers)):
        tokens = graph.block(tokens, block(f"encoder.layer.{number}"))
        if number + 1 in layers:
            outputs.append(graph.norm(tokens, layer("layernorm")))
    return graph.serialise(
        {"patches": [1, "patches", 3 * PATCH_SIDE**2], "positions": [1, "tokens", WIDTH]}, outputs
    )
