"""Judges frames against the whole query, by patches and by corners, on one scale of evidence."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from memex.arrays import Floats, Integers
from memex.search.found import Found, to_score
from memex.search.gallery import Gallery
from memex.search.geometry import Verified, rare_share, verify
from memex.search.ink import ink_differences
from memex.search.sight import Sight
from memex.search.views import Likeness, expanded, explain_view
from memex.vision.corners import distinctive_matches
from memex.vision.features import Features

_SCREENED_VIEWS, _SCREENED_CORNERS = 12, 400
_VERIFIED, _MOST_VERIFIED, _PROMISING = 4, 16, 10
_SURE_CORNERS, _SURE_BESIDE_A_RIVAL = 35, 100
_PAST_THE_BAR, _TIE_BREAK = 0.1, 0.15
_CORNER_BONUS = 0.015
_RIVAL = 0.4
_CLOSE, _MOST_CLOSE, _CLEARLY_LESS = 0.7, 3, 0.6
_STEP = 0.01  # keeps the ink's order where corners tie


@dataclass(frozen=True)
class Judgement:
    sight: Sight
    gallery: Gallery
    evidence: Floats
    by_print: dict[int, Verified]  # the frames whose evidence is mainly corners

    def found(self, frame: int, evidence: float) -> Found:
        sight, row, hit = self.sight, self.gallery.rows[frame], self.gallery.encodings[frame]
        if corners := self.by_print.get(frame):
            explain = partial(corners.explain, sight.encoding.grid, hit, sight.subject.region)
            return Found(row, to_score(evidence), "print", corners.box(hit), explain=explain)
        return Found(row, to_score(evidence), "view", explain=partial(explain_view, sight, hit))


def by_view_alone(sight: Sight, gallery: Gallery, alike: Likeness) -> Judgement:
    return Judgement(sight, gallery, expanded(alike, sight, gallery).evidence, {})


def verify_likeliest(
    sight: Sight, corners: Features, gallery: Gallery, alike: Likeness, suspects: Integers
) -> dict[int, Verified]:
    """Fit a warp to the few frames that promise most, of the index's `suspects` and the likest views."""
    likest = np.argsort(-alike.values)
    screened = np.union1d(suspects, likest[:_SCREENED_VIEWS])
    strongest = (gallery.encodings[frame].corners[:_SCREENED_CORNERS] for frame in screened)
    promise = np.array([len(distinctive_matches(theirs, corners.vectors)[0]) for theirs in strongest])
    count = _VERIFIED
    if sight.shows_print:  # every close rival is verified
        close = int((promise >= max(_PROMISING, promise.max() / 3)).sum())
        count = min(max(close, round(_MOST_VERIFIED * sight.page), count), _MOST_VERIFIED)
    # The two screens fail on different pages, so they take turns.
    in_turn = chain.from_iterable(zip_longest(screened[np.argsort(-promise)].tolist(), suspects.tolist()))
    chosen = {*[frame for frame in dict.fromkeys(in_turn) if frame is not None][:count], *likest[:2].tolist()}
    return verify_each(sight, corners, gallery, chosen)


def verify_each(
    sight: Sight, corners: Features, gallery: Gallery, chosen: Iterable[int]
) -> dict[int, Verified]:
    checked = {frame: verify(corners, sight.encoding.grid, gallery.encodings[frame]) for frame in chosen}
    return {frame: each for frame, each in checked.items() if each}


def _settle_close_call(sight: Sight, gallery: Gallery, rivals: dict[int, Verified], share: Floats) -> None:
    """Copies that differ by a word share nearly all their corners, so their ink decides the order."""
    close = [i for i, each in rivals.items() if share[i] >= _CLOSE and len(each.ours) >= _SURE_CORNERS]
    close = sorted(close, key=lambda i: -share[i])[:_MOST_CLOSE]
    if len(close) > 1:
        differences = ink_differences(sight.subject, [(gallery.rows[i].id, rivals[i].warp) for i in close])
        # On a creased page every candidate differs much, and then the corners' choice stands.
        if differences and _is_clear(differences[0], min(differences[1:])):
            share[np.array(close)[np.argsort(differences)]] = share[close] - _STEP * np.arange(len(close))


def _is_clear(first: float, rival: float) -> bool:
    return min(first, rival) < _CLEARLY_LESS * max(first, rival)


def judge(sight: Sight, gallery: Gallery, alike: Likeness, verified: dict[int, Verified]) -> Judgement:
    page, others = sight.page, gallery.records != sight.record
    agreeing, share = np.zeros(len(gallery), np.float32), np.ones(len(gallery), np.float32)
    agreeing[list(verified)] = [len(each.ours) for each in verified.values()]
    if rivals := {i: each for i, each in verified.items() if others[i]}:
        share[list(rivals)] = rare_share(list(rivals.values()))
        if sight.shows_print:
            _settle_close_call(sight, gallery, rivals, share)
    # Any print shares some corners with any other, so beside a strong match a weak one needs more.
    strongest = max((len(each.ours) for each in rivals.values()), default=0)
    strength = np.log2(1 + agreeing / np.clip(_RIVAL * strongest, _SURE_CORNERS, _SURE_BESIDE_A_RIVAL))
    to_the_bar = np.minimum(strength, 1) ** 2
    by_view = expanded(
        Likeness(alike.values + _CORNER_BONUS * to_the_bar, alike.bar), sight, gallery
    ).evidence
    # To patches one page looks like the next, so for a page they only break ties.
    by_view = (1 - page) * by_view + page * np.minimum(by_view / 4, 0.9)
    # A far wall has the same corners from many spots, so past the bar they count mainly for pages.
    beyond = np.maximum(strength[list(rivals)].max(initial=0) - 1, 0) * (_PAST_THE_BAR + page)
    by_print = to_the_bar + (strength >= 1) * np.where(
        others, share * beyond, np.maximum(strength - 1, beyond)
    )
    if not sight.shows_print:
        by_print += _TIE_BREAK * by_view * (strength >= 1)
    evidence = np.maximum(by_view, by_print)
    return Judgement(
        sight, gallery, evidence, {i: v for i, v in verified.items() if by_print[i] > by_view[i]}
    )
