"""Labels that the user teaches."""

from collections.abc import Iterable, Sequence

from memex.catalog.database import among
from memex.catalog.frames import rows_by_id
from memex.catalog.schema import labelled, labels
from memex.core import Core
from memex.errors import InputError, NotFoundError
from memex.labels import records
from memex.labels.inference import Inference, start_over
from memex.labels.records import FrameLabel, Label
from memex.progress import Progress, silent


class Labels:
    """`library.labels`. A `label` is a label's name or its id, and `frames` are ids of frames."""

    def __init__(self, core: Core) -> None:
        self._store = core.store
        self._inference = Inference(core.store)

    def teach(self, name: str, frames: Iterable[int], progress: Progress = silent) -> Label:
        """Make the frames examples of a label, new or not, and label the whole log."""
        name, ids = records.checked_name(name), set(frames)
        if not ids:
            raise InputError(f"Give at least one frame as an example of {name!r}.")
        with self._store.writing() as connection:
            if all(row.blank for row in rows_by_id(connection, sorted(ids))):
                raise InputError(f"These frames are blank, so they show nothing of {name!r}.")
            connection.execute(labels.insert().prefix_with("OR IGNORE"), {"name": name})
            records.add_examples(connection, records.find(connection, name), ids)
            start_over(connection)
        self.catch_up(progress)
        return self.get(name)

    def exclude(self, label: int | str, frames: Iterable[int], progress: Progress = silent) -> None:
        """Say that the frames are not of this label. Frames that are more like them leave it too.

        A label goes with its last example.
        """
        ids = set(frames)
        with self._store.writing() as connection:
            found = records.find(connection, label)
            rows_by_id(connection, sorted(ids))
            connection.execute(labelled.delete().where(among(labelled.c.frame, ids)).filter_by(label=found))
            records.set_refused(connection, found, ids.union(records.refused_of(connection, found)))
        self.catch_up(progress)
        self._inference.recheck(found)

    def rename(self, label: int | str, name: str, progress: Progress = silent) -> Label:
        """If another label has that name, it takes over this one's examples."""
        name = records.checked_name(name)
        with self._store.writing() as connection:
            found, other = records.find(connection, label), records.named(connection, name)
            if other is None or other == found:
                connection.execute(labels.update().filter_by(id=found), {"name": name})
            else:
                both = (found, other)
                refused = {frame for one in both for frame in records.refused_of(connection, one)}
                examples = {frame for one in both for frame in records.examples_of(connection, one)}
                records.set_refused(connection, other, refused)
                records.add_examples(connection, other, examples)
                records.remove(connection, found)
        self.catch_up(progress)
        return self.get(name)

    def remove(self, label: int | str, progress: Progress = silent) -> None:
        """Its frames stay in the library, and may go to other labels."""
        with self._store.writing() as connection:
            records.remove(connection, records.find(connection, label))
        self.catch_up(progress)

    def all(self) -> Sequence[Label]:
        with self._store.database.reading() as connection:
            return records.summaries(connection)

    def get(self, label: int | str) -> Label:
        with self._store.database.reading() as connection:
            found = records.summaries(connection, labels.c.id == records.find(connection, label))
        if not found:
            raise NotFoundError(f"The examples of the label {label!r} were forgotten.")
        return found[0]

    def of(self, frame: int) -> Sequence[FrameLabel]:
        """Empty for a frame that is none of the labels."""
        with self._store.database.reading() as connection:
            rows_by_id(connection, [frame])
            return records.of_frame(connection, frame)

    def catch_up(self, progress: Progress = silent) -> None:
        """Label the frames that came since the last call, or all of them if the examples have changed."""
        self._inference.catch_up(progress)
