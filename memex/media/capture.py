"""When and where a picture was taken."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

from memex.errors import InputError

# Marks an instant whose local time is unknown. A stated +00:00 is different: that is a wall clock.
UTC_ONLY = timezone(timedelta(0), "UTC only")

_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([-+])(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE)


@dataclass(frozen=True)
class Capture:
    taken_at: datetime | None = None  # the wall clock, naive
    utc_offset: int | None = None  # minutes east
    time_source: str | None = None
    latitude: float | None = None
    longitude: float | None = None


def parse_offset(text: str) -> timezone | None:
    """The zone that `+02:00`, `-0530` or `UTC+2` stands for; None for anything else."""
    match = _OFFSET.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    if match is None:
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)


@lru_cache(maxsize=64)
def parse_zone(text: str) -> tzinfo:
    """An IANA name in any letter case, or a fixed offset."""
    if offset := parse_offset(text):
        return offset
    wanted = text.strip().replace(" ", "_").lower()
    for name in available_timezones():
        if name.lower() == wanted:
            return ZoneInfo(name)
    raise InputError(f"{text!r} is no time zone: give a name like Europe/Dublin, or an offset like +02:00")


def format_offset(minutes: int) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def capture_at(moment: datetime | None, source: str, zone: tzinfo | None = None) -> Capture:
    """A capture with this time. Only a moment in `UTC_ONLY` is converted to `zone`."""
    if moment is None:
        return Capture()
    if moment.tzinfo is UTC_ONLY and zone is not None:
        moment = moment.astimezone(zone)
    offset = moment.utcoffset()
    minutes = None if offset is None else round(offset / timedelta(minutes=1))
    return Capture(moment.replace(tzinfo=None, fold=0), minutes, source)


def with_position(capture: Capture, latitude: float | None, longitude: float | None) -> Capture:
    """Add a position, unless it is what a receiver writes when it has no fix: 0, 0 or NaN."""
    if latitude is None or longitude is None or latitude == longitude == 0:
        return capture
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return capture
    return replace(capture, latitude=latitude, longitude=longitude)


def first_known(captures: Iterable[Capture]) -> Capture:
    """The first time and the first position, which may come from different sources."""
    best = Capture()
    for capture in captures:
        if best.taken_at is None and capture.time_source is not None:
            best = with_position(capture, best.latitude, best.longitude)
        if best.latitude is None:
            best = with_position(best, capture.latitude, capture.longitude)
        if best.taken_at is not None and best.latitude is not None:
            break
    return best
