from datetime import datetime

import pytest

from memex import InputError
from tests.ingest.photos import scene, shoot, touch
from tests.media.files import video, write
from tests.scenes import save


def clocks(library):
    return {f.id: f"{f.taken_at:%H:%M}{f.utc_offset or ''}" for f in library.frames() if f.taken_at}


@pytest.fixture
def trip(library, photos):
    """Two frames on a clock of unknown zone, one in UTC from another camera, and one undated."""
    shoot(photos / "camera", 0, 1)
    save(scene(2), photos / "phone", name="PXL_20240304_093000000.jpg")
    save(scene(3), photos / "phone", name="undated.jpg")
    library.ingest(photos)
    assert clocks(library) == {1: "09:00", 2: "10:00", 3: "09:30+00:00"}
    return library


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--shift", "-1h30m"], ["07:30", "08:30", "08:00+00:00"]),
        (["--timezone", "Asia/Tokyo"], ["09:00+09:00", "10:00+09:00", "18:30+09:00"]),
        (["--clock-zone", "+01:00"], ["09:00+01:00", "10:00+01:00", "09:30+01:00"]),
        (
            ["--clock-zone", "Europe/Berlin", "--timezone", "-05:00"],
            ["03:00-05:00", "04:00-05:00", "03:30-05:00"],
        ),
    ],
)
def test_a_clock_is_corrected_and_that_is_undone(trip, memex, options, expected):
    before = list(trip.frames())
    assert memex("times", "correct", 1, 2, 3, 4, *options, "--dry-run", "--json").lines[0]["frames"] == 3
    assert list(trip.frames()) == before
    done = memex("times", "correct", "--after", "2024", *options, "--json").lines
    assert clocks(trip) == dict(enumerate(expected, 1))
    assert trip.frame(1).time_source == "correction"
    assert memex("times", "list", "--json").lines == done == memex("times", "undo", "--json").lines
    assert (list(trip.frames()), trip.corrections()) == (before, [])


def test_one_cameras_correction_reorders_frames_and_outlasts_ingest(trip, photos):
    save(scene(4), photos / "camera 2", 5)
    trip.ingest(photos)
    trip.correct_times(folder=photos / "camera", shift="2h")
    touch(trip.frame(1).path)
    trip.ingest(photos, reread_times=True)
    assert list(clocks(trip).items()) == [(5, "09:05"), (3, "09:30+00:00"), (1, "11:00"), (2, "12:00")]


def test_overlapping_corrections_are_undone_last_first(trip):
    for ids in ([1], [1, 2], [3]):
        trip.correct_times(ids, shift="1h")
    with pytest.raises(InputError, match="Correction 2 changed"):
        trip.undo_correction(1)
    trip.undo_correction(2)
    trip.undo_correction(1)
    assert clocks(trip) == {1: "09:00", 2: "10:00", 3: "10:30+00:00"}


def test_a_mistake_changes_nothing(trip, memex):
    for arguments in [
        ["correct", "--shift", "1h"],
        ["correct", 1],
        ["correct", 1, "--shift", "soon"],
        ["correct", 1, "--shift", "10000 weeks"],
        ["correct", 1, "--timezone", "Mars"],
        ["undo"],
        ["undo", 10**30],
    ]:
        assert (memex("times", *arguments).code, trip.corrections()) == (2, []), arguments


@pytest.mark.parametrize(
    "written",
    ["{photos}/a/zoë.jpg", "a/zoë.jpg", "./a/zoë.jpg", "A\\ZOË.JPG", "D:\\old\\a\\zoe\u0308.jpg", "a/zoë"],
)
def test_a_table_finds_its_file_however_the_path_is_written(library, photos, memex, written):
    for number, folder in enumerate("ab"):
        save(scene(number), photos / folder, name="zoë.jpg")
    library.ingest(photos)
    rows = f"{written.format(photos=photos)};4 March 1998 10:00;48,1;11,5;Lunch\nc/zoë.jpg;1999-01-01;;;"
    table = write(photos / "times.csv", f"File;Time;Lat;Lon;Note\n{rows}")
    [done] = memex("times", "import", table, "--json").lines
    assert (done["frames"], done["unmatched"]) == (1, ["c/zoë.jpg"])
    frame = library.frame(1)
    assert (frame.taken_at, frame.time_source) == (datetime(1998, 3, 4, 10), "table")
    assert (frame.latitude, frame.longitude, frame.note) == (48.1, 11.5, "Lunch")
    assert library.import_times(table).frames == 0
    library.undo_correction()
    assert [(frame.taken_at, frame.latitude, frame.note) for frame in library.frames()] == [(None,) * 3] * 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a/x.jpg,2020-01-01\nx.jpg,2020-01-01", "line 3: x.jpg could be"),
        ("a/x.jpg,2020-01-01\na/x.jpg,2021-01-01", "lines 2 and 3"),
        ("y.jpg,2020-01-01", "none of the table's files"),
    ],
)
def test_an_unclear_table_is_refused_whole(library, photos, rows, message):
    library.ingest(save(scene(number), photos / folder, name="x.jpg") for number, folder in enumerate("ab"))
    with pytest.raises(InputError, match=message):
        library.import_times(f"path,time\n{rows}".encode())
    assert clocks(library) == {}


def test_a_table_dates_a_videos_frames_from_its_start_and_keeps_what_it_leaves_empty(library, photos):
    library.ingest(write(photos / "clip.mp4", video()))
    library.import_times(b"path,time\nclip.mp4,2020-01-01 10:00")
    library.import_times(b"path,time,note\nclip.mp4,,Party")
    assert [(frame.taken_at.second, frame.note) for frame in library.frames()] == [
        (0, "Party"),
        (10, "Party"),
    ]
