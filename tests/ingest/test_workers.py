"""Real encoding processes, with decoders that fail."""

import sys
from pathlib import Path

import pytest

from memex import Library
from memex.ingest import workers
from memex.media.shots import ReadOptions
from memex.models import Models
from tests.ingest.photos import counts, scene
from tests.scenes import save


@pytest.fixture(autouse=True)
def faulty_decoders(monkeypatch):
    script = Path(__file__).with_name("faulty_worker.py")
    monkeypatch.setattr(workers, "_COMMAND", [sys.executable, str(script)])


def test_a_crashing_decoder_costs_one_file(photos, tmp_path):
    crash, *_ = (
        save(scene(n), photos, name=f"{name}.jpg") for n, name in enumerate(["crash", "good", "unlucky"])
    )
    with Library(tmp_path / "library") as library:
        report = library.ingest(photos, workers=1)
    assert report.added == 2
    assert [(skipped.path, skipped.reason) for skipped in report.skipped] == [(crash, "the decoder crashed")]


def test_a_hanging_decoder_costs_one_file(photos, monkeypatch):
    good, hang = (save(scene(0), photos, name=f"{name}.jpg") for name in ("good", "hang"))
    pool = workers.LocalWorkers("dinov2", Models(), 1)
    try:
        pool.submit(good, ReadOptions()).result()
        with monkeypatch.context() as patch, pytest.raises(workers.WorkerLostError, match="no answer"):
            patch.setattr(workers, "SECONDS_PER_FRAME", 0.2)
            pool.submit(hang, ReadOptions()).result()
        assert len(pool.submit(good, ReadOptions()).result().frames) == 1
    finally:
        pool.close()


def test_a_skipped_file_is_tried_again_on_request(library, photos, monkeypatch):
    save(scene(0), photos)
    with monkeypatch.context() as patch:
        patch.setattr("memex.media.opening.STILL_MEGABYTES", 0)
        library.ingest(photos)
    assert counts(library.ingest(photos)) == {"skipped": 1}
    assert counts(library.ingest(photos, retry_skipped=True)) == {"added": 1}
