"""The cheap half of ingest: which files need reading, and what reading one without decoding it tells."""

import hashlib
import io
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, select

from memex.catalog import tombstones
from memex.catalog.schema import files
from memex.errors import UnreadableMediaError
from memex.ingest.exclusions import Exclusions
from memex.ingest.scan import Listed, Listing, Scanner, Stamp
from memex.media.kinds import HEAD_BYTES, media_type
from memex.progress import Progress
from memex.results import IngestReport, Skipped
from memex.storage.store import Store

_IN_FOLDER = select(files.c.name, files.c.size, files.c.modified, files.c.problem).where(
    files.c.folder == bindparam("folder")
)
_NAMED_IN_FOLDER = _IN_FOLDER.where(files.c.name == bindparam("name"))

type Reread = Literal["nothing", "skipped", "all"]  # of the files that have not changed


class Pending(NamedTuple):
    folder: Path
    name: str
    stamp: Stamp
    replaces: bool  # the catalog knows this path with other content

    @property
    def path(self) -> Path:
        return self.folder / self.name


def survey(
    store: Store,
    roots: Sequence[Path],
    report: IngestReport,
    progress: Progress,
    reread: Reread = "nothing",
    listed: Listed | None = None,
) -> list[Pending]:
    """The new and changed files. The rest are counted in `report`, unopened."""
    # Forgetting deletes what the library holds as uploads, so nothing else may pass for one.
    roots = [root for root in roots if not root.is_relative_to(store.paths.uploads)]
    with store.database.connect() as connection:
        scanner = Scanner(Exclusions.read(connection), report.skipped, listed)
        any_forgotten = tombstones.holds_any(connection)
        pending, seen = [], 0
        for listing in scanner.walk_all(roots):
            for file in _changed(connection, store, listing, report, reread):
                place = any_forgotten and tombstones.of_place(os.fsencode(file.path), *file.stamp)
                if place and not file.replaces and tombstones.holds(connection, place):
                    report.forgotten += 1
                else:
                    pending.append(file)
            seen += len(listing.stamps)
            progress("Scanning", seen, None)
    # New paths first: by the time a changed path is judged, its old content has been found if it moved.
    return sorted(pending, key=lambda file: file.replaces)


def _changed(
    connection: Connection, store: Store, listing: Listing, report: IngestReport, reread: Reread
) -> Iterator[Pending]:
    folder, stamps = listing
    query, parameters = _IN_FOLDER, {"folder": store.paths.store(folder)}
    if len(stamps) == 1:
        query, parameters["name"] = _NAMED_IN_FOLDER, os.fsencode(next(iter(stamps)))
    todo, replaced = dict(stamps), set()
    encoding, errors = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
    for stored_name, size, modified, problem in connection.execute(query, parameters).all():
        name = stored_name.decode(encoding, errors)
        if stamps.get(name) != (size, modified) or reread == "all" or (problem and reread == "skipped"):
            replaced.add(name)
            continue
        del todo[name]
        if problem is None:
            report.unchanged += 1
        else:
            report.skipped.append(Skipped(folder / name, problem))
    return (Pending(folder, name, todo[name], name in replaced) for name in sorted(todo))


def identify(source: Path | bytes) -> tuple[bytes, bool]:
    """The file's SHA-256, and whether it is a video."""
    if isinstance(source, Path) and not stat.S_ISREG(source.stat().st_mode):
        raise UnreadableMediaError("not a regular file")  # opening a pipe would wait for ever
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        kind = media_type(file.read(HEAD_BYTES))
        file.seek(0)
        return hashlib.file_digest(file, "sha256").digest(), bool(kind and kind[0].startswith("video/"))
