"""The stored faces or descriptions nearest to a query, at a cost that does not grow with the library."""

from collections.abc import Iterable

import numpy as np
from sqlalchemy import Connection, Select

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

# A filter that leaves no more than this is answered exactly, without the index.
_FEW = 2000
_FILTERED_EFFORT = 3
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
    return CANDIDATES.add_columns(frames.c.taken_at, *own).join_from(frames, table)


def of_frames(connection: Connection, kind: Kind, ids: Iterable[int]) -> list[FrameRow]:
    return list(connection.execute(embedded(kind).where(among(frames.c.id, ids))))


def nearest(
    snapshot: Snapshot, connection: Connection, kind: Kind, signature: Bits, wanted: Filter, size: int
) -> list[FrameRow]:
    """The vectors of about `size` frames that pass the filter, for the caller to rank."""
    if wanted:
        rows = connection.execute(embedded(kind).where(passes(connection, wanted)).limit(_FEW + 1)).all()
        if len(rows) <= _FEW:
            return list(rows)
    budget = max(kind.budget * (_FILTERED_EFFORT if wanted else 1), 2 * size)
    records = _ranked_records(snapshot, kind, signature[None], budget, None if wanted else 8 * size)
    shortlist = Shortlister(connection, wanted).best(records, size, _PER_HOUR)
    return of_frames(connection, kind, (row.id for row in shortlist))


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
            keys.append(distances << 48 | records)
    ranked = np.sort(np.concatenate(keys))[:most] & 2**48 - 1
    return ranked[np.sort(np.unique(ranked, return_index=True)[1])]
