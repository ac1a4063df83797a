"""Accuracy and cost of enrichment, through the public calls.

    python -m tests.benchmarks.enrichment WORK [people small_faces descriptions notes events costs]

Libraries are built under WORK, and kept for the next run. Costs are CPU time of one core.
"""

import csv
import json
import sys
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from PIL import Image

from memex import Library
from tests.enrich import notes
from tests.enrich.faces import FACE_MODELS
from tests.scenes import save
from tests.shared import DATA

DAY = sorted((DATA / "day").rglob("*.jpg"))
MIDDLE = (0.25, 0.25, 0.75, 0.75)


@contextmanager
def enriched(folder, photos, **stages):
    with Library(folder / "library") as library:
        library.ingest(photos, workers=1)
        library.enrich(**stages, face_models=FACE_MODELS, workers=0)
        yield library


def people(work):
    truth = defaultdict(set)
    for row in csv.DictReader((DATA / "people/truth.csv").open()):
        truth[DATA / "people" / row["query"]].add(DATA / "people" / row["relevant"])
    with enriched(work, DATA / "people/library", people=True) as library:
        precisions, sure, fooled, automatic = [], 0, [], 0
        for query, relevant in truth.items():
            hits = library.search(query, mode="person", all_frames=True, limit=1000)
            ranks = [rank for rank, hit in enumerate(hits, 1) if hit.path in relevant]
            precisions.append(sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant))
            sure += any(hit.confident and hit.path in relevant for hit in hits)
            fooled.append(any(hit.confident and hit.path not in relevant for hit in hits))
            automatic += library.search(query, limit=1)[0].evidence == "person"
        # A stranger has one photo in the library, which is left out of its own ranking.
        strangers = sorted((DATA / "people/library").glob("s*.jpg"))
        alarms = sum(
            any(hit.confident and hit.path != path for hit in library.search(path, mode="person", limit=3))
            for path in strangers
        )
        pairs = Counter()
        for person in library.people.list(limit=1000):
            central = [face for face in library.people.get(person.id).face_list if _holds(face.box, 0.5, 0.5)]
            names = [library.frame(face.frame).path.stem.split("-")[0] for face in central]
            pairs.update(first == second for first, second in combinations(names, 2))
    return {
        "map": np.mean(precisions),
        "strangers_confident": f"{alarms} of {len(strangers)}",
        "queries_with_a_confident_right_hit": sure / len(truth),
        "queries_with_a_confident_wrong_hit": np.mean(fooled),
        "auto_chose_person": automatic / len(truth),
        "grouping_precision": pairs[True] / pairs.total(),
        "grouping_recall": pairs[True] / (6 * len(truth)),
    }


def _holds(box, x, y):
    return box.left < x < box.right and box.top < y < box.bottom


def small_faces(work):
    """One photo of each person, shrunk until the face is 60 pixels wide, in a frame of the day."""
    random, placed = np.random.default_rng(0), {}
    side = round(250 * 60 / 104)  # the median face's box is 104 of the photo's 250 pixels
    for number, source in enumerate(sorted((DATA / "people/library").glob("p*-0.jpg"))):
        frame = Image.open(DAY[7 * number]).convert("RGB").resize((1024, 768))
        left, top = random.integers(0, (1024 - side, 768 - side)).tolist()
        frame.paste(Image.open(source).resize((side, side), Image.Resampling.LANCZOS), (left, top))
        path = save(np.asarray(frame), work / "photos", 60 * number)
        placed[source.stem[:3]] = path, (left + side / 2) / 1024, (top + side / 2) / 768
    with enriched(work, work / "photos", people=True) as library:
        counts = Counter()
        boxes = defaultdict(list)
        for person in library.people.list(limit=1000):
            for face in library.people.get(person.id).face_list:
                boxes[library.frame(face.frame).path].append(face.box)
        for name, (path, x, y) in placed.items():
            counts["detected"] += any(_holds(box, x, y) for box in boxes[path])
            hits = library.search(DATA / f"people/queries/{name}.jpg", mode="person", limit=1)
            right = bool(hits) and hits[0].path == path and _holds(hits[0].box, x, y)
            counts["first"] += right
            counts["first_and_confident"] += right and hits[0].confident
    return {name: count / len(placed) for name, count in counts.items()}


