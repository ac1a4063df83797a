import shutil

import numpy as np
import pytest

from memex import Library
from memex.errors import InputError, NotFoundError
from memex.labels import inference, lessons
from tests.scenes import glance, save, scene


@pytest.fixture
def ids(filled, log):
    """The ids of each scene's four frames."""
    by_path = {frame.path: frame.id for frame in filled.frames()}
    return [[by_path[path] for path in paths] for paths in log.paths.values()]


def members(library, name):
    return [frame.id for frame in library.frames(label=name)]


def upload(library, pixels, folder, minutes):
    path = save(pixels, folder, minutes)
    return library.upload(path.read_bytes(), path.name)[0].id


def test_one_example_labels_its_scene_and_the_rest_is_none_of_these(filled, ids):
    label = filled.labels.teach(" Kitchen ", ids[0][:1])
    assert (label.name, label.frames, label.examples, label.cover) == ("Kitchen", 4, 1, ids[0][0])
    assert members(filled, "kitchen") == ids[0]
    assert [[one.example for one in filled.labels.of(frame)] for frame in ids[0][:2]] == [[True], [False]]
    assert not filled.labels.of(ids[1][0])


def test_labels_filter_searches_and_survive_a_new_codebook(filled, ids):
    filled.labels.teach("desk", ids[1][:1])
    filled.reindex()
    filled.labels.teach("door", ids[2][:1])
    assert members(filled, "desk") == ids[1]
    assert {hit.id for hit in filled.search(scene(1), label="desk", all_frames=True)} == set(ids[1])
    assert {hit.id for hit in filled.search(scene(1), label="door", all_frames=True)} <= set(ids[2])


def test_no_photo_and_no_model_is_needed(library, log, tmp_path):
    shutil.copytree(log.photos, tmp_path / "photos")
    library.ingest(tmp_path / "photos")
    shutil.rmtree(tmp_path / "photos")
    with Library(tmp_path / "library", models=tmp_path / "nothing") as bare:
        assert bare.labels.teach("kitchen", [next(bare.frames()).id]).frames == 4


def test_new_frames_are_labelled_without_going_over_the_old(filled, ids, tmp_path, monkeypatch):
    filled.labels.teach("kitchen", ids[0][:2])
    seen, labels_of = [], lessons.Learned.labels_of
    monkeypatch.setattr(
        lessons.Learned, "labels_of", lambda *given: seen.extend(given[1]) or labels_of(*given)
    )
    again = upload(filled, glance(scene(0), 7), tmp_path, 5000)
    upload(filled, scene(9), tmp_path, 6000)
    filled.labels.catch_up()
    assert members(filled, "kitchen") == [*ids[0], again]
    assert len(seen) == 2


def test_an_interrupted_labelling_is_finished_by_the_next_call(filled, ids, monkeypatch):
    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(inference, "_BATCH", 3)
    with pytest.raises(KeyboardInterrupt):
        filled.labels.teach("door", ids[2][:1], interrupt)
    assert members(filled, "door") != ids[2]
    with Library(filled.status().library) as other:
        other.labels.catch_up()
    assert members(filled, "door") == ids[2]


def test_what_a_forgotten_example_taught_is_unlearned(filled, ids):
    filled.labels.teach("rooms", [ids[0][0], ids[1][0]])
    assert members(filled, "rooms") == sorted(ids[0] + ids[1], key=lambda i: filled.frame(i).taken_at)
    filled.forget([ids[1][0]])
    filled.labels.catch_up()
    assert members(filled, "rooms") == ids[0]
    filled.forget([ids[0][0]])
    assert not filled.labels.all()
    filled.labels.catch_up()
    assert not filled.labels.of(ids[0][1])


def test_an_exclusion_lasts_until_the_frame_is_taught(filled, ids):
    filled.labels.teach("kitchen", ids[0][:2])
    filled.labels.exclude("kitchen", ids[0][3:])
    filled.labels.teach("desk", ids[1][:1])
    assert ids[0][3] not in members(filled, "kitchen")
    filled.labels.teach("kitchen", ids[0][3:])
    assert members(filled, "kitchen") == ids[0]


