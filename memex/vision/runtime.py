"""Runs ONNX graphs within a stated number of threads."""

from pathlib import Path

from memex.arrays import Array, Floats

_CPU, _GPU = "CPUExecutionProvider", "CUDAExecutionProvider"


def has_gpu() -> bool:
    """Whether ONNX Runtime offers one. Its int8 kernels are the CPU's, so a GPU takes floats."""
    import onnxruntime

    return _GPU in onnxruntime.get_available_providers()


class Network:
    def __init__(self, graph: Path, threads: int = 1) -> None:
        import onnxruntime  # here, so that a command that runs no model does not pay for it

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Idle threads would otherwise spin on the cores that decoding and the index need.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = [_GPU, _CPU] if has_gpu() else [_CPU]
        self._session = onnxruntime.InferenceSession(graph, options, providers=providers)

    def run(self, **inputs: Array) -> list[Floats]:
        return list(self._session.run(None, inputs))
