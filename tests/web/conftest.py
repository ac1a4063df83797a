"""A real server and a real browser. Any console error or request to another host fails the test."""

import shutil
import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import uvicorn
from playwright.sync_api import expect

from memex import Library
from memex.catalog.enrichment import faces, groups
from memex.vision.encoder import Encoder
from services.api.app import create_app
from services.settings import ServerSettings
from tests.conftest import TOKEN
from tests.scenes import glance, save, scene
from tests.web import diary
from tests.web.browser import DESKTOP, chromium, settle

PATIENCE = 30_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Photos to ask with. None of them is in the library."""
    folder = tmp_path_factory.mktemp("questions")
    pictures = {
        "ball": diary.desk(with_ball=True),
        "garden": scene(diary.GARDEN),
        "elsewhere": scene(diary.ELSEWHERE),
    }
    return SimpleNamespace(
        **{name: save(glance(pixels, 999), folder, name=f"{name}.jpg") for name, pixels in pictures.items()}
    )


@pytest.fixture(scope="session")
def diary_library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diary")
    with Library(folder / "library") as opened:
        opened.ingest(diary.write_diary(folder / "photos"))
        opened.enrich(ocr=True, workers=0)
    return folder / "library"


@pytest.fixture(scope="package")
def browser(photos):
    # A JPEG is a Motion JPEG of one frame, which Chromium plays as its camera.
    film = shutil.copy(photos.garden, photos.garden.with_suffix(".mjpeg"))
    camera = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with chromium("--disable-gpu", *camera, f"--use-file-for-fake-video-capture={film}") as launched:
        yield launched


@pytest.fixture
def stocked(diary_library, tmp_path, inline_workers):
    """A copy of the diary's library, which the test may change."""
    with Library(shutil.copytree(diary_library, tmp_path / "copy")) as opened:
        yield opened


@pytest.fixture
def people(stocked):
    """Two people, written into the catalog: drawn scenes have no faces. The first is at the desk twice."""
    box = dict(zip(("left", "top", "right", "bottom"), diary.BALL, strict=True))
    for days in (diary.BALL_DAYS, diary.DESK_DAYS[:1]):
        frames = [next(stocked.frames(after=day)).id for day in days]
        with stocked.core.store.writing() as connection:
            person = connection.scalar(groups.insert().values(kind="person").returning(groups.c.id))
            face = box | {"person": person, "quality": 1, "vector": bytes(256), "signature": bytes(32)}
            connection.execute(faces.insert(), [face | {"frame": frame} for frame in frames])
    return stocked.people.list()


@contextmanager
def served(library):
    config = uvicorn.Config(create_app(library, ServerSettings(token=TOKEN)), log_level="error")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def watch(browser):
    """`with watch(address) as page` opens a watched page. Put what a test provokes in `page.expected`."""

    @contextmanager
    def watched(address, **device):
        trouble = []
        # The browser's zone is far from UTC, so that a wall clock that it shifts would show.
        options = {"base_url": address, "locale": "en-GB", "timezone_id": "Pacific/Auckland"}
        # Drawing spinners and fades without a GPU is costly.
        with browser.new_context(**options, reduced_motion="reduce", **(DESKTOP | device)) as context:
            context.set_default_timeout(PATIENCE)
            own = (f"{address}/", f"blob:{address}/", "data:")
            context.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
            context.on("console", lambda message: message.type == "error" and trouble.append(message.text))
            context.on("weberror", lambda event: trouble.append(str(event.error)))
            page = context.new_page()
            page.expected = []
            yield page
        assert [each for each in trouble if not any(words in each for words in page.expected)] == []

    return watched


@pytest.fixture
def visit(watch, encoder, monkeypatch):
    """`with visit(library) as page` serves the library and signs in."""
    monkeypatch.setattr(Encoder, "load", lambda *_: encoder)  # saves loading the model for each server

    @contextmanager
    def signed_in(library, **device):
        with served(library) as address, watch(address, **device) as page:
            page.goto(f"/?token={TOKEN}")
            settle(page)
            yield page

    return signed_in


@pytest.fixture
def page(visit, stocked):
    with visit(stocked) as opened:
        yield opened
