"""The time and position stored inside a still photo."""

import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from memex.media.capture import Capture, capture_at, first_known, parse_offset, with_position
from memex.media.stamps import build_moment, read_stamp
from memex.media.xmp import xmp_moment, xmp_position

Tags = Mapping[int, Any]

# Reconyx trail cameras keep the time only in their maker note. For each family: how the note starts,
# where the time is, and the places of year to second in it. From ExifTool's Reconyx.pm.
_RECONYX = (
    (b"\x01\xf1", struct.Struct("<22x6H"), (5, 3, 4, 2, 1, 0)),
    (b"RECONYXUF\0", struct.Struct("<59x5BH"), (5, 4, 3, 2, 1, 0)),
    (b"RECONYXH2\0", struct.Struct("<62x6H"), (5, 4, 3, 2, 1, 0)),
)


@dataclass(frozen=True)
class Metadata:
    main: Tags = field(default_factory=dict)
    exif: Tags = field(default_factory=dict)
    gps: Tags = field(default_factory=dict)
    xmp: bytes = b""
    iptc: bytes = b""
    png_time: str = ""

    @classmethod
    def gather(cls, exif: Image.Exif, info: Mapping[Any, Any]) -> Metadata:
        """From a file's EXIF and what Pillow calls its `info`."""
        xmp = info.get("xmp") or get_tag(exif, Base.XMLPacket)
        iptc = info.get("photoshop", {}).get(0x0404) or get_tag(exif, Base.IPTCNAA)
        return cls(
            exif,
            _directory(exif, IFD.Exif),
            _directory(exif, IFD.GPSInfo),
            xmp if isinstance(xmp, bytes) else b"",
            iptc if isinstance(iptc, bytes) else b"",
            info.get("Creation Time", ""),
        )

    def capture(self, zone: tzinfo | None) -> Capture:
        return first_known(self._captures(zone))

    def _captures(self, zone: tzinfo | None) -> Iterator[Capture]:
        original = self._exif_moment(Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal)
        latitude = self._gps_degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef)
        longitude = self._gps_degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef)
        yield with_position(capture_at(original, "exif", zone), latitude, longitude)
        yield with_position(Capture(), *xmp_position(self.xmp))
        if original is None:
            tags = (Base.DateTimeDigitized, Base.SubsecTimeDigitized, Base.OffsetTimeDigitized)
            yield capture_at(self._exif_moment(*tags), "exif-digitized", zone)
            xmp, iptc = xmp_moment(self.xmp), self._iptc_moment()
            if xmp and iptc and xmp.replace(microsecond=0) == iptc.replace(tzinfo=None):
                xmp = xmp.replace(tzinfo=iptc.tzinfo)  # one has the sub-seconds, the other the offset
            yield capture_at(xmp, "xmp", zone)
            yield capture_at(iptc, "iptc", zone)
            yield capture_at(read_stamp(self.png_time), "png", zone)
            yield capture_at(self._reconyx_moment(), "maker-note")

    def _exif_moment(self, date_tag: int, fraction_tag: int, offset_tag: int) -> datetime | None:
        moment = read_stamp(_text(self.exif, date_tag) or _text(self.main, date_tag))
        if moment is None:
            return None
        if fraction := re.match(r"[0-9]{1,6}", _text(self.exif, fraction_tag)):
            moment = moment.replace(microsecond=int(fraction[0].ljust(6, "0")))
        return moment.replace(tzinfo=parse_offset(_text(self.exif, offset_tag)) or moment.tzinfo)

    def _gps_degrees(self, value_tag: int, side_tag: int) -> float | None:
        value = get_tag(self.gps, value_tag)
        try:
            degrees, *finer = map(float, value if isinstance(value, tuple) else [value])
        except TypeError, ValueError, ZeroDivisionError:
            return None
        # Unused seconds are sometimes written as 0/0, which reads as NaN.
        degrees += sum(part / per for part, per in zip(finer, (60, 3600), strict=False) if part > 0)
        return -abs(degrees) if _text(self.gps, side_tag)[:1].upper() in ("S", "W") else degrees

    def _iptc_moment(self) -> datetime | None:
        # Record 2 has the date and time of creation in data sets 55 and 60, of digitising in 62 and 63.
        found = re.findall(rb"\x1c\x02([\x37\x3c\x3e\x3f])\0[\x06-\x0b]([-+\d]+)", self.iptc)
        values = {ord(number): value.decode() for number, value in found}
        stamps = (f"{values.get(date, '')} {values.get(time, '')}" for date, time in ((55, 60), (62, 63)))
        return next(filter(None, map(read_stamp, stamps)), None)

    def _reconyx_moment(self) -> datetime | None:
        note = get_tag(self.exif, Base.MakerNote)
        for signature, layout, order in _RECONYX:
            if isinstance(note, bytes) and note.startswith(signature) and len(note) >= layout.size:
                fields = layout.unpack_from(note)
                return build_moment(*(fields[place] for place in order))
        return None


def parse_exif(block: bytes) -> Image.Exif:
    exif = Image.Exif()
    with suppress(Exception):
        exif.load(block)
    return exif


def get_tag(tags: Tags, tag: int) -> Any:
    """Pillow parses a tag when it is asked for, and fails in many ways. That must not cost the photo."""
    with suppress(Exception):
        return tags.get(tag)
    return None


def _directory(exif: Image.Exif, tag: int) -> Tags:
    with suppress(Exception):
        return exif.get_ifd(tag)
    return {}


def _text(tags: Tags, tag: int) -> str:
    value = get_tag(tags, tag)
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    return value.partition("\0")[0].strip() if isinstance(value, str) else ""
