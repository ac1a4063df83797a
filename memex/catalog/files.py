"""What the catalog knows of files, and of whether they are still there."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from sqlalchemy import Connection, bindparam, select

from memex.catalog.frames import FrameRow
from memex.catalog.paths import StoredPaths
from memex.catalog.schema import files, recordings, roots, tombstones

ARE_UPLOADS = files.c.folder.between(b"uploads/", b"uploads0")
_FILE = select(files).where(files.c.folder == bindparam("folder"), files.c.name == bindparam("name"))
_WITH_DIGEST = select(recordings).where(recordings.c.digest == bindparam("digest")).order_by(recordings.c.id)
_TOMBSTONE = select(tombstones.c.digest).where(tombstones.c.digest == bindparam("digest"))


def split(stored: bytes) -> dict[str, bytes]:
    folder, name = os.path.split(stored)
    return {"folder": folder, "name": name}


def joined(row: FrameRow) -> bytes:
    return os.path.join(row.folder, row.name)  # type: ignore[no-any-return]  # noqa: PTH118


def file_row(connection: Connection, stored: bytes) -> FrameRow | None:
    return connection.execute(_FILE, split(stored)).first()


def rows_of(connection: Connection, recording: int) -> Sequence[FrameRow]:
    return connection.execute(select(files).where(files.c.recording == recording)).all()


def files_of(connection: Connection, recording: int) -> list[bytes]:
    return [joined(row) for row in rows_of(connection, recording)]


def recordings_with(connection: Connection, digest: bytes) -> Sequence[FrameRow]:
    return connection.execute(_WITH_DIGEST, {"digest": digest}).all()


def is_forgotten(connection: Connection, digest: bytes) -> bool:
    return connection.execute(_TOMBSTONE, {"digest": digest}).first() is not None


def file_tombstone(stored: bytes, size: int, modified: int) -> bytes:
    """Lets a rescan pass a forgotten file without opening it, and without the library keeping its name."""
    return hashlib.sha256(b"%d %d %b" % (size, modified, stored)).digest()


def frame_tombstone(digest: bytes, position: float) -> bytes:
    """For one frame of a video whose other frames stay."""
    return hashlib.sha256(b"%b %.1f" % (digest, position)).digest()


class Whereabouts:
    """Tells a file that is gone from one whose drive is away."""

    def __init__(self, connection: Connection, paths: StoredPaths) -> None:
        self._roots = {paths.restore(root) for root in connection.scalars(select(roots.c.path))}
        self._paths = paths
        self._away: dict[Path, bool] = {}

    def is_gone(self, stored: bytes) -> bool:
        path = self._paths.restore(stored)
        return _is_missing(path) and (self._paths.is_upload(stored) or not self._is_away(path.parent))

    def are_gone(self, stored: Iterable[bytes]) -> bool:
        return all(map(self.is_gone, stored))

    def _is_away(self, folder: Path) -> bool:
        """An unmounted drive leaves an ingested folder missing, or its mount point, at any depth, empty."""
        if folder not in self._away:
            if _is_missing(folder):
                self._away[folder] = folder in self._roots or self._is_away(folder.parent)
            else:
                self._away[folder] = _is_empty(folder)
        return self._away[folder]


def _is_missing(path: Path) -> bool:
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False  # a failing drive or a missing permission is no proof of absence
    return False


def _is_empty(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except OSError:
        return True
