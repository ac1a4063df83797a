"""The `memex` command."""

import os
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

from memex.errors import InputError, MemexError
from services.cli import benchmark, browse, classify, enrich, ingest, keeping, labels, search, serve
from services.cli.common import say

_SECTIONS = {
    "Taking in": "ingest rescan enrich",
    "Finding": "search changes serve",
    "Browsing": "list events moments people places label",
    "Keeping": "status check backup export reindex times missing",
    "Forgetting": "forget unforget exclude",
    "Classifying and measuring": "train classify benchmark",
}


class _Commands(TyperGroup):
    """Lists the commands by what they are for, and not by the module that they are in."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for section, names in _SECTIONS.items():
            for name in names.split():
                command: Any = self.commands.pop(name)
                command.rich_help_panel = section
                self.commands[name] = command
        _show_flags_bare(self)


def _show_flags_bare(command: Any) -> None:
    """Typer writes `--json <bool>`, as though a flag took a value."""
    for option in command.params:
        if isinstance(option, TyperOption) and option.is_flag:
            option.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _show_flags_bare(inner)


app = typer.Typer(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    add_completion=False,
)
for commands in (ingest, search, serve, browse, enrich, labels, keeping, classify):
    app.add_typer(commands.app)
benchmarks = typer.Typer(no_args_is_help=True, help="Measure retrieval or classification on a data set.")
benchmarks.add_typer(benchmark.app)
benchmarks.add_typer(classify.benchmarks)
app.add_typer(benchmarks, name="benchmark")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say("memex", version("lifelog-memex"))
        raise typer.Exit


@app.callback()
def memex(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A visual memory: show it what you see now, and it finds the other times you saw it."""


def run() -> None:
    # Its matrices are small, and idle BLAS threads spin on the cores that the model needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwind on a request to stop, so that workers end and the library closes.
    signal.signal(
        signal.SIGTERM, lambda *_: sys.exit(0 if "serve" in sys.argv[1:2] or "--watch" in sys.argv else 143)
    )
    try:
        app()
    except MemexError as error:
        say("memex:", error, error=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        say(
            "memex:",
            *filter(None, [error.filename and f"{error.filename}:", error.strerror or error]),
            error=True,
        )
        sys.exit(1)
