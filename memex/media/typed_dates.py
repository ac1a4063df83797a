"""Dates, hours, weekdays and durations as people type them."""

import re
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from memex.errors import InputError
from memex.media.capture import Capture, capture_at
from memex.media.written_dates import parse_full_date, parse_written, tidy

_DAY_MINUTES = 24 * 60
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_GROUPS = {"weekday": range(5), "workday": range(5), "weekend": range(5, 7)}
_PARTS_OF_DAY = {"morning": "6-12", "afternoon": "12-18", "evening": "18-22", "night": "22-6"}
_NAMED_DAYS = {"today": "0 days ago", "yesterday": "1 day ago", "tomorrow": "-1 days ago"}
_UNIT_SECONDS = {"weeks": 604_800, "days": 86_400, "hours": 3600, "hrs": 3600, "minutes": 60, "mins": 60}
_UNIT_SECONDS |= {"seconds": 1, "secs": 1}

_RANGE = r" ?(?:-|\.\.|\bto\b|\buntil\b) ?"
_CLOCK = re.compile(r"(\d\d?)(?:[:.h]?([0-5]\d))?(?::00|h)? ?(?:([ap])\.?m?\.?)?")
_AMOUNT = re.compile(r"(\d+(?:[.,]\d+)?) ?([a-z]+)(?:,? and |,? )?")
_PERIODS_AGO = re.compile(r"(-?\d{1,4}) ?(day|week|month|year)s? ago(?:,? (?:at )?(.+))?")


def parse_moment(text: str, *, now: datetime | None = None) -> datetime:
    """A time on the wall clock. A period, such as `March 2024` or `yesterday`, gives its start."""
    now = now or datetime.now()
    try:
        return _relative(tidy(text).lower(), now) or parse_written(text, now).replace(tzinfo=None)
    except OverflowError as error:
        raise InputError(f"{text!r} is too far away to be a date") from error


def parse_stamp(text: str) -> Capture:
    """The time given with an uploaded photo: a full date, with its offset if it has one."""
    return capture_at(parse_full_date(text), "upload")


def parse_hours(text: str) -> tuple[int, int]:
    """Start and exclusive end in minutes since midnight. An end before the start is on the next day."""
    words = re.sub(r"^from ", "", tidy(text).lower())
    ends = re.split(_RANGE, _PARTS_OF_DAY.get(words.removesuffix("s"), words))
    minutes = [minute for end in ends if (minute := _minute_of_day(end)) is not None]
    if len(minutes) != len(ends) or len(ends) > 2:
        raise InputError(f"{text!r} is no range of hours: write it like 9-17, 22:00-06:00 or morning")
    if len(minutes) == 1:
        minutes.append((minutes[0] + 60) % _DAY_MINUTES)
    start, end = minutes
    if ends[-1].endswith("pm") and re.fullmatch(r"[1-9][\d:.]*", ends[0]) and start + 720 < end:
        start += 720  # 2-5pm
    if start == end:
        raise InputError(f"{text!r} starts when it ends: the whole day is 0-24")
    return start % _DAY_MINUTES, end or _DAY_MINUTES


def parse_weekdays(text: str) -> frozenset[int]:
    """Monday is 0."""
    days: set[int] = set()
    for part in re.split(r"(?:[,;/&+ ]|\band\b)+", re.sub(_RANGE, "-", tidy(text).lower()).strip(", ")):
        ends = [_weekday(name) for name in part.split("-", 1)]
        if group := _DAY_GROUPS.get(part.removesuffix("s")):
            days.update(group)
        elif ends[0] is None or ends[-1] is None:
            raise InputError(f"{part!r} is no weekday: write them like mon,wed or Mon-Fri or weekend")
        else:
            days.update((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
    return frozenset(days)


def parse_duration(text: str) -> timedelta:
    """A signed length of time. `01:30` is hours and minutes."""
    words = tidy(text).lower()
    sign = -1 if words.startswith("-") else 1
    words = re.sub(r"^[-+] ?", "", words)
    words = re.sub(r"(?<!\S)(\d+):([0-5]\d)(?::([0-5]\d))?$", lambda m: f"{m[1]}h{m[2]}m{m[3] or 0}s", words)
    words = re.sub(r"(?<=\dh)([0-5]\d)$", r"\1m", words)
    amounts = [(number, _unit_seconds(unit)) for number, unit in _AMOUNT.findall(words)]
    if not amounts or _AMOUNT.sub("", words) or not all(unit for _, unit in amounts):
        raise InputError(f"{text!r} is no duration: write it like -1h30m, +2 days, 90s or 01:30")
    seconds = sum(float(number.replace(",", ".")) * unit for number, unit in amounts)
    if seconds > 200 * 365 * 86_400:
        raise InputError(f"{text!r} is longer than 200 years")
    return timedelta(seconds=sign * seconds)


def _relative(words: str, now: datetime) -> datetime | None:
    if words == "now":
        return now
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if period := re.fullmatch(r"(this|last) (week|month|year)", words):
        starts = {"week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
        start = starts.get(period[2], today.replace(month=1, day=1))
        return _back(start, period[1] == "last", period[2])
    words = re.sub(r"^(an?|one) ", "1 ", words)
    first, space, rest = words.removeprefix("last ").partition(" ")
    weekday = _weekday(first)
    if first in _NAMED_DAYS:
        words = _NAMED_DAYS[first] + space + rest
    elif weekday is not None and (not rest or _minute_of_day(rest.removeprefix("at ")) is not None):
        days = (today.weekday() - weekday) % 7 or 7 * words.startswith("last ")
        words = f"{days} days ago{space}{rest}"
    if (ago := _PERIODS_AGO.fullmatch(words)) and (minute := _minute_of_day(ago[3] or "0")) is not None:
        return _back(today, int(ago[1]), ago[2]) + timedelta(minutes=minute)
    return now - parse_duration(words.removesuffix(" ago")) if words.endswith(" ago") else None


def _back(start: datetime, count: int, unit: str) -> datetime:
    steps = {"day": (0, 1), "week": (0, 7), "month": (1, 0), "year": (12, 0)}
    months, days = steps[unit]
    try:
        return start - relativedelta(months=count * months, days=count * days)
    except ValueError as error:
        raise OverflowError from error


def _minute_of_day(text: str) -> int | None:
    clock = _CLOCK.fullmatch({"noon": "12", "midday": "12", "midnight": "0"}.get(text, text))
    if clock is None or (clock[3] and int(clock[1]) > 12):
        return None
    hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
    minute = 60 * hour + int(clock[2] or 0)
    return minute if minute <= _DAY_MINUTES else None


def _weekday(name: str) -> int | None:
    name = name.rstrip(".")
    name = name.removesuffix("s") if len(name) > 2 else name
    return next((day for day, full in enumerate(_WEEKDAYS) if len(name) > 1 and full.startswith(name)), None)


def _unit_seconds(unit: str) -> int:
    return next((seconds for name, seconds in _UNIT_SECONDS.items() if name.startswith(unit)), 0)
