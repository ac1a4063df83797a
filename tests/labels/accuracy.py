"""Measures taught labels on a folder a class, which is ingested into LIBRARY. Use a scratch library.

python -m tests.labels.accuracy DIR LIBRARY
"""

import sys
import time

import numpy as np

from memex import Library

DRAWS = 10


def draw(library, truth, classes, examples, random):
    """Right labels, labels given, frames of the classes, other frames left alone, other frames."""
    names, shown = random.choice(sorted(set(truth.values())), classes, replace=False).tolist(), set()
    for name in names:
        ids = random.choice([frame for frame in truth if truth[frame] == name], examples, replace=False)
        library.labels.teach(name, ids.tolist())
        shown.update(ids.tolist())
    given = [(name, one.id) for name in names for one in library.frames(label=name) if one.id not in shown]
    for name in names:
        library.labels.remove(name)
    others = {frame for frame in truth if truth[frame] not in names}
    right, due = sum(truth[frame] == name for name, frame in given), len(truth) - len(others) - len(shown)
    return np.array([right, len(given), due, len(others - {frame for _, frame in given}), len(others)])


def main(folder, place):
    with Library(place) as library:
        library.ingest(folder)
        truth = {frame.id: frame.path.parent.name for frame in library.frames()}
        for classes, examples in ((1, 1), (1, 5), (3, 5), (5, 5)):
            random = np.random.default_rng(0)
            counts = sum(draw(library, truth, classes, examples, random) for _ in range(DRAWS))
            right, given, due, alone, others = counts
            scores = f"precision {right / given:.2f}, recall {right / due:.2f}, none {alone / others:.2f}"
            print(f"{classes} labels of {examples}: {scores}", flush=True)
        started = time.process_time()
        library.labels.teach("timed", [min(truth)])
        print(f"Teaching {len(truth)} frames takes {time.process_time() - started:.2f} s of CPU")
        library.labels.remove("timed")


if __name__ == "__main__":
    main(*sys.argv[1:])
