import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms
from PIL.ExifTags import Base

from memex.errors import InputError, UnreadableMediaError
from memex.media.kinds import looks_like_media, media_type
from memex.media.pictures import read_picture
from memex.media.shots import ReadOptions, read_capture, read_shots
from tests.media.files import dng, encode, exif_block, photo, scene, shows_scene, write

KINDS = {"JPEG": ".jpg", "PNG": ".png", "WEBP": ".webp", "AVIF": ".avif", "HEIF": ".heic"}
KINDS |= {"TIFF": ".tif", "GIF": ".gif", "BMP": ".bmp"}
Turn = Image.Transpose
# How a camera stores an upright scene under each orientation.
STORED = {2: Turn.FLIP_LEFT_RIGHT, 3: Turn.ROTATE_180, 4: Turn.FLIP_TOP_BOTTOM, 5: Turn.TRANSPOSE}
STORED |= {6: Turn.ROTATE_90, 7: Turn.TRANSVERSE, 8: Turn.ROTATE_270}
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize("kind", KINDS)
def test_formats_are_known_by_content(tmp_path, kind):
    data = encode(scene(), kind)
    picture = read_picture(write(tmp_path / "a.jpg", data), 48)
    assert (picture.width, picture.height, picture.pixels.shape) == (96, 64, (32, 48, 3))
    assert shows_scene(picture.pixels)
    assert picture.pixels.flags.c_contiguous and picture.pixels.flags.writeable
    assert media_type(data[:32])[1] == KINDS[kind]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_is_turned_once(kind, orientation):
    exif = exif_block({Base.Orientation: orientation})
    data = encode(scene().transpose(STORED[orientation]), kind, exif=exif)
    for source in [data] if kind == "HEIF" else [data, Image.open(io.BytesIO(data))]:
        picture = read_picture(source, 800)
        assert (picture.width, picture.height, picture.pixels.shape) == (96, 64, (64, 96, 3))
        assert shows_scene(picture.pixels)


@pytest.mark.parametrize(
    "data",
    [
        encode(scene(), progressive=True),
        encode(scene().convert("CMYK")),
        encode(scene(), "MPO", save_all=True, append_images=[scene().rotate(180)]),
        encode(scene(), "GIF", save_all=True, append_images=[scene().rotate(180)]),
        encode(scene(), icc_profile=b"damaged"),
        encode(scene().convert("CMYK"), icc_profile=SRGB),
        encode(scene(), exif=b"Exif\0\0II*\0\xff\xff\xff\xff"),
        encode(scene(), exif=b"Exif\0\0rubbish"),
    ],
    ids=["progressive", "cmyk", "mpo", "animation", "bad icc", "unfitting icc", "bad ifd", "bad exif"],
)
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_unusual_files_show_their_first_picture(data):
    assert shows_scene(read_picture(data, 800).pixels)


@pytest.mark.parametrize("kind", ["JPEG", "HEIF"])
def test_a_colour_profile_is_applied(kind):
    swapped = SRGB.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    stored = Image.merge("RGB", scene().split()[::-1])
    assert shows_scene(read_picture(encode(stored, kind, icc_profile=swapped), 800).pixels)


@pytest.mark.parametrize(("top", "kind"), [(65535, "PNG"), (65535, "TIFF"), (4095, "TIFF")])
def test_deep_grey_keeps_its_shades(top, kind):
    ramp = np.linspace(0, top, 256).astype(np.uint16)[None].repeat(4, axis=0)
    pixels = read_picture(encode(Image.fromarray(ramp), kind), 800).pixels
    assert np.abs(pixels[0, :, 1] - np.arange(256)).max() <= 1


@pytest.mark.parametrize(
    ("mode", "kind"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "GIF"), ("P", "PNG"), ("RGBA", "HEIF")]
)
def test_transparency_lies_on_white(mode, kind):
    image = Image.new("RGBA", (64, 64))
    image.paste((0, 0, 0, 255), (0, 0, 32, 64))
    pixels = read_picture(encode(image.convert(mode), kind), 16).pixels
    assert pixels[8, 2].max() < 5 and pixels[8, 13].min() > 250


def test_arrays_of_any_depth_and_layout():
    rgb = np.asarray(scene())
    opaque = np.asarray(scene().convert("RGBA"))
    strided = rgb[::2, ::2]
    for array in (rgb, rgb / 255, rgb.astype(np.uint16) * 257, rgb.astype(int), opaque / 255, strided):
        assert shows_scene(read_picture(array, 40).pixels, tolerance=0)
    for grey in (rgb[..., 0], rgb[..., :1]):
        assert (read_picture(grey, 800).pixels == rgb[..., :1]).all()


@pytest.mark.parametrize("source", [np.zeros(5), np.zeros((3, 9, 9)), np.zeros((0, 4)), np.eye(2) * 1j, 7])
def test_what_is_no_image_is_refused(source):
    with pytest.raises(InputError, match="image"):
        read_picture(source, 800)


