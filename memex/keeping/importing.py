"""Finds the frames that the rows of a table of times speak of. Only the catalog is asked, never a disk."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import starmap, takewhile
from operator import eq
from pathlib import Path, PureWindowsPath
from typing import Any

from sqlalchemy import Connection, select

from memex.catalog import files as known
from memex.catalog.database import among
from memex.catalog.frames import FrameRow
from memex.catalog.paths import StoredPaths
from memex.catalog.schema import files, frames
from memex.errors import InputError
from memex.keeping.corrections import CORRECTABLE, time_columns
from memex.media.time_table import TimeRow


def changes_from(
    connection: Connection, paths: StoredPaths, rows: Sequence[TimeRow], folder: Path | None
) -> tuple[dict[FrameRow, dict[str, Any]], list[str]]:
    """The new values of each frame, and the paths that match no file. `folder` is where the table lies."""
    by_name = _candidates(connection, paths, {name for row in rows for name in _parts(row.path)[-1:]})
    by_recording: dict[int, TimeRow] = {}
    unmatched = []
    for row in rows:
        recording = _match(row, by_name, folder)
        if recording is None:
            unmatched.append(row.path)
        elif ((first := by_recording.setdefault(recording, row)).capture, first.note) != (
            row.capture,
            row.note,
        ):
            raise InputError(f"lines {first.line} and {row.line} say different things of {row.path}")
    query = CORRECTABLE.add_columns(frames.c.recording).where(among(frames.c.recording, by_recording))
    return {f: dict(_values(by_recording[f.recording], f)) for f in connection.execute(query)}, unmatched


def _parts(path: str) -> tuple[str, ...]:
    """As any system would spell it: with either slash, in any letter case, with accents in either form."""
    pure = PureWindowsPath(unicodedata.normalize("NFC", path).casefold())
    return tuple(part for part in pure.parts[bool(pure.anchor) :] if part != "..")


def _candidates(
    connection: Connection, paths: StoredPaths, names: set[str]
) -> dict[str, list[tuple[Path, int]]]:
    found = defaultdict(list)
    for row in connection.execute(select(files).where(files.c.recording.is_not(None))):
        name = unicodedata.normalize("NFC", os.fsdecode(row.name)).casefold()
        for spelling in {name, name.rpartition(".")[0]} & names:  # some tables leave the suffix out
            found[spelling].append((paths.restore(known.joined(row)), row.recording))
    return found


def _match(row: TimeRow, by_name: dict[str, list[tuple[Path, int]]], folder: Path | None) -> int | None:
    """The file at that very path, or else the one whose path ends most like it."""
    written = _parts(row.path)
    candidates = by_name.get(written[-1], []) if written else []
    exact = Path(os.path.normpath((folder or Path()) / row.path.replace("\\", "/")))
    is_foreign = bool(PureWindowsPath(row.path).anchor)  # from another machine, or from before a move
    scored = []
    for path, recording in candidates:
        pairs = zip(written[-2::-1], reversed(_parts(str(path.parent))), strict=False)
        shared = len(list(takewhile(bool, starmap(eq, pairs))))
        if path == exact:
            return recording
        # Cameras reuse names, so a folder that the row names must be the file's too.
        if shared == len(written) - 1 or (shared and is_foreign):
            scored.append((shared, recording, path))
    best = {recording: path for shared, recording, path in scored if shared == max(scored)[0]}
    if len(best) > 1:
        first, second, *_ = best.values()
        raise InputError(f"line {row.line}: {row.path} could be {first} or {second}: give more of its path")
    return next(iter(best), None)


def _values(row: TimeRow, frame: FrameRow) -> Iterator[tuple[str, Any]]:
    """An empty cell leaves what the frame has."""
    capture = row.capture
    if capture.taken_at:
        taken_at = capture.taken_at + timedelta(seconds=frame.position)
        yield from time_columns(replace(capture, taken_at=taken_at)).items()
    if capture.latitude is not None:
        yield from (("latitude", capture.latitude), ("longitude", capture.longitude))
    if row.note:
        yield "note", row.note
