from datetime import datetime, timedelta

import pytest

from memex.errors import InputError
from memex.media.capture import Capture, format_offset, parse_zone
from memex.media.typed_dates import parse_duration, parse_hours, parse_moment, parse_stamp, parse_weekdays

NOW = datetime(2025, 6, 11, 15, 30)  # a Wednesday
MOMENTS = {
    "2024-01-01": ["2024", " 2024 ", "last year", "1/1/2024"],
    "2024-03-01": ["2024-03", "2024/3", "202403", "March 2024", "mar 2024", "03/2024", "2024 March"],
    "2024-03-04": ["2024-03-04", "2024-3-4", "20240304", "March 4th, 2024", "Mon 4 March 2024", "4-Mar-24"],
    "2024-03-04 14:00": [
        "4 Mar 2024 14:00",
        "4 Mar 2024 14.00",
        "2024-03-04T14:00:00+02:00",
        "2024-03-04 2pm",
        "2024-03-04T14",
        "2024:03:04 14:00:00",
        "2024\u201303\u201304 at 2:00\u202fPM",
    ],
    "2024-12-25": ["25/12/2024", "12/25/2024", "25.12.24", "25 December"],
    "1970-01-01": ["1970", "1970-01-01"],
    "2025-03-01": ["march", "1 March"],
    "2025-06-11": ["Today", "wednesday"],
    "2025-06-11 09:15": ["9:15", "today 9:15am"],
    "2025-06-10": ["yesterday", "a day ago", "Tue"],
    "2025-06-10 14:00": ["yesterday at 2pm", "last Tuesday 14:00"],
    "2025-06-08": ["3 days ago"],
    "2025-06-04": ["1 week ago", "last wednesday"],
    "2025-06-02": ["last week"],
    "2025-06-01": ["this month"],
    "2025-04-11": ["2 months ago"],
    "2025-06-11 14:00": ["90 minutes ago", "1h30m ago"],
    "2025-06-11 15:30": ["now"],
}


@pytest.mark.parametrize(("text", "iso"), [(text, iso) for iso, texts in MOMENTS.items() for text in texts])
def test_moments(text, iso):
    assert parse_moment(text, now=NOW) == datetime.fromisoformat(iso)


def test_an_ambiguous_date_names_both_readings():
    with pytest.raises(InputError, match="write 2024-02-01 or 2024-01-02"):
        parse_moment("01/02/2024")


@pytest.mark.parametrize(
    ("text", "hour", "offset"),
    [
        ("2024-03-04T14:00:00", 14, None),
        ("2024-03-04T14:00:00Z", 14, 0),
        ("2024-03-04 14:00-05:30", 14, -330),
        ("4 March 2024 2pm GMT+2", 14, 120),
        ("Mon, 04 Mar 2024 14:00:00 GMT", 14, 0),
        ("1709560800", 14, 0),
    ],
)
def test_stamps(text, hour, offset):
    assert parse_stamp(text) == Capture(datetime(2024, 3, 4, hour), offset, "upload")


@pytest.mark.parametrize(
    ("parse", "text", "expected"),
    [
        (parse_hours, "9-17", (540, 1020)),
        (parse_hours, "22:00\u201306:00", (1320, 360)),
        (parse_hours, "9am-5pm", (540, 1020)),
        (parse_hours, "from 9.30 to noon", (570, 720)),
        (parse_hours, "2-5 PM", (840, 1020)),
        (parse_hours, "9-5pm", (540, 1020)),
        (parse_hours, "18-midnight", (1080, 1440)),
        (parse_hours, "0-24", (0, 1440)),
        (parse_hours, "23", (1380, 1440)),
        (parse_hours, "Morning", (360, 720)),
        (parse_weekdays, "mon,wed", {0, 2}),
        (parse_weekdays, "Mon-Fri", {0, 1, 2, 3, 4}),
        (parse_weekdays, "weekend", {5, 6}),
        (parse_weekdays, "Fri to Mon", {4, 5, 6, 0}),
        (parse_weekdays, "Tuesdays, thurs and SU", {1, 3, 6}),
        (parse_duration, "-1h30m", timedelta(minutes=-90)),
        (parse_duration, "+2 days", timedelta(days=2)),
        (parse_duration, "90s", timedelta(seconds=90)),
        (parse_duration, "01:30", timedelta(minutes=90)),
        (parse_duration, "1h30", timedelta(minutes=90)),
        (parse_duration, "\u22121,5 hours", timedelta(minutes=-90)),
        (parse_duration, "1 day 00:00:05", timedelta(days=1, seconds=5)),
        (format_offset, -30, "-00:30"),
        (format_offset, 345, "+05:45"),
    ],
)
def test_values(parse, text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize("text", ["america/new_york", "AMERICA/NEW YORK", "-05:00", "-0500", "UTC-5"])
def test_zones(text):
    assert parse_zone(text).utcoffset(datetime(2024, 1, 1)) == timedelta(hours=-5)


@pytest.mark.parametrize(
    ("parse", "texts"),
    [
        (parse_moment, ["", "soon", "12", "3/4", "2024-13", "2024-13-01", "2024-02-30", "9999 years ago"]),
        (parse_moment, ["30 Feb 2024", "1 2 2024", "2024-03-04 25:00"]),
        (parse_stamp, ["2024", "14:00", "2024-03-04 14:00 CST", "2024-03-04T14:00+99:00"]),
        (parse_hours, ["", "9-25", "9-9", "1-2-3", "13pm-2", "lunch"]),
        (parse_weekdays, ["", "t", "mon-", "1"]),
        (parse_duration, ["", "90", "1 month", "5ms", "1h-2m", "9" * 400 + "s"]),
        (parse_zone, ["", "Mars/Olympus", "+25:00", "Europe"]),
    ],
)
def test_mistakes_are_refused(parse, texts):
    for text in texts:
        with pytest.raises(InputError):
            pytest.fail(f"{text!r} was read as {parse(text)}")
