"""The rows of a delimited text file, however it was saved."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile

from charset_normalizer import from_bytes

from memex.errors import InputError

Row = tuple[int, list[str]]  # the line it starts on, and its cells
_FORMULA = re.compile(r"'*\s*[-=+@\t\r]")


def read_rows(data: bytes, is_start: Callable[[list[str]], bool]) -> Iterator[Row]:
    """The rows that are not empty, from the first that `is_start` accepts; none if there is no such row.

    The separator is the one under which that row appears, so titles above it cannot mislead.
    """
    readings = from_bytes(data, threshold=math.inf, cp_isolation=["utf_8", "utf_16", "cp1252"])
    # Valid UTF-8 is UTF-8, however unlikely the library finds its mix of scripts.
    text = str(min(readings, key=lambda reading: reading.encoding != "utf_8", default=""))
    for separator in ",;\t|":
        if separator in text:
            rows = dropwhile(lambda row: not is_start(row[1]), _split(text, separator))
            with suppress(InputError):  # under the wrong separator, quotes need not pair up
                if start := next(rows, None):
                    return chain([start], rows)
    return iter(())


def column_name(cell: str) -> str:
    """A heading without its letter case, spacing, punctuation or a unit in brackets."""
    return re.sub(r"[(\[](?!utc).*?[)\]]|[\W_]", "", cell.lower())


def as_text_cell(text: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _split(text: str, separator: str) -> Iterator[Row]:
    lines = [*io.StringIO(text, newline=None), "\n"]  # only an open quote draws this last one into a row
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):  # a cell of absurd length, which has the same cause
        for cells in reader:
            if reader.line_num == len(lines):
                break
            if any(stripped := [cell.strip() for cell in cells]):
                yield line, stripped
            line = reader.line_num + 1
    if line < len(lines):
        raise InputError(f"line {line}: a quotation mark is left open")
