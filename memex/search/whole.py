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
from memex.vision.corners import distinctive_matches

_SCREENED_VIEWS, _VERIFIED_VIEWS = 12, 3
_VERIFIED, _MOST_VERIFIED, _PROMISING = 4, 16, 10
_SURE_CORNERS, _SURE_BESIDE_A_RIVAL = 35, 100
_PAST_THE_BAR = 0.1
_SCREENED_CORNERS = 400
_CORNER_BONUS = 0.015
_RIVAL = 0.4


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
    likest = np.argsort(-alike.values)
    screened = np.union1d(suspects, likest[:_SCREENED_VIEWS])
    promise = [
        len(distinctive_matches(gallery.encodings[i].corners[:_SCREENED_CORNERS], sight.corners.vectors)[0])
        for i in screened
    ]
    # Where print is at stake, every close rival is verified.
    close = sum(each >= max(_PROMISING, max(promise) / 3) for each in promise)
    chosen = screened[
        np.argsort(promise)[::-1][: min(max(close, round(_VERIFIED * (1 + 3 * page))), _MOST_VERIFIED)]
    ]
    chosen = np.union1d(chosen, likest[:_VERIFIED_VIEWS]).tolist()
    checked = {i: verify(sight.corners, sight.encoding.grid, gallery.encodings[i]) for i in chosen}
    verified = {i: each for i, each in checked.items() if each}
    agreeing, share = np.zeros(len(gallery), np.float32), np.ones(len(gallery), np.float32)
    agreeing[list(verified)] = [len(each.ours) for each in verified.values()]
    if rivals := {i: each for i, each in verified.items() if gallery.records[i] != sight.record}:
        share[list(rivals)] = rare_share(list(rivals.values()), len(sight.corners.vectors))
    # Any print shares some corners with any other, so beside a strong match a weak one needs more.
    strongest = max((len(each.ours) for each in rivals.values()), default=0)
    strength = np.log2(1 + agreeing / np.clip(_RIVAL * strongest, _SURE_CORNERS, _SURE_BESIDE_A_RIVAL))
    to_the_bar = np.minimum(strength, 1) ** 2
    bonus = _CORNER_BONUS * to_the_bar
    by_view = expanded(Likeness(alike.values + bonus, alike.bar), sight, gallery).evidence
    # To patches one page looks like the next, so for a page they only break ties.
    by_view = (1 - page) * by_view + page * np.minimum(by_view / 4, 0.9)
    # A far wall has the same corners from many spots, so past the bar they count mainly for pages.
    by_print = to_the_bar + np.maximum(strength - 1, 0) * share * (_PAST_THE_BAR + page)
    evidence = np.maximum(by_view, by_print)
    return Judgement(
        sight, gallery, evidence, {i: v for i, v in verified.items() if by_print[i] > by_view[i]}
    )
