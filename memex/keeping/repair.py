"""Mends what is derived: the index from the packs, and the packs from the originals."""

from collections.abc import Callable

from sqlalchemy import select

from memex.catalog.frames import rows_by_id
from memex.catalog.schema import frames, recordings
from memex.errors import UnreadableMediaError
from memex.ingest.encoding import encode_shot
from memex.ingest.erasure import finish_erasures
from memex.ingest.survey import identify
from memex.ingest.writer import Writer
from memex.keeping.check import Inspection
from memex.keeping.reindex import reindex
from memex.media.capture import Capture
from memex.media.pictures import read_picture
from memex.media.shots import Shot
from memex.progress import Progress
from memex.vision.encoder import LONGEST_SIDE, Encoder


def repair(
    writer: Writer, found: Inspection, encoder: Callable[[], Encoder], progress: Progress
) -> list[str]:
    """Returns what was done. The caller holds the upkeep lock."""
    store, done = writer.store, []
    if found.catalog_is_damaged:
        return done  # it is the source of all the rest, and writing would give it a fresh checksum
    for name, pack, _ in store.packs():
        if stretches := found.damaged_stretches.get(name):
            with store.changing():
                pack.clear(stretches, store.settings()["fingerprint"])
            done.append(f"Cleared the damage in {pack.path.name}.")
    if restored := sum(_encode_again(writer, frame, encoder()) for frame in sorted(found.damaged_frames)):
        done.append(f"Encoded {restored} frames again from their originals.")
    if found.index_is_damaged or done:
        reindex(writer.index, progress)
        done.append("Rebuilt the index.")
    finish_erasures(writer.index)
    return done


def _encode_again(writer: Writer, frame: int, encoder: Encoder) -> bool:
    with writer.batch(encoder.fingerprint) as batch:
        [row] = rows_by_id(batch.connection, [frame])
        path = writer.store.paths.restore(row.path)
        try:
            if identify(path)[0] != batch.connection.scalar(
                select(recordings.c.digest).join(frames).where(frames.c.id == frame)
            ):
                return False
            picture = read_picture(path, LONGEST_SIDE, position=row.position)
        except (OSError, UnreadableMediaError):
            return False
        batch.replace_picture(row, encode_shot(Shot(picture, Capture(), row.position), encoder))
    return True
