"""A CSV that gives files their times, and perhaps positions and notes."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import PureWindowsPath

from memex.errors import InputError
from memex.media.capture import UTC_ONLY, Capture, capture_at, parse_zone, with_position
from memex.media.kinds import looks_like_media
from memex.media.path_times import moment_in_name
from memex.media.stamps import read_degrees
from memex.media.tables import column_name, from_text_cell, read_rows
from memex.media.written_dates import AmbiguousDateError, parse_full_date, proven_order, tidy

# The headings that each field may have, the best first, as `column_name` spells them.
_HEADINGS = {
    "path": "path filepath fullpath imagepath sourcefile file filename imagename image imageid photo "
    "picture name",
    "time": "takenat localtime datetimeoriginal datetime dateandtime datetaken timetaken capturetime "
    "capturedat taken timestamp time when createdate",
    "date": "date localdate day",
    "utc": "utctime utc timeutc datetimeutc timestamputc takenatutc unixtime",
    "zone": "utcoffset offset offsettimeoriginal timezone zone tz",
    "latitude": "latitude lat gpslatitude",
    "longitude": "longitude lon lng long gpslongitude",
    "note": "note notes comment comments caption description semanticname place location",
    "minute": "minuteid",  # marks a table of the Lifelog Search Challenge
}
_TIMES = frozenset(["time", "date", "utc"])
_TIME_OF_DAY = re.compile(
    r"\d\d?(?:[:.]\d\d[\d:.,]*)? ?(?:[ap]\.?m\.?)? ?(?:Z|UTC|[-+][\d:]+)?", re.IGNORECASE
)
_WITHOUT_HEADINGS = ("path", "time", "latitude", "longitude", "note")
_BLANKS = frozenset(["", "-", "null", "nan", "n/a", "#n/a", "na", "none", "unknown", "0000:00:00 00:00:00"])
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)

_Fields = dict[str, str]


@dataclass(frozen=True)
class TimeRow:
    line: int
    path: str  # as written: it may be relative, a bare name, or have backslashes
    capture: Capture
    note: str | None


def read_time_table(
    data: bytes, *, timezone: str | None = None, day_first: bool | None = None
) -> list[TimeRow]:
    """Every row that says something of a file. A mistake anywhere refuses the table, naming its line.

    `timezone` converts times given only in UTC. `day_first` settles dates like 01/02/2024, when no
    other date in the table does.
    """
    zone = parse_zone(timezone) if timezone else None
    records = _read_records(data)
    if day_first is None:
        day_first = proven_order(fields.get(name, "") for _, fields in records for name in _TIMES)
    rows = []
    for line, fields in records:
        try:
            capture = _locate(_read_time(fields, zone, day_first), fields)
        except AmbiguousDateError as error:
            raise InputError(f"line {line}: {error}, or say whether the day comes first") from error
        except InputError as error:
            raise InputError(f"line {line}: {error}") from error
        if capture != Capture() or "note" in fields:
            rows.append(
                TimeRow(line, fields["path"], capture, from_text_cell(fields.get("note", "")) or None)
            )
    return rows


def _read_records(data: bytes) -> list[tuple[int, _Fields]]:
    rows = list(read_rows(data, lambda cells: _is_heading(cells) or _is_entry(cells)))
    if not rows:
        raise InputError("no heading row found: the table needs a column `path` and a column `time`")
    heading = rows[0][1] if _is_heading(rows[0][1]) else None
    columns = _columns(heading) if heading else {name: at for at, name in enumerate(_WITHOUT_HEADINGS)}
    if "path" not in columns:
        raise InputError("this table lists minutes but no files: it needs a column `ImageID` or `path`")
    width = len(heading or _WITHOUT_HEADINGS)
    records = []
    for line, cells in rows:
        if cells == heading or (cells[0].startswith("#") and not looks_like_media(cells[0])):
            continue
        if any(cells[width:]):
            raise InputError(f"line {line}: more cells than headings: put quotes around a cell with a comma")
        present = {name: cells[at] for name, at in columns.items() if at < len(cells)}
        fields = {name: cell for name, cell in present.items() if cell.lower() not in _BLANKS}
        if column_name(fields.get("path", "")) in ("total", "totals", "sum", "count"):
            continue
        if "path" in fields:
            records.append((line, _join_date(fields)))
        elif (
            fields.keys() & _TIMES and "minute" not in columns
        ):  # the Challenge lists minutes with no photo too
            raise InputError(f"line {line}: a time with no path")
    return records


def _columns(cells: list[str]) -> dict[str, int]:
    names = [column_name(cell) for cell in cells]
    places = {
        field: [names.index(heading) for heading in headings.split() if heading in names]
        for field, headings in _HEADINGS.items()
    }
    return {field: found[0] for field, found in places.items() if found}


def _is_heading(cells: list[str]) -> bool:
    fields = _columns(cells).keys()
    return bool(fields & {"path", "minute"} and fields & _TIMES)


def _is_entry(cells: list[str]) -> bool:
    return len(cells) > 1 and looks_like_media(cells[0]) and bool(re.search(r"\d.*\d", cells[1]))


def _join_date(fields: _Fields) -> _Fields:
    """Fold a separate date column into the time."""
    date = fields.pop("date", None)
    name = "utc" if "utc" in fields and "time" not in fields else "time"
    if date and (name not in fields or _TIME_OF_DAY.fullmatch(fields[name])):
        fields[name] = f"{date} {fields.get(name, '')}".strip()
    return fields


def _read_time(fields: _Fields, zone: tzinfo | None, day_first: bool | None) -> Capture:
    moment, utc = (_parse(fields.get(name, ""), day_first) for name in ("time", "utc"))
    if utc is not None:
        utc = (utc.astimezone(UTC_ONLY) if utc.tzinfo else utc).replace(tzinfo=UTC_ONLY)
    if moment and utc and moment.tzinfo is None:
        quarters = round((moment - utc.replace(tzinfo=None)) / timedelta(minutes=15))
        if abs(quarters) > 14 * 4:
            raise InputError("the local time and the UTC time are more than 14 hours apart")
        moment = moment.replace(tzinfo=timezone(quarters * timedelta(minutes=15)))
    moment = moment or utc
    if moment is None:
        return Capture()
    if "zone" in fields and (moment.tzinfo is None or moment.tzinfo is UTC_ONLY):
        zone = parse_zone(fields["zone"])
        moment = moment.replace(tzinfo=moment.tzinfo or zone)
    if "minute" in fields and (named := moment_in_name(PureWindowsPath(fields["path"]).stem)):
        moment = moment.replace(second=moment.second or named.second)  # the Challenge has only minutes
    return capture_at(moment, "table", zone)


def _parse(text: str, day_first: bool | None) -> datetime | None:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):  # a spreadsheet's date that lost its format
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    return parse_full_date(text, day_first) if text else None


def _locate(capture: Capture, fields: _Fields) -> Capture:
    position = []
    for name, limit in (("latitude", 90), ("longitude", 180)):
        if name in fields:
            degrees = read_degrees(tidy(fields[name]))
            if degrees is None or abs(degrees) > limit:
                raise InputError(f"{fields[name]!r} is no {name}: give degrees from -{limit} to {limit}")
            position.append(degrees)
    if len(position) == 1:
        raise InputError("a position needs both a latitude and a longitude")
    return with_position(capture, *position) if position else capture
