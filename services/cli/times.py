"""`memex times`: corrections that can be undone."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from services.cli.common import (
    After,
    Before,
    JsonOption,
    LibraryOption,
    counted,
    emit,
    named_path,
    open_library,
    say,
    say_some,
    show_table,
)
from services.cli.forgetting import Ids

if TYPE_CHECKING:
    from memex.keeping.corrections import Correction

app = typer.Typer(
    no_args_is_help=True, help="Correct a camera's clock, import times from a CSV, or undo that."
)
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say how many frames would change.")]


@app.command()
def correct(
    ids: Ids = None,
    shift: Annotated[
        str | None, typer.Option(metavar="DURATION", help="Add this to the clock: -1h30m, '+2 days'.")
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Where they were taken. A time in a known zone is converted."),
    ] = None,
    clock_zone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone that the camera's clock was set to.")
    ] = None,
    after: After = None,
    before: Before = None,
    folder: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", parser=named_path, help="Frames from this folder.", rich_help_panel="Filters"
        ),
    ] = None,
    dry_run: DryRun = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Mend a wrong clock or zone for some frames. Their files are not changed."""
    with open_library(library) as opened:
        done = opened.correct_times(
            ids or (), after=after, before=before, folder=folder,
            shift=shift, timezone=timezone, clock_zone=clock_zone, dry_run=dry_run,
        )  # fmt: skip
    emit(done) if as_json else _summarise(done, dry_run)


@app.command("import")
def import_times(
    table: Annotated[
        Path, typer.Argument(metavar="CSV", help="Paths and times, perhaps positions and notes.")
    ],
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", envvar="MEMEX_TIMEZONE", help="For times given only in UTC."),
    ] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2024.")
    ] = None,
    dry_run: DryRun = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give ingested files the times, positions and notes in a table."""
    with open_library(library) as opened:
        done = opened.import_times(table, timezone=timezone, day_first=day_first, dry_run=dry_run)
    if as_json:
        return emit(done)
    say_some([f"Not in the library: {path}" for path in done.unmatched])
    return _summarise(done, dry_run)


@app.command("list")
def list_corrections(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """List the corrections and imports that can be undone."""
    with open_library(library) as opened:
        corrections = opened.corrections()
    if as_json:
        for correction in corrections:
            emit(correction)
    elif corrections:
        show_table(("Id", "Frames", "What"), ((c.id, f"{c.frames:,}", c.description) for c in corrections))
    else:
        say("No corrections.")


@app.command()
def undo(
    correction: Annotated[int | None, typer.Argument(metavar="[ID]", help="The latest by default.")] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Undo a correction or an import."""
    with open_library(library) as opened:
        done = opened.undo_correction(correction)
    emit(done) if as_json else say(
        f"Undid {done.id} ({done.description}) for {counted(done.frames, 'frame')}."
    )


def _summarise(done: Correction, dry_run: bool) -> None:
    advice = [f"`memex times undo {done.id}` undoes it."] if done.id else []
    say(f"{'Would change' if dry_run else 'Changed'} {counted(done.frames, 'frame')}.", *advice)
