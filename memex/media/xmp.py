"""The few XMP properties that tell time and place.

They are found by pattern: packets in real files are often cut short or not well-formed, and an
editor's history can make them too long to parse for every photo.
"""

import re
from datetime import datetime

from memex.media.stamps import read_degrees, read_stamp

# The best first. ModifyDate and MetadataDate are times of editing.
_DATES = (b"DateTimeOriginal", b"DateCreated", b"CreateDate", b"DateTimeDigitized")
_PROPERTIES = {
    name: re.compile(rb":%s(?:\s*=\s*[\"']|(?:\s[^<>]{,200})?>)([^\"'<]{1,200})" % name)
    for name in (*_DATES, b"GPSLatitude", b"GPSLongitude")
}


def xmp_moment(packet: bytes) -> datetime | None:
    return next(filter(None, (read_stamp(_property(packet, name)) for name in _DATES)), None)


def xmp_position(packet: bytes) -> tuple[float | None, float | None]:
    # XMP puts commas between degrees, minutes and seconds: 53,20.988N.
    latitude, longitude = (_property(packet, name) for name in (b"GPSLatitude", b"GPSLongitude"))
    return read_degrees(latitude.replace(",", " ")), read_degrees(longitude.replace(",", " "))


def _property(packet: bytes, name: bytes) -> str:
    match = _PROPERTIES[name].search(packet)
    return match[1].decode("latin-1") if match else ""
