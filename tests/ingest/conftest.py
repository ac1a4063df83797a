import pytest

from tests.ingest.photos import quick_workers


@pytest.fixture
def inline_workers(monkeypatch):
    workers = quick_workers()
    monkeypatch.setattr("memex.ingesting.LocalWorkers", workers)
    return workers


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"
