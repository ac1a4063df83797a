"""The part of `Library` that keeps a collection: forgetting, checking, backing up, correcting."""

from memex.core import Core
from memex.keeping.reindex import reindex
from memex.progress import Progress, silent


class Keeping:
    """`Library` inherits these methods and properties."""

    core: Core

    def reindex(self, progress: Progress = silent) -> int:
        """Relearn the vocabularies and rebuild the index, opening no original. Returns the frames."""
        return reindex(self.core.index, progress)
