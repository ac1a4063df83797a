"""From scored frames to the hits that a user sees: visits, order and limit."""

from collections.abc import Sequence

from sqlalchemy import Connection

from memex.catalog.database import among
from memex.catalog.frames import WHOLE_FRAMES, to_frame
from memex.catalog.schema import frames
from memex.catalog.times import UNDATED
from memex.options import SearchOptions
from memex.results import Hit, Hits, Visit
from memex.search.found import CONFIDENT, Findings, Found
from memex.search.query import Query
from memex.search.visits import Span, VisitFinder
from memex.storage.store import Store


def present(store: Store, findings: Findings, query: Query, options: SearchOptions) -> Hits:
    asked = query.subject.source if query.subject and query.subject.is_frame else None
    ranked = sorted(findings.found, key=lambda found: (-found.score, found.row.id))
    ranked = [found for found in ranked if found.row.id not in query.fewer]
    if options.order == "newest":
        # Only confident hits are ordered by time: the newest look-alike answers no question.
        ranked.sort(key=lambda found: -_recency(found) if found.score >= CONFIDENT else UNDATED)
    with store.database.reading() as connection:
        chosen: Sequence[tuple[Found, Visit | None]]
        if options.all_frames:
            chosen = [(found, None) for found in ranked if found.row.id != asked][: options.limit]
        else:
            chosen = _visits(connection, ranked, options, asked)
        whole = WHOLE_FRAMES.where(among(frames.c.id, (found.row.id for found, _ in chosen)))
        rows = {row.id: row for row in connection.execute(whole)}
    hits = [
        Hit(
            **vars(to_frame(rows[found.row.id], store.paths)),
            score=round(found.score, 5),
            confident=found.score >= CONFIDENT,
            box=found.box and found.box.rounded(),
            evidence=found.evidence,
            snippet=found.snippet,
            visit=visit,
            matches=found.explain() if options.explain else None,
        )
        for found, visit in chosen
        if found.row.id in rows  # it may have been forgotten meanwhile
    ]
    unsure = None if any(hit.confident for hit in hits) else "No confident match."
    return Hits(hits, findings.note or unsure)


def _recency(found: Found) -> int:
    return -UNDATED + 1 if found.row.instant == UNDATED else int(found.row.instant)


def _visits(
    connection: Connection, ranked: list[Found], options: SearchOptions, asked: object
) -> list[tuple[Found, Visit | None]]:
    """The best frame of each visit. A frame that was asked about by its id is no answer, nor is its visit."""
    finder = VisitFinder(connection, options.filter)
    confident = {found.row.id for found in ranked if found.score >= CONFIDENT}
    chosen: list[tuple[Found, Visit | None]] = []
    spans: list[Span] = []
    for found in sorted(ranked, key=lambda found: found.row.id != asked):
        instant = found.row.instant
        if instant != UNDATED and any(span.first <= instant <= span.last for span in spans):
            continue
        is_sure = found.score >= CONFIDENT
        span = finder.around(
            found.row, confident if is_sure else set(), found.evidence == "view" or not is_sure
        )
        # A weaker hit whose run reaches a stronger one's is the fringe of that visit.
        is_new = instant == UNDATED or not any(s.first <= span.last and span.first <= s.last for s in spans)
        spans.append(span)
        if is_new and found.row.id != asked:
            chosen.append((found, span.visit))
            if len(chosen) == options.limit:
                break
    return chosen
