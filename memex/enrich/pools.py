"""Where the models run: in processes of this machine, on Dask workers, or in the calling process."""

import os
import signal
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager

import cv2

from memex.enrich.examining import Outcome, Task, examine
from memex.enrich.experts import Experts
from memex.errors import MemexError
from memex.ingest.cluster import connect

_IDLE_SECONDS = 60  # after which a worker ends, as one whose parent was killed must


def examine_all(
    experts: Experts, batches: Iterable[Sequence[Task]], workers: int, scheduler: str | None
) -> Generator[list[Outcome]]:
    """Each batch's outcomes, in order, with a bounded number of batches under way."""
    pool = _cluster(scheduler) if scheduler else _processes(workers) if workers else _this_process()
    with pool as (executor, count, deaths):
        waiting: deque[Future[list[Outcome] | MemexError]] = deque()
        try:
            for batch in batches:
                waiting.append(executor.submit(examine, experts, batch))
                if len(waiting) > 2 * count:
                    yield _unwrap(waiting.popleft())
            while waiting:
                yield _unwrap(waiting.popleft())
        except deaths as error:
            raise MemexError(
                "An enriching worker died. Is it out of memory? What was done is kept."
            ) from error


def _unwrap(future: Future[list[Outcome] | MemexError]) -> list[Outcome]:
    answer = future.result()
    if isinstance(answer, MemexError):
        raise answer
    return answer


@contextmanager
def _this_process() -> Iterator[tuple[Executor, int, type[Exception]]]:
    with ThreadPoolExecutor(1, "enrich") as executor:
        yield executor, 0, BrokenExecutor


@contextmanager
def _processes(count: int) -> Iterator[tuple[Executor, int, type[Exception]]]:
    # Not threads, since dlib holds the interpreter's lock. Not `multiprocessing`, which reruns the script.
    from joblib.externals.loky import ProcessPoolExecutor

    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    executor = ProcessPoolExecutor(count, timeout=_IDLE_SECONDS, initializer=_give_way, env=one_thread)
    try:
        yield executor, count, BrokenExecutor
    finally:
        executor.shutdown(kill_workers=True)


def _give_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    cv2.setNumThreads(1)
    if hasattr(os, "nice"):
        os.nice(5)


@contextmanager
def _cluster(scheduler: str) -> Iterator[tuple[Executor, int, type[Exception]]]:
    with connect(scheduler) as client:
        from distributed import KilledWorker

        yield client.get_executor(pure=False), sum(client.nthreads().values()), KilledWorker
