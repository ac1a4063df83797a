"""Paths as the catalog stores them: relative inside the library, so that it can be moved whole."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class StoredPaths:
    library: Path

    def store(self, path: Path) -> bytes:
        if path.is_relative_to(self.library / "uploads"):
            return os.fsencode(path.relative_to(self.library).as_posix())
        return os.fsencode(path)

    def restore(self, stored: bytes) -> Path:
        return self.library / os.fsdecode(stored)

    @staticmethod
    def is_upload(stored: bytes) -> bool:
        return stored.startswith(b"uploads/")
