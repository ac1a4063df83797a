"""Commands that keep a library."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from memex.errors import InputError, LibraryError
from memex.options import Filters
from memex.results import CheckReport
from services.cli import forgetting, times
from services.cli.common import (
    After,
    Before,
    JsonOption,
    Label,
    LibraryOption,
    ModelsOption,
    counted,
    emit,
    named_path,
    open_library,
    progress_bar,
    say,
)

app = typer.Typer()
app.add_typer(forgetting.app)
app.add_typer(times.app, name="times")


@app.command()
def reindex(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Relearn the vocabularies and rebuild the index, without opening a photo."""
    with open_library(library) as opened, progress_bar() as progress:
        frames = opened.reindex(progress)
    emit({"frames": frames}) if as_json else say(f"Indexed {counted(frames, 'frame')}.")


@app.command()
def check(
    repair: Annotated[bool, typer.Option("--repair", help="Mend whatever is derived.")] = False,
    models: ModelsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Verify every checksum, and that catalog and index agree."""
    try:
        _require_library(library)
        with open_library(library, models) as opened, progress_bar() as progress:
            report = opened.check(repair=repair, progress=progress)
    except LibraryError as error:
        report = CheckReport(False, [str(error)], [])
    if as_json:
        emit(report)
    else:
        for line in (*report.repaired, *report.problems):
            say(line)
        advice = "" if repair else " `memex check --repair` mends whatever is derived."
        say("The library is sound." if report.ok else f"{counted(len(report.problems), 'problem')}.{advice}")
    raise typer.Exit(0 if report.ok else 1)


@app.command()
def backup(
    destination: Annotated[
        Path, typer.Argument(metavar="DEST", parser=named_path, help="A new or empty folder.")
    ],
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the library, even during ingest. The copy opens with --library DEST. Originals are not in it."""
    _require_library(library)
    with open_library(library) as opened, progress_bar() as progress:
        size = opened.backup(destination, progress)
    path = destination.expanduser().absolute()
    emit({"path": path, "bytes": size}) if as_json else say(f"Copied {size / 1e6:,.1f} MB to {path}")


@app.command()
def export(
    out: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A new file, in place of standard output.")
    ] = None,
    format: Annotated[
        Literal["jsonl", "csv"] | None, typer.Option(help="csv if FILE ends so, and otherwise jsonl.")
    ] = None,
    after: After = None,
    before: Before = None,
    label: Label = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write out frames, times and labels as JSON Lines or CSV."""
    if as_json and format == "csv" and not out:
        raise InputError("--json and --format csv both want standard output: name a file for the CSV.")
    filters = Filters(after=after, before=before, label=label)
    with open_library(library) as opened:
        if out is None:
            sys.stdout.buffer.writelines(opened.export(format or "jsonl", **filters))
            return
        opened.export_to(out, format, **filters)
        frames, path = opened.count(**filters), out.expanduser().absolute()
    emit({"path": path, "frames": frames}) if as_json else say(f"Wrote {counted(frames, 'frame')} to {path}")


def _require_library(folder: Path | None) -> None:
    """A mistyped name must not make an empty library, which would then pass as sound."""
    if folder is not None:
        from memex.ingest.scan import existing_paths

        existing_paths([folder])
