"""One ingest: files go to the workers through a bounded window, and are committed in order, in batches."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass, replace

from memex.catalog import files as known
from memex.catalog import tombstones
from memex.errors import UnreadableMediaError
from memex.ingest.reconcile import Arrival, Reconciler, twin_of
from memex.ingest.scan import stamp_of
from memex.ingest.survey import Pending, identify
from memex.ingest.workers import EncodedFile, Workers
from memex.ingest.writer import Writer
from memex.media.capture import Capture
from memex.media.shots import ReadOptions, read_capture
from memex.progress import Progress
from memex.results import IngestReport, Skipped

_BATCH_FRAMES = 512
_BATCH_SECONDS = 3.0
_WINDOW_PER_WORKER = 16


@dataclass
class _Job:
    file: Pending
    arrival: Arrival | None = None
    encoding: Future[EncodedFile] | None = None
    problem: str | None = None
    lasting: bool = True  # whether the problem lies in the content, so that trying again is pointless


@dataclass
class Run:
    writer: Writer
    workers: Callable[[], Workers]  # called only when there is something to encode
    options: ReadOptions
    report: IngestReport
    progress: Progress
    after_commit: Callable[[], None]
    reread_times: bool = False

    def __post_init__(self) -> None:
        self._store = self.writer.store
        self._fingerprint: str | None = None
        self._window = _WINDOW_PER_WORKER

    def ingest(self, pending: list[Pending]) -> None:
        done, total, defer_edits = 0, len(pending), True
        # An edit is told from a rename onto a known path only after all that merely moved has been seen.
        while pending:
            deferred: list[Pending] = []
            batch: list[_Job] = []
            frames, deadline = 0, time.monotonic() + _BATCH_SECONDS
            for job in self._in_order(self._start(file, defer_edits, deferred) for file in pending):
                batch.append(job)
                frames += len(job.arrival.frames or [0]) if job.arrival else 1
                done += 1
                self.progress("Reading", min(done, total), total)
                if frames >= _BATCH_FRAMES or time.monotonic() > deadline:
                    deferred += self._commit(batch)
                    batch, frames, deadline = [], 0, time.monotonic() + _BATCH_SECONDS
            pending, defer_edits = deferred + self._commit(batch), False

    def preview(self, pending: list[Pending]) -> None:
        """Count what `ingest` would do, writing nothing. A video counts as one frame."""
        seen = set()
        for done, file in enumerate(pending, 1):
            self.progress("Reading", done, len(pending))
            try:
                digest, _ = identify(file.path)
                arrival = Arrival(file.path, file.stamp, digest, read_capture(file.path, self.options))
            except (OSError, UnreadableMediaError) as error:
                self.report.skipped.append(Skipped(file.path, _reason(error)))
                continue
            with self._store.database.reading() as connection:
                twin = twin_of(arrival, connection, self._store.paths)
                old_path = twin and self._store.paths.restore(twin.path)
                if old_path == file.path:
                    self.report.unchanged += 1
                elif old_path and not old_path.exists():
                    self.report.moved += 1
                elif twin or (digest, arrival.capture.taken_at) in seen:
                    self.report.copies += 1
                elif tombstones.holds(connection, digest):
                    self.report.forgotten += 1
                elif file.replaces:
                    self.report.updated += 1
                else:
                    self.report.added += 1
            seen.add((digest, arrival.capture.taken_at))

    def _start(self, file: Pending, defer_edits: bool, deferred: list[Pending]) -> _Job | None:
        try:
            digest, video = identify(file.path)
            arrival = Arrival(file.path, file.stamp, digest, Capture(), video)
            with self._store.database.connect() as connection:
                if known.recordings_with(connection, digest):
                    arrival = replace(arrival, capture=read_capture(file.path, self.options))
                twin = twin_of(arrival, connection, self._store.paths)
                if (
                    not known.awaits_frames(connection, twin)
                    if twin
                    else tombstones.holds(connection, digest)
                ):
                    return _Job(file, arrival)
        except (OSError, UnreadableMediaError) as error:
            return _Job(file, problem=_reason(error), lasting=False)
        if file.replaces and defer_edits:
            deferred.append(file)
            return None
        workers = self.workers()
        # A video holds all its frames in memory until its turn comes, so few wait at once.
        self._window = workers.count * (1 if video else _WINDOW_PER_WORKER)
        return _Job(file, arrival, workers.submit(file.path, self.options))

    def _in_order(self, jobs: Iterable[_Job | None]) -> Iterator[_Job]:
        window: deque[_Job] = deque()
        try:
            for job in filter(None, jobs):
                window.append(job)
                while window and (len(window) > self._window or _is_ready(window[0])):
                    yield self._finish(window.popleft())
            while window:
                yield self._finish(window.popleft())
        finally:
            for job in window:
                if job.encoding:
                    job.encoding.cancel()

    def _finish(self, job: _Job) -> _Job:
        if job.encoding is None or job.arrival is None:
            return job
        try:
            encoded = job.encoding.result()
            if stamp_of(job.file.path.stat()) != job.file.stamp:
                return _Job(job.file, problem="changed while it was being read", lasting=False)
        except (OSError, UnreadableMediaError) as error:
            return _Job(job.file, problem=_reason(error), lasting=_still_reads(job.arrival))
        self._fingerprint = encoded.fingerprint
        return _Job(job.file, replace(job.arrival, capture=encoded.frames[0].capture, frames=encoded.frames))

    def _commit(self, jobs: list[_Job]) -> list[Pending]:
        """Returns the files that, by now, need encoding after all."""
        again = []
        self.report.skipped += [Skipped(job.file.path, job.problem) for job in jobs if job.problem]
        if jobs := [job for job in jobs if job.lasting]:
            # An edit takes a picture out and places its followers anew, which must not happen under a
            # reindex, a check or a backup. Only additions may.
            may_edit = any(job.file.replaces and job.arrival and job.arrival.frames for job in jobs)
            with (
                self._store.keeping_up() if may_edit else nullcontext(),
                self.writer.batch(self._fingerprint) as batch,
            ):
                reconciler = Reconciler(batch, self.report, self.reread_times)
                for job in jobs:
                    if job.problem:
                        reconciler.record_problem(job.file.path, job.file.stamp, job.problem)
                    elif job.arrival and not reconciler.take(job.arrival):
                        again.append(job.file)
            self.after_commit()
        return again


def _still_reads(arrival: Arrival) -> bool:
    """If not, the fault was a drive that failed or left, and the file deserves another try."""
    try:
        return identify(arrival.path)[0] == arrival.digest
    except OSError, UnreadableMediaError:
        return False


def _is_ready(job: _Job) -> bool:
    return job.encoding is None or job.encoding.done()


def _reason(error: Exception) -> str:
    return str(error.strerror).lower() if isinstance(error, OSError) else str(error)
