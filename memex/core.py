"""The parts of an open library that every feature shares."""

import logging
import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import cast

from memex.arrays import Pixels
from memex.catalog import files as known
from memex.catalog.frames import FrameRow
from memex.errors import InputError, LibraryBusyError, LibraryError, MemexError, UnreadableMediaError
from memex.index.inverted import InvertedIndex
from memex.index.upkeep import Upkeep
from memex.ingest.erasure import finish_erasures
from memex.ingest.writer import Writer, require_fingerprint
from memex.media.pictures import read_picture
from memex.models import Models
from memex.options import EncoderName, require_choice
from memex.storage.store import Store
from memex.vision.encoder import Encoder
from memex.vision.features import fit_within
from memex.vision.thumbnails import decompress

_MOST_QUERY_THREADS = 4


class Core:
    def __init__(self, folder: Path, encoder: EncoderName | None, models: Models) -> None:
        if encoder is not None:
            require_choice("encoder", encoder, EncoderName)
        self.store, self.models = Store(folder), models
        self.index = InvertedIndex(self.store)
        self.writer = Writer(self.index)
        self._wanted_encoder = encoder
        self._encoder: Encoder | None = None
        self._loading = threading.Lock()
        self._background = ThreadPoolExecutor(1, "upkeep")
        self._tidying: Future[None] | None = None

    @property
    def recorded_encoder(self) -> EncoderName | None:
        """The encoder that made the library's frames. The first frame decides."""
        fingerprint = self.store.settings().get("fingerprint")
        return cast(EncoderName, fingerprint.split("-")[0]) if fingerprint else None

    @property
    def encoder_name(self) -> EncoderName:
        recorded, wanted = self.recorded_encoder, self._wanted_encoder
        if recorded and wanted and recorded != wanted:
            raise InputError(f"This library uses the {recorded} encoder. For {wanted}, make a new library.")
        return recorded or wanted or "dinov2"

    def encoder(self) -> Encoder:
        with self._loading:
            recorded = self.store.settings().get("fingerprint")
            if self._encoder is None or recorded not in (None, self._encoder.fingerprint):
                threads = min(os.process_cpu_count() or 1, _MOST_QUERY_THREADS)
                self._encoder = Encoder.load(self.encoder_name, self.models, threads)
            require_fingerprint(recorded, self._encoder.fingerprint)
            return self._encoder

    def thumbnail(self, row: FrameRow) -> bytes:
        [stored] = self.store.thumbnails.read([row.thumbnail])
        if stored is None:
            raise LibraryError(f"The thumbnail of frame {row.id} is damaged. Run `memex check --repair`.")
        return stored

    def original(self, row: FrameRow) -> Path | None:
        """A file of the frame that is there now, and is as it was when it was read."""
        with self.store.database.reading() as connection:
            copies = known.rows_of(connection, row.recording)
        for copy in copies:
            path = self.store.paths.restore(known.joined(copy))
            with suppress(OSError):
                if copy.problem is None and path.stat().st_size == copy.size:
                    return path
        return None

    def picture(self, row: FrameRow, longest_side: int) -> Pixels:
        """From the original, or from the thumbnail while its drive is away."""
        if path := self.original(row):
            with suppress(UnreadableMediaError):
                return read_picture(path, longest_side, position=row.position).pixels
        return fit_within(decompress(self.thumbnail(row)), longest_side)

    def tidy(self) -> None:
        """Finish erasures and merge segments, unless another process is at it."""
        with suppress(LibraryBusyError), self.store.upkeep_lock.held(patience=0):
            finish_erasures(self.index)
            Upkeep(self.index).tidy()

    def tidy_soon(self) -> None:
        if self._tidying is None or self._tidying.done() or self._tidying.running():
            self._tidying = self._background.submit(self._tidy_or_warn)

    def tidy_now(self) -> None:
        self._background.submit(self._tidy_or_warn).result()

    def _tidy_or_warn(self) -> None:
        # Everything is committed by now, so a failure here costs speed alone and is tried again.
        try:
            self.tidy()
        except (MemexError, OSError) as error:
            logging.getLogger("memex").warning("The index could not be tidied: %s", error)

    def close(self) -> None:
        self._background.shutdown()
        self.index.release()
        self.store.close()
