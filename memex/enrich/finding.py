"""Sends a query to the kinds of evidence that can answer it."""

from memex.core import Core
from memex.options import SearchOptions
from memex.search.found import Findings
from memex.search.query import Query
from memex.search.visual import find_by_sight


def find(core: Core, query: Query, options: SearchOptions) -> Findings:
    return find_by_sight(core, query, options)
