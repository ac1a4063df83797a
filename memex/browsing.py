"""The part of `Library` that lists frames and shows them."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Unpack

from sqlalchemy import func, select

from memex.arrays import Pixels
from memex.catalog import files as known
from memex.catalog import overview
from memex.catalog.frames import FrameRow, page_of_frames, passes, rows_by_id, to_frame
from memex.catalog.schema import files, frames, segments, vocabularies
from memex.catalog.times import from_micros
from memex.core import Core
from memex.errors import InputError
from memex.options import Filter, Filters
from memex.results import Day, Frame, Skipped, Status

_PAGE = 1000
MOST_MOMENTS = 1000


class Browsing:
    core: Core

    def frames(
        self,
        *,
        limit: int | None = None,
        newest_first: bool = False,
        past: int | None = None,
        **filters: Unpack[Filters],
    ) -> Iterator[Frame]:
        """Frames in order of time, undated ones last. `past` continues after the frame with that id."""
        if limit is not None and limit < 0:
            raise InputError(f"The limit must be 0 or more, not {limit}.")
        start = None if past is None else (self._row(past).instant, past)
        return islice(
            self._walk(Filter.parse(**filters), min(limit or _PAGE, _PAGE), start, newest_first), limit
        )

    def _walk(
        self, wanted: Filter, page: int, start: tuple[int, int] | None, newest_first: bool
    ) -> Iterator[Frame]:
        while True:
            with self.core.store.database.reading() as connection:
                rows = page_of_frames(connection, wanted, page, start, newest_first)
            yield from map(self._frame, rows)
            if len(rows) < page:
                return
            start = (rows[-1].instant, rows[-1].id)

    def count(self, **filters: Unpack[Filters]) -> int:
        with self.core.store.database.reading() as connection:
            kept = passes(connection, Filter.parse(**filters))
            return connection.scalar(select(func.count()).select_from(frames).where(kept)) or 0

    def frame(self, frame_id: int) -> Frame:
        return self._frame(self._row(frame_id))

    def around(self, frame_id: int, count: int = 15) -> list[Frame]:
        """The frame, with the `count` before it and the `count` after."""
        row = self._row(frame_id)
        with self.core.store.database.reading() as connection:
            return list(map(self._frame, overview.around(connection, row, count)))

    def days(self, **filters: Unpack[Filters]) -> list[Day]:
        with self.core.store.database.reading() as connection:
            return overview.days(connection, Filter.parse(**filters))

    def moments(self, limit: int = 20, **filters: Unpack[Filters]) -> list[Frame]:
        """The frames least like anything seen before them, most unusual first."""
        if not 1 <= limit <= MOST_MOMENTS:
            raise InputError(f"The limit must be from 1 to {MOST_MOMENTS:,}, not {limit}.")
        with self.core.store.database.reading() as connection:
            return list(
                map(self._frame, overview.unusual_moments(connection, Filter.parse(**filters), limit))
            )

    def thumbnail(self, frame_id: int) -> bytes:
        """A WebP file with no metadata."""
        return self.core.thumbnail(self._row(frame_id))

    def original(self, frame_id: int) -> Path | None:
        """A file of the frame that can be opened now."""
        return self.core.original(self._row(frame_id))

    def picture(self, frame_id: int, longest_side: int = 1600) -> Pixels:
        """Upright RGB from the original, or from the thumbnail while the original is away."""
        return self.core.picture(self._row(frame_id), longest_side)

    def skipped(self, limit: int | None = None) -> list[Skipped]:
        """The files that ingest could not read."""
        store = self.core.store
        with store.database.reading() as connection:
            rows = connection.execute(select(files).where(files.c.problem.is_not(None)).limit(limit))
            return [Skipped(store.paths.restore(known.joined(row)), row.problem) for row in rows]

    def status(self) -> Status:
        store, count, taken_at = self.core.store, select(func.count()), frames.c.taken_at
        with store.database.reading() as connection:
            scalar = connection.scalar
            branches = select(vocabularies.c.kind, vocabularies.c.branches).order_by(vocabularies.c.id)
            stored = (store.database.path, store.encodings.path, store.thumbnails.path)
            return Status(
                library=store.folder,
                encoder=self.core.recorded_encoder,
                frames=scalar(count.select_from(frames)) or 0,
                undated=scalar(count.where(taken_at.is_(None))) or 0,
                skipped=scalar(count.where(files.c.problem.is_not(None))) or 0,
                first=from_micros(scalar(select(func.min(taken_at)))),
                last=from_micros(scalar(select(func.max(taken_at)))),
                bytes=sum(path.stat().st_size for path in stored if path.exists())
                + (scalar(select(func.sum(segments.c.size))) or 0)
                + (scalar(select(func.sum(files.c.size)).where(known.ARE_UPLOADS)) or 0),
                segments=scalar(count.select_from(segments)) or 0,
                words={row.kind: row.branches**2 for row in connection.execute(branches)},
            )

    def _row(self, frame_id: int) -> FrameRow:
        with self.core.store.database.reading() as connection:
            return rows_by_id(connection, [frame_id])[0]

    def _frame(self, row: FrameRow) -> Frame:
        return to_frame(row, self.core.store.paths)
