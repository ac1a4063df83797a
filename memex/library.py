"""The facade. Each base class is one side of it: taking in, browsing, enriching, keeping."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Self, Unpack

import platformdirs
from PIL import Image

from memex.browsing import Browsing
from memex.core import Core
from memex.enrich.facade import Enrichment
from memex.enrich.finding import find
from memex.ingesting import Ingesting, PathLike
from memex.keeping.facade import Keeping
from memex.media.typed_dates import parse_duration
from memex.models import Models
from memex.options import EncoderName, Filter, Filters, Mode, Order, SearchOptions
from memex.results import Changes, Hit, Hits
from memex.search.changes import changes_in
from memex.search.feedback import with_feedback
from memex.search.presenting import present
from memex.search.query import Example, Query, Subject
from memex.search.sheet import draw_sheet


class Library(Ingesting, Browsing, Enrichment, Keeping):
    """A life-log's index, in `folder`, which is made on first use. Threads and processes may share it.

    `encoder` matters only to a new library. `models` is a folder to take weights from in place of the hub.
    """

    def __init__(
        self,
        folder: PathLike | None = None,
        *,
        encoder: EncoderName | None = None,
        models: PathLike | None = None,
    ) -> None:
        place = Path(folder) if folder else platformdirs.user_data_path("memex")
        self.core = Core(place, encoder, Models(Path(models) if models else None))

    def search(
        self,
        image: Example | None = None,
        *,
        text: str | None = None,
        mode: Mode = "auto",
        region: str | Sequence[float] | None = None,
        limit: int = 20,
        all_frames: bool = False,
        order: Order = "score",
        explain: bool = False,
        more: Sequence[int] = (),
        fewer: Sequence[int] = (),
        following: Example | None = None,
        following_text: str | None = None,
        within: timedelta | str = "1h",
        **filters: Unpack[Filters],
    ) -> Hits:
        """The other times that this was seen, best first.

        An image is a path, a file's bytes, a Pillow image, an RGB array, a frame, or a frame's id.
        `more` and `fewer` are ids of frames that the hits should be more, or less, like.
        `following` and `following_text` keep to what came `within` a while after seeing that.
        """
        options = SearchOptions(mode, limit, all_frames, order, explain, Filter.parse(**filters))
        if image is None and not more and text is not None and not text.strip():
            return Hits(note="The text is blank.")
        query = Query(
            subject=None if image is None else Subject.read(self.core, image, region),
            text=text,
            more=tuple(more),
            fewer=tuple(fewer),
            following=None if following is None else Subject.read(self.core, following),
            following_text=following_text,
            within=parse_duration(within) if isinstance(within, str) else within,
        )
        findings = with_feedback(self.core, query, lambda asked: find(self.core, asked, options))
        return present(self.core.store, findings, query, options)

    def changes(self, image: Example) -> Changes:
        """What is unusual in a picture, given the other times that its view was seen."""
        return changes_in(self.core, Subject.read(self.core, image))

    def sheet(self, searches: Sequence[tuple[Example | None, Sequence[Hit]]]) -> Image.Image:
        """Draw each query beside its hits. Hits found with `explain` show what earned their score."""
        return draw_sheet(self.core, searches)

    def close(self) -> None:
        self.core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
