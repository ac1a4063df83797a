"""Recognised text in FTS5. Whatever is looked for goes in as quoted strings, so none of it is syntax."""

import json
import re
from collections.abc import Iterable, Sequence

from sqlalchemy import BindParameter, ColumnElement, Connection, func, select

from memex.catalog.database import among
from memex.catalog.enrichment import readings
from memex.enrich.ocr import Line
from memex.options import Box

_WORD = re.compile(r"[^\W_]+")
# Chinese and Japanese have no spaces, so each character is made a token by a space of no width.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff])")
_NO_WIDTH, _MARK = "\u200b", "\x01"
_REPEAT_SHARE = 0.6
_LONGEST_SNIPPET = 200
_TEXT = readings.c.text.concat(readings.c.repeated)


def _clean(text: str) -> str:
    return _UNSPACED.sub(rf"{_NO_WIDTH}\1{_NO_WIDTH}", "".join(c if c.isprintable() else " " for c in text))


def words_in(text: str) -> list[str]:
    """The distinct words, in order. Characters of unspaced scripts count in pairs."""
    pairs = re.findall(f"(?=({_UNSPACED.pattern}{{2}}))", text)
    spaced = _WORD.findall(_UNSPACED.sub(" ", text).lower())
    return list(dict.fromkeys([*spaced, *(pair for pair, _ in pairs)]))


def quote(text: str) -> str:
    """A phrase that matches the words of `text`, in their order."""
    return '"' + _clean(text).replace('"', " ") + '"'


def matching(expression: str | BindParameter[str]) -> ColumnElement[bool]:
    return readings.c.readings.op("MATCH", is_comparison=True)(expression)


def add_reading(connection: Connection, frame: int, lines: Sequence[Line]) -> None:
    """A page that stays in view is `repeated` in all frames but one, so that its words stay rare."""
    text = "\n".join(_clean(line.text) for line in lines)
    neighbour = select(_TEXT).where(readings.c.rowid > frame).order_by(readings.c.rowid).limit(1)
    own, other = (set(_WORD.findall(each.lower())) for each in (text, connection.scalar(neighbour) or ""))
    column = "repeated" if len(own & other) > _REPEAT_SHARE * len(own) else "text"
    row = {"rowid": frame, "text": "", "repeated": "", "boxes": json.dumps([line.box for line in lines])}
    connection.execute(readings.insert(), row | {column: text})


def text_of(connection: Connection, frame: int) -> str | None:
    stored = connection.scalar(select(_TEXT).where(readings.c.rowid == frame))
    return None if stored is None else str(stored).replace(_NO_WIDTH, "")


def snippets(connection: Connection, expression: str, ids: Iterable[int]) -> dict[int, tuple[str, Box]]:
    """For each frame, the line in which the expression matches most, and where that line lies."""
    first, again = (func.highlight(readings.c.readings, column, _MARK, "") for column in (0, 1))
    marked = select(readings.c.rowid, first.concat(again), readings.c.boxes)
    found = {}
    for frame, text, boxes in connection.execute(
        marked.where(matching(expression), among(readings.c.rowid, ids))
    ):
        line, box = max(
            zip(text.split("\n"), json.loads(boxes), strict=True), key=lambda p: p[0].count(_MARK)
        )
        found[frame] = line.replace(_MARK, "").replace(_NO_WIDTH, "")[:_LONGEST_SNIPPET], Box(*box)
    return found
