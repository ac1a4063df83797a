"""A checksum of the catalog at rest, which SQLite lacks. Callers hold the commit lock."""

import os
import subprocess
import sys
from pathlib import Path

from memex.errors import LibraryError
from memex.files import replacing, sync_folder

_DIGEST = "import hashlib, sys; print(hashlib.file_digest(open(sys.argv[1], 'rb'), 'sha256').hexdigest())"


class Seal:
    def __init__(self, catalog: Path) -> None:
        self._catalog = catalog
        self.path = catalog.with_suffix(".sha256")
        # A seal that did not match is kept, or the next write would give the damage a fresh checksum.
        self.broken = catalog.with_suffix(".damaged")

    def put(self) -> None:
        """The catalog's log must be empty."""
        digest = self._digest()
        with replacing(self.path) as file:
            file.write(digest)

    def lift(self) -> None:
        """Before any write."""
        if self.path.exists():
            self.path.unlink() if self._matches() else self.path.replace(self.broken)
            sync_folder(self.path.parent)

    def problem(self) -> str | None:
        for path in (self.broken, self.path):
            if path.exists() and (path == self.broken or not self._matches()):
                return (
                    "The catalog does not match its checksum. Restore the library from a backup, "
                    f"or delete {path} to go on with the catalog as it is."
                )
        return None

    def _matches(self) -> bool:
        return self.path.read_bytes() == self._digest()

    def _digest(self) -> bytes:
        # In another process, since closing any handle of a file drops this process's SQLite locks on it.
        command = [sys.executable, "-I", "-S", "-c", _DIGEST, os.fspath(self._catalog)]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode:
            raise LibraryError(f"Cannot read {self._catalog} for its checksum.")
        return done.stdout.strip()
