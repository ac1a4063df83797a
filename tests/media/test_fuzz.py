"""Whatever comes in, a parser gives a sound value or an error that is meant for the user."""

from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL.ExifTags import GPS, Base

from memex.errors import InputError, UnreadableMediaError
from memex.media.capture import parse_zone
from memex.media.embedded import Metadata, parse_exif
from memex.media.path_times import capture_from_path
from memex.media.pictures import read_picture
from memex.media.sidecars import narrative_orientation, sidecar_captures
from memex.media.time_table import read_time_table
from memex.media.typed_dates import parse_duration, parse_hours, parse_moment, parse_stamp, parse_weekdays
from tests.media.files import dng, encode, exif_block, scene, video, write
from tests.media.test_time_table import TABLE
from tests.media.test_times import AUTOGRAPHER, ORIGINAL, REVUE, TAKEOUT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
quick = settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
WORDS = "2024 03 4 31 99 0 1562587200 - / . : , + T Z pm h days ago last year mon march UTC PXL_ _ nan ² ٣"
TYPED = st.lists(st.sampled_from([*WORDS.split(), " ", " "]) | st.characters(), max_size=9).map("".join)
ZONE = parse_zone("Pacific/Auckland")
EXIF = exif_block(exif=ORIGINAL | {Base.OffsetTimeOriginal: "+02:00"}, gps={GPS.GPSLatitude: (1, 2, 3)})


@st.composite
def damaged(draw, original):
    data = bytearray(original)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        patch = draw(st.binary(max_size=4) | st.sampled_from(WORDS.split()).map(str.encode))
        data[start : start + draw(st.sampled_from([len(patch), 0, 3]))] = patch
    return bytes(data)


def assert_sound(capture):
    assert capture.taken_at is None or (capture.taken_at.tzinfo is None and capture.time_source)
    assert capture.utc_offset is None or abs(capture.utc_offset) < 24 * 60
    assert capture.latitude is None or (abs(capture.latitude) <= 90 and abs(capture.longitude) <= 180)


@settings(quick, max_examples=5 * quick.max_examples)
@given(TYPED)
def test_typed_text_and_names(text):
    with suppress(InputError):
        assert parse_moment(text).tzinfo is None
    with suppress(InputError):
        assert_sound(parse_stamp(text))
    with suppress(InputError):
        assert all(0 <= minute <= 1440 for minute in parse_hours(text))
    with suppress(InputError):
        assert set() < parse_weekdays(text) <= set(range(7))
    with suppress(InputError):
        assert abs(parse_duration(text)) <= timedelta(days=200 * 365)
    with suppress(InputError):
        for row in read_time_table(f'path,time\na.jpg,"{text}"'.encode(errors="replace")):
            assert_sound(row.capture)
    assert_sound(capture_from_path(Path(f"{text}.jpg"), ZONE))


@quick
@given(st.datetimes(datetime(1971, 1, 1), datetime(2068, 1, 1)))
def test_a_written_time_reads_back(moment):
    moment = moment.replace(microsecond=0)
    for layout in ("%Y-%m-%dT%H:%M:%S", "%d %b %Y %H:%M:%S", "%B %d, %Y %I:%M:%S %p", "%Y%m%d_%H%M%S"):
        assert parse_moment(moment.strftime(layout)) == moment
    assert capture_from_path(Path(f"IMG_{moment:%Y%m%d_%H%M%S}.jpg"), ZONE).taken_at == moment


@quick
@given(damaged(TABLE.encode()))
def test_tables(data):
    with suppress(InputError):
        for row in read_time_table(data, timezone="+02:00"):
            assert row.path
            assert_sound(row.capture)


@quick
@given(damaged(EXIF[6:]), damaged(b'xmp:CreateDate="2004-01-01T04:00Z" \x1c\x02\x37\0\x0820050101'))
def test_embedded_metadata(exif, packet):
    assert_sound(Metadata.gather(parse_exif(exif), {}).capture(ZONE))
    assert_sound(Metadata(xmp=packet, iptc=packet).capture(ZONE))


@pytest.mark.parametrize(
    ("name", "sidecar", "content"),
    [
        ("a.jpg", "a.jpg.json", TAKEOUT),
        ("a.jpg", "meta/a.json", '{"acc_data": {"samples": [[0.1, 0.9, 0.2]]}}'),
        ("00000399.JPG", "sensor.csv", REVUE + "RTC,2006,11,20,23,35,54\nCAM,00,00,09,00000399.JPG,T"),
        ("B00000000_21I4ZX_20131028_141522E.JPG", "image_table.txt", AUTOGRAPHER),
    ],
    ids=["takeout", "narrative", "sensecam", "autographer"],
)
@quick
@given(data=st.data())
def test_sidecars(tmp_path, name, sidecar, content, data):
    write(tmp_path / sidecar, data.draw(damaged(content.encode())))
    for capture in sidecar_captures(tmp_path / name, ZONE):
        assert_sound(capture)
    assert narrative_orientation(tmp_path / name) in (1, 3, 6, 8)


FILES = {kind: encode(scene(24, 16), kind, exif=EXIF) for kind in ("JPEG", "PNG", "TIFF", "WEBP")}
FILES |= {"DNG": dng(encode(scene())), "MP4": video(seconds=1)}


@pytest.mark.parametrize("kind", FILES)
@quick
@given(data=st.data())
def test_files(kind, data):
    with suppress(UnreadableMediaError):
        pixels = read_picture(data.draw(damaged(FILES[kind])), 16).pixels
        assert pixels.shape[2] == 3 and max(pixels.shape) <= 16
