"""A routine: one view, "the desk", on many days, now and then with a drawn thing in it."""

import cv2
import numpy as np

from tests.scenes import glance, photo

DAY = 1440


def thing(colour, stripes=(255, 255, 255)):
    pixels = np.full((160, 160, 3), colour, np.uint8)
    for radius in (60, 38, 16):
        cv2.circle(pixels, (80, 80), radius, stripes, 9, cv2.LINE_AA)
    return pixels


def chequers():
    squares = np.kron(np.indices((5, 5)).sum(axis=0) % 2, np.ones((32, 32), int))
    return np.array([[20, 40, 220], [250, 230, 30]], np.uint8)[squares]


MUG, BOOK = thing((220, 20, 30)), chequers()


def desk(seed, item=None, at=(0.5, 0.5)):
    """Returns the pixels. The item's middle is `at`, in fractions."""
    pixels = glance(photo(), seed)
    if item is not None:
        left, top = round(448 * at[0]) - 42, round(336 * at[1]) - 42
        pixels[top : top + 84, left : left + 84] = cv2.resize(item, (84, 84), interpolation=cv2.INTER_AREA)
    return pixels


def holds(box, point):
    return box[0] < point[0] < box[2] and box[1] < point[1] < box[3] and box[2] - box[0] < 0.5
