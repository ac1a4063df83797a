import random

import pytest

from memex import Library
from memex.catalog.schema import segments
from memex.errors import LibraryError
from memex.storage.token import read_token
from tests.ingest.photos import first_hit, scene, shoot


def flip(path, position):
    content = bytearray(path.read_bytes())
    content[position] ^= 0x10
    path.write_bytes(content)


@pytest.fixture
def folder(tmp_path, photos, inline_workers):
    """A closed library with every kind of file, which has been read since it was last written."""
    shoot(photos, 0, 1, 2)
    with Library(tmp_path / "library") as library:
        library.ingest(photos)
        library.upload(shoot(tmp_path, 3)[0].read_bytes())
        library.forget([2])
        read_token(library.core.store)
    with Library(tmp_path / "library") as library:
        assert (library.count(), library.check().ok) == (3, True)
    return tmp_path / "library"


def test_one_flipped_byte_in_any_file_is_reported(folder, memex):
    stored = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size]
    assert {path.suffix for path in stored} == {".sqlite", ".sha256", ".pack", ".faiss", ".jpg", ""}
    chance = random.Random(0)
    for path in stored:
        size = path.stat().st_size
        # A file's start, the headers after it, its end, and anywhere.
        for position in (0, 18, min(size - 2, 4000), size - 1, chance.randrange(size)):
            flip(path, position)
            result = memex("check", "--json")
            assert (result.code, result.lines[0]["ok"]) == (1, False), (path.name, position)
            flip(path, position)
    assert memex("check", "--json").lines == [{"ok": True, "problems": [], "repaired": []}]


def test_damage_to_the_catalog_outlasts_writes_repairs_and_backups(folder, photos, tmp_path, memex):
    catalog = folder / "catalog.sqlite"
    flip(catalog, catalog.read_bytes().index(b"20240304_090000.jpg"))
    assert memex("exclude", "add", "anything").code == 0
    assert memex("backup", tmp_path / "backup").code == 0
    for place in (folder, tmp_path / "backup"):
        result = memex("check", "--repair", "--library", place)
        assert (result.code, "does not match its checksum" in result.out) == (1, True)


@pytest.mark.parametrize(
    ("pattern", "harm"),
    [
        ("index/patch-*", "flip"),
        ("index/corner-*", "delete"),
        ("encodings.pack", "flip"),
        ("encodings.pack", "delete"),
        ("thumbnails.pack", "cut"),
    ],
)
def test_whatever_is_derived_is_repaired(folder, pattern, harm):
    with Library(folder) as library:
        thumbnails = {frame.id: library.thumbnail(frame.id) for frame in library.frames()}
    path = min(folder.glob(pattern))
    if harm == "flip":
        flip(path, 1000)
    elif harm == "cut":
        path.write_bytes(path.read_bytes()[:1000])
    else:
        path.unlink()
    with Library(folder) as library:
        assert not library.check().ok
        report = library.check(repair=True)
        assert (report.problems, bool(report.repaired)) == ([], True)
        assert {frame.id: library.thumbnail(frame.id) for frame in library.frames()} == thumbnails
        assert first_hit(library, scene(0)).id == 1


def test_a_repair_waits_for_an_absent_original(folder, photos, tmp_path):
    flip(folder / "thumbnails.pack", 1000)
    away = photos.rename(tmp_path / "unplugged")
    with Library(folder) as library:
        assert "in frame 1" in library.check(repair=True).problems[0]
        assert library.count() == 3
        away.rename(photos)
        assert library.check(repair=True).ok


def test_an_index_that_lacks_entries_is_noticed(folder):
    with Library(folder) as library:
        with library.core.store.writing() as connection:
            connection.execute(segments.delete().filter_by(kind="corner"))
        assert library.check().problems == ["The corner index does not agree with the catalog."]
        assert library.check(repair=True).ok


def test_an_emptied_catalog_is_not_taken_for_a_new_library(folder):
    (folder / "catalog.sqlite").write_bytes(b"")
    with pytest.raises(LibraryError, match="backup"):
        Library(folder)


def test_a_mistyped_library_does_not_pass(tmp_path, memex):
    assert memex("check", "--library", tmp_path / "mistyped").code == 2
    assert not (tmp_path / "mistyped").exists()
