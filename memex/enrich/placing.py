"""Groups views into places, from the stored patches alone.

A frame joins the place of a kept *view* with which it shares enough distinct things.
"""

from collections.abc import Sequence

import faiss
import numpy as np
from sqlalchemy import Connection, bindparam, func, select

from memex.catalog.database import among
from memex.catalog.enrichment import examined, groups, placed
from memex.catalog.frames import FrameRow, passes
from memex.catalog.schema import frames
from memex.core import Core
from memex.enrich.coverage import pending
from memex.enrich.summaries import refresh
from memex.enrich.things import Things
from memex.enrich.towns import kilometres_between
from memex.options import Filter
from memex.progress import Progress
from memex.storage.store import Store
from memex.vision.encoding import PATCH_BYTES

_PAGE = 128
_CONTENDERS = 8
_SAME_PLACE, _SAME_VIEW = 20, 33  # shared things; a frame has about 60
_NEARLY_ALL = 0.8  # what is enough of a frame that has fewer
_FARTHEST_KILOMETRES = 1

_PLACED = select(placed.c.place, frames.c.record, frames.c.latitude, frames.c.longitude).join(frames)
_PLACE_OF_RECORD = _PLACED.where(frames.c.record == bindparam("record"))


class _Placer:
    def __init__(self, store: Store, connection: Connection) -> None:
        self._store = store
        self._gists = faiss.IndexBinaryFlat(8 * PATCH_BYTES)
        self._views: list[int] = []
        views = select(frames.c.id, frames.c.gist).join(placed).where(placed.c.view)
        for rows in connection.execute(views).partitions(2**16):
            self._keep(rows)

    def _keep(self, rows: Sequence[FrameRow]) -> None:
        self._gists.add(np.frombuffer(b"".join(row.gist for row in rows), np.uint8).reshape(len(rows), -1))
        self._views += [row.id for row in rows]

    def place(self, connection: Connection, row: FrameRow) -> None:
        # Ingest has already matched a routine frame with its anchor.
        anchor = row.anchor and connection.execute(_PLACE_OF_RECORD, {"record": row.anchor}).first()
        if anchor and _may_be_one_place(row, anchor):
            connection.execute(placed.insert(), {"frame": row.id, "place": anchor.place, "view": False})
            return
        [stored] = self._store.encodings.read([row.record])
        if stored is None:
            return
        things = Things.of(stored)
        shared, place = self._best_view(connection, row, things)
        nearly_all = _NEARLY_ALL * things.weights.sum()
        if shared < min(_SAME_PLACE, nearly_all):
            place = connection.execute(
                groups.insert().values(kind="place").returning(groups.c.id)
            ).scalar_one()
        is_view = bool(shared < min(_SAME_VIEW, nearly_all))
        connection.execute(placed.insert(), {"frame": row.id, "place": place, "view": is_view})
        if is_view:
            self._keep([row])

    def _best_view(self, connection: Connection, row: FrameRow, things: Things) -> tuple[float, int]:
        faiss.omp_set_num_threads(1)
        nearest = self._gists.search(np.frombuffer(row.gist, np.uint8)[None], _CONTENDERS)[1][0]
        views = connection.execute(
            _PLACED.where(among(frames.c.id, (self._views[n] for n in nearest if n >= 0)))
        )
        near = [view for view in views if _may_be_one_place(row, view)]
        stored = zip(near, self._store.encodings.read(view.record for view in near), strict=True)
        return max(
            ((things.shared_with(Things.of(raw)), view.place) for view, raw in stored if raw), default=(0, 0)
        )


def _may_be_one_place(first: FrameRow, second: FrameRow) -> bool:
    if first.latitude is None or second.latitude is None:
        return True
    positions = ((row.latitude, row.longitude) for row in (first, second))
    return kilometres_between(*positions) <= _FARTHEST_KILOMETRES


def place_new_frames(core: Core, wanted: Filter, progress: Progress) -> int:
    """Returns how many frames were examined."""
    store, done, last = core.store, 0, 0
    refresh(store)  # which gives a view to each place whose own were forgotten
    with store.database.reading() as connection:
        due = select(frames).where(passes(connection, wanted), pending("places"))
        total = connection.scalar(select(func.count()).select_from(due.subquery())) or 0
        if not total:
            return 0
        placer = _Placer(store, connection)
    while done < total:
        progress("Finding places", done, total)
        with store.writing() as connection:
            rows = connection.execute(due.where(frames.c.id > last).order_by(frames.c.id).limit(_PAGE)).all()
            if not rows:
                break
            for row in rows:
                if not row.blank:
                    placer.place(connection, row)
            connection.execute(examined["places"].insert(), [{"frame": row.id} for row in rows])
        done, last = done + len(rows), rows[-1].id
    return done
