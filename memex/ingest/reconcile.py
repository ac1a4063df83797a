"""Decides what a file is to the library: new, a copy, moved, edited, or forgotten."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, exists, func, select

from memex.catalog import files as known
from memex.catalog import tombstones
from memex.catalog.frames import FrameRow
from memex.catalog.paths import StoredPaths
from memex.catalog.schema import corrected, files, frames, recordings
from memex.catalog.times import MINUTE, capture_columns, instant_of
from memex.ingest.encoding import EncodedFrame
from memex.ingest.scan import Stamp
from memex.ingest.writer import Batch
from memex.media.capture import Capture
from memex.results import IngestReport
from memex.vision.encoding import Encoding
from memex.vision.matching import best_matches

_SAME_PICTURE = 0.85
_SAME_MOMENT = 0.05  # seconds
_INSERT_RECORDING = recordings.insert()


@dataclass(frozen=True)
class Arrival:
    """A file that was read."""

    path: Path
    stamp: Stamp
    digest: bytes
    capture: Capture
    video: bool = False
    frames: list[EncodedFrame] | None = None  # None until it has been encoded


def twin_of(arrival: Arrival, connection: Connection, paths: StoredPaths) -> FrameRow | None:
    """The recording with the same content that this file is, unless their capture times set them apart."""
    twins, stamp = known.recordings_with(connection, arrival.digest), time_stamp(arrival.capture)
    if not twins:
        return None
    stored = paths.store(arrival.path)
    if same := [twin for twin in twins if twin.stamp == stamp] or [t for t in twins if t.path == stored]:
        return same[0]
    if tombstones.holds(connection, arrival.digest):
        return None
    whereabouts = known.Whereabouts(connection, paths)

    def has_left(row: FrameRow) -> bool:
        # A renamed root looks like a drive that is away, but its files keep their modification times.
        path = known.joined(row)
        return whereabouts.is_gone(path) or (row.modified == arrival.stamp[1] and whereabouts.is_absent(path))

    # A covered lens can give thousands of equal files, so only the newest few are looked for on disk.
    renamed = (twin for twin in twins[-20:] if all(map(has_left, known.rows_of(connection, twin.id))))
    undated = (twin for twin in twins if None in (twin.stamp, stamp))
    return next(chain(renamed, undated), None)


def time_stamp(capture: Capture) -> int | None:
    """The instant, which unlike the wall clock does not depend on the zone that a run was given."""
    return None if capture.taken_at is None else instant_of(capture)


class Reconciler:
    def __init__(self, batch: Batch, report: IngestReport, reread_times: bool = False) -> None:
        self._batch, self._connection, self._paths = batch, batch.connection, batch.store.paths
        self._report, self._reread_times = report, reread_times

    def record_problem(self, path: Path, stamp: Stamp, reason: str) -> None:
        """Remember why a file was skipped. If it once gave frames, they stay."""
        stored = self._paths.store(path)
        before = known.file_row(self._connection, stored)
        known.put_file(self._connection, stored, stamp, before.recording if before else None, reason)

    def take(self, arrival: Arrival) -> bool:
        """False if the file turns out to need encoding first."""
        stored = self._paths.store(arrival.path)
        before = known.file_row(self._connection, stored)
        previous = before.recording if before else None
        if twin := twin_of(arrival, self._connection, self._paths):
            if known.awaits_frames(self._connection, twin):
                if arrival.frames is None:
                    return False
                self._fill_gaps(arrival, arrival.frames, twin.id)
            self._attach(arrival, stored, twin, previous)
        elif tombstones.holds(self._connection, arrival.digest):
            tombstones.bury(self._connection, [tombstones.of_place(stored, *arrival.stamp)])
            known.drop_file(self._connection, stored)
            self._release(previous)
            self._report.forgotten += 1
        elif arrival.frames is None:
            return False
        elif previous is not None and self._is_edit(arrival, arrival.frames[0], stored, previous):
            self._update(arrival, arrival.frames, stored, previous)
        else:
            self._add(arrival, arrival.frames, stored, previous)
        return True

    def _add(
        self, arrival: Arrival, encoded: list[EncodedFrame], stored: bytes, previous: int | None
    ) -> None:
        row = {
            "digest": arrival.digest,
            "stamp": time_stamp(arrival.capture),
            "path": stored,
            "video": arrival.video,
        }
        recording = self._connection.execute(_INSERT_RECORDING, row).lastrowid
        known.put_file(self._connection, stored, arrival.stamp, recording)
        self._release(previous)
        self._add_frames(arrival, encoded, recording)

    def _add_frames(self, arrival: Arrival, encoded: list[EncodedFrame], recording: int) -> None:
        for frame in self._unforgotten(arrival, encoded):
            self._batch.add(recording, frame)
            self._report.added += 1

    def _unforgotten(self, arrival: Arrival, encoded: list[EncodedFrame]) -> list[EncodedFrame]:
        gaps = tombstones.gaps(self._connection, arrival.digest) if arrival.video else []
        return [frame for frame in encoded if all(abs(frame.position - gap) > _SAME_MOMENT for gap in gaps)]

    def _fill_gaps(self, arrival: Arrival, encoded: list[EncodedFrame], recording: int) -> None:
        held = set(self._connection.scalars(select(frames.c.position).filter_by(recording=recording)))
        self._add_frames(arrival, [frame for frame in encoded if frame.position not in held], recording)

    def _attach(self, arrival: Arrival, stored: bytes, twin: FrameRow, previous: int | None) -> None:
        others = [path for path in known.some_files_of(self._connection, twin) if path != stored]
        left = [path for path in others if self._was_renamed(path, arrival.path)][:1]
        if previous == twin.id:
            self._report.unchanged += 1
        elif left or not others:
            self._report.moved += 1
        else:
            self._report.copies += 1
        for path in left:
            known.drop_file(self._connection, path)
        known.put_file(self._connection, stored, arrival.stamp, twin.id)
        is_main_file = twin.path not in set(others) - set(left)
        if is_main_file:
            self._set_recording(twin.id, path=stored)
        if arrival.capture.taken_at and (is_main_file or twin.stamp is None):
            self._retime(twin.id, arrival.capture)
        if previous != twin.id:
            self._release(previous)

    def _was_renamed(self, old: bytes, new: Path) -> bool:
        path = self._paths.restore(old)
        if not path.exists():
            return True
        # Where names ignore letter case, the old spelling still opens the file.
        return str(path).casefold() == str(new).casefold() and path.samefile(new)

    def _is_edit(self, arrival: Arrival, first: EncodedFrame, stored: bytes, previous: int) -> bool:
        """Whether new content at a known path is that photo changed, and not another one in its place."""
        copies = [path for path in known.files_of(self._connection, previous) if path != stored]
        if copies and not known.Whereabouts(self._connection, self._paths).are_gone(copies):
            return False  # the old content lives on in a copy
        old = self._connection.execute(
            select(frames, recordings.c.stamp).join(recordings).where(recordings.c.id == previous)
        ).first()
        if old is None or old.stamp is None or time_stamp(arrival.capture) in (None, old.stamp):
            return True
        [kept] = self._batch.store.encodings.read([old.record])
        patches = Encoding.from_bytes(kept).patches if kept else np.zeros_like(first.encoding.patches)
        # A camera that starts its numbering again must not replace the old frames.
        return bool(best_matches(patches[None], first.encoding.patches).mean() >= _SAME_PICTURE)

    def _update(self, arrival: Arrival, encoded: list[EncodedFrame], stored: bytes, recording: int) -> None:
        old = {
            row.position: row
            for row in self._connection.execute(select(frames).filter_by(recording=recording))
        }
        # The tombstones of a video's forgotten frames are tied to its content.
        old_digest = self._connection.scalar(select(recordings.c.digest).filter_by(id=recording)) or b""
        gaps = tombstones.gaps(self._connection, old_digest)
        tombstones.bury(self._connection, (tombstones.of_gap(arrival.digest, gap) for gap in gaps))
        fresh = []
        for frame in encoded:
            if row := old.pop(frame.position, None):
                self._batch.replace_picture(row, frame)
            else:
                fresh.append(frame)
        self._batch.remove(list(old.values()))
        self._add_frames(arrival, fresh, recording)
        self._set_recording(recording, digest=arrival.digest, video=arrival.video, path=stored)
        self._connection.execute(files.delete().filter_by(recording=recording))  # any copies are gone
        known.put_file(self._connection, stored, arrival.stamp, recording)
        if arrival.capture.taken_at:
            self._retime(recording, arrival.capture)
        self._report.updated += 1

    def _retime(self, recording: int, capture: Capture) -> None:
        """Take the file's time and position, except for frames whose time the user corrected."""
        before = self._connection.scalar(select(recordings.c.stamp).filter_by(id=recording))
        if before == time_stamp(capture) and capture.utc_offset == 0 and not self._reread_times:
            return  # a run with no zone must not turn what an earlier one converted back to UTC
        self._set_recording(recording, stamp=time_stamp(capture))
        columns = capture_columns(capture)
        elapsed = func.round(frames.c.position * (MINUTE / 60)).cast(frames.c.instant.type)
        columns |= {name: columns[name] + elapsed for name in ("taken_at", "instant")}
        if capture.latitude is None:
            del columns["latitude"], columns["longitude"]
        untouched = ~exists().where(corrected.c.frame == frames.c.id)
        self._connection.execute(
            frames.update().where(frames.c.recording == recording, untouched).values(columns)
        )

    def _release(self, recording: int | None) -> None:
        if recording is not None:
            known.show_by_own_file(self._connection, recording)

    def _set_recording(self, recording: int, **values: object) -> None:
        self._connection.execute(recordings.update().where(recordings.c.id == recording), values)
