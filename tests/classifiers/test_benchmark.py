import csv
import os
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from memex.classifiers import workbench
from memex.classifiers.cache import ArrayCache
from memex.errors import InputError
from memex.evaluation.classification.splits import read_splits


@pytest.fixture
def data(textures, tmp_path):
    return shutil.copytree(textures, tmp_path / "data")


@pytest.fixture
def benchmark(memex, data, tmp_path):
    def run(*arguments, words="20"):
        recipe = ("--recipe", "scenes", "--words", words)
        return memex("benchmark", "classify", data, "--cache", tmp_path / "cache", *recipe, *arguments)

    return run


@pytest.fixture
def decoded(monkeypatch):
    paths, read_picture = [], workbench.read_picture
    monkeypatch.setattr(
        workbench, "read_picture", lambda *given: paths.append(given[0]) or read_picture(*given)
    )
    return paths


def test_the_three_layouts(data):
    (data / "train").rename(data / "train_input")
    (data / "test").rename(data / "test_input")
    _, [given] = read_splits(data)
    assert {path.parts[-3] for path in given.test.paths} == {"test_input"}
    _, [drawn] = read_splits(data / "train_input", train_per_class=3)
    assert (drawn.train.labels.tolist(), drawn.test.labels.tolist()) == (
        [0] * 3 + [1] * 3 + [2] * 3,
        [0, 1, 2],
    )
    with pytest.raises(InputError, match="'across' has 4 images"):
        read_splits(data / "train_input", train_per_class=4)


def test_random_splits_part_all_the_images_and_follow_the_seed(textures):
    def trained(seed):
        return [split.train.paths for split in read_splits(textures, 3, seed=seed)[1]]

    for split in read_splits(textures, 3)[1]:
        assert sorted(split.train.paths + split.test.paths) == sorted(textures.rglob("*.jpg"))
        assert np.bincount(split.train.labels).tolist() == [4, 4, 4]
    assert trained(0) == trained(0) != trained(1)
    assert len(set(trained(0))) == 3


def test_splits_give_each_result_their_mean_and_their_spread(benchmark):
    lines = benchmark("--splits", "3", "--json", words="2").lines
    assert [line["classifier"] for line in lines] == ["linear-svm", "rbf-svm"]
    each = lines[0]["accuracies"]
    assert len(each) == 3
    assert (lines[0]["accuracy"], lines[0]["spread"]) == pytest.approx((np.mean(each), np.std(each, ddof=1)))
    np.testing.assert_allclose(np.sum(lines[0]["confusion"], axis=0), 1)


def test_the_codebook_comes_from_training_images_alone(benchmark, decoded, monkeypatch):
    seen, fit = [], workbench.fit_codebook
    monkeypatch.setattr(workbench, "fit_codebook", lambda *given: seen.extend(decoded) or fit(*given))
    benchmark("--json")
    assert [path.parts[-3] for path in seen] == ["train"] * 12


def test_the_cache_goes_by_content_and_options(benchmark, data, decoded):
    first = benchmark("--json").lines[0]
    assert (first["accuracy"], len(decoded)) == (1, 21)
    (data / "test/dots/4.jpg").rename(data / "test/dots/renamed.jpg")
    benchmark("--splits", "2", "--classifier", "naive-bayes", "--json", words="10")
    assert len(decoded) == 21
    Image.open(data / "test/across/4.jpg").rotate(180).save(data / "test/dots/5.jpg")
    assert benchmark("--json").lines[0]["confusion"][0][1] == pytest.approx(1 / 3)
    assert len(decoded) == 22
    benchmark("--bin-size", "6", "--json")
    assert len(decoded) == 43


def test_the_cache_mends_a_short_entry_and_keeps_to_its_limit(tmp_path):
    cache, kilobyte = ArrayCache(tmp_path / "cache", limit=4000), {"values": np.ones(1000, np.uint8)}
    cache.get("first", lambda: kilobyte)
    os.truncate(tmp_path / "cache/first.arrays", 500)
    assert cache.get("first", lambda: kilobyte)["values"].sum() == 1000
    for key in "abcdefgh":
        cache.get(key, lambda: kilobyte)
    assert 0 < sum(path.stat().st_size for path in (tmp_path / "cache").iterdir()) <= 4000


def test_the_report_compares_options_and_keeps_names_as_text(benchmark, data, tmp_path):
    name, out = "=<script>x", tmp_path / "report"
    for side in ("train", "test"):
        (data / side / "dots").rename(data / side / name)
    shutil.copy(data / "test" / name / "4.jpg", data / "test/across/misfiled.jpg")
    done = benchmark("--sampler", "grid,harris", "--classifier", "naive-bayes", "--out", out, words="10,20")
    assert done.out.count("naive-bayes, ") == 4

    page = (out / "report.html").read_text()
    assert "<script" not in page
    assert "across called =&lt;script&gt;x" in page
    assert "misfiled.jpg" in page
    assert "sampler by words" in page
    assert "times as often" in page
    assert {source[:11] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image/"}

    stem = out / "confusion-naive-bayes-sampler-grid-words-20"
    rows = list(csv.reader(stem.with_suffix(".csv").read_text().splitlines()))
    assert rows[:2] == [["called \\ true", f"'{name}", "across", "upright"], [f"'{name}", "1", "0.25", "0"]]
    assert min(Image.open(stem.with_suffix(".png")).size) > 200
    assert (out / "rates.csv").read_text().splitlines()[2].startswith("across,0.75")


def test_mistakes_exit_with_two_before_any_work(benchmark, data, decoded):
    for arguments, message in [
        (("--sampler", "grid,sieve"), "sampler"),
        (("--splits", "0"), "at least 1"),
        (("--out", data / "test/dots/4.jpg"), "4.jpg"),
    ]:
        done = benchmark(*arguments)
        assert (done.code, message in done.err) == (2, True)
    shutil.rmtree(data / "test/dots")
    assert "dots is missing" in benchmark().err
    assert not decoded
