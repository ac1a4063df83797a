"""How two kinds of evidence make one score. In both ways, what is confident stays apart from what is not."""

from collections.abc import Iterable
from dataclasses import replace

from memex.search.found import CONFIDENT, Found

_ABSENT = 0.02  # the score of a frame that one side did not find at all


def either(first: Iterable[Found], second: Iterable[Found]) -> list[Found]:
    """Each frame with its better evidence. Two that are confident strengthen each other."""
    merged = {found.row.id: found for found in first}
    for found in second:
        if other := merged.get(found.row.id):
            worse, better = sorted((found, other), key=lambda each: each.score)
            score = better.score + (1 - better.score) * worse.score * (worse.score >= CONFIDENT)
            found = replace(better, score=score, snippet=found.snippet or other.snippet)
        merged[found.row.id] = found
    return list(merged.values())


def both(seen: Iterable[Found], told: Iterable[Found]) -> list[Found]:
    """The geometric mean of the picture's score and the text's: confident only where both are."""
    by_sight, by_text = ({found.row.id: found for found in side} for side in (seen, told))
    combined = []
    for frame, found in (by_text | by_sight).items():
        scores = [side[frame].score if frame in side else _ABSENT for side in (by_sight, by_text)]
        mean = (scores[0] * scores[1]) ** 0.5
        score = mean if min(scores) >= CONFIDENT else mean * CONFIDENT**0.5
        combined.append(replace(found, score=score, snippet=by_text.get(frame, found).snippet))
    return combined
