"""Camera RAW files, seen through their embedded preview."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import IO

from PIL import Image
from PIL.ExifTags import Base

from memex.errors import UnreadableMediaError
from memex.media.embedded import Metadata, get_tag, parse_exif
from memex.media.pixels import Picture, check_size, from_samples
from memex.media.stills import OTHER_MEGAPIXELS, Still

_SENSOR_DATA = (32803, 34892)  # photometric interpretations: colour filter array, linear raw
_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)  # LibRaw's numbers in EXIF's
_CR3_HEADER_BYTES = 1 << 20


def tiff_is_raw(file: IO[bytes]) -> bool:
    """DNG, NEF, ARW and PEF files are TIFFs, whose first image is a thumbnail or sensor data."""
    tags = Image.Exif()
    with suppress(Exception):  # the TIFF decoder will name the damage
        tags.load_from_fp(file)
    file.seek(0)
    return (
        Base.DNGVersion in tags
        or (Base.Make in tags and Base.SubIFDs in tags)
        or get_tag(tags, Base.PhotometricInterpretation) in _SENSOR_DATA
    )


class Raw:
    def __init__(self, file: IO[bytes], mime: str) -> None:
        import rawpy  # here, because every TIFF brings this module in

        data = file.read()
        self._raw = rawpy.RawPy()
        try:
            self._raw.open_buffer(io.BytesIO(data))
        except rawpy.LibRawError as error:
            raise UnreadableMediaError("a RAW file that is damaged, or from an unknown camera") from error
        self._preview = None
        with suppress(rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
            self._preview = self._raw.extract_thumb().data
        sizes = self._raw.sizes
        self._size = (sizes.width, sizes.height)
        check_size(self._size, OTHER_MEGAPIXELS)
        self.orientation: int | None = _ORIENTATION_OF_FLIP[sizes.flip & 7]
        self.metadata = self._read_metadata(data, mime)

    def picture(self, longest_side: int, orientation: int) -> Picture:
        if isinstance(self._preview, bytes):
            samples = Still(io.BytesIO(self._preview), "image/jpeg").picture(longest_side, 1).pixels
        elif self._preview is not None:
            samples = self._preview
        else:
            samples = self._raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
        return from_samples(samples, self._size, longest_side, orientation)

    def _read_metadata(self, data: bytes, mime: str) -> Metadata:
        if mime == "image/x-canon-cr3":  # each directory is a small TIFF in a box of its own
            head = data[:_CR3_HEADER_BYTES]
            main, exif, gps = (parse_exif(head.partition(box)[2]) for box in (b"CMT1", b"CMT2", b"CMT4"))
            return replace(Metadata.gather(main, {}), exif=exif, gps=gps)
        if mime == "image/x-fuji-raf" and isinstance(self._preview, bytes):
            return Still(io.BytesIO(self._preview), "image/jpeg").metadata
        magic = b"II*\0" if data.startswith(b"II") else b"MM\0*"  # ORF and RW2 differ from TIFF only here
        return Metadata.gather(parse_exif(magic + data[4:]), {})
