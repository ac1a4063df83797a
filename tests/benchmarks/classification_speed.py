"""Times the `scenes` recipe against a plain script, each as a whole process, and then a cached rerun.

python -m tests.benchmarks.classification_speed DIR
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 2


def plain_script(folder):
    """OpenCV dense SIFT at step 8 and bin size 4, 200 words from `MiniBatchKMeans`, and `LinearSVC`."""
    import cv2
    import numpy as np
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.svm import LinearSVC

    sift, random = cv2.SIFT.create(), np.random.default_rng(0)

    def describe(path):
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        rows, columns = (range(8, length - 7, 8) for length in grey.shape)
        # OpenCV's bins are 1.5 times a keypoint's size.
        return sift.compute(grey, [cv2.KeyPoint(x, y, 4 / 1.5, 0) for y in rows for x in columns])[1]

    def histogram(descriptors):
        counts = np.bincount(means.predict(descriptors), minlength=200)
        return counts / np.linalg.norm(counts)

    train, test = (sorted((folder / side).glob("*/*.jpg")) for side in ("train", "test"))
    described = [describe(path) for path in train]
    sample = np.concatenate([random.choice(descriptors, 34) for descriptors in described])
    means = MiniBatchKMeans(200, random_state=0).fit(sample)
    machine = LinearSVC().fit([*map(histogram, described)], [path.parent.name for path in train])
    accuracy = machine.score(
        [histogram(describe(path)) for path in test], [path.parent.name for path in test]
    )
    print(json.dumps({"classifier": "LinearSVC", "accuracy": accuracy}))


def timed(name, *arguments):
    started, before = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, check=True)
    seconds, busy = time.perf_counter() - started, sum(os.times()[2:4]) - before
    scores = [
        f"{line['classifier']} {line['accuracy']:.3f}" for line in map(json.loads, done.stdout.splitlines())
    ]
    print(f"{name:7}{seconds:6.1f} s ({busy:.1f} s of CPU)  {', '.join(scores)}", flush=True)
    return seconds


def main(folder):
    command = ("-m", "services.cli", "benchmark", "classify", folder, "--recipe", "scenes", "--json")
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as cache:
            plain = timed("plain", __file__, folder, "--plain")
            rounds.append([plain, *(timed(name, *command, "--cache", cache) for name in ("first", "cached"))])
    plain, first, cached = map(min, zip(*rounds, strict=True))
    print(f"Best of {ROUNDS}: plain {plain:.1f} s, first {first:.1f} s, cached {cached:.1f} s")
    print(f"{plain / first:.2f} times as fast as plain (target 2); rerun {cached / first:.2f} (target 0.2)")


if __name__ == "__main__" and "--plain" in sys.argv:
    plain_script(Path(sys.argv[1]))
elif __name__ == "__main__":
    # Both sides get every core, and from the second round the bytecode that pip would have compiled.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as bytecode:
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
        main(Path(sys.argv[1]))
