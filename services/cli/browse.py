"""`memex list`, `moments` and `status`."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated

import typer

from memex.results import Frame
from services.cli.common import (
    After,
    Before,
    Hours,
    JsonOption,
    Label,
    LibraryOption,
    Person,
    Place,
    StopAfter,
    Weekdays,
    counted,
    emit,
    filters_in,
    open_library,
    say,
    show_table,
)

app = typer.Typer()
_ROWS_PER_TABLE = 1000


@app.command("list")
def list_frames(
    context: typer.Context,
    limit: StopAfter = None,
    newest_first: Annotated[bool, typer.Option("--newest-first", help="Go back in time.")] = False,
    after: After = None,
    before: Before = None,
    hours: Hours = None,
    weekdays: Weekdays = None,
    label: Label = None,
    person: Person = None,
    place: Place = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List frames in order of time."""
    with open_library(library) as opened:
        frames = opened.frames(limit=limit, newest_first=newest_first, **filters_in(context))
        _show_frames(frames, as_json)


@app.command()
def moments(
    limit: Annotated[int, typer.Option(metavar="N", help="How many.")] = 20,
    after: After = None,
    before: Before = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the frames least like anything seen before them."""
    with open_library(library) as opened:
        _show_frames(opened.moments(limit, after=after, before=before), as_json)


def _show_frames(frames: Iterable[Frame], as_json: bool) -> None:
    if as_json:
        for frame in frames:
            emit(frame)
        return
    rows = ((f.id, f.taken_at or "undated", f.time_source, f"{f.novelty:.2f}", f.path) for f in frames)
    page = list(islice(rows, _ROWS_PER_TABLE))
    if not page:
        say("No frames.")
    while page:
        show_table(("Id", "Taken", "Time from", "Novelty", "File"), page)
        page = list(islice(rows, _ROWS_PER_TABLE))


@app.command()
def status(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Say what the library holds."""
    with open_library(library) as opened:
        state = opened.status()
    if as_json:
        return emit(state)
    say("Library:", state.library)
    if not state.frames:
        return say("It is empty. Add photos with `memex ingest FOLDER`.")
    span = f", from {state.first:%Y-%m-%d %H:%M} to {state.last:%Y-%m-%d %H:%M}" if state.first else ""
    say(counted(state.frames, "frame") + span)
    say(f"{state.undated:,} undated, {counted(state.skipped, 'file')} skipped")
    return say(f"{state.bytes / 1e6:,.1f} MB, with the {state.encoder} encoder")
