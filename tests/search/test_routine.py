"""The product's own question, on a drawn desk."""

import io
import shutil
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import func, select

from memex import Library
from memex.catalog.schema import frames
from memex.errors import InputError
from memex.options import Filter
from memex.search.shortlist import Shortlister
from tests.scenes import START, save, scene
from tests.search.desk import BOOK, DAY, MUG, desk, holds

MUGS = {3: (0.25, 0.3), 9: (0.7, 0.7), 12: (0.75, 0.25)}
BOOKS = {6: (0.3, 0.7), 10: (0.5, 0.4)}
NOW = desk(999, MUG, (0.3, 0.72))


@pytest.fixture(scope="module")
def routine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routine")
    for day in range(14):
        item, at = (MUG, MUGS[day]) if day in MUGS else (BOOK, BOOKS[day]) if day in BOOKS else (None, None)
        for minute in range(3):
            save(desk(10 * day + minute, item, at), folder / "photos", day * DAY + minute)
        save(scene(50 + day), folder / "photos", day * DAY + 300)
    save(np.full((336, 448, 3), 6, np.uint8), folder / "photos", 400)
    with Library(folder / "library") as library:
        library.ingest(folder / "photos")
        yield SimpleNamespace(library=library, folder=folder)


def days(hits):
    return [(hit.taken_at - START).days for hit in hits]


def test_the_other_times_with_the_mug_come_first_and_are_boxed(routine):
    hits = routine.library.search(NOW, explain=True)
    assert set(days(hits[:3])) == MUGS.keys()
    for hit, day in zip(hits[:3], days(hits), strict=False):
        assert hit.confident and hit.evidence == "object" and hit.visit.frames == 3
        assert holds(hit.box, MUGS[day])
        left, top, right, bottom = hit.matches[0].query
        assert abs((left + right) / 2 - 0.3) < 0.15 and abs((top + bottom) / 2 - 0.72) < 0.15
    assert len(set(days(hits[:14]))) == 14  # a visit each


def test_rare_words_fetch_frames_that_the_view_does_not(routine, monkeypatch):
    monkeypatch.setattr("memex.search.visual._VIEWS", 8)
    assert set(days(routine.library.search(NOW, limit=2))) < MUGS.keys()


def test_routine_frames_have_places_of_their_own_on_the_shortlist(routine):
    with routine.library.core.store.database.reading() as connection:
        rows = connection.execute(select(frames.c.record, frames.c.anchor)).all()
        ranked = np.random.default_rng(0).permutation([row.record for row in rows])
        chosen = Shortlister(connection, Filter()).routine(ranked, 5)
    leaning = {row.record for row in rows if row.anchor}
    assert 5 < len(leaning) < len(rows)
    assert [row.record for row in chosen] == [record for record in ranked if record in leaning][:5]


@pytest.mark.parametrize("query", [{"image": MUG}, {"image": NOW, "region": (0.2, 0.59, 0.4, 0.85)}])
def test_a_close_up_or_a_region_finds_the_thing_where_it_is_small(routine, query):
    hits = routine.library.search(**query, limit=3)
    assert set(days(hits)) == MUGS.keys()
    assert all(holds(hit.box, MUGS[day]) for hit, day in zip(hits, days(hits), strict=True))


def test_where_did_i_last_see_it(routine):
    assert days(routine.library.search(MUG, order="newest", limit=3)) == [12, 9, 3]
    assert days(routine.library.search(NOW, mode="object", order="newest", limit=3)) == [12, 9, 3]


def test_the_place_mode_ignores_the_mug(routine):
    hits = routine.library.search(NOW, mode="place", limit=14)
    assert all(hit.confident and hit.evidence == "view" for hit in hits)


def test_changes_box_the_mug_and_nothing_on_an_ordinary_day(routine):
    assert holds(routine.library.changes(NOW).changes[0].box, (0.3, 0.72))
    ordinary = routine.library.changes(desk(998))
    assert ordinary.changes == [] and len(ordinary.usual) >= 5
    assert "not been seen" in routine.library.changes(scene(400)).note


