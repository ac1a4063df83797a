"""Which files are photos or videos: a guess by name for scans, and the answer by content."""

import re

HEAD_BYTES = 512  # how much of a file `media_type` needs

_STILLS = "jpg jpeg jpe jfif mpo png apng webp heic heif hif avif tif tiff gif bmp"
_RAWS = "dng cr2 cr3 nef nrw arw sr2 orf rw2 rwl raf pef srw 3fr erf"
_VIDEOS = "mp4 m4v mov qt 3gp 3g2 mkv webm avi mts m2ts mpg mpeg wmv flv"
_SUFFIXES = frozenset(f"{_STILLS} {_RAWS} {_VIDEOS}".split())

# The first match wins, so a family's special members come before it.
_SIGNATURES = [
    (re.compile(pattern, re.DOTALL), (mime, suffix))
    for pattern, mime, suffix in [
        (rb"\xff\xd8\xff", "image/jpeg", ".jpg"),
        (rb"\x89PNG\r\n\x1a\n", "image/png", ".png"),
        (rb"RIFF....WEBP", "image/webp", ".webp"),
        (rb"GIF8[79]a", "image/gif", ".gif"),
        (rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", "image/bmp", ".bmp"),
        (rb"II\*\0....CR\x02", "image/x-canon-cr2", ".cr2"),
        (rb"II[*+]\0|MM\0[*+]", "image/tiff", ".tif"),  # also DNG, NEF, ARW and PEF
        (rb"IIR[OS]|MMOR", "image/x-olympus-orf", ".orf"),
        (rb"IIU\0", "image/x-panasonic-rw2", ".rw2"),
        (rb"FUJIFILMCCD-RAW", "image/x-fuji-raf", ".raf"),
        (rb"....ftypcrx ", "image/x-canon-cr3", ".cr3"),
        (rb"....ftyp(?:(?:mif1|msf1)(?:....){1,6})?avi[fs]", "image/avif", ".avif"),
        (rb"....ftyp(?:hei[cxms]|hev[cxms]|mif1|msf1)", "image/heic", ".heic"),
        (rb"....(?:ftypqt  |moov)|\0...(?:mdat|wide|pnot)", "video/quicktime", ".mov"),
        (rb"....ftyp(?!M4[ABP] )", "video/mp4", ".mp4"),
        (rb"\x1a\x45\xdf\xa3.{,40}webm", "video/webm", ".webm"),
        (rb"\x1a\x45\xdf\xa3", "video/x-matroska", ".mkv"),
        (rb"RIFF....AVI ", "video/x-msvideo", ".avi"),
        (rb"G[\0\x40].{186}G.{187}G|....G[\0\x40].{190}G.{191}G", "video/mp2t", ".mts"),
        (rb"\0\0\x01\xba", "video/mpeg", ".mpg"),
        (rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11", "video/x-ms-wmv", ".wmv"),
        (rb"FLV\x01", "video/x-flv", ".flv"),
    ]
]


def looks_like_media(name: str) -> bool:
    _, dot, suffix = name.rpartition(".")
    return bool(dot) and suffix.lower() in _SUFFIXES


def media_type(head: bytes) -> tuple[str, str] | None:
    """The MIME type and customary suffix of a file that starts with `head`."""
    return next((kind for signature, kind in _SIGNATURES if signature.match(head)), None)
