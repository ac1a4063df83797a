"""Small photos, RAW files and videos for tests."""

import io
import struct

import av
import numpy as np
import pillow_heif
from PIL import Image
from PIL.ExifTags import IFD

QUADRANTS = np.array([[[220, 30, 30], [30, 200, 40]], [[30, 40, 210], [230, 220, 40]]], dtype=np.uint8)


def scene(width=96, height=64):
    """Four colours, so that every turn and mirror image looks different."""
    return Image.fromarray(QUADRANTS).resize((width, height), Image.Resampling.NEAREST)


def shows_scene(pixels, tolerance=12):
    height, width = pixels.shape[:2]
    centres = pixels[np.ix_([height // 4, 3 * height // 4], [width // 4, 3 * width // 4])]
    return np.abs(centres.astype(int) - QUADRANTS).max() <= tolerance


def encode(image, kind="JPEG", **options):
    buffer = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(buffer, **options)
    else:
        image.save(buffer, kind, **options)
    return buffer.getvalue()


def exif_block(main=(), exif=(), gps=()):
    block = Image.Exif()
    block.update(main)
    for directory, tags in ((IFD.Exif, exif), (IFD.GPSInfo, gps)):
        if tags:
            block[directory] = dict(tags)
    return block.tobytes()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def photo(path, **tags):
    return write(path, encode(scene(), exif=exif_block(**tags) if tags else b""))


def dng(preview=None, orientation=1, taken="2021:06:05 14:30:00"):
    """A DNG of 192 x 128 grey sensor values, with a JPEG preview of 96 x 64 if one is given."""
    body = bytearray(8)

    def append(content):
        start = len(body)
        body.extend(content + bytes(len(content) % 2))
        return start

    def directory(tags):
        entries = b""
        for tag, value in sorted(tags.items()):
            if isinstance(value, str):
                kind, count, packed = 2, len(value) + 1, value.encode() + b"\0"
            elif isinstance(value, bytes):
                kind, count, packed = 1, len(value), value
            elif isinstance(value, tuple):
                kind, count, packed = 3, len(value), struct.pack(f"<{len(value)}H", *value)
            else:
                kind, count, packed = 4, 1, struct.pack("<I", value)
            inline = packed if len(packed) <= 4 else struct.pack("<I", append(packed))
            entries += struct.pack("<HHI4s", tag, kind, count, inline)
        return append(struct.pack("<H", len(tags)) + entries + bytes(4))

    values = np.full((128, 192), 20_000, "<u2").tobytes()
    tags = {254: 0, 256: 192, 257: 128, 258: (16,), 259: (1,), 262: (32803,), 273: append(values)}
    tags |= {277: (1,), 278: 128, 279: len(values), 33421: (2, 2), 33422: b"\0\1\1\2"}
    if preview:
        tags = {254: 1, 256: 96, 257: 64, 258: (8, 8, 8), 259: (7,), 262: (6,), 330: directory(tags)}
        tags |= {273: append(preview), 277: (3,), 278: 64, 279: len(preview)}
    tags |= {271: "Maker", 272: "Model", 274: (orientation,), 50706: b"\1\4\0\0"}
    first = directory(tags | {34665: directory({36867: taken})})
    body[:8] = b"II*\0" + struct.pack("<I", first)
    return bytes(body)


def video(kind="mp4", codec="libx264", seconds=12, key_interval=10, tags=(), rotation=0, image=None):
    """Five frames a second; with no `image`, each is grey at 20 times its second."""
    buffer = io.BytesIO()
    options = {"movflags": "use_metadata_tags"} if kind in ("mp4", "mov") else {}
    with av.open(buffer, "w", format=kind, options=options) as container:
        container.metadata.update(dict(tags))
        stream = container.add_stream(codec, rate=5, width=96, height=64)
        stream.codec_context.gop_size = key_interval
        if rotation:
            stream.set_display_rotation(rotation)
        for number in range(5 * seconds):
            frame = av.VideoFrame.from_image(image or Image.new("RGB", (96, 64), (4 * number,) * 3))
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return buffer.getvalue()