def test_an_exclusion_takes_the_frames_that_are_like_it(filled, ids):
    filled.labels.teach("kitchen", [ids[0][0], ids[1][0]])
    filled.labels.exclude("kitchen", ids[1][1:2])
    assert set(members(filled, "kitchen")) == {*ids[0], ids[1][0]}


def test_labels_compete_unless_they_share_an_example(filled, ids):
    filled.labels.teach("indoors", [ids[0][0], ids[1][0]])
    filled.labels.teach("kitchen", ids[0][1:2])
    assert [label.name for label in filled.labels.of(ids[0][3])] == ["kitchen"]
    filled.labels.teach("kitchen", ids[0][:1])
    assert [label.name for label in filled.labels.of(ids[0][3])] == ["indoors", "kitchen"]


def test_renaming_merging_and_removing(filled, ids):
    first = filled.labels.teach("kitchen", ids[0][:1])
    filled.labels.teach("desk", ids[1][:1])
    assert filled.labels.rename("kitchen", "KITCHEN").name == "KITCHEN"
    merged = filled.labels.rename("desk", "kitchen")
    assert (merged.id, merged.examples, merged.frames) == (first.id, 2, 8)
    filled.labels.remove(merged.id)
    assert not filled.labels.all()
    assert filled.labels.teach("kitchen", [ids[0][0], ids[1][0]]).frames == 8


def test_a_log_of_one_frame_and_blank_frames(library, tmp_path):
    only = upload(library, scene(0), tmp_path, 0)
    assert library.labels.teach("all", [only]).frames == 1
    dark = upload(library, np.zeros((336, 448, 3), np.uint8), tmp_path, 1)
    assert members(library, "all") == [only]
    with pytest.raises(InputError, match="blank"):
        library.labels.teach("pocket", [dark])


def test_mistakes_are_named_and_change_nothing(filled):
    for name in ("", " ", "a\nb", "x" * 101, "\udcff"):
        with pytest.raises(InputError, match="name"):
            filled.labels.teach(name, [1])
    with pytest.raises(InputError, match="at least one"):
        filled.labels.teach("kitchen", [])
    with pytest.raises(NotFoundError, match="frame 999"):
        filled.labels.teach("kitchen", [1, 999])
    with pytest.raises(NotFoundError, match="kitchen"):
        filled.labels.remove("kitchen")


def test_the_commands(memex, ids):
    assert "no labels" in memex("label", "list").out
    assert memex("label", "teach", "kitchen", ids[0][0], "--json").lines[0]["frames"] == 4
    assert len(memex("list", "--label", "kitchen", "--json").lines) == 4
    assert memex("label", "show", ids[1][0]).out == f"{ids[1][0]}: none of these\n"
    assert memex("label", "rename", "kitchen", "home", "--json").lines[0]["name"] == "home"
    assert memex("label", "exclude", "home", ids[0][3], "--json").lines[0]["frames"] < 4
    assert "home" in memex("label", "list").out
    assert memex("label", "remove", "home", "--json").lines == [{"removed": "home"}]
    assert memex("label", "remove", "home").code == 2


def test_the_routes(client, ids):
    label = client.post("/api/labels", json={"name": "<b>", "frames": ids[0][:1]}).json()
    assert label == {"id": label["id"], "name": "<b>", "frames": 4, "examples": 1, "cover": ids[0][0]}
    assert client.get("/api/labels").json() == {"labels": [label]}
    address, of_last = f"/api/labels/{label['id']}", f"/api/frames/{ids[0][3]}/labels"
    assert client.patch(address, json={"name": "home"}).json()["name"] == "home"
    assert client.get(of_last).json() == {"labels": [{"id": label["id"], "name": "home", "example": False}]}
    assert client.delete(f"{address}/frames/{ids[0][3]}").status_code == 200
    assert client.get(of_last).json() == {"labels": []}
    assert client.delete(address).json() == {"labels": []}
    assert client.delete(address).status_code == 404
    assert client.post("/api/labels", json={"name": "", "frames": [1]}).status_code == 400
