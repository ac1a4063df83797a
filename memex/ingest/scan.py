"""Finds the photos under a folder without opening any."""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from memex.media.kinds import looks_like_media
from memex.results import Skipped
from memex.storage.store import CATALOG

# Besides hidden names: what systems, NAS boxes and photo managers keep among photos.
_LITTER = frozenset(
    {"@eadir", "$recycle.bin", "#recycle", "@recycle", "#snapshot", "system volume information", "lost+found"}
    | {"__macosx", "recycler", "@recently-snapshot"}
)

Stamp: TypeAlias = tuple[int, int]  # size, and modification time in nanoseconds


class Listing(NamedTuple):
    folder: Path
    stamps: dict[str, Stamp]


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns


class Scanner:
    def __init__(self, excludes: Sequence[str], skipped: list[Skipped]) -> None:
        self._skipped = skipped
        self._visited: set[tuple[int, int]] = set()
        # A pattern matches whole components anywhere in a path, and so all that lies below them.
        patterns = (f"*/{pattern.strip('/')}/*" for pattern in excludes)
        self._excluded = (
            re.compile("|".join(map(fnmatch.translate, patterns)), re.IGNORECASE) if excludes else None
        )

    def is_excluded(self, path: str | Path) -> bool:
        if self._excluded is None:
            return False
        # A link must not lead round an exclusion.
        return any(
            self._excluded.match(f"{Path(form).as_posix()}/") for form in (path, os.path.realpath(path))
        )

    def walk(self, root: Path) -> Iterator[Listing]:
        """A file that is named outright is taken whatever its suffix."""
        if self.is_excluded(root):
            return
        if not root.is_dir():
            yield Listing(root.parent, {root.name: stamp_of(root.stat())})
            return
        waiting, linked = [root], list[Path]()
        # Linked folders come last, so that a folder reached both ways is known by its own path.
        while waiting or linked:
            folder = (waiting or linked).pop()
            try:
                status = folder.stat()
                if (status.st_dev, status.st_ino) in self._visited:
                    continue
                self._visited.add((status.st_dev, status.st_ino))
                stamps, children = self._list(folder)
            except OSError as error:
                self._skipped.append(Skipped(folder, f"cannot list the folder: {error.strerror}"))
                continue
            for child in sorted(children, reverse=True):
                (linked if child.is_symlink() else waiting).append(child)
            if stamps:
                yield Listing(folder, stamps)

    def _list(self, folder: Path) -> tuple[dict[str, Stamp], list[Path]]:
        stamps, children = {}, []
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                if name[0] == "." or (self._excluded and self.is_excluded(entry.path)):
                    continue
                try:
                    if entry.is_dir():
                        is_a_librarys_own = name == "uploads" and (folder / CATALOG).exists()
                        if name.lower() not in _LITTER and not is_a_librarys_own:
                            children.append(folder / name)
                    elif looks_like_media(name):
                        status = entry.stat()
                        if entry.is_file():
                            stamps[name] = status.st_size, status.st_mtime_ns
                except OSError as error:
                    if looks_like_media(name):
                        reason = "a link that leads nowhere" if entry.is_symlink() else str(error.strerror)
                        self._skipped.append(Skipped(folder / name, reason))
        return stamps, children
