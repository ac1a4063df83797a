"""Rarity counts occasions, not frames: a mug that stayed for an hour was seen once."""

from collections.abc import Iterable

from memex.catalog.times import HOUR, UNDATED


def same_occasion(first: int, second: int) -> bool:
    return first != UNDATED and abs(first - second) < HOUR


def one_per_occasion(instants: Iterable[int], limit: int, besides: int = UNDATED) -> list[int]:
    """Positions of the first instant of each occasion, leaving out the occasion of `besides`."""
    chosen: list[int] = []
    taken = [besides]
    for position, instant in enumerate(instants):
        for other in taken:
            if same_occasion(instant, other):
                break
        else:
            chosen.append(position)
            taken.append(instant)
            if len(chosen) == limit:
                break
    return chosen
