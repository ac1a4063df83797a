"""What callers can choose. This module is light, so that a command line can import it to parse."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Literal, NamedTuple, Self, TypeAliasType, TypedDict, Unpack, get_args

from memex.errors import InputError
from memex.media.typed_dates import parse_hours, parse_moment, parse_weekdays

type EncoderName = Literal["dinov2", "classic"]
type Mode = Literal["auto", "place", "object", "page", "person"]
type Order = Literal["score", "newest"]
type Moment = datetime | date | str

MOST_HITS = 100_000


def require_choice(name: str, given: object, known: TypeAliasType) -> None:
    """`known` is an alias of a `Literal`."""
    if given not in (choices := get_args(known.__value__)):
        raise InputError(f"{given!r} is no {name}: choose from {', '.join(choices)}.")


class Box(NamedTuple):
    """Fractions of the upright image."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def parse(cls, given: str | Sequence[float]) -> Self:
        sides = given.strip("[]() ").replace(",", " ").split() if isinstance(given, str) else given
        try:
            box = cls(*map(float, sides))
        except TypeError, ValueError:
            box = cls(*[math.nan] * 4)
        if not (0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1):
            raise InputError(
                f"{given!r} is no region: give left,top,right,bottom as fractions from 0 to 1, "
                "such as 0.2,0.5,0.4,0.8"
            )
        return box

    def rounded(self) -> Self:
        return type(self)(*(round(float(side), 4) for side in self))


class Filters(TypedDict, total=False):
    """The keyword arguments that narrow a search or a listing, as people type them."""

    after: Moment | None
    before: Moment | None
    hours: str | None
    weekdays: str | None
    label: str | None
    person: str | None  # a name or an id, as is `place`
    place: str | None


@dataclass(frozen=True)
class Filter:
    """Parsed `Filters`. Times are on the wall clock, and a time filter leaves out undated frames."""

    after: datetime | None = None  # inclusive
    before: datetime | None = None  # exclusive
    hours: tuple[int, int] | None = None  # minutes since midnight; may wrap around it
    weekdays: frozenset[int] | None = None  # Monday is 0
    label: str | None = None
    person: str | None = None
    place: str | None = None
    periods: tuple[tuple[int, int], ...] | None = None  # spans of the catalog's instants, ends included

    @classmethod
    def parse(cls, **given: Unpack[Filters]) -> Self:
        if unknown := given.keys() - Filters.__annotations__.keys():
            raise InputError(f"There is no option called {', '.join(sorted(unknown))}.")
        after, before = _wall_clock(given.get("after")), _wall_clock(given.get("before"))
        if after and before and after > before:
            raise InputError(f"No time is both after {after} and before {before}.")
        hours, weekdays = given.get("hours"), given.get("weekdays")
        for name, value, example in (("hours", hours, "9-17"), ("weekdays", weekdays, "mon-fri")):
            if not isinstance(value, str | None):
                raise InputError(f"Give {name} as text, such as {example!r}, not {value!r}.")
        return cls(
            after=after,
            before=before,
            hours=None if hours is None else parse_hours(hours),
            weekdays=None if weekdays is None else parse_weekdays(weekdays),
            label=given.get("label"),
            person=given.get("person"),
            place=given.get("place"),
        )

    def __bool__(self) -> bool:
        return self != Filter()


@dataclass(frozen=True)
class SearchOptions:
    mode: Mode = "auto"
    limit: int = 20
    all_frames: bool = False
    order: Order = "score"
    explain: bool = False
    filter: Filter = Filter()

    def __post_init__(self) -> None:
        require_choice("mode", self.mode, Mode)
        require_choice("order", self.order, Order)
        if not (hasattr(self.limit, "__index__") and 1 <= self.limit <= MOST_HITS):
            raise InputError(f"The limit must be from 1 to {MOST_HITS:,}, not {self.limit!r}.")


def _wall_clock(moment: Moment | None) -> datetime | None:
    if isinstance(moment, datetime):
        return moment.replace(tzinfo=None)
    if isinstance(moment, date):
        return datetime.combine(moment, time())
    # By way of text, a year such as 2024 and NumPy's datetime64 are understood too.
    return None if moment is None else parse_moment(str(moment))
