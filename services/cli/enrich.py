"""`memex enrich` and `memex events`."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from services.cli import groups
from services.cli.common import (
    After,
    Before,
    Hours,
    JsonOption,
    Label,
    LibraryOption,
    ModelsOption,
    Person,
    Place,
    StopAfter,
    Weekdays,
    counted,
    emit,
    filters_in,
    open_library,
    progress_bar,
    say,
    show_table,
)

if TYPE_CHECKING:
    from memex.enrich.results import EnrichReport

app = typer.Typer()
app.add_typer(groups.people, name="people")
app.add_typer(groups.places, name="places")
_MOST_LISTED = 10


@app.command()
def enrich(
    people: Annotated[bool, typer.Option("--people", help="Find faces, and group them.")] = False,
    text: Annotated[bool, typer.Option("--text", help="Make frames searchable by a description.")] = False,
    ocr: Annotated[bool, typer.Option("--ocr", help="Read the text in frames.")] = False,
    face_models: Annotated[
        Path | None,
        typer.Option(metavar="DIR", envvar="MEMEX_FACE_MODELS", help="dlib's two models. It is remembered."),
    ] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Processes; one a core, up to 8.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="URL", help="Work on this Dask cluster.")] = None,
    after: After = None,
    before: Before = None,
    models: ModelsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find places, faces, descriptions and text. With no stage named, continue those named before."""
    with open_library(library, models) as opened, progress_bar() as progress:
        report = opened.enrich(
            people=people,
            text=text,
            ocr=ocr,
            face_models=face_models,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            after=after,
            before=before,
        )
        covered = opened.coverage()
    if as_json:
        return emit(report)
    show_table(
        ("Stage", "This run", "Covered"),
        (
            (
                stage,
                f"{getattr(report, stage):,}",
                f"{part.done:,} of {part.total:,}" if part.enabled else f"off: add --{stage}",
            )
            for stage, part in covered.items()
        ),
    )
    return _summarise(report)


def _summarise(report: EnrichReport) -> None:
    for skipped in report.skipped[:_MOST_LISTED]:
        say(f"Skipped {skipped.path}: {skipped.reason}")
    if report.unread:
        say(f"Left {counted(report.unread, 'frame')} for the next run.")
    if report.faces or report.readings:
        say(f"Found {counted(report.faces, 'face')}, and text in {counted(report.readings, 'frame')}.")
    say(f"Done in {report.seconds:.1f} s.")


@app.command()
def events(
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
    """Each day as its events: stretches of time in which the surroundings stayed alike."""
    with open_library(library) as opened:
        found = islice(opened.events(newest_first=newest_first, **filters_in(context)), limit)
        if as_json:
            for event in found:
                emit(event)
        elif rows := [list(vars(event).values()) for event in found]:
            show_table(("Id", "Start", "End", "Frames", "Key frame", "Town"), rows)
        else:
            say("No events.")
