"""Events, places and towns."""

from datetime import timedelta
from itertools import combinations, pairwise

import numpy as np
import pytest

from memex.catalog.schema import frames
from memex.enrich.events import change_points
from memex.enrich.towns import town_at
from tests.scenes import START, glance, save, scene


@pytest.mark.parametrize("seed", range(10))
def test_change_points_are_those_of_brute_force(seed):
    vectors = np.random.default_rng(seed).normal(size=(9, 3))

    def cost(edges):
        return sum(((vectors[a:b] - vectors[a:b].mean(axis=0)) ** 2).sum() + 2.5 for a, b in pairwise(edges))

    every = ([0, *inner, 9] for count in range(9) for inner in combinations(range(1, 9), count))
    assert change_points(vectors, 2.5) == min(every, key=cost)


def test_a_day_splits_where_the_scene_changes_but_not_at_a_glance(library, tmp_path):
    for minute, number in enumerate([0] * 3 + [5] + [0] * 3 + [1] * 7):
        save(glance(scene(number), minute), tmp_path / "photos", minute)
    save(scene(1), tmp_path / "photos", 100)
    save(scene(2), tmp_path / "photos", name="undated.jpg")
    library.ingest(tmp_path / "photos")
    events = list(library.events())
    assert [((event.start - START).seconds // 60, event.frames) for event in events] == [
        (0, 7),
        (7, 7),
        (100, 1),
    ]
    assert library.frame(events[0].key_frame).taken_at != START + timedelta(minutes=3)
    assert list(library.events(after="2024-03-04 09:10", before="2024-03-04 09:12")) == [events[1]]
    assert list(library.events(newest_first=True)) == events[::-1]


def test_recurring_views_become_places_with_visits(filled, log):
    places = filled.places.list()
    assert [(place.frames, place.visit_count, place.seconds) for place in places] == [(4, 2, 120)] * 3
    members = [[frame.path for frame in filled.frames(place=str(place.id))] for place in places]
    assert sorted(members) == sorted(log.paths.values())
    assert [event.frames for event in filled.events(place=str(places[0].id))] == [2, 2]


def test_a_name_survives_reindex_and_the_loss_of_the_first_frames(filled, tmp_path):
    desk = min(filled.places.list(), key=lambda place: place.last_seen)
    filled.places.rename(desk.id, "Desk")
    filled.reindex()
    filled.forget([frame.id for frame in filled.frames(place="Desk")][:3])
    filled.ingest(save(glance(scene(0), 77), tmp_path / "more", 5000))
    assert filled.enrich().places == 1
    assert [stay.start for stay in filled.places.get("desk").visits] == [
        START + timedelta(minutes=minutes) for minutes in (5000, 1441)
    ]


def test_places_merge(filled):
    first, second, _ = filled.places.list()
    filled.places.rename(second.id, "Home")
    merged = filled.places.merge(first.id, "Home")
    assert (merged.id, merged.name, merged.visit_count, len(filled.places.list())) == (first.id, "Home", 4, 2)


def test_the_same_view_in_two_towns_is_two_places(filled):
    with filled.core.store.writing() as connection:
        connection.execute(frames.update().values(latitude=39.57, longitude=2.65))
        connection.execute(frames.update().where(frames.c.id > 6).values(latitude=53.35, longitude=-6.26))
    filled.enrich()
    assert filled.places.list() == []  # each was seen once
    assert {event.town.split(", ")[-1] for event in filled.events()} == {"Spain", "Ireland"}
    assert filled.places.get(1).town == "Palma, Spain"


def test_the_open_sea_has_no_town():
    assert town_at(-40.0, -130.0) is None
