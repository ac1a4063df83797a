"""Every source of a photo's time, and their order."""

import json
import os
import struct
import zlib
from datetime import datetime

import pytest
from PIL import Image
from PIL.ExifTags import GPS, Base
from PIL.TiffImagePlugin import IFDRational

from memex.media.capture import Capture, format_offset
from memex.media.pictures import read_picture
from memex.media.shots import ReadOptions, read_capture, read_shots
from tests.media.files import encode, exif_block, photo, scene, shows_scene, write

ORIGINAL = {Base.DateTimeOriginal: "2020:01:02 23:04:05"}
TAKEOUT = json.dumps(
    {
        "creationTime": {"timestamp": "1700000000"},
        "photoTakenTime": {"timestamp": "1562587200"},
        "geoData": {"latitude": 0.0, "longitude": 0.0},
        "geoDataExif": {"latitude": 53.35, "longitude": -6.26},
    }
)
AUTOGRAPHER = """#Autographer image table
#dt                     ,id                              ,sz  , lat    , lon    ,tags
2013-10-28T14:15:22+0100,B00000000_21I4ZX_20131028_141522,4014, 53.3500,-6.26000,
2013-10-28T14:15:50+0100,B00000001_21I4ZX_20131028_141550,4014, 0.00000, 0.00000,
"""
REVUE = "VER,2010/05/10 15:23:38,4,0,0\nCAM,2010/05/10 15:28:35,00000399.JPG,P\n"
SAVED_AS = {
    "plain": str.encode,
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "tabs, UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "CRLF, BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "lower": lambda text: text.lower().encode(),
    "upper": lambda text: text.upper().encode(),
    "title, empty rows": lambda text: ("My log; day 1\n" + text.replace("\n", "\n\n,,\n")).encode(),
}


def when(path, **options):
    capture = read_capture(path, ReadOptions(**options))
    assert next(read_shots(path, ReadOptions(**options))).capture == capture
    offset = "" if capture.utc_offset is None else format_offset(capture.utc_offset)
    return f"{capture.taken_at}{offset} {capture.time_source}"


def where(path):
    capture = read_capture(path, ReadOptions())
    return capture.latitude, capture.longitude


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("2015/07/20/005655.jpg", "2015-07-20 00:56:55 path"),
        ("2015-07-20/005655_000.jpg", "2015-07-20 00:56:55 path"),
        ("B00000000_21I4ZX_20131028_141522E.JPG", "2013-10-28 14:15:22 path"),
        ("b00000000_21i4zx_20131028_141522e.jpg", "2013-10-28 14:15:22 path"),
        ("201901/03/20190103_131315_000.jpg", "2019-01-03 13:13:15 path"),
        ("PXL_20231026_210642603.jpg", "2023-10-26 21:06:42.603000+00:00 path"),
        ("PXL_20231026_210642603.MP.jpg", "2023-10-26 21:06:42.603000+00:00 path"),
        ("20231207_101605.jpg", "2023-12-07 10:16:05 path"),
        ("IMG_20231207_101605_001.jpg", "2023-12-07 10:16:05 path"),
        ("IMG20231207101605.jpg", "2023-12-07 10:16:05 path"),
        ("IMG-20171218-WA0028.jpg", "2017-12-18 00:00:00 path-date"),
        ("WhatsApp Image 2020-01-05 at 14.02.11.jpeg", "2020-01-05 14:02:11 path"),
        ("Screenshot 2026-05-12 at 4.42.48 PM.png", "2026-05-12 16:42:48 path"),
        ("Screenshot 2026-05-12 at 12.42.48\u202fAM (2).png", "2026-05-12 00:42:48 path"),
        ("Bildschirmfoto 2026-05-12 um 16.42.48.png", "2026-05-12 16:42:48 path"),
        ("Screenshot_20181227-152914.jpg", "2018-12-27 15:29:14 path"),
        ("2018-12-27_15-29.jpg", "2018-12-27 15:29:00 path"),
        ("image1562587200.jpg", "2019-07-08 12:00:00+00:00 path-unix-guess"),
        ("FB_IMG_1562587200500.jpg", "2019-07-08 12:00:00.500000+00:00 path-unix-guess"),
        ("1225103000.jpg", "None path-ambiguous"),
        ("0708120000.jpg", "None path-ambiguous"),
        ("2019-07-08 Seaside/IMG_1234.jpg", "2019-07-08 00:00:00 path-date"),
        ("2019-07-08/scans/IMG_1234.jpg", "None None"),
        ("9876543210.jpg", "None None"),
        ("3fa20190708bc.jpg", "None None"),
        ("20230231_101605.jpg", "None None"),
        ("00000399.JPG", "None None"),
    ],
)
def test_times_in_paths(tmp_path, name, expected):
    assert when(photo(tmp_path / name)) == expected


