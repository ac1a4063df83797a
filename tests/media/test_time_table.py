from datetime import datetime

import pytest

from memex.errors import InputError
from memex.media.capture import Capture
from memex.media.time_table import TimeRow, read_time_table

TABLE = "path,time,latitude,longitude,note\na/café.jpg,2024-03-14 14:05:00,53.35,-6.26,Lunch\n"
CAPTURE = Capture(datetime(2024, 3, 14, 14, 5), None, "table", 53.35, -6.26)


@pytest.mark.parametrize(
    "data",
    [
        TABLE.encode(),
        TABLE.encode("cp1252"),
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace("\n", "\r").encode(),
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace(",", " | ").encode(),
        TABLE.replace(",", ";").replace("53.35;-6.26", "53,35;-6,26").encode(),
        TABLE.replace("53.35,-6.26", "53 deg 21' N,6.26° W").encode(),
        TABLE.replace("2024-03-14 14:05:00", "3/14/24 2:05 PM").encode(),
        TABLE.replace("2024-03-14 14:05:00", "14.03.2024 14:05").encode(),
        TABLE.replace("2024-03-14 14:05:00", "45365.58680556").encode(),
        TABLE.replace("path,time,latitude,longitude", " File Name ,TAKEN_AT,Lat (°),Lng").encode(),
        TABLE.replace("time", "date,time").replace(" 14:05", ",14:05").encode(),
        TABLE.replace("53.35", "5.335E+01").encode(),
        TABLE.partition("\n")[2].encode(),
        f"sep=,\nA; B\n,,,,\n\n{TABLE},,,,\n{TABLE.splitlines()[0]}\nTotal,,53.35,-6.26,1\n".encode(),
    ],
)
def test_the_same_rows_however_saved(data):
    [row] = read_time_table(data)
    assert (row.path, row.capture, row.note) == ("a/café.jpg", CAPTURE, "Lunch")


def test_lines_count_blank_rows_and_notes_of_several_lines():
    data = b'path,time,note\n\na.jpg,,"one,\ntwo"\nb.jpg,N/A,\nc.jpg,2024-03-14,\n'
    assert read_time_table(data) == [
        TimeRow(3, "a.jpg", Capture(), "one,\ntwo"),
        TimeRow(6, "c.jpg", Capture(datetime(2024, 3, 14), None, "table"), None),
    ]


@pytest.mark.parametrize(
    ("columns", "cells", "hour", "offset"),
    [
        ("time", "2024-07-01 12:00", 12, None),
        ("time", "2024-07-01T12:00Z", 14, 120),
        ("time", "2024-07-01T12:00+00:00", 12, 0),
        ("timestamp", "1719835200", 14, 120),
        ("Time (UTC)", "2024-07-01 12:00", 14, 120),
        ("date,Time (UTC)", "2024-07-01,12:00", 14, 120),
        ("taken_at,utc_offset", "2024-07-01 12:00,-04:00", 12, -240),
        ("utc_time,timezone", "2024-07-01 12:00,Asia/Tokyo", 21, 540),
    ],
)
def test_zones(columns, cells, hour, offset):
    [row] = read_time_table(f"path,{columns}\na.jpg,{cells}".encode(), timezone="Europe/Berlin")
    assert row.capture == Capture(datetime(2024, 7, 1, hour), offset, "table")


def test_the_order_of_day_and_month_is_given_or_proved_never_guessed():
    data = b"path,time\na.jpg,01/02/2024 10:00\n"
    with pytest.raises(InputError, match=r"line 2: '01/02/2024' is ambiguous.*day comes first"):
        read_time_table(data)
    assert read_time_table(data, day_first=False)[0].capture.taken_at.month == 1
    assert read_time_table(data + b"b.jpg,13/02/2024 10:00\n")[0].capture.taken_at.month == 2


def test_lifelog_search_challenge():
    data = b"""minute_id,utc_time,local_time,latitude,longitude,semantic_name,time_zone,ImageID
20190103_1312,2019-01-03 13:12:00,2019-01-03 21:12:00,NULL,NULL,NULL,Asia/Shanghai,
20190103_1313,UTC_2019-01-03_13:13,2019-01-03_21:13,31.2,121.5,Hotel,Asia/Shanghai,20190103_131315_000.jpg
"""
    capture = Capture(datetime(2019, 1, 3, 21, 13, 15), 480, "table", 31.2, 121.5)
    assert read_time_table(data) == [TimeRow(3, "20190103_131315_000.jpg", capture, "Hotel")]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no heading row"),
        ("minute_id,utc_time\n20190103_1312,UTC_2019-01-03_13:12", "no files"),
        ("path,time\na.jpg,soon", "line 2: 'soon' is no date"),
        ("path,time\na.jpg,14:00", "line 2: .* lacks a year"),
        ("path,time\n,2024-03-14", "line 2: a time with no path"),
        ("path,time,lat,lon\na.jpg,2024-03-14,53,35,-6,26", "line 2: more cells"),
        ("path,time,lat,lon\na.jpg,2024-03-14,121.5,31.2", "line 2: '121.5' is no latitude"),
        ("path,time,lat,lon\na.jpg,2024-03-14,31.2,", "line 2: a position needs both"),
        ('path,time,note\na.jpg,2024-03-14,"open\nb.jpg,2024-03-15,x\n', "line 2: .*quotation mark"),
    ],
)
def test_mistakes_name_their_line(text, reason):
    with pytest.raises(InputError, match=reason):
        read_time_table(text.encode())


@pytest.mark.parametrize("note", ["哎臣垂黄" * 3, "Zoë \N{MINUS SIGN}6", "🎂🎂 ½"])
def test_utf8_is_never_taken_for_another_encoding(note):
    table = f"path,time,note\na.jpg,2024-03-14 14:05,{note}\nb.jpg,1998-03-24 09:00,Scan"
    assert read_time_table(table.encode())[0].note == note


def test_a_position_may_be_typed_in_wide_digits():
    [row] = read_time_table(
        "path,time,lat,lon\na.jpg,2024-03-14,\uff14\uff18\uff0e\uff15,\u201311.5".encode()
    )
    assert (row.capture.latitude, row.capture.longitude) == (48.5, -11.5)
