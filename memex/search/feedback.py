"""More like these, fewer like those (Rocchio, 1971), on whatever evidence answers each example."""

from collections.abc import Callable
from dataclasses import replace

from memex.core import Core
from memex.search.found import Findings, Found, to_evidence, to_score
from memex.search.query import Query, Subject

# Below this, a frame is too unlike an unwanted example to be held against.
_UNLIKE = 0.5


def with_feedback(core: Core, query: Query, find: Callable[[Query], Findings]) -> Findings:
    """Each example is a query of its own, so that what is rare in it is what counts."""
    if not (query.more or query.fewer):
        return find(query)
    plain = replace(query, more=(), fewer=()) if query.subject or (query.text or "").strip() else None

    def like(frame: int) -> list[Found]:
        return find(replace(query, subject=Subject.read(core, frame), text=None, more=(), fewer=())).found

    asked = find(plain) if plain else Findings()
    wanted = [like(frame) for frame in dict.fromkeys(query.more)]
    unwanted = _strongest([found for frame in set(query.fewer) for found in like(frame)])
    own, liked = _strongest(asked.found), _strongest([found for each in wanted for found in each])
    results = []
    for frame, best in _strongest([*own.values(), *liked.values()]).items():
        sides = [side for side, given in ((own, plain), (liked, wanted)) if given]
        evidence = sum(_evidence(side, frame) for side in sides) / len(sides)
        against = max(_evidence(unwanted, frame) - _UNLIKE, 0)
        results.append(replace(best, score=to_score(evidence**2 / (evidence + against + 1e-9))))
    return Findings(results, asked.note)


def _strongest(found: list[Found]) -> dict[int, Found]:
    return {each.row.id: each for each in sorted(found, key=lambda each: each.score)}


def _evidence(found: dict[int, Found], frame: int) -> float:
    return to_evidence(found[frame].score) if frame in found else 0.0
