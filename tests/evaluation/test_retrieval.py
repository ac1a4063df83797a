import shutil

import pytest

from memex.evaluation.retrieval import average_precision, benchmark_retrieval, read_truth
from tests.scenes import glance, save, scene
from tests.shared import DATA, needs_data


def test_average_precision_by_hand():
    assert average_precision(list("axbyz"), set("abc")) == pytest.approx((1 + 2 / 3) / 3)


@pytest.fixture
def small_set(tmp_path, log, inline_workers):
    shutil.copytree(log.photos, tmp_path / "set/library")
    rows = []
    for number, paths in log.paths.items():
        save(glance(scene(number), 77), tmp_path / "set/queries", name=f"{number}.jpg")
        rows += [(f"queries/{number}.jpg", f"library/{path.name}") for path in paths]
    return tmp_path / "set", rows


@pytest.mark.parametrize(
    ("heading", "separator"), [("query,relevant", ","), ("\ufeffTruth\r\n\r\nQuery;Relevant", ";")]
)
def test_the_command_scores_a_set(memex, small_set, heading, separator):
    folder, rows = small_set
    rows[:4] = [("queries/0.jpg", rows[-1][1])]  # a wrong answer, so that the score must fall
    (folder / "truth.csv").write_text("\n".join([heading, *map(separator.join, rows)]))
    [line] = memex("benchmark", "retrieval", folder, "--json").lines
    assert line["recall_at_1"] == pytest.approx(2 / 3, abs=1e-3) and 2 / 3 < line["map"] < 0.75


def test_a_truth_file_that_names_a_missing_photo_is_refused(memex, small_set):
    folder, _ = small_set
    (folder / "truth.csv").write_text("query,relevant\nqueries/0.jpg,library/gone.jpg\n")
    result = memex("benchmark", "retrieval", folder)
    assert result.code == 2 and "Line 2" in result.err and "gone.jpg" in result.err


@pytest.mark.parametrize(("on_disk", "in_table"), [("\u00e9", "e\u0301"), ("e\u0301", "\u00e9")])
def test_an_accent_may_be_spelt_either_way(tmp_path, on_disk, in_table):
    (tmp_path / "query.jpg").touch()
    (photo := tmp_path / f"caf{on_disk}.jpg").touch()
    (tmp_path / "truth.csv").write_text(f"query,relevant\nquery.jpg,caf{in_table}.jpg\n", "utf-8")
    [[found]] = read_truth(tmp_path, None).values()
    assert found.samefile(photo)


@needs_data
def test_real_pages_are_found():
    assert benchmark_retrieval(DATA / "pages").recall_at_1 >= 0.95
