import io
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from memex import Library
from tests.ingest.photos import first_hit, paths_by_id, scene, shoot
from tests.media.files import write


def test_a_backup_made_while_ingest_commits_opens_elsewhere(library, photos, tmp_path):
    shoot(photos, 0, 1)
    library.ingest(photos)
    upload, _ = library.upload(shoot(tmp_path, 2)[0].read_bytes())
    later = iter(range(3, 6))

    def ingest_meanwhile(*_):
        if number := next(later, None):
            with Library(tmp_path / "library") as other, ThreadPoolExecutor() as thread:
                assert thread.submit(other.ingest, shoot(photos, number)).result().added == 1

    library.backup(tmp_path / "backup", ingest_meanwhile)
    assert library.count() == 6
    with Library((tmp_path / "backup").rename(tmp_path / "elsewhere")) as copy:
        assert (list(paths_by_id(copy)), copy.check().ok) == ([1, 2, 3], True)
        assert copy.original(upload.id).is_relative_to(tmp_path / "elsewhere")
        assert first_hit(copy, scene(1)).id == 2
        assert copy.ingest(photos).added == 3


def test_an_archive_unpacks_to_a_library(library, photos, tmp_path):
    library.upload(shoot(photos, 0)[0].read_bytes())
    file = io.BytesIO()
    library.archive(file)
    file.seek(0)
    with tarfile.open(fileobj=file) as tar:
        tar.extractall(tmp_path, filter="data")
    with Library(tmp_path / "memex-library") as copy:
        assert (copy.count(), copy.check().ok) == (1, True)


@pytest.mark.parametrize("name", ["photos", "photos/a.jpg", "photos/a.jpg/b", "library/inside", "x" * 300])
def test_a_backup_overwrites_nothing(library, photos, tmp_path, memex, name):
    write(photos / "a.jpg", "precious")
    assert memex("backup", tmp_path / name).code == 2
    assert [path.read_text() for path in photos.iterdir()] == ["precious"]


def test_an_interrupted_backup_leaves_nothing(library, photos, tmp_path):
    library.ingest(shoot(photos, 0))
    with pytest.raises(ZeroDivisionError):
        library.backup(tmp_path / "backups" / "today", lambda *_: 1 / 0)
    assert list((tmp_path / "backups").iterdir()) == []
