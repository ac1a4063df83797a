"""Drawn pictures, on which projections are calibrated so that no photo is needed or involved."""

import cv2
import numpy as np

from memex.arrays import Pixels


def dead_leaves(random: np.random.RandomState) -> Pixels:
    """Overlapping shapes of every size, which share the statistics of photos (Lee, Mumford, Huang, 2001)."""
    image = np.zeros((336, 448, 3), np.uint8)
    palette = random.uniform(20, 235, (6, 1)) + random.normal(0, 30, (6, 3))
    for radius in np.sort(np.exp(random.uniform(1, 5.3, int(np.exp(random.uniform(2.5, 6))))))[::-1]:
        colour = np.clip(palette[random.randint(6)] + random.normal(0, 15), 0, 255).tolist()
        centre, angle = tuple(random.uniform((0, 0), (448, 336))), random.uniform(0, 180)
        if random.rand() < 0.4:
            axes = (2 * radius, radius * random.uniform(0.3, 2))
            cv2.ellipse(image, (centre, axes, angle), colour, -1, cv2.LINE_AA)
        else:
            sides = (2 * radius, radius * random.uniform(0.05, 2))
            corners = cv2.boxPoints((centre, sides, float(random.choice([0, 90, angle]))))
            cv2.fillConvexPoly(image, corners.astype(np.int32), colour, cv2.LINE_AA)
    return image


def relit(pixels: Pixels, random: np.random.RandomState) -> Pixels:
    """The picture at another hour: other shadows, colour, exposure, focus and noise."""
    height, width = pixels.shape[:2]
    saturation = random.uniform(0, 1.2)
    mixing = saturation * np.eye(3) + (1 - saturation) / 3
    light = (random.normal(0, 0.5, (4, 5, 1)) + random.normal(0, 0.15, 3)).astype(np.float32)
    image = cv2.transform(pixels, mixing) / np.float32(255)
    image *= np.exp(cv2.resize(light, (width, height), interpolation=cv2.INTER_CUBIC))
    image = np.minimum(image, 1) ** float(np.exp(random.normal(0, 0.4)))
    blurred = cv2.GaussianBlur(image, (0, 0), random.uniform(0.3, 2.5))
    grain = np.frombuffer(random.bytes(pixels.size), np.int8).reshape(pixels.shape) * random.uniform(0, 0.14)
    return np.asarray(np.clip(255 * blurred + grain, 0, 255), np.uint8)
