"""The photo formats that Pillow decodes."""

import importlib
import struct
import warnings
from contextlib import suppress
from typing import IO

from PIL import Image, ImageFile, PngImagePlugin
from PIL.ExifTags import Base

from memex.errors import UnreadableMediaError
from memex.media.embedded import Metadata, get_tag
from memex.media.pixels import Picture, check_size, from_image

PHONE_MEGAPIXELS = 270  # JPEG and HEIC, which 200 MP phones write
OTHER_MEGAPIXELS = 160

# Pillow's own cap refuses those photos, and can only be raised for the whole process.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, PHONE_MEGAPIXELS * 1_000_000)

# Pillow's plugins are called directly: `Image.open` would hide why a file fails to open, and would
# parse the further frames of MPO and Ultra HDR files.
PLUGINS = {
    "image/jpeg": "Jpeg",
    "image/png": "Png",
    "image/webp": "WebP",
    "image/avif": "Avif",
    "image/tiff": "Tiff",
    "image/gif": "Gif",
    "image/bmp": "Bmp",
}
_SMALLEST_SHARE = 0.78  # of the side asked for: a little less is better than decoding twice as much

# Damaged EXIF is common and harmless, and Pillow would report it on standard error.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")


class Still:
    def __init__(self, file: IO[bytes], mime: str) -> None:
        name = PLUGINS[mime]
        plugin = importlib.import_module(f"PIL.{name}ImagePlugin")
        megapixels = PHONE_MEGAPIXELS if mime == "image/jpeg" else OTHER_MEGAPIXELS
        try:
            self._image: ImageFile.ImageFile = getattr(plugin, f"{name}ImageFile")(file)
        except Image.DecompressionBombError as error:
            raise UnreadableMediaError(f"the picture is past the limit of {megapixels} megapixels") from error
        self._size = self._image.size
        check_size(self._size, megapixels)
        if mime == "image/png":
            _read_trailing_chunks(file, self._image)
        exif = exif_of(self._image)
        self.metadata = Metadata.gather(exif, self._image.info)
        self.orientation = 1 if mime == "image/tiff" else orientation_of(exif)  # Pillow turns TIFFs itself

    def picture(self, longest_side: int, orientation: int) -> Picture:
        # A JPEG decodes at a half, a quarter or an eighth of its size; other formats ignore this.
        scale = max(1, int(max(self._size) / (_SMALLEST_SHARE * longest_side)))
        self._image.draft(None, (max(1, self._size[0] // scale), max(1, self._size[1] // scale)))
        self._image.load()
        return from_image(self._image, self._size, longest_side, orientation)


def exif_of(image: Image.Image) -> Image.Exif:
    with suppress(Exception):
        return Image.Image.getexif(image)  # PNG's own method would decode the pixels
    return Image.Exif()


def orientation_of(exif: Image.Exif) -> int | None:
    orientation = get_tag(exif, Base.Orientation)
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else None


def _read_trailing_chunks(file: IO[bytes], image: Image.Image) -> None:
    """A PNG may keep its metadata after its pixels. Step over them to reach it."""
    file.seek(8)
    stream = PngImagePlugin.PngStream(file)
    kind = b""
    with suppress(OSError, SyntaxError, ValueError, struct.error):  # decoding will name the damage
        while kind != b"IEND":
            kind, start, length = stream.read()
            if kind in (b"eXIf", b"tEXt", b"zTXt", b"iTXt"):
                stream.call(kind, start, length)
            file.seek(start + length + 4)
    image.info.update(stream.im_info)