def descriptions(work):
    """Each class's folder name, split at its capitals, is the whole query."""
    folder, precisions, confident = DATA / "scenes15/test", {}, Counter()
    with enriched(work, folder, text=True) as library:
        for name in sorted(path.name for path in folder.iterdir()):
            words = "".join(f" {letter}" if letter.isupper() else letter for letter in name).strip()
            hits = library.search(text=words, all_frames=True, limit=10)
            precisions[name] = sum(hit.path.parent.name == name for hit in hits) / 10
            sure = [hit for hit in library.search(text=words, all_frames=True, limit=200) if hit.confident]
            confident.update(hit.path.parent.name == name for hit in sure)
    return {
        "precision_at_10": np.mean(list(precisions.values())),
        "by_class": precisions,
        "confident_precision": confident[True] / confident.total(),
        "confident_recall": confident[True] / 1500,
    }


def notes_by_question(work):
    paths = [save(notes.notes_page(topic), work / "photos", 60 * topic) for topic in range(len(notes.TOPICS))]
    counts = Counter()
    with enriched(work, work / "photos", ocr=True) as library:
        started = time.process_time()
        for topic, path in enumerate(paths):
            [hit] = library.search(notes.question_photo(topic), all_frames=True, limit=1)
            counts["first"] += hit.path == path
            counts["right_and_confident" if hit.path == path else "wrong_and_confident"] += hit.confident
        return {
            "pages": len(paths),
            **counts,
            "seconds_a_query": (time.process_time() - started) / len(paths),
        }


def boundary_f1(library):
    """Each true boundary can be claimed once, by one within five frames of it."""
    place = {frame.id: number for number, frame in enumerate(library.frames())}
    by_name = {frame.path.stem: place[frame.id] for frame in library.frames()}
    truth = [by_name[first] for first, _ in csv.reader((DATA / "day/events.csv").open())][1:]
    found, unclaimed = [place[event.id] for event in library.events()][1:], list(truth)
    for boundary in found:
        if near := [other for other in unclaimed if abs(other - boundary) <= 5]:
            unclaimed.remove(near[0])
    return 2 * (len(truth) - len(unclaimed)) / (len(found) + len(truth)), len(found) + 1


def events(work):
    with enriched(work, DATA / "day/2015") as library:
        started = time.process_time()
        list(library.events())
        result = {"seconds": time.process_time() - started, "f1_and_events": boundary_f1(library)}
        for penalty in (1.0, 1.2, 1.4, 1.8, 2.0, 2.2):
            with patch("memex.enrich.events.PENALTY", penalty):
                result[f"penalty {penalty}"] = boundary_f1(library)
        return result | {"places": [(place.frames, place.visit_count) for place in library.places.list()]}


def costs(work):
    """Milliseconds a frame: 60 frames of the day as they are, and 15 of them enlarged to 5 MP."""
    result = {}
    for name, step, size in (("640 px", 10, None), ("5 MP", 40, (2592, 1944))):
        for number, source in enumerate(DAY[::step]):
            image = Image.open(source).convert("RGB")
            save(np.asarray(image.resize(size) if size else image), work / name / "photos", number)
        with Library(work / name / f"library-{time.time_ns()}") as library:
            library.enrich(people=True, text=True, ocr=True, face_models=FACE_MODELS)  # loads the models
            library.ingest(work / name / "photos", workers=1)
            started = time.process_time()
            library.places.list()
            result[f"places, {name}"] = round(1000 * (time.process_time() - started) / library.count())
            for stage in ("people", "text", "ocr"):
                started = time.process_time()
                report = library.enrich(**{stage: True}, workers=0)
                opened = getattr(report, stage) - report.blank
                result[f"{stage}, {name}"] = round(1000 * (time.process_time() - started) / opened)
    return result


MEASURES = {each.__name__: each for each in (people, small_faces, descriptions, events, costs)}
MEASURES["notes"] = notes_by_question

if __name__ == "__main__":
    cv2.setNumThreads(1)
    for chosen in sys.argv[2:] or MEASURES:
        print(json.dumps({chosen: MEASURES[chosen](Path(sys.argv[1]).resolve() / chosen)}), flush=True)
