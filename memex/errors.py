"""Failures whose message is written for the user and names the cause."""


class MemexError(Exception):
    """Something went wrong that the user can act on."""


class InputError(MemexError, ValueError):
    """A mistake in a call or in what was passed to it."""


class UnreadableMediaError(InputError):
    """A file that is no picture, is damaged, or is past a stated limit."""


class NotFoundError(InputError):
    """An id or a name that the library does not hold."""


class ModelError(MemexError):
    """A model is missing, or is not the one that the library was made with."""


class LibraryError(MemexError):
    """A library cannot be opened or written."""


class LibraryBusyError(LibraryError):
    """Another process is writing to the library."""
