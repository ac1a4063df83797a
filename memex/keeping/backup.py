"""A consistent copy of a library, made while ingest goes on."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import cast

from sqlalchemy import select

from memex.catalog import files as known
from memex.catalog.database import read_settings
from memex.catalog.schema import files, segments
from memex.errors import InputError, LibraryError
from memex.files import replacing, sync_folder
from memex.index.inverted import InvertedIndex
from memex.ingest.erasure import finish_erasures
from memex.progress import Progress
from memex.storage.store import CATALOG, Store


def backup(index: InvertedIndex, destination: Path, progress: Progress) -> int:
    """Returns the bytes written. The destination appears only once it is whole."""
    store, destination = index.store, destination.expanduser().resolve()
    if destination.is_relative_to(store.folder):
        raise InputError("A backup cannot lie inside the library.")
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise InputError(f"{destination} is not empty. Name a new folder.")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        # An empty folder that exists may be a mount point, which cannot be renamed over.
        with tempfile.TemporaryDirectory(
            prefix=".backup-", dir=destination if destination.exists() else destination.parent
        ) as draft:
            # Files only grow, or are added, unless this lock is held: so those of a snapshot stay put.
            with store.upkeep_lock.held():
                finish_erasures(index)
                size = _copy(store, Path(draft), progress)
            destination.mkdir(exist_ok=True)
            destination.chmod(0o700)
            for path in sorted(Path(draft).iterdir(), key=lambda path: path.name == CATALOG):
                path.rename(destination / path.name)
            sync_folder(destination)
    except OSError as error:
        raise LibraryError(f"Cannot write the backup to {destination}: {error.strerror}.") from error
    return size


def _copy(store: Store, target: Path, progress: Progress) -> int:
    (target / CATALOG).touch(mode=0o600)
    with store.database.reading() as connection, closing(sqlite3.connect(target / CATALOG)) as copy:
        settings = read_settings(connection)
        uploads = connection.execute(select(files).where(known.ARE_UPLOADS))
        lengths = {pack.path: int(settings.get(name, 0)) for name, pack, _ in store.packs()}
        lengths |= {store.index_folder / row.name: row.size for row in connection.execute(select(segments))}
        lengths |= {store.paths.restore(known.joined(row)): row.size for row in uploads}
        try:
            cast(sqlite3.Connection, connection.connection.driver_connection).backup(copy)
        except sqlite3.Error as error:
            raise LibraryError(f"Cannot copy the catalog: {error}.") from error
    done, total = 0, sum(lengths.values())
    for path, length in lengths.items():
        if length:
            with path.open("rb") as source, replacing(target / path.relative_to(store.folder)) as file:
                shutil.copyfileobj(source, file, 2**20)
                file.truncate(length)
        done += length
        progress("Copying", done, total)
    copied = Store(target)
    with copied.changing():
        pass  # so that closing seals it
    copied.close()
    return total + (target / CATALOG).stat().st_size
