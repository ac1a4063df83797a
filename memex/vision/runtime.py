"""Runs ONNX graphs within a stated number of threads."""

from pathlib import Path

from memex.arrays import Array, Floats


class Network:
    def __init__(self, graph: Path, threads: int = 1) -> None:
        import onnxruntime  # here, so that a command that runs no model does not pay for it

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Idle threads would otherwise spin on the cores that decoding and the index need.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def run(self, **inputs: Array) -> list[Floats]:
        return list(self._session.run(None, inputs))
