"""The part of `Library` that keeps a collection: checking, backing up and exporting it."""

import os
from collections.abc import Iterator
from typing import BinaryIO, Unpack

from memex.catalog.frames import passes
from memex.catalog.paths import PathLike, absolute
from memex.errors import InputError
from memex.files import sync
from memex.keeping.backup import archive, backup
from memex.keeping.check import Inspection
from memex.keeping.correcting import Correcting
from memex.keeping.export import Format, export
from memex.keeping.forgetting import Forgetting
from memex.keeping.reindex import reindex
from memex.keeping.repair import repair as mend
from memex.options import Filter, Filters, require_choice
from memex.progress import Progress, silent
from memex.results import CheckReport


class Keeping(Forgetting, Correcting):
    """`Library` inherits these methods and properties."""

    def reindex(self, progress: Progress = silent) -> int:
        """Relearn the vocabularies and rebuild the index, opening no original. Returns the frames."""
        with self.core.store.keeping_up():
            return reindex(self.core.index, progress)

    def check(self, *, repair: bool = False, progress: Progress = silent) -> CheckReport:
        """Verify every stored byte, and that catalog and index agree. `repair` mends what is derived."""
        core, repaired = self.core, []
        with core.store.keeping_up():
            found = Inspection(core.index, progress)
            if repair and found.problems and (repaired := mend(core, found, progress)):
                found = Inspection(core.index, progress)
        return CheckReport(not found.problems, found.problems, repaired)

    def backup(self, destination: PathLike, progress: Progress = silent) -> int:
        """Copy the library to a new folder, which opens as a library. Returns the bytes written."""
        return backup(self.core.index, absolute(destination), progress)

    def archive(self, file: BinaryIO, progress: Progress = silent) -> None:
        """Write the same copy as a tar file."""
        archive(self.core.index, file, progress)

    def export(self, format: Format = "jsonl", **filters: Unpack[Filters]) -> Iterator[bytes]:
        """Frames in order of time, with their labels, as the parts of a file."""
        require_choice("format", format, Format)
        wanted = Filter.parse(**filters)
        with self.core.store.database.reading() as connection:
            passes(connection, wanted)  # an unknown label is refused before the first part
        return export(self.core.store, wanted, format)

    def export_to(self, path: PathLike, format: Format | None = None, **filters: Unpack[Filters]) -> None:
        """Export to a new file, as CSV if its name says so. No file is ever overwritten."""
        path = absolute(path)
        parts = self.export(format or ("csv" if path.suffix.lower() == ".csv" else "jsonl"), **filters)
        try:
            file = os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")
        except OSError as error:
            raise InputError(f"Cannot make the new file {path}: {error.strerror}.") from error
        try:
            with file:
                file.writelines(parts)
                sync(file)
        except BaseException:
            path.unlink()  # half an export would pass for a whole one
            raise
