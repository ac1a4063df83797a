"""`memex search` and `memex changes`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memex.errors import InputError, UnreadableMediaError
from memex.files import replacing
from memex.options import Mode, Order
from memex.results import Hit, Hits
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
    Weekdays,
    emit,
    filters_in,
    open_library,
    say,
    show_table,
)

if TYPE_CHECKING:
    from PIL.Image import Image

app = typer.Typer()
Images = Annotated[
    list[str] | None, typer.Argument(metavar="IMAGE", help="Picture files, in the library or not.")
]
Frames = Annotated[
    list[int] | None, typer.Option("--frame", metavar="ID", help="Ask about a frame of the library.")
]


@app.command()
def search(
    context: typer.Context,
    images: Images = None,
    frames: Frames = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="A description, or words in the picture.")
    ] = None,
    mode: Annotated[
        Mode, typer.Option(metavar="NAME", help="What to look for: auto, place, object, page or person.")
    ] = "auto",
    region: Annotated[
        str | None, typer.Option(metavar="L,T,R,B", help="A part of the image, in fractions.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="Hits for each query.")] = 20,
    all_frames: Annotated[bool, typer.Option("--all-frames", help="Rank single frames, not visits.")] = False,
    order: Annotated[
        Order, typer.Option(metavar="NAME", help="score, or newest for the last confident hit first.")
    ] = "score",
    more: Annotated[list[int] | None, typer.Option(metavar="ID", help="More like this frame.")] = None,
    fewer: Annotated[list[int] | None, typer.Option(metavar="ID", help="Fewer like this frame.")] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Give the regions that earned each score.")
    ] = False,
    sheet: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Draw the queries and their hits.")
    ] = None,
    following: Annotated[
        Path | None, typer.Option(metavar="IMAGE", help="Only what came soon after this.")
    ] = None,
    following_text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="The same, by description.")
    ] = None,
    within: Annotated[str, typer.Option(metavar="DURATION", help="How soon after.")] = "1h",
    after: After = None,
    before: Before = None,
    hours: Hours = None,
    weekdays: Weekdays = None,
    label: Label = None,
    person: Person = None,
    place: Place = None,
    models: ModelsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the other times you saw this place, thing, page or person."""
    queries: list[str | int | None] = [*(images or []), *(frames or [])] or [None]
    if sheet:
        _check_sheet(sheet)
    with open_library(library, models) as opened:

        def ask(query: str | int | None) -> Hits:
            return opened.search(
                query, text=text, mode=mode, region=region, limit=limit, all_frames=all_frames, order=order,
                explain=explain or sheet is not None, more=more or (), fewer=fewer or (),
                following=following, following_text=following_text, within=within, **filters_in(context),
            )  # fmt: skip

        answered, failures = [], list[UnreadableMediaError]()
        for query, hits in _each(queries, ask, "hits" if as_json else None, failures):
            name = text if query is None else query
            emit({"query": name, "hits": hits, "note": hits.note}) if as_json else _show_hits(name, hits)
            if explain and not as_json:
                _show_matches(hits)
            if sheet:
                answered.append((query, hits))
        if sheet and answered:
            _save_sheet(opened.sheet(answered), sheet)
    if failures:
        raise typer.Exit(2)


@app.command()
def changes(
    images: Images = None,
    frames: Frames = None,
    models: ModelsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Box what is unusual in a picture, given the other times you saw its view."""
    queries: list[str | int] = [*(images or []), *(frames or [])]
    if not queries:
        raise InputError("Give an image, or a frame with --frame.")
    failures: list[UnreadableMediaError] = []
    with open_library(library, models) as opened:
        for query, found in _each(queries, opened.changes, "changes" if as_json else None, failures):
            if as_json:
                emit({"query": query, **vars(found)})
                continue
            say(f"{query}:", found.note or ("" if found.changes else "All is as usual."))
            if found.changes:
                show_table(("Score", "Box"), ((f"{c.score:.2f}", _sides(c.box)) for c in found.changes))
    if failures:
        raise typer.Exit(2)


def _each[Asked, Answer](
    queries: Sequence[Asked],
    ask: Callable[[Asked], Answer],
    field: str | None,
    failures: list[UnreadableMediaError],
) -> Iterator[tuple[Asked, Answer]]:
    """An unreadable image keeps its line, so that the lines still pair up with the images."""
    for query in queries:
        try:
            yield query, ask(query)
        except UnreadableMediaError as error:
            failures.append(error)
            say("memex:", error, error=True)
            if field:
                emit({"query": query, field: [], "error": str(error)})


def _show_hits(name: object, hits: Hits) -> None:
    say(f"{'Examples' if name is None else name or 'Search'}:", *filter(None, [hits.note]))
    if hits:
        boxed = any(hit.box for hit in hits)
        headings = ("Id", "When", "Frames", "Score", "Match", *["Box"] * boxed, "File")
        show_table(headings, (_hit_row(hit, boxed) for hit in hits))
    for hit in hits:
        if hit.snippet:
            say(f"  {hit.id}: {hit.snippet}")


def _show_matches(hits: Hits) -> None:
    rows = [
        (hit.id, f"{match.strength:.2f}", _sides(match.query), _sides(match.hit))
        for hit in hits
        for match in hit.matches or ()
    ]
    if rows:
        say()
        show_table(("Id", "Strength", "In the query", "In the hit"), rows)


def _hit_row(hit: Hit, boxed: bool) -> list[object]:
    start, end = (hit.visit.start, hit.visit.end) if hit.visit else (hit.taken_at, hit.taken_at)
    when = f"{start:%a %Y-%m-%d %H:%M}" + (f"-{end:%H:%M}" if end != start else "") if start else "undated"
    kind = hit.evidence if hit.confident else "look-alike"
    box = [_sides(hit.box or ())] * boxed
    return [hit.id, when, hit.visit.frames if hit.visit else 1, f"{hit.score:.2f}", kind, *box, hit.path]


def _sides(box: Sequence[float]) -> str:
    return ",".join(f"{side:.2f}" for side in box)


def _check_sheet(path: Path) -> None:
    """A slip such as `--sheet *.jpg` must not overwrite a photo, so only an earlier sheet is replaced."""
    from PIL import Image

    if path.suffix.lower() != ".png":
        raise InputError(f"A sheet is a PNG file, and {path} does not end in .png.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} for the sheet.")
    if path.exists():
        with suppress(OSError), Image.open(path) as old:
            if old.info.get("Software") == "memex":
                return
        raise InputError(f"{path} exists and is not a sheet. Choose another name.")


def _save_sheet(image: Image, path: Path) -> None:
    from PIL.PngImagePlugin import PngInfo

    mark = PngInfo()
    mark.add_text("Software", "memex")
    with replacing(path) as file:
        image.save(file, "PNG", pnginfo=mark, compress_level=3)
