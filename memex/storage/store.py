"""A library's folder: the catalog, the packs and the locks, and the one way to write to them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Column, Connection

from memex.catalog.database import Database, read_settings
from memex.catalog.paths import StoredPaths, absolute
from memex.catalog.schema import frames
from memex.errors import InputError, LibraryError
from memex.files import make_private_folder
from memex.storage.locks import Lock
from memex.storage.pack import Pack
from memex.storage.seal import Seal

CATALOG = "catalog.sqlite"


class Store:
    def __init__(self, folder: Path, patience: float = 300) -> None:
        self.folder = Path(os.path.realpath(absolute(folder)))
        self.paths = StoredPaths(self.folder)
        self.database = Database(self.folder / CATALOG)
        self.encodings = Pack(self.folder / "encodings.pack")
        self.thumbnails = Pack(self.folder / "thumbnails.pack")
        self.index_folder = self.folder / "index"
        self.seal = Seal(self.database.path)
        # Commits are short. Upkeep (merging, relearning, wiping) is long, and takes its lock first.
        self.commit_lock = Lock(self.folder / "commit.lock", patience)
        self.upkeep_lock = Lock(self.folder / "upkeep.lock", patience)
        self._wrote = False
        try:
            self._create_if_new()
            if not self.database.is_current():
                with self.changing():
                    self.database.migrate()
        except BaseException:
            self.database.close()
            raise

    def _create_if_new(self) -> None:
        try:
            # The pack is looked for first, since another process may be making the library just now.
            was_used, catalog = self.encodings.path.exists(), self.database.path
            if catalog.exists() and catalog.stat().st_size:
                return
            if was_used:
                raise LibraryError(f"{catalog} is missing or empty. Restore the library from a backup.")
            make_private_folder(self.folder)
            if not any(self.folder.iterdir()):
                self.folder.chmod(0o700)
            # SQLite gives its log files the permissions of this one.
            with suppress(FileExistsError):
                catalog.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise InputError(f"Cannot have a library at {self.folder}: {error.strerror}.") from error

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the right to change the catalog."""
        with self._plain_failures(), self.commit_lock.held():
            self.seal.lift()
            self._wrote = True
            yield

    @contextmanager
    def keeping_up(self) -> Iterator[None]:
        """Hold the right to rewrite, wipe and delete files. Frames may still be added meanwhile."""
        with self._plain_failures(), self.upkeep_lock.held():
            yield

    @contextmanager
    def _plain_failures(self) -> Iterator[None]:
        try:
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

    def close(self) -> None:
        """A writer leaves the catalog sealed, unless another is still at work."""
        if self._wrote:
            with suppress(LibraryError, OSError), self.commit_lock.held(patience=0):
                if not self.seal.path.exists() and self.database.empty_log():
                    self.seal.put()
            self._wrote = False
        self.database.close()
