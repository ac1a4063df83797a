import io
import os
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from sqlalchemy import select

from memex import InputError
from memex.catalog.schema import frames
from memex.errors import LibraryBusyError
from memex.vision.encoding import Encoding
from tests.ingest.photos import counts, first_hit, paths_by_id, scene, shoot
from tests.media.files import video, write
from tests.scenes import save


def stored_bytes(library):
    """Read by another process: closing the catalog here would drop this one's locks on it."""
    copy = library.core.store.folder.with_name("copy")
    shutil.rmtree(copy, ignore_errors=True)
    subprocess.run(["cp", "-R", library.core.store.folder, copy], check=True)
    return b"".join(os.fsencode(path.name) + path.read_bytes() for path in copy.rglob("*") if path.is_file())


def rows(library):
    with library.core.store.database.reading() as connection:
        return {row.id: row for row in connection.execute(select(frames))}


def signatures(library, row):
    encoding = Encoding.from_bytes(*library.core.store.encodings.read([row.record]))
    return {row.gist, *map(bytes, encoding.patches), *map(bytes, encoding.corners)}


def test_a_forgotten_frame_leaves_no_trace(library, photos, tmp_path):
    shoot(photos, 0, 1)
    save(scene(2), photos, name="first-secret.jpg")
    library.ingest(photos)
    (photos / "first-secret.jpg").rename(photos / "renamed-secret.jpg")
    library.ingest(photos)
    content = shoot(tmp_path, 3)[0].read_bytes()
    library.upload(content, "posted-secret.jpg")
    library.import_times(b"path,time,note\nrenamed-secret.jpg,2020-01-01 10:00,noted-secret")
    library.reindex()
    first_hit(library, scene(2))
    found = rows(library)
    own = signatures(library, found[3]) | signatures(library, found[4])
    own -= signatures(library, found[1]) | signatures(library, found[2])
    traces = [b"secret", content[-200:], *(library.thumbnail(i)[-100:] for i in (3, 4)), *sorted(own)]
    before = stored_bytes(library)
    assert all(trace in before for trace in traces)
    assert library.forget([3, 4]) == 2
    after = stored_bytes(library)
    assert [trace for trace in traces if trace in after] == []
    assert (library.check().ok, library.corrections()) == (True, [])
    assert (photos / "renamed-secret.jpg").exists()


def test_what_sqlite_leaves_in_unused_space_is_wiped_too(library, photos):
    shoot(photos, 0)
    library.ingest(photos)
    # Page splits strand a row only now and then, so strand one on purpose.
    with closing(sqlite3.connect(library.core.store.database.path, isolation_level=None)) as careless:
        careless.executescript(
            "PRAGMA secure_delete = OFF; INSERT INTO excludes VALUES ('a stranded row'); DELETE FROM excludes"
            " WHERE pattern LIKE '%stranded%'; PRAGMA wal_checkpoint(TRUNCATE)"
        )
    assert b"stranded row" in stored_bytes(library)
    library.forget([1])
    assert b"stranded row" not in stored_bytes(library)


def test_neither_a_rescan_nor_a_copy_brings_it_back_until_that_is_lifted(library, photos, memex):
    first, _ = shoot(photos, 0, 1)
    library.ingest(photos)
    library.forget([1, 2])
    write(photos / "album" / "copy.jpg", first.read_bytes())
    assert counts(library.ingest(photos)) == {"forgotten": 3}
    assert [memex("unforget", *given).code for given in ([], [first, "--all"])] == [2, 2]
    assert memex("unforget", photos / "album", "--json").lines == [{"lifted": 1}]
    assert counts(library.ingest(photos)) == {"added": 1, "copies": 1, "forgotten": 1}
    assert memex("unforget", "--all", "--json").lines == [{"lifted": 1}]
    library.ingest(photos)
    assert list(paths_by_id(library)) == [3, 4]  # an id is never used again


