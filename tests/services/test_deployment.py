"""What goes wrong only when several processes, users or machines share the work."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from distributed import LocalCluster

from memex.errors import InputError, MemexError, ModelError, UnreadableMediaError
from memex.ingest import cluster
from memex.ingest.cluster import ClusterWorkers, connect
from memex.media.shots import ReadOptions
from memex.models import Models
from tests.processes import serving, start
from tests.scenes import save, scene


def test_a_model_is_downloaded_and_built_once_however_many_start(tmp_path, monkeypatch):
    done = []

    def download(repository, filename, local_dir):
        done.append("download")
        time.sleep(0.1)
        (local_dir / filename).write_bytes(b"weights")
        return local_dir / filename

    def build():
        done.append("build")
        time.sleep(0.1)
        return b"graph"

    def load(_):
        models = Models(cache=tmp_path / "cache")
        return models.derived(models.fetch("maker/model", "weights"), "graph", build).read_bytes()

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(load, range(4))) == {b"graph"}
    assert done == ["download", "build"]


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelError, match=r"Cannot keep models in .*cache"):
        Models(cache=tmp_path / "file" / "cache").derived(tmp_path / "file", "graph", bytes)


def test_onnx_runtime_finds_its_telemetry_turned_off():
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    script = (
        "import os, sys, memex.library;"
        "assert 'onnxruntime' not in sys.modules and os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    )
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_a_server_and_a_watcher_share_a_new_library_and_stop_cleanly(tmp_path, memex):
    save(scene(1), tmp_path / "photos")
    watching = ("ingest", tmp_path / "photos", "--watch", "--scheduler=", "--encoder=classic")
    with start(*watching) as watcher, serving(tmp_path / "library") as (server, _, _):
        try:
            assert watcher.stdout.readline().startswith("Added 1 frame")
        finally:
            watcher.send_signal(signal.SIGTERM)
    assert (server.returncode, watcher.returncode) == (0, 0)
    assert memex("check", "--json").lines[0]["ok"]


def test_without_dask_the_install_line_names_the_source(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'):
        connect("tcp://127.0.0.1:8786")


@pytest.fixture
def dask(monkeypatch):
    """A cluster in this process. Its workers answer "encoded" to any file."""
    answer = Future()
    answer.set_result("encoded")
    monkeypatch.setattr(cluster, "_processes", lambda *_: SimpleNamespace(submit=lambda *_: answer))
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(processes=False, protocol="tcp", **options) as local,
        closing(ClusterWorkers("classic", Models(), local.scheduler_address)) as workers,
    ):
        yield SimpleNamespace(
            local=local, workers=workers, encode=lambda path: workers.submit(path, ReadOptions()).result(20)
        )


def test_workers_that_join_later_are_given_work(dask, monkeypatch):
    monkeypatch.setattr(cluster, "_RECOUNT_SECONDS", 0)
    dask.local.scale(2)
    dask.local.wait_for_workers(2)
    assert (dask.encode(Path(__file__)), dask.workers.count) == ("encoded", 2)


def test_a_lost_scheduler_is_not_blamed_on_the_photo(dask):
    dask.workers._client.close()
    with pytest.raises(MemexError, match="scheduler") as raised:
        dask.encode(Path(__file__))
    assert not isinstance(raised.value, UnreadableMediaError)


def test_a_worker_that_may_not_read_is_not_blamed_on_the_photo(dask, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)
    with pytest.raises(MemexError, match="worker cannot read"):
        dask.encode(Path(__file__))


def test_a_photo_that_was_moved_meanwhile_costs_only_itself(dask, tmp_path):
    with pytest.raises(FileNotFoundError):  # which ingest lists as skipped
        dask.encode(tmp_path / "moved.jpg")
