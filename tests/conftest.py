import json
import shutil
import sys
from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings

from memex import Library
from memex.errors import MemexError
from memex.ingest.encoding import encode_file
from memex.ingest.workers import EncodedFile
from memex.models import Models
from memex.vision.encoder import Encoder
from services.api.app import create_app
from services.settings import ServerSettings
from tests.scenes import small_log

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
TOKEN = "a-token-for-tests"


@pytest.fixture(autouse=True)
def no_real_library(tmp_path, monkeypatch):
    for name in ("MEMEX_TOKEN", "MEMEX_ENCODER", "MEMEX_TIMEZONE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MEMEX_LIBRARY", str(tmp_path / "library"))


@pytest.fixture(scope="session")
def encoder():
    return Encoder.load("dinov2", Models())


@pytest.fixture
def inline_workers(encoder, monkeypatch):
    """Encode in this process, which saves starting workers. `.opened` lists the files that were decoded."""

    class InlineWorkers:
        count = 1
        opened = []  # noqa: RUF012

        def __init__(self, *arguments):
            pass

        def submit(self, path, options):
            self.opened.append(path)
            future = Future()
            try:
                future.set_result(EncodedFile(encoder.fingerprint, list(encode_file(path, options, encoder))))
            except MemexError as error:
                future.set_exception(error)
            return future

        def close(self):
            pass

    monkeypatch.setattr("memex.ingesting.LocalWorkers", InlineWorkers)
    return InlineWorkers


@pytest.fixture
def library(tmp_path, inline_workers):
    """An empty library, which is also the one that `memex` uses."""
    with Library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture(scope="session")
def log(tmp_path_factory):
    """Three scenes, on two days, two frames a visit. Tests must not change it."""
    folder = tmp_path_factory.mktemp("log")
    paths = small_log(folder / "photos")
    with Library(folder / "library") as opened:
        opened.ingest(folder / "photos")
    return SimpleNamespace(photos=folder / "photos", library=folder / "library", paths=paths)


@pytest.fixture
def filled(log, tmp_path, inline_workers):
    """A copy of `log`'s library, which is also the one that `memex` uses."""
    shutil.copytree(log.library, tmp_path / "library")
    with Library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture
def client(filled):
    app = create_app(filled, ServerSettings(token=TOKEN))
    with TestClient(app, "http://localhost", headers={"Authorization": f"Bearer {TOKEN}"}) as opened:
        yield opened


@pytest.fixture
def memex(capsys, monkeypatch):
    """Run the command in this process. The result has `code`, `out`, `err`, and with --json `lines`."""
    from services.cli.main import run

    def call(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["memex", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as stopped:
            run()
        out, err = capsys.readouterr()
        lines = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(code=stopped.value.code or 0, out=out, err=err, lines=lines)

    return call
