"""The stored faces or descriptions nearest to a query, at a cost that does not grow with the library."""

from collections.abc import Iterable

import numpy as np
from sqlalchemy import Connection, Select, select

from memex.arrays import Array, Bits, Integers
from memex.catalog.database import among
from memex.catalog.enrichment import EMBEDDED
from memex.catalog.frames import FrameRow, passes
from memex.catalog.schema import frames
from memex.index.inverted import Snapshot
from memex.index.kinds import Kind
from memex.options import Filter, SearchOptions
from memex.search.shortlist import CANDIDATES, Shortlister
from memex.vision.signatures import hamming

# A filter that leaves no more frames than this is answered without the index.
_FEW = 20_000
_RECORD_BITS = 48
_PER_HOUR = 20
_LEAST_SHORTLIST = 400


def shortlist_size(options: SearchOptions) -> int:
    return max(_LEAST_SHORTLIST, 2 * options.limit)


def cosine_score(cosines: Array, confident: float, spread: float) -> Array:
    """A sigmoid that is one half at the `confident` cosine. Algebraic, so that its tails keep their order."""
    steps = (cosines.astype(np.float64) - confident) / spread
    return np.asarray(0.5 + 0.5 * steps / (1 + np.abs(steps)))


def embedded(kind: Kind) -> Select[*tuple[object, ...]]:
    """Candidate frames, each with a stored vector. The vector's own id, if it has one, is `item`."""
    table = EMBEDDED[kind.name]
    own = [c.label("item") if c.name == "id" else c for c in table.c if c.name not in ("frame", "signature")]
    return CANDIDATES.add_columns(*own).join_from(frames, table)


def of_frames(connection: Connection, kind: Kind, ids: Iterable[int]) -> list[FrameRow]:
    return list(connection.execute(embedded(kind).where(among(frames.c.id, ids))))


def nearest(
    snapshot: Snapshot, connection: Connection, kind: Kind, signature: Bits, wanted: Filter, size: int
) -> list[FrameRow]:
    """The vectors of about `size` frames that pass the filter, for the caller to rank."""
    records = _ranked_among_few(connection, kind, signature[None], wanted) if wanted else None
    if records is None:
        budget = max(kind.budget, 2 * size)
        records = _ranked_records(snapshot, kind, signature[None], budget, None if wanted else 8 * size)
    else:
        wanted = Filter()  # they all pass
    shortlist = Shortlister(connection, wanted).best(records, size, _PER_HOUR)
    return of_frames(connection, kind, (row.id for row in shortlist))


def _ranked_among_few(connection: Connection, kind: Kind, signature: Bits, wanted: Filter) -> Integers | None:
    """All that pass a narrow filter, of which the nearest words would hold too few. None for a wide one."""
    table, kept = EMBEDDED[kind.name], passes(connection, wanted)
    if connection.execute(select(frames.c.id).where(kept).offset(_FEW).limit(1)).first():
        return None
    rows = connection.execute(select(frames.c.record, table.c.signature).join(table).where(kept)).all()
    if not rows:
        return np.zeros(0, np.int64)
    records, stored = zip(*rows, strict=True)
    signatures = np.frombuffer(b"".join(stored), np.uint8).reshape(len(rows), -1)
    return _by_distance(hamming(signature, signatures)[0].astype(np.int64) << _RECORD_BITS | records)


def _by_distance(keys: Integers, most: int | None = None) -> Integers:
    """Distinct records, from keys that hold a distance above a record."""
    if most and len(keys) > most:
        keys = np.partition(keys, most)[:most]
    ranked = np.sort(keys) & 2**_RECORD_BITS - 1
    return np.asarray(ranked[np.sort(np.unique(ranked, return_index=True)[1])])


def _ranked_records(
    snapshot: Snapshot, kind: Kind, signature: Bits, budget: int, most: int | None
) -> Integers:
    """Reads the lists of the nearest words until the budget is spent.

    With one signature to look for, all words can be ranked. A sentence needs that: it lies far from every
    picture, so the way down the vocabulary's tree says little about it.
    """
    keys = [np.zeros(0, np.int64)]
    for shelf in snapshot.shelves[kind.name]:
        leaves = shelf.vocabulary.centres[:, 1:].reshape(-1, kind.signature_bytes)
        words = np.argsort(hamming(signature, leaves)[0])
        lengths = shelf.lengths[words]
        words = words[(np.cumsum(lengths) - lengths < budget) & (lengths > 0)]
        for segment in shelf.segments:
            _, records, distances = segment.matches(signature, words[None], kind.radius)
            keys.append(distances << _RECORD_BITS | records)
    return _by_distance(np.concatenate(keys), most)
