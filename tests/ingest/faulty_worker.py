"""A real worker whose decoder crashes or hangs on files that are named so."""

import os
import signal
import time
from contextlib import suppress

from memex.ingest import encoding, worker

read_shots = encoding.read_shots


def faulty(path, *others):
    once = path.with_suffix(".happened")
    if path.stem == "crash" or (path.stem == "unlucky" and not once.exists()):
        once.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if path.stem == "hang":
        time.sleep(3600)
    return read_shots(path, *others)


if __name__ == "__main__":
    encoding.read_shots = faulty
    with suppress(EOFError):
        worker.main()
