"""Calendar dates as people and spreadsheets write them, with no guess where two readings exist."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo

from dateutil import parser
from dateutil.relativedelta import relativedelta

from memex.errors import InputError
from memex.media.capture import UTC_ONLY
from memex.media.stamps import STAMP, YEARS, build_moment, from_unix, match_stamp

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:[-/. ]?(\d\d?))?")
# A month by name, or after its year. Any other, dateutil would guess.
_PLAIN_MONTH = re.compile(
    r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\b\d{4}(?:[-/. ](?:0?[1-9]|1[0-2])\b|[01]\d{3})",
    re.IGNORECASE,
)
# dateutil fills in what is missing. Parsing against two dates shows which fields were written.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))
_FIELDS = ("year", "month", "day")


def tidy(text: str) -> str:
    """Plain spaces, digits and hyphens in place of their typographic forms."""
    return " ".join(re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text)).split())


def is_day_first(text: str) -> bool | None:
    """What a date such as 25/12/2024 proves about the order of day and month, if anything."""
    match = _YEAR_LAST.search(tidy(text))
    if match is None or (int(match[1]) > 12) == (int(match[3]) > 12):
        return None
    return int(match[1]) > 12


def proven_order(dates: Iterable[str]) -> bool | None:
    """Whether the day comes first in a file's dates, if some prove it and none contradicts them."""
    orders = set(map(is_day_first, dates)) - {None}
    return orders.pop() if len(orders) == 1 else None


def parse_full_date(text: str, day_first: bool | None = None) -> datetime:
    """A date with its year, month and day, and any time and zone; or Unix seconds or milliseconds."""
    if (unix := re.fullmatch(r"(\d{9,10}(?:\.\d+)?)|(1\d{12})", text.strip())) and (
        moment := from_unix(float(unix[1]) if unix[1] else int(unix[2]) / 1000)
    ):
        return moment
    moment, written = _parse(text, day_first)
    if written != set(_FIELDS):
        raise InputError(f"{text!r} lacks a year, month or day: write it like 2024-03-04 14:00")
    return moment


def parse_written(text: str, now: datetime) -> datetime:
    """The start of a year, a month or a day, or a time. With no year, the latest such date."""
    moment, written = _parse(text, None)
    if "year" in written and written != {"year", "day"}:
        return moment
    if "month" in written and _PLAIN_MONTH.search(text):
        is_past = (moment.month, moment.day) <= (now.month, now.day)
        return moment + relativedelta(year=now.year if is_past else now.year - 1)
    if not written and re.search(r":|\d ?[ap]m", text, re.IGNORECASE):
        return datetime.combine(now.date(), moment.time())
    raise _no_date(text)


def _parse(text: str, day_first: bool | None) -> tuple[datetime, set[str]]:
    """The moment, and which of its year, month and day were written."""
    plain = _YEAR_LAST.sub(lambda match: _year_first(match, day_first), tidy(text))
    if period := _YEAR_OR_MONTH.fullmatch(plain):
        moment, written = build_moment(period[1], period[2] or 1, 1), {"year", "month"}
    elif STAMP.fullmatch(plain):
        moment, written = match_stamp(plain), set(_FIELDS)
    else:
        moment, written = _parse_words(plain)
    if moment is None or moment.year not in YEARS:
        raise _no_date(text)
    return moment, written


def _parse_words(text: str) -> tuple[datetime | None, set[str]]:
    # dateutil reads GMT+2 as POSIX does, two hours west, and 14.30 as no time at all.
    text = re.sub(r"(?:UTC|GMT) ?(?=[-+]\d)", "", text, flags=re.IGNORECASE)
    text = re.sub(r"(?<= )\d\d?(\.\d\d){1,2}(?![\d.])", lambda match: match[0].replace(".", ":"), text)
    try:
        first, second = (parser.parse(text, default=default, tzinfos=_zone) for default in _DEFAULTS)
    except ValueError, ArithmeticError:
        return None, set()
    written = {field for field in _FIELDS if getattr(first, field) == getattr(second, field)}
    is_guess = {"month", "day"} <= written and not _PLAIN_MONTH.search(text)
    return None if is_guess else first, written


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("abbreviations such as CST stand for several zones")
    if offset is None:
        return None
    return UTC_ONLY if name and not offset else timezone(timedelta(seconds=offset))


def _year_first(match: re.Match[str], day_first: bool | None) -> str:
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    if len(match[4]) == 2:
        year += 2000 if year < 69 else 1900
    readings = {True: f"{year}-{second:02}-{first:02}", False: f"{year}-{first:02}-{second:02}"}
    if day_first is None:
        day_first = is_day_first(match[0])
    if day_first is None and first != second and 0 < min(first, second) <= 12:
        raise AmbiguousDateError(f"{match[0]!r} is ambiguous: write {readings[True]} or {readings[False]}")
    return readings[bool(day_first)]


def _no_date(text: str) -> InputError:
    return InputError(f"{text!r} is no date: write it like 2024-03-04, 2024-03-04 14:00 or 4 March 2024")


class AmbiguousDateError(InputError):
    """A date whose day and month could be either way round."""
