"""The query picture as the encoder sees it. Each part is made only if a search needs it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memex.arrays import Bits, Floats, Pixels
from memex.catalog.times import UNDATED
from memex.options import Box
from memex.search.gallery import Gallery
from memex.search.query import Subject
from memex.vision.appearance import chroma, is_blank
from memex.vision.corners import find_corners
from memex.vision.encoder import LONGEST_SIDE
from memex.vision.encoding import Encoding
from memex.vision.features import Features, crop, fit_within
from memex.vision.matching import best_matches
from memex.vision.signatures import to_bits
from memex.vision.thumbnails import THUMBNAIL_SIDE

_QUERY_CORNERS = 1500
SMALL_SIDE = 400
_MIDDLE = Box(0.2, 0.15, 0.8, 0.85)
_SOME_PRINT, _PAGE_CELLS = 10, (30, 80)


@dataclass(frozen=True)
class Pose:
    """The picture's patches when it is turned on its side."""

    patches: Bits
    grid: tuple[int, int]


class Sight:
    def __init__(self, subject: Subject, is_page: bool = False) -> None:
        self.subject, self._is_page = subject, is_page
        self.frame = subject.frame
        self.instant: int = self.frame.instant if self.frame else UNDATED
        self.record: int | None = self.frame.record if self.frame else None
        self._matches: dict[int, dict[int, Floats]] = defaultdict(dict)  # by pose, then by record

    def matches(self, gallery: Gallery) -> Floats:
        """(frames, patches): each frame's best match of each patch. No frame is compared twice."""
        return self._compare(gallery, self.encoding.patches, 0)

    def turned_matches(self, gallery: Gallery) -> list[Floats]:
        return [self._compare(gallery, pose.patches, number) for number, pose in enumerate(self.turned, 1)]

    def _compare(self, gallery: Gallery, patches: Bits, pose: int) -> Floats:
        known, records = self._matches[pose], gallery.records.tolist()
        new = gallery[[frame for frame, record in enumerate(records) if record not in known]]
        known.update(zip(new.records.tolist(), best_matches(new.patches, patches), strict=True))
        return np.array([known[record] for record in records], np.float32).reshape(-1, len(patches))

    @cached_property
    def _stored(self) -> Encoding | None:
        if self.record is None or self.subject.region:
            return None
        [stored] = self.subject.core.store.encodings.read([self.record])
        return Encoding.from_bytes(stored) if stored else None

    @cached_property
    def small(self) -> Pixels:
        return fit_within(self.subject.pixels, SMALL_SIDE)

    @property
    def blank(self) -> bool:
        if self.subject.region:
            return False  # the user pointed at it, and a plain thing has a colour
        if self.frame:
            return bool(self.frame.blank)
        return is_blank(fit_within(self.subject.pixels, THUMBNAIL_SIDE))

    @property
    def middle_is_blank(self) -> bool:
        """Then it is no close-up of anything."""
        return is_blank(crop(fit_within(self.small, THUMBNAIL_SIDE), _MIDDLE))

    @cached_property
    def encoding(self) -> Encoding:
        return self._stored or self.subject.core.encoder().encode(self.subject.pixels, corners=0)

    @cached_property
    def chroma(self) -> Floats:
        return chroma(self.encoding.colours)

    @cached_property
    def corners(self) -> Features:
        found = find_corners(fit_within(self.subject.pixels, LONGEST_SIDE), _QUERY_CORNERS)
        # While the original is away, the pixels are only a thumbnail's.
        if self._stored and len(self._stored.corners) > len(found.vectors):
            return Features(self._stored.corner_positions, self._stored.corners)
        return found

    @cached_property
    def middle_corners(self) -> Features:
        """Those of the middle alone, and enlarged: a cover held up in clutter is small in the photo."""
        middle = Subject(self.subject.core, self.subject.source, _MIDDLE)
        found = find_corners(middle.pixels, _QUERY_CORNERS)
        start, end = np.array(_MIDDLE, np.float32).reshape(2, 2)
        return Features(start + found.positions * (end - start), found.vectors)

    @property
    def shows_print(self) -> bool:
        return self._is_page or bool(self.encoding.printed.sum() >= _SOME_PRINT)

    @property
    def page(self) -> float:
        """How far the picture is one of a page, from 0 to 1."""
        return 1.0 if self._is_page else float(np.interp(self.encoding.printed.sum(), _PAGE_CELLS, (0, 1)))

    @cached_property
    def turned(self) -> list[Pose]:
        """A quarter turn each way, on a coarser grid: learned tokens survive a tilt, but not that much."""
        rows, columns = self.encoding.grid
        grid, encoder = (columns * 3 // 4, rows * 3 // 4), self.subject.core.encoder()
        sideways = (np.ascontiguousarray(np.rot90(self.small, turns)) for turns in (1, 3))
        return [Pose(to_bits(encoder.patch_vectors(pixels, grid)), grid) for pixels in sideways]
