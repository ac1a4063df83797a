"""Lays a photographed page over the pages that it may be, and sees where their ink differs."""

import cv2
import numpy as np

from memex.arrays import Array, Floats, Pixels
from memex.catalog.frames import rows_by_id
from memex.errors import NotFoundError
from memex.search.query import Subject
from memex.vision.encoder import LONGEST_SIDE
from memex.vision.features import to_grey

_WORD = 9  # pixels


def ink_differences(subject: Subject, candidates: list[tuple[int, Array]]) -> list[float] | None:
    """For each frame id and warp from the query. None if an original is away: a thumbnail shows no words."""
    core = subject.core
    try:
        with core.store.database.reading() as connection:
            rows = [rows_by_id(connection, [frame])[0] for frame, _ in candidates]
    except NotFoundError:
        return None
    if not all(map(core.original, rows)):
        return None
    ours = _ink(to_grey(subject.pixels))
    return [
        _difference(ours, core.picture(row, LONGEST_SIDE), warp)
        for row, (_, warp) in zip(rows, candidates, strict=True)
    ]


def _ink(grey: Array) -> Floats:
    """Strokes apart from the paper and its shading, with the darkest near -1 however faint the print."""
    grey = grey.astype(np.float32)
    band = cv2.GaussianBlur(grey, (0, 0), 0.9) - cv2.GaussianBlur(grey, (0, 0), 3)
    return np.asarray(np.tanh(2 * band / (np.quantile(np.abs(band[::2, ::2]), 0.995) + 1)), np.float32)


def _difference(ours: Floats, page: Pixels, warp: Array) -> float:
    height, width = ours.shape
    to_page = warp * np.array([*page.shape[1::-1], 1])[:, None] / (width, height, 1)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    theirs = _ink(
        cv2.warpPerspective(to_grey(page), to_page, (width, height), None, flags, cv2.BORDER_REPLICATE)
    )
    overlap = cv2.warpPerspective(np.ones(page.shape[:2], np.uint8), to_page, (width, height), None, flags)
    # Paper is never quite flat. A coarse flow follows its curl, and cannot bend one word into another.
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST).calc(_bytes(ours), _bytes(theirs), None)
    flow += np.indices((height, width), np.float32)[::-1].transpose(1, 2, 0)
    theirs = cv2.remap(theirs, *cv2.split(flow), cv2.INTER_LINEAR)
    unlike = cv2.blur((ours - theirs) ** 2, (_WORD, _WORD))
    inside = cv2.erode(overlap, np.ones((2 * _WORD,) * 2, np.uint8)) > 0
    return float(np.mean(unlike[inside] ** 2)) if inside.any() else np.inf


def _bytes(ink: Floats) -> Array:
    return (127 * ink + 128).astype(np.uint8)
