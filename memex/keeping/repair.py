"""Mends what is derived: the index from the packs, and the packs from the originals."""

from contextlib import suppress

from sqlalchemy import select

from memex.catalog import files as known
from memex.catalog.frames import rows_by_id
from memex.catalog.schema import recordings
from memex.catalog.times import from_micros
from memex.core import Core
from memex.errors import UnreadableMediaError
from memex.ingest.encoding import encode_shot
from memex.ingest.erasure import finish_erasures
from memex.ingest.survey import identify
from memex.keeping.check import Inspection
from memex.keeping.reindex import reindex
from memex.media.capture import Capture
from memex.media.pictures import read_picture
from memex.media.shots import Shot
from memex.progress import Progress
from memex.vision.encoder import LONGEST_SIDE


def repair(core: Core, found: Inspection, progress: Progress) -> list[str]:
    """Returns what was done. The caller holds the upkeep lock."""
    store, done = core.store, list[str]()
    if found.catalog_is_damaged:
        return done  # it is the source of all the rest, and writing would give it a fresh checksum
    for name, pack, _ in store.packs():
        if stretches := found.damaged_stretches.get(name):
            with store.changing():
                pack.clear(stretches, store.settings()["fingerprint"])
            done.append(f"Cleared the damage in {pack.path.name}.")
    if restored := sum(_encode_again(core, frame) for frame in sorted(found.damaged_frames)):
        done.append(f"Encoded {restored} frames again from their originals.")
    if found.index_is_damaged or done:
        reindex(core.index, progress)
        done.append("Rebuilt the index.")
    finish_erasures(core.index)
    return done


def _encode_again(core: Core, frame: int) -> bool:
    store, encoder = core.store, core.encoder()
    with core.writer.batch(encoder.fingerprint) as batch:
        [row] = rows_by_id(batch.connection, [frame])
        digest = batch.connection.scalar(select(recordings.c.digest).filter_by(id=row.recording))
        for path in map(store.paths.restore, known.files_of(batch.connection, row.recording)):
            picture = None
            with suppress(OSError, UnreadableMediaError):
                if identify(path)[0] == digest:
                    picture = read_picture(path, LONGEST_SIDE, position=row.position)
            if picture:
                capture = Capture(from_micros(row.taken_at), row.utc_offset)
                batch.replace_picture(row, encode_shot(Shot(picture, capture, row.position), encoder))
                return True
    return False
