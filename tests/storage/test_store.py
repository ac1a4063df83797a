"""Who may read a library, and who may write to it when."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from memex import InputError, Library
from memex.catalog.database import write_setting
from memex.errors import LibraryBusyError, ModelError
from memex.storage.store import Store
from memex.storage.token import read_token
from tests.ingest.photos import first_hit, shoot


def test_a_second_writer_is_told_who_holds_the_library(tmp_path):
    first, second = Store(tmp_path), Store(tmp_path, patience=0.02)
    with first.writing(), pytest.raises(LibraryBusyError, match=f"process {os.getpid()} on"):
        in_another_thread(take_a_turn, second)
    in_another_thread(take_a_turn, second)


def test_a_second_writer_waits_its_turn(tmp_path):
    first, second = Store(tmp_path), Store(tmp_path)
    with ThreadPoolExecutor() as thread:
        with first.writing() as connection:
            waiting = thread.submit(take_a_turn, second)
            with pytest.raises(TimeoutError):
                waiting.result(0.05)
            write_setting(connection, "first", "was here")
        assert waiting.result()["first"] == "was here"


def take_a_turn(store):
    with store.writing():
        return store.settings()


def in_another_thread(call, *arguments):
    with ThreadPoolExecutor() as thread:
        return thread.submit(call, *arguments).result()


def test_search_answers_while_a_batch_is_being_written(filled, log):
    with filled.core.writer.batch() as batch, Library(filled.core.store.folder) as reader:
        write_setting(batch.connection, "uncommitted", "")
        assert in_another_thread(first_hit, reader, log.paths[1][0]).path == log.paths[1][0]


def test_a_restart_rebuilds_nothing_and_the_old_index_serves_during_a_reindex(filled, log):
    def segments():
        return set(filled.core.store.index_folder.iterdir())

    before, hits = segments(), []
    with Library(filled.core.store.folder) as reader:
        first_hit(reader, log.paths[1][0])
        assert segments() == before
        filled.reindex(lambda *_: hits.append(in_another_thread(first_hit, reader, log.paths[1][0]).path))
        assert segments().isdisjoint(before)
        assert {*hits, first_hit(reader, log.paths[1][0]).path} == {log.paths[1][0]}
        assert hits


def test_another_model_is_refused_with_advice_and_the_index_stays(filled, tmp_path):
    with filled.core.store.writing() as connection:
        write_setting(connection, "fingerprint", "dinov2-0-another")
    with pytest.raises(ModelError, match=r"--models.*new library"):
        filled.ingest(shoot(tmp_path / "new", 7))
    assert (filled.count(), filled.check().ok) == (12, True)


def test_only_the_owner_can_read_a_library_or_its_backup(tmp_path, inline_workers):
    (tmp_path / "library").mkdir(mode=0o755)
    mask = os.umask(0)
    try:
        with Library(tmp_path / "library") as library:
            library.ingest(shoot(tmp_path / "photos", 0))
            library.upload(shoot(tmp_path, 1)[0].read_bytes())
            read_token(library.core.store)
            library.backup(tmp_path / "backup")
            library.core.tidy_now()
            stored = [path for name in ("library", "backup") for path in (tmp_path / name).glob("**/*")]
            stored += [tmp_path / "library", tmp_path / "backup"]
            assert tmp_path / "library" / "catalog.sqlite-wal" in stored
            assert [path for path in stored if path.stat().st_mode & 0o077] == []
    finally:
        os.umask(mask)


@pytest.mark.parametrize("name", ["file", "file/below", "x" * 300, "a\0b", "loop"])
def test_an_impossible_place_for_a_library_is_a_clear_error(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError):
        Library(tmp_path / name)
