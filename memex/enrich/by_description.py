"""Search by a sentence that describes the picture."""

from collections.abc import Iterable

from memex.core import Core
from memex.enrich.experts import Experts
from memex.enrich.neighbours import cosine_score, nearest, of_frames, shortlist_size
from memex.enrich.vectors import unit_vectors
from memex.index.kinds import DESCRIPTION
from memex.options import SearchOptions
from memex.search.found import Found

# Cosines. SigLIP's own sigmoid is made for one right caption in thousands, and calls few true matches likely.
_DESCRIBES, _SPREAD = 0.085, 0.02


def find_by_description(
    core: Core, text: str, options: SearchOptions, also: Iterable[int] = ()
) -> list[Found]:
    """The frames in `also` are scored whether or not they are among the best."""
    snapshot = core.index.snapshot()
    if not snapshot.shelves[DESCRIPTION.name]:
        return []
    model = Experts.of(core).siglip
    vector = model.description(text)
    with core.store.database.reading() as connection:
        rows = nearest(
            snapshot,
            connection,
            DESCRIPTION,
            model.signature_of(vector),
            options.filter,
            shortlist_size(options),
        )
        rows += of_frames(connection, DESCRIPTION, set(also) - {row.id for row in rows})
    if not rows:
        return []
    scores = cosine_score(unit_vectors(row.vector for row in rows) @ vector, _DESCRIBES, _SPREAD)
    return [Found(row, score, "description") for row, score in zip(rows, scores.tolist(), strict=True)]
