"""Runs one step over many pictures on every core. OpenCV, FAISS and ONNX Runtime all release the GIL."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import faiss
from threadpoolctl import threadpool_limits

from memex.progress import Progress


def each[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], step: str, progress: Progress
) -> Iterator[Result]:
    """The results, in order. OpenMP's thread count is the budget, and each worker uses one thread of it."""
    workers = faiss.omp_get_max_threads()
    with (
        threadpool_limits(1, "blas"),
        ThreadPoolExecutor(workers, initializer=faiss.omp_set_num_threads, initargs=(1,)) as pool,
    ):
        for done, result in enumerate(pool.map(work, items), 1):
            progress(step, done, len(items))
            yield result
