"""Makes three retrieval sets that the public data lacks. All are composites, and their truth is known.

    python -m tests.benchmarks.made_sets DATA OUT [--seed N]

- covers: pictures with a title on them, photographed in clutter, with glare and blur;
- forms: several copies of each printed form, filled in differently, photographed at any rotation;
- tiny: the route of `places` by day, in frames of 160x120.
"""

import argparse
import csv
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

COVERS, TEMPLATES, COPIES = 100, 8, 6


def words(random, count):
    letters = list("aabcdeeefghiiklmnnooprrssttuwy")
    return " ".join("".join(random.choice(letters, random.integers(3, 9))) for _ in range(count))


def cover(random, picture):
    sheet = Image.new("RGB", (480, 640), tuple(random.integers(0, 256, 3)))
    height = int(random.integers(280, 641))
    sheet.paste(Image.open(picture).convert("RGB").resize((480, height)), (0, (640 - height) // 2))
    pen, ink = ImageDraw.Draw(sheet), tuple(random.integers(0, 256, 3))
    for top, size in ((20, 56), (90, 44), (580, 30)):
        font = ImageFont.load_default(size)
        pen.text((25, top), words(random, 2).title(), ink, font, stroke_width=1, stroke_fill="black")
    return np.array(sheet)


def form(template, random):
    printed = np.random.default_rng(template)
    sheet = Image.new("RGB", (900, 1200), "white")
    pen = ImageDraw.Draw(sheet)
    pen.text((60, 50), words(printed, 3).upper(), "black", ImageFont.load_default(40))
    for top in range(140, 1100, 120):
        pen.text((60, top), words(printed, 9), "black", ImageFont.load_default(22))
        pen.rectangle((60, top + 36, int(printed.integers(640, 840)), top + 100), outline="black", width=2)
        place = (80 + int(random.integers(40)), top + 45)
        pen.text(place, words(random, 3), (20, 30, 130), ImageFont.load_default(36))
    return np.array(sheet)


def photograph(random, flat, clutter, *, fills, turn, blur):
    height, width = flat.shape[:2]
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    scale = 960 * random.uniform(*fills) / height
    spin = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-turn, turn), scale)
    placed = cv2.transform(corners[None], spin)[0] + (640 - width / 2, 480 - height / 2)
    placed += random.uniform(-0.07, 0.07, (4, 2)) * scale * height + random.uniform(-70, 70, 2)
    photo = cv2.resize(np.array(Image.open(clutter).convert("RGB")), (1280, 960))
    warp = cv2.getPerspectiveTransform(corners, np.float32(placed))
    photo = cv2.warpPerspective(flat, warp, (1280, 960), photo, borderMode=cv2.BORDER_TRANSPARENT)
    across, down = np.meshgrid(np.arange(1280) - random.uniform(400, 880), np.arange(960) - 480.0)
    glare = random.uniform(0, 90) * np.exp(-(across**2 + down**2) / 150**2)
    lit = photo * random.uniform(0.55, 0.95) * random.uniform(0.9, 1.1, 3) + glare[..., None]
    lit = cv2.GaussianBlur(lit, (0, 0), random.uniform(0.5, blur)) + random.normal(0, 3, lit.shape)
    return np.uint8(lit.clip(0, 255))


def write_set(folder, pairs):
    for part in ("library", "queries"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    rows = []
    for number, pair in enumerate(pairs):
        rows.append([f"queries/{number:03}.jpg", f"library/{number:03}.jpg"])
        for name, pixels in zip(rows[-1], pair, strict=True):
            Image.fromarray(pixels).save(folder / name, quality=88)
    with (folder / "truth.csv").open("w") as file:
        csv.writer(file).writerows([("query", "relevant"), *rows])


def write_tiny(places, folder):
    for path in [*places.glob("library/*.jpg"), *places.glob("queries/day*.jpg")]:
        (target := folder / path.relative_to(places)).parent.mkdir(parents=True, exist_ok=True)
        Image.open(path).resize((160, 120), Image.Resampling.LANCZOS).save(target)
    (folder / "truth.csv").write_bytes((places / "truth-day.csv").read_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    random = np.random.default_rng(given.seed)
    pictures = random.permutation(sorted(given.data.glob("caltech10/**/*.jpg")))[:COVERS]
    clutter = sorted(given.data.glob("day/**/*.jpg"))

    def photographed(flats, **how):
        return ((photograph(random, flat, random.choice(clutter), **how), flat) for flat in flats)

    covers = (cover(random, picture) for picture in pictures)
    write_set(given.out / "covers", photographed(covers, fills=(0.4, 0.85), turn=35, blur=2.2))
    forms = (form(template, random) for template in range(TEMPLATES) for _ in range(COPIES))
    write_set(given.out / "forms", photographed(forms, fills=(0.75, 1.0), turn=180, blur=1.3))
    write_tiny(given.data / "places", given.out / "tiny")


if __name__ == "__main__":
    main()
