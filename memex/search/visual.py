"""Search by sight: decides which kinds of evidence a query needs, and puts them on one scale.

Evidence is 1 where a match becomes confident. `docs/search.md` has the formulas and the reasons.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from memex.arrays import Floats, Integers
from memex.catalog.frames import FrameRow
from memex.catalog.occasions import one_per_occasion
from memex.core import Core
from memex.errors import InputError
from memex.index.kinds import CORNER, PATCH
from memex.options import SearchOptions
from memex.search import probes as make
from memex.search.found import Findings, Found, to_score
from memex.search.gallery import Gallery, Retriever
from memex.search.geometry import rare_share, verify
from memex.search.probes import Probe
from memex.search.query import Query
from memex.search.regions import coverage, near_peak
from memex.search.sight import Sight
from memex.search.things import Sightings, find_thing, signatures_of
from memex.search.usual import CHANGED, Usual, find_usual
from memex.search.views import Likeness, expanded, explain_view, likeness
from memex.vision.grid import grid_shape
from memex.vision.matching import best_matches

# The sizes of the shortlists, which do not grow with the library.
_VIEWS, _SIDEWAYS, _PRINTS, _THINGS = 100, 20, 10, 300
_VERIFIED_VIEWS = 8
_MOST_RANKED = 1000
_WITNESSES_FOR_ROUTINE = 5
_WORTH_A_LOOK = 0.9 * CHANGED
_RARE_GAIN, _THING_GAIN = 0.12, 0.12
_PAGE_FROM, _PAGE_AT = 30, 80  # printed cells
_SURE_CORNERS = 20
_CORNER_BONUS = 0.015


def find_by_sight(core: Core, query: Query, options: SearchOptions) -> Findings:
    if query.subject is None:
        raise InputError("This search needs an image.")
    sight = Sight(query.subject)
    if sight.blank:
        return Findings(note="The picture is blank: too dark, too blurred or too plain to search for.")
    with core.store.database.reading() as connection:
        retriever = Retriever(core, connection, options.filter)
        if not retriever.lister.any(1):
            return Findings(
                note="No frame passes the filters." if options.filter else "The library is empty."
            )
        return Findings(_Search(core, sight, retriever, options).run())


class _Search:
    def __init__(self, core: Core, sight: Sight, retriever: Retriever, options: SearchOptions) -> None:
        self._core, self._sight, self._retriever, self._options = core, sight, retriever, options
        self._mode = options.mode
        self._found: dict[int, Found] = {}
        self._wanted = min(_MOST_RANKED, options.limit * (1 if options.all_frames else 4))
        printed = int(sight.encoding.printed.sum())
        self._page = float(np.clip((printed - _PAGE_FROM) / (_PAGE_AT - _PAGE_FROM), 0, 1))
        if self._mode == "page":
            self._page = 1.0

    def run(self) -> list[Found]:
        sight, retriever = self._sight, self._retriever
        ranked = retriever.rank(PATCH, sight.encoding.patches)
        rows = retriever.views(ranked, _VIEWS)
        if sight.record:
            rows += retriever.lister.best(np.array([sight.record]), 1)
        usual = self._usual(retriever.unfiltered_views(ranked, _VIEWS) if self._options.filter else rows)
        if self._wanted > _VIEWS:
            rows += retriever.views(ranked, self._wanted)
        if len(rows) < max(self._wanted, _VIEWS):
            rows += retriever.lister.any(max(self._wanted, _VIEWS))
        rare = self._rare_probes(usual) if usual and self._mode in ("auto", "object") else []
        if rare:
            rows += retriever.fetch(PATCH, signatures_of(rare), _THINGS)
        gallery, evidence = self._judge_whole(rows, usual)
        if rare:
            self._add_rare(self._look_for(rare, gallery), gallery, evidence)
        elif self._mode == "object" or (
            self._mode == "auto" and self._may_be_a_thing(usual, gallery, evidence)
        ):
            self._add_things(gallery, seen_whole=bool((evidence[gallery.records != sight.record] >= 1).any()))
        self._fill(ranked)
        return list(self._found.values())

    def _usual(self, rows: list[FrameRow]) -> Usual | None:
        if self._sight.subject.region:
            return None
        gallery = self._retriever.load(rows)
        matched = best_matches(gallery.patches, self._sight.encoding.patches)
        return find_usual(self._sight, gallery, matched, _WITNESSES_FOR_ROUTINE)

    def _rare_probes(self, usual: Usual) -> list[Probe]:
        if usual.surprise.max() < _WORTH_A_LOOK or self._page == 1:
            return []
        encoding = self._sight.encoding
        weights = near_peak(usual.surprise**2, encoding.grid, reach=2.5)
        return [
            make.as_seen(encoding, weights),
            *make.closer_looks(self._core.encoder(), self._sight.small, weights),
        ]

    def _judge_whole(self, rows: list[FrameRow], usual: Usual | None) -> tuple[Gallery, Floats]:
        """Patches and corners of the whole query. A routine view needs neither turning nor corners."""
        sight, retriever = self._sight, self._retriever
        turned = [] if usual or self._page == 1 else sight.turned
        for pose in turned:
            rows = rows + retriever.fetch(PATCH, pose.patches, _SIDEWAYS, share=0.25)
        uses_corners = usual is None or self._page > 0
        prints = (
            retriever.fetch(CORNER, sight.corners.vectors, _PRINTS + round(_PRINTS * self._page))
            if uses_corners
            else []
        )
        gallery = retriever.load(prints + rows)
        if not len(gallery):
            return gallery, np.zeros(0, np.float32)
        passing = usual.surprise > CHANGED / 2 if usual and self._mode == "place" else None
        alike = likeness(
            sight, gallery, best_matches(gallery.patches, sight.encoding.patches), turned, passing
        )
        suspects = {*np.flatnonzero(np.isin(gallery.records, [row.record for row in prints])).tolist()}
        suspects |= {*np.argsort(-alike.values)[: _VERIFIED_VIEWS * uses_corners].tolist()}
        checked = {
            i: verify(sight.corners, sight.encoding.grid, gallery.encodings[i]) for i in sorted(suspects)
        }
        verified = {i: each for i, each in checked.items() if each}
        agreeing, share = np.zeros((2, len(gallery)), np.float32)
        if verified:
            agreeing[list(verified)] = [len(each.ours) for each in verified.values()]
            rivals = {i: each for i, each in verified.items() if gallery.records[i] != sight.record}
            share[list(verified)] = 1
            if rivals:
                share[list(rivals)] = rare_share(list(rivals.values()), len(sight.corners.vectors))
        strength = np.log1p(agreeing / _SURE_CORNERS) / np.log(2)
        alike = Likeness(alike.values + _CORNER_BONUS * strength, alike.bar)
        by_view = (alike if usual else expanded(alike, sight, gallery)).evidence
        # To patches one page looks like the next, so for a page they only break ties.
        by_print = np.minimum(strength, 1) + np.maximum(strength - 1, 0) * share * (0.02 + self._page)
        by_view = by_view * (1 - self._page) + self._page * np.minimum(by_view / 4, 0.9)
        evidence = np.maximum(by_view, by_print) + 0.05 * np.minimum(by_view, by_print)
        for i, (row, hit) in enumerate(zip(gallery.rows, gallery.encodings, strict=True)):
            if i in verified and by_print[i] > by_view[i]:
                explain = partial(
                    verified[i].explain, sight.corners, sight.encoding.grid, hit, sight.subject.region
                )
                self._found[row[0]] = Found(
                    row, to_score(evidence[i]), "print", verified[i].box(hit), explain=explain
                )
            else:
                self._found[row[0]] = Found(
                    row, to_score(evidence[i]), "view", explain=partial(explain_view, sight, hit)
                )
        return gallery, evidence

    def _may_be_a_thing(self, usual: Usual | None, gallery: Gallery, evidence: Floats) -> bool:
        """What has been seen whole on several occasions is a view, and not a close-up of something small."""
        if self._sight.subject.region:
            return True
        confident = (
            gallery.instants[i]
            for i in np.flatnonzero((evidence >= 1) & (gallery.records != self._sight.record))
        )
        return usual is None and len(one_per_occasion(confident, 3, besides=self._sight.instant)) < 3

    def _look_for(self, probes: list[Probe], gallery: Gallery) -> Sightings:
        return find_thing(probes, gallery, 0, self._sight.record)

    def _add_rare(self, sightings: Sightings, gallery: Gallery, evidence: Floats) -> None:
        """Among frames of the same view, the small difference decides."""
        level = np.minimum(evidence, 1 + 0.02 * evidence) * (1 if self._mode == "auto" else 0.02)
        by_view = dict(zip((row[0] for row in gallery.rows), level.tolist(), strict=True))
        for frame, value in by_view.items():
            self._found[frame] = replace(self._found[frame], score=to_score(value))
        for i, (row, gain) in enumerate(
            zip(sightings.gallery.rows, sightings.gains / _RARE_GAIN, strict=True)
        ):
            value = by_view[row[0]] + gain if by_view[row[0]] >= 1 else max(by_view[row[0]], gain * 0.75)
            if gain >= 1 or self._mode == "object":
                self._add_sighting(sightings, i, value)
            else:
                self._found[row[0]] = replace(self._found[row[0]], score=to_score(value))

    def _add_things(self, gallery: Gallery, seen_whole: bool) -> None:
        sight, encoder, region = self._sight, self._core.encoder(), self._sight.subject.region
        probes = make.shrunk(encoder, sight.small, region)
        if region and (region.right - region.left) * (region.bottom - region.top) < 0.2:
            whole = sight.subject.picture(400)
            probes += make.closer_looks(encoder, whole, coverage(region, grid_shape(*whole.shape[:2])))
        rows = self._retriever.fetch(PATCH, signatures_of(probes), _THINGS)
        sightings = self._look_for(probes, self._retriever.load(rows + gallery.rows))
        for i, (row, gain) in enumerate(
            zip(sightings.gallery.rows, sightings.gains / _THING_GAIN, strict=True)
        ):
            value = gain / 2 if seen_whole and gain < 1 else gain
            if row[0] not in self._found or to_score(value) > self._found[row[0]].score:
                self._add_sighting(sightings, i, value)

    def _add_sighting(self, sightings: Sightings, frame: int, evidence: float) -> None:
        row = sightings.gallery.rows[frame]
        self._found[row[0]] = Found(
            row, to_score(evidence), "object", sightings.box(frame), explain=partial(sightings.explain, frame)
        )

    def _fill(self, ranked: Integers) -> None:
        """Past the frames that were compared, a long ranking follows the index."""
        if self._options.all_frames and self._options.limit > max(len(self._found), _MOST_RANKED):
            lister, limit = self._retriever.lister, self._options.limit
            for row in lister.best(ranked, limit) + lister.any(limit):
                self._found.setdefault(row[0], Found(row, 0.0, "view"))