@pytest.mark.parametrize(("width", "expected"), [(260, 65), (240, 80), (80, 80), (50, 50), (900, 80)])
def test_a_jpeg_may_fall_a_little_short_of_the_side_asked_for(width, expected):
    assert read_picture(encode(scene(width, 40)), 80).pixels.shape[1] == expected


@pytest.mark.parametrize("orientation", [1, *STORED])
def test_raw_gives_its_preview_and_time(tmp_path, orientation):
    stored = scene().transpose(STORED[orientation]).resize((96, 64)) if orientation > 1 else scene()
    [shot] = read_shots(write(tmp_path / "a.dng", dng(encode(stored), orientation)), ReadOptions())
    assert shows_scene(shot.picture.pixels)
    assert (shot.picture.width, shot.picture.height) == ((128, 192) if orientation > 4 else (192, 128))
    assert str(shot.capture.taken_at) == "2021-06-05 14:30:00"


def test_raw_with_no_preview_is_developed():
    pixels = read_picture(dng(), 48).pixels
    assert pixels.shape == (32, 48, 3) and pixels.mean() > 50


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_200_megapixels_take_little_memory(tmp_path):
    # One flat block, repeated between restart markers, saves encoding 200 MP.
    small = encode(Image.new("RGB", (16384, 16), (200, 40, 40)), restart_marker_rows=1)
    size, scan = small.index(b"\xff\xc0") + 5, small.index(b"\xff\xda") + 14
    rows = b"".join(small[scan:-2] + bytes([0xFF, 0xD0 + row % 8]) for row in range(768))
    header = small[:size] + struct.pack(">H", 12288) + small[size + 2 : scan]
    path = write(tmp_path / "big.jpg", header + rows[:-2] + b"\xff\xd9")
    script = (
        "import sys; from memex.media.pictures import read_picture; p = read_picture(sys.argv[1], 800);"
        "print(p.height, p.pixels[-1, -1, 0], open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    height, red, kilobytes = map(int, subprocess.check_output([sys.executable, "-c", script, path]).split())
    assert height == 12288 and abs(red - 200) < 5
    assert kilobytes < 300_000


@pytest.mark.parametrize("side", [13_000, 50_000])
def test_a_size_past_the_limit_is_refused_before_decoding(side):
    data = encode(scene(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(UnreadableMediaError, match="past the limit of 160 megapixels"):
        read_picture(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:], 800)


@pytest.mark.parametrize("kind", KINDS)
def test_half_a_file_is_refused(kind):
    data = encode(Image.effect_noise((96, 64), 60).convert("RGB"), kind)
    with pytest.raises(UnreadableMediaError, match=r"truncated|incomplete"):
        read_picture(data[: len(data) // 2], 48)


def test_each_failure_has_a_plain_reason(tmp_path):
    (tmp_path / "link.jpg").symlink_to(tmp_path / "gone.jpg")
    os.mkfifo(tmp_path / "pipe.jpg")
    os.truncate(photo(tmp_path / "huge.jpg"), 1_000_000_001)
    for path, reason in [
        (write(tmp_path / "empty.jpg", b""), "empty file"),
        (write(tmp_path / "text.jpg", "BMW for sale, free to collect"), "not an image"),
        (write(tmp_path / "a.orf", b"IIRO" + bytes(100)), "RAW file that is damaged"),
        (tmp_path / "link.jpg", "no such file"),
        (tmp_path / "pipe.jpg", "not a regular file"),
        (tmp_path / "huge.jpg", "limit of 1000 MB"),
        (tmp_path, "a folder"),
    ]:
        with pytest.raises(UnreadableMediaError, match=reason):
            list(read_shots(path, ReadOptions()))
        with pytest.raises(UnreadableMediaError, match=reason):
            read_capture(path, ReadOptions())


def test_bytes_already_read_are_not_read_again(tmp_path):
    [shot] = read_shots(tmp_path / "20240304_140000.jpg", ReadOptions(), encode(scene()))
    assert shows_scene(shot.picture.pixels) and shot.capture.taken_at.hour == 14


def test_names_that_look_like_media():
    assert all(map(looks_like_media, ["a.JPG", "b.c.HeIc", "d.Mov", "e.nef"]))
    assert not any(map(looks_like_media, ["jpg", "a.jpg.json", "Thumbs.db", "a.ts"]))


def test_heavy_libraries_load_only_when_needed(tmp_path):
    script = """import sys
import memex.media.capture, memex.media.kinds, memex.media.typed_dates, memex.media.time_table
print(sorted({"numpy", "PIL", "cv2"} & set(sys.modules)))
import memex.media.shots, memex.media.pictures
memex.media.pictures.read_picture(sys.argv[1], 800)
print(sorted({"av", "pillow_heif", "rawpy"} & set(sys.modules)))"""
    output = subprocess.check_output([sys.executable, "-c", script, photo(tmp_path / "a.jpg")], text=True)
    assert output.split() == ["[]", "[]"]
