"""An append-only file of checksummed records, each known by its offset.

The catalog holds the committed length. Whatever lies past it is the remains of a crash, and is cut off.
"""

import io
import os
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from memex.errors import LibraryError
from memex.files import sync, sync_folder

_FORMAT = b"memex pack 1 "
_LONGEST = 2**28  # a bound on what a damaged length can make us read
_HEADER = struct.Struct("<II")  # length, CRC-32 of the content


class Appender:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.length = file.tell()

    def add(self, content: bytes) -> int:
        offset = self.length
        self.length += self._file.write(_HEADER.pack(len(content), zlib.crc32(content)) + content)
        self._file.flush()  # so that it can be read back before the commit
        return offset


class Pack:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def appending(self, committed: int, fingerprint: str) -> Iterator[Appender]:
        """Records are on disk when this returns. They count once the catalog holds the new length."""
        with os.fdopen(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            if os.fstat(file.fileno()).st_size < committed:
                raise LibraryError(f"{self.path} is shorter than it was. Run `memex check`.")
            file.truncate(committed)
            file.seek(committed)
            appender = Appender(file)
            if committed == 0 and fingerprint:
                appender.add(_FORMAT + fingerprint.encode())
                sync_folder(self.path.parent)
            yield appender
            if appender.length > committed:
                sync(file)

    def read(self, offsets: Iterable[int]) -> list[bytes | None]:
        """Each record's content; None for one that was wiped or is damaged."""
        if not (offsets := list(offsets)):
            return []
        with self.path.open("rb", buffering=0) as file:
            contents = [_read_record(file, offset)[1] for offset in offsets]
        return [None if content is None or _is_wiped(content) else content for content in contents]

    def wipe(self, offsets: Iterable[int]) -> list[int]:
        """Overwrite records with zeros, in place. Returns the damaged ones, whose lengths are unknown."""
        damaged = []
        with self.path.open("r+b") as file:
            for offset in offsets:
                length, content = _read_record(file, offset)
                if content is None:
                    damaged.append(offset)
                else:
                    file.seek(offset)
                    Appender(file).add(bytes(length))
            sync(file)
        return damaged

    def damaged(self, committed: int, live: Sequence[int]) -> Iterator[tuple[int, int]]:
        """The start and end of each bad stretch. `live` are the records in use, ascending."""
        with self.path.open("rb") if self.path.exists() else io.BytesIO() as file:
            offset = 0
            while offset < committed:
                length, content = _read_record(file, offset)
                following = bisect_right(live, offset)
                in_use = following > 0 and live[following - 1] == offset
                if content is None or (in_use and _is_wiped(content)):
                    end = live[following] if following < len(live) else committed
                    yield offset, end
                    offset = end
                else:
                    offset += _HEADER.size + length

    def clear(self, stretches: Iterable[tuple[int, int]], fingerprint: str) -> None:
        """Make each damaged stretch one well-formed, wiped record."""
        self.path.touch(mode=0o600)
        with self.path.open("r+b") as file:
            for start, end in stretches:
                file.seek(start)
                if start == 0:
                    Appender(file).add(_FORMAT + fingerprint.encode())
                    start = file.tell()
                if end > start:
                    Appender(file).add(bytes(end - start - _HEADER.size))
            sync(file)


def _is_wiped(content: bytes) -> bool:
    """Every real record starts with a byte other than zero."""
    return content[:1] in (b"", b"\0")


def _read_record(file: BinaryIO, offset: int) -> tuple[int, bytes | None]:
    file.seek(offset)
    header = file.read(_HEADER.size)
    if len(header) < _HEADER.size:
        return 0, None
    length, checksum = _HEADER.unpack(header)
    content = file.read(min(length, _LONGEST))
    return length, content if len(content) == length and zlib.crc32(content) == checksum else None
