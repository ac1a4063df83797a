import shutil
from types import SimpleNamespace

import pytest

from memex import Library
from tests.enrich.faces import BadgeModel, with_badge
from tests.scenes import glance, save, scene


@pytest.fixture
def badges(monkeypatch):
    monkeypatch.setattr("memex.enrich.experts._face_model", lambda *_: BadgeModel())


@pytest.fixture(scope="session")
def meetings(tmp_path_factory):
    """Person 0 on two days, person 1 beside them on the second and alone on a third, and an empty frame."""
    folder = tmp_path_factory.mktemp("meetings")
    frames = {
        0: with_badge(scene(0), 0),
        2: with_badge(glance(scene(0), 1), 0),
        30: scene(3),
        1440: with_badge(with_badge(scene(1), 0), 1, left=250),
        2880: with_badge(scene(2), 1),
    }
    paths = [save(pixels, folder / "photos", minutes) for minutes, pixels in frames.items()]
    with Library(folder / "library") as opened:
        opened.ingest(folder / "photos", workers=1)
    return SimpleNamespace(library=folder / "library", paths=paths)


@pytest.fixture
def met(meetings, badges, tmp_path, inline_workers):
    """A copy of `meetings` with people on, and with them named Neighbour and Colleague."""
    shutil.copytree(meetings.library, tmp_path / "library")
    with Library(tmp_path / "library") as opened:
        opened.enrich(people=True, workers=0)
        for person in opened.people.list():
            opened.people.rename(person.id, "Neighbour" if person.faces == 3 else "Colleague")
        yield opened


@pytest.fixture
def stored_bytes(tmp_path):
    return lambda: b"".join(path.read_bytes() for path in (tmp_path / "library").rglob("*") if path.is_file())
