import csv
import json
import os

import pytest

from tests.ingest.photos import scene, shoot
from tests.scenes import save

NOTE = '=HYPERLINK("x"), said Zoë\non two lines'


@pytest.fixture
def noted(library, photos):
    [path] = shoot(photos, 0)
    save(scene(1), photos, name=os.fsdecode(b"caf\xe9.jpg"))
    library.ingest(photos)
    quoted = NOTE.replace('"', '""')
    library.import_times(
        f'path,time,lat,lon,note\n{path},2024-03-04 09:00+02:00,53.3,-6.2,"{quoted}"'.encode()
    )
    library.labels.teach("@home", [1])
    return library


def test_json_lines_are_the_listed_frames_with_their_labels(noted, memex, monkeypatch):
    monkeypatch.setattr("memex.keeping.export._PAGE", 1)
    exported = memex("export", "--json").lines
    assert [line.pop("labels") for line in exported] == [["@home"], [f.name for f in noted.labels.of(2)]]
    assert exported == memex("list", "--json").lines
    assert [json.loads(part)["id"] for part in noted.export(after="2024")] == [1]


def test_a_csv_holds_no_formula_and_imports_again(noted, tmp_path, memex):
    table = tmp_path / "frames.CSV"
    assert memex("export", table, "--json").lines == [{"path": str(table), "frames": 2}]
    with table.open(encoding="utf-8-sig", newline="") as file:
        first, _ = csv.DictReader(file)
    cells = [first[name] for name in ("note", "labels", "utc_offset", "longitude")]
    assert cells == [f"'{NOTE}", "'@home", "UTC+02:00", "-6.2"]
    assert table.stat().st_mode & 0o077 == 0
    before = noted.frame(1)
    noted.undo_correction()
    noted.import_times(table)
    assert noted.frame(1) == before


def test_an_export_overwrites_nothing(noted, photos, tmp_path, memex):
    original = noted.frame(1).path
    content = original.read_bytes()
    (tmp_path / "link.csv").symlink_to(original)
    for target in (original, tmp_path / "link.csv", photos, tmp_path / "no" / "folder.csv"):
        assert memex("export", target).code == 2
    assert original.read_bytes() == content
    assert memex("export", tmp_path / "new.csv", "--label", "unknown").code == 2
    assert not (tmp_path / "new.csv").exists()
