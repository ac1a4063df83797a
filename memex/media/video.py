"""Videos, as frames at an interval."""

import io
import math
import re
from collections.abc import Iterator, Mapping
from datetime import tzinfo
from itertools import chain
from typing import IO

import av

from memex.errors import UnreadableMediaError
from memex.media.capture import Capture, capture_at, first_known, parse_offset, with_position
from memex.media.pixels import Picture, check_size, fit, from_samples
from memex.media.stamps import read_stamp

VIDEO_MEGAPIXELS = 70

# Naming the demuxer keeps FFmpeg from taking a file for a playlist, and opening what that lists.
_DEMUXERS = {
    "video/quicktime": "mov",
    "video/mp4": "mov",
    "video/webm": "matroska",
    "video/x-matroska": "matroska",
    "video/x-msvideo": "avi",
    "video/mp2t": "mpegts",
    "video/mpeg": "mpeg",
    "video/x-ms-wmv": "asf",
    "video/x-flv": "flv",
}
_ORIENTATION_OF_QUARTER_TURNS = (1, 8, 3, 6)  # counterclockwise
_WORTH_SEEKING = 2.0  # seconds; key frames are seldom much closer
_TOLERANCE = 0.001  # seconds; positions are rounded to this
_ISO_6709 = re.compile(r"([-+]\d\d?(?:\.\d+)?)([-+]\d{1,3}(?:\.\d+)?)(?!\d)")

_Frames = Iterator[tuple[float, av.VideoFrame]]


class Video:
    def __init__(self, file: IO[bytes], mime: str) -> None:
        if _DEMUXERS[mime] == "mov":
            _check_boxes_are_whole(file)
        self._origin = 0.0  # the first frame's time
        self._container = av.open(file, "r", format=_DEMUXERS[mime])

    def close(self) -> None:
        self._container.close()

    def capture(self, zone: tzinfo | None) -> Capture:
        return capture_from_tags({**self._stream().metadata, **self._container.metadata}, zone)

    def pictures(self, longest_side: int, interval: float) -> Iterator[tuple[float, Picture]]:
        """The first frame at or after each multiple of `interval`, with its seconds into the video."""
        frames = self._start()
        wanted, seeking_helps = 0.0, True
        while found := _first_from(frames, wanted):
            position, frame = found
            yield position, self._picture(frame, longest_side)
            wanted = (math.floor((position + 2 * _TOLERANCE) / interval) + 1) * interval
            if seeking_helps and wanted - position > _WORTH_SEEKING:
                landed, frames = self._seek(wanted)
                seeking_helps = landed > position - interval  # else each seek decodes the same again

    def picture_at(self, position: float, longest_side: int) -> Picture:
        frames = self._start()
        if position > _WORTH_SEEKING:
            _, frames = self._seek(position)
        found = _first_from(frames, position)
        if found is None:
            raise UnreadableMediaError(f"the video ends before {position:g} s")
        return self._picture(found[1], longest_side)

    def _stream(self) -> av.VideoStream:
        for stream in self._container.streams.video:
            if not stream.disposition & av.stream.Disposition.attached_pic:
                return stream
        raise UnreadableMediaError("the file has no video track")

    def _start(self) -> _Frames:
        codec = self._stream().codec_context
        if codec is None:
            raise UnreadableMediaError("the video's codec is not supported")
        check_size((codec.width or 1, codec.height or 1), VIDEO_MEGAPIXELS)
        codec.thread_count = 1  # ingest runs a process on every core already
        frames = self._decode()
        first = next(frames, None)
        if first is None:
            raise UnreadableMediaError("the video has no frame that can be decoded")
        self._origin = first[0]
        return self._timed(chain([first], frames))

    def _seek(self, position: float) -> tuple[float, _Frames]:
        """The frames from a key frame at or before `position`, and that frame's own position."""
        stream, margin = self._stream(), 0.0
        while True:
            seconds = self._origin + position - margin
            self._container.seek(int(seconds / (stream.time_base or 1)), stream=stream)
            frames = self._timed(self._decode())
            first = next(frames, None)
            if first and (first[0] <= position + _TOLERANCE or margin > position):
                return first[0], chain([first], frames)
            if margin > position:
                return position, frames
            margin = 2 * margin + 1  # a format with no index can land too late

    def _decode(self) -> _Frames:
        for packet in self._container.demux(self._stream()):
            try:
                frames = packet.decode()
            except av.InvalidDataError:  # a glitch costs its frames, not the recording
                continue
            yield from ((frame.time, frame) for frame in frames if frame.time is not None)

    def _timed(self, frames: _Frames) -> _Frames:
        return ((round(time - self._origin, 3), frame) for time, frame in frames)

    def _picture(self, frame: av.VideoFrame, longest_side: int) -> Picture:
        size = (round(frame.width * (self._stream().sample_aspect_ratio or 1)), frame.height)
        width, height = fit(size, longest_side)
        samples = frame.reformat(width, height, "rgb24", interpolation="AREA").to_ndarray()
        orientation = _ORIENTATION_OF_QUARTER_TURNS[round(frame.rotation / 90) % 4]
        return from_samples(samples, size, longest_side, orientation)


def capture_from_tags(tags: Mapping[str, str], zone: tzinfo | None) -> Capture:
    """Apple's creation date is a wall clock with its offset; the container's own is UTC."""
    tags = {key.lower(): value.partition(";")[0] for key, value in tags.items()}  # FFmpeg joins repeats
    zone = parse_offset(tags.get("com.samsung.android.utc_offset", "")) or zone
    stamps = (tags.get(key, "") for key in ("com.apple.quicktime.creationdate", "creation_time", "date"))
    capture = first_known(capture_at(read_stamp(stamp), "video", zone) for stamp in stamps)
    place = _ISO_6709.match(tags.get("com.apple.quicktime.location.iso6709") or tags.get("location", ""))
    return with_position(capture, float(place[1]), float(place[2])) if place else capture


def _first_from(frames: _Frames, position: float) -> tuple[float, av.VideoFrame] | None:
    return next((found for found in frames if found[0] >= position - _TOLERANCE), None)


def _check_boxes_are_whole(file: IO[bytes]) -> None:
    """FFmpeg plays half an MP4 without complaint, but a copy in progress has to wait."""
    end, start = file.seek(0, io.SEEK_END), 0
    while start + 8 <= end:
        file.seek(start)
        header = file.read(16)
        size = int.from_bytes(header[:4])
        if size == 1:
            size = int.from_bytes(header[8:])
        if size < 8:  # runs to the end of the file
            break
        start += size
        if start > end and header[4:8] in (b"mdat", b"moov"):
            raise UnreadableMediaError("the file is truncated")
    file.seek(0)
