"""Kills at random moments, and a disk that takes no more. MEMEX_TEST_KILLS=100 gives the long run."""

import multiprocessing
import os
import random
import time
from collections import Counter
from itertools import count, cycle

import numpy as np
import pytest
from PIL import Image

from memex import Library
from tests.ingest.photos import first_hit, paths_by_id, scene
from tests.keeping import victim
from tests.scenes import save

KILLS = int(os.environ.get("MEMEX_TEST_KILLS", 5))
TASKS = ("ingest", "upload", "merge", "reindex", "forget")


class Trial:
    """A library, and the frames that it has acknowledged."""

    def __init__(self, folder):
        self.folder, self.photos, self._outbox = folder / "library", folder / "photos", folder / "outbox"
        self._numbers, self.chance = count(), random.Random(0)
        self._processes = multiprocessing.get_context("forkserver")
        self._processes.set_forkserver_preload(["memex.library"])
        with Library(self.folder) as library:
            library.ingest(self._shoot(self.photos, 3))
            self.acknowledged = paths_by_id(library)

    def _shoot(self, folder, how_many):
        numbers = [next(self._numbers) for _ in range(how_many)]
        return [save(np.ascontiguousarray(scene(n)[:168, :224]), folder, 60 * n) for n in numbers]

    def run(self, task, seconds=None, largest_file=None):
        """Returns how it ended, None if killed, and how long it had."""
        subject = None
        if task == "forget":
            subject = self.chance.sample(sorted(self.acknowledged), 2)
        elif task != "reindex":
            subject = self._shoot(self._outbox, 1)[0] if task == "upload" else self._shoot(self.photos, 2)
        ours, theirs = self._processes.Pipe(duplex=False)
        child = self._processes.Process(
            target=victim.work, args=(self.folder, task, subject, theirs, largest_file)
        )
        child.start()
        theirs.close()
        assert ours.recv() == "begun"
        started = time.monotonic()
        outcome = ours.recv() if ours.poll(seconds) else None
        elapsed = time.monotonic() - started
        child.kill()
        child.join()
        self._verify(task, subject, outcome == "done")
        return outcome, elapsed

    def _verify(self, task, subject, is_done):
        with Library(self.folder) as library:
            found = paths_by_id(library)
            if task == "forget" and (is_done or not found.keys() >= set(subject)):
                assert found.keys().isdisjoint(subject)  # all of them or none
                self.acknowledged = {i: path for i, path in self.acknowledged.items() if i not in subject}
            assert self.acknowledged.items() <= found.items()
            newest = max(found)
            assert first_hit(library, Image.open(found[newest])).id == newest
            assert library.check().problems == []
            if task == "upload":
                assert len(found) - len(self.acknowledged) in ({1} if is_done else {0, 1})
            uploads = {path for path in (self.folder / "uploads").rglob("*") if path.is_file()}
            assert uploads == {path for path in found.values() if path.is_relative_to(self.folder)}
            library.ingest(self.photos)
            self.acknowledged = paths_by_id(library)
            added = Counter(self.acknowledged[frame] for frame in self.acknowledged.keys() - found.keys())
            if task in ("ingest", "merge"):
                assert added == Counter(path for path in subject if path not in found.values())
            else:
                assert not added


@pytest.fixture
def trial(tmp_path, inline_workers):
    return Trial(tmp_path)


def test_a_kill_at_any_moment_loses_nothing(trial):
    # A task that ends before its kill does not count, and tells how long to wait the next time.
    lasts, kills = dict.fromkeys(TASKS, 0.2), Counter()
    for task in cycle(TASKS):
        outcome, elapsed = trial.run(task, trial.chance.uniform(0, 1.1 * lasts[task]))
        assert outcome in (None, "done")
        lasts[task] = elapsed if outcome else 1.1 * lasts[task]
        kills[task] += outcome is None
        if kills.total() == KILLS:
            break
    print(f"{dict(kills)}; {len(trial.acknowledged)} frames")


@pytest.mark.parametrize("task", ["ingest", "upload", "reindex", "forget"])
def test_a_disk_that_takes_no_more_gives_a_plain_error_and_loses_nothing(trial, task):
    outcome, _ = trial.run(task, largest_file=15_000 if task == "reindex" else 40_000)
    assert "too large" in outcome or "disk I/O error" in outcome
