"""The costly half of ingest: from a file to everything that is stored of its frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memex.errors import UnreadableMediaError
from memex.media.capture import Capture
from memex.media.shots import ReadOptions, Shot, read_shots
from memex.vision.appearance import is_blank
from memex.vision.encoder import Encoder
from memex.vision.encoding import Encoding
from memex.vision.features import fit_within
from memex.vision.thumbnails import THUMBNAIL_SIDE, compress

# A file's frames are committed together, and wait in memory until then.
MOST_FRAMES_PER_FILE = 20_000


@dataclass(frozen=True)
class EncodedFrame:
    encoding: Encoding
    thumbnail: bytes
    blank: bool
    width: int
    height: int
    capture: Capture
    position: float


def encode_shot(shot: Shot, encoder: Encoder) -> EncodedFrame:
    picture = shot.picture
    small = fit_within(picture.pixels, THUMBNAIL_SIDE)
    blank = is_blank(small)
    encoding = encoder.encode(picture.pixels, corners=0) if blank else encoder.encode(picture.pixels)
    return EncodedFrame(
        encoding, compress(small), blank, picture.width, picture.height, shot.capture, shot.position
    )


def encode_file(
    path: Path, options: ReadOptions, encoder: Encoder, content: bytes | None = None
) -> Iterator[EncodedFrame]:
    for count, shot in enumerate(read_shots(path, options, content)):
        if count == MOST_FRAMES_PER_FILE:
            raise UnreadableMediaError(
                f"more than {MOST_FRAMES_PER_FILE:,} frames: choose a longer video interval"
            )
        yield encode_shot(shot, encoder)
