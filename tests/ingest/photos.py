"""Cheap photos and encoding for tests that are about files and not about what they show."""

import hashlib
import os
from concurrent.futures import Future
from functools import cache
from types import SimpleNamespace

from memex.errors import MemexError
from memex.ingest.encoding import encode_file
from memex.ingest.workers import EncodedFile
from memex.models import Models
from memex.vision.encoder import Encoder
from tests import scenes

scene = cache(scenes.scene)


def shoot(folder, *numbers):
    """A photo of each scene, named for a time that many hours after the start."""
    return [scenes.save(scene(number), folder, 60 * number) for number in numbers]


def paths_by_id(library):
    return {frame.id: frame.path for frame in library.frames()}


def first_hit(library, image):
    return library.search(image, all_frames=True, limit=1)[0]


def counts(report):
    """What a report says, without its zeros."""
    found = vars(report) | {"skipped": len(report.skipped), "seconds": 0}
    return {name: count for name, count in found.items() if count}


def touch(path):
    os.utime(path, ns=(0, path.stat().st_mtime_ns + 10**9))


@cache
def _remembering(name):
    """An encoder that works out each picture once."""
    encoder, known = Encoder.load(name, Models()), {}

    def encode(pixels, **options):
        key = hashlib.sha256(pixels.tobytes()).digest(), *options.items()
        if key not in known:
            known[key] = encoder.encode(pixels, **options)
        return known[key]

    return SimpleNamespace(encode=encode, fingerprint=encoder.fingerprint)


def quick_workers():
    """A stand-in for `LocalWorkers` that runs in this process. `.opened` lists the files it decoded."""

    class Workers:
        count = 1
        opened = []  # noqa: RUF012

        def __init__(self, name, *others):
            self._encoder = _remembering(name)

        def submit(self, path, options):
            self.opened.append(path)
            future = Future()
            try:
                frames = list(encode_file(path, options, self._encoder))
                future.set_result(EncodedFile(self._encoder.fingerprint, frames))
            except MemexError as error:
                future.set_exception(error)
            return future

        def close(self):
            pass

    return Workers