def test_a_zone_converts_utc_and_leaves_a_wall_clock_alone(tmp_path):
    assert when(photo(tmp_path / "a.jpg", exif=ORIGINAL), timezone="Asia/Tokyo") == "2020-01-02 23:04:05 exif"
    hours = [photo(tmp_path / f"PXL_20231029_0{hour}3000000.jpg") for hour in (0, 1)]
    assert [when(path, timezone="europe/berlin") for path in hours] == [
        "2023-10-29 02:30:00+02:00 path",  # the hour that autumn repeats
        "2023-10-29 02:30:00+01:00 path",
    ]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_exif_takes_the_original_offset_and_sub_seconds(tmp_path, kind):
    tags = {Base.SubsecTimeOriginal: "05", Base.OffsetTimeOriginal: "+02:00", Base.OffsetTime: "+01:00"}
    path = write(tmp_path / "a.jpg", encode(scene(), kind, exif=exif_block(exif=ORIGINAL | tags)))
    assert when(path) == "2020-01-02 23:04:05.050000+02:00 exif"


def test_png_metadata_after_the_pixels(tmp_path):
    chunk = b"eXIf" + exif_block(exif=ORIGINAL)[6:]
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    data = encode(scene(), "PNG")
    assert when(write(tmp_path / "a.png", data[:-12] + chunk + data[-12:])) == "2020-01-02 23:04:05 exif"


@pytest.mark.parametrize("date", ["0000:00:00 00:00:00", "    :  :     :  :  ", "", "1970:01:01 00:00:00"])
def test_unset_dates_and_times_of_editing_leave_a_photo_undated(tmp_path, date):
    tags = {Base.DateTimeOriginal: date, Base.OffsetTime: "+01:00"}
    assert when(photo(tmp_path / "a.jpg", main={306: "2021:01:01 10:00:00"}, exif=tags)) == "None None"


def test_sources_give_way_in_order(tmp_path):
    path = tmp_path / "20070101_070000.jpg"
    maker_note = b"\x01\xf1" + struct.pack("<20x6H", 0, 0, 6, 1, 1, 2006)
    tags = {Base.DateTimeOriginal: "2002:01:01 02:00:00\0", Base.DateTimeDigitized: "2003:01:01 03:00:00"}
    tags[Base.MakerNote] = maker_note
    parts = {
        "xmp": b'<a xmp:ModifyDate="2030-01-01T00:00:00" xmp:CreateDate="2004-01-01T04:00:00-07:00"/>',
        "iptc": b"\x1c\x02\x37\0\x0820050101\x1c\x02\x3c\0\x0b050000+0100",
    }
    xmp = write(path.with_suffix(".xmp"), "<exif:DateTimeOriginal>2001-01-01T01:00</exif:DateTimeOriginal>")
    takeout = write(path.with_suffix(".jpg.json"), TAKEOUT)
    for expected, remove in [
        ("2001-01-01 01:00:00 xmp-sidecar", xmp.unlink),
        ("2019-07-08 12:00:00+00:00 takeout", takeout.unlink),
        ("2002-01-01 02:00:00 exif", lambda: tags.pop(Base.DateTimeOriginal)),
        ("2003-01-01 03:00:00 exif-digitized", lambda: tags.pop(Base.DateTimeDigitized)),
        ("2004-01-01 04:00:00-07:00 xmp", lambda: parts.update(xmp=b"")),
        ("2005-01-01 05:00:00+01:00 iptc", lambda: parts.update(iptc=b"")),
        ("2006-01-01 06:00:00 maker-note", tags.clear),
        ("2007-01-01 07:00:00 path", tags.clear),
    ]:
        resource = b"Photoshop 3.0\08BIM\4\4\0\0" + struct.pack(">I", len(parts["iptc"])) + parts["iptc"]
        segment = b"\xff\xed" + struct.pack(">H", len(resource) + 2) + resource
        write(path, encode(scene(), exif=exif_block(exif=tags), xmp=parts["xmp"], extra=segment))
        assert when(path, use_file_time=True) == expected
        remove()


