"""Where pretrained weights come from, and where what is built from them is kept."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from filelock import FileLock

from memex.errors import ModelError
from memex.files import make_private_folder, replacing

# ONNX Runtime reads this as it is imported. Without it, it keeps a device id and reports to its makers,
# which its own call to disable telemetry comes too late to prevent.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


@dataclass(frozen=True)
class Models:
    """Weights come from `folder` if it is given, and otherwise once from the Hugging Face hub."""

    folder: Path | None = None
    cache: Path = field(default_factory=lambda: platformdirs.user_cache_path("memex"))

    def fetch(self, repository: str, filename: str) -> Path:
        if self.folder is None:
            return self._fetch_from_hub(repository, filename)
        folder = self.folder.expanduser()
        for place in (folder / repository, folder / repository.split("/")[-1], folder):
            if (place / filename).is_file():
                return place / filename
        raise ModelError(
            f"{filename} of {repository} is not in {folder}. Download it from "
            f"https://huggingface.co/{repository} into {folder / repository}."
        )

    def derived(self, source: Path, name: str, build: Callable[[], bytes]) -> Path:
        """Return a file made by `build`, which runs once for each `name` and version of `source`."""
        status = source.stat()
        key = hashlib.sha256(ascii((source.resolve(), status.st_size, status.st_mtime_ns)).encode())
        path = self.cache / f"{key.hexdigest()[:16]}-{name}"
        if not path.exists():
            with self._making(path):
                if not path.exists():
                    content = build()
                    with replacing(path) as file:
                        file.write(content)
        return path

    @contextmanager
    def _making(self, path: Path) -> Iterator[None]:
        """A server and every worker may miss a file at the same moment. One makes it, and the rest wait."""
        lock = FileLock(path.with_name(f"{path.name}.lock"))
        try:
            make_private_folder(path.parent)
            lock.acquire()
        except OSError as error:
            raise ModelError(f"Cannot keep models in {self.cache}: {error.strerror}.") from error
        try:
            yield
        finally:
            lock.release()

    def _fetch_from_hub(self, repository: str, filename: str) -> Path:
        # A model that is already here is found without the hub's client, which would go online.
        target = self.cache / repository
        path = target / filename
        if not path.is_file():
            with self._making(path):
                if not path.is_file():
                    _download(repository, filename, target)
        return path


def _download(repository: str, filename: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(repository, filename, local_dir=folder)
    except Exception as error:
        raise ModelError(
            f"Could not download {filename} of {repository} ({type(error).__name__}). Connect to the "
            f"internet once, or fetch it from https://huggingface.co/{repository} and name its folder "
            "with --models or MEMEX_MODELS."
        ) from error
