"""The costly half of enrichment, which runs in workers: from a few neighbouring frames to what they show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2

from memex.arrays import Pixels
from memex.catalog.enrichment import Stage
from memex.enrich import faces, ocr, siglip
from memex.enrich.experts import Experts
from memex.enrich.vectors import Embedding
from memex.errors import MemexError, UnreadableMediaError
from memex.media.pictures import read_picture
from memex.options import Box
from memex.vision.features import fit_within

# Of 255, over 2x2 pixels: above a sensor's noise, and far below a stroke of print.
_NOISE = 16


@dataclass(frozen=True)
class Task:
    frame: int
    record: int  # a frame that is encoded again gets another, and what was found in it no longer holds
    stages: tuple[Stage, ...]
    path: Path | None  # None for a blank frame, which is not opened
    position: float


@dataclass(frozen=True)
class FoundFace:
    box: Box
    quality: float
    embedding: Embedding


@dataclass
class Outcome:
    task: Task
    found: dict[Stage, Any] = field(default_factory=dict)  # faces, an embedding, or lines
    reused: bool = False
    problem: str | None = None


def _faces(experts: Experts, pixels: Pixels) -> list[FoundFace]:
    model = experts.faces
    return [
        FoundFace(
            face.box(pixels), face.quality, Embedding.of(model.describe(pixels, face), model.projection)
        )
        for face in model.detect(pixels)
    ]


def _description(experts: Experts, pixels: Pixels) -> Embedding:
    return Embedding.of(experts.siglip.picture(pixels), experts.siglip.projection)


def _lines(experts: Experts, pixels: Pixels) -> list[ocr.Line]:
    return experts.reader.read(pixels)


# For each stage, the longest side that it looks at, and its work.
_STAGES: dict[Stage, tuple[int, Callable[[Experts, Pixels], Any]]] = {
    "people": (faces.LONGEST_SIDE, _faces),
    "text": (2 * siglip.SIDE, _description),
    "ocr": (ocr.LONGEST_SIDE, _lines),
}


def examine(experts: Experts, tasks: Sequence[Task]) -> list[Outcome] | MemexError:
    """An error is returned, since Dask would log a raised one."""
    last: dict[Stage, tuple[Pixels, Any]] = {}
    try:
        return [_examine_frame(experts, task, last) for task in tasks]
    except MemexError as error:
        return error


def _examine_frame(experts: Experts, task: Task, last: dict[Stage, tuple[Pixels, Any]]) -> Outcome:
    """`last` holds, for each stage, the last picture that its model saw and what it found there."""
    outcome = Outcome(task)
    if task.path is None:
        return outcome
    try:
        side = max(_STAGES[stage][0] for stage in task.stages)
        picture = read_picture(task.path, side, position=task.position).pixels
    except UnreadableMediaError as error:
        return Outcome(task, problem=str(error))
    for stage in task.stages:
        side, work = _STAGES[stage]
        pixels = fit_within(picture, side)
        if stage in last and _differ_only_by_noise(last[stage][0], pixels):
            outcome.reused = True
        else:
            last[stage] = pixels, work(experts, pixels)
        outcome.found[stage] = last[stage][1]
    return outcome


def _differ_only_by_noise(first: Pixels, second: Pixels) -> bool:
    if first.shape != second.shape:
        return False
    return bool(cv2.absdiff(cv2.blur(first, (2, 2)), cv2.blur(second, (2, 2))).max() <= _NOISE)
