"""Times each kind of query, through Python, HTTP and the command, in the libraries of `synthetic_log`.

    python -m tests.benchmarks.scale_queries DATA ROUTINE PEER LIBRARIES [--sizes N...]

Times are medians, and include decoding the photo. The baseline is PEER's ViT-B/32 and a flat FAISS scan of
512 floats a frame, with every core.
"""

import argparse
import csv
import runpy
import subprocess
import time
from pathlib import Path

import faiss
import httpx2
import numpy as np
import onnxruntime
from PIL import Image

from memex import Library
from memex.evaluation.retrieval import average_precision, read_truth
from tests.benchmarks.synthetic_log import SIZES
from tests.processes import MEMEX, serving
from tests.scenes import glance, save

QUERIES = 48


def median_ms(call, arguments):
    times = []
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        times.append(time.perf_counter() - started)
    return 1000 * float(np.median(times))


def plain_views(routine, folder):
    """New glances at the desks, with nothing on them."""
    with (routine / "boxes.csv").open() as file:
        with_objects = {routine / row["image"] for row in csv.DictReader(file)}
    plain = [path for path in sorted((routine / "library").iterdir()) if path not in with_objects]
    chosen = plain[:: len(plain) // QUERIES][:QUERIES]
    return [
        save(glance(np.array(Image.open(path)), n), folder, name=f"{n}.jpg") for n, path in enumerate(chosen)
    ]


def kinds_of_query(data, routine, work):
    tables = {
        "rare thing in a view": (routine, "truth.csv"),
        "thing alone": (routine, "truth-objects.csv"),
        "place by day": (data / "places", "truth-day.csv"),
        "place by night": (data / "places", "truth-night.csv"),
        "page": (data / "pages", "truth.csv"),
    }
    kinds = {"view": dict.fromkeys(plain_views(routine, work / "views"))}
    for name, (folder, table) in tables.items():
        truth = list(read_truth(folder, Path(table)).items())
        kinds[name] = dict(truth[:: max(1, len(truth) // QUERIES)])
    return kinds


def baseline_ms(peer, frames, queries):
    parts = runpy.run_path(str(peer))
    session, index = onnxruntime.InferenceSession(parts["vit_b32"]()), faiss.IndexFlatIP(512)
    block = np.random.default_rng(0).standard_normal((10_000, 512), np.float32)
    for _ in range(frames // len(block)):
        index.add(block)

    def search(path):
        [tokens] = session.run(None, {"patches": parts["patches"](path)[None]})
        index.search(tokens[0, :1, :512], 20)

    return median_ms(search, queries)


def planted(library, truth):
    rankings = {q: [hit.path for hit in library.search(q, all_frames=True, limit=100)] for q in truth}
    first = np.mean([ranking[0] in truth[query] for query, ranking in rankings.items()])
    precision = np.mean([average_precision(ranking, truth[query]) for query, ranking in rankings.items()])
    return f", recall@1 {first:.3f}, mAP {precision:.3f}"


def time_python(folder, kinds):
    with Library(folder) as library:
        for name, truth in kinds.items():
            # The accuracy run also brings the lists into memory, where a server that is in use has them.
            accuracy = planted(library, truth) if all(truth.values()) else ""
            median_ms(library.search, truth if not accuracy else list(truth)[:1])
            print(f"  Python, {name}: {median_ms(library.search, truth):.0f} ms{accuracy}", flush=True)
        print(f"  Python, changes: {median_ms(library.changes, kinds['rare thing in a view']):.0f} ms")
        week = {"after": "2025-01-02", "before": "2025-01-09"}
        filtered = median_ms(lambda query: library.search(query, **week), kinds["view"])
        print(f"  Python, view in one week: {filtered:.0f} ms")


def time_http(folder, kinds):
    routes = ("frames?newest_first=true", "frames/900/thumbnail", "status", "days", "moments")
    routes += ("events?after=2025-01-03&before=2025-01-04",)
    with (
        serving(folder) as (_, address, token),
        httpx2.Client(
            base_url=f"{address}/api", headers={"Authorization": f"Bearer {token}"}, timeout=99
        ) as http,
    ):
        for name, truth in kinds.items():
            photos = [{"image": path.read_bytes()} for path in list(truth)[::2]]
            taken = median_ms(lambda files: http.post("/search", files=files).raise_for_status(), photos)
            print(f"  HTTP, {name}: {taken:.0f} ms", flush=True)
        for route in routes:
            print(
                f"  HTTP, {route}: {median_ms(lambda r: http.get(r).raise_for_status(), [route] * 5):.0f} ms"
            )


def time_commands(folder, kinds):
    def run(arguments):
        subprocess.run([*MEMEX, *arguments, "--library", folder], check=True, capture_output=True)

    view = next(iter(kinds["view"]))
    for arguments in (["status"], ["list", "--limit", "20"], ["search", view], ["changes", view]):
        print(f"  memex {arguments[0]}: {median_ms(run, [arguments] * 3):.0f} ms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "routine", "peer", "libraries"):
        parser.add_argument(name, type=lambda given: Path(given).resolve())
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    given = parser.parse_args()
    kinds = kinds_of_query(given.data, given.routine, given.libraries)
    for size in given.sizes:
        print(f"{size:,} frames")
        for interface in (time_python, time_http, time_commands):
            interface(given.libraries / str(size), kinds)
        print(f"  Baseline: {baseline_ms(given.peer, size, kinds['view']):.0f} ms", flush=True)


if __name__ == "__main__":
    main()
