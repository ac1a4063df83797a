"""Times as the catalog stores them."""

from datetime import datetime, timedelta
from typing import Any, overload

from memex.media.capture import Capture

MINUTE = 60_000_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
UNDATED = 2**62  # the instant of a frame with no time, so that it sorts last
_EPOCH = datetime(1970, 1, 1)


@overload
def to_micros(moment: datetime) -> int: ...
@overload
def to_micros(moment: None) -> None: ...
def to_micros(moment: datetime | None) -> int | None:
    return None if moment is None else (moment - _EPOCH) // timedelta(microseconds=1)


def from_micros(micros: int | None) -> datetime | None:
    return None if micros is None else _EPOCH + timedelta(microseconds=micros)


def instant_of(capture: Capture) -> int:
    """UTC where the offset is known, and otherwise the wall clock."""
    if capture.taken_at is None:
        return UNDATED
    return to_micros(capture.taken_at) - (capture.utc_offset or 0) * MINUTE


def capture_columns(capture: Capture) -> dict[str, Any]:
    return {
        "taken_at": to_micros(capture.taken_at),
        "utc_offset": capture.utc_offset,
        "instant": instant_of(capture),
        "time_source": capture.time_source,
        "latitude": capture.latitude,
        "longitude": capture.longitude,
    }
