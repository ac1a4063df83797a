"""Labels that the user teaches."""

from memex.core import Core


class Labels:
    def __init__(self, core: Core) -> None:
        self._core = core

    def catch_up(self) -> None:
        """Label the frames that came since the last call."""
