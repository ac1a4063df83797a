"""The part of `Library` that corrects times."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from memex.catalog.paths import PathLike, absolute
from memex.core import Core
from memex.errors import InputError
from memex.keeping import corrections
from memex.keeping.corrections import CORRECTABLE, Correction
from memex.keeping.importing import changes_from
from memex.keeping.selecting import chosen
from memex.media.capture import parse_zone
from memex.media.time_table import read_time_table
from memex.media.typed_dates import parse_duration
from memex.options import Moment


@dataclass(frozen=True)
class Imported(Correction):
    unmatched: list[str]  # paths in the table that are no file of the library


class Correcting:
    core: Core

    def correct_times(
        self,
        ids: Iterable[int] | int = (),
        *,
        after: Moment | None = None,
        before: Moment | None = None,
        folder: PathLike | None = None,
        shift: timedelta | str | None = None,
        timezone: str | None = None,
        clock_zone: str | None = None,
        dry_run: bool = False,
    ) -> Correction:
        """Mend a camera's clock, for the frames that have a time.

        `shift` is added to it. `clock_zone` is the zone that it was set to, in place of any that is recorded.
        `timezone` is where the photos were taken: a time in a known zone is converted to it.
        """
        delta = parse_duration(shift) if isinstance(shift, str) else shift or timedelta()
        clock, zone = (None if name is None else parse_zone(name) for name in (clock_zone, timezone))
        if not (delta or clock or zone):
            raise InputError("Say what was wrong: give a shift, a time zone or the clock's zone.")
        steps = (
            delta and f"shift by {'-' if delta.days < 0 else '+'}{abs(delta)}",
            clock and f"clock set to {clock}",
            zone and f"taken in {zone}",
        )
        description = ", ".join(str(step) for step in steps if step)
        with self.core.store.writing() as connection:
            rows = connection.execute(CORRECTABLE.where(chosen(connection, ids, after, before, folder)))
            changes = {row: corrections.reclocked(row, delta, clock, zone) for row in rows}
            return corrections.apply(connection, description, changes, dry_run)

    def import_times(
        self,
        table: PathLike | bytes,
        *,
        timezone: str | None = None,
        day_first: bool | None = None,
        dry_run: bool = False,
    ) -> Imported:
        """Give files the times, positions and notes in a CSV, which is a path or a file's content."""
        store, folder = self.core.store, None
        if not isinstance(table, bytes):
            path = absolute(table)
            try:
                table, folder = path.read_bytes(), path.parent
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        rows = read_time_table(table, timezone=timezone, day_first=day_first)
        with store.writing() as connection:
            changes, unmatched = changes_from(connection, store.paths, rows, folder)
            if unmatched and not changes:
                raise InputError(f"The library has none of the table's files, such as {unmatched[0]}.")
            # Not by the table's name, which could outlive a forgotten frame that it is called after.
            done = corrections.apply(connection, "imported table", changes, dry_run)
        return Imported(done.id, done.description, done.frames, unmatched)

    def corrections(self) -> list[Correction]:
        """Those that can be undone, oldest first."""
        with self.core.store.database.reading() as connection:
            return corrections.listed(connection)

    def undo_correction(self, correction_id: int | None = None) -> Correction:
        """Undo a correction or an import; the latest, if none is named."""
        with self.core.store.writing() as connection:
            return corrections.undo(connection, correction_id)
