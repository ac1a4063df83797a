"""One immutable, memory-mapped file of FAISS inverted lists: a list a word, an entry an id and a signature.

After FAISS's own bytes come the length of each list, and a footer with the format and the encoder.
"""

import struct
import threading
import zlib
from collections.abc import Iterator
from pathlib import Path

import faiss
import numpy as np

from memex.arrays import Bits, Integers
from memex.errors import LibraryError
from memex.files import replacing
from memex.index.kinds import Entries

_FOOTER = struct.Struct("<16s48sI")  # format, encoder fingerprint, lists
_FORMAT = b"memex segment 1"


class SegmentBuilder:
    def __init__(self, signature_bytes: int, words: int) -> None:
        bits = 8 * signature_bytes
        # Words are assigned before FAISS sees them, so its quantiser stays empty.
        self._lists = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(bits), bits, words)
        self._lists.is_trained = True
        self._lengths = np.zeros(words, np.int64)
        self.ids: Integers = np.zeros(0, np.int64)  # distinct, ascending

    def __len__(self) -> int:
        return int(self._lists.ntotal)

    def add(self, entries: Entries, words: Integers) -> None:
        # Named, since FAISS takes bare pointers and a temporary would be freed under it.
        signatures, ids, words = map(np.ascontiguousarray, (entries.signatures, entries.ids, words))
        self._lists.add_core(len(ids), faiss.swig_ptr(signatures), faiss.swig_ptr(ids), faiss.swig_ptr(words))
        self._lengths += np.bincount(words, minlength=len(self._lengths))
        every = np.sort(np.concatenate([self.ids, ids]))
        self.ids = every[np.diff(every, prepend=-1) != 0]

    def write(self, path: Path, fingerprint: str) -> None:
        # Through Python's file, since FAISS's own writer neither syncs nor notices a full disk.
        failures: list[OSError] = []
        with replacing(path) as file:

            def write(chunk: bytes) -> int:
                try:
                    file.write(chunk)
                except OSError as error:
                    failures.append(error)
                return len(chunk)

            faiss.write_index_binary(self._lists, faiss.PyCallbackIOWriter(write))
            if failures:
                raise failures[0]
            file.write(self._lengths.astype("<u4").tobytes())
            file.write(_FOOTER.pack(_FORMAT, fingerprint.encode(), len(self._lengths)))


class Segment:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            file.seek(-_FOOTER.size, 2)
            version, _, words = _FOOTER.unpack(file.read(_FOOTER.size))
            if version.rstrip(b"\0") != _FORMAT or 4 * words > file.tell():
                raise LibraryError(f"{path} is damaged. Run `memex check --repair`.")
            file.seek(-_FOOTER.size - 4 * words, 2)
            self.lengths = np.frombuffer(file.read(4 * words), "<u4")
        try:
            self._lists = faiss.read_index_binary(str(path), faiss.IO_FLAG_MMAP)
        except RuntimeError as error:
            path.stat()  # a segment that was merged away just now is not a damaged one
            raise LibraryError(f"{path} is damaged. Run `memex check --repair`.") from error
        # FAISS would start 32 threads a search to read the lists ahead.
        faiss.downcast_InvertedLists(self._lists.invlists).prefetch_nthread = 0
        self._turn = threading.Lock()  # `nprobe` is a property of the index, not of a call

    def matches(self, signatures: Bits, words: Integers, radius: int) -> tuple[Integers, Integers, Integers]:
        """Every entry within `radius` of a signature, in that signature's `words` (-1 for none).

        Returns which signature, the entry's id, and their distance.
        """
        faiss.omp_set_num_threads(1)
        with self._turn:
            self._lists.nprobe = words.shape[1]
            limits, distances, ids = self._lists.range_search_preassigned(signatures, radius, words, None)
        which = np.repeat(np.arange(len(signatures)), np.diff(limits).astype(np.int64))
        return which, ids, distances.astype(np.int64)

    def read(self, chunk: int = 2**19) -> Iterator[tuple[Entries, Integers]]:
        """All entries with their words, about `chunk` at a time."""
        lists, width = self._lists.invlists, self._lists.code_size
        words = np.flatnonzero(self.lengths)
        batches = np.cumsum(self.lengths[words]) // chunk
        for batch in np.split(words, np.flatnonzero(np.diff(batches)) + 1):
            sized = list(zip(batch.tolist(), self.lengths[batch].tolist(), strict=True))
            ids = [faiss.rev_swig_ptr(lists.get_ids(word), count) for word, count in sized]
            codes = [faiss.rev_swig_ptr(lists.get_codes(word), count * width) for word, count in sized]
            entries = Entries(np.concatenate(ids), np.concatenate(codes).reshape(-1, width))
            yield entries, np.repeat(batch, self.lengths[batch])


def checksum(path: Path) -> int:
    value = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            value = zlib.crc32(block, value)
    return value
