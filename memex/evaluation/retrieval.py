"""Scores the product's own ingest and search on a set: `library/` and a CSV of what is relevant."""

import tempfile
import time
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from memex.errors import InputError
from memex.library import Library
from memex.media.tables import column_name, read_rows
from memex.options import EncoderName, Mode
from memex.progress import Progress, silent

# Past this rank a relevant frame adds less than a thousandth of what it would at the top.
_RANKED = 1000


@dataclass(frozen=True)
class RetrievalScores:
    recall_at_1: float
    map: float
    queries: int
    frames: int
    seconds: float


def average_precision(ranking: Sequence[Path], relevant: set[Path]) -> float:
    ranks = [rank for rank, path in enumerate(ranking, 1) if path in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def read_truth(folder: Path, truth: Path | None) -> dict[Path, set[Path]]:
    """Each query with its relevant files. A bare name is looked for in the set's folder."""
    table = folder / "truth.csv" if truth is None else truth if truth.exists() else folder / truth
    if not table.is_file():
        others = ", ".join(sorted(path.name for path in folder.glob("*.csv")))
        raise InputError(f"{table} is missing." + (f" Choose one with --truth: {others}." if others else ""))
    rows = read_rows(table.read_bytes(), lambda cells: {"query", "relevant"} <= set(map(column_name, cells)))
    if (heading := next(rows, None)) is None:
        raise InputError(f"{table} has no row that names the columns query and relevant.")
    columns = [list(map(column_name, heading[1])).index(name) for name in ("query", "relevant")]
    relevant = defaultdict(set)
    for line, cells in rows:
        if len(cells) <= max(columns) or not all(cells[column] for column in columns):
            raise InputError(f"Line {line} of {table} lacks a query or a relevant file.")
        query, answer = (_file_named(folder, cells[column]) for column in columns)
        for path in (query, answer):
            if not path.is_file():
                raise InputError(f"Line {line} of {table} names {path}, which is not there.")
        relevant[query].add(answer)
    if not (asked := {query: answers - {query} for query, answers in relevant.items() if answers - {query}}):
        raise InputError(f"{table} holds no query.")
    return asked


def _file_named(folder: Path, cell: str) -> Path:
    """macOS spells é as two characters and other systems as one, so a table and a disk may differ."""
    name = PureWindowsPath(cell).as_posix()
    spellings = [folder / name, *(folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    return next(filter(Path.is_file, spellings), spellings[0]).resolve()


def score_library(
    library: Library, truth: dict[Path, set[Path]], mode: Mode = "auto", progress: Progress = silent
) -> tuple[float, float]:
    """Recall at 1 and mean average precision. A query that is in the library is left out of its ranking."""
    firsts, precisions = [], []
    files = {frame.id: frame.path.resolve() for frame in library.frames()}
    for done, (query, relevant) in enumerate(truth.items(), 1):
        hits = library.search(query, mode=mode, all_frames=True, limit=_RANKED)
        ranking = [path for path in dict.fromkeys(files[hit.id] for hit in hits) if path != query]
        firsts.append(bool(ranking) and ranking[0] in relevant)
        precisions.append(average_precision(ranking, relevant))
        progress("Searching", done, len(truth))
    return sum(firsts) / len(truth), sum(precisions) / len(truth)


def benchmark_retrieval(
    folder: Path,
    truth: Path | None = None,
    *,
    mode: Mode = "auto",
    encoder: EncoderName | None = None,
    models: Path | None = None,
    progress: Progress = silent,
) -> RetrievalScores:
    started = time.perf_counter()
    if not (folder / "library").is_dir():
        raise InputError(f"{folder} has no folder called library.")
    asked = read_truth(folder, truth)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Library(scratch, encoder=encoder, models=models) as library,
    ):
        frames = library.ingest(folder / "library", progress=progress).added
        recall, precision = score_library(library, asked, mode, progress)
    seconds = round(time.perf_counter() - started, 2)
    return RetrievalScores(round(recall, 4), round(precision, 4), len(asked), frames, seconds)
