"""The part of `Library` that takes photos in."""

import os
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import TypeAlias

from memex.catalog.frames import to_frame
from memex.catalog.schema import roots
from memex.core import Core
from memex.errors import InputError
from memex.ingest.cluster import ClusterWorkers
from memex.ingest.run import Run
from memex.ingest.survey import survey
from memex.ingest.uploads import keep_upload
from memex.ingest.workers import LocalWorkers, Workers, usable_cores
from memex.labels.facade import Labels
from memex.media.shots import ReadOptions
from memex.media.typed_dates import parse_stamp
from memex.progress import Progress, silent
from memex.results import Frame, IngestReport

PathLike: TypeAlias = str | os.PathLike[str]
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
        dry_run: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> IngestReport:
        """Take in files and folders, recursively. Files that are as they were last time are not opened."""
        started, core, report = time.perf_counter(), self.core, IngestReport()
        options = ReadOptions(timezone=timezone, video_interval=video_interval, use_file_time=use_file_time)
        if workers is not None and not 1 <= workers <= MOST_WORKERS:
            raise InputError(f"The number of workers must be from 1 to {MOST_WORKERS}, not {workers}.")
        name, given = core.encoder_name, existing_paths(paths)
        pending = survey(core.store, given, report, progress, reread_times)
        with ExitStack() as stack:

            @cache
            def started_workers() -> Workers:
                if scheduler:
                    return stack.enter_context(closing(ClusterWorkers(name, core.models, scheduler)))
                return stack.enter_context(
                    closing(LocalWorkers(name, core.models, workers or usable_cores()))
                )

            run = Run(core.writer, started_workers, options, report, progress, core.tidy_soon)
            if dry_run:
                run.preview(pending)
            elif pending:
                self._remember_roots(given)
                run.ingest(pending)
        if not dry_run:
            progress("Tidying", 0, None)
            core.tidy_now()
            self.labels.catch_up()
        report.seconds = round(time.perf_counter() - started, 3)
        return report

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

    def _remember_roots(self, given: list[Path]) -> None:
        if folders := [{"path": os.fsencode(path)} for path in given if path.is_dir()]:
            with self.core.store.writing() as connection:
                connection.execute(roots.insert().prefix_with("OR IGNORE"), folders)


def existing_paths(given: Iterable[PathLike | Iterable[PathLike]]) -> list[Path]:
    """Absolute and without repeats. Links are kept as they are named, since users know their photos so."""
    named = (path for item in given for path in ([item] if isinstance(item, str | os.PathLike) else item))
    paths = list(dict.fromkeys(Path(os.path.abspath(Path(path).expanduser())) for path in named))  # noqa: PTH100
    for path in paths:
        try:
            path.stat()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    folders = {path for path in paths if path.is_dir()}
    return [path for path in paths if folders.isdisjoint(path.parents) or path.name.startswith(".")]
