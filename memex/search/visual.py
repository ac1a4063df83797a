"""Search by sight: decides which kinds of evidence a query needs, and gathers them.

Evidence is 1 where a match becomes confident. `docs/search.md` has the formulas and the reasons.
"""

import numpy as np

from memex.arrays import Floats, Integers
from memex.catalog.frames import FrameRow
from memex.catalog.occasions import one_per_occasion
from memex.core import Core
from memex.errors import InputError
from memex.index.kinds import CORNER, PATCH
from memex.options import SearchOptions
from memex.search.found import Findings, Found, to_score
from memex.search.gallery import Gallery, Retriever
from memex.search.probes import Probe, as_seen, closer_looks, shrunk
from memex.search.query import Query
from memex.search.regions import coverage, near_peak
from memex.search.second_look import evidence_of
from memex.search.sight import SMALL_SIDE, Sight
from memex.search.things import Sightings, find_thing, sift, signatures_of
from memex.search.usual import CHANGED, Usual, find_usual, is_routine
from memex.search.views import likeness
from memex.search.whole import Judgement, by_view_alone, judge, verify_likeliest
from memex.vision.features import Features
from memex.vision.grid import grid_shape

# The sizes of the shortlists, which do not grow with the library.
_VIEWS, _SIDEWAYS, _PRINTS, _THINGS, _MOST_COMPARED = 100, 20, 24, 300, 1000
_RARE_GAIN = 0.12  # from which a sighting in a familiar view is confident
_STANDS_OUT = 0.27  # a little under what is reported as a change, since looking costs only time
_LEAST_POSE, _CROWD = 0.2, 10
_ELSEWHERE = 0.75
_QUICK = 0.25  # of the index's budget, for a first look
_OFTEN = 3  # occasions
_NEARLY_SURE = 0.75
_SMALL_REGION = 0.2


def find_by_sight(core: Core, query: Query, options: SearchOptions) -> Findings:
    if query.subject is None:
        raise InputError("This search needs an image.")
    sight = Sight(query.subject, is_page=options.mode == "page")
    if sight.blank:
        return Findings(note="The picture is blank: too dark, too blurred or too plain to search for.")
    with core.store.database.reading() as connection:
        retriever = Retriever(core, connection, options.filter)
        if not retriever.load(retriever.lister.any(1)):
            return Findings(
                note="No frame passes the filters." if options.filter else "Nothing to search yet."
            )
        return Findings(_Search(core, sight, retriever, options).run())


