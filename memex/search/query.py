"""What is asked: a picture or a part of one, words, and examples."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from memex.arrays import Pixels
from memex.catalog.frames import WHOLE_FRAMES, FrameRow, rows_by_id
from memex.catalog.schema import recordings
from memex.core import Core
from memex.errors import InputError, UnreadableMediaError
from memex.media.pictures import ImageSource, read_picture
from memex.options import Box
from memex.results import Frame
from memex.vision.encoder import LONGEST_SIDE
from memex.vision.features import crop

type Example = ImageSource | Frame | int

MOST_EXAMPLES = 20
_LONGEST_TEXT = 10_000
_LARGEST_READ, _SMALLEST_REGION = 4096, 4
_LARGEST_HASHED = 2**26


@dataclass(frozen=True)
class Subject:
    core: Core
    source: ImageSource | int
    region: Box | None = None

    @classmethod
    def read(cls, core: Core, source: Example, region: str | Sequence[float] | None = None) -> Self:
        if isinstance(source, Frame | np.integer):
            source = source.id if isinstance(source, Frame) else int(source)
        subject = cls(core, source, None if region is None else Box.parse(region))
        # A bad picture or id is refused here, whatever the library holds.
        _ = subject.frame if subject.is_frame else subject.pixels
        if subject.region and min(subject.pixels.shape[:2]) < _SMALLEST_REGION:
            raise InputError(f"The region is under {_SMALLEST_REGION} pixels across. Choose a larger one.")
        return subject

    @property
    def is_frame(self) -> bool:
        return isinstance(self.source, int)

    def picture(self, longest_side: int) -> Pixels:
        """The whole picture, whatever the region."""
        if isinstance(self.source, int):
            assert self.frame is not None
            return self.core.picture(self.frame, longest_side)
        try:
            return read_picture(self.source, longest_side).pixels
        except UnreadableMediaError as error:
            name = self.source if isinstance(self.source, str | os.PathLike) else "the image"
            raise UnreadableMediaError(f"Cannot read {name}: {error}.") from error

    @cached_property
    def pixels(self) -> Pixels:
        """The region, or the whole picture, at about the size that frames are encoded at."""
        if self.region is None:
            return self.picture(LONGEST_SIDE)
        left, top, right, bottom = self.region
        side = min(_LARGEST_READ, round(LONGEST_SIDE / max(right - left, bottom - top)))
        return crop(self.picture(side), self.region)

    @cached_property
    def frame(self) -> FrameRow | None:
        """The frame that this picture is, if the library holds it."""
        with self.core.store.database.reading() as connection:
            if isinstance(self.source, int):
                return rows_by_id(connection, [self.source])[0]
            content = self.source
            if isinstance(content, str | os.PathLike):
                path = Path(content).expanduser()
                content = path.read_bytes() if path.stat().st_size < _LARGEST_HASHED else b""
            if not isinstance(content, bytes):
                return None
            same = WHOLE_FRAMES.where(recordings.c.digest == hashlib.sha256(content).digest())
            return connection.execute(same.limit(1)).first()


@dataclass(frozen=True)
class Query:
    subject: Subject | None = None
    text: str | None = None
    more: tuple[int, ...] = ()
    fewer: tuple[int, ...] = ()
    following: Subject | None = None
    following_text: str | None = None
    within: timedelta = timedelta(hours=1)

    def __post_init__(self) -> None:
        if self.subject is None and not (self.text or "").strip() and not self.more:
            raise InputError("Give an image, some text, or frames to find more like.")
        if max(len(self.text or ""), len(self.following_text or "")) > _LONGEST_TEXT:
            raise InputError(f"The text is longer than {_LONGEST_TEXT:,} characters.")
        if len(self.more) + len(self.fewer) > MOST_EXAMPLES:
            raise InputError(f"Give at most {MOST_EXAMPLES} frames as examples.")
        if both := set(self.more) & set(self.fewer):
            raise InputError(f"Frame {min(both)} cannot be an example of both more and fewer.")
