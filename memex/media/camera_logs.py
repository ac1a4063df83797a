"""The logs that wearable cameras keep for a whole folder: Autographer, SenseCam and Vicon Revue."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice
from pathlib import Path

from memex.errors import InputError
from memex.media.capture import Capture, capture_at, with_position
from memex.media.stamps import read_degrees, read_stamp
from memex.media.tables import column_name, read_rows
from memex.media.written_dates import parse_full_date, proven_order

_LogReader = Callable[[bytes], Iterator[tuple[str, Capture]]]

_AUTOGRAPHER_NAME = re.compile(r"([a-z]\d{8}_\w+_\d{8}_\d{6})[a-z]?", re.IGNORECASE)
_SENSECAM_NAME = re.compile(r"\d{8}")
_FOLDERS_UP = 3  # a SenseCam keeps its photos two folders below its log


def capture_from_log(path: Path) -> Capture:
    if match := _AUTOGRAPHER_NAME.fullmatch(path.stem):
        return _look_up(path, match[1], "image_table.txt", _read_autographer)
    if _SENSECAM_NAME.fullmatch(path.stem):
        return _look_up(path, path.stem, "sensor.csv", _read_sensecam)
    return Capture()


def _look_up(photo: Path, key: str, log_name: str, reader: _LogReader) -> Capture:
    stem, suffix = log_name.split(".")
    spellings = (log_name, log_name.upper(), log_name.capitalize(), f"{stem}.{suffix.upper()}")
    for folder in islice(photo.parents, _FOLDERS_UP):
        for name in spellings:
            log = folder / name
            with suppress(OSError):
                status = log.stat()
                version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                if log.is_file():
                    return _load(log, version, reader).get(key.lower(), Capture())
    return Capture()


@lru_cache(maxsize=8)
def _load(log: Path, version: tuple[int, ...], reader: _LogReader) -> dict[str, Capture]:
    """Parse a log once for all its photos. `version` is there to make a changed log miss the cache."""
    captures: dict[str, Capture] = {}
    with suppress(InputError):  # a log that ends in rubbish is good up to there
        captures.update((key.lower(), capture) for key, capture in reader(log.read_bytes()))
    return captures


def _read_autographer(data: bytes) -> Iterator[tuple[str, Capture]]:
    rows = read_rows(data, lambda cells: {"dt", "id"} <= set(map(column_name, cells)))
    names = [column_name(cell) for cell in next(rows, (0, []))[1]]
    for _, cells in rows:
        row = dict(zip(names, cells, strict=False))
        if name := _AUTOGRAPHER_NAME.match(row.get("id", "")):
            capture = capture_at(read_stamp(row.get("dt", "")), "autographer")
            latitude, longitude = (read_degrees(row.get(column, "")) for column in ("lat", "lon"))
            yield name[1], with_position(capture, latitude, longitude)


def _read_sensecam(data: bytes) -> Iterator[tuple[str, Capture]]:
    """A Revue dates each line. A SenseCam gives only the time of day, and the date in `RTC` lines."""
    clock = None
    rows = []
    with suppress(InputError):
        for _, row in read_rows(data, lambda cells: cells[0].upper() in ("CAM", "RTC")):
            if row[0].upper() in ("CAM", "RTC"):
                rows.append(row)
    day_first = proven_order(row[1] for row in rows if len(row) > 1)
    for kind, *cells in rows:
        if kind.upper() == "RTC" and len(cells) >= 6:
            clock = read_stamp(f"{'-'.join(cells[:3])} {_time_of_day(cells[3:6])}")
        elif kind.upper() == "CAM" and len(cells) >= 2:
            moment, name = read_stamp(cells[0]) or _resaved(cells[0], day_first), cells[1]
            if moment is None and clock and len(cells) >= 4:
                moment, name = read_stamp(f"{clock.date()} {_time_of_day(cells[:3])}"), cells[3]
                if moment and (clock.hour - moment.hour) > 12:  # past midnight
                    moment += timedelta(days=1)
                clock = moment or clock
            yield name.partition(".")[0], capture_at(moment, "sensecam")


def _resaved(text: str, day_first: bool | None) -> datetime | None:
    """A stamp that a spreadsheet rewrote in its own way, unless that left day and month in doubt."""
    if ":" in text:
        with suppress(InputError):
            return parse_full_date(text, day_first)
    return None


def _time_of_day(cells: list[str]) -> str:
    return ":".join(cell.zfill(2) for cell in cells)
