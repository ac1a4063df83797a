"""Files that lie beside a photo and describe it.

A sidecar is found by trying its few possible names, never by listing the folder, so the cost is the
same among a million files. One that is damaged counts as absent.
"""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from typing import Any

from memex.media.camera_logs import capture_from_log
from memex.media.capture import Capture, capture_at, with_position
from memex.media.stamps import from_unix
from memex.media.xmp import xmp_moment, xmp_position

_TAKEOUT_NAME_LENGTH = 46
_TAKEOUT_STEM = re.compile(r"(.*?)(?:-(?:edited|bearbeitet|modifié|editado|modificato|bewerkt))?(\(\d+\))?")
_NARRATIVE_ORIENTATIONS = (1, 6, 3, 8)


def sidecar_captures(path: Path, zone: tzinfo | None) -> Iterator[Capture]:
    yield _from_xmp(path, zone)
    yield _from_takeout(path, zone)
    yield capture_from_log(path)


def narrative_orientation(path: Path) -> int:
    """The EXIF orientation that a Narrative Clip's accelerometer implies; 1 if there is none."""
    sidecar = _parse_json(_read_first(path.parent, _either_case([f"meta{os.sep}{path.stem}"], ".json")))
    with suppress(LookupError, TypeError, ValueError, OverflowError):
        x, y, z = (sum(map(float, axis)) for axis in zip(*sidecar["acc_data"]["samples"], strict=True))
        if math.hypot(x, y) > 0.2 * abs(z):  # lying flat, the camera has no up
            return _NARRATIVE_ORIENTATIONS[round((180 - math.degrees(math.atan2(y, x))) / 90) % 4]
    return 1


def _from_xmp(path: Path, zone: tzinfo | None) -> Capture:
    packet = _read_first(path.parent, _either_case([path.name, path.stem], ".xmp"))
    return with_position(capture_at(xmp_moment(packet), "xmp-sidecar", zone), *xmp_position(packet))


def _from_takeout(path: Path, zone: tzinfo | None) -> Capture:
    sidecar = _parse_json(_read_first(path.parent, _either_case(_takeout_stems(path), ".json")))
    capture = capture_at(from_unix(_number(sidecar, "phototakentime", "timestamp")), "takeout", zone)
    for block in ("geodataexif", "geodata"):  # the second holds the user's edits, and wins
        latitude, longitude = (_number(sidecar, block, key) for key in ("latitude", "longitude"))
        capture = with_position(capture, latitude, longitude)
    return capture


def _takeout_stems(path: Path) -> Iterator[str]:
    """Takeout cuts long names, moves a `(1)` to the end, and gives an edited copy no sidecar."""
    names = [(path.name, "")]
    if (match := _TAKEOUT_STEM.fullmatch(path.stem)) and match[1] != path.stem:
        names.append((match[1] + path.suffix, match[2] or ""))
        if match[2] and match.start(2) >= _TAKEOUT_NAME_LENGTH:
            del names[0]  # cut short, it would be the name of another photo's sidecar
    for name, counter in names:
        for stem in (f"{name}.supplemental-metadata", name):
            yield stem[:_TAKEOUT_NAME_LENGTH] + counter
            yield stem + counter


def _either_case(stems: Iterable[str], suffix: str) -> Iterator[str]:
    return (stem + ending for stem in dict.fromkeys(stems) for ending in (suffix, suffix.upper()))


def _read_first(folder: Path, names: Iterable[str]) -> bytes:
    for name in names:
        # Nearly every name is absent, and making a Path costs more than asking the disk.
        if os.path.isfile(f"{folder}{os.sep}{name}"):  # noqa: PTH113
            with suppress(OSError):
                return (folder / name).read_bytes()
    return b""


def _parse_json(data: bytes) -> Any:
    """The document with its keys in lower case, or None."""
    try:
        return json.loads(data, object_pairs_hook=lambda pairs: {key.lower(): item for key, item in pairs})
    except ValueError, RecursionError:
        return None


def _number(document: Any, block: str, key: str) -> float:
    try:
        return float(document[block][key])
    except LookupError, TypeError, ValueError, OverflowError:
        return math.nan
