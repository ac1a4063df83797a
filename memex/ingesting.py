"""The part of `Library` that takes photos in."""

import logging
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path

from memex.catalog.frames import to_frame
from memex.catalog.paths import PathLike
from memex.core import Core
from memex.errors import InputError, LibraryBusyError
from memex.ingest.cluster import ClusterWorkers
from memex.ingest.leftovers import drop_leftovers
from memex.ingest.roots import read_roots, remember_roots
from memex.ingest.run import Run
from memex.ingest.scan import existing_paths, named_paths
from memex.ingest.survey import Reread, survey
from memex.ingest.uploads import keep_upload
from memex.ingest.watch import Watcher
from memex.ingest.workers import LocalWorkers, Workers, usable_cores
from memex.labels.facade import Labels
from memex.media.shots import ReadOptions
from memex.media.typed_dates import parse_stamp
from memex.progress import Progress, silent
from memex.results import Frame, IngestReport, Skipped

__all__ = ["Ingesting", "PathLike"]

MOST_WORKERS = 512


class Ingesting:
    core: Core

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.core)

    def ingest(
        self,
        *paths: PathLike | Iterable[PathLike],
        timezone: str | None = None,
        video_interval: float = 10.0,
        use_file_time: bool = False,
        reread_times: bool = False,
        retry_skipped: bool = False,
        dry_run: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> IngestReport:
        """Take in files and folders, recursively. Files that are as they were last time are not opened."""
        started, core, report = time.perf_counter(), self.core, IngestReport()
        options = ReadOptions(timezone=timezone, video_interval=video_interval, use_file_time=use_file_time)
        given = existing_paths(paths)
        reread: Reread = "all" if reread_times else "skipped" if retry_skipped else "nothing"
        with self._workers(workers, scheduler) as pool:
            pending = survey(core.store, given, report, progress, reread)
            run = Run(core.writer, pool, options, report, progress, core.tidy_soon, reread_times)
            if dry_run:
                run.preview(pending)
            else:
                self._remember(given, options)
                run.ingest(pending)
        if not dry_run:
            self._finish(progress)
        return _timed(report, started)

    def roots(self) -> list[Path]:
        """The folders that were given to ingest."""
        return list(self._roots())

    def rescan(self, *, workers: int | None = None, progress: Progress = silent) -> IngestReport:
        """Ingest every known folder again, with the options that it was last given."""
        started, core, report = time.perf_counter(), self.core, IngestReport()
        roots, by_options = self._roots(), defaultdict(list)
        report.skipped += [Skipped(root, "the folder is away") for root in roots if not os.path.isdir(root)]  # noqa: PTH112
        with self._workers(workers, None) as pool:
            for file in survey(core.store, list(filter(os.path.isdir, roots)), report, progress):
                nearest = next(folder for folder in file.path.parents if folder in roots)
                by_options[roots[nearest]].append(file)
            for options, pending in by_options.items():
                Run(core.writer, pool, options, report, progress, core.tidy_soon).ingest(pending)
        self._finish(progress)
        return _timed(report, started)

    def watch(
        self,
        *paths: PathLike | Iterable[PathLike],
        timezone: str | None = None,
        video_interval: float = 10.0,
        use_file_time: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        interval: float = 1.0,
        stop: threading.Event | None = None,
        progress: Progress = silent,
    ) -> Generator[IngestReport]:
        """Ingest until `stop` is set, with a report for each round that did something.

        A file is taken once it has stayed the same for `interval` seconds. A known folder may be away.
        """
        core, stop = self.core, stop or threading.Event()
        options = ReadOptions(timezone=timezone, video_interval=video_interval, use_file_time=use_file_time)
        given, known = named_paths(paths), self._roots()
        existing_paths(path for path in given if path not in known)
        watcher = Watcher(core.store, given)
        with self._workers(workers, scheduler) as pool:
            self._remember(given, options)
            while not stop.is_set():
                started, report = time.perf_counter(), IngestReport()
                try:
                    if whole := watcher.look(report):
                        Run(core.writer, pool, options, report, progress, core.tidy_soon).ingest(whole)
                        self.labels.catch_up()
                except LibraryBusyError as error:
                    logging.getLogger("memex").warning("%s", error)  # a later round finds the files again
                if watcher.has_news(report):
                    yield _timed(report, started)
                stop.wait(max(interval, watcher.pause))

    def upload(
        self,
        content: bytes,
        name: str = "",
        *,
        taken_at: datetime | str | None = None,
        timezone: str | None = None,
    ) -> tuple[Frame, bool]:
        """Keep a copy of a photo in the library. Returns its frame, and whether that is new."""
        core, stated = self.core, parse_stamp(str(taken_at)) if taken_at else None
        row, is_new = keep_upload(
            core.writer, core.encoder(), content, name, stated, ReadOptions(timezone=timezone)
        )
        self.labels.catch_up()
        core.tidy_soon()
        return to_frame(row, core.store.paths), is_new

    @contextmanager
    def _workers(self, count: int | None, scheduler: str | None) -> Iterator[Callable[[], Workers]]:
        """They start when they are first asked for."""
        if count is not None and not 1 <= count <= MOST_WORKERS:
            raise InputError(f"The number of workers must be from 1 to {MOST_WORKERS}, not {count}.")
        name, models = self.core.encoder_name, self.core.models
        with ExitStack() as stack:

            @cache
            def started() -> Workers:
                if scheduler:
                    return stack.enter_context(closing(ClusterWorkers(name, models, scheduler)))
                return stack.enter_context(closing(LocalWorkers(name, models, count or usable_cores())))

            yield started

    def _roots(self) -> dict[Path, ReadOptions]:
        with self.core.store.database.reading() as connection:
            return read_roots(connection)

    def _remember(self, given: list[Path], options: ReadOptions) -> None:
        remember_roots(self.core.store, list(filter(os.path.isdir, given)), options)

    def _finish(self, progress: Progress) -> None:
        progress("Tidying", 0, None)
        drop_leftovers(self.core.store)
        self._remember([], ReadOptions())
        self.core.tidy_now()
        self.labels.catch_up()


def _timed(report: IngestReport, started: float) -> IngestReport:
    report.seconds = round(time.perf_counter() - started, 3)
    return report
