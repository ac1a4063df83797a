"""How long work tells its caller where it stands."""

from collections.abc import Callable

type Progress = Callable[[str, int, int | None], None]  # stage, done, total if known


def silent(stage: str, done: int, total: int | None) -> None:
    """The default: report to nobody."""
