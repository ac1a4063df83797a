import cv2
import numpy as np
import pytest

from tests.scenes import save

CLASSES = ["across", "dots", "upright"]


def texture(name, seed):
    random = np.random.default_rng(seed)
    pixels = np.full((64, 80, 3), 40, np.uint8)
    for x, y in random.integers(4, 60, (12, 2)).tolist():
        end = {"across": (x + 30, y), "upright": (x, y - 30), "dots": (x, y)}[name]
        cv2.line(pixels, (x, y), end, (230, 220, 200), 7 if name == "dots" else 2)
    return pixels


@pytest.fixture(scope="session")
def textures(tmp_path_factory):
    """train/ and test/, with four and three pictures of each class. Tests must not change it."""
    folder = tmp_path_factory.mktemp("textures")
    for side, seeds in (("train", range(4)), ("test", range(4, 7))):
        for name in CLASSES:
            for seed in seeds:
                save(texture(name, seed), folder / side / name, name=f"{seed}.jpg")
    return folder
