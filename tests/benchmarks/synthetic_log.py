"""Builds libraries of 10,000, 100,000 and 1,000,000 frames through the product's own writer.

    python -m tests.benchmarks.synthetic_log DATA ROUTINE OUT [--largest N]

The frames are synthetic, made from the encodings of real photos. A frame a minute, in visits:

- 20% of the time is spent at the routine set's eight desks, a quarter of that at the first;
- 65% at 300 other recurring views, by Zipf's law;
- 15% at views that are never seen again.

Views other than the desks are mosaics of four real frames, and every frame has bits flipped. The
libraries of the routine, places and pages sets are planted among the first frames, as they are.
"""

import argparse
import csv
import hashlib
import os
import pickle
import shutil
import time
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from memex import Library
from memex.catalog.schema import recordings
from memex.ingest.encoding import encode_file
from memex.media.capture import Capture
from memex.media.shots import ReadOptions

SIZES = (10_000, 100_000, 1_000_000)
BATCH = 2500
VIEWS = 300
QUADRANT = (np.arange(192) // 96) * 2 + np.arange(192) % 16 // 8


def encode_sources(library, data, routine, cache):
    if not cache.exists():
        folders = {
            "planted": [routine / "library", data / "places/library", data / "pages/library"],
            "stock": [data / "day", data / "scenes15/test"],
        }
        encoder, options = library.core.encoder(), ReadOptions()
        encoded = {
            role: {p: next(encode_file(p, options, encoder)) for f in each for p in sorted(f.rglob("*.jpg"))}
            for role, each in folders.items()
        }
        cache.write_bytes(pickle.dumps(encoded))
    return pickle.loads(cache.read_bytes())


class Life:
    def __init__(self, sources, routine):
        self.random = np.random.default_rng(0)
        self.stock = [f for f in sources["stock"].values() if not f.blank and f.encoding.grid == (12, 16)]
        with (routine / "boxes.csv").open() as file:
            with_objects = {routine / row["image"] for row in csv.DictReader(file)}
        desks = {}
        for path, frame in sources["planted"].items():
            if path.is_relative_to(routine) and path not in with_objects:
                desks.setdefault(frame.capture.taken_at.hour, []).append(frame)
        self.desks = list(desks.values())
        self.views = [self.mosaic() for _ in range(VIEWS)]
        self.noise = {share: np.packbits(self.random.random(2**26) < share) for share in (0.03, 0.08)}
        self.clock = datetime(2025, 1, 1, 7)

    def mosaic(self):
        parts = [self.stock[i] for i in self.random.integers(len(self.stock), size=4)]
        fields = {}
        for name in ("patches", "colours", "printed"):
            stacked = np.stack([getattr(part.encoding, name) for part in parts])
            fields[name] = stacked[QUADRANT, np.arange(192)]
        return replace(parts[0], encoding=replace(parts[0].encoding, **fields))

    def flipped(self, bits, share):
        start = self.random.integers(len(self.noise[share]) - bits.size)
        return bits ^ self.noise[share][start : start + bits.size].reshape(bits.shape)

    def visit(self):
        where, length = self.random.random(), int(self.random.integers(4, 40))
        if where < 0.20:
            desk = self.desks[0 if where < 0.05 else self.random.integers(1, len(self.desks))]
            return [desk[i] for i in self.random.integers(len(desk), size=length)], 0.03
        if where < 0.85:
            return [self.views[int(VIEWS ** self.random.random()) - 1]] * length, 0.08
        return [self.mosaic() for _ in range(length)], 0.08

    def frames(self):
        while True:
            seen, share = self.visit()
            for frame in seen:
                self.clock += timedelta(hours=8 * (self.clock.hour == 23), minutes=1)
                old = frame.encoding
                new = replace(
                    old, patches=self.flipped(old.patches, share), corners=self.flipped(old.corners, 0.08)
                )
                capture = Capture(self.clock, None, "path")
                yield (
                    Path(f"/synthetic/{self.clock:%Y/%m/%d/%H%M%S}.jpg"),
                    replace(frame, encoding=new, capture=capture),
                )


def write(library, frames):
    with library.core.writer.batch(library.core.encoder().fingerprint) as batch:
        for path, frame in frames:
            name = os.fsencode(path)
            row = {"digest": hashlib.sha256(name).digest(), "stamp": None, "path": name, "video": False}
            batch.add(batch.connection.execute(recordings.insert(), row).lastrowid, frame)
    library.core.tidy()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "routine", "out"):
        parser.add_argument(name, type=lambda given: Path(given).resolve())
    parser.add_argument("--largest", type=int, default=SIZES[-1])
    given = parser.parse_args()
    with Library(given.out / "growing") as library:
        sources = encode_sources(library, given.data, given.routine, given.out / "sources.pickle")
        life, count = Life(sources, given.routine).frames(), len(sources["planted"])
        write(library, sources["planted"].items())
        sizes = [size for size in SIZES if size < given.largest] + [given.largest]
        for size in sizes:
            started, before = time.process_time(), count
            while count < size:
                step = min(BATCH, size - count)
                write(library, (next(life) for _ in range(step)))
                count += step
            cost = 1000 * (time.process_time() - started) / (count - before)
            print(
                f"{size:,} frames: {cost:.2f} ms of CPU a frame, {library.status().bytes / 1e9:.2f} GB",
                flush=True,
            )
            if size != sizes[-1]:
                library.backup(given.out / str(size))
    shutil.move(given.out / "growing", given.out / str(sizes[-1]))


if __name__ == "__main__":
    main()
