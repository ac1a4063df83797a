"""Times and coordinates as devices write them. What is blank, zeroed or damaged gives None."""

import re
from datetime import datetime, timedelta

from memex.media.capture import UTC_ONLY, parse_offset

YEARS = range(1800, 2200)
_UNIX_EPOCH = datetime(1970, 1, 1)
_UNSET_CLOCKS = (_UNIX_EPOCH, datetime(1904, 1, 1))  # the second is QuickTime's zero

# ISO 8601 and its relatives: EXIF has colons in the date, the Lifelog Search Challenge underscores.
STAMP = re.compile(
    r"""(?P<utc>UTC_)?
    (?P<year>\d{4}) (?: [-:/.](?P<month>\d\d?)[-:/.](?P<day>\d\d?) | (?P<month_>\d\d)(?P<day_>\d\d) )
    (?: (?:T|_|,?\s+) (?P<hour>\d\d|\d(?=[:.])) [:.]?(?P<minute>\d\d)
        (?: [:.]?(?P<second>\d\d) (?:[.,](?P<fraction>\d+))? )?
        \s* (?P<zone>Z|UTC|GMT|(?:UTC|GMT)?[-+]\d[\d:]*)? )?""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER = r"(\d{1,3}(?:\.\d+)?(?:e[-+]\d\d?)?)"
_DEGREES = re.compile(
    rf"""([-+NSEW]?)\s*{_NUMBER} (?:(?:\s*°|\s*deg|\s)\s* (?:{_NUMBER} (?:['\s]\s*(?:{_NUMBER}"?)?)? )? )?
    \s*([NSEW]?)""",
    re.VERBOSE | re.IGNORECASE,
)


def read_stamp(text: str) -> datetime | None:
    """A device's stamp, unless its clock was never set."""
    moment = match_stamp(text.partition("\0")[0].strip())
    return None if moment and moment.replace(tzinfo=None) in _UNSET_CLOCKS else moment


def match_stamp(text: str) -> datetime | None:
    """A year-first date with an optional time: naive, with its offset, or in `UTC_ONLY`."""
    match = STAMP.fullmatch(text)
    if match is None:
        return None
    date = (match["year"], match["month"] or match["month_"], match["day"] or match["day_"])
    moment = build_moment(*date, *match.group("hour", "minute", "second", "fraction"))
    zone = match["zone"] or ""
    offset = UTC_ONLY if match["utc"] or zone.isalpha() else parse_offset(zone)
    return None if moment is None or (zone and offset is None) else moment.replace(tzinfo=offset)


def build_moment(
    year: str | int,
    month: str | int,
    day: str | int,
    hour: str | int | None = None,
    minute: str | int | None = None,
    second: str | int | None = None,
    fraction: str | None = None,
) -> datetime | None:
    """The naive time with these fields, if a photo can have been taken then."""
    microsecond = int((fraction or "")[:6].ljust(6, "0"))
    try:
        date = datetime(int(year), int(month), int(day), microsecond=microsecond)
        moment = date.replace(hour=int(hour or 0), minute=int(minute or 0), second=int(second or 0))
    except ValueError:
        return None
    return moment if moment.year in YEARS else None


def from_unix(seconds: float) -> datetime | None:
    try:
        moment = _UNIX_EPOCH + timedelta(seconds=seconds)
    except OverflowError, ValueError:
        return None
    return moment.replace(tzinfo=UTC_ONLY) if seconds and moment.year in YEARS else None


def read_degrees(text: str) -> float | None:
    """A coordinate as `-6.26`, `6,26 W` or `6 deg 15' 36" W`."""
    match = _DEGREES.fullmatch(text.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    if match is None:
        return None
    before, degrees, minutes, seconds, after = match.groups()
    value = float(degrees) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -value if {before.upper(), after.upper()} & {"-", "S", "W"} else value
