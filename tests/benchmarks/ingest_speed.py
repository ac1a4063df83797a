"""Times `memex ingest` beside the CLIP baseline, on the same folder, in turns.

    python -m tests.benchmarks.ingest_speed DATA PEER WORK [--photos N] [--rounds N]

The photos are real ones from DATA, enlarged, with sensor noise added so that they cost as much to decode
as a camera's. memex is timed from the start of the command to its end. The baseline reports its own
rate, which leaves out its start-up.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np

SIZES = {"5 MP": (2592, 1944), "1024x768": (1024, 768)}


def enlarge(data, folder, size, count):
    sources = [path for part in ("day", "objects/library") for path in sorted((data / part).rglob("*.jpg"))]
    noise = np.random.default_rng(0).integers(0, 7, (*size[::-1], 3), np.uint8)
    folder.mkdir(parents=True, exist_ok=True)
    for number, source in enumerate(sources[:count]):
        if not (target := folder / f"{number:04}.jpg").exists():
            pixels = cv2.add(cv2.resize(cv2.imread(str(source)), size, interpolation=cv2.INTER_CUBIC), noise)
            cv2.imwrite(str(target), pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])


def output_of(*command):
    return subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True).stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "peer", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--photos", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=1)
    given = parser.parse_args()
    for name, size in SIZES.items():
        folder, library = given.work / f"{size[0]}-{given.photos}", given.work / "library"
        enlarge(given.data, folder, size, given.photos)
        for _ in range(given.rounds):
            shutil.rmtree(library, ignore_errors=True)
            started = time.perf_counter()
            report = output_of("-m", "services.cli", "ingest", folder, "--library", library, "--json")
            ours = json.loads(report)["added"] / (time.perf_counter() - started)
            theirs = float(output_of(given.peer, folder).split()[0])
            print(f"{name}: {ours:.1f} photos/s against {theirs:.1f}, {ours / theirs:.2f} times", flush=True)


if __name__ == "__main__":
    main()