def test_a_mug_that_stayed_for_the_whole_visit_is_still_a_change(routine):
    [frame] = routine.library.frames(after=START + timedelta(days=9), limit=1)
    assert holds(routine.library.changes(frame.id).changes[0].box, MUGS[9])


def test_novelty_picks_the_days_with_a_thing_and_never_darkness(routine):
    late = {"after": START + timedelta(days=6), "hours": "9-10"}
    assert set(days(routine.library.moments(4, **late))) == {6, 9, 10, 12}
    [dark] = [frame for frame in routine.library.frames() if frame.blank]
    assert dark.novelty == 0
    assert dark.id not in [hit.id for hit in routine.library.search(NOW, all_frames=True, limit=2000)]


def test_a_blank_query_and_a_new_place_say_so(routine):
    blank = routine.library.search(np.zeros((240, 320, 3), np.uint8))
    assert blank == [] and "blank" in blank.note
    new = routine.library.search(np.random.default_rng(0).integers(0, 255, (30, 40, 3), np.uint8))
    assert new.note == "No confident match." and new and not any(hit.confident for hit in new)


def test_filters_apply_before_the_top_is_taken(routine, monkeypatch):
    monkeypatch.setattr("memex.search.visual._VIEWS", 4)
    for narrow in (0, 5000):
        monkeypatch.setattr("memex.search.shortlist._NARROW", narrow)
        hits = routine.library.search(desk(997), after=START + timedelta(days=13), limit=1)
        assert days(hits) == [13] and hits[0].confident


def test_feedback_draws_towards_examples_and_away_from_others(routine):
    library = routine.library
    [book] = library.frames(after=START + timedelta(days=6), limit=1)
    assert set(days(library.search(desk(996), more=[book.id], limit=2))) == BOOKS.keys()
    assert set(days(library.search(more=[book.id], limit=2))) == BOOKS.keys()
    assert not BOOKS.keys() & set(days(library.search(desk(996), fewer=[book.id], limit=10)))


def test_routine_frames_are_small_and_survive_the_forgetting_of_their_anchors(routine, tmp_path):
    shutil.copytree(routine.folder / "library", tmp_path / "copy")
    with Library(tmp_path / "copy") as library:
        with library.core.store.database.reading() as connection:
            assert connection.scalar(select(func.count(frames.c.anchor))) >= 20
        library.forget(before=START + timedelta(days=8))
        assert set(days(library.search(desk(995), limit=6))) == set(range(8, 14))
        assert set(days(library.search(NOW, limit=2))) == {9, 12}
        assert library.check().ok


def test_every_form_of_a_picture_gives_the_same_hits(routine):
    encoded = io.BytesIO()
    Image.fromarray(NOW).save(encoded, "PNG")
    (path := routine.folder / "now.png").write_bytes(encoded.getvalue())
    answers = [
        routine.library.search(form)
        for form in (NOW, Image.fromarray(NOW), encoded.getvalue(), path, str(path))
    ]
    assert all(answer == answers[0] for answer in answers)


def test_a_frame_asked_about_by_id_is_not_its_own_answer(routine):
    [frame] = routine.library.frames(after=START + timedelta(days=9), limit=1)
    assert set(days(routine.library.search(frame.id, limit=2))) == {3, 12}
    assert routine.library.search(frame.path, all_frames=True, limit=1)[0].id == frame.id


def test_a_frame_or_a_numpy_id_asks_as_its_id_does(routine):
    [frame] = routine.library.frames(limit=1)
    assert routine.library.search(frame) == routine.library.search(np.int64(frame.id))
    assert routine.library.search(frame) == routine.library.search(frame.id)


def test_a_region_under_a_few_pixels_is_refused(routine):
    with pytest.raises(InputError, match="region is under"):
        routine.library.search(NOW, region=(0.5, 0.5, 0.5001, 0.5001))
