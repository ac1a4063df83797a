"""Photos that are handed over as bytes. The library keeps them, since nothing else does."""

import hashlib
import re
import secrets
from dataclasses import replace
from datetime import timedelta
from pathlib import PureWindowsPath

from sqlalchemy import Connection, select

from memex.catalog import tombstones
from memex.catalog.frames import WHOLE_FRAMES, FrameRow
from memex.catalog.schema import frames, recordings
from memex.catalog.times import to_micros
from memex.errors import InputError
from memex.files import replacing
from memex.ingest.encoding import EncodedFrame, encode_file
from memex.ingest.reconcile import Arrival, Reconciler
from memex.ingest.scan import stamp_of
from memex.ingest.writer import Writer
from memex.media.capture import Capture
from memex.media.kinds import HEAD_BYTES, media_type
from memex.media.shots import ReadOptions
from memex.results import IngestReport
from memex.vision.encoder import Encoder


def keep_upload(
    writer: Writer, encoder: Encoder, content: bytes, name: str, stated: Capture | None, options: ReadOptions
) -> tuple[FrameRow, bool]:
    """Returns the first frame, and whether it is new. The file and its frames are on disk by then."""
    mime, suffix = media_type(content[:HEAD_BYTES]) or ("", "")
    # The sender's name may hold the time, but has no say in where the file goes.
    stem = re.sub(r"[^\w .()+-]", "_", PureWindowsPath(name).stem)[:48] or "photo"
    folder = writer.store.folder / "uploads"
    encoded = list(encode_file(folder / f"{stem}{suffix}", options, encoder, content))
    if stated:
        encoded = [_at_stated_time(frame, stated) for frame in encoded]
    digest, capture = hashlib.sha256(content).digest(), encoded[0].capture
    token = secrets.token_hex(8)
    path = folder / token[:2] / f"{stem}-{token[2:]}{suffix}"
    committed = False
    try:
        with writer.batch(encoder.fingerprint) as batch:
            if tombstones.holds(batch.connection, digest):
                raise InputError("This photo was forgotten. `memex unforget` lets it in again.")
            if row := _first_frame(batch.connection, digest, capture):
                return row, False
            with replacing(path) as file:
                file.write(content)
            arrival = Arrival(
                path, stamp_of(path.stat()), digest, capture, mime.startswith("video/"), encoded
            )
            Reconciler(batch, IngestReport()).take(arrival)
            row = _first_frame(batch.connection, digest, capture)
            assert row is not None
        committed = True
    finally:
        if not committed:
            path.unlink(missing_ok=True)
    return row, True


def _at_stated_time(frame: EncodedFrame, stated: Capture) -> EncodedFrame:
    taken_at = stated.taken_at and stated.taken_at + timedelta(seconds=frame.position)
    capture = replace(frame.capture, taken_at=taken_at, utc_offset=stated.utc_offset, time_source="upload")
    return replace(frame, capture=capture)


def _first_frame(connection: Connection, digest: bytes, capture: Capture) -> FrameRow | None:
    same = select(recordings.c.id).where(recordings.c.digest == digest)
    if capture.taken_at:
        same = same.where(recordings.c.stamp == to_micros(capture.taken_at))
    query = WHOLE_FRAMES.where(frames.c.recording.in_(same.correlate(None))).order_by(frames.c.id)
    return connection.execute(query.limit(1)).first()
