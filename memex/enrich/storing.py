"""Commits what workers found: rows and index entries in one transaction, as ingest does."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, select

from memex.catalog.database import among, read_settings
from memex.catalog.enrichment import Stage, descriptions, examined, faces
from memex.catalog.schema import frames
from memex.core import Core
from memex.enrich.coverage import enabled_stages
from memex.enrich.examining import Outcome
from memex.enrich.vectors import Embedding
from memex.enrich.words import add_reading
from memex.index.kinds import DESCRIPTION, FACE, Entries, Kind


def store_outcomes(core: Core, outcomes: Sequence[Outcome]) -> Counter[str]:
    """Returns how many frames each stage finished, and how many `faces` and `readings` were found."""
    counts: Counter[str] = Counter()
    entries: dict[Kind, list[Entries]] = defaultdict(list)

    def insert(kind: Kind, record: int, embedding: Embedding) -> dict[str, bytes]:
        entries[kind].append(Entries.of(record, np.frombuffer(embedding.signature, np.uint8)[None]))
        return vars(embedding)

    # Checking and reindexing count on nothing being added for old frames while they hold this lock.
    with core.store.upkeep_lock.held(), core.store.writing() as connection:
        for stage, outcome in _still_wanted(connection, outcomes):
            frame, record, found = outcome.task.frame, outcome.task.record, outcome.found.get(stage)
            counts[stage] += 1
            if found and stage == "people":
                rows = [
                    {"frame": frame, "quality": face.quality}
                    | face.box._asdict()
                    | insert(FACE, record, face.embedding)
                    for face in found
                ]
                connection.execute(faces.insert(), rows)
                counts["faces"] += len(found)
            elif found and stage == "text":
                connection.execute(
                    descriptions.insert(), {"frame": frame} | insert(DESCRIPTION, record, found)
                )
            elif found:
                add_reading(connection, frame, found)
                counts["readings"] += 1
        for kind, parts in entries.items():
            core.index.add(connection, kind, Entries.join(parts), read_settings(connection)["fingerprint"])
    return counts


def _still_wanted(connection: Connection, outcomes: Sequence[Outcome]) -> list[tuple[Stage, Outcome]]:
    """Marks frames as examined. Meanwhile one may have been forgotten or edited, or a stage turned off."""
    asked = among(frames.c.record, (outcome.task.record for outcome in outcomes))
    records, enabled = (
        set(connection.scalars(select(frames.c.record).where(asked))),
        enabled_stages(connection),
    )
    marks = {stage: examined[stage].insert().prefix_with("OR IGNORE") for stage in enabled}
    return [
        (stage, outcome)
        for outcome in outcomes
        for stage in outcome.task.stages
        if outcome.task.record in records
        and stage in enabled
        and connection.execute(marks[stage], {"frame": outcome.task.frame}).rowcount
    ]
