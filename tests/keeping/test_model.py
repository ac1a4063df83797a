"""Any order of changes to a collection leaves the library as a plain model says."""

import shutil
import tempfile
from itertools import count
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memex import Library
from memex.index.kinds import PATCH
from memex.vision.encoding import Encoding
from tests.ingest.photos import paths_by_id, scene, touch
from tests.keeping.test_forget import rows
from tests.scenes import save

has_frames = precondition(lambda self: self.frames)


class Collection(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.photos = self.folder / "photos"
        self.photos.mkdir()
        self.library = Library(self.folder / "library")
        self.frames = {}  # id: (path, thumbnail)
        self.forgotten = []
        self.ids, self.scenes, self.names = count(1), count(), count()

    def teardown(self):
        try:
            assert self.library.check().problems == []
        finally:
            self.library.close()
            shutil.rmtree(self.folder)

    def new_path(self):
        folder = self.photos / "abc"[(number := next(self.names)) % 3]
        folder.mkdir(exist_ok=True)
        return folder / f"photo-{number}.jpg"

    def choose(self, data):
        frame = data.draw(st.sampled_from(sorted(self.frames)))
        return frame, self.frames[frame][0]

    def draw_on(self, path):
        save(scene(next(self.scenes)), path.parent, name=path.name)
        touch(path)
        self.library.ingest(self.photos)

    @rule()
    def add(self):
        self.draw_on(path := self.new_path())
        frame = next(self.ids)
        self.frames[frame] = path, self.library.thumbnail(frame)

    @has_frames
    @rule(data=st.data())
    def move(self, data):
        frame, path = self.choose(data)
        self.frames[frame] = path.rename(self.new_path()), self.frames[frame][1]
        assert self.library.ingest(self.photos).moved == 1

    @has_frames
    @rule(data=st.data())
    def edit(self, data):
        frame, path = self.choose(data)
        self.draw_on(path)
        assert self.library.thumbnail(frame) != self.frames[frame][1]
        self.frames[frame] = path, self.library.thumbnail(frame)

    @has_frames
    @rule(data=st.data())
    def forget(self, data):
        frame, _ = self.choose(data)
        assert self.library.forget([frame]) == 1
        self.forgotten.append(self.frames.pop(frame))

    @precondition(lambda self: self.forgotten)
    @rule(lift=st.booleans())
    def bring_back_under_another_name(self, lift):
        path, thumbnail = self.forgotten.pop()
        path = path.rename(self.new_path())
        if lift:
            assert self.library.unforget(path) == 1
            self.frames[next(self.ids)] = path, thumbnail
        self.library.ingest(self.photos)

    @has_frames
    @rule()
    def merge(self):
        self.library.reindex()

    @rule()
    def reopen(self):
        self.library.close()
        self.library = Library(self.folder / "library")

    @invariant()
    def agrees(self):
        library = self.library
        assert {i: (path, library.thumbnail(i)) for i, path in paths_by_id(library).items()} == self.frames
        records = [row.record for row in rows(library).values()]
        for record, stored in zip(records, library.core.store.encodings.read(records), strict=True):
            found, _ = library.core.index.snapshot().scores(PATCH, Encoding.from_bytes(stored).patches)
            assert found[0] == record
            assert set(found) <= set(records)


def test_the_library_agrees_with_the_model(inline_workers, monkeypatch):
    monkeypatch.setattr("memex.index.upkeep._MERGE_WIDTH", 2)  # so that ingest merges at every turn
    run_state_machine_as_test(Collection, settings=settings(max_examples=4, stateful_step_count=16))
