"""A visual memory for life-logs. Names load on first use, so that importing the package costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memex.classifiers.api import classify, train
    from memex.errors import InputError, MemexError
    from memex.library import Library

__all__ = ["InputError", "Library", "MemexError", "classify", "train"]

_HOMES = {
    "InputError": "memex.errors",
    "Library": "memex.library",
    "MemexError": "memex.errors",
    "classify": "memex.classifiers.api",
    "train": "memex.classifiers.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'memex' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
