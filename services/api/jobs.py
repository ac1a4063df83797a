"""Long work that the server does in the background, one job at a time."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from memex.errors import LibraryBusyError, MemexError
from memex.progress import Progress

_REMEMBERED = 10


@dataclass
class Job:
    id: int
    name: str
    state: Literal["running", "done", "failed"] = "running"
    stage: str = ""
    done: int = 0
    total: int | None = None
    error: str | None = None
    result: object = None


class _StoppedError(Exception):
    """Raised from a job's progress report when the server shuts down. All jobs resume."""


class Jobs:
    def __init__(self) -> None:
        self.recent: list[Job] = []  # newest first
        self._thread: threading.Thread | None = None
        self._stopping = False
        self._turn = threading.Lock()

    def start(self, name: str, work: Callable[[Progress], object]) -> Job:
        with self._turn:
            if self.recent and self.recent[0].state == "running":
                raise LibraryBusyError(
                    f"The server is busy with {self.recent[0].name}. Try again when it is done."
                )
            job = Job(self.recent[0].id + 1 if self.recent else 1, name)
            self.recent = [job, *self.recent[: _REMEMBERED - 1]]
            self._thread = threading.Thread(target=self._run, args=(job, work), name=name)
            self._thread.start()
        return job

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        def report(stage: str, done: int, total: int | None) -> None:
            if self._stopping:
                raise _StoppedError
            job.stage, job.done, job.total = stage, done, total

        try:
            job.result, job.state = work(report), "done"
        except Exception as error:
            if not isinstance(error, MemexError | _StoppedError):
                logging.getLogger("memex").exception("%s failed", job.name)
            job.error, job.state = str(error), "failed"

    def stop(self) -> None:
        self._stopping = True
        if self._thread:
            self._thread.join()
