import json
import os
import signal
import subprocess
import threading

import pytest

from memex import InputError
from memex.ingest.watch import Watcher
from memex.results import IngestReport
from tests.ingest.photos import counts, scene, shoot
from tests.processes import start
from tests.scenes import save


class Script(threading.Event):
    """Takes a step in place of each pause, and stops the watch when there are none left."""

    def __init__(self, *steps):
        super().__init__()
        self._steps = list(steps)

    def wait(self, timeout):
        self._steps.pop(0)() if self._steps else self.set()


def rest():
    pass


def test_a_growing_file_is_taken_once_it_is_whole(library, photos, tmp_path, inline_workers):
    whole, path = shoot(tmp_path, 0)[0].read_bytes(), photos / "a.jpg"
    steps = [lambda end=end: path.write_bytes(whole[:end]) for end in (0, 2000, 9000, len(whole))]
    reports = list(library.watch(photos, stop=Script(*steps, rest, rest, rest)))
    assert ([counts(report) for report in reports], inline_workers.opened) == ([{"added": 1}], [path])


def test_a_stalled_file_is_reported_once_and_taken_later(library, photos):
    [path] = shoot(photos, 0)
    whole = path.read_bytes()
    path.write_bytes(whole[:9000])
    stop = Script(rest, rest, rest, lambda: path.write_bytes(whole), rest, rest)
    assert [counts(report) for report in library.watch(photos, stop=stop)] == [{"skipped": 1}, {"added": 1}]


def test_a_watch_outlasts_an_absent_drive(library, photos, tmp_path):
    shoot(photos, 0)
    library.ingest(photos)
    away = photos.rename(tmp_path / "unplugged")
    shoot(away / "new", 1)
    stop = Script(rest, lambda: away.rename(photos), rest, lambda: photos.rename(away), rest)
    assert [(report.added, report.skipped) for report in library.watch(photos, stop=stop)] == [(1, [])]
    assert library.count() == 2
    with pytest.raises(InputError, match="mistyped"):
        next(library.watch(tmp_path / "mistyped"))


def test_an_idle_look_lists_no_folder_and_a_full_one_finds_edits(library, photos, monkeypatch):
    [edited], _ = shoot(photos / "a", 0), shoot(photos / "b", 1)
    library.ingest(photos)
    for folder in (photos, photos / "a", photos / "b"):
        os.utime(folder, (0, 0))
    monkeypatch.setattr("memex.ingest.watch._IDLE_SHARE", 10**9)
    watcher, listed, scandir = Watcher(library.core.store, [photos]), [], os.scandir
    watcher.look(IngestReport())
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    assert (watcher.look(IngestReport()), listed) == ([], [])
    [new] = shoot(photos / "b", 2)
    save(scene(3), edited.parent, name=edited.name)
    assert [[file.path for file in watcher.look(IngestReport())] for _ in range(2)] == [[], [new]]
    assert set(listed) == {photos / "b"}
    watcher._next_full_look = 0
    watcher.look(IngestReport())
    assert edited in [file.path for file in watcher.look(IngestReport())]


def test_the_command_prints_each_round_and_stops_cleanly(photos, tmp_path):
    shoot(photos, 0)
    command = ("ingest", photos, "--watch", "--json", "--workers", 1)
    with start(*command, stderr=subprocess.PIPE, start_new_session=True) as watching:
        try:
            assert json.loads(watching.stdout.readline())["added"] == 1
            shoot(photos / "later", 1)
            assert json.loads(watching.stdout.readline())["added"] == 1
        finally:
            os.killpg(watching.pid, signal.SIGTERM)  # as a service manager does
        out, err = watching.communicate()
    assert (watching.returncode, out, "Traceback" in err) == (0, "", False)
    assert (tmp_path / "library" / "catalog.sha256").exists()
