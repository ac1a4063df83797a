from datetime import timedelta

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import select

from memex import InputError, Library
from memex.catalog.enrichment import faces
from memex.catalog.schema import frames
from memex.catalog.times import DAY
from memex.errors import ModelError, NotFoundError
from memex.vision.thumbnails import decompress
from tests.enrich.faces import FACE_MODELS, with_badge
from tests.scenes import START, save, scene
from tests.shared import DATA, needs_data


def sure_paths(hits):
    return {hit.path for hit in hits if hit.confident}


def face_data(library, condition):
    with library.core.store.database.reading() as connection:
        return [
            value
            for row in connection.execute(select(faces.c.vector, faces.c.signature).where(condition))
            for value in row
        ]


def test_people_is_off_until_it_is_turned_on(filled, badges):
    filled.enrich(workers=0)
    assert not filled.coverage()["people"].enabled
    assert filled.coverage()["people"].done == 0
    with pytest.raises(InputError, match="enrich --people"):
        filled.search(with_badge(scene(9), 0), mode="person")


def test_a_face_is_found_in_other_places_and_boxed(met, meetings):
    hits = met.search(with_badge(scene(9), 1), mode="person", all_frames=True, explain=True)
    assert sure_paths(hits) == set(meetings.paths[3:])
    [beside] = [hit for hit in hits if hit.path == meetings.paths[3]]
    assert beside.box == pytest.approx((250 / 448, 60 / 336, 340 / 448, 150 / 336), abs=0.01)
    assert beside.matches[0].query == pytest.approx((40 / 448, 60 / 336, 130 / 448, 150 / 336), abs=0.01)
    assert not sure_paths(met.search(with_badge(scene(9), 4), mode="person"))


def test_the_region_chooses_the_face_and_filters_apply(met, meetings):
    both = with_badge(with_badge(scene(9), 0), 1, left=250)
    asked = {"mode": "person", "all_frames": True, "region": (0.05, 0.1, 0.35, 0.5)}
    assert sure_paths(met.search(both, **asked)) == {meetings.paths[n] for n in (0, 1, 3)}
    assert sure_paths(met.search(both, **asked, after="2024-03-05")) == {meetings.paths[3]}
    assert "No face" in met.search(both, mode="person", region=(0, 0.7, 0.3, 1)).note


def test_auto_asks_about_a_face_only_when_it_fills_the_query(met):
    assert met.search(with_badge(scene(9), 0, left=120, side=200))[0].evidence == "person"
    assert met.search(with_badge(scene(0), 0))[0].evidence != "person"


def test_visits_say_when_last_and_for_how_long(met, meetings):
    person = met.people.get("neighbour")
    assert (person.visit_count, person.seconds, person.last_seen) == (2, 120, START + timedelta(days=1))
    assert [stay.frames for stay in person.visits] == [1, 2]
    assert [stay.frames for stay in met.people.get(person.id, before="2024-03-05").visits] == [2]
    assert [found.name for found in met.people.list(after="2024-03-06")] == ["Colleague"]
    assert [frame.path for frame in met.frames(person="Colleague")] == meetings.paths[3:]
    assert min(decompress(met.people.thumbnail(person.cover)).shape[:2]) > 100


def test_a_large_group_filters_as_a_small_one_does(met, meetings, monkeypatch):
    monkeypatch.setattr("memex.catalog.enrichment._SMALL_GROUP", 1)
    monkeypatch.setattr("memex.enrich.neighbours._FEW", 1)
    assert [frame.path for frame in met.frames(person="Colleague")] == meetings.paths[3:]
    hits = met.search(with_badge(scene(9), 0), mode="person", all_frames=True, person="Colleague")
    assert sure_paths(hits) == {meetings.paths[3]}


def test_visits_follow_a_corrected_time(met):
    with met.core.store.writing() as connection:
        connection.execute(
            frames.update().values(taken_at=frames.c.taken_at + DAY, instant=frames.c.instant + DAY)
        )
    assert met.people.get("Neighbour").last_seen == START + timedelta(days=2)


def test_corrections_hold_when_more_frames_come(met, tmp_path):
    moved = met.people.get("Neighbour").face_list[0]
    apart = met.people.split("Neighbour", [moved.id])
    merged = met.people.merge(apart.id, "Colleague")
    assert (merged.name, merged.faces) == ("Colleague", 3)
    met.people.hide("Colleague")
    met.ingest(save(with_badge(scene(5), 0), tmp_path / "more", 9000))
    assert "Faces cover 5 of 6 frames" in met.search(with_badge(scene(9), 0), mode="person").note
    assert met.enrich(workers=0).people == 1
    assert [(person.name, person.faces) for person in met.people.list()] == [("Neighbour", 3)]
    assert moved in met.people.get("Colleague").face_list
    assert len(met.people.list(hidden=True)) == 2


