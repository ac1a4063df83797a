"""Patterns that keep files and folders out."""

import fnmatch
import glob
import os
import re
from collections.abc import Sequence
from pathlib import PurePath

from sqlalchemy import Connection, select

from memex.catalog.paths import PathLike, absolute
from memex.catalog.schema import excludes
from memex.errors import InputError

_LONGEST = 4096


def read_patterns(connection: Connection) -> list[str]:
    return sorted(map(os.fsdecode, connection.scalars(select(excludes.c.pattern))))


def tidy_pattern(given: PathLike) -> str:
    """One spelling for each pattern. One that starts as a path does, with `~` or `./`, becomes absolute."""
    text, whole = os.fspath(given), absolute(given)
    pattern = (whole if re.match(r"~(/|$)|\.\.?(/|$)", text) else PurePath(text)).as_posix()
    if not pattern.strip("/* ") or len(pattern) > _LONGEST:
        raise InputError(f"{text[:80]!r} is no pattern: give a name or a path, such as Private or '*.png'.")
    return pattern


class Exclusions:
    """A pattern matches whole components anywhere in a path, in any letter case, and all below them."""

    def __init__(self, patterns: Sequence[str]) -> None:
        # Also to the letter, since a folder may be called "[2020] Trip".
        forms = {form.strip("/") for pattern in patterns for form in (pattern, glob.escape(pattern))}
        either = "|".join(fnmatch.translate(f"*/{form}/*") for form in forms)
        self._pattern = re.compile(either, re.IGNORECASE) if forms else None

    @classmethod
    def read(cls, connection: Connection) -> Exclusions:
        patterns = read_patterns(connection)
        # A folder that was named through a link stays out under its real path too.
        return cls(
            [*patterns, *(os.path.realpath(path) for path in patterns if PurePath(path).is_absolute())]
        )

    def __bool__(self) -> bool:
        return self._pattern is not None

    def match(self, *spellings: str) -> bool:
        return self._pattern is not None and any(
            self._pattern.match(f"{path.replace(os.sep, '/')}/") for path in spellings
        )
