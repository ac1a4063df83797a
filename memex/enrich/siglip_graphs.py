"""Builds SigLIP's two towers from its weights."""

import io
from pathlib import Path
from typing import Any, cast

import numpy as np
from safetensors import SafetensorError, safe_open

from memex.arrays import Floats
from memex.errors import ModelError
from memex.vision.transformer import Affine, Block, GraphBuilder

_DEPTH = _HEADS = 12
_WIDTH = 768


class _Tower:
    def __init__(self, path: Path, name: str, quantise: bool = True) -> None:
        self._name = name
        try:
            self._file = cast(Any, safe_open(path, "np"))
            shape = self._file.get_slice("vision_model.embeddings.position_embedding.weight").get_shape()
        except SafetensorError as error:
            raise ModelError(f"{path} is damaged, or is not SigLIP ({error}).") from error
        if shape != [196, _WIDTH]:
            raise ModelError(f"{path} is not the base SigLIP for 224 pixels.")
        self.graph = GraphBuilder(heads=_HEADS, activation="FastGelu", quantise=quantise)

    def array(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(f"{self._name}.{name}"), np.float32)

    def layer(self, name: str) -> Affine:
        return Affine(self.array(f"{name}.weight"), self.array(f"{name}.bias"))

    def encode(self, tokens: str) -> str:
        positions = self.graph.constant(self.array("embeddings.position_embedding.weight"))
        tokens = self.graph.node("Add", tokens, positions)
        parts = ("layer_norm1", *(f"self_attn.{part}_proj" for part in ("q", "k", "v", "out")))
        for number in range(_DEPTH):
            names = (*parts, "layer_norm2", "mlp.fc1", "mlp.fc2")
            tokens = self.graph.block(
                tokens, Block(*(self.layer(f"encoder.layers.{number}.{n}") for n in names))
            )
        return tokens


def picture_graph(path: Path, *, quantise: bool = True) -> bytes:
    tower = _Tower(path, "vision_model", quantise)
    graph, convolution = tower.graph, tower.layer("embeddings.patch_embedding")
    embedding = Affine(convolution.weight.transpose(0, 2, 3, 1).reshape(_WIDTH, -1), convolution.bias)
    tokens = tower.encode(graph.linear("patches", embedding))
    weights, biases = (
        np.split(tower.array(f"head.attention.in_proj_{part}"), 3) for part in ("weight", "bias")
    )
    query, key, value = map(Affine, weights, biases, strict=True)
    names = ("attention.out_proj", "layernorm", "mlp.fc1", "mlp.fc2")
    head = Block(tower.layer("post_layernorm"), query, key, value, *(tower.layer(f"head.{n}") for n in names))
    # One learned probe attends to all patches.
    probe = graph.constant(tower.array("head.probe"))
    pooled = graph.attention(probe, graph.norm(tokens, head.attention_norm), head)
    return graph.serialise({"patches": [1, 196, embedding.weight.shape[1]]}, [graph.mlp(pooled, head)])


def sentence_graph(path: Path, *, quantise: bool = True) -> bytes:
    tower = _Tower(path, "text_model", quantise)
    graph = tower.graph
    last = graph.node("Gather", tower.encode("words"), graph.constant(np.array([-1])), axis=1)
    output = graph.linear(graph.norm(last, tower.layer("final_layer_norm")), tower.layer("head"))
    return graph.serialise({"words": [1, 64, _WIDTH]}, [output])


def word_table(path: Path) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, _Tower(path, "text_model").array("embeddings.token_embedding.weight").astype(np.float16))
    return buffer.getvalue()
