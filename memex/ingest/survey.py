"""The cheap half of ingest: which files need reading, and what reading one without decoding it tells."""

import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from memex.catalog import files as known
from memex.catalog.schema import excludes, files, tombstones
from memex.ingest.scan import Listing, Scanner, Stamp
from memex.media.kinds import HEAD_BYTES, media_type
from memex.progress import Progress
from memex.results import IngestReport, Skipped
from memex.storage.store import Store

_IN_FOLDER = select(files.c.name, files.c.size, files.c.modified, files.c.problem).where(
    files.c.folder == bindparam("folder")
)


class Pending(NamedTuple):
    folder: Path
    name: str
    stamp: Stamp
    replaces: bool  # the catalog knows this path with other content

    @property
    def path(self) -> Path:
        return self.folder / self.name


def survey(
    store: Store, roots: Sequence[Path], report: IngestReport, progress: Progress, reread: bool
) -> list[Pending]:
    """The new and changed files. The rest are counted in `report`, unopened."""
    with store.database.connect() as connection:
        scanner = Scanner(
            [os.fsdecode(p) for p in connection.scalars(select(excludes.c.pattern))], report.skipped
        )
        any_forgotten = connection.execute(select(tombstones).limit(1)).first() is not None
        pending: dict[tuple[Path, str], Pending] = {}
        seen = 0
        for root in roots:
            for listing in scanner.walk(root):
                for file in _changed(connection, store, listing, report, reread):
                    tombstone = any_forgotten and known.file_tombstone(
                        store.paths.store(file.path), *file.stamp
                    )
                    if tombstone and known.is_forgotten(connection, tombstone):
                        report.forgotten += 1
                    else:
                        pending[file.folder, file.name] = file
                seen += len(listing.stamps)
                progress("Scanning", seen, None)
    # New paths first: by the time a changed path is judged, its old content has been found if it moved.
    return sorted(pending.values(), key=lambda file: file.replaces)


def _changed(
    connection: Connection, store: Store, listing: Listing, report: IngestReport, reread: bool
) -> Iterator[Pending]:
    folder, stamps = listing
    query, parameters = _IN_FOLDER, {"folder": store.paths.store(folder)}
    if len(stamps) == 1:
        query = query.where(files.c.name == os.fsencode(next(iter(stamps))))
    todo, replaced = dict(stamps), set()
    encoding, errors = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
    for stored_name, size, modified, problem in connection.execute(query, parameters).all():
        name = stored_name.decode(encoding, errors)
        if reread or stamps.get(name) != (size, modified):
            replaced.add(name)
            continue
        del todo[name]
        if problem is None:
            report.unchanged += 1
        else:
            report.skipped.append(Skipped(folder / name, problem))
    return (Pending(folder, name, todo[name], name in replaced) for name in sorted(todo))


def identify(path: Path) -> tuple[bytes, bool]:
    """The file's SHA-256, and whether it is a video."""
    with path.open("rb") as file:
        kind = media_type(file.read(HEAD_BYTES))
        file.seek(0)
        return hashlib.file_digest(file, "sha256").digest(), bool(kind and kind[0].startswith("video/"))
