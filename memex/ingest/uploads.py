"""Photos that are handed over as bytes. The library keeps them, since nothing else does."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import PureWindowsPath

from sqlalchemy import Connection, select

from memex.catalog import files as known
from memex.catalog import tombstones
from memex.catalog.frames import WHOLE_FRAMES, FrameRow
from memex.catalog.schema import frames, recordings
from memex.errors import InputError, LibraryError
from memex.ingest.encoding import EncodedFrame, encode_file
from memex.ingest.reconcile import Arrival, Reconciler, time_stamp
from memex.ingest.scan import stamp_of
from memex.ingest.writer import Writer
from memex.media.capture import Capture
from memex.media.kinds import HEAD_BYTES, media_type
from memex.media.shots import ReadOptions
from memex.results import IngestReport
from memex.storage.arrivals import settle_uploads, write_upload
from memex.vision.encoder import Encoder


def keep_upload(
    writer: Writer, encoder: Encoder, content: bytes, name: str, stated: Capture | None, options: ReadOptions
) -> tuple[FrameRow, bool]:
    """Returns the first frame, and whether it is new. The file and its frames are on disk by then."""
    mime, suffix = media_type(content[:HEAD_BYTES]) or ("", "")
    # The sender's name may hold the time, but has no say in where the file goes.
    stem = re.sub(r"[^\w .()+-]", "_", PureWindowsPath(name).stem)[:48] or "photo"
    store = writer.store
    encoded = list(encode_file(store.paths.uploads / f"{stem}{suffix}", options, encoder, content))
    if stated:
        encoded = [_at_stated_time(frame, stated) for frame in encoded]
    digest, capture = hashlib.sha256(content).digest(), encoded[0].capture
    report = IngestReport()
    try:
        with writer.batch(encoder.fingerprint) as batch:
            connection = batch.connection
            if tombstones.holds(connection, digest) or tombstones.gaps(connection, digest):
                raise InputError(
                    "This file, or part of it, was forgotten. `memex unforget` lets it in again."
                )
            row = _first_frame(connection, digest, capture)
            if row and any(map(store.paths.is_upload, known.files_of(connection, row.recording))):
                return row, False
            path = write_upload(store, stem, suffix, content)
            stamp = stamp_of(path.stat())
            if row:  # known from a folder, but the sender may count on the library's copy
                known.put_file(connection, store.paths.store(path), stamp, row.recording)
            else:
                arrival = Arrival(path, stamp, digest, capture, mime.startswith("video/"), encoded)
                Reconciler(batch, report).take(arrival)
                row = _first_frame(connection, digest, capture)
            assert row is not None
    finally:
        with suppress(LibraryError, OSError):  # the marker stays, so a later writer settles it
            settle_uploads(store)
    return row, report.added > 0


def _at_stated_time(frame: EncodedFrame, stated: Capture) -> EncodedFrame:
    taken_at = stated.taken_at and stated.taken_at + timedelta(seconds=frame.position)
    capture = replace(frame.capture, taken_at=taken_at, utc_offset=stated.utc_offset, time_source="upload")
    return replace(frame, capture=capture)


def _first_frame(connection: Connection, digest: bytes, capture: Capture) -> FrameRow | None:
    same = select(recordings.c.id).where(recordings.c.digest == digest)
    if capture.taken_at:
        same = same.where(recordings.c.stamp == time_stamp(capture))
    query = WHOLE_FRAMES.where(frames.c.recording.in_(same.correlate(None))).order_by(frames.c.id)
    return connection.execute(query.limit(1)).first()
