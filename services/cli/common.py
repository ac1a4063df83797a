"""Options, output and progress that all commands share."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from memex.errors import InputError
from memex.options import EncoderName, Filters
from memex.progress import Progress, silent
from services.serialising import to_json

if TYPE_CHECKING:
    from memex.library import Library


def _filter(text: str, metavar: str) -> object:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Filters", show_default=False)


def named_path(text: str) -> Path:
    """A script's unset variable gives an empty name, which `Path` would take for the current folder."""
    if not text:
        raise typer.BadParameter("The name is empty.")
    return Path(text)


LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library",
        envvar="MEMEX_LIBRARY",
        metavar="DIR",
        parser=named_path,
        help="The library, if not the usual one.",
    ),
]
# For the commands that touch no library, so that a script can pass the same options to all.
UnusedLibrary = Annotated[str | None, typer.Option("--library", hidden=True)]
ModelsOption = Annotated[
    Path | None,
    typer.Option(
        "--models", envvar="MEMEX_MODELS", metavar="DIR", help="Take models from here, not the hub."
    ),
]
EncoderOption = Annotated[
    EncoderName | None,
    typer.Option(
        envvar="MEMEX_ENCODER",
        metavar="NAME",
        help="For a new library: dinov2, or classic, which needs no download.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
StopAfter = Annotated[
    int | None, typer.Option("--limit", min=1, max=10**9, metavar="N", help="Stop after this many.")
]
After = Annotated[str | None, _filter("From this time on: 2024-03-04, March 2024, yesterday.", "TIME")]
Before = Annotated[str | None, _filter("Up to, and without, this time.", "TIME")]
Hours = Annotated[str | None, _filter("A time of day: 9-17, 22:00-6:00.", "RANGE")]
Weekdays = Annotated[str | None, _filter("mon-fri, sat,sun, weekend.", "DAYS")]
Label = Annotated[str | None, _filter("Frames with this label.", "NAME")]
Person = Annotated[str | None, _filter("Frames with this person.", "NAME")]
Place = Annotated[str | None, _filter("Frames at this place.", "NAME")]


def filters_in(context: typer.Context) -> Filters:
    """The values of a command that takes every filter."""
    return cast(Filters, {name: context.params[name] for name in Filters.__annotations__})


def open_library(
    folder: Path | None, models: Path | None = None, encoder: EncoderName | None = None
) -> Library:
    from memex.library import Library

    return Library(folder, models=models, encoder=encoder)


def emit(value: object) -> None:
    """One line of JSON."""
    print(to_json(value))


def printable(value: object) -> str:
    """Text that cannot steer the terminal, whatever a file or a label is called."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(*parts: object, error: bool = False) -> None:
    """One line for people."""
    print(*map(printable, parts), file=sys.stderr if error else sys.stdout)


def say_some(lines: Sequence[str], most: int = 20) -> None:
    for line in lines[:most]:
        say(line)
    if len(lines) > most:
        say(f"... and {len(lines) - most:,} more; --json lists them all.")


def confirm_erasure(what: str, yes: bool) -> None:
    warning = f"{what} will be erased from the library."
    if yes:
        say(warning, error=True)
    elif sys.stdin and sys.stdin.isatty():
        # Not `typer.confirm`, which writes to standard output even when told otherwise.
        print(warning, "Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise typer.Abort
    else:
        raise InputError(f"{what} would be erased. There is no terminal to ask: add --yes.")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. The last is never cut or folded, so that a path in it can be copied."""
    lines = [list(headings), *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        text = "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        typer.secho(text, bold=number == 0)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On standard error, and only if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as rich
    from rich.console import Console

    columns = ("{task.description}", rich.BarColumn(), rich.MofNCompleteColumn(), "{task.fields[rate]}")
    with rich.Progress(
        *columns, rich.TimeRemainingColumn(), console=Console(stderr=True), transient=True
    ) as bar:

        def report(stage: str, done: int, total: int | None) -> None:
            if not bar.tasks or bar.tasks[0].description != stage:
                for finished in bar.task_ids:
                    bar.remove_task(finished)
                bar.add_task(stage, total=total, rate="")
            task = bar.tasks[0]
            bar.update(
                task.id, completed=done, total=total, rate=f"{task.speed:,.0f}/s" if task.speed else ""
            )

        yield report
