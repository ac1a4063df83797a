"""Opens the SQLite file, migrates it, and hands out transactions."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, QueuePool, create_engine, func, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql.selectable import TableValuedAlias

from memex.catalog.schema import REVISION, settings
from memex.errors import LibraryError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the revisions inside the package; a checkout has them beside it.
MIGRATIONS = (
    _PACKAGE / "_migrations" if (_PACKAGE / "_migrations").is_dir() else _PACKAGE.parent / "migrations"
)
_PRAGMAS = ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "temp_store = MEMORY")


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1)

    def _connect(self) -> sqlite3.Connection:
        # Without an isolation level the driver leaves BEGIN to us, so reads and DDL are in transactions too.
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection outside any transaction."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            # The statement and its parameters stay out of the message: they hold private names.
            hint = " Is the disk full?" if "I/O" in str(error.orig) else ""
            raise LibraryError(f"The catalog {self.path} failed: {error.orig}.{hint}") from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A snapshot, which never waits for the writer."""
        with self.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def is_current(self) -> bool:
        """False if migrations are due. Refuses a catalog that a newer version wrote."""
        with self.reading() as connection:
            if not connection.exec_driver_sql("PRAGMA table_info(alembic_version)").first():
                return False
            revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if revision != REVISION and not any((MIGRATIONS / "versions").glob(f"{revision}_*.py")):
            raise LibraryError(
                f"{self.path.parent} was written by a newer memex (format {revision}). Upgrade to open it."
            )
        return bool(revision == REVISION)

    def migrate(self) -> None:
        """Run every due revision in one transaction, so that a failure changes nothing."""
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            # Rebuilding a table with foreign keys on would empty its cascading children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            try:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
                connection.commit()
            finally:
                connection.rollback()
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")

    def empty_log(self) -> bool:
        """Fold the write-ahead log into the file and truncate it. False if a reader held it too long."""
        with self.connect() as connection:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]

    def rebuild(self) -> None:
        """Write the file anew from its live rows alone."""
        with self.connect() as connection:
            connection.exec_driver_sql("PRAGMA temp_store = FILE")  # the whole catalog passes through it
            try:
                connection.exec_driver_sql("VACUUM")
            finally:
                connection.exec_driver_sql("PRAGMA temp_store = MEMORY")

    def close(self) -> None:
        self._engine.dispose()


def values_of(values: Iterable[int]) -> TableValuedAlias:
    """The values as a table, from one parameter: any number fits, and the statement is compiled once."""
    return func.json_each(json.dumps(list(map(int, values)))).table_valued("value")


def among(column: ColumnElement[Any], values: Iterable[int]) -> ColumnElement[bool]:
    return column.in_(select(values_of(values)))


def read_settings(connection: Connection) -> dict[str, str]:
    return {row.key: row.value for row in connection.execute(select(settings))}


def write_setting(connection: Connection, key: str, value: object) -> None:
    connection.execute(insert(settings).prefix_with("OR REPLACE"), {"key": key, "value": str(value)})
