"""How the queries of enrichment grow with the library.

    python -m tests.benchmarks.enrichment_scale WORK [10000 1000000]

The libraries are synthetic, and hold only what these queries read: a frame a minute, each with a description,
a fifth with a face and a tenth with text. Vectors are blends of the real ones that `enrichment` left in WORK.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from sqlalchemy import select

from memex import Library
from memex.catalog.database import write_setting
from memex.catalog.enrichment import EMBEDDED, descriptions, examined, faces, groups, placed, readings
from memex.catalog.schema import frames, recordings
from memex.catalog.times import MINUTE, to_micros
from memex.enrich.experts import Experts
from memex.enrich.summaries import refresh
from memex.enrich.vectors import unit_vectors
from memex.vision.signatures import normalise, to_bits
from tests.enrich import notes
from tests.enrich.faces import FACE_MODELS
from tests.scenes import START
from tests.shared import DATA

PAGE = 10_000
SENTENCES = ["a bedroom", "a beach", "a forest", "a highway", "a factory", "a kitchen", "snow", "a computer"]
WORDS = sorted({word.strip(".,").lower() for text, _ in notes.TOPICS for word in text.split()})


def real_vectors(folder, kind):
    with Library(folder / "library") as library, library.core.store.database.reading() as connection:
        return unit_vectors(connection.scalars(select(EMBEDDED[kind].c.vector)))


def blends(real, owners, random, projection):
    """Each is its owner's vector, moved by the difference of two others."""
    first, second = real[random.integers(len(real), size=(2, len(owners)))]
    vectors = normalise(real[owners % len(real)] + np.float32(0.3) * (first - second))
    levels = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    return zip(map(bytes, levels), map(bytes, to_bits(projection.apply(vectors))), strict=True)


def build(library, size, work):
    library.enrich(people=True, text=True, ocr=True, face_models=FACE_MODELS)
    experts, random = Experts.of(library.core), np.random.default_rng(0)
    scenes, people = real_vectors(work / "descriptions", "description"), real_vectors(work / "people", "face")
    with library.core.store.writing() as connection:

        def insert(table, columns, rows):
            marks = ", ".join("?" * len(columns.split(",")))
            connection.exec_driver_sql(f"INSERT INTO {table.name} ({columns}) VALUES ({marks})", list(rows))

        write_setting(connection, "fingerprint", library.core.encoder().fingerprint)
        connection.execute(recordings.insert(), {"digest": b"", "path": b"/synthetic.jpg", "video": False})
        connection.execute(
            groups.insert(), [{"kind": kind} for kind in ("person", "place") for _ in range(size // 100)]
        )
        for start in range(1, size, PAGE):
            ids = range(start, start + PAGE)
            # Stays of 20 minutes, of which a few people and places have most.
            owners = np.repeat(random.zipf(1.2, PAGE // 20) % (size // 100), 20)
            instants = [to_micros(START) + MINUTE * number for number in ids]
            insert(
                frames,
                "id, record, taken_at, instant, gist, recording, position, "
                "width, height, thumbnail, blank, novelty",
                (
                    (n, n, at, at, random.bytes(32), 1, 0, 640, 480, 0, 0, 0)
                    for n, at in zip(ids, instants, strict=True)
                ),
            )
            described = blends(scenes, random.integers(2**31, size=PAGE), random, experts.siglip.projection)
            insert(
                descriptions,
                "frame, vector, signature",
                ((n, *b) for n, b in zip(ids, described, strict=True)),
            )
            met = zip(
                ids[::5],
                owners[::5].tolist(),
                blends(people, owners[::5], random, experts.faces.projection),
                strict=True,
            )
            columns = "frame, person, vector, signature, left, top, right, bottom, quality"
            insert(faces, columns, ((n, owner + 1, *blend, 0, 0, 1, 1, 1) for n, owner, blend in met))
            insert(
                placed,
                "frame, place, view",
                zip(ids, (owners + size // 100 + 1).tolist(), [1] * PAGE, strict=True),
            )
            pages = (
                " ".join(
                    WORDS[w] if w < len(WORDS) else f"word{w}"
                    for w in (random.zipf(1.3, 40) * 7 % 50_000).tolist()
                )
                for _ in ids
            )
            insert(
                readings,
                "rowid, text, repeated, boxes",
                ((n, next(pages), "", "[[0, 0, 1, 1]]") for n in ids[::10]),
            )
            for table in examined.values():
                insert(table, "frame", zip(ids))
    library.reindex()
    refresh(library.core.store)


def cost(library):
    """The median CPU time in milliseconds."""
    queries = sorted((DATA / "people/queries").iterdir())
    person, place = library.people.list()[0].id, library.places.list()[0].id
    calls = {
        "description": lambda n: library.search(text=SENTENCES[n]),
        "description, one week": lambda n: library.search(text=SENTENCES[n], before="2024-03-11"),
        "description, mornings": lambda n: library.search(text=SENTENCES[n], hours="6-12"),
        "typed question": lambda n: library.search(text=notes.TOPICS[n][1]),
        "face": lambda n: library.search(queries[n], mode="person"),
        "list people": lambda n: library.people.list(limit=50),
        "busiest person": lambda n: library.people.get(person, limit=50),
        "list places": lambda n: library.places.list(limit=50),
        "busiest place": lambda n: library.places.get(place, limit=50),
    }
    result = {}
    for name, call in calls.items():
        Experts.of(library.core).siglip.description.cache_clear()
        clocks = [time.process_time()]
        for number in range(len(SENTENCES)):
            call(number)
            clocks.append(time.process_time())
        result[name] = round(1000 * float(np.median(np.diff(clocks))), 1)
    return result


def agreement(library):
    """How the first ten hits of a description compare with those of a scan of every vector."""
    model = Experts.of(library.core).siglip
    sentences = np.stack([model.description(sentence) for sentence in SENTENCES])
    with library.core.store.database.reading() as connection:
        stored = connection.scalars(select(descriptions.c.vector).order_by(descriptions.c.frame))
        cosines = np.concatenate([unit_vectors(page) @ sentences.T for page in stored.partitions(PAGE)]).T
    ranks = [
        int((exact > exact[hit.id - 1]).sum())
        for sentence, exact in zip(SENTENCES, cosines, strict=True)
        for hit in library.search(text=sentence, all_frames=True, limit=50)[:10]
        if hit.evidence == "description"
    ]
    return {
        "in the exact first ten": float(np.mean(np.less(ranks, 10))),
        "median exact rank": np.median(ranks) + 1,
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    for frame_count in map(int, sys.argv[2:] or (10_000, 1_000_000)):
        with Library(folder / f"scale-{frame_count}") as opened:
            if not opened.count():
                build(opened, frame_count, folder)
            print(json.dumps({frame_count: cost(opened) | agreement(opened)}), flush=True)
