"""Faces for tests: badges with a stand-in model, and where dlib's real models are."""

from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from memex.enrich.faces import Detection
from memex.enrich.vectors import projection_for
from memex.index.kinds import FACE
from memex.vision.signatures import normalise

# A repackaged copy, which the product itself never looks for.
_PACKAGE = find_spec("face_recognition_models")
FACE_MODELS = Path(_PACKAGE.origin).parent / "models" if _PACKAGE else None


def with_badge(pixels, person, left=40, side=90):
    """A magenta square, whose grey middle says who it is."""
    drawn = pixels.copy()
    drawn[60 : 60 + side, left : left + side] = (255, 0, 255)
    drawn[60 + side // 4 : 60 + 3 * side // 4, left + side // 4 : left + 3 * side // 4] = 20 + 40 * person
    return drawn


class BadgeModel:
    """Finds badges, since no photo of a real face may be kept in the repository."""

    shared = normalise(np.ones(128))
    projection = projection_for(FACE, shared[None])

    def detect(self, pixels, scale=1, least=0):
        magenta = cv2.inRange(pixels, (225, 0, 225), (255, 40, 255))
        boxes = cv2.connectedComponentsWithStats(magenta)[2][1:, :4].tolist()
        return [
            Detection((x, y, x + wide, y + high), 1) for x, y, wide, high in boxes if min(wide, high) > 50
        ]

    def describe(self, pixels, face):
        left, top, right, bottom = face.edges
        person = int(pixels[(top + bottom) // 2, (left + right) // 2].mean()) // 40
        own, pose = (np.random.default_rng(seed).normal(size=128) for seed in (person, int(pixels.sum())))
        return normalise(self.shared + 0.04 * own + 0.01 * pose)