def test_a_named_person_is_found_beyond_what_the_model_matches(met, meetings):
    met.people.merge("Neighbour", "Colleague")
    assert meetings.paths[4] in sure_paths(met.search(with_badge(scene(9), 0), mode="person"))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda people: people.rename("Neighbour", "colleague"), "Merge"),
        (lambda people: people.rename("Neighbour", "12"), "not a number"),
        (lambda people: people.rename("Neighbour", "\udcff"), "is text"),
        (lambda people: people.merge("Neighbour", "Neighbour"), "itself"),
        (lambda people: people.split("Neighbour", [10**30]), "no face"),
        (lambda people: people.split("Neighbour", []), "some of"),
        (lambda people: people.get("9" * 40), "no person"),
        (lambda people: people.list(limit=0), "limit"),
    ],
)
def test_mistakes_are_named(met, call, cause):
    with pytest.raises(InputError, match=cause):
        call(met.people)


def test_forgetting_a_person_erases_their_face_data_alone(met, meetings, stored_bytes):
    traces = [b"Colleague", *face_data(met, faces.c.person == met.people.get("Colleague").id)]
    assert all(trace in stored_bytes() for trace in traces)
    assert met.people.forget("Colleague") == 2
    assert not any(trace in stored_bytes() for trace in traces)
    assert met.enrich(workers=0).faces == 0
    assert not sure_paths(met.search(with_badge(scene(9), 1), mode="person"))
    assert meetings.paths[3] in sure_paths(met.search(with_badge(scene(9), 0), mode="person"))
    assert (met.count(), met.check().ok) == (5, True)


def test_forgetting_frames_erases_their_faces_and_whoever_has_none_left(met, stored_bytes):
    ids = [frame.id for frame in met.frames(person="Colleague")]
    traces = [b"Colleague", *face_data(met, faces.c.frame.in_(ids))]
    met.forget(ids)
    assert not any(trace in stored_bytes() for trace in traces)
    [person] = met.people.list()
    assert (person.faces, person.last_seen) == (2, START + timedelta(minutes=2))
    assert met.check().ok


def test_turning_people_off_erases_everybody(met, stored_bytes):
    traces = [b"Neighbour", *face_data(met, faces.c.id > 0)]
    assert met.people.turn_off() == 5
    assert not any(trace in stored_bytes() for trace in traces)
    assert met.enrich(workers=0).people == 0
    assert met.check().ok
    with pytest.raises(NotFoundError):
        met.people.thumbnail(1)


def test_an_edited_photo_is_examined_again(library, badges, tmp_path):
    library.ingest(save(with_badge(scene(0), 0), tmp_path / "photos").parent)
    library.enrich(people=True, workers=0)
    library.ingest(save(with_badge(scene(1), 1), tmp_path / "photos").parent)
    assert library.people.list() == []
    assert library.enrich(workers=0).faces == 1
    assert library.search(with_badge(scene(9), 1), mode="person")[0].confident
    assert library.check().ok


def test_missing_and_damaged_models_leave_people_off(filled, tmp_path):
    with pytest.raises(ModelError, match="--face-models"):
        filled.enrich(people=True, face_models=tmp_path)
    for name in ("shape_predictor_5_face_landmarks.dat", "dlib_face_recognition_resnet_model_v1.dat"):
        (tmp_path / name).write_bytes(b"BZh91AY")
    with pytest.raises(ModelError, match="damaged"):
        filled.enrich(people=True, face_models=tmp_path)
    assert not filled.coverage()["people"].enabled


@needs_data
def test_dlib_tells_small_faces_apart(library, tmp_path):
    for number in range(3):
        frame = Image.fromarray(scene(number))
        frame.paste(Image.open(DATA / f"people/library/p0{number}-0.jpg").resize((144, 144)), (250, 100))
        save(np.asarray(frame), tmp_path / "photos", 60 * number)
    library.ingest(tmp_path / "photos")
    library.enrich(people=True, face_models=FACE_MODELS, workers=0)
    with Library(tmp_path / "library") as reopened:
        hit = reopened.search(DATA / "people/queries/p01.jpg")[0]
    assert (hit.taken_at, hit.evidence) == (START + timedelta(hours=1), "person")
    assert hit.box.left < 322 / 448 < hit.box.right < hit.box.left + 0.2
