"""The time that a file's name and folders give."""

import re
import time
from datetime import datetime, tzinfo
from pathlib import Path

from memex.media.capture import UTC_ONLY, Capture, capture_at
from memex.media.stamps import build_moment, from_unix

_YEAR, _MONTH, _DAY = r"((?:19|20)\d\d)", r"(0[1-9]|1[0-2])", r"([0-3]\d)"
_DATE = rf"{_YEAR}[-_. ]?{_MONTH}[-_. ]?{_DAY}"
_CLOCK = (
    r"(?P<hour>[0-2]\d|\d(?=[.:]))[-_.:h ]?(?P<minute>[0-5]\d)[-_.:m ]?(?P<second>[0-5]\d)"
    r"(?:\.?(?P<fraction>\d{3}|\d{6}))?(?!\d)(?:\s?(?P<half>[ap])\.?m(?![a-z]))?"
    r"(?P<utc>(?:Z|[ _]UTC)(?![a-z]))?"
)
# Between the two may stand "at" in the phone's language: "um", "a las", "kl.".
_DATE_AND_CLOCK = re.compile(rf"(?<!\d){_DATE}(?:[-_.T ]{{,3}}|\s[^\d_]{{1,8}}\s){_CLOCK}", re.IGNORECASE)
_DATE_AND_MINUTE = re.compile(rf"(?<!\d){_DATE}[ T_]([0-2]\d)[-.:h]([0-5]\d)(?!\d)")
_CLOCK_ALONE = re.compile(rf"{_CLOCK}(?:\D.*)?", re.IGNORECASE)
_DATE_ALONE = re.compile(rf"(?<![^\W_]){_DATE}(?![^\W_])")  # not within a hash or a serial number
_DATED_FOLDER = re.compile(rf"(?:^|/){_YEAR}[-_./]?{_MONTH}[-_./]?{_DAY}(?:[ _][^/]*)?$")
_UNIX = re.compile(r"[a-z_ -]*(\d{10})(\d{3})?", re.IGNORECASE)


def capture_from_path(path: Path, zone: tzinfo | None) -> Capture:
    stem = path.stem
    if moment := moment_in_name(stem):
        return capture_at(moment, "path", zone)
    folder = _DATED_FOLDER.search("/".join(path.parts[-4:-1]))
    clock = _CLOCK_ALONE.fullmatch(stem)
    if folder and clock and (moment := _combine(folder, clock)):
        is_narrative = (path.parent / "meta").is_dir()
        return capture_at(moment.replace(tzinfo=UTC_ONLY) if is_narrative else moment, "path", zone)
    number = _UNIX.fullmatch(stem)
    guess = _from_number(number[1], number[2], zone) if number else Capture()
    date = _DATE_ALONE.search(stem) or folder
    if guess.taken_at is None and date and (moment := build_moment(date[1], date[2], date[3])):
        return capture_at(moment, "path-date")
    return guess


def moment_in_name(stem: str) -> datetime | None:
    """The date and time of day in a file's name, if it has both."""
    if (match := _DATE_AND_CLOCK.search(stem)) and (moment := _combine(match, match)):
        return moment.replace(tzinfo=UTC_ONLY) if "pxl_" in stem[: match.start()].lower() else moment
    if match := _DATE_AND_MINUTE.search(stem):
        return build_moment(*match.groups())
    return None


def _combine(date: re.Match[str], clock: re.Match[str]) -> datetime | None:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    moment = build_moment(date[1], date[2], date[3], hour, *clock.group("minute", "second", "fraction"))
    return moment.replace(tzinfo=UTC_ONLY) if moment and clock["utc"] else moment


def _from_number(digits: str, milliseconds: str | None, zone: tzinfo | None) -> Capture:
    """A Raspberry Pi names photos by ten digits: Unix seconds, or month to second with no year."""
    month_to_second = re.findall("..", digits)
    if not milliseconds and build_moment(2000, *month_to_second):  # any leap year will do
        return Capture(time_source="path-ambiguous")
    seconds = int(digits) + int(milliseconds or 0) / 1000
    if not 1e9 <= seconds <= time.time() + 86_400:  # a counter or an id
        return Capture()
    return capture_at(from_unix(seconds), "path-unix-guess", zone)
