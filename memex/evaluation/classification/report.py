"""Writes a benchmark's pictures, tables and one self-contained page."""

import base64
import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image, ImageOps

from memex.evaluation.classification.benchmark import Result
from memex.evaluation.classification.chart import draw_confusion
from memex.evaluation.classification.evidence import most_confused, telling_words
from memex.evaluation.classification.method import describe_method
from memex.media.pictures import read_picture
from memex.media.tables import as_text_cell

_THUMBNAIL = 200
_MOST_COLUMNS = 5  # of rates on the page; the CSV has all
_BLOCKY = Image.Resampling.NEAREST


def write_report(results: Sequence[Result], title: str, folder: Path) -> Path:
    """Every result gets its matrix as PNG and CSV; the page looks closely at the most accurate."""
    folder.mkdir(parents=True, exist_ok=True)
    classes, charts = results[0].classes, []
    for result in results:
        stem = "confusion-" + re.sub(r"[^\w.]+", "-", result.name)
        caption = f"{result.name}: {result.accuracy:.1%}. Cells are percentages of their column."
        charts.append(_encoded(draw_confusion(result.confusion, classes, caption), "png"))
        (folder / f"{stem}.png").write_bytes(charts[-1])
        _write_table(folder / f"{stem}.csv", ["called \\ true", *classes], classes, result.confusion)
    rates = zip(*(result.rates for result in results), strict=True)
    _write_table(folder / "rates.csv", ["class", *(result.name for result in results)], classes, rates)

    leaders = sorted(results, key=lambda result: -result.accuracy)[:_MOST_COLUMNS]
    best = leaders[0]
    page = _template().render(
        title=title,
        results=results,
        best=best,
        charts=charts,
        method=describe_method(best.options, best.splits),
        comparisons=_comparisons(results),
        leaders=leaders,
        hardest_first=best.rates.argsort(kind="stable"),
        confused=most_confused(best),
        words=telling_words(best),
    )
    (folder / "report.html").write_text(page, "utf-8", "replace")
    return folder / "report.html"


def _comparisons(results: Sequence[Result]) -> dict[str, dict[Any, dict[Any, Result]]]:
    """Where exactly two options vary: for each classifier, one option down and the other across."""
    tables: dict[str, dict[Any, dict[Any, Result]]] = {}
    for result in results:
        if len(result.varied) == 2:
            down, across = result.varied.values()
            tables.setdefault(result.classifier, {}).setdefault(down, {})[across] = result
    return tables


def _write_table(
    path: Path, header: list[str], names: Sequence[str], rows: Iterable[Iterable[float]]
) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(map(as_text_cell, header))
        for name, row in zip(names, rows, strict=True):
            table.writerow([as_text_cell(name), *(f"{share:.6g}" for share in row)])


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": "{:.1%}".format,
        "base64": lambda content: base64.b64encode(content).decode(),
        "patch": lambda pixels: _encoded(ImageOps.contain(Image.fromarray(pixels), (64, 64), _BLOCKY), "png"),
        "thumbnail": lambda path: _encoded(Image.fromarray(read_picture(path, _THUMBNAIL).pixels), "jpeg"),
    }
    return environment.get_template("report.html")


def _encoded(image: Image.Image, kind: str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, compress_level=3)
    return buffer.getvalue()
