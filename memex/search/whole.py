"""Judges frames against the whole query, by patches and by corners, on one scale of evidence."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from memex.arrays import Array, Floats
from memex.search.found import Found, to_score
from memex.search.gallery import Gallery
from memex.search.geometry import Verified, rare_share, verify
from memex.search.sight import Sight
from memex.search.views import Likeness, expanded, explain_view

_VERIFIED_VIEWS = 8
_SURE_CORNERS = 20
_CORNER_BONUS = 0.015
_RIVAL = 0.5


@dataclass(frozen=True)
class Judgement:
    sight: Sight
    gallery: Gallery
    evidence: Floats
    by_print: dict[int, Verified]  # the frames whose evidence is mainly corners

    def found(self, frame: int, evidence: float) -> Found:
        sight, row, hit = self.sight, self.gallery.rows[frame], self.gallery.encodings[frame]
        if corners := self.by_print.get(frame):
            explain = partial(corners.explain, sight.corners, sight.encoding.grid, hit, sight.subject.region)
            return Found(row, to_score(evidence), "print", corners.box(hit), explain=explain)
        return Found(row, to_score(evidence), "view", explain=partial(explain_view, sight, hit))


def judge(sight: Sight, gallery: Gallery, alike: Likeness, suspects: Array, page: float) -> Judgement:
    """Verify the corners of `suspects` and of the likest views. `page` is how much the query is one."""
    chosen = np.union1d(suspects, np.argsort(-alike.values)[:_VERIFIED_VIEWS]).tolist()
    checked = {i: verify(sight.corners, sight.encoding.grid, gallery.encodings[i]) for i in chosen}
    verified = {i: each for i, each in checked.items() if each}
    agreeing, share = np.zeros(len(gallery), np.float32), np.ones(len(gallery), np.float32)
    agreeing[list(verified)] = [len(each.ours) for each in verified.values()]
    if rivals := {i: each for i, each in verified.items() if gallery.records[i] != sight.record}:
        share[list(rivals)] = rare_share(list(rivals.values()), len(sight.corners.vectors))
    strength = np.log2(1 + agreeing / _SURE_CORNERS)
    by_view = expanded(Likeness(alike.values + _CORNER_BONUS * strength, alike.bar), sight, gallery).evidence
    # To patches one page looks like the next, so for a page they only break ties.
    by_view = (1 - page) * by_view + page * np.minimum(by_view / 4, 0.9)
    # A far wall has the same corners from many spots, so beyond the bar they count for pages alone.
    by_print = np.minimum(strength, 1) + np.maximum(strength - 1, 0) * share * (0.02 + page)
    by_print *= 1 - page + page * np.minimum(share / _RIVAL, 1)
    evidence = np.maximum(by_view, by_print)
    return Judgement(
        sight, gallery, evidence, {i: v for i, v in verified.items() if by_print[i] > by_view[i]}
    )
