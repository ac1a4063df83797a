"""Decides what a file is to the library: new, a copy, moved, edited, or forgotten."""

import os
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, exists, select

from memex.catalog import files as known
from memex.catalog import tombstones
from memex.catalog.frames import FrameRow
from memex.catalog.paths import StoredPaths
from memex.catalog.schema import corrected, files, frames, recordings
from memex.catalog.times import MINUTE, capture_columns, to_micros
from memex.ingest.encoding import EncodedFrame
from memex.ingest.scan import Stamp
from memex.ingest.writer import Batch
from memex.media.capture import Capture
from memex.results import IngestReport
from memex.vision.encoding import Encoding
from memex.vision.matching import best_matches

_SAME_PICTURE = 0.85
_PUT_FILE = files.insert().prefix_with("OR REPLACE")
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
    twins, stamp = known.recordings_with(connection, arrival.digest), _stamp(arrival.capture)
    if not twins:
        return None
    if same_time := [twin for twin in twins if twin.stamp == stamp]:
        return same_time[0]
    if tombstones.holds(connection, arrival.digest):
        return None
    whereabouts, stored = known.Whereabouts(connection, paths), paths.store(arrival.path)
    # A covered lens can give thousands of equal files, so only the newest few are looked for on disk.
    renamed = (t for t in twins[-20:] if whereabouts.are_gone(known.files_of(connection, t.id)))
    same_path = (twin for twin in twins if twin.path == stored)
    undated = (twin for twin in twins if None in (twin.stamp, stamp))
    return next(chain(same_path, renamed, undated), None)


def _stamp(capture: Capture) -> int | None:
    return to_micros(capture.taken_at)


class Reconciler:
    def __init__(self, batch: Batch, report: IngestReport) -> None:
        self._batch, self._connection, self._paths = batch, batch.connection, batch.store.paths
        self._report = report

    def record_problem(self, path: Path, stamp: Stamp, reason: str) -> None:
        """Remember why a file was skipped. If it once gave frames, they stay."""
        stored = self._paths.store(path)
        before = known.file_row(self._connection, stored)
        self._put_file(stored, stamp, before.recording if before else None, reason)

    def take(self, arrival: Arrival) -> bool:
        """False if the file turns out to need encoding first."""
        stored = self._paths.store(arrival.path)
        before = known.file_row(self._connection, stored)
        previous = before.recording if before else None
        if twin := twin_of(arrival, self._connection, self._paths):
            self._attach(arrival, stored, twin, previous)
        elif tombstones.holds(self._connection, arrival.digest):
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
            "stamp": _stamp(arrival.capture),
            "path": stored,
            "video": arrival.video,
        }
        recording = self._connection.execute(_INSERT_RECORDING, row).lastrowid
        self._put_file(stored, arrival.stamp, recording)
        self._release(previous)
        self._add_frames(arrival, encoded, recording)

    def _add_frames(self, arrival: Arrival, encoded: list[EncodedFrame], recording: int) -> None:
        for frame in encoded:
            tombstone = tombstones.of_gap(arrival.digest, frame.position)
            if not (arrival.video and tombstones.holds(self._connection, tombstone)):
                self._batch.add(recording, frame)
                self._report.added += 1

    def _attach(self, arrival: Arrival, stored: bytes, twin: FrameRow, previous: int | None) -> None:
        others = [path for path in known.files_of(self._connection, twin.id) if path != stored]
        left = [path for path in others if self._was_renamed(path, arrival.path)][:1]
        if previous == twin.id:
            self._report.unchanged += 1
        elif left or not others:
            self._report.moved += 1
        else:
            self._report.copies += 1
        for path in left:
            self._connection.execute(files.delete().filter_by(**known.split(path)))
        self._put_file(stored, arrival.stamp, twin.id)
        is_main_file = twin.path not in set(others) - set(left)
        if is_main_file:
            self._set_recording(twin.id, path=stored)
        if arrival.capture.taken_at and (is_main_file or twin.stamp is None):
            self._retime(twin.id, arrival.capture)
        if previous != twin.id:
            self._release(previous)

    def _was_renamed(self, old: bytes, new: Path) -> bool:
        path = self._paths.restore(old)
        if not os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, it takes a failing drive
            return True
        # Where names ignore letter case, the old spelling still opens the file.
        return str(path).casefold() == str(new).casefold() and path.samefile(new)

    def _is_edit(self, arrival: Arrival, first: EncodedFrame, stored: bytes, previous: int) -> bool:
        """Whether new content at a known path is that photo changed, and not another one in its place."""
        if known.files_of(self._connection, previous) != [stored]:
            return False  # the old content lives on in a copy
        old = self._connection.execute(
            select(frames, recordings.c.stamp).join(recordings).where(recordings.c.id == previous)
        ).first()
        if old is None or old.stamp is None or _stamp(arrival.capture) in (None, old.stamp):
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
        # A video with gaps has forgotten frames, whose tombstones are tied to its old content.
        old_digest = self._connection.scalar(select(recordings.c.digest).filter_by(id=recording)) or b""
        fresh = []
        for frame in encoded:
            if row := old.pop(frame.position, None):
                self._batch.replace_picture(row, frame)
            elif not tombstones.holds(self._connection, tombstones.of_gap(old_digest, frame.position)):
                fresh.append(frame)
        self._batch.remove(list(old.values()))
        self._add_frames(arrival, fresh, recording)
        self._set_recording(recording, digest=arrival.digest, video=arrival.video)
        self._put_file(stored, arrival.stamp, recording)
        if arrival.capture.taken_at:
            self._retime(recording, arrival.capture)
        self._report.updated += 1

    def _retime(self, recording: int, capture: Capture) -> None:
        """Take the file's time and position, except for frames whose time the user corrected."""
        self._set_recording(recording, stamp=_stamp(capture))
        columns = capture_columns(capture)
        elapsed = (frames.c.position * (MINUTE / 60)).cast(frames.c.instant.type)
        columns |= {name: columns[name] + elapsed for name in ("taken_at", "instant")}
        if capture.latitude is None:
            del columns["latitude"], columns["longitude"]
        untouched = ~exists().where(corrected.c.frame == frames.c.id)
        self._connection.execute(
            frames.update().where(frames.c.recording == recording, untouched).values(columns)
        )

    def _release(self, recording: int | None) -> None:
        """A recording lost a file to other content: show it by a file that it still has, if any."""
        if recording is not None and (remaining := known.files_of(self._connection, recording)):
            self._set_recording(recording, path=remaining[0])

    def _set_recording(self, recording: int, **values: object) -> None:
        self._connection.execute(recordings.update().where(recordings.c.id == recording), values)

    def _put_file(
        self, stored: bytes, stamp: Stamp, recording: int | None, problem: str | None = None
    ) -> None:
        row = {"size": stamp[0], "modified": stamp[1], "recording": recording, "problem": problem}
        self._connection.execute(_PUT_FILE, known.split(stored) | row)
