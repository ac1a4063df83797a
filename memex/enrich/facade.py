"""The part of `Library` that enrichment adds."""

from memex.core import Core


class Enrichment:
    """`Library` inherits these methods and properties."""

    core: Core
