"""Commands that keep a library."""

import typer

from services.cli.common import JsonOption, LibraryOption, counted, emit, open_library, progress_bar, say

app = typer.Typer()


@app.command()
def reindex(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Relearn the vocabularies and rebuild the index, without opening a photo."""
    with open_library(library) as opened, progress_bar() as progress:
        frames = opened.reindex(progress)
    emit({"frames": frames}) if as_json else say(f"Indexed {counted(frames, 'frame')}.")
