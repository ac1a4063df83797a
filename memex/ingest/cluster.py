"""The same encoding on Dask workers. Each must see the photos at the paths that the writer sees."""

import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from memex.errors import InputError, MemexError
from memex.ingest.workers import EncodedFile, LocalWorkers, WorkerLostError, usable_cores
from memex.media.shots import ReadOptions
from memex.models import Models
from memex.options import EncoderName

_RECOUNT_SECONDS = 2.0
_FILES_UNDER_WAY = 256  # at least, which leaves room for workers that join later


def connect(scheduler: str) -> Any:
    """A Dask client, once the cluster has a worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask. In the folder of memex\'s source, run: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    try:
        client.wait_for_workers(1, timeout=60)
    except TimeoutError as error:
        client.close()
        raise MemexError(f"The Dask scheduler at {scheduler} has no workers.") from error
    return client


@cache
def _processes(name: EncoderName, folder: Path | None) -> LocalWorkers:
    return LocalWorkers(name, Models(folder), usable_cores())


def _encode(
    name: EncoderName, folder: Path | None, path: Path, options: ReadOptions
) -> EncodedFile | MemexError:
    """Runs on a worker. Errors are returned, since Dask would log a raised one with the photo's name."""
    if not os.access(path, os.R_OK):
        return MemexError(f"A Dask worker cannot read {path}. Mount the photos at the same path on each.")
    try:
        return _processes(name, folder).submit(path, options).result()
    except MemexError as error:
        return error


class ClusterWorkers:
    def __init__(self, name: EncoderName, models: Models, scheduler: str) -> None:
        self._client = connect(scheduler)
        self._name, self._folder = name, models.folder
        self._recount()
        self._waiting = ThreadPoolExecutor(max(4 * self.count, _FILES_UNDER_WAY), "cluster")

    def _recount(self) -> None:
        """The first worker to start is seldom the last."""
        self._counted_at = time.monotonic()
        self.count: int = sum(self._client.nthreads().values()) or 1

    def submit(self, path: Path, options: ReadOptions) -> Future[EncodedFile]:
        return self._waiting.submit(self._run, path, options)

    def _run(self, path: Path, options: ReadOptions) -> EncodedFile:
        from distributed import KilledWorker

        try:
            if time.monotonic() - self._counted_at >= _RECOUNT_SECONDS:
                self._recount()
            answer = self._client.submit(
                _encode, self._name, self._folder, path, options, pure=False
            ).result()
        except KilledWorker as error:
            raise WorkerLostError("every worker that read it died") from error
        except Exception as error:
            # Dask has many errors for this. Left as an OSError, it would mark the photo as unreadable.
            raise MemexError(
                f"The Dask scheduler or a worker failed ({type(error).__name__}). What was done is kept."
            ) from error
        if isinstance(answer, MemexError):
            path.stat()  # a file that has gone since it was listed is skipped, and the run goes on
            raise answer
        return answer  # type: ignore[no-any-return]

    def close(self) -> None:
        self._waiting.shutdown(wait=False, cancel_futures=True)
        self._client.close()
