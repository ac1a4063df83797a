"""Locks between processes, which say who holds them."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from memex.errors import LibraryBusyError


class Lock:
    """Re-entrant within a thread. The system releases it when its holder dies."""

    def __init__(self, path: Path, patience: float) -> None:
        self._lock = FileLock(path, mode=0o600)
        self._holder = path.with_suffix(".holder")
        self.patience = patience

    @contextmanager
    def held(self, patience: float | None = None) -> Iterator[None]:
        try:
            self._lock.acquire(self.patience if patience is None else patience, poll_interval=0.01)
        except Timeout:
            raise LibraryBusyError(
                f"The library is held by {self._describe_holder()}. Try again later."
            ) from None
        outermost = self._lock.lock_counter == 1
        try:
            if outermost:
                # A link's target is stored with its name, so this works on a full disk too.
                self._holder.unlink(missing_ok=True)
                self._name_holder(
                    f"process {os.getpid()} on {socket.gethostname()} since {time.strftime('%X')}"
                )
            yield
        finally:
            if outermost:
                self._holder.unlink(missing_ok=True)
            self._lock.release()

    def _name_holder(self, name: str) -> None:
        try:
            self._holder.symlink_to(name)
        except OSError:
            return  # a file system without links: the holder stays nameless

    def _describe_holder(self) -> str:
        try:
            return str(self._holder.readlink())
        except OSError:
            return "another memex"
