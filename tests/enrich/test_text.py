"""Descriptions and recognised words, with the real models."""

import shutil
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from memex import Library
from memex.catalog.enrichment import descriptions
from memex.enrich.ocr import Line
from memex.enrich.siglip import Siglip
from memex.enrich.siglip_graphs import picture_graph
from memex.enrich.words import add_reading
from memex.models import Models
from memex.options import Box
from memex.vision.runtime import Network
from tests.enrich import notes
from tests.scenes import photo, save, scene

# The first values, in thousandths, that `transformers` gives in float32.
PICTURE = [2, -9, 16, 5, -11, -3, 11, -4, 18, 18, -12, -1, -1, 0, 15, -17, 5, -15, -10, -12, -24, -28]
SENTENCE = [-15, 35, 4, -24, -13, 3, 13, -18, -5, -14, -18, 20, 57, -6, -19, -14, 0, 37, 51, -26, -4, 13]


def with_disc(pixels, colour):
    return cv2.circle(pixels.copy(), (224, 168), 110, colour, -1, cv2.LINE_AA)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    paper = np.full((336, 448, 3), 245, np.uint8)
    pictures = {
        "red": with_disc(paper, (220, 0, 0)),
        "blue": with_disc(paper, (0, 0, 220)),
        "scene": scene(0),
        "dark": np.zeros_like(paper),
        "password": notes.page("Mum's wi-fi: quixotic\nzebrafish AND tea at 12:30", (640, 200)),
        "gametes": notes.page(notes.TOPICS[3][0], (800, 300)),
        "kidney": notes.page(notes.TOPICS[7][0], (800, 300)),
    }
    paths = {
        name: save(pixels, folder / "photos", 45 * n) for n, (name, pixels) in enumerate(pictures.items())
    }
    with Library(folder / "library") as opened:
        opened.ingest(folder / "photos", workers=1)
        report = opened.enrich(text=True, ocr=True, workers=1)
    return SimpleNamespace(library=folder / "library", paths=paths, report=report)


@pytest.fixture
def read(desk, tmp_path):
    shutil.copytree(desk.library, tmp_path / "library")
    with Library(tmp_path / "library") as opened:
        yield opened


def test_siglip_agrees_with_the_reference_implementation(tmp_path):
    model, (y, x) = Siglip(Models()), np.mgrid[:240, :320]
    quantised = model.picture(photo())
    (graph := tmp_path / "float.onnx").write_bytes(picture_graph(model._weights, quantise=False))
    model._picture_tower = Network(graph)
    graph.unlink()
    picture = model.picture(np.uint8(np.dstack([x % 256, y, (x // 40 + y // 40) % 2 * 255])))
    sentence = model.sentence("A bowl of noodles!")
    np.testing.assert_allclose(1000 * picture[:22], PICTURE, atol=1)
    assert quantised @ model.picture(photo()) > 0.97
    assert np.corrcoef(sentence[:22], SENTENCE)[0, 1] > 0.95


def test_blank_frames_are_not_opened_and_only_text_is_kept(desk):
    assert (desk.report.text, desk.report.ocr, desk.report.blank, desk.report.readings) == (7, 7, 1, 3)


def test_a_description_finds_its_picture(read, desk):
    for colour in ("red", "blue"):
        hits = read.search(text=f"a {colour} circle")
        assert (hits[0].path, hits[0].evidence, hits[0].confident) == (
            desk.paths[colour],
            "description",
            True,
        )
    assert not any(hit.confident for hit in read.search(text="a horse in a meadow"))
    assert desk.paths["red"] not in [hit.path for hit in read.search(text="a red circle", hours="9:30-23")]


def test_text_steers_a_search_by_picture(read, desk):
    green = with_disc(np.full((336, 448, 3), 245, np.uint8), (0, 160, 0))
    for colour in ("red", "blue"):
        assert read.search(green, text=colour)[0].path == desk.paths[colour]


@pytest.mark.parametrize("typed", ["mum's", "wi-fi", "12:30", "zebrafish AND", '"quixotic', "ZEBRAFISH*"])
def test_words_are_found_with_a_snippet_and_are_never_syntax(read, desk, typed):
    hit = read.search(text=typed)[0]
    assert (hit.path, hit.confident) == (desk.paths["password"], True)
    assert typed.strip('"*').lower()[:3] in hit.snippet.lower()


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*"\"'*^:()-+{},\0\udcff é麺", "NEAR", " OR ", " NOT ", "text :", "tea"]), max_size=6
    )
)
def test_no_text_breaks_a_search(read, pieces):
    assert read.search(text="".join([*pieces, " zebrafish"]))[0].snippet


def test_a_photographed_question_finds_its_notes(read, desk):
    for topic, name in ((3, "gametes"), (7, "kidney")):
        hit = read.search(notes.question_photo(topic))[0]
        assert (hit.path, hit.evidence) == (desk.paths[name], "words")


def test_a_page_that_stays_in_view_keeps_its_words_rare(filled):
    with filled.core.store.writing() as connection:
        for frame in range(12, 0, -1):
            add_reading(
                connection,
                frame,
                [Line("marsupial gestation" if frame > 1 else "牛肉麺 menu", Box(0, 0, 1, 1))],
            )
    assert filled.search(text="how long is marsupial gestation")[0].confident
    assert filled.search(text="肉麺")[0].snippet == "牛肉麺 menu"


def test_order_keeps_to_what_followed(read, desk):
    def after(within, **first):
        hits = read.search(text="a circle", all_frames=True, within=within, **first)
        return {hit.path for hit in hits}

    assert after("1h", following_text="quixotic") == {desk.paths["gametes"]}
    assert after("2h", following_text="quixotic") == {desk.paths["gametes"], desk.paths["kidney"]}
    assert after("2h", following=desk.paths["scene"]) == {desk.paths["password"]}
    assert "come first" in read.search(text="a circle", following_text="a horse in a meadow").note


def test_all_survives_reindex_and_backup(read, desk, tmp_path):
    read.reindex()
    read.backup(tmp_path / "copy")
    with Library(tmp_path / "copy") as copy:
        assert copy.check().ok
        assert copy.search(text="a blue circle")[0].path == desk.paths["blue"]
        assert copy.search(text="quixotic")[0].path == desk.paths["password"]


def test_check_notices_descriptions_that_the_index_lacks(read):
    with read.core.store.writing() as connection:
        connection.execute(descriptions.update().values(signature=bytes(128)))
    assert "description index" in " ".join(read.check().problems)
    assert read.check(repair=True).ok


def test_forgetting_erases_words_and_descriptions(read, desk, stored_bytes):
    frame = read.search(text="quixotic")[0].id
    with read.core.store.database.reading() as connection:
        _, *vectors = connection.execute(select(descriptions).filter_by(frame=frame)).one()
    traces = [b"uixot", b"ebrafish", *vectors]  # FTS5 keeps stems, and shares their first letters
    assert all(trace in stored_bytes() for trace in traces)
    read.forget([frame])
    assert not any(trace in stored_bytes() for trace in traces)
    assert read.search(text="nephron")[0].path == desk.paths["kidney"]
    assert read.check().ok


def test_a_search_says_when_nothing_is_enriched(filled):
    hits = filled.search(text="noodles")
    assert not hits
    assert "cover 0 of 12 frames: run `memex enrich --text`" in hits.note
