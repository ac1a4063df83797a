"""`memex forget`, `unforget`, `missing` and `exclude`."""

from pathlib import Path
from typing import Annotated

import typer

from services.cli.common import (
    After,
    Before,
    JsonOption,
    LibraryOption,
    Yes,
    confirm_erasure,
    counted,
    emit,
    named_path,
    open_library,
    say,
    show_table,
)

app = typer.Typer()
exclude = typer.Typer(no_args_is_help=True, help="Keep folders and files out for good.")
app.add_typer(exclude, name="exclude")

Ids = Annotated[list[int] | None, typer.Argument(metavar="ID", help="Frames, as `memex list` numbers them.")]
Pattern = Annotated[str, typer.Argument(help="A name or a path, with * and ? if need be: Private, '*.png'.")]


def _confirm(count: int, yes: bool) -> None:
    if count:
        confirm_erasure(counted(count, "frame"), yes)


@app.command()
def forget(
    ids: Ids = None,
    after: After = None,
    before: Before = None,
    yes: Yes = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how many would go.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Erase frames, by id or time range, and keep them from coming back. Originals stay where they are."""
    with open_library(library) as opened:
        count = opened.forget(ids or (), after=after, before=before, dry_run=True)
        if (count or yes) and not dry_run:
            _confirm(count, yes)
            count = opened.forget(ids or (), after=after, before=before)
    done = "Would forget" if dry_run else "Forgot"
    emit({"forgotten": count}) if as_json else say(f"{done} {counted(count, 'frame')}.")


@app.command()
def unforget(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", parser=named_path, help="Forgotten files, or their folders."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="All that was ever forgotten.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let the next ingest take forgotten files in again."""
    with open_library(library) as opened:
        lifted = opened.unforget(*paths or (), everything=everything)
    if as_json:
        return emit({"lifted": lifted})
    return say(f"The next ingest may take {lifted:,} in again." if lifted else "None of that was forgotten.")


@app.command()
def missing(
    remove: Annotated[bool, typer.Option("--remove", help="Erase these frames.")] = False,
    include_away: Annotated[
        bool, typer.Option("--include-away", help="Also those whose folder is empty or whose drive is away.")
    ] = False,
    yes: Yes = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the frames whose files are gone. Ingest first, so that moved files are found."""
    with open_library(library) as opened:
        found = opened.missing(include_away=include_away)
        if remove:
            _confirm(len(found.frames), yes)
            count = opened.remove_missing((frame.id for frame in found.frames), include_away=include_away)
            emit({"removed": count}) if as_json else say(f"Removed {counted(count, 'frame')}.")
        elif as_json:
            for frame in found.frames:
                emit(frame)
        elif found.frames:
            show_table(
                ("Id", "Taken", "File"), ((f.id, f.taken_at or "undated", f.path) for f in found.frames)
            )
        else:
            say("No file is gone.")
    if found.away:
        say(f"Left out: {counted(found.away, 'frame')} whose drive may be away (--include-away).", error=True)


@exclude.command("add")
def add_pattern(
    pattern: Pattern,
    forget: Annotated[bool, typer.Option("--forget", help="Also erase the frames that match.")] = False,
    yes: Yes = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Keep matching files out from now on."""
    with open_library(library) as opened:
        ids, forgotten = opened.exclude(pattern), 0
        if ids and forget:
            _confirm(len(ids), yes)
            forgotten = opened.forget(ids)
    if as_json:
        emit({"frames": len(ids) - forgotten, "forgotten": forgotten})
    elif forget or not ids:
        say(f"Excluded {pattern}.", *([f"Forgot {counted(forgotten, 'frame')}."] if forget else []))
    else:
        say(f"Excluded {pattern}. The library still has {counted(len(ids), 'frame')} from it: see --forget.")


@exclude.command("list")
def list_patterns(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """List the patterns."""
    with open_library(library) as opened:
        patterns = opened.excludes()
    for pattern in patterns:
        emit({"pattern": pattern}) if as_json else say(pattern)
    if not (patterns or as_json):
        say("Nothing is excluded.")


@exclude.command("remove")
def remove_pattern(pattern: Pattern, library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Let the next ingest take matching files."""
    with open_library(library) as opened:
        opened.unexclude(pattern)
    emit({"removed": pattern}) if as_json else say(f"{pattern} is no longer excluded.")
