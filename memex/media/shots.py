"""A file as ingest sees it: one shot for a photo, many for a video, each with its time and place."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from memex.errors import InputError
from memex.media.capture import Capture, capture_at, first_known, parse_zone
from memex.media.opening import Photo, open_media, upright_picture
from memex.media.path_times import capture_from_path
from memex.media.pixels import Picture
from memex.media.sidecars import sidecar_captures
from memex.media.stamps import from_unix

if TYPE_CHECKING:
    from memex.media.video import Video


@dataclass(frozen=True)
class Shot:
    picture: Picture
    capture: Capture
    position: float  # seconds into the video; 0.0 for a photo


@dataclass(frozen=True)
class ReadOptions:
    longest_side: int = 800
    timezone: str | None = None  # for sources that give only UTC
    video_interval: float = 10.0  # seconds
    use_file_time: bool = False  # as a last resort

    def __post_init__(self) -> None:
        if self.longest_side < 1:
            raise InputError(f"the longest side must be at least 1, not {self.longest_side}")
        if not 0 < self.video_interval < math.inf:
            raise InputError(f"the video interval must be more than 0 seconds, not {self.video_interval}")
        if self.timezone:
            parse_zone(self.timezone)


def read_shots(path: Path, options: ReadOptions, data: bytes | None = None) -> Iterator[Shot]:
    """Decode as the shots are asked for. `data` is the file's content, if the caller has read it."""
    with open_media(path if data is None else data) as media:
        capture = _capture(media, path, options)
        if isinstance(media, Photo):
            yield Shot(upright_picture(media, path, options.longest_side), capture, 0.0)
            return
        for position, picture in media.pictures(options.longest_side, options.video_interval):
            taken_at = capture.taken_at and capture.taken_at + timedelta(seconds=position)
            yield Shot(picture, replace(capture, taken_at=taken_at), position)


def read_capture(path: Path, options: ReadOptions) -> Capture:
    """The first shot's capture, without decoding any pixels."""
    with open_media(path) as media:
        return _capture(media, path, options)


def _capture(media: Photo | Video, path: Path, options: ReadOptions) -> Capture:
    zone = parse_zone(options.timezone) if options.timezone else None
    path = path.absolute()  # its folders may hold the date, or a camera's log
    sidecar = first_known(sidecar_captures(path, zone))
    embedded = media.metadata.capture(zone) if isinstance(media, Photo) else media.capture(zone)
    if _same_instant(sidecar, embedded) and sidecar.time_source == "takeout":
        # Takeout knows only UTC. The camera agrees with it, and also knows the local time.
        sidecar = replace(sidecar, taken_at=embedded.taken_at, utc_offset=embedded.utc_offset)
    capture = first_known([sidecar, embedded])
    if capture.taken_at is None:
        capture = first_known([capture, capture_from_path(path, zone)])
    if capture.taken_at is None and options.use_file_time:
        modified = from_unix(path.stat().st_mtime)
        capture = first_known([capture, capture_at(modified and modified.astimezone(zone), "file")])
    return capture


def _same_instant(first: Capture, second: Capture) -> bool:
    return _utc_second(first) is not None and _utc_second(first) == _utc_second(second)


def _utc_second(capture: Capture) -> datetime | None:
    if capture.taken_at is None or capture.utc_offset is None:
        return None
    return capture.taken_at.replace(microsecond=0) - timedelta(minutes=capture.utc_offset)