def test_a_videos_forgotten_frame_stays_out_through_edits_until_that_is_lifted(library, photos):
    def positions():
        library.ingest(photos, video_interval=4)
        return sorted(frame.position for frame in library.frames())

    path = write(photos / "clip.mp4", video())
    assert positions() == [0, 4, 8]
    library.forget([2])
    for title in ("first edit", "second edit"):
        write(path, video(tags={"title": title}))
        assert positions() == [0, 8]
    assert library.unforget(path) == 1
    assert positions() == [0, 4, 8]
    assert (counts(library.ingest(photos)), library.check().ok) == ({"unchanged": 1}, True)


def test_a_range_includes_its_start_and_leaves_undated_frames(library, photos):
    shoot(photos, 0, 1, 2)
    save(scene(3), photos, name="undated.jpg")
    library.ingest(photos)
    assert library.forget(after="2024-03-04 10:00", before="2024-03-04 11:00") == 1
    assert library.forget([1, 3], after="2024-03-04 11:00") == 1
    assert library.forget(after="2030") == 0
    assert list(paths_by_id(library)) == [1, 4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--yes"], "Say which frames"),
        (["--after", "", "--yes"], "no date"),
        ([1], "1 frame would be erased"),
        ([1, 99, "--yes"], "no frame 99"),
        ([10**30, "--yes"], "no frame"),
    ],
)
def test_the_command_refuses_what_is_unclear(library, photos, memex, arguments, message):
    shoot(photos, 0)
    library.ingest(photos)
    result = memex("forget", *arguments, "--json")
    assert (result.code, result.lines, library.count()) == (2, [], 1)
    assert message in result.err


def test_ids_as_text_are_refused(library):
    with pytest.raises(InputError, match="whole numbers"):
        library.forget("12")


@pytest.mark.parametrize(("answer", "left"), [("y\n", 0), ("\n", 2), ("", 2)])
def test_on_a_terminal_it_says_how_many_and_asks(library, photos, memex, monkeypatch, answer, left):
    shoot(photos, 0, 1)
    library.ingest(photos)
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    result = memex("forget", "--after", "2024", "--json")
    assert "2 frames will be erased" in result.err
    assert (library.count(), result.lines) == (left, [] if left else [{"forgotten": 2}])


@pytest.fixture
def routine(library, photos):
    """One view on so many days that its last frames lean on earlier ones. Gives each frame's picture."""
    pictures = {day + 1: np.uint8(scene(0) * (1 - day / 100)) for day in range(9)}
    for day, pixels in pictures.items():
        save(pixels, photos, 1440 * day)
    library.ingest(photos)
    assert any(row.anchor for row in rows(library).values())
    return pictures


def anchors_and_followers(library):
    found = rows(library).values()
    followers = {row.id: row.anchor for row in found if row.anchor}
    return [row.id for row in found if row.record in followers.values()], list(followers)


def test_frames_that_leaned_on_a_forgotten_one_are_still_found(library, routine):
    _, followers = anchors_and_followers(library)
    library.forget(routine.keys() - set(followers))
    assert {hit.id for hit in library.search(routine[followers[0]], all_frames=True)} == set(followers)
    assert rows(library)[followers[0]].indexed is None  # it has all its entries now
    assert library.check().ok


def test_editing_an_anchor_waits_for_a_reindex(library, photos, routine):
    anchors, _ = anchors_and_followers(library)
    for anchor in anchors:
        save(np.ascontiguousarray(scene(anchor)[::-1]), photos, 1440 * anchor)
    library.core.store.upkeep_lock.patience = 0.05
    refusals = []

    def ingest_meanwhile(*_):
        if not refusals:
            with ThreadPoolExecutor() as other:
                refusals.append(other.submit(library.ingest, photos).exception())

    library.reindex(ingest_meanwhile)
    assert isinstance(refusals[0], LibraryBusyError)
    assert library.ingest(photos).updated == len(anchors)
    assert library.check().ok


def test_forgetting_a_damaged_record_spares_its_neighbours(library, photos):
    shoot(photos, 0, 1, 2)
    library.ingest(photos)
    thumbnail, start = library.thumbnail(2), rows(library)[2].thumbnail
    with library.core.store.thumbnails.path.open("r+b") as pack:
        pack.seek(start)
        pack.write((len(thumbnail) + 500).to_bytes(4, "little"))
    library.forget([2])
    assert library.check().ok
    assert thumbnail[-100:] not in stored_bytes(library)
