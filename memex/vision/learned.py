"""The default encoder's patch half: DINOv2 tokens on the grid, and their projection to signatures."""

from memex.models import Models
from memex.vision.dinov2 import Dinov2
from memex.vision.features import Extractor
from memex.vision.grid import PatchGrid
from memex.vision.signatures import Projection
from memex.vision.tokens import LAYER, LearnedTokens


def learned_patches(models: Models, threads: int = 1) -> tuple[LearnedTokens, Projection]:
    model = Dinov2(models, (LAYER,), threads)
    descriptor = LearnedTokens(model)
    stored = models.derived(
        model.weights,
        f"projection-{LAYER}-v1.npz",
        lambda: Projection.calibrate(Extractor(PatchGrid(), descriptor)).to_bytes(),
    )
    return descriptor, Projection.load(stored)
