import os
import signal

import pytest
from distributed import LocalCluster

from memex import InputError, Library
from tests.scenes import small_log


def contents(library):
    store = library.core.store
    return [(f.path, f.taken_at) for f in library.frames()], store.encodings.path.read_bytes()


def test_a_cluster_gives_what_a_plain_ingest_gives_though_a_worker_dies(tmp_path):
    small_log(tmp_path / "photos", scenes=4, days=4, frames=4)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Library(tmp_path / "shared") as shared:
        killed = []

        def kill_half_way(stage, done, total):
            if stage == "Reading" and done >= 8 and not killed:
                killed.append(next(iter(cluster.workers.values())).pid)
                os.kill(killed[0], signal.SIGKILL)

        report = shared.ingest(
            tmp_path / "photos", scheduler=cluster.scheduler_address, progress=kill_half_way
        )
        assert killed and (report.added, report.skipped) == (64, [])
        with Library(tmp_path / "plain") as plain:
            plain.ingest(tmp_path / "photos")
            assert contents(shared) == contents(plain)


def test_a_wrong_address_is_named(library, log):
    with pytest.raises(InputError, match="nonsense"):
        library.ingest(log.photos, scheduler="nonsense://address")
