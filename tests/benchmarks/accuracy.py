"""Measures changes, confidence, a mixed library, and what each stage of search adds.

    python -m tests.benchmarks.accuracy DATA ROUTINE WORK [changes] [confidence] [mixed] [stages]

ROUTINE is a routine set. Libraries are kept in WORK between runs.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.feature_extraction.text import TfidfTransformer

from memex import Library
from memex.evaluation.retrieval import average_precision, read_truth, score_library
from memex.index.kinds import PATCH
from memex.options import Filter
from memex.search.gallery import Retriever
from memex.search.query import Subject
from memex.search.sight import Sight
from memex.search.views import likeness

ROUTE, GAP = 200, 20


def library_of(work, name, *paths):
    library = Library(work / name)
    library.ingest(*paths)
    return library


def share_on(box, mask):
    left, top, right, bottom = np.round(np.array(box) * np.tile(mask.shape[::-1], 2)).astype(int)
    return mask[top:bottom, left:right].mean()


def changes(data, routine, work):
    with (routine / "boxes.csv").open() as file:
        boxes = {routine / name: list(map(float, box)) for name, *box in list(csv.reader(file))[1:]}
    with library_of(work, routine.name, routine / "library") as library:
        on_object = []
        for query in sorted((routine / "queries").iterdir()):
            left, top, right, bottom = boxes[query]
            middles = [
                np.reshape(each.box, (2, 2)).mean(axis=0) for each in library.changes(query).changes[:1]
            ]
            on_object.append(any(left < x < right and top < y < bottom for x, y in middles))
        plain = [path for path in sorted((routine / "library").iterdir()) if path not in boxes]
        print(f"The first box has its middle on the object: {np.mean(on_object):.3f}")
        print(f"No object, no box: {np.mean([not library.changes(path).changes for path in plain]):.3f}")
    with library_of(work, "changes", data / "changes/library") as library:
        on_mask = []
        for path in sorted((data / "changes/library").iterdir()):
            mask = (
                np.array(Image.open(next((data / "changes/masks").glob(f"{path.stem}.*"))).convert("L")) > 127
            )
            if mask.mean() >= 0.01:
                on_mask.append(any(share_on(c.box, mask) >= 0.25 for c in library.changes(path).changes[:1]))
        print(
            f"Real frames, a quarter of the first box on the mask: {np.mean(on_mask):.3f} of {len(on_mask)}"
        )


def confidence(data, routine, work):
    route, things = (sorted((data / name / "library").iterdir()) for name in ("places", "objects"))
    middle, half = ROUTE // 2, len(things) // 2
    kept = {*route[: middle - GAP // 2], *things[:half]}
    unseen = {*route[middle + GAP // 2 :], *things[half:]}
    with library_of(work, "half", sorted(kept)) as library:
        for name, truth in (
            ("places", "truth-night.csv"),
            ("places", "truth-day.csv"),
            ("objects", "truth.csv"),
        ):
            right, wrong = [], []
            for query, relevant in read_truth(data / name, Path(truth)).items():
                if relevant <= kept or relevant <= unseen:
                    first = next(
                        h for h in library.search(query, all_frames=True, limit=2) if h.path != query
                    )
                    if relevant <= unseen:
                        wrong.append(first.confident)
                    elif first.path in relevant:
                        right.append(first.confident)
            print(f"{name} {truth}: confident for {sum(right)} of {len(right)} right first hits,", end=" ")
            print(f"and for {sum(wrong)} of {len(wrong)} queries of the unseen half")


def mixed(data, routine, work):
    folders = [data / name / "library" for name in ("places", "objects", "pages", "people", "changes")]
    with library_of(work, "mixed", *folders, data / "day") as library:
        for name, truth in [*sets(data, routine)[2:], (data / "objects", "truth.csv")]:
            recall, precision = score_library(library, read_truth(name, Path(truth)))
            print(f"{name.name} {truth}: recall@1 {recall:.3f}, mAP {precision:.3f}", flush=True)


def sets(data, routine):
    return [
        (routine, "truth.csv"),
        (routine, "truth-objects.csv"),
        (data / "places", "truth-night.csv"),
        (data / "places", "truth-day.csv"),
        (data / "pages", "truth.csv"),
    ]


def early_stages(library, queries):
    """Each query's rankings before corners and things have a say."""
    paths = {frame.id: frame.path for frame in library.frames()}
    with library.core.store.database.reading() as connection:
        retriever = Retriever(library.core, connection, Filter())
        gallery = retriever.load(retriever.lister.any(len(paths)))
        _, vocabulary = library.core.index.newest_vocabulary(connection, PATCH)

    def counts(patches):
        return np.bincount(vocabulary.assign(patches), minlength=vocabulary.size)

    weighting = TfidfTransformer()
    bags = weighting.fit_transform([counts(patches) for patches in gallery.patches])
    for query in queries:
        sight = Sight(Subject.read(library.core, query))
        cosines = (bags @ weighting.transform([counts(sight.encoding.patches)]).T).toarray().ravel()
        indexed = dict(zip(*library.core.index.snapshot().scores(PATCH, sight.encoding.patches), strict=True))
        scores = {
            "words, tf-idf": cosines,
            "+ signatures": np.array([indexed.get(record, 0) for record in gallery.records]),
            "+ patch by patch": likeness(sight, gallery, False, None, routine=False).values,
        }
        yield {name: [paths[gallery.rows[i].id] for i in np.argsort(-each)] for name, each in scores.items()}


def stages(data, routine, work):
    for folder, table in sets(data, routine):
        truth = read_truth(folder, Path(table))
        with library_of(work, folder.name, folder / "library") as library:
            rankings = list(zip(early_stages(library, truth), truth.values(), strict=True))
            scores = {
                name: np.mean(
                    [(r[name][0] in to, average_precision(r[name], to)) for r, to in rankings], axis=0
                )
                for name in rankings[0][0]
            }
            scores["+ turns, corners, expansion"] = score_library(library, truth, "place")
        for name, (recall, precision) in scores.items():
            print(f"{folder.name} {table}, {name}: recall@1 {recall:.3f}, mAP {precision:.3f}", flush=True)


def main():
    parts = {part.__name__: part for part in (changes, confidence, mixed, stages)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "routine", "work"):
        parser.add_argument(name, type=lambda given: Path(given).resolve())
    parser.add_argument("parts", nargs="*", default=list(parts))
    given = parser.parse_args()
    for name in given.parts:
        parts[name](given.data, given.routine, given.work)


if __name__ == "__main__":
    main()
