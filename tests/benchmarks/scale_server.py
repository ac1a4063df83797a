"""Measures a server on the largest library of `synthetic_log`: start-up, load, memory, and ingest beside it.

    python -m tests.benchmarks.scale_server DATA ROUTINE LIBRARY WORK [--minutes N]

It adds the frames of `day` to LIBRARY. It also times a rescan of 100,000 files. Linux only.
"""

import argparse
import re
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, takewhile
from pathlib import Path

import httpx2

from memex import Library
from tests.benchmarks.scale_queries import kinds_of_query, median_ms
from tests.processes import serving, start
from tests.scenes import save, scene

CLIENTS, FILES = 8, 100_000


def client(address, token):
    return httpx2.Client(base_url=f"{address}/api", headers={"Authorization": f"Bearer {token}"}, timeout=99)


def search(http, photo):
    http.post("/search", files={"image": photo}).raise_for_status()


def own_megabytes(process):
    """Resident memory that no file backs."""
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) // 1024


def start_up(folders, photo):
    """Until the first search has been answered."""

    def first_answer(folder):
        started = time.perf_counter()
        with serving(folder) as (_, address, token), client(address, token) as http:
            http.get("/health").raise_for_status()
            healthy = time.perf_counter() - started
            search(http, photo)
            return healthy, time.perf_counter() - started

    for folder in folders:
        healthy, answered = sorted(first_answer(folder) for _ in range(3))[1]
        print(f"Start-up, {folder.name}: healthy in {healthy:.2f} s, first search in {answered:.2f} s")


def throughput(address, token, photos, clients, seconds):
    """An error ends the run."""
    end = time.perf_counter() + seconds

    def work(number):
        with client(address, token) as http:
            turns = takewhile(lambda _: time.perf_counter() < end, cycle(photos[number:] + photos[:number]))
            return len([search(http, photo) for photo in turns])

    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(work, range(0, 7 * clients, 7))) / seconds


def under_load(library, kinds, new_photos, minutes):
    views = [path.read_bytes() for path in kinds["view"]]
    mixed = [path.read_bytes() for paths in zip(*kinds.values(), strict=False) for path in paths][:60]
    with serving(library) as (server, address, token), client(address, token) as http:
        median_ms(lambda photo: search(http, photo), mixed + views)
        print(f"1 client: {throughput(address, token, mixed, 1, 30):.1f} queries/s", flush=True)
        memory, stop = [], threading.Event()

        def watch():
            while not stop.wait(6 * minutes):
                memory.append(own_megabytes(server))

        threading.Thread(target=watch).start()
        try:
            rate = throughput(address, token, mixed, CLIENTS, 60 * minutes)
        finally:
            stop.set()
        print(f"{CLIENTS} clients: {rate:.1f} queries/s; own memory in MB: {memory}", flush=True)
        idle = median_ms(lambda photo: search(http, photo), views)
        with start("ingest", new_photos, "--library", library, "--json") as ingest:
            time.sleep(3)  # for its workers to start
            busy = median_ms(
                lambda p: search(http, p), takewhile(lambda _: ingest.poll() is None, cycle(views))
            )
        print(f"A view: {idle:.0f} ms idle, {busy:.0f} ms during ingest", flush=True)


def rescan(work):
    """The files are copies of one photo, which costs a rescan the same and the first ingest far less."""
    content = save(scene(0)[:120, :160], work, name="one.jpg").read_bytes()
    for number in range(FILES):
        if not (path := work / "files" / f"{number // 1000}" / f"{number}.jpg").exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    find = ["find", work / "files", "-type", "f", "-printf", "%s %T@\n"]
    with Library(work / "rescanned") as library:
        library.ingest(work / "files")
        ours = median_ms(library.ingest, [work / "files"] * 3)
    theirs = median_ms(
        lambda command: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), [find] * 3
    )
    print(f"Rescan of {FILES:,} files: {ours:.0f} ms, find {theirs:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "routine", "library", "work"):
        parser.add_argument(name, type=lambda given: Path(given).resolve())
    parser.add_argument("--minutes", type=float, default=5)
    given = parser.parse_args()
    kinds = kinds_of_query(given.data, given.routine, given.work)
    start_up([given.work / "empty", given.library], next(iter(kinds["view"])).read_bytes())
    under_load(given.library, kinds, given.data / "day", given.minutes)
    rescan(given.work)


if __name__ == "__main__":
    main()