class _Search:
    def __init__(self, core: Core, sight: Sight, retriever: Retriever, options: SearchOptions) -> None:
        self._core, self._sight, self._retriever, self._options = core, sight, retriever, options
        self._mode = options.mode
        self._found: dict[int, Found] = {}

    def run(self) -> list[Found]:
        ranked = self._retriever.rank(PATCH, self._sight.encoding.patches, _QUICK)
        rows = self._retriever.views(ranked, _VIEWS)
        usual = self._usual(
            self._retriever.unfiltered_views(ranked, _VIEWS) if self._options.filter else rows
        )
        rows = self._widened(rows, ranked)
        if usual and (rare := self._rare_probes(usual)):
            suspects = self._suspects(rare, rows)
            seen = find_thing(rare, suspects, self._sight.record)
            self._weigh_rare(seen, self._judge(rows + suspects.rows, usual))
        else:
            whole = self._judge(rows, usual)
            self._keep(whole, whole.evidence.tolist())
            if self._may_be_a_thing(whole, usual):
                self._weigh_thing(whole)
        self._fill(ranked)
        return list(self._found.values())

    def _widened(self, rows: list[FrameRow], ranked: Integers) -> list[FrameRow]:
        lister, options = self._retriever.lister, self._options
        wanted = min(_MOST_COMPARED, options.limit * (1 if options.all_frames else 4))
        if self._sight.record:
            rows = rows + lister.best(np.array([self._sight.record]), 1)
        if wanted > _VIEWS:
            rows = rows + self._retriever.views(ranked, wanted)
        size = max(wanted, _VIEWS)
        return rows + lister.any(size) if len({row[0] for row in rows}) < size else rows

    def _usual(self, rows: list[FrameRow]) -> Usual | None:
        if self._sight.subject.region:
            return None
        gallery = self._retriever.load(rows)
        return find_usual(self._sight, gallery) if is_routine(self._sight, gallery) else None

    def _rare_probes(self, usual: Usual) -> list[Probe]:
        if (
            self._mode not in ("auto", "object")
            or usual.surprise.max() < _STANDS_OUT
            or self._sight.page == 1
        ):
            return []
        encoding = self._sight.encoding
        weights = near_peak(usual.surprise**3, encoding.grid, reach=2.5)
        return [as_seen(encoding, weights), *closer_looks(self._core.encoder(), self._sight.small, weights)]

    def _suspects(self, probes: list[Probe], rows: list[FrameRow]) -> Gallery:
        """The probes fetch their own candidates: the view's shortlist may hold none with the thing."""
        fetched = self._retriever.things(signatures_of(probes), _THINGS, 1 if probes[0].alone else _QUICK)
        return sift(probes, self._retriever.load(fetched + rows), self._retriever)

    def _judge(self, rows: list[FrameRow], usual: Usual | None) -> Judgement:
        """Each step is taken only if the ones before it leave a doubt."""
        sight, retriever = self._sight, self._retriever
        gallery = retriever.load(rows)
        passing = usual.surprise > CHANGED / 2 if usual and self._mode == "place" else None
        alike = likeness(sight, gallery, False, passing, routine=usual is not None)
        is_familiar = usual is not None or self._seen_often(gallery, alike.evidence)
        if is_familiar and not (sight.page > 0 if usual else sight.shows_print):
            return by_view_alone(sight, gallery, alike)
        turned = not is_familiar and sight.page < 1
        if not is_familiar:
            rows = rows + retriever.views(retriever.rank(PATCH, sight.encoding.patches), _VIEWS // 2)
        for pose in sight.turned if turned else ():
            rows = rows + retriever.fetch(PATCH, pose.patches, _SIDEWAYS, _QUICK)

        def by_corners(corners: Features) -> Judgement:
            prints = retriever.fetch(CORNER, corners.vectors, round(_PRINTS * (1 + sight.page)))
            gallery = retriever.load(rows + prints)
            alike = likeness(sight, gallery, turned, passing, routine=usual is not None)
            suspects = gallery.positions(retriever.load(prints))
            return judge(sight, gallery, alike, verify_likeliest(sight, corners, gallery, alike, suspects))

        whole = by_corners(sight.corners)
        if self._best_other(whole) >= _NEARLY_SURE or sight.subject.region:
            return whole
        closer = by_corners(sight.middle_corners)
        return closer if self._best_other(closer) > self._best_other(whole) else whole

    def _best_other(self, whole: Judgement) -> float:
        return float(whole.evidence[whole.gallery.records != self._sight.record].max(initial=0))

    def _seen_often(self, gallery: Gallery, evidence: Floats) -> bool:
        confident = np.flatnonzero((evidence >= 1) & (gallery.records != self._sight.record))
        instants = (gallery.instants[frame] for frame in confident)
        return len(one_per_occasion(instants, _OFTEN, besides=self._sight.instant)) == _OFTEN

    def _keep(self, whole: Judgement, evidence: list[float]) -> None:
        for frame, (row, value) in enumerate(zip(whole.gallery.rows, evidence, strict=True)):
            self._found[row[0]] = whole.found(frame, value)

    def _weigh_rare(self, seen: Sightings, whole: Judgement) -> None:
        """Among frames of the same view, the small difference decides."""
        frames = whole.gallery.positions(seen.gallery)
        gains = seen.gains / _RARE_GAIN
        # Pose buries a doubtful sighting only in a crowd. A few look-alikes are better ranked by the view.
        pose = max(_LEAST_POSE, _CROWD / max(_CROWD, int(np.count_nonzero(whole.evidence >= 1))))
        evidence = np.minimum(whole.evidence, 1 + pose * (whole.evidence - 1).clip(0, 1))
        if self._mode == "object":
            evidence *= 0.02
            evidence[frames] += gains * np.where(whole.evidence[frames] >= 1, 1, _ELSEWHERE)
        else:
            view = evidence[frames]
            evidence[frames] = np.where(view >= 1, view + gains, np.maximum(view, _ELSEWHERE * gains))
        self._keep(whole, evidence.tolist())
        for number in np.flatnonzero(gains >= (0.5 if self._mode == "object" else 1)).tolist():
            self._found[seen.gallery.rows[number][0]] = seen.found(number, evidence[frames[number]])

    def _may_be_a_thing(self, whole: Judgement, usual: Usual | None) -> bool:
        """What has been seen whole on several occasions is a view, and no close-up of something small."""
        if self._mode != "auto":
            return self._mode == "object"
        is_view = usual is not None or self._seen_often(whole.gallery, whole.evidence)
        return self._sight.subject.region is not None or not (is_view or self._sight.middle_is_blank)

    def _weigh_thing(self, whole: Judgement) -> None:
        sight, encoder, region = self._sight, self._core.encoder(), self._sight.subject.region
        probes = shrunk(encoder, sight.small, region)
        if region and (region.right - region.left) * (region.bottom - region.top) < _SMALL_REGION:
            picture = sight.subject.picture(SMALL_SIDE)
            probes += closer_looks(encoder, picture, coverage(region, grid_shape(*picture.shape[:2])))
        seen = find_thing(probes, self._suspects(probes, whole.gallery.rows), sight.record)
        evidence = evidence_of(seen, sight)
        if self._mode == "auto" and not region:
            # Any picture is a little like some corner of some frame, so doubt counts for much.
            evidence = np.minimum(evidence, evidence**3)
        for number, (row, value) in enumerate(zip(seen.gallery.rows, evidence.tolist(), strict=True)):
            if row[0] not in self._found or to_score(value) > self._found[row[0]].score:
                self._found[row[0]] = seen.found(number, value)

    def _fill(self, ranked: Integers) -> None:
        """Past the frames that were compared, a long ranking follows the index."""
        lister, limit = self._retriever.lister, self._options.limit
        if self._options.all_frames and limit > _MOST_COMPARED:
            floor = min(found.score for found in self._found.values())
            for rank, row in enumerate(lister.best(ranked, limit) + lister.any(limit), 2):
                self._found.setdefault(row[0], Found(row, floor / rank, "view"))
