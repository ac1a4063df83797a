"""Puts frames into a library and takes them out, a batch at a time.

A batch appends to the packs and writes its segments, syncs them, and then publishes all of it in one
transaction. A crash before that leaves only bytes that nothing refers to.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from memex.catalog import enrichment
from memex.catalog.database import among, read_settings, write_setting
from memex.catalog.frames import FrameRow
from memex.catalog.schema import erasures, frames
from memex.catalog.times import capture_columns, instant_of
from memex.errors import ModelError
from memex.index.inverted import InvertedIndex
from memex.index.kinds import PATCH, Entries, Kind
from memex.ingest.encoding import EncodedFrame
from memex.ingest.placement import KeyFrames, Placement, entries_of, unpack_flags
from memex.storage.pack import Appender
from memex.storage.store import Store
from memex.vision.encoding import Encoding

_INSERT_FRAME = frames.insert()


def require_fingerprint(recorded: str | None, offered: str) -> None:
    if recorded not in (None, offered):
        raise ModelError(
            f"This library was made with the encoder {recorded}, and the one at hand is {offered}. "
            "Name the folder of the original model with --models, or ingest into a new library."
        )


class Batch:
    def __init__(
        self, store: Store, connection: Connection, keys: KeyFrames, encodings: Appender, thumbnails: Appender
    ) -> None:
        self.store, self.connection = store, connection
        self._keys, self._encodings, self._thumbnails = keys, encodings, thumbnails
        self.entries: dict[Kind, list[Entries]] = defaultdict(list)
        self._keys_are_current = False

    def add(self, recording: int, frame: EncodedFrame) -> None:
        row = {"recording": recording, "position": frame.position, **capture_columns(frame.capture)}
        self.connection.execute(_INSERT_FRAME, row | self._store_picture(frame))

    def replace_picture(self, old: FrameRow, frame: EncodedFrame) -> None:
        """Give a frame new words and a new thumbnail. Its id, and all that hangs on it, stay."""
        looks_the_same = self.store.thumbnails.read([old.thumbnail]) == [frame.thumbnail]
        if (
            looks_the_same
            and (old.width, old.height) == (frame.width, frame.height)
            and all(self.store.encodings.read([old.record]))
        ):
            return  # only the metadata was edited
        stand_in = frames.update().where(frames.c.id == old.id)
        # Blank for now, so that it is not chosen as its own anchor.
        self.connection.execute(stand_in, {"blank": True})
        enrichment.forget(self.connection, [old.id])
        self._retire([old])
        self.connection.execute(stand_in, self._store_picture(frame))

    def remove(self, rows: Sequence[FrameRow]) -> None:
        enrichment.forget(self.connection, [row.id for row in rows])
        self.connection.execute(frames.delete().where(among(frames.c.id, (row.id for row in rows))))
        self._retire(rows)

    def _store_picture(self, frame: EncodedFrame) -> dict[str, Any]:
        gist, instant = frame.encoding.gist, instant_of(frame.capture)
        placement = (
            Placement(novelty=0.0)
            if frame.blank
            else self._current_keys().place(frame.encoding, gist, instant)
        )
        encoding = placement.trim(frame.encoding)
        record = self._encodings.add(encoding.to_bytes())
        if not frame.blank:
            for kind, entries in entries_of(record, encoding, placement.indexed).items():
                self.entries[kind].append(entries)
            if placement.anchor is None:
                self._keys.add(record, instant, gist)
        return {
            "width": frame.width,
            "height": frame.height,
            "thumbnail": self._thumbnails.add(frame.thumbnail),
            "record": record,
            "anchor": placement.anchor,
            "indexed": None if placement.indexed is None else np.packbits(placement.indexed).tobytes(),
            "gist": gist.tobytes(),
            "blank": frame.blank,
            "novelty": placement.novelty,
        }

    def _current_keys(self) -> KeyFrames:
        if not self._keys_are_current:
            self._keys.catch_up(self.connection)
            self._keys_are_current = True
        return self._keys

    def _retire(self, rows: Sequence[FrameRow]) -> None:
        """Queue the frames' bytes for wiping, and find new anchors for the frames that leaned on them."""
        if not rows:
            return
        self.connection.execute(
            erasures.insert(), [{"record": r.record, "thumbnail": r.thumbnail} for r in rows]
        )
        self._keys.clear()
        self._keys_are_current = False
        followers = select(frames).where(
            among(frames.c.anchor, (row.record for row in rows)), ~frames.c.blank
        )
        for follower in self.connection.execute(followers.order_by(frames.c.id)).all():
            self._place_again(follower)

    def _place_again(self, row: FrameRow) -> None:
        [stored] = self.store.encodings.read([row.record])
        placement, had = Placement(row.novelty), unpack_flags(row.indexed)
        if stored and had is not None:
            encoding = Encoding.from_bytes(stored)
            placement = self._current_keys().place(encoding, encoding.gist, row.instant)
            missing = ~had if placement.indexed is None else placement.indexed & ~had
            self.entries[PATCH].append(Entries.of(row.record, encoding.patches[missing]))
            had = had | missing
            if placement.anchor is None:
                self._keys.add(row.record, row.instant, encoding.gist)
        indexed = None if placement.anchor is None or had is None else np.packbits(had).tobytes()
        self.connection.execute(
            frames.update().where(frames.c.id == row.id), {"anchor": placement.anchor, "indexed": indexed}
        )


class Writer:
    def __init__(self, index: InvertedIndex) -> None:
        self.index, self.store = index, index.store
        self._keys = KeyFrames(self.store.encodings)
        self._erasures_seen: int | None = None

    @contextmanager
    def batch(self, fingerprint: str | None = None) -> Iterator[Batch]:
        """`fingerprint` is that of the encoder whose frames will be added."""
        store = self.store
        with store.changing():
            seen, self._erasures_seen = self._erasures_seen, None  # stays None if the batch fails
            with store.database.writing() as connection:
                settings = read_settings(connection)
                if fingerprint:
                    require_fingerprint(settings.get("fingerprint"), fingerprint)
                fingerprint = fingerprint or settings.get("fingerprint", "")
                if seen != self._erasures_ever(connection):
                    self._keys.clear()
                with (
                    store.encodings.appending(int(settings.get("encodings", 0)), fingerprint) as encodings,
                    store.thumbnails.appending(int(settings.get("thumbnails", 0)), fingerprint) as thumbnails,
                ):
                    batch = Batch(store, connection, self._keys, encodings, thumbnails)
                    yield batch
                for kind, parts in batch.entries.items():
                    self.index.add(connection, kind, Entries.join(parts), fingerprint)
                if fingerprint:
                    write_setting(connection, "fingerprint", fingerprint)
                    write_setting(connection, "encodings", encodings.length)
                    write_setting(connection, "thumbnails", thumbnails.length)
                seen = self._erasures_ever(connection)
            self._erasures_seen = seen

    @staticmethod
    def _erasures_ever(connection: Connection) -> int:
        """Rises whenever any process takes a frame out, which is when remembered key frames go stale."""
        return (
            connection.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'erasures'").scalar()
            or 0
        )
