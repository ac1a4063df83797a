"""Sends a query to the kinds of evidence that can answer it."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from memex.catalog.enrichment import Stage
from memex.catalog.times import UNDATED
from memex.core import Core
from memex.enrich import ocr
from memex.enrich.by_description import find_by_description
from memex.enrich.by_face import QueryFace, find_by_face
from memex.enrich.by_words import WordSearch
from memex.enrich.combining import both, either
from memex.enrich.coverage import enabled_stages, shortfall
from memex.enrich.experts import Experts
from memex.enrich.words import text_of
from memex.errors import InputError, ModelError
from memex.options import Filter, SearchOptions
from memex.search.found import CONFIDENT, Findings, Found
from memex.search.query import Query, Subject
from memex.search.visual import find_by_sight
from memex.vision.appearance import printed_cells
from memex.vision.grid import grid_shape

_MOST_PERIODS = 200
_SECOND_LOOK = 100
_LEAST_PRINT = 4  # cells of the grid, before `auto` spends time on reading a query
_MOST_LINES = 12
_TELLING = 0.3  # the score of about one rare word


def find(core: Core, query: Query, options: SearchOptions) -> Findings:
    search = _Search(core)
    if query.following or (query.following_text or "").strip():
        periods = search.periods_after(query, options.filter)
        if not periods:
            return search.findings([], "What should come first has no confident match with a time.")
        options = replace(options, filter=replace(options.filter, periods=periods))
    return search.findings(search.answer(query, options))


class _Search:
    def __init__(self, core: Core) -> None:
        self._core = core
        with core.store.database.reading() as connection:
            self._enabled = enabled_stages(connection)
        self._drawn_on: list[Stage] = []
        self._notes: list[str | None] = []

    def findings(self, found: list[Found], note: str | None = None) -> Findings:
        if self._drawn_on:
            with self._core.store.database.reading() as connection:
                self._notes.append(shortfall(connection, self._drawn_on))
        return Findings(found, " ".join(dict.fromkeys(filter(None, [note, *self._notes]))) or None)

    def answer(self, query: Query, options: SearchOptions) -> list[Found]:
        text = (query.text or "").strip()
        if (subject := query.subject) is None:
            if options.mode == "person":
                raise InputError("The person mode needs a picture. For a name, use the person filter.")
            return self._by_text(text, options, [])
        if not text:
            return self._by_picture(subject, options)
        wider = replace(options, limit=max(options.limit, _SECOND_LOOK))
        seen = self._by_picture(subject, wider)
        told = self._by_text(text, wider, seen)
        # Of a view with thousands of frames, sight returns a few, and maybe not those that the text picks.
        known = {found.row.id for found in seen}
        unseen = sorted((f for f in told if f.row.id not in known), key=lambda f: -f.score)[:_SECOND_LOOK]
        if seen and unseen:
            moments = tuple({(found.row.instant, found.row.instant) for found in unseen})
            again = self._by_picture(subject, replace(wider, filter=replace(wider.filter, periods=moments)))
            seen += [found for found in again if found.row.id not in known]
        return both(seen, told)

    def periods_after(self, query: Query, wanted: Filter) -> tuple[tuple[int, int], ...]:
        """The spans of time that follow the newest sightings of what should come first."""
        if query.within <= timedelta(0):
            raise InputError(f"`within` must be a length of time above zero, not {query.within}.")
        after = None
        with suppress(OverflowError):
            after = wanted.after and wanted.after - query.within
        options = SearchOptions(limit=_MOST_PERIODS, filter=Filter(after=after, before=wanted.before))
        first = self.answer(Query(query.following, query.following_text), options)
        instants = {found.row.instant for found in first if found.score >= CONFIDENT}
        if query.following and query.following.frame and not query.following_text:
            instants.add(query.following.frame.instant)
        length = min(query.within // timedelta(microseconds=1), UNDATED // 2)
        periods: list[tuple[int, int]] = []
        for instant in sorted(instants - {UNDATED}):
            start = periods.pop()[0] if periods and instant <= periods[-1][1] else instant + 1
            periods.append((start, instant + length))
        return tuple(periods[-_MOST_PERIODS:])

    def _by_text(self, text: str, options: SearchOptions, seen: list[Found]) -> list[Found]:
        stages: list[Stage] = [stage for stage in self._enabled if stage != "people"]
        self._drawn_on += stages or ["text", "ocr"]
        described = find_by_description(self._core, text, options, (found.row.id for found in seen))
        with self._core.store.database.reading() as connection:
            return either(described, WordSearch(connection, options).typed(text))

    def _by_picture(self, subject: Subject, options: SearchOptions) -> list[Found]:
        if (found := self._by_face(subject, options)) is not None:
            return found
        findings = find_by_sight(self._core, Query(subject), options)
        self._notes.append(findings.note)
        read = self._by_reading(subject, options)
        if not any(found.score >= _TELLING for found in read):
            return findings.found
        # To the eye any page is a look-alike of any other, so those give way to shared words.
        return either(
            (f if f.score >= CONFIDENT else replace(f, score=f.score / 2) for f in findings.found), read
        )

    def _by_face(self, subject: Subject, options: SearchOptions) -> list[Found] | None:
        """None if this is not a question about a face."""
        if options.mode == "person":
            if "people" not in self._enabled:
                raise InputError("People is off. Turn it on with `memex enrich --people`.")
            asked = QueryFace(self._core, subject)
            if not (face := asked.likeliest()):
                self._notes.append(f"No face was found in the {'region' if subject.region else 'picture'}.")
                return []
        elif options.mode == "auto" and "people" in self._enabled:
            try:
                asked = QueryFace(self._core, subject)
            except ModelError as error:
                self._notes.append(f"Faces were not searched. {error}")
                return None
            if not (face := asked.filling()):
                return None
        else:
            return None
        self._drawn_on.append("people")
        return find_by_face(self._core, asked, face, options)

    def _by_reading(self, subject: Subject, options: SearchOptions) -> list[Found]:
        if "ocr" not in self._enabled or options.mode not in ("auto", "page"):
            return []
        text = None
        if subject.frame and not subject.region:
            with self._core.store.database.reading() as connection:
                text = text_of(connection, subject.frame.id)
        if text is None and (options.mode == "page" or _shows_print(subject)):
            try:
                reader = Experts.of(self._core).reader
            except ModelError as error:
                self._notes.append(f"The picture's words were not searched. {error}")
                return []
            pixels = subject.pixels if subject.region else subject.picture(ocr.LONGEST_SIDE)
            text = "\n".join(line.text for line in reader.skim(pixels, _MOST_LINES))
        if not text:
            return []
        self._drawn_on.append("ocr")
        with self._core.store.database.reading() as connection:
            return WordSearch(connection, options).photographed(text)


def _shows_print(subject: Subject) -> bool:
    return bool(printed_cells(subject.pixels, grid_shape(*subject.pixels.shape[:2])).sum() >= _LEAST_PRINT)
