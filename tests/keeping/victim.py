"""What the process that gets killed does. It says what it begins, and what the library has acknowledged."""

import resource
import signal
from functools import partial

import memex.index.upkeep
import memex.ingest.run
import memex.ingesting
from memex import MemexError
from memex.library import Library
from tests.ingest.photos import quick_workers


def work(folder, task, subject, pipe, largest_file=None):
    memex.ingesting.LocalWorkers = quick_workers()
    memex.ingest.run._BATCH_FRAMES = 1
    memex.index.upkeep._MERGE_WIDTH = 2
    with Library(folder) as library:
        core = library.core
        if task == "merge":
            core.tidy_now = core.tidy_soon = lambda: None
            library.ingest(subject)
        elif task == "ingest":
            memex.ingesting.LocalWorkers("dinov2")  # loading the encoder writes nothing, so is not timed
        elif task == "upload":
            core.encoder()
        action = {
            "ingest": partial(library.ingest, subject),
            "upload": lambda: library.upload(subject.read_bytes(), subject.name),
            "merge": core.tidy,
            "reindex": library.reindex,
            "forget": partial(library.forget, subject),
        }[task]
        if largest_file:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
        pipe.send("begun")
        try:
            action()
            outcome = "done"
        except MemexError as error:
            outcome = str(error)
    pipe.send(outcome)
