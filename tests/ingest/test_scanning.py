"""Which files a scan takes, and what it costs."""

import os
import sys
import tracemalloc
from contextlib import contextmanager

import pytest
from sqlalchemy import Engine, event

from memex import InputError, Library
from memex.catalog import files as known
from memex.ingest.scan import stamp_of
from tests.ingest.photos import counts, paths_by_id, scene, shoot
from tests.media.files import write
from tests.scenes import save

_opened = []  # lists that record each file that this process opens; an audit hook cannot be removed
sys.addaudithook(lambda name, details: name == "open" and _opened and _opened[-1].append(str(details[0])))


@contextmanager
def files_opened():
    _opened.append([])
    try:
        yield _opened[-1]
    finally:
        _opened.pop()


def test_litter_is_ignored(library, photos):
    [real] = shoot(photos, 0)
    for name in ("@eaDir/a.jpg", "._a.jpg", ".thumbnails/a.jpg", "Thumbs.db", "$RECYCLE.BIN/a.jpg", "a.txt"):
        write(photos / name, real.read_bytes())
    assert counts(library.ingest(photos)) == {"added": 1}


def test_odd_names_and_links_do_not_stop_the_run(library, photos, memex):
    latin = save(scene(0), photos, name=os.fsdecode(b"caf\xe9.jpg"))
    (photos / "dangling.jpg").symlink_to("nowhere")
    (photos / "itself.jpg").symlink_to("itself.jpg")
    (photos / "loop").symlink_to(photos)
    write(photos / "empty.jpg", b"")
    os.mkfifo(photos / "pipe.jpg")
    [report] = memex("ingest", photos, "--json").lines
    assert {os.path.split(skipped["path"])[1] for skipped in report["skipped"]} == {
        "dangling.jpg", "itself.jpg", "empty.jpg",
    }  # fmt: skip
    assert paths_by_id(library) == {1: latin}
    assert [skipped.reason for skipped in library.ingest(photos / "pipe.jpg").skipped] == [
        "not a regular file"
    ]


def test_overlapping_paths_count_each_file_once(library, photos):
    [path] = shoot(photos / "inner", 0)
    hidden = save(scene(1), photos / ".hidden", name="a.dat")
    assert counts(library.ingest(path, photos / "inner", photos, photos, hidden)) == {"added": 2}


@pytest.mark.parametrize("name", ["nowhere", "x" * 300, "a\0b", "~nobody-of-this-name/a", "\ud800", ""])
def test_an_impossible_path_is_a_clear_error(library, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for call in (library.ingest, library.unforget, library.import_times):
        with pytest.raises(InputError):
            call(name)


def test_a_library_inside_the_photos_does_not_ingest_itself(photos, tmp_path, inline_workers):
    shoot(photos, 0)
    with Library(photos / "memex") as library:
        library.upload(shoot(tmp_path, 1)[0].read_bytes())
        library.backup(photos / "backup")
        assert counts(library.ingest(photos)) == {"added": 1}
        assert counts(library.ingest(photos / "memex" / "uploads")) == {}


def test_a_second_ingest_opens_no_photo(library, photos):
    forgotten, kept = shoot(photos, 0, 1)
    write(photos / "bad.jpg", "text")
    library.ingest(photos)
    library.forget([1])
    write(photos / "copy of forgotten.jpg", forgotten.read_bytes())
    write(photos / "copy of kept.jpg", kept.read_bytes())
    with files_opened() as opened:
        library.ingest(photos)
    assert sum(name.endswith(".jpg") for name in set(opened)) == 2
    with files_opened() as opened:
        assert counts(library.ingest(photos)) == {"unchanged": 2, "forgotten": 2, "skipped": 1}
    assert [name for name in opened if name.startswith(str(photos))] == []


def test_a_rescan_asks_the_catalog_once_a_folder(library, photos):
    def statements_after_adding(numbers):
        with library.core.store.writing() as connection:
            for number in numbers:
                path = write(photos / f"{number}.jpg", b"")
                known.put_file(connection, os.fsencode(path), stamp_of(path.stat()), None)
        library.ingest(photos)
        statements = []

        def note(*details):
            statements.append(details[2])

        event.listen(Engine, "before_cursor_execute", note)
        try:
            assert counts(library.ingest(photos)) == {"unchanged": numbers.stop}
        finally:
            event.remove(Engine, "before_cursor_execute", note)
        return len(statements)

    assert statements_after_adding(range(10)) == statements_after_adding(range(10, 1000))


def test_memory_does_not_grow_with_the_run(library, tmp_path, monkeypatch):
    monkeypatch.setattr("memex.ingest.run._BATCH_FRAMES", 8)
    monkeypatch.setattr("memex.ingest.placement._REMEMBERED", 4)
    monkeypatch.setattr(library.core, "tidy", lambda: None)
    content = shoot(tmp_path, 0)[0].read_bytes()

    def peak(count):
        for number in range(count):
            write(tmp_path / str(count) / f"{number}.jpg", content + b"%d of %d" % (number, count))
        tracemalloc.start()
        try:
            assert library.ingest(tmp_path / str(count)).added == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    # Frames that were held on to would cost at least their thumbnails.
    assert peak(56) - peak(16) < 40 * len(library.thumbnail(1)) / 2


@pytest.mark.parametrize(
    "pattern",
    ["[2020] Private", "*private", "photos/*PRIVATE/", "{photos}/[2020] Private", "./[2020] Private"],
)
def test_an_excluded_folder_stays_out(library, photos, memex, monkeypatch, pattern):
    monkeypatch.chdir(photos)
    [public], [secret] = shoot(photos / "Private eye", 0), shoot(photos / "[2020] Private" / "deep", 1)
    (photos / "shortcut").symlink_to(secret.parent)
    (photos / "link.jpg").symlink_to(secret)
    pattern = pattern.format(photos=photos)
    assert memex("exclude", "add", pattern).code == 0
    skipped = library.ingest(photos, secret, photos / "shortcut").skipped
    assert {named.path for named in skipped} == {secret, photos / "shortcut"}
    assert list(paths_by_id(library).values()) == [public]
    assert len(memex("exclude", "list", "--json").lines) == 1
    assert [memex("exclude", "remove", pattern).code for _ in range(2)] == [0, 2]
    assert library.ingest(photos).added == 1


def test_excluding_forgets_frames_only_when_asked(library, photos, memex):
    shoot(photos / "private", 0)
    [public] = shoot(photos, 1)
    library.ingest(photos)
    assert memex("exclude", "add", "private", "--json").lines == [{"frames": 1, "forgotten": 0}]
    assert memex("exclude", "add", "private", "--forget").code == 2
    assert memex("exclude", "add", "private", "--forget", "--yes", "--json").lines[0]["forgotten"] == 1
    assert list(paths_by_id(library).values()) == [public]
    assert [memex("exclude", "add", everything).code for everything in ("", "/", "*")] == [2, 2, 2]
