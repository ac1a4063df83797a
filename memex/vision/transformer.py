"""Builds a pre-norm transformer as an ONNX graph straight from its weights, so that nothing needs PyTorch."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from memex.arrays import Array, Floats

_RUNTIME = "com.microsoft"
# Seven bits, because AVX2 adds pairs of 8-bit products in 16 bits and full-range weights overflow.
_WEIGHT_RANGE = 63


@dataclass(frozen=True)
class Affine:
    """A linear layer, with `weight` shaped (outputs, inputs), or a layer norm's scale and shift."""

    weight: Floats
    bias: Floats

    def scaled(self, factors: Floats) -> Affine:
        """Fold a scaling of each output into the linear layer."""
        return Affine(self.weight * factors[:, None], self.bias * factors)


@dataclass(frozen=True)
class Block:
    attention_norm: Affine
    query: Affine
    key: Affine
    value: Affine
    attention_out: Affine
    mlp_norm: Affine
    mlp_in: Affine
    mlp_out: Affine


class GraphBuilder:
    """Each method adds nodes and returns the name of their output."""

    def __init__(self, *, heads: int, activation: str = "Gelu", quantise: bool = True) -> None:
        self._heads, self._quantise = heads, quantise
        # The tanh approximation is quicker, and its error is far under int8's.
        self._activation = "FastGelu" if quantise else activation
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, values: Array) -> str:
        self._constants.append(numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def norm(self, tokens: str, layer: Affine) -> str:
        scale, shift = self.constant(layer.weight), self.constant(layer.bias)
        return self.node("LayerNormalization", tokens, scale, shift, epsilon=1e-6)

    def linear(self, tokens: str, layer: Affine) -> str:
        matrix, bias = np.ascontiguousarray(layer.weight.T), self.constant(layer.bias)
        if not self._quantise:
            return self.node("Add", self.node("MatMul", tokens, self.constant(matrix)), bias)
        return self.node("DynamicQuantizeMatMul", tokens, *self._levels(matrix), "", bias, domain=_RUNTIME)

    def _levels(self, matrix: Floats) -> tuple[str, str]:
        """A matrix in int8, and the step of each of its columns."""
        step = np.maximum(np.abs(matrix).max(axis=0), np.float32(1e-12)) / _WEIGHT_RANGE
        return self.constant(np.rint(matrix / step).astype(np.int8)), self.constant(step)

    def block(self, tokens: str, block: Block) -> str:
        normed = self.norm(tokens, block.attention_norm)
        attended = self._fused(normed, block) if self._quantise else self.attention(normed, normed, block)
        return self.mlp(self.node("Add", tokens, attended), block)

    def _fused(self, tokens: str, block: Block) -> str:
        """Self-attention in one int8 kernel, which quantises the tokens once for its three projections."""
        parts = (block.query, block.key, block.value)
        levels, step = self._levels(np.concatenate([part.weight for part in parts]).T)
        bias = self.constant(np.concatenate([part.bias for part in parts]))
        values, scale, zero = outputs = [f"{tokens}-{name}" for name in ("values", "scale", "zero")]
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [tokens], outputs))
        attended = self.node(
            "QAttention", values, levels, bias, scale, step, "", zero, domain=_RUNTIME, num_heads=self._heads
        )
        return self.linear(attended, block.attention_out)

    def attention(self, asking: str, answering: str, block: Block) -> str:
        query = self.linear(asking, block.query)
        key, value = (self.linear(answering, layer) for layer in (block.key, block.value))
        attended = self.node("MultiHeadAttention", query, key, value, domain=_RUNTIME, num_heads=self._heads)
        return self.linear(attended, block.attention_out)

    def mlp(self, tokens: str, block: Block) -> str:
        hidden = self.linear(self.norm(tokens, block.mlp_norm), block.mlp_in)
        hidden = self.node(self._activation, hidden, domain=_RUNTIME)
        return self.node("Add", tokens, self.linear(hidden, block.mlp_out))

    def serialise(self, inputs: dict[str, list[int | str]], outputs: list[str]) -> bytes:
        """Finish the graph. `inputs` gives each float input's shape, with a name for a free dimension."""
        graph = helper.make_graph(
            self._nodes,
            "transformer",
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())
