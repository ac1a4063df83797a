"""What is unusual in a frame."""

from memex.core import Core
from memex.results import Changes
from memex.search.query import Subject


def changes_in(core: Core, subject: Subject) -> Changes:
    raise NotImplementedError
