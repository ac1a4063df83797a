"""A library's folder: the catalog, the packs and the locks, and the one way to write to them."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Column, Connection

from memex.catalog.database import Database, read_settings
from memex.catalog.paths import StoredPaths
from memex.catalog.schema import frames
from memex.errors import InputError, LibraryBusyError, LibraryError
from memex.files import make_private_folder, replacing, sync_folder
from memex.storage.locks import Lock
from memex.storage.pack import Pack

CATALOG = "catalog.sqlite"
_DIGEST = "import hashlib, sys; print(hashlib.file_digest(open(sys.argv[1], 'rb'), 'sha256').hexdigest())"


class Store:
    def __init__(self, folder: Path, patience: float = 300) -> None:
        self.folder = folder.expanduser().resolve()
        self.paths = StoredPaths(self.folder)
        self.database = Database(self.folder / CATALOG)
        self.encodings = Pack(self.folder / "encodings.pack")
        self.thumbnails = Pack(self.folder / "thumbnails.pack")
        self.index_folder = self.folder / "index"
        self.seal = self.folder / "catalog.sha256"
        # Commits are short. Upkeep (merging, relearning, wiping) is long, and takes its lock first.
        self.commit_lock = Lock(self.folder / "commit.lock", patience)
        self.upkeep_lock = Lock(self.folder / "upkeep.lock", patience)
        self._wrote = False
        if not self.database.path.exists():
            self._create()
        if not self.database.is_current():
            with self.changing():
                self.database.migrate()

    def _create(self) -> None:
        if self.encodings.path.exists():
            raise LibraryError(f"{self.database.path} is missing. Restore the library from a backup.")
        try:
            make_private_folder(self.folder)
            if not any(self.folder.iterdir()):
                self.folder.chmod(0o700)
            # SQLite gives its log files the permissions of this one.
            with suppress(FileExistsError):
                self.database.path.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise InputError(f"Cannot make a library at {self.folder}: {error.strerror}.") from error

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the right to change the catalog."""
        try:
            with self.commit_lock.held():
                self._wrote = True
                if self.seal.exists():
                    self.seal.unlink()
                    sync_folder(self.folder)
                yield
        except OSError as error:
            raise LibraryError(
                f"Cannot write to {self.folder}: {error.strerror}. Nothing was lost."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.changing(), self.database.writing() as connection:
            yield connection

    def packs(self) -> list[tuple[str, Pack, Column[int]]]:
        """Each pack, with the setting that holds its length and the column that holds its offsets."""
        return [
            ("encodings", self.encodings, frames.c.record),
            ("thumbnails", self.thumbnails, frames.c.thumbnail),
        ]

    def settings(self) -> dict[str, str]:
        with self.database.reading() as connection:
            return read_settings(connection)

    def catalog_digest(self) -> str:
        # In another process, since closing any handle of a file drops this process's SQLite locks on it.
        command = [sys.executable, "-I", "-S", "-c", _DIGEST, os.fspath(self.database.path)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    def close(self) -> None:
        """Seal the catalog with a checksum, which SQLite lacks. The next writer removes the seal."""
        if self._wrote:
            with suppress(LibraryBusyError, LibraryError, OSError), self.commit_lock.held(patience=0):
                if self.database.empty_log():
                    with replacing(self.seal) as file:
                        file.write(self.catalog_digest().encode())
            self._wrote = False
        self.database.close()
