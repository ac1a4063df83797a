"""Finds the photos under a folder without opening any."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memex.catalog.paths import PathLike, absolute
from memex.errors import InputError
from memex.ingest.exclusions import Exclusions
from memex.media.kinds import looks_like_media
from memex.results import Skipped
from memex.storage.store import CATALOG

# Besides hidden names: what systems, NAS boxes and photo managers keep among photos.
_LITTER = frozenset(
    {"@eadir", "$recycle.bin", "#recycle", "@recycle", "#snapshot", "system volume information", "lost+found"}
    | {"__macosx", "recycler", "@recently-snapshot"}
)
_COARSEST_CLOCK = 2.5  # seconds; FAT rounds times to two

type Stamp = tuple[int, int]  # size, and modification time in nanoseconds
# For each folder that was listed: what tells that no name in it has changed since, and its subfolders.
type Listed = dict[Path, tuple[tuple[int, ...], list[tuple[Path, bool]]]]


class Listing(NamedTuple):
    folder: Path
    stamps: dict[str, Stamp]


def stamp_of(status: os.stat_result) -> Stamp:
    # A wild clock gives times that 64 bits cannot hold.
    return status.st_size, status.st_mtime_ns % 2**63


def named_paths(given: Iterable[PathLike | Iterable[PathLike]]) -> list[Path]:
    """Absolute and without repeats."""
    named = (path for item in given for path in ([item] if isinstance(item, str | os.PathLike) else item))
    return list(dict.fromkeys(map(absolute, named)))


def existing_paths(given: Iterable[PathLike | Iterable[PathLike]]) -> list[Path]:
    paths = named_paths(given)
    for path in paths:
        try:
            path.stat()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return paths


class Scanner:
    """With `listed`, it passes over the folders that an earlier scan listed, unless their names changed."""

    def __init__(self, exclusions: Exclusions, skipped: list[Skipped], listed: Listed | None = None) -> None:
        self._exclusions, self._skipped, self._listed = exclusions, skipped, listed
        self._visited: set[tuple[int, int]] = set()

    def walk_all(self, roots: Iterable[Path]) -> Iterator[Listing]:
        """Each file once, however the roots overlap."""
        folders = {root: os.path.isdir(root) for root in roots}  # noqa: PTH112 - takes a failing drive
        for root in sorted(folders, key=lambda root: not folders[root]):
            yield from self.walk(root)

    def walk(self, root: Path) -> Iterator[Listing]:
        """A file that is named outright is taken whatever its name."""
        # A link must not lead round an exclusion.
        if self._exclusions.match(str(root), os.path.realpath(root)):
            self._skipped.append(Skipped(root, "it matches an exclude pattern"))
            return
        if not os.path.isdir(root):  # noqa: PTH112
            yield from self._single(root)
            return
        waiting, linked = [root], list[Path]()
        # Linked folders come last, so that a folder reached both ways is known by its own path.
        while waiting or linked:
            folder = (waiting or linked).pop()
            try:
                stamps, children = self._visit(folder)
            except OSError as error:
                self._skipped.append(Skipped(folder, f"cannot list the folder: {error.strerror}"))
                continue
            for child, is_link in children:
                (linked if is_link else waiting).append(child)
            if stamps:
                yield Listing(folder, stamps)

    def _single(self, path: Path) -> Iterator[Listing]:
        try:
            stamp, parent = stamp_of(path.stat()), path.parent.stat()
        except OSError as error:
            self._skipped.append(Skipped(path, str(error.strerror).lower()))
            return
        was_listed = (parent.st_dev, parent.st_ino) in self._visited and _is_wanted(path.name)
        if not was_listed:
            yield Listing(path.parent, {path.name: stamp})

    def _visit(self, folder: Path) -> tuple[dict[str, Stamp], list[tuple[Path, bool]]]:
        status = folder.stat()
        identity = (status.st_dev, status.st_ino)
        if identity in self._visited:
            return {}, []
        self._visited.add(identity)
        if self._listed is None:
            return self._list(folder)
        state = (*identity, status.st_mtime_ns, status.st_ctime_ns)
        if (before := self._listed.get(folder)) and before[0] == state:
            return {}, before[1]
        # A name added within the same tick of the clock would leave the folder's time as it is.
        is_at_rest = abs(time.time() - status.st_mtime) > _COARSEST_CLOCK
        stamps, children = self._list(folder)
        if is_at_rest:
            self._listed[folder] = state, children
        return stamps, children

    def _list(self, folder: Path) -> tuple[dict[str, Stamp], list[tuple[Path, bool]]]:
        stamps, children = {}, []
        real = os.path.realpath(folder) if self._exclusions else None
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                try:
                    if name[0] == "." or (real and self._is_excluded(entry, real)):
                        continue
                    if entry.is_dir():
                        is_a_librarys_own = name == "uploads" and (folder / CATALOG).exists()
                        if name.lower() not in _LITTER and not is_a_librarys_own:
                            children.append((folder / name, entry.is_symlink()))
                    elif looks_like_media(name):
                        stamp = stamp_of(entry.stat())
                        if entry.is_file():
                            stamps[name] = stamp
                except OSError as error:
                    if looks_like_media(name):
                        reason = "a link that leads nowhere" if entry.is_symlink() else str(error.strerror)
                        self._skipped.append(Skipped(folder / name, reason))
        return stamps, sorted(children, reverse=True)

    def _is_excluded(self, entry: os.DirEntry[str], real_folder: str) -> bool:
        real = os.path.realpath(entry.path) if entry.is_symlink() else f"{real_folder}/{entry.name}"
        return self._exclusions.match(*{entry.path, real})


def _is_wanted(name: str) -> bool:
    return name[0] != "." and looks_like_media(name)
