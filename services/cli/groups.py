"""`memex people` and `memex places`."""

from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from services.cli.common import (
    After,
    Before,
    JsonOption,
    LibraryOption,
    Person,
    Place,
    Yes,
    confirm_erasure,
    counted,
    emit,
    open_library,
    say,
    show_table,
)

if TYPE_CHECKING:
    from memex.enrich.results import Group

people = typer.Typer(no_args_is_help=True, help="List, name, merge, split, hide and forget people.")
places = typer.Typer(no_args_is_help=True, help="List, name and merge the places that recur.")

Which = Annotated[str, typer.Argument(metavar="ID|NAME")]
Limit = Annotated[int, typer.Option(metavar="N", help="Show at most this many.")]
_OWN_COLUMNS = ("faces", "frames", "town")


def _print(groups: Sequence[Group], as_json: bool) -> None:
    if as_json:
        for group in groups:
            emit(group)
    elif groups:
        own = [column for column in _OWN_COLUMNS if hasattr(groups[0], column)]
        show_table(
            ("Id", "Visits", "Time", "Last seen", *map(str.capitalize, own), "Name"),
            (
                (
                    g.id,
                    g.visit_count,
                    timedelta(seconds=round(g.seconds)),
                    g.last_seen,
                    *(getattr(g, c) for c in own),
                    g.name,
                )
                for g in groups
            ),
        )


@people.command("list")
def list_people(
    hidden: Annotated[bool, typer.Option("--hidden", help="Include the hidden ones.")] = False,
    limit: Limit = 200,
    after: After = None,
    before: Before = None,
    place: Place = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """The named ones first, then the most often met."""
    with open_library(library) as opened:
        found = opened.people.list(hidden=hidden, limit=limit, after=after, before=before, place=place)
        _print(found, as_json)
        if not found:
            on = opened.coverage()["people"].enabled
            say(
                "Nobody was found." if on else "People is off: `memex enrich --people` turns it on.",
                error=True,
            )


@places.command("list")
def list_places(
    limit: Limit = 200,
    after: After = None,
    before: Before = None,
    person: Person = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """The named ones first, then the most visited."""
    with open_library(library) as opened:
        found = opened.places.list(limit=limit, after=after, before=before, person=person)
        covered = opened.coverage()["places"]
    _print(found, as_json)
    if not (found or as_json):
        say("No places.")
    if covered.done < covered.total:
        say(f"Places cover {covered.done:,} of {covered.total:,} frames: run `memex enrich`.", error=True)


def _add_shared_commands(commands: typer.Typer, side: Literal["people", "places"]) -> None:
    @commands.command()
    def show(
        which: Which,
        limit: Limit = 20,
        after: After = None,
        before: Before = None,
        library: LibraryOption = None,
        as_json: JsonOption = False,
    ) -> None:
        """When last, how often and how long, with the newest visits."""
        with open_library(library) as opened:
            group = getattr(opened, side).get(which, limit=limit, after=after, before=before)
        _print([group], as_json)
        if not as_json:
            say()
            show_table(
                ("Start", "End", "Frames", "Key frame"), (list(vars(stay).values()) for stay in group.visits)
            )
            if faces := getattr(group, "face_list", None):
                say()
                show_table(("Face", "Frame"), ((face.id, face.frame) for face in faces))

    @commands.command("name")
    def rename(which: Which, name: str, library: LibraryOption = None, as_json: JsonOption = False) -> None:
        """Give a name. An empty one takes it away."""
        with open_library(library) as opened:
            _print([getattr(opened, side).rename(which, name)], as_json)

    @commands.command()
    def merge(which: Which, other: Which, library: LibraryOption = None, as_json: JsonOption = False) -> None:
        """Make the second part of the first."""
        with open_library(library) as opened:
            _print([getattr(opened, side).merge(which, other)], as_json)


_add_shared_commands(people, "people")
_add_shared_commands(places, "places")


@people.command()
def split(
    which: Which,
    faces: Annotated[list[int], typer.Argument(metavar="FACE", help="Ids, as `show` lists them.")],
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make these faces a person of their own."""
    with open_library(library) as opened:
        _print([opened.people.split(which, faces)], as_json)


@people.command()
def hide(
    which: Which,
    undo: Annotated[bool, typer.Option("--undo", help="List the person again.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Leave a person out of the list. Nothing is erased."""
    with open_library(library) as opened:
        _print([opened.people.hide(which, not undo)], as_json)


@people.command()
def forget(
    which: Which, yes: Yes = False, library: LibraryOption = None, as_json: JsonOption = False
) -> None:
    """Erase a person's name and face data. The frames stay."""
    with open_library(library) as opened:
        person = opened.people.get(which, limit=1)
        confirm_erasure(f"{counted(person.faces, 'face')} of person {person.id}", yes)
        _report_erased(opened.people.forget(person.id), as_json)


@people.command()
def off(yes: Yes = False, library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Erase all face data and names, and look for no more faces."""
    confirm_erasure("All face data and all names of people", yes)
    with open_library(library) as opened:
        _report_erased(opened.people.turn_off(), as_json)


def _report_erased(count: int, as_json: bool) -> None:
    emit({"faces": count}) if as_json else say(f"Erased {counted(count, 'face')}.")
