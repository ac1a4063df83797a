import os
import sys
from datetime import datetime

import pytest
from PIL import Image

from memex.errors import InputError, UnreadableMediaError
from memex.media.capture import Capture
from memex.media.pictures import read_picture
from memex.media.shots import ReadOptions, read_capture, read_shots
from tests.media.files import dng, encode, scene, shows_scene, video, write


@pytest.mark.parametrize(
    ("kind", "codec", "key_interval"),
    [
        ("mp4", "libx264", 7),
        ("mp4", "libx264", 1000),
        ("matroska", "libx264", 7),
        ("webm", "libvpx", 7),
        ("mpegts", "libx264", 12),
        ("avi", "mpeg4", 7),
        ("asf", "wmv2", 7),
        ("flv", "flv", 7),
    ],
)
@pytest.mark.parametrize("interval", [1, 5])
def test_frames_come_at_the_interval_and_can_be_found_again(tmp_path, kind, codec, key_interval, interval):
    path = write(tmp_path / "VID_20240304_140000.mp4", video(kind, codec, key_interval=key_interval))
    shots = list(read_shots(path, ReadOptions(video_interval=interval)))
    assert [shot.position for shot in shots] == list(range(0, 12, interval))
    for shot in shots:
        assert shot.capture.taken_at == datetime(2024, 3, 4, 14, 0, int(shot.position))
        assert shot.picture.pixels.mean() == pytest.approx(20 * shot.position, abs=3)
        assert (read_picture(path, 800, position=shot.position).pixels == shot.picture.pixels).all()


def test_a_turned_video_is_upright():
    data = video(seconds=1, rotation=-90, image=scene().transpose(Image.Transpose.ROTATE_90))
    picture = read_picture(data, 48)
    assert (picture.width, picture.height, picture.pixels.shape) == (64, 96, (48, 32, 3))
    assert shows_scene(picture.pixels)


def test_apples_local_time_beats_the_containers_utc(tmp_path):
    tags = {
        "creation_time": "2019-07-24T08:25:57Z",
        "com.apple.quicktime.creationdate": "2019-07-24T11:25:40+0300",
        "com.apple.quicktime.location.ISO6709": "+32.0929-034.8620+028.516/",
    }
    capture = read_capture(write(tmp_path / "a.mov", video("mov", seconds=1, tags=tags)), ReadOptions())
    assert capture == Capture(datetime(2019, 7, 24, 11, 25, 40), 180, "video", 32.0929, -34.862)


@pytest.mark.parametrize(("zone", "hour", "offset"), [(None, 8, 0), ("Europe/Berlin", 10, 120)])
def test_the_containers_time_is_utc(tmp_path, zone, hour, offset):
    path = write(tmp_path / "a.mp4", video(seconds=1, tags={"creation_time": "2019-07-24T08:25:57Z"}))
    expected = Capture(datetime(2019, 7, 24, hour, 25, 57), offset, "video")
    assert read_capture(path, ReadOptions(timezone=zone)) == expected


def test_refusals():
    data = video()
    with pytest.raises(UnreadableMediaError, match="truncated"):
        read_picture(data[: data.index(b"moov") - 100], 800)
    with pytest.raises(UnreadableMediaError, match="ends before 60 s"):
        read_picture(data, 800, position=60)
    with pytest.raises(InputError, match="interval"):
        ReadOptions(video_interval=0)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8(tmp_path):
    for data in (encode(scene()), encode(scene(), "HEIF"), dng(encode(scene())), video(image=scene())):
        path = write(tmp_path / os.fsdecode(b"caf\xe9/\xff.jpg"), data)
        assert shows_scene(next(read_shots(path, ReadOptions())).picture.pixels)
