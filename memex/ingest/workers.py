"""Encoding processes, one a core. A decoder that crashes or hangs takes down one of them, and one file.

They are plain subprocesses: `multiprocessing` would run the caller's script again in each, and its pools
break as a whole when one worker dies.
"""

import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol, cast

from memex.errors import MemexError, UnreadableMediaError
from memex.ingest.encoding import EncodedFrame
from memex.media.shots import ReadOptions
from memex.models import Models
from memex.options import EncoderName

SECONDS_PER_FRAME = 120.0
_COMMAND = [sys.executable, "-P", "-m", "memex.ingest.worker"]


@dataclass(frozen=True)
class EncodedFile:
    fingerprint: str
    frames: list[EncodedFrame]


class Workers(Protocol):
    @property
    def count(self) -> int: ...

    def submit(self, path: Path, options: ReadOptions) -> Future[EncodedFile]: ...

    def close(self) -> None: ...


class WorkerLostError(UnreadableMediaError):
    """The process died or was stopped while it read a file."""


class _CrashError(WorkerLostError):
    """It died by itself, which may not be the file's doing: memory may have run short."""


def usable_cores() -> int:
    """How many workers to start. Unlike `os`, joblib knows a container's share of the machine."""
    from joblib import cpu_count

    return int(cpu_count())


class _Process:
    def __init__(self, name: EncoderName, models: Models) -> None:
        self._process = subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._requests, self._answers = (
            cast(IO[bytes], self._process.stdin),
            cast(IO[bytes], self._process.stdout),
        )
        self._fingerprint = ""
        self._send((name, models))

    def encode(self, path: Path, options: ReadOptions) -> EncodedFile:
        if not self._fingerprint:
            try:
                # No deadline: the first start downloads the model, on whatever link there is.
                self._fingerprint = cast(str, self._receive(threading.TIMEOUT_MAX))
            except WorkerLostError as error:
                raise MemexError(
                    "An encoding process could not start. Is the machine out of memory?"
                ) from error
        self._send((path, options))
        answers = iter(lambda: self._receive(SECONDS_PER_FRAME), None)
        return EncodedFile(self._fingerprint, cast(list[EncodedFrame], list(answers)))

    @property
    def usable(self) -> bool:
        return bool(self._fingerprint) and self._process.poll() is None

    def _send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # the next `_receive` reports it
            pickle.dump(message, self._requests)
            self._requests.flush()

    def _receive(self, patience: float) -> object:
        started = time.monotonic()
        deadline = threading.Timer(patience, self.kill)
        deadline.daemon = True
        deadline.start()
        try:
            message = pickle.load(self._answers)
        except EOFError, pickle.UnpicklingError:
            timed_out = time.monotonic() - started >= patience
            self.kill()
            if timed_out:
                raise WorkerLostError(f"the decoder gave no answer in {patience:g} seconds") from None
            raise _CrashError("the decoder crashed") from None
        finally:
            deadline.cancel()
        if isinstance(message, MemexError):
            raise message
        return message

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        self._answers.close()
        with suppress(BrokenPipeError):
            self._requests.close()


class LocalWorkers:
    """Processes start when there is work for them, and stay until `close`."""

    def __init__(self, name: EncoderName, models: Models, count: int) -> None:
        self.count = count
        self._name, self._models = name, models
        self._threads = ThreadPoolExecutor(count, "encode")
        self._turn, self._closed = threading.Lock(), False
        self._idle: list[_Process] = []
        self._started: set[_Process] = set()

    def submit(self, path: Path, options: ReadOptions) -> Future[EncodedFile]:
        return self._threads.submit(self._encode, path, options)

    def _encode(self, path: Path, options: ReadOptions) -> EncodedFile:
        try:
            return self._try(self._take(fresh=False), path, options)
        except _CrashError:
            return self._try(self._take(fresh=True), path, options)

    def _take(self, fresh: bool) -> _Process:
        with self._turn:
            if self._closed:
                raise CancelledError
            if self._idle and not fresh:
                return self._idle.pop()
            process = _Process(self._name, self._models)
            self._started.add(process)
            return process

    def _try(self, process: _Process, path: Path, options: ReadOptions) -> EncodedFile:
        try:
            return process.encode(path, options)
        finally:
            if process.usable:
                self._idle.append(process)
            else:
                self._started.discard(process)
                process.close()

    def close(self) -> None:
        with self._turn:
            self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in list(self._started):
            process.kill()
        self._threads.shutdown()
        for process in self._started:
            process.close()
