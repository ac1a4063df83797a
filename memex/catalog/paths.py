"""Paths as the catalog stores them: relative inside the library, so that it can be moved whole."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from memex.errors import InputError

type PathLike = str | os.PathLike[str]


def absolute(given: PathLike) -> Path:
    """A path as a user gave it. Links are kept as they are named, since users know their photos so."""
    try:
        name = os.fsencode(given)
    except UnicodeEncodeError:
        name = b""
    if not name or b"\0" in name:
        raise InputError(f"{os.fspath(given)!r} is no path.")
    # Unlike their namesakes on Path, these fold `..` without following links, and take `~nobody` as a name.
    return Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111


@dataclass(frozen=True)
class StoredPaths:
    library: Path

    @cached_property
    def uploads(self) -> Path:
        return self.library / "uploads"

    def store(self, path: Path) -> bytes:
        if path.is_relative_to(self.uploads):
            return os.fsencode(path.relative_to(self.library).as_posix())
        return os.fsencode(path)

    def restore(self, stored: bytes) -> Path:
        return self.library / os.fsdecode(stored)

    @staticmethod
    def is_upload(stored: bytes) -> bool:
        return stored.startswith(b"uploads/")
