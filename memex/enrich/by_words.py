"""Search among recognised words: for all that were typed, or for the rare ones of a question."""

import math
from collections import Counter

from sqlalchemy import Connection, bindparam, func, select, table

from memex.catalog.database import among
from memex.catalog.enrichment import readings
from memex.catalog.frames import passes
from memex.catalog.schema import frames
from memex.enrich.words import matching, quote, snippets, words_in
from memex.options import SearchOptions
from memex.search.found import Found
from memex.search.shortlist import CANDIDATES

# A word's list is read this far from its newest end, which keeps a query's cost flat.
_LONGEST_LIST = 1000
_MOST_WORDS, _TELLING_WORDS = 60, 12
_LEAST_SHORTLIST = 200
_ALL_WORDS, _IN_ORDER = 0.75, 0.9  # scores
_YOUNG_LIBRARY = 20  # readings that are assumed beside the real ones, so that a first page can be found
# To be sure takes this many rare words, and this share of all the words asked besides.
_SURE_WORDS, _SURE_SHARE = 1.2, 0.1

_NEWEST = select(readings.c.rowid).where(matching(bindparam("words"))).order_by(readings.c.rowid.desc())
_SIGHTINGS = select(func.count()).select_from(_NEWEST.limit(_LONGEST_LIST).subquery())


class WordSearch:
    def __init__(self, connection: Connection, options: SearchOptions) -> None:
        self._connection, self._size = connection, max(_LEAST_SHORTLIST, options.limit)
        self._newest = _NEWEST.limit(max(_LONGEST_LIST, self._size))
        if options.filter:
            kept = select(frames.c.id).where(
                frames.c.id == readings.c.rowid, passes(connection, options.filter)
            )
            self._newest = self._newest.where(kept.exists())

    def typed(self, text: str) -> list[Found]:
        """Frames with the phrase, then with all of its words, then with its rare ones."""
        scores, telling = self._by_rare_words(text)
        pieces = [quote(piece) for piece in dict.fromkeys(text.split()) if words_in(piece) or piece.isalnum()]
        if 0 < len(pieces) <= _MOST_WORDS:
            for expression, score in ((" ".join(pieces), _ALL_WORDS), (quote(text), _IN_ORDER)):
                scores |= dict.fromkeys(self._frames_with(expression), score)
            telling += pieces
        return self._found(scores, telling)

    def photographed(self, text: str) -> list[Found]:
        return self._found(*self._by_rare_words(text))

    def _frames_with(self, expression: str) -> list[int]:
        return list(self._connection.scalars(self._newest, {"words": expression}))

    def _by_rare_words(self, text: str) -> tuple[dict[int, float], list[str]]:
        """Scores below those of a literal match, and the words that earned them."""
        words = sorted(words_in(text), key=len, reverse=True)[:_MOST_WORDS]
        # FTS5's table of lengths has a row a reading, and is counted without reading them.
        total = self._connection.execute(
            select(func.count()).select_from(table("readings_docsize"))
        ).scalar_one()
        weights = {quote(word): self._weight(word, total + _YOUNG_LIBRARY) for word in words}
        sure = _SURE_WORDS + _SURE_SHARE * sum(weights.values())
        evidence: Counter[int] = Counter()
        telling: list[str] = []
        for word in sorted(weights, key=weights.__getitem__, reverse=True):
            if weights[word] and len(telling) < _TELLING_WORDS and (holders := self._frames_with(word)):
                evidence.update(dict.fromkeys(holders, weights[word]))
                telling.append(word)
        return {
            frame: _ALL_WORDS * shared / (shared + sure / 2) for frame, shared in evidence.items()
        }, telling

    def _weight(self, word: str, total: int) -> float:
        """1 for a long word that one page has, falling as the square of idf. Short words count for less."""
        pages = self._connection.execute(_SIGHTINGS, {"words": f"text : {quote(word)}"}).scalar_one()
        rarity = 0 if pages == _LONGEST_LIST else 1 - math.log(max(pages, 1)) / math.log(total)
        # They are the ones that carry grammar, and that a misreading produces by chance.
        length = 1 if max(word) >= "\u3040" else min(1, max(0, len(word) - 2) / 4)
        return rarity**2 * length

    def _found(self, scores: dict[int, float], words: list[str]) -> list[Found]:
        best = sorted(scores, key=lambda frame: (scores[frame], frame), reverse=True)[: self._size]
        if not best:
            return []
        lines = snippets(self._connection, " OR ".join(dict.fromkeys(words)), best)
        rows = self._connection.execute(CANDIDATES.where(among(frames.c.id, lines)))
        return [
            Found(row, scores[row.id], "words", box=lines[row.id][1], snippet=lines[row.id][0])
            for row in rows
        ]
