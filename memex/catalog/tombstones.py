"""One-way hashes of what was forgotten. Their length tells the three kinds apart.

Content is a file's SHA-256. A place stands for a path as it was, and only saves opening that file again.
A gap is one frame of a video whose other frames stay.
"""

import hashlib
from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from memex.catalog.schema import tombstones

_PLACE_BYTES, _POSITION_BYTES = 20, 5
_FIND = select(tombstones.c.digest).where(tombstones.c.digest == bindparam("digest"))
_BURY = tombstones.insert().prefix_with("OR IGNORE")
_ARE_PLACES = func.length(tombstones.c.digest) == _PLACE_BYTES


def of_place(stored: bytes, size: int, modified: int) -> bytes:
    return hashlib.sha256(b"%d %d %b" % (size, modified, stored)).digest()[:_PLACE_BYTES]


def of_gap(digest: bytes, position: float) -> bytes:
    return _video_key(digest) + round(1000 * position).to_bytes(_POSITION_BYTES)


def _video_key(digest: bytes) -> bytes:
    return hashlib.sha256(b"frames of " + digest).digest()


def _gaps_in(digest: bytes) -> ColumnElement[bool]:
    key = _video_key(digest)
    return tombstones.c.digest.between(key, key + b"\xff" * _POSITION_BYTES)


def gaps(connection: Connection, digest: bytes) -> list[float]:
    """The positions of a video's forgotten frames."""
    found = connection.scalars(select(tombstones.c.digest).where(_gaps_in(digest)))
    return [int.from_bytes(gap[-_POSITION_BYTES:]) / 1000 for gap in found]


def holds(connection: Connection, tombstone: bytes) -> bool:
    return connection.execute(_FIND, {"digest": tombstone}).first() is not None


def holds_any(connection: Connection) -> bool:
    return connection.execute(select(tombstones).limit(1)).first() is not None


def bury(connection: Connection, buried: Iterable[bytes]) -> None:
    if rows := [{"digest": digest} for digest in buried]:
        connection.execute(_BURY, rows)


def lift(connection: Connection, digests: Iterable[bytes] | None) -> int:
    """Lift the tombstones of this content, or all. Returns how many photos, videos and frames that frees."""
    chosen = (
        [~_ARE_PLACES]
        if digests is None
        else [(tombstones.c.digest == digest) | _gaps_in(digest) for digest in digests]
    )
    lifted = sum(connection.execute(tombstones.delete().where(these)).rowcount for these in chosen)
    if lifted:
        # Which places held that content is not known. The next scan buries the others again.
        connection.execute(tombstones.delete().where(_ARE_PLACES))
    return lifted
