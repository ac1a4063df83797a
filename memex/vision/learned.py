"""The default encoder's patch half: DINOv2 tokens on the grid, and their projection to signatures."""

from pathlib import Path

from memex.models import Models
from memex.vision.dinov2 import Dinov2
from memex.vision.features import Descriptor, Extractor
from memex.vision.grid import PatchGrid
from memex.vision.signatures import Projection
from memex.vision.tokens import LAYER, LearnedTokens


def learned_patches(models: Models, threads: int = 1) -> tuple[LearnedTokens, Projection]:
    model = Dinov2(models, (LAYER,), threads)
    descriptor = LearnedTokens(model)
    return descriptor, projection_of(descriptor, models, model.weights, f"projection-{LAYER}")


def projection_of(descriptor: Descriptor, models: Models, source: Path, name: str) -> Projection:
    """Calibrated once for each version of `source`, since that takes seconds."""
    extractor = Extractor(PatchGrid(), descriptor)
    return Projection.load(
        models.derived(source, f"{name}-v2.npz", lambda: Projection.calibrate(extractor).to_bytes())
    )
