"""The part of `Library` that takes frames out, and keeps files out."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select

from memex.catalog import files as known
from memex.catalog import tombstones
from memex.catalog.database import among
from memex.catalog.frames import WHOLE_FRAMES, to_frame
from memex.catalog.paths import PathLike
from memex.catalog.schema import excludes, files, frames, recordings
from memex.core import Core
from memex.errors import InputError, NotFoundError
from memex.ingest.erasure import erase, require_whole_uploads
from memex.ingest.exclusions import Exclusions, read_patterns, tidy_pattern
from memex.ingest.scan import Scanner, existing_paths
from memex.ingest.survey import identify
from memex.keeping.missing import lost_recordings
from memex.keeping.selecting import chosen
from memex.labels.facade import Labels
from memex.options import Moment
from memex.results import Frame


@dataclass(frozen=True)
class Missing:
    frames: list[Frame]
    away: int  # how many more frames lie in folders that are empty or not there, as on an absent drive


class Forgetting:
    core: Core

    def forget(
        self,
        ids: Iterable[int] | int = (),
        *,
        after: Moment | None = None,
        before: Moment | None = None,
        dry_run: bool = False,
    ) -> int:
        """Erase frames, and keep their files from coming back. Returns how many went, or would go."""
        store = self.core.store
        with store.database.reading() as connection:
            found = connection.scalars(
                select(frames.c.id).where(chosen(connection, ids, after, before))
            ).all()
            if dry_run:
                require_whole_uploads(connection, store.paths, found)
                return len(found)
        return self._erase(found, for_good=True)

    def unforget(self, *photos: PathLike | bytes, everything: bool = False) -> int:
        """Let the next ingest take forgotten files again. Returns how many photos, videos and frames.

        The library no longer knows their names, so show it the files, their folders or their content.
        """
        if bool(photos) == everything:
            raise InputError("Either name the files or folders to let in again, or ask for all.")
        paths = existing_paths(photo for photo in photos if not isinstance(photo, bytes))
        listings = (listing for path in paths for listing in Scanner(Exclusions([]), []).walk(path))
        digests = {identify(folder / name)[0] for folder, stamps in listings for name in stamps}
        digests |= {identify(photo)[0] for photo in photos if isinstance(photo, bytes)}
        with self.core.store.writing() as connection:
            videos = connection.execute(
                select(recordings.c.id, recordings.c.digest).where(recordings.c.video)
            )
            with_gaps = [
                video.id
                for video in videos.all()
                if (everything or video.digest in digests) and tombstones.gaps(connection, video.digest)
            ]
            connection.execute(
                files.update().where(among(files.c.recording, with_gaps)), {"modified": known.UNREAD}
            )
            return tombstones.lift(connection, None if everything else digests)

    def missing(self, *, include_away: bool = False) -> Missing:
        """The frames whose files are gone. A file that moved counts until ingest has seen its new place."""
        store = self.core.store
        with store.database.connect() as connection:
            gone, away = lost_recordings(connection, store.paths)
            if include_away:
                gone, away = gone + away, []
            query = WHOLE_FRAMES.where(among(frames.c.recording, gone)).order_by(
                frames.c.instant, frames.c.id
            )
            return Missing(
                [to_frame(row, store.paths) for row in connection.execute(query)],
                connection.scalar(select(func.count()).where(among(frames.c.recording, away))) or 0,
            )

    def remove_missing(self, ids: Iterable[int] | None = None, *, include_away: bool = False) -> int:
        """Erase the missing frames, or those of `ids` that still are. Their files may come back."""
        lost = {frame.id for frame in self.missing(include_away=include_away).frames}
        return self._erase(sorted(lost if ids is None else lost & set(ids)), for_good=False)

    def _erase(self, ids: Sequence[int], *, for_good: bool) -> int:
        count = erase(self.core.writer, ids, for_good=for_good)
        Labels(self.core).catch_up()  # some may have been a label's examples
        return count

    def excludes(self) -> list[str]:
        with self.core.store.database.reading() as connection:
            return read_patterns(connection)

    def exclude(self, pattern: PathLike) -> list[int]:
        """Keep matching files out from now on. Returns the ids of the matching frames, which stay."""
        store, pattern = self.core.store, tidy_pattern(pattern)
        with store.writing() as connection:
            connection.execute(excludes.insert().prefix_with("OR IGNORE"), {"pattern": os.fsencode(pattern)})
        exclusions = Exclusions([pattern])
        with store.database.reading() as connection:
            inside = {
                row.recording
                for row in connection.execute(select(files).where(~known.ARE_UPLOADS))
                if row.recording and exclusions.match(os.fsdecode(known.joined(row)))
            }
            return list(connection.scalars(select(frames.c.id).where(among(frames.c.recording, inside))))

    def unexclude(self, pattern: PathLike) -> None:
        stored = os.fsencode(tidy_pattern(pattern))
        with self.core.store.writing() as connection:
            if not connection.execute(excludes.delete().filter_by(pattern=stored)).rowcount:
                raise NotFoundError(f"{os.fspath(pattern)!r} is not among the exclude patterns.")
