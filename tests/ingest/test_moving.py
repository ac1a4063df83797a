"""A collection that moves, is edited, and comes and goes."""

import os
import shutil
from datetime import datetime

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import Base

from memex.ingest.reconcile import Reconciler
from memex.vision.thumbnails import decompress
from tests.ingest.photos import counts, first_hit, paths_by_id, scene, shoot, touch
from tests.media.files import encode, exif_block, photo, write
from tests.scenes import save


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_an_absent_drive_loses_nothing(library, photos, tmp_path, inline_workers, mount_point_stays):
    shoot(photos / "2024", 0, 1)
    library.ingest(photos)
    before = paths_by_id(library)
    photos.rename(tmp_path / "unplugged")
    if mount_point_stays:
        photos.mkdir()
    library.rescan()
    assert (library.missing().frames, library.missing().away, library.remove_missing()) == ([], 2, 0)
    assert first_hit(library, scene(1)).path == before[2]
    assert library.original(1) is None
    assert np.abs(library.picture(1, 64).mean() - scene(0).mean()) < 3
    (tmp_path / "unplugged").rename(photos)
    inline_workers.opened.clear()
    assert counts(library.rescan()) == {"unchanged": 2}
    assert (paths_by_id(library), inline_workers.opened) == (before, [])


@pytest.mark.parametrize(
    ("old", "new"),
    [("photos/trip", "photos/tour"), ("photos/trip", "photos/Trip"), ("photos", "all"), ("photos", "Photos")],
)
def test_a_rename_keeps_ids_and_labels(library, photos, tmp_path, inline_workers, old, new):
    shoot(photos / "trip", 0, 1)
    library.ingest(photos)
    library.labels.teach("beach", [1])
    before = paths_by_id(library)
    (tmp_path / old).rename(tmp_path / new)
    root = tmp_path / new.split("/")[0]
    assert counts(library.ingest(root, dry_run=True)) == counts(library.ingest(root)) == {"moved": 2}
    assert paths_by_id(library) == {
        i: tmp_path / new / p.relative_to(tmp_path / old) for i, p in before.items()
    }
    assert 1 in [frame.id for frame in library.frames(label="beach")]
    assert (len(inline_workers.opened), library.roots()) == (2, [root])


def test_renaming_a_root_that_holds_the_date_gives_no_duplicate(library, tmp_path):
    folder = save(scene(0), tmp_path / "2019-07-08 Seaside", name="a.jpg").parent
    library.ingest(folder)
    assert counts(library.ingest(folder.rename(tmp_path / "2019-07-09 Seaside"))) == {"moved": 1}
    assert library.frame(1).taken_at == datetime(2019, 7, 9)


def test_a_run_without_the_zone_keeps_converted_times(library, photos, tmp_path):
    save(scene(0), photos, name="PXL_20230701_100000000.jpg")
    library.ingest(photos, timezone="Europe/Berlin")
    moved = photos.rename(tmp_path / "moved")
    assert counts(library.ingest(moved)) == {"moved": 1}
    assert (library.frame(1).taken_at.hour, library.frame(1).utc_offset) == (12, "+02:00")
    library.ingest(moved, reread_times=True, timezone="Asia/Tokyo")
    assert library.frame(1).taken_at.hour == 19


def test_a_rescan_reads_each_root_as_it_was_last_read(library, photos):
    library.ingest(photos, timezone="Asia/Tokyo")
    (photos / "home").mkdir()
    library.ingest(photos / "home", timezone="Europe/Berlin")
    save(scene(0), photos / "trip", name="PXL_20230701_100000000.jpg")
    save(scene(1), photos / "home", name="PXL_20230702_100000000.jpg")
    assert counts(library.rescan()) == {"added": 2}
    assert [frame.utc_offset for frame in library.frames()] == ["+09:00", "+02:00"]


def test_a_file_rotated_in_place_gets_new_words_and_thumbnail(library, photos):
    path, _ = shoot(photos, 0, 1)
    library.ingest(photos)
    turned = np.ascontiguousarray(np.rot90(scene(0)))
    save(turned, photos, name=path.name)
    assert counts(library.ingest(photos)) == {"updated": 1, "unchanged": 1}
    assert (library.frame(1).width, library.frame(1).height) == (336, 448)
    height, width, _ = decompress(library.thumbnail(1)).shape
    assert height > width
    assert first_hit(library, turned).id == 1
    assert library.check().ok


def test_a_camera_that_reuses_a_name_does_not_replace_the_old_frame(library, photos):
    for number in (0, 1):
        taken = exif_block(exif={Base.DateTimeOriginal: f"202{number}:01:01 10:00:00"})
        write(photos / "IMG_0001.JPG", encode(Image.fromarray(scene(number)), exif=taken))
        assert counts(library.ingest(photos)) == {"added": 1}
    assert [frame.id for frame in library.missing().frames] == [1]


def test_swapped_names_keep_their_frames(library, photos):
    first, second = (save(scene(number), photos, name=f"{name}.jpg") for number, name in enumerate("ab"))
    library.ingest(photos)
    spare = first.rename(photos / "spare")
    second.rename(first)
    spare.rename(second)
    library.ingest(photos)
    assert paths_by_id(library) == {1: second, 2: first}


def test_copies_are_one_frame_unless_their_times_differ(library, photos):
    [original] = shoot(photos, 0)
    copy = write(photos / "album" / original.name, original.read_bytes())
    shutil.copy(original, photos / "20250101_120000.jpg")
    assert counts(library.ingest(photos)) == {"added": 2, "copies": 1}
    original.unlink()
    library.ingest(photos)
    assert (library.frame(1).path, library.missing().frames) == (copy, [])


