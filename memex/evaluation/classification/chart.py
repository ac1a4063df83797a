"""The confusion matrix as a labelled picture."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from memex.arrays import Array

_INK, _PAPER, _FULL = (30, 34, 42), np.array([246, 248, 251]), np.array([20, 70, 150])
_MARGIN = 16
_LONGEST_NAME = 28
_MOST_NUMBERED = 30  # with more classes the cells are too small for figures


def draw_confusion(confusion: Array, classes: Sequence[str], title: str) -> Image.Image:
    numbered = len(classes) <= _MOST_NUMBERED
    cell = 40 if numbered else max(2, min(14, 4000 // len(classes)))
    font, heading = _font(14 if numbered else cell * 0.8), _font(16)
    names = [_printable(name) for name in classes]
    gutter = round(max(map(font.getlength, names))) + 12
    side, left, top = cell * len(names), 3 * _MARGIN + gutter, 5 * _MARGIN + gutter
    width = max(left + side, round(heading.getlength(title)) + _MARGIN) + _MARGIN
    picture = Image.new("RGB", (width, top + side + _MARGIN), "white")
    draw = ImageDraw.Draw(picture)

    # The square root lets the small shares, which are the mistakes, be seen.
    shades = _PAPER + np.sqrt(confusion)[..., None] * (_FULL - _PAPER)
    cells = Image.fromarray(shades.round().astype(np.uint8))
    picture.paste(cells.resize((side, side), Image.Resampling.NEAREST), (left, top))
    for (row, column), share in np.ndenumerate(confusion if numbered else []):
        if percent := round(100 * share):
            centre = left + (column + 0.5) * cell, top + (row + 0.5) * cell
            draw.text(centre, str(percent), "white" if share > 0.4 else _INK, font, "mm")

    for anchor, edge in (("rm", gutter - 8), ("lm", 8)):
        strip = Image.new("RGB", (gutter, side), "white")
        for number, name in enumerate(names):
            ImageDraw.Draw(strip).text((edge, (number + 0.5) * cell), name, _INK, font, anchor)
        if anchor == "rm":
            picture.paste(strip, (left - gutter, top))
        else:
            picture.paste(strip.rotate(90, expand=True), (left, top - gutter))

    draw.text((_MARGIN, _MARGIN), title, _INK, heading)
    draw.text((left + side / 2, 4 * _MARGIN), "True class", _INK, heading, "mm")
    axis = Image.new("RGB", (side, 2 * _MARGIN), "white")
    ImageDraw.Draw(axis).text((side / 2, _MARGIN), "Called", _INK, heading, "mm")
    picture.paste(axis.rotate(90, expand=True), (_MARGIN // 2, top))
    return picture


def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """One of the system's if it can be found, since Pillow's own has little beyond ASCII."""
    for name in ("Arial Unicode.ttf", "DejaVuSans.ttf", "arial.ttf"):
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


def _printable(name: str) -> str:
    """On one short line."""
    line = " ".join(name.encode(errors="replace").decode().split())
    return line if len(line) <= _LONGEST_NAME else line[: _LONGEST_NAME - 3] + "..."
