"""The part of `Library` that enrichment adds."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from memex.catalog.database import write_setting
from memex.catalog.enrichment import Stage, examined
from memex.catalog.frames import rows_by_id
from memex.core import Core
from memex.enrich.coverage import MODEL_STAGES, coverage, enabled_stages, switch
from memex.enrich.events import events
from memex.enrich.experts import FACE_FOLDER, Experts
from memex.enrich.people import People
from memex.enrich.places import Places
from memex.enrich.results import Coverage, EnrichReport, Event
from memex.enrich.run import Run
from memex.enrich.towns import town_at
from memex.enrich.words import text_of
from memex.errors import InputError
from memex.ingest.workers import usable_cores
from memex.options import Filter, Filters
from memex.progress import Progress, silent

_MOST_WORKERS = 8  # unless more are asked for: each holds its own models


class Enrichment:
    """`Library` inherits these methods and properties."""

    core: Core

    def enrich(
        self,
        *,
        people: bool = False,
        text: bool = False,
        ocr: bool = False,
        face_models: str | os.PathLike[str] | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
        **filters: Unpack[Filters],
    ) -> EnrichReport:
        """Find places, and run the chosen stages; with none chosen, those that were ever chosen before.

        `face_models` is the folder of dlib's two models, which the library remembers.
        `workers` counts processes; with 0 the models run in this one. `scheduler` is Dask's address.
        """
        if workers is not None and workers < 0:
            raise InputError(f"The number of workers cannot be {workers}.")
        wanted, store = Filter.parse(**filters), self.core.store
        stages = [stage for stage, chosen in zip(MODEL_STAGES, (people, text, ocr), strict=True) if chosen]
        with store.database.reading() as connection:
            stages = stages or enabled_stages(connection)
        run = Run(self.core, stages, wanted, progress)
        self._turn_on(stages, Path(face_models).expanduser().resolve() if face_models else None, progress)
        return run.finish(min(usable_cores(), _MOST_WORKERS) if workers is None else workers, scheduler)

    def _turn_on(self, stages: list[Stage], face_folder: Path | None, progress: Progress) -> None:
        """Only once the models are known to work. This also builds, once, what all workers would."""
        if face_folder and not face_folder.is_dir():
            raise InputError(f"{face_folder} is no folder.")
        experts = Experts.of(self.core)
        experts = replace(experts, face_folder=face_folder or experts.face_folder)
        for done, stage in enumerate(stages):
            progress("Loading models", done, len(stages))
            _ = (
                experts.reader
                if stage == "ocr"
                else (experts.siglip if stage == "text" else experts.faces).projection
            )
        with self.core.store.writing() as connection:
            for stage in stages:
                switch(connection, stage, on=True)
            if face_folder:
                write_setting(connection, FACE_FOLDER, os.fsencode(face_folder).hex())

    def coverage(self) -> dict[Stage, Coverage]:
        """For each stage, whether it is on and how many frames it has examined."""
        with self.core.store.database.reading() as connection:
            return coverage(connection, examined)

    def events(self, *, newest_first: bool = False, **filters: Unpack[Filters]) -> Iterator[Event]:
        """The events with a frame that passes the filters. Undated frames are in none."""
        return events(self.core.store, Filter.parse(**filters), newest_first)

    def reading(self, frame_id: int) -> str | None:
        """The text that was recognised in a frame."""
        with self.core.store.database.reading() as connection:
            return text_of(connection, rows_by_id(connection, [frame_id])[0].id)

    def town(self, frame_id: int) -> str | None:
        with self.core.store.database.reading() as connection:
            [row] = rows_by_id(connection, [frame_id])
        return town_at(row.latitude, row.longitude)

    @property
    def people(self) -> People:
        return People(self.core)

    @property
    def places(self) -> Places:
        return Places(self.core)