def test_an_edit_of_one_copy_leaves_the_other_its_frame(library, photos):
    [original] = shoot(photos, 0)
    copy = write(photos / "album" / original.name, original.read_bytes())
    library.ingest(photos)
    save(scene(1), photos, name=original.name)
    library.ingest(photos)
    assert paths_by_id(library) == {1: copy, 2: original}


def test_half_a_jpeg_is_skipped_and_then_taken(library, photos):
    [path] = shoot(photos, 0)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    for _ in range(2):
        [skipped] = library.ingest(photos).skipped
        assert (skipped.path, skipped.reason) == (path, "the file is truncated")
    path.write_bytes(whole)
    assert counts(library.ingest(photos)) == {"added": 1}
    assert library.skipped() == []


def test_a_deleted_file_is_no_longer_listed_as_skipped(library, photos):
    shoot(photos, 0)
    empty = write(photos / "empty.jpg", b"")
    library.ingest(photos)
    assert [skipped.path for skipped in library.skipped()] == [empty]
    empty.unlink()
    library.ingest(photos)
    assert library.skipped() == []


def test_a_drive_that_leaves_mid_run_does_not_condemn_its_files(library, photos, tmp_path, inline_workers):
    shoot(photos, 0)
    submit = inline_workers.submit

    def unplug_first(self, *arguments):
        photos.rename(tmp_path / "unplugged")
        return submit(self, *arguments)

    inline_workers.submit = unplug_first
    assert counts(library.ingest(photos)) == {"skipped": 1}
    inline_workers.submit = submit
    (tmp_path / "unplugged").rename(photos)
    assert counts(library.ingest(photos)) == {"added": 1}


def test_gone_files_are_listed_and_removed_only_when_asked(library, photos, memex):
    gone, _ = shoot(photos, 0, 1)
    content = gone.read_bytes()
    library.ingest(photos)
    gone.unlink()
    library.ingest(photos)
    assert [line["path"] for line in memex("missing", "--json").lines] == [str(gone)]
    assert (memex("missing", "--remove").code, library.count()) == (2, 2)
    assert memex("missing", "--remove", "--yes", "--json").lines == [{"removed": 1}]
    gone.write_bytes(content)
    assert counts(library.ingest(photos)) == {"added": 1, "unchanged": 1}


def test_an_emptied_folder_counts_as_gone_only_on_request(library, photos):
    [path] = shoot(photos / "emptied", 0)
    library.ingest(photos)
    path.unlink()
    assert (library.remove_missing(), library.remove_missing(include_away=True)) == (0, 1)


def test_the_original_offset_beats_that_of_an_edit(library, photos):
    tags = {Base.DateTimeOriginal: "2021:06:05 14:30:00", Base.OffsetTimeOriginal: "+02:00"}
    photo(photos / "a.jpg", exif=tags | {Base.OffsetTime: "+01:00"})
    library.ingest(photos)
    assert library.frame(1).utc_offset == "+02:00"


def test_a_wall_clock_is_the_same_in_any_zone(library, photos):
    photo(photos / "a.jpg", exif={Base.DateTimeOriginal: "2021:06:05 23:04:00"})
    library.ingest(photos, timezone="Pacific/Auckland")
    [frame] = library.frames(after="2021-06-05", before="2021-06-06")
    assert (frame.taken_at, frame.utc_offset) == (datetime(2021, 6, 5, 23, 4), None)


def test_a_dry_run_changes_nothing(library, photos):
    kept, edited = shoot(photos, 0, 1)
    library.ingest(photos)
    shoot(photos, 2)
    save(scene(3), photos, name=edited.name)
    write(photos / "album" / kept.name, kept.read_bytes())
    write(photos / "bad.jpg", "text")
    before, foreseen = paths_by_id(library), library.ingest(photos, dry_run=True)
    assert (paths_by_id(library), library.skipped()) == (before, [])
    expected = {"added": 1, "unchanged": 1, "copies": 1, "updated": 1, "skipped": 1}
    assert counts(foreseen) == counts(library.ingest(photos)) == expected


def test_a_touched_file_is_not_decoded_again(library, photos, inline_workers):
    [path] = shoot(photos, 0)
    library.ingest(photos)
    touch(path)
    assert counts(library.ingest(photos)) == {"unchanged": 1}
    os.utime(path, (0, 14 * 10**9))  # the year 2413, which is past 64 bits of nanoseconds
    assert counts(library.ingest(photos)) == {"unchanged": 1}
    assert inline_workers.opened == [path]


@pytest.mark.parametrize("new_name", ["earlier", "uttermost"])
def test_many_equal_files_move_at_a_bounded_cost_each(library, photos, monkeypatch, new_name):
    first = save(scene(0), photos / "middle", name="dark.jpg")
    for number in range(99):
        shutil.copy(first, first.with_stem(f"dark-{number}"))
    looks, was_renamed = [], Reconciler._was_renamed
    monkeypatch.setattr(Reconciler, "_was_renamed", lambda *given: looks.append(1) or was_renamed(*given))
    assert library.ingest(photos).copies == 99 and len(looks) < 25 * 100
    first.parent.rename(photos / new_name)
    assert library.ingest(photos).moved == 100
    assert [path.parent.name for path in paths_by_id(library).values()] == [new_name]
