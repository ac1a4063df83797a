"""A contact sheet of queries and their hits, with the regions that earned each score."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

from memex.arrays import Pixels
from memex.catalog.frames import rows_by_id
from memex.core import Core
from memex.errors import InputError
from memex.options import Box
from memex.results import Hit, Match
from memex.search.query import Example, Subject
from memex.vision.thumbnails import decompress

_WIDTH, _HEIGHT, _CAPTION, _GAP = 256, 192, 20, 8
_HITS_PER_ROW = 6
_MOST_ROWS = 200
_PAPER, _INK, _SURE, _UNSURE, _EVIDENCE = "#16181d", "#f2f2f2", "#4ade80", "#8b909a", (255, 196, 0)


def draw_sheet(core: Core, searches: Sequence[tuple[Example | None, Sequence[Hit]]]) -> Image.Image:
    heights = [max(1, -(-len(hits) // _HITS_PER_ROW)) for _, hits in searches]
    if sum(heights) > _MOST_ROWS:
        raise InputError(f"A sheet holds at most {_MOST_ROWS * _HITS_PER_ROW:,} hits. Lower the limit.")
    across, down = _WIDTH + _GAP, _HEIGHT + _CAPTION + _GAP
    sheet = Image.new("RGB", (_GAP + (1 + _HITS_PER_ROW) * across, _GAP + sum(heights) * down), _PAPER)
    top = _GAP
    for (source, hits), height in zip(searches, heights, strict=True):
        if source is not None:
            first = (hits[0].matches or []) if hits else []
            marks = [(match.query, match) for match in first]
            sheet.paste(_tile(Subject.read(core, source).picture(_WIDTH), "query", _INK, marks), (_GAP, top))
        with core.store.database.reading() as connection:
            rows = rows_by_id(connection, (hit.id for hit in hits))
        for number, (hit, row) in enumerate(zip(hits, rows, strict=True)):
            marks = [(match.hit, match) for match in hit.matches or []]
            colour = _SURE if hit.confident else _UNSURE
            tile = _tile(decompress(core.thumbnail(row)), _caption(hit), colour, marks, hit.box)
            line, column = divmod(number, _HITS_PER_ROW)
            sheet.paste(tile, (_GAP + (1 + column) * across, top + line * down))
        top += height * down
    return sheet


def _caption(hit: Hit) -> str:
    when = f"{hit.taken_at:%Y-%m-%d %H:%M}" if hit.taken_at else "undated"
    length = f" x{hit.visit.frames}" if hit.visit and hit.visit.frames > 1 else ""
    return f"{when}{length}  {hit.score:.2f} {hit.evidence if hit.confident else 'look-alike'}"


def _tile(
    pixels: Pixels, caption: str, colour: str, marks: list[tuple[Box, Match]], box: Box | None = None
) -> Image.Image:
    picture = ImageOps.contain(Image.fromarray(pixels), (_WIDTH, _HEIGHT))
    pen = ImageDraw.Draw(picture, "RGBA")

    def scaled(region: Box) -> list[float]:
        return [side * (size - 1) for side, size in zip(region, picture.size * 2, strict=True)]

    for region, match in marks:
        pen.rectangle(scaled(region), fill=(*_EVIDENCE, round(70 * match.strength)))
    if box:
        pen.rectangle(scaled(box), outline=colour, width=2)
    tile = Image.new("RGB", (_WIDTH, _HEIGHT + _CAPTION), _PAPER)
    tile.paste(picture, ((_WIDTH - picture.width) // 2, (_HEIGHT - picture.height) // 2))
    ImageDraw.Draw(tile).text((0, _HEIGHT + 3), caption, colour, ImageFont.load_default(13))
    return tile
