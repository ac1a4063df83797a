"""Labelled images on disk: a folder a class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from memex.arrays import Integers
from memex.errors import InputError
from memex.media.kinds import looks_like_media

_HIDDEN = (".", "@eaDir", "$RECYCLE.BIN", "__MACOSX")
_SPLIT_NAMES = (("train", "test"), ("train_input", "test_input"))


@dataclass(frozen=True)
class Examples:
    paths: tuple[Path, ...]
    labels: Integers  # an index into the class names, for each path

    def take(self, indices: Integers) -> Examples:
        return Examples(tuple(self.paths[index] for index in indices), self.labels[indices])


def split_folders(base: Path) -> tuple[Path, Path] | None:
    """The training and test folders, where `base` holds such a pair."""
    pairs = ((base / train, base / test) for train, test in _SPLIT_NAMES)
    return next((pair for pair in pairs if all(folder.is_dir() for folder in pair)), None)


def find_classes(base: Path) -> list[str]:
    if not base.is_dir():
        raise InputError(f"{base} is not a folder.")
    if pair := split_folders(base):
        raise InputError(f"{base} holds a training and a test set, not classes. Did you mean {pair[0]}?")
    names = sorted(
        path.name for path in base.iterdir() if path.is_dir() and not path.name.startswith(_HIDDEN)
    )
    if len(names) < 2:
        raise InputError(f"{base} needs a folder for each of at least two classes, and has {len(names)}.")
    return names


def read_examples(base: Path, class_names: Sequence[str]) -> Examples:
    """The images in and below each class's folder, in a fixed order."""
    if (
        isinstance(class_names, str)
        or not len(class_names)
        or not all(isinstance(n, str) for n in class_names)
    ):
        raise InputError(f"The class names must be a list of folder names, not {class_names!r}.")
    name, count = Counter(class_names).most_common(1)[0]
    if count > 1:
        raise InputError(f"The class {name!r} is named twice.")
    classes = [_images_in(base / name) for name in class_names]
    labels = np.repeat(np.arange(len(classes)), [len(paths) for paths in classes])
    return Examples(tuple(path for paths in classes for path in paths), labels)


def _images_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"The class folder {folder} is missing.")
    depth = len(folder.parts)
    images = [
        path
        for path in folder.rglob("*")
        if looks_like_media(path.name)
        and not any(part.startswith(_HIDDEN) for part in path.parts[depth:])
        and not path.is_dir()
    ]
    if not images:
        raise InputError(f"The class folder {folder} holds no images.")
    return sorted(images)
