"""A drawn log of three years, with known answers."""

from datetime import datetime, timedelta

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.scenes import glance, photo, save, scene

GARDEN, SHED, UNDATED, ELSEWHERE = range(1, 5)
DESK_DAYS = ["2022-03-04", "2022-09-12", "2023-03-04", "2023-06-20", "2023-11-02", "2024-02-27", "2024-03-04"]
BALL_DAYS = ["2022-09-12", "2023-11-02"]
GARDEN_DAYS = ["2023-03-04", "2024-03-04"]
BALL = (0.6, 0.5, 0.85, 0.83)
MARKUP = '<img src=x onerror="alert(1)"><b>bold'
SIGN = "Harbour ferry tickets"
FRAMES = 2 * (len(DESK_DAYS) + len(GARDEN_DAYS)) + 3


def desk(with_ball=False):
    pixels = photo()
    if with_ball:
        centre = (round(448 * (BALL[0] + BALL[2]) / 2), round(336 * (BALL[1] + BALL[3]) / 2))
        for slice_number in range(12):
            colour = [(235, 20, 20), (255, 255, 255), (235, 20, 20), (255, 160, 0)][slice_number % 4]
            cv2.ellipse(pixels, centre, (52, 52), 30 * slice_number, 0, 30, colour, -1, cv2.LINE_AA)
        cv2.circle(pixels, centre, 52, (0, 0, 0), 2, cv2.LINE_AA)
    return pixels


def sign():
    picture = Image.new("RGB", (448, 336), "white")
    ImageDraw.Draw(picture).multiline_text(
        (30, 60), f"{SIGN}\nOpen daily\nCash only", "black", ImageFont.load_default(38)
    )
    return np.asarray(picture)


def write_diary(folder):
    """Each visit is two frames, five minutes apart."""
    visits = [(f"{day}T09:00", desk(day in BALL_DAYS)) for day in DESK_DAYS]
    visits += [(f"{day}T15:00", scene(GARDEN)) for day in GARDEN_DAYS]
    for number, (start, pixels) in enumerate(visits):
        for minutes in (0, 5):
            taken_at = datetime.fromisoformat(start) + timedelta(minutes=minutes)
            save(glance(pixels, 10 * number + minutes), folder, name=f"{taken_at:%Y%m%d_%H%M%S}.jpg")
    save(sign(), folder, name="20240304_180000.jpg")
    save(scene(SHED), folder, name=f"20240228_120000 {MARKUP}.jpg")
    save(scene(UNDATED), folder, name="scan.jpg")
    (folder / f"broken {MARKUP}.jpg").write_bytes(b"not a picture")
    return folder
