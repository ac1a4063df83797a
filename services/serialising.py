"""Results as JSON, the same on the command line and over HTTP."""

import dataclasses
import json
from datetime import date
from pathlib import Path


def to_json(value: object) -> str:
    # ASCII escapes carry a file name that is not UTF-8, which no UTF-8 text could.
    return json.dumps(value, default=_plain, allow_nan=False)


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value):
        return vars(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")
