"""A consistent copy of a library, made while ingest goes on."""

import shutil
import sqlite3
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO, cast

from sqlalchemy import select

from memex.catalog import files as known
from memex.catalog.database import read_settings
from memex.catalog.schema import files, segments
from memex.errors import InputError, LibraryError
from memex.files import replacing, sync_folder
from memex.index.inverted import InvertedIndex
from memex.ingest.erasure import finish_erasures
from memex.progress import Progress
from memex.storage.seal import Seal
from memex.storage.store import CATALOG


def backup(index: InvertedIndex, destination: Path, progress: Progress) -> int:
    """Returns the bytes written. The destination becomes a library only once it is whole."""
    try:
        destination = destination.resolve()
        if destination.is_relative_to(index.store.folder):
            raise InputError("A backup cannot lie inside the library.")
        with suppress(FileNotFoundError):
            if any(destination.iterdir()):
                raise InputError(f"{destination} is not empty. Name a new folder.")
        destination.parent.mkdir(parents=True, exist_ok=True)
        # An empty folder that exists may be a mount point, which cannot be renamed over.
        scratch = tempfile.TemporaryDirectory(
            prefix=".backup-", dir=destination if destination.exists() else destination.parent
        )
    except OSError as error:
        raise InputError(f"Cannot back up to {destination}: {error.strerror}.") from error
    try:
        with scratch as name, index.store.upkeep_lock.held():
            draft, size = Path(name), 0
            for path, relative, length in _parts(index, draft, progress):
                if path != draft / relative:
                    with path.open("rb") as source, replacing(draft / relative) as file:
                        shutil.copyfileobj(source, file, 2**20)
                        file.truncate(length)
                size += length
            destination.mkdir(exist_ok=True)
            destination.chmod(0o700)
            for path in sorted(draft.iterdir(), key=lambda path: path.name == CATALOG):
                path.rename(destination / path.name)
            sync_folder(destination)
    except OSError as error:
        raise LibraryError(f"Cannot write the backup to {destination}: {error.strerror}.") from error
    return size


def archive(index: InvertedIndex, file: BinaryIO, progress: Progress) -> None:
    """The same files, in a folder `memex-library` of a tar file."""
    try:
        with (
            tempfile.TemporaryDirectory() as draft,
            index.store.upkeep_lock.held(),
            tarfile.open(fileobj=file, mode="w") as tar,
        ):
            for path, relative, length in _parts(index, Path(draft), progress):
                member = tarfile.TarInfo(f"memex-library/{relative.as_posix()}")
                member.size, member.mode, member.mtime = length, 0o600, path.stat().st_mtime
                with path.open("rb") as source:
                    tar.addfile(member, source)
    except OSError as error:
        raise LibraryError(f"Cannot write the backup: {error.strerror}.") from error


def _parts(index: InvertedIndex, draft: Path, progress: Progress) -> Iterator[tuple[Path, Path, int]]:
    """Each file of a snapshot, its place in a library, and its length. The catalog is copied to `draft`.

    The caller holds the upkeep lock, without which files only grow or are added: so these stay put.
    """
    store, seal = index.store, Seal(draft / CATALOG)
    finish_erasures(index)
    with store.commit_lock.held():
        if store.seal.problem():
            seal.broken.touch(mode=0o600)  # a copy of a damaged catalog must not pass for a sound one
    (draft / CATALOG).touch(mode=0o600)
    with store.database.reading() as connection, closing(sqlite3.connect(draft / CATALOG)) as copy:
        settings = read_settings(connection)
        uploads = connection.execute(select(files).where(known.ARE_UPLOADS))
        lengths = {pack.path: int(settings.get(name, 0)) for name, pack, _ in store.packs()}
        lengths |= {store.index_folder / row.name: row.size for row in connection.execute(select(segments))}
        lengths |= {store.paths.restore(known.joined(row)): row.size for row in uploads}
        try:
            cast(sqlite3.Connection, connection.connection.driver_connection).backup(copy)
        except sqlite3.Error as error:
            raise LibraryError(f"Cannot copy the catalog: {error}.") from error
    seal.put()
    for path in list(draft.iterdir()):
        yield path, Path(path.name), path.stat().st_size
    done, total = 0, sum(lengths.values())
    for path, length in lengths.items():
        # What the library has lost, the copy lacks too, and `check` says so of both.
        with suppress(FileNotFoundError):
            if length:
                yield path, path.relative_to(store.folder), min(length, path.stat().st_size)
        done += length
        progress("Copying", done, total)
