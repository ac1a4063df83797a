"""Drawn pictures with known answers, so that tests need no data set."""

from datetime import datetime, timedelta

import cv2
import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_image

from memex.vision.drawings import dead_leaves

START = datetime(2024, 3, 4, 9)


def scene(seed):
    """A 448x336 picture; another seed gives an unrelated one."""
    random = np.random.RandomState(seed + 1000)
    pixels = dead_leaves(random)
    for _ in range(40):
        start = random.randint(0, (448, 336))
        colour = random.randint(0, 255, 3).tolist()
        cv2.line(
            pixels, start.tolist(), (start + random.randint(-60, 60, 2)).tolist(), colour, 3, cv2.LINE_AA
        )
    return pixels


def photo():
    """A 448x336 photograph, which scikit-learn ships. Drawn shapes lose too much to a turn of the head."""
    return cv2.resize(load_sample_image("china.jpg")[:, 40:610], (448, 336), interpolation=cv2.INTER_AREA)


def glance(pixels, seed):
    """The same view from a head that has moved a little, in other light."""
    random = np.random.default_rng(seed)
    height, width = pixels.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-3, 3), random.uniform(1.08, 1.14))
    turn[:, 2] += random.uniform(-8, 8, 2)
    moved = cv2.warpAffine(pixels, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    return np.uint8(np.clip(moved * random.uniform(0.8, 1.1), 0, 255))


def save(pixels, folder, minutes=0, name=None):
    """Write a JPEG whose name gives its time, `minutes` after START."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (name or f"{START + timedelta(minutes=minutes):%Y%m%d_%H%M%S}.jpg")
    Image.fromarray(pixels).save(path, "JPEG", quality=90)
    return path


def small_log(folder, scenes=3, days=2, frames=2):
    """Each scene for a few minutes a day, two hours apart. Returns each scene's paths."""
    return {
        number: [
            save(glance(scene(number), 100 * day + minute), folder, 1440 * day + 120 * number + minute)
            for day in range(days)
            for minute in range(frames)
        ]
        for number in range(scenes)
    }
