"""Frames, times and labels in formats that any program reads."""

import csv
import dataclasses
import io
import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

from sqlalchemy import select

from memex.catalog.database import among
from memex.catalog.frames import page_of_frames, to_frame
from memex.catalog.schema import labelled, labels
from memex.media.tables import as_text_cell
from memex.options import Filter
from memex.results import Frame
from memex.storage.store import Store

type Format = Literal["jsonl", "csv"]

_PAGE = 1000
_COLUMNS = [*(field.name for field in dataclasses.fields(Frame)), "labels"]


def export(store: Store, wanted: Filter, format: Format) -> Iterator[bytes]:
    """The file, a page of frames at a time."""
    if format == "csv":
        yield "\N{BYTE ORDER MARK}".encode() + _csv([_COLUMNS])  # without it Excel does not read UTF-8
    for page in _pages(store, wanted):
        if format == "csv":
            yield _csv([_cells(record) for record in page])
        else:
            yield "".join(f"{json.dumps(record)}\n" for record in page).encode()


def _pages(store: Store, wanted: Filter) -> Iterator[list[dict[str, Any]]]:
    start = None
    while True:
        with store.database.reading() as connection:
            rows = page_of_frames(connection, wanted, _PAGE, start, newest_first=False)
            of_page = among(labelled.c.frame, (row.id for row in rows))
            query = (
                select(labelled.c.frame, labels.c.name).join(labels).where(of_page).order_by(labels.c.name)
            )
            names = defaultdict(list)
            for frame, name in connection.execute(query):
                names[frame].append(name)
        if not rows:
            return
        yield [_record(to_frame(row, store.paths), names[row.id]) for row in rows]
        start = (rows[-1].instant, rows[-1].id)


def _record(frame: Frame, names: list[str]) -> dict[str, Any]:
    taken_at = frame.taken_at and frame.taken_at.isoformat()
    return vars(frame) | {"path": str(frame.path), "taken_at": taken_at, "labels": names}


def _cells(record: dict[str, Any]) -> list[Any]:
    # A spreadsheet takes a bare +02:00 for a sum.
    offset = record["utc_offset"] and f"UTC{record['utc_offset']}"
    texts = {"path": record["path"], "note": record["note"], "labels": "; ".join(record["labels"])}
    cells = record | {name: text and as_text_cell(text) for name, text in texts.items()}
    return list((cells | {"utc_offset": offset}).values())


def _csv(rows: list[list[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")
