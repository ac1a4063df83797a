"""The folders that were given to ingest, each with the options that it was read with."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from sqlalchemy import Connection, exists, select

from memex.catalog import files as known
from memex.catalog.database import read_settings, write_setting
from memex.catalog.schema import files, roots
from memex.media.shots import ReadOptions
from memex.storage.store import Store

_SETTING = "root_options"


def read_roots(connection: Connection) -> dict[Path, ReadOptions]:
    options = json.loads(read_settings(connection).get(_SETTING, "{}"))
    names = map(os.fsdecode, connection.scalars(select(roots.c.path).order_by(roots.c.path)))
    return {Path(name): ReadOptions(**options.get(name, {})) for name in names}


def remember_roots(store: Store, folders: Sequence[Path], options: ReadOptions) -> None:
    """Also lets go of the roots that are no longer there and that no file lies in, as after a rename."""

    def revised(connection: Connection) -> dict[Path, ReadOptions]:
        kept = {root: old for root, old in read_roots(connection).items() if _is_in_use(connection, root)}
        return kept | dict.fromkeys(folders, options)

    with store.database.reading() as connection:
        if revised(connection) == read_roots(connection):
            return
    with store.writing() as connection:
        wanted = revised(connection)
        connection.execute(roots.delete())
        for root in wanted:
            connection.execute(roots.insert(), {"path": os.fsencode(root)})
        write_setting(connection, _SETTING, json.dumps({str(root): asdict(wanted[root]) for root in wanted}))


def _is_in_use(connection: Connection, root: Path) -> bool:
    return os.path.lexists(root) or bool(connection.scalar(select(exists(files).where(known.inside(root)))))
