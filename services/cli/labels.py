"""`memex label ...`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from services.cli.common import (
    JsonOption,
    LibraryOption,
    counted,
    emit,
    open_library,
    progress_bar,
    say,
    show_table,
)

if TYPE_CHECKING:
    from memex.labels.records import Label

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, help="Teach labels from a few frames, and correct them.")
app.add_typer(commands, name="label")
Name = Annotated[str, typer.Argument(metavar="NAME", show_default=False)]
Frames = Annotated[list[int], typer.Argument(metavar="ID", help="Frames, as `memex list` numbers them.")]


@commands.command()
def teach(name: Name, frames: Frames, library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Make these frames examples of a label, and label the whole log."""
    with open_library(library) as opened, progress_bar() as progress:
        label = opened.labels.teach(name, frames, progress)
    _show([label], as_json)


@commands.command("list")
def list_labels(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """The labels. `memex list --label NAME` gives the frames of one."""
    with open_library(library) as opened:
        _show(opened.labels.all(), as_json)


@commands.command()
def show(frames: Frames, library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """The labels of these frames."""
    with open_library(library) as opened:
        for frame in frames:
            found = opened.labels.of(frame)
            names = ", ".join(label.name + " (example)" * label.example for label in found)
            emit({"frame": frame, "labels": found}) if as_json else say(f"{frame}:", names or "none of these")


@commands.command()
def exclude(name: Name, frames: Frames, library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Say that these frames are not of a label. Frames that are more like them leave it too."""
    with open_library(library) as opened, progress_bar() as progress:
        before = opened.labels.get(name)
        opened.labels.exclude(name, frames, progress)
        left = [label for label in opened.labels.all() if label.id == before.id]
    _show(left, as_json) if left else _show_removal(before, as_json)


@commands.command()
def rename(
    name: Name,
    new_name: Annotated[str, typer.Argument(metavar="NEW", show_default=False)],
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rename a label. If the new name is taken, the two labels become one."""
    with open_library(library) as opened, progress_bar() as progress:
        label = opened.labels.rename(name, new_name, progress)
    _show([label], as_json)


@commands.command()
def remove(name: Name, library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Remove a label. Its frames stay in the library."""
    with open_library(library) as opened, progress_bar() as progress:
        label = opened.labels.get(name)
        opened.labels.remove(name, progress)
    _show_removal(label, as_json)


def _show(labels: Sequence[Label], as_json: bool) -> None:
    if as_json:
        for label in labels:
            emit(label)
    elif labels:
        show_table(("Frames", "Examples", "Label"), ((one.frames, one.examples, one.name) for one in labels))
    else:
        say("There are no labels yet. Make one with `memex label teach NAME ID...`.")


def _show_removal(label: Label, as_json: bool) -> None:
    if as_json:
        emit({"removed": label.name})
    else:
        say(f"Removed the label {label.name} from {counted(label.frames, 'frame')}.")