def test_the_file_time_is_used_only_when_asked(tmp_path):
    path = photo(tmp_path / "a.jpg")
    os.utime(path, (0, 1562587200))
    assert when(path) == "None None"
    assert when(path, use_file_time=True, timezone="-05:00") == "2019-07-08 07:00:00-05:00 file"


@pytest.mark.parametrize(
    ("latitude", "longitude", "expected"),
    [
        ((0, 30, 0), (6, 15, 36), (-0.5, -6.26)),
        ((0, 30, IFDRational(0, 0)), (6, 15, 36), (-0.5, -6.26)),
        ((0, 0, 0), (0, 0, 0), (None, None)),
        ((IFDRational(0, 0),) * 3, (6, 15, 36), (None, None)),
        ((95, 0, 0), (6, 15, 36), (None, None)),
        (None, None, (None, None)),
    ],
)
def test_gps(tmp_path, latitude, longitude, expected):
    tags = {GPS.GPSLatitudeRef: "S", GPS.GPSLongitudeRef: "W"}
    tags |= {GPS.GPSLatitude: latitude, GPS.GPSLongitude: longitude} if latitude else {}
    assert where(photo(tmp_path / "a.jpg", gps=tags)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("sample", "turn"),
    [([-1, 0, 0], 0), ([0.1, 1, 0], 90), ([1, -0.1, 0], 180), ([0, -1, 0.3], 270), ([0.02, 0, 1], 0)],
)
def test_narrative_paths_are_utc_and_the_sidecar_tells_which_way_is_up(tmp_path, sample, turn):
    path = write(tmp_path / "2015/07/20/005655.jpg", encode(scene().rotate(turn, expand=True)))
    write(path.parent / "meta/005655.json", json.dumps({"acc_data": {"samples": [sample]}}))
    assert when(path, timezone="America/New_York") == "2015-07-19 20:56:55-04:00 path"
    [shot] = read_shots(path, ReadOptions())
    assert shows_scene(shot.picture.pixels) and shot.picture.width == 96
    assert (read_picture(str(path), 800).pixels == shot.picture.pixels).all()


def test_an_orientation_in_the_file_beats_the_accelerometer(tmp_path):
    write(tmp_path / "meta/005655.json", '{"acc_data": {"samples": [[1, 0, 0]]}}')
    stored = scene().transpose(Image.Transpose.ROTATE_90)
    path = write(tmp_path / "005655.jpg", encode(stored, exif=exif_block({Base.Orientation: 6})))
    assert shows_scene(read_picture(path, 800).pixels)


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_camera_logs_however_saved(tmp_path, save):
    write(tmp_path / "image_table.txt", save(AUTOGRAPHER))
    write(tmp_path / "SENSOR.CSV", save(REVUE))
    first = photo(tmp_path / "B00000000_21I4ZX_20131028_141522E.JPG", exif=ORIGINAL)
    second = photo(tmp_path / "b00000001_21i4zx_20131028_141550e.jpg")
    assert (when(first), where(first)) == ("2013-10-28 14:15:22+01:00 autographer", (53.35, -6.26))
    assert (when(second), where(second)) == ("2013-10-28 14:15:50+01:00 autographer", (None, None))
    assert when(photo(tmp_path / "H00/M03/00000399.JPG")) == "2010-05-10 15:28:35 sensecam"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("10/05/2010 15:28", "13/05/2010 09:00", "2010-05-10 15:28:00 sensecam"),
        ("5/10/2010 3:28:35 PM", "5/13/2010 9:00:00 AM", "2010-05-10 15:28:35 sensecam"),
        ("10.05.2010 15:28", "11.05.2010 09:00", "None None"),
    ],
)
def test_a_log_that_a_spreadsheet_saved_is_read_unless_ambiguous(tmp_path, first, second, expected):
    write(tmp_path / "sensor.csv", f"CAM,{first},00000399.JPG,P,,\nCAM,{second},00000400.JPG,P,,\n")
    assert when(photo(tmp_path / "00000399.JPG")) == expected


