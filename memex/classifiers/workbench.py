"""Descriptors, codebooks and histograms of image files, each computed once."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from memex.arrays import Array, Floats, Pixels
from memex.classifiers.bags import codebook_sample, fit_codebook, vector_of
from memex.classifiers.cache import ArrayCache, key_of
from memex.classifiers.extractors import EXTRACTION, build_extractor, fingerprint
from memex.classifiers.options import ClassifierOptions
from memex.classifiers.workers import each
from memex.errors import UnreadableMediaError
from memex.media.opening import plain_reasons
from memex.media.pictures import read_picture
from memex.models import Models
from memex.progress import Progress, silent
from memex.vision.codebook import Codebook
from memex.vision.features import Features


class Workbench:
    """Everything is cached by the content of the files and by the options that it depends on."""

    def __init__(
        self, options: ClassifierOptions, models: Models, store: ArrayCache, progress: Progress = silent
    ) -> None:
        self.options, self._store, self._progress = options, store, progress
        self._extractor = build_extractor(options, models)
        self.fingerprint = fingerprint(self._extractor)
        self.digest = cache(_digest)
        self._key = key_of(
            options.model_dump(include=EXTRACTION),
            options.seed if options.sampler == "random" else None,
            self.fingerprint.tobytes(),
        )

    def pixels(self, path: Path) -> Pixels:
        with naming(path):
            return read_picture(path, self.options.longest_side).pixels

    def features(self, path: Path) -> Features:
        def compute() -> dict[str, Array]:
            return vars(self._extractor.extract(self.pixels(path)))

        return Features(**self._store.get(key_of(self._key, self.digest(path)), compute))

    def codebook(self, paths: Sequence[Path]) -> Codebook | None:
        """Fitted on these files alone. None for a descriptor that makes no words."""
        words, seed = self.options.words, self.options.seed

        def sample(number: int) -> Array:
            return codebook_sample(self.features(paths[number]), words, len(paths), (seed, number))

        def compute() -> dict[str, Array]:
            samples = list(each(sample, range(len(paths)), "Describing", self._progress))
            return {"centres": fit_codebook(samples, words, seed).centres}

        if not self.options.uses_words:
            return None
        return Codebook.of(**self._store.get(self.key(paths, "codebook", words, seed), compute))

    def vectors(self, paths: Sequence[Path], codebook: Codebook | None) -> Floats:
        """A row a file."""
        layout = self.options.levels, self.options.nearest

        def row(path: Path) -> Floats:
            return vector_of(self.features(path), codebook, *layout)

        def compute() -> dict[str, Array]:
            return {"vectors": np.stack(list(each(row, paths, "Encoding", self._progress)))}

        centres = codebook and hashlib.sha256(codebook.centres.tobytes()).hexdigest()
        return self._store.get(self.key(paths, "vectors", centres, layout), compute)["vectors"]

    def key(self, paths: Sequence[Path], *rest: object) -> str:
        """For something that depends on the descriptors of these files, and on `rest`."""
        return key_of(self._key, [self.digest(path) for path in paths], rest)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Say which file could not be read."""
    try:
        yield
    except UnreadableMediaError as error:
        raise UnreadableMediaError(f"Cannot read {path}: {error}") from error


def _digest(path: Path) -> str:
    with naming(path), plain_reasons():
        if not path.is_file():  # opening a pipe would wait for ever
            raise UnreadableMediaError("not a regular file")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
