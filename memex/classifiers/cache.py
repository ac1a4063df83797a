"""Arrays kept on disk under a hash of all that they depend on."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from memex.arrays import Array
from memex.files import make_private_folder

DEFAULT_LIMIT = 4 * 2**30
_FORMAT = 1  # raise it when a step after the descriptors gives other results than it did


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii((_FORMAT, parts)).encode()).hexdigest()


def to_bytes(arrays: dict[str, Array]) -> bytes:
    """In the safetensors format, which holds no code and no compression, and ignores strides."""
    return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


class ArrayCache:
    """Private to its owner. Past `limit` bytes, what was used longest ago is removed. Safe to share."""

    def __init__(self, folder: Path, limit: int = DEFAULT_LIMIT) -> None:
        self._folder, self._limit = make_private_folder(folder), limit
        self._lock = threading.Lock()
        self._used: int | None = None  # counted at the first write, so that a run of hits lists nothing

    def get(self, key: str, compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
        path = self._folder / f"{key}.arrays"
        # Entries are not synced, so a power cut may leave a short one, which is then made again.
        with suppress(FileNotFoundError, SafetensorError):
            os.utime(path)
            return safetensors.numpy.load(path.read_bytes())
        arrays = compute()
        content = to_bytes(arrays)
        handle, draft = tempfile.mkstemp(".arrays", dir=self._folder)
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        with suppress(FileNotFoundError):  # another writer made room
            Path(draft).replace(path)
        with self._lock:
            if self._used is None or self._used + len(content) > self._limit:
                self._used = self._make_room()
            else:
                self._used += len(content)
        return arrays

    def _make_room(self) -> int:
        entries = []
        for path in self._folder.glob("*.arrays"):
            with suppress(FileNotFoundError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        used = sum(size for _, size, _ in entries)
        for _, size, path in sorted(entries):
            if used <= 0.9 * self._limit:
                break
            path.unlink(missing_ok=True)
            used -= size
        return used
