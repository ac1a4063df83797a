"""What the catalog knows of files, and of whether they are still there."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, bindparam, select

from memex.catalog.frames import FrameRow
from memex.catalog.paths import StoredPaths
from memex.catalog.schema import files, recordings, roots

ARE_UPLOADS = files.c.folder.between(b"uploads/", b"uploads0")
UNREAD = -1  # in place of a modification time: decode this file again
_AT_PATH = (files.c.folder == bindparam("folder")) & (files.c.name == bindparam("name"))
_FILE = select(files).where(_AT_PATH)
_WITH_DIGEST = select(recordings).where(recordings.c.digest == bindparam("digest")).order_by(recordings.c.id)
_COPIES = select(files.c.folder, files.c.name).where(files.c.recording == bindparam("recording"))
_FEW_COPIES = (
    _COPIES.where(_AT_PATH),
    _COPIES.order_by(files.c.folder, files.c.name).limit(10),
    _COPIES.order_by(files.c.folder.desc(), files.c.name.desc()).limit(10),
)
_PUT_FILE = files.insert().prefix_with("OR REPLACE")
_DROP_FILE = files.delete().where(_AT_PATH)


def split(stored: bytes) -> dict[str, bytes]:
    folder, name = os.path.split(stored)
    return {"folder": folder, "name": name}


def joined(row: FrameRow) -> bytes:
    return os.path.join(row.folder, row.name)  # type: ignore[no-any-return]  # noqa: PTH118


def inside(folder: Path) -> ColumnElement[bool]:
    """The files at any depth below a folder."""
    stem = os.fsencode(folder).rstrip(b"/")
    return (files.c.folder == stem) | ((files.c.folder >= stem + b"/") & (files.c.folder < stem + b"0"))


def file_row(connection: Connection, stored: bytes) -> FrameRow | None:
    return connection.execute(_FILE, split(stored)).first()


def rows_of(connection: Connection, recording: int) -> Sequence[FrameRow]:
    return connection.execute(select(files).where(files.c.recording == recording)).all()


def files_of(connection: Connection, recording: int) -> list[bytes]:
    return [joined(row) for row in rows_of(connection, recording)]


def some_files_of(connection: Connection, recording: FrameRow) -> list[bytes]:
    """Its main file, and the first and last by path: a covered lens can give thousands of equal ones."""
    asked = split(recording.path) | {"recording": recording.id}
    return list(
        dict.fromkeys(joined(row) for query in _FEW_COPIES for row in connection.execute(query, asked))
    )


def recordings_with(connection: Connection, digest: bytes) -> Sequence[FrameRow]:
    return connection.execute(_WITH_DIGEST, {"digest": digest}).all()


def put_file(
    connection: Connection,
    stored: bytes,
    stamp: tuple[int, int],
    recording: int | None,
    problem: str | None = None,
) -> None:
    row = {"size": stamp[0], "modified": stamp[1], "recording": recording, "problem": problem}
    connection.execute(_PUT_FILE, split(stored) | row)


def drop_file(connection: Connection, stored: bytes) -> None:
    connection.execute(_DROP_FILE, split(stored))


def show_by_own_file(connection: Connection, recording: int) -> None:
    """After a recording lost a file: show it by one that it still has, if any."""
    shown = connection.scalar(select(recordings.c.path).filter_by(id=recording))
    if (remaining := files_of(connection, recording)) and shown not in remaining:
        connection.execute(recordings.update().filter_by(id=recording), {"path": remaining[0]})


def awaits_frames(connection: Connection, recording: FrameRow) -> bool:
    """Whether frames of this video were let in again since it was last decoded."""
    return recording.video and any(row.modified == UNREAD for row in rows_of(connection, recording.id))


class Whereabouts:
    """Tells a file that is gone from one whose drive is away. Paths stay bytes, which is far cheaper."""

    def __init__(self, connection: Connection, paths: StoredPaths) -> None:
        self._roots = set(connection.scalars(select(roots.c.path)))
        self._library = os.fsencode(paths.library) + b"/"
        self._away: dict[bytes, bool] = {}

    def is_absent(self, stored: bytes) -> bool:
        """Gone or away."""
        return _is_missing(self._library + stored if StoredPaths.is_upload(stored) else stored)

    def is_gone(self, stored: bytes) -> bool:
        return self.is_absent(stored) and (StoredPaths.is_upload(stored) or not self._is_away(stored))

    def are_gone(self, stored: Iterable[bytes]) -> bool:
        return all(map(self.is_gone, stored))

    def _is_away(self, absent: bytes) -> bool:
        """An unmounted drive leaves an ingested folder missing, or its mount point, at any depth, empty."""
        folder = split(absent)["folder"]
        if folder not in self._away:
            if _is_missing(folder):
                self._away[folder] = folder in self._roots or folder == absent or self._is_away(folder)
            else:
                self._away[folder] = _is_empty(folder)
        return self._away[folder]


def _is_missing(path: bytes) -> bool:
    try:
        os.lstat(path)
    except FileNotFoundError, NotADirectoryError:
        return True
    except OSError:
        return False  # a failing drive or a missing permission is no proof of absence
    return False


def _is_empty(folder: bytes) -> bool:
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except OSError:
        return True
