"""Search by sight."""

import numpy as np

from memex.core import Core
from memex.index.kinds import PATCH
from memex.options import SearchOptions
from memex.search.found import Findings, Found
from memex.search.query import Query
from memex.search.shortlist import Shortlister, distinct
from memex.vision.encoding import Encoding
from memex.vision.matching import best_matches


def find_by_sight(core: Core, query: Query, options: SearchOptions) -> Findings:
    assert query.subject is not None
    encoding = core.encoder().encode(query.subject.pixels)
    ranked, _ = core.index.snapshot().scores(PATCH, encoding.patches)
    with core.store.database.reading() as connection:
        lister = Shortlister(connection, options.filter)
        rows = distinct(lister.best(ranked, 200) + lister.followers(ranked, 100) + lister.any(20))
    if not rows:
        return Findings()
    stored = core.store.encodings.read(row.record for row in rows)
    patches = np.stack([Encoding.from_bytes(raw or b"").patches for raw in stored])
    scores = best_matches(patches, encoding.patches).mean(axis=1)
    return Findings([Found(row, float(score), "view") for row, score in zip(rows, scores, strict=True)])
