"""`memex ingest`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from memex.errors import InputError
from memex.results import IngestReport
from services.cli.common import (
    EncoderOption,
    JsonOption,
    LibraryOption,
    ModelsOption,
    counted,
    emit,
    named_path,
    open_library,
    progress_bar,
    say,
    say_some,
)

app = typer.Typer()
_MOST_LISTED = 50
WorkersOption = Annotated[int | None, typer.Option(metavar="N", help="Processes; one a core by default.")]


@app.command()
def ingest(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", parser=named_path, help="Photos, videos and folders.")
    ],
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", envvar="MEMEX_TIMEZONE", help="For sources that give only UTC."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Go on taking files as they arrive.")] = False,
    video_interval: Annotated[float, typer.Option(metavar="SECONDS", help="Between a video's frames.")] = 10,
    use_file_time: Annotated[
        bool, typer.Option("--use-file-time", help="Date an undated photo by its file's time.")
    ] = False,
    reread_times: Annotated[
        bool, typer.Option("--reread-times", help="Read the times of known files again.")
    ] = False,
    retry_skipped: Annotated[
        bool, typer.Option("--retry-skipped", help="Try skipped files again, though they have not changed.")
    ] = False,
    workers: WorkersOption = None,
    scheduler: Annotated[str | None, typer.Option(metavar="URL", help="Encode on this Dask cluster.")] = None,
    encoder: EncoderOption = None,
    models: ModelsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in photos and videos. Originals are only read."""
    if watch and (dry_run or reread_times or retry_skipped):
        raise InputError("--watch cannot go with --dry-run, --reread-times or --retry-skipped.")
    shared: dict[str, Any] = {
        "timezone": timezone,
        "video_interval": video_interval,
        "use_file_time": use_file_time,
        "workers": workers,
        "scheduler": scheduler,
    }
    with open_library(library, models, encoder) as opened:
        if watch:
            say("Watching. Stop with Ctrl-C.", error=True)
            with closing(opened.watch(paths, **shared)) as rounds:
                for report in rounds:
                    emit(report) if as_json else _summarise(report)
                    sys.stdout.flush()
            return
        with progress_bar() as progress:
            report = opened.ingest(
                paths,
                reread_times=reread_times,
                retry_skipped=retry_skipped,
                dry_run=dry_run,
                progress=progress,
                **shared,
            )
    emit(report) if as_json else _summarise(report, dry_run)


@app.command()
def rescan(
    workers: WorkersOption = None,
    models: ModelsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ingest every known folder again, with the options that it was last given."""
    with open_library(library, models) as opened, progress_bar() as progress:
        report = opened.rescan(workers=workers, progress=progress)
    emit(report) if as_json else _summarise(report)


def _summarise(report: IngestReport, dry_run: bool = False) -> None:
    say_some([f"Skipped {skipped.path}: {skipped.reason}" for skipped in report.skipped], _MOST_LISTED)
    files = {name: getattr(report, name) for name in ("unchanged", "moved", "updated", "copies", "forgotten")}
    others = ", ".join(f"{n:,} {name}" for name, n in (files | {"skipped": len(report.skipped)}).items() if n)
    done = (
        f"Would add {counted(report.added, 'frame')}"
        if dry_run
        else f"Added {counted(report.added, 'frame')} in {report.seconds:.1f} s"
    )
    say(f"{done}.", *([f"Files: {others}."] if others else []))