def test_a_sensecam_log_runs_past_midnight(tmp_path):
    lines = ["RTC,2006,11,20,23,35,54", "CAM,23,59,07,00000001.JPG,P", "CAM,00,00,09,00000002.JPG,T"]
    write(tmp_path / "sensor.csv", "\n".join(lines))
    assert when(photo(tmp_path / "00000001.JPG")) == "2006-11-20 23:59:07 sensecam"
    assert when(photo(tmp_path / "00000002.JPG")) == "2006-11-21 00:00:09 sensecam"


def test_a_log_is_parsed_once_until_it_changes_and_no_folder_is_listed(tmp_path, monkeypatch):
    path = photo(tmp_path / "00000399.JPG")
    assert when(path) == "None None"
    write(tmp_path / "sensor.csv", REVUE)
    assert when(path) == "2010-05-10 15:28:35 sensecam"
    with monkeypatch.context() as patch:
        for name in ("os.scandir", "os.listdir", "pathlib.Path.read_bytes"):
            patch.setattr(name, None)
        assert when(path) == "2010-05-10 15:28:35 sensecam"
    write(tmp_path / "sensor.csv", REVUE.replace("15:28", "16:28") + "\n")
    assert when(path) == "2010-05-10 16:28:35 sensecam"


@pytest.mark.parametrize(
    ("name", "sidecar"),
    [
        ("X.jpg", "X.jpg.json"),
        ("X.JPG", "X.JPG.JSON"),
        ("X.jpg", "X.jpg.supplemental-metadata.json"),
        ("X(1).jpg", "X.jpg(1).json"),
        ("X(1).jpg", "X(1).jpg.json"),
        ("X(2).jpg", "X.jpg.supplemental-metadata(2).json"),
        ("X-edited.jpg", "X.jpg.json"),
        ("PXL_20231026_210642603.jpg", "PXL_20231026_210642603.jpg.supplemental-metada.json"),
        ("x" * 47 + ".jpg", "x" * 46 + ".json"),
        ("x" * 47 + "(1).jpg", "x" * 46 + "(1).json"),
    ],
)
def test_takeout_names(tmp_path, name, sidecar):
    write(tmp_path / sidecar, TAKEOUT.encode("utf-8-sig"))
    capture = read_capture(photo(tmp_path / name, exif=ORIGINAL), ReadOptions(timezone="Europe/Dublin"))
    assert capture == Capture(datetime(2019, 7, 8, 13), 60, "takeout", 53.35, -6.26)


@pytest.mark.parametrize("stem", ["X", "x" * 47])
def test_a_numbered_takeout_photo_never_takes_its_namesakes_sidecar(tmp_path, stem):
    write(tmp_path / (f"{stem}.jpg"[:46] + ".json"), TAKEOUT)
    assert when(photo(tmp_path / f"{stem}(1).jpg")) == "None None"


def test_takeout_keeps_the_local_time_of_a_camera_that_agrees(tmp_path):
    write(tmp_path / "a.jpg.json", TAKEOUT)
    tags = {Base.DateTimeOriginal: "2019:07:08 21:00:00", Base.OffsetTimeOriginal: "+09:00"}
    assert when(photo(tmp_path / "a.jpg", exif=tags)) == "2019-07-08 21:00:00+09:00 takeout"


@pytest.mark.parametrize("sidecar", [TAKEOUT[:40], "[]", '{"photoTakenTime": {"timestamp": "0"}}'])
def test_a_damaged_sidecar_gives_way(tmp_path, sidecar):
    write(tmp_path / "a.jpg.json", sidecar)
    assert when(photo(tmp_path / "a.jpg", exif=ORIGINAL)) == "2020-01-02 23:04:05 exif"


def test_time_and_position_may_have_different_sources(tmp_path):
    write(tmp_path / "a.jpg.xmp", '<a exif:GPSLatitude="53,21.0N" exif:GPSLongitude="6,15,36W"/>')
    path = photo(tmp_path / "a.jpg", exif=ORIGINAL)
    assert (when(path), where(path)) == ("2020-01-02 23:04:05 exif", pytest.approx((53.35, -6.26)))
