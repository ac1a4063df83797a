"""Which stages are on, and how much of the log each has examined."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, exists, func, select

from memex.catalog.database import read_settings, write_setting
from memex.catalog.enrichment import Stage, examined
from memex.catalog.schema import frames
from memex.enrich.results import Coverage

MODEL_STAGES: tuple[Stage, ...] = ("people", "text", "ocr")
_SUBJECTS = {"people": "Faces", "text": "Descriptions", "ocr": "Recognised words"}


def enabled_stages(connection: Connection) -> list[Stage]:
    settings = read_settings(connection)
    return [stage for stage in MODEL_STAGES if settings.get(f"enrich.{stage}") == "on"]


def switch(connection: Connection, stage: Stage, *, on: bool) -> None:
    write_setting(connection, f"enrich.{stage}", "on" if on else "off")


def pending(stage: Stage) -> ColumnElement[bool]:
    return ~exists().where(examined[stage].c.frame == frames.c.id)


def coverage(connection: Connection, stages: Iterable[Stage]) -> dict[Stage, Coverage]:
    count, enabled = select(func.count()), [*enabled_stages(connection), "places"]
    total = connection.scalar(count.select_from(frames)) or 0
    return {
        stage: Coverage(stage in enabled, connection.scalar(count.select_from(examined[stage])) or 0, total)
        for stage in stages
    }


def shortfall(connection: Connection, stages: Iterable[Stage]) -> str | None:
    """What a search should say when the stages that it drew on have not seen every frame."""
    notes = [
        f"{_SUBJECTS[stage]} cover {part.done:,} of {part.total:,} frames: run `memex enrich --{stage}`."
        for stage, part in coverage(connection, stages).items()
        if part.done < part.total
    ]
    return " ".join(notes) or None
