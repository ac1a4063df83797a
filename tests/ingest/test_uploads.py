import shutil

import pytest

from memex import InputError, Library
from memex.storage.arrivals import write_upload
from tests.ingest.photos import first_hit, scene, shoot
from tests.media.files import video, write


def kept_files(library):
    return [path for path in library.core.store.paths.uploads.rglob("*") if path.is_file()]


def test_an_upload_is_kept_once_and_moves_with_the_library(library, tmp_path):
    content = shoot(tmp_path, 0)[0].read_bytes()
    frame, is_new = library.upload(content, "../../escape.jpg", taken_at="2024-03-04T10:00+01:00")
    assert (is_new, frame.utc_offset, kept_files(library)) == (True, "+01:00", [frame.path])
    assert library.upload(content) == (frame, False)
    assert first_hit(library, scene(0)).id == frame.id
    library.close()
    with Library((tmp_path / "library").rename(tmp_path / "moved")) as moved:
        assert moved.original(frame.id).read_bytes() == content


def test_an_upload_of_a_known_photo_is_kept_too(library, photos):
    [path] = shoot(photos, 0)
    content = path.read_bytes()
    library.ingest(photos)
    frame, is_new = library.upload(content)
    shutil.rmtree(photos)
    assert (frame.id, is_new, library.original(1).read_bytes()) == (1, False, content)


def test_only_an_upload_that_a_crash_cut_short_is_swept_away(library):
    store = library.core.store
    orphan = write_upload(store, "secret", ".jpg", b"never committed")
    newer_than_the_catalog = write(orphan.with_name("photo-0123.jpg"), b"the only copy")
    assert library.check().ok
    assert kept_files(library) == [newer_than_the_catalog]


def test_a_failed_upload_leaves_no_file(library, tmp_path, monkeypatch):
    monkeypatch.setattr("memex.ingest.writer.Batch.add", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        library.upload(shoot(tmp_path, 0)[0].read_bytes())
    assert kept_files(library) == []


def test_the_only_copy_of_a_video_is_forgotten_whole_or_not_at_all(library, photos):
    content = video()
    frame, _ = library.upload(content)
    for dry_run in (True, False):
        with pytest.raises(InputError, match="Frames 1 to 2 are one uploaded video"):
            library.forget([2], dry_run=dry_run)
    assert (library.count(), kept_files(library)) == (2, [frame.path])
    outside = write(photos / "clip.mp4", content)
    library.ingest(photos)
    assert library.forget([2]) == 1
    assert (library.frame(1).path, kept_files(library)) == (outside, [])
    with pytest.raises(InputError, match="forgotten"):
        library.upload(content)
    assert library.check().ok
