"""`memex benchmark retrieval`."""

from pathlib import Path
from typing import Annotated

import typer

from memex.options import Mode
from services.cli.common import (
    EncoderOption,
    JsonOption,
    ModelsOption,
    UnusedLibrary,
    emit,
    progress_bar,
    say,
)

app = typer.Typer()


@app.command()
def retrieval(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds library/, queries/ and truth.csv.")],
    truth: Annotated[Path | None, typer.Option(metavar="FILE", help="Another CSV of query,relevant.")] = None,
    mode: Annotated[Mode, typer.Option(metavar="NAME", help="The mode of every search.")] = "auto",
    encoder: EncoderOption = None,
    models: ModelsOption = None,
    library: UnusedLibrary = None,
    as_json: JsonOption = False,
) -> None:
    """Ingest a set into a temporary library, search it, and score the rankings."""
    from memex.evaluation.retrieval import benchmark_retrieval

    with progress_bar() as progress:
        scores = benchmark_retrieval(
            folder, truth, mode=mode, encoder=encoder, models=models, progress=progress
        )
    if as_json:
        return emit(scores)
    size = f"{scores.queries:,} queries, {scores.frames:,} frames, {scores.seconds:.1f} s"
    return say(f"recall@1 {scores.recall_at_1:.3f}, mAP {scores.map:.3f} ({size})")
