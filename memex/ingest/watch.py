"""Notices new files by polling, which also works on network shares and on drives that come and go."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from memex.ingest.scan import Listed
from memex.ingest.survey import Pending, survey
from memex.progress import silent
from memex.results import IngestReport, Skipped
from memex.storage.store import Store

# Each of the two kinds of look may take one part in this many of the time.
_IDLE_SHARE = 100
_LONGEST_PAUSE = 30.0


class Watcher:
    """A quick look lists only the folders whose names changed. A rarer full one finds edits in place."""

    def __init__(self, store: Store, roots: Sequence[Path]) -> None:
        self._store, self._roots = store, roots
        self._listed: Listed = {}
        self._seen_last: set[Pending] = set()
        self._reported: set[Skipped] = set()
        self._next_full_look = 0.0
        self.pause = 0.0  # how long to rest, at least, to stay cheap

    def look(self, report: IngestReport) -> list[Pending]:
        """The new and changed files that have stayed as they are since the last look."""
        started = time.monotonic()
        if is_full := started >= self._next_full_look:
            self._listed.clear()
        here = list(filter(os.path.exists, self._roots))
        found = survey(self._store, here, report, silent, listed=self._listed)
        whole = [file for file in found if file in self._seen_last]
        self._seen_last = set(found).difference(whole)
        for folder in {file.folder for file in self._seen_last}:
            self._listed.pop(folder, None)
        spent = time.monotonic() - started
        if is_full:
            self._next_full_look = started + _IDLE_SHARE * spent
        self.pause = 0.0 if is_full or found else min(_IDLE_SHARE * spent, _LONGEST_PAUSE)
        return whole

    def has_news(self, report: IngestReport) -> bool:
        """Leaves in `report` only the skipped files that were not told of before."""
        report.skipped = [skipped for skipped in report.skipped if skipped not in self._reported]
        self._reported.update(report.skipped)
        return any((report.added, report.moved, report.copies, report.updated, report.skipped))
