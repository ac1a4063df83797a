"""Reads the text in a picture, with the PP-OCR models that come with RapidOCR."""

import threading
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from memex.arrays import Array, Pixels
from memex.enrich.extras import require
from memex.options import Box
from memex.vision.features import fit_within

LONGEST_SIDE = 2000
# A glance at this size tells whether there is text. Only then are its lines looked for at the larger one.
_GLANCE_SIDE, _FINDING_SIDE = 640, 1280
_LEAST_CERTAINTY = 0.6
_THINNEST = 16
_LONGEST_LINE = 60  # in heights


@dataclass(frozen=True)
class Line:
    text: str
    box: Box


class Reader:
    def __init__(self) -> None:
        settings = {
            "Global.log_level": "critical",
            "Det.limit_side_len": 32,  # never enlarge
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
        self._engine = require("rapidocr", "ocr").RapidOCR(params=settings)
        self._turn = threading.Lock()  # a call's options stay set on the engine

    def read(self, pixels: Pixels) -> list[Line]:
        outlines = self._outlines(pixels, _GLANCE_SIDE)
        if len(outlines) and max(pixels.shape) > _GLANCE_SIDE:
            outlines = self._outlines(pixels, _FINDING_SIDE)
        return self._lines(pixels, outlines)

    def skim(self, pixels: Pixels, most_lines: int) -> list[Line]:
        """Only the widest lines that a glance finds, for a query that somebody is waiting on."""
        outlines = self._outlines(pixels, _GLANCE_SIDE)
        widest = np.argsort(-np.ptp(outlines, axis=1).max(axis=1))[:most_lines]
        return self._lines(pixels, outlines[np.sort(widest)])

    def _outlines(self, pixels: Pixels, side: int) -> Array:
        """(lines, 4, 2): the corners of each line, as fractions of the picture."""
        small = fit_within(pixels, side)
        found = self._run(small, find=True) if min(small.shape[:2]) >= _THINNEST else None
        outlines = getattr(found, "boxes", None)
        return np.zeros((0, 4, 2)) if outlines is None else np.divide(outlines, small.shape[1::-1])

    def _lines(self, pixels: Pixels, outlines: Array) -> list[Line]:
        lines = []
        for outline in outlines:
            read = self._run(_straighten(pixels, outline * pixels.shape[1::-1]), find=False)
            for text, certainty in zip(read.txts or (), read.scores or (), strict=False):
                # Leaves and railings are often read as one character.
                if certainty >= _LEAST_CERTAINTY and sum(map(str.isalnum, text)) > text.isascii():
                    corners = np.clip([*outline.min(axis=0), *outline.max(axis=0)], 0, 1)
                    lines.append(Line(text.strip(), Box(*corners).rounded()))
        return lines

    def _run(self, pixels: Array, *, find: bool) -> Any:
        with self._turn:
            blue_first = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
            return self._engine(blue_first, use_det=find, use_cls=not find, use_rec=not find)


def _straighten(pixels: Pixels, corners: Array) -> Array:
    """One line, lying flat."""
    width, height = (max(_THINNEST, round(np.linalg.norm(corners[0] - corners[end]))) for end in (1, 3))
    width, height = min(width, _LONGEST_LINE * height), min(height, _LONGEST_LINE * width)
    flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), flat)
    line = cv2.warpPerspective(
        pixels, warp, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.rotate(line, cv2.ROTATE_90_COUNTERCLOCKWISE) if height >= 1.5 * width else line
