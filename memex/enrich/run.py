"""One run of enrichment. It takes the newest frames first and commits as it goes, so the next resumes."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, cast

from sqlalchemy import ColumnElement, func, or_, select

from memex.catalog.enrichment import Stage
from memex.catalog.frames import WHOLE_FRAMES, passes
from memex.catalog.schema import frames
from memex.core import Core
from memex.enrich.coverage import pending
from memex.enrich.examining import Outcome, Task
from memex.enrich.experts import Experts
from memex.enrich.grouping import group_new_faces
from memex.enrich.placing import place_new_frames
from memex.enrich.pools import examine_all
from memex.enrich.results import EnrichReport
from memex.enrich.storing import store_outcomes
from memex.enrich.summaries import refresh
from memex.options import Filter
from memex.progress import Progress
from memex.results import Skipped

_BATCH = 8
_PAGE = 32 * _BATCH
_COMMIT_SECONDS = 5
_MOST_LISTED = 100


class Run:
    def __init__(self, core: Core, stages: Sequence[Stage], wanted: Filter, progress: Progress) -> None:
        self._core, self._stages, self._progress = core, stages, progress
        with core.store.database.reading() as connection:
            self._wanted, self._kept = wanted, passes(connection, wanted)
        self._report = EnrichReport()
        self._counts: Counter[str] = Counter()

    def finish(self, workers: int, scheduler: str | None) -> EnrichReport:
        started = time.monotonic()
        self._counts["places"] = place_new_frames(self._core, self._wanted, self._progress)
        group_new_faces(self._core)  # any that a stopped run left
        if self._stages:
            self._examine(workers, scheduler)
        refresh(self._core.store)
        self._core.tidy_now()
        counts = cast(dict[str, Any], self._counts)
        return replace(self._report, **counts, seconds=round(time.monotonic() - started, 2))

    def _examine(self, workers: int, scheduler: str | None) -> None:
        due = self._kept & or_(*map(pending, self._stages))
        with self._core.store.database.reading() as connection:
            total = connection.scalar(select(func.count()).select_from(frames).where(due)) or 0
        if not total:
            return
        self._progress("Enriching", 0, total)
        workers = min(workers, -(-total // _BATCH))
        done, committed, waiting = 0, time.monotonic(), []
        with closing(examine_all(Experts.of(self._core), self._batches(due), workers, scheduler)) as batches:
            try:
                for outcomes in batches:
                    waiting += [outcome for outcome in outcomes if self._tally(outcome)]
                    if time.monotonic() - committed > _COMMIT_SECONDS or len(waiting) >= _PAGE:
                        ready, waiting, committed = waiting, [], time.monotonic()
                        self._commit(ready)
                    done += len(outcomes)
                    self._progress("Enriching", min(done, total), total)
            finally:
                self._commit(waiting)

    def _batches(self, due: ColumnElement[bool]) -> Iterator[list[Task]]:
        store = self._core.store
        query = WHOLE_FRAMES.add_columns(*(pending(stage).label(stage) for stage in self._stages))
        page = query = query.where(due).order_by(frames.c.id.desc()).limit(_PAGE)
        while True:
            with store.database.reading() as connection:
                rows = connection.execute(page).all()
            if not rows:
                return
            page, tasks = query.where(frames.c.id < rows[-1].id), []
            for row in rows:
                path = None if row.blank else self._core.original(row)
                if path or row.blank:
                    stages = tuple(stage for stage in self._stages if getattr(row, stage))
                    tasks.append(Task(row.id, row.record, stages, path, row.position))
                else:
                    self._skip(Skipped(store.paths.restore(row.path), "the file is away, or has changed"))
            yield from (tasks[start : start + _BATCH] for start in range(0, len(tasks), _BATCH))

    def _tally(self, outcome: Outcome) -> bool:
        """Count it, and say whether it is one to keep."""
        if outcome.problem and outcome.task.path:
            self._skip(Skipped(outcome.task.path, outcome.problem))
            return False
        self._report.blank += outcome.task.path is None
        self._report.reused += outcome.reused
        return True

    def _skip(self, skipped: Skipped) -> None:
        self._report.unread += 1
        if len(self._report.skipped) < _MOST_LISTED and skipped not in self._report.skipped:
            self._report.skipped.append(skipped)

    def _commit(self, outcomes: Sequence[Outcome]) -> None:
        if outcomes:
            self._counts += store_outcomes(self._core, outcomes)
            group_new_faces(self._core)
            self._core.tidy_soon()
