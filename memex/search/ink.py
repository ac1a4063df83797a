"""Lays a photographed page over the pages that it may be, and sees where their ink differs."""

import cv2
import numpy as np

from memex.arrays import Array, Floats, Pixels
from memex.catalog.frames import rows_by_id
from memex.errors import NotFoundError
from memex.search.query import Subject
from memex.vision.encoder import LONGEST_SIDE
from memex.vision.features import to_grey

_WORD = (9, 9)  # pixels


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
    pages = [
        _laid_over(ours, core.picture(row, LONGEST_SIDE), warp)
        for row, (_, warp) in zip(rows, candidates, strict=True)
    ]
    inks, overlaps = map(np.array, zip(*pages, strict=True))
    # Only where the candidates differ from each other is there anything to learn.
    telling = cv2.blur(inks.var(axis=0), _WORD) ** 3 * overlaps.all(axis=0)
    return [float((telling * cv2.blur((ours - ink) ** 2, _WORD)).sum()) for ink in inks]


def _ink(grey: Array) -> Floats:
    """Strokes apart from the paper and its shading, with the darkest near -1 however faint the print."""
    grey = grey.astype(np.float32)
    band = cv2.GaussianBlur(grey, (0, 0), 0.9) - cv2.GaussianBlur(grey, (0, 0), 3)
    return np.asarray(np.tanh(2 * band / (np.quantile(np.abs(band[::2, ::2]), 0.995) + 1)), np.float32)


def _laid_over(ours: Floats, page: Pixels, warp: Array) -> tuple[Floats, Array]:
    """The page's ink where the query has it, and which pixels the page covers."""
    height, width = ours.shape
    to_page = warp * np.array([*page.shape[1::-1], 1])[:, None] / (width, height, 1)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    theirs = _ink(
        cv2.warpPerspective(to_grey(page), to_page, (width, height), None, flags, cv2.BORDER_REPLICATE)
    )
    overlap = cv2.warpPerspective(np.ones(page.shape[:2], np.uint8), to_page, (width, height), None, flags)
    # Paper is never quite flat. A coarse flow follows its curl, and cannot bend one word into another.
    flow = np.zeros((height, width, 2), np.float32)
    cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST).calc(_bytes(ours), _bytes(theirs), flow)
    down, across = np.indices((height, width), np.float32)
    followed = cv2.remap(theirs, across + flow[..., 0], down + flow[..., 1], cv2.INTER_LINEAR)
    return np.asarray(followed, np.float32), cv2.erode(overlap, np.ones(_WORD, np.uint8), iterations=2)


def _bytes(ink: Floats) -> Array:
    return (127 * ink + 128).astype(np.uint8)
