import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from memex.catalog import database
from memex.catalog.schema import REVISION, metadata
from memex.errors import LibraryError
from memex.storage.store import Store

NEXT_REVISION = f"""
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{REVISION}"

def upgrade():
    with op.batch_alter_table("labels", recreate="always") as batch:
        batch.add_column(sa.Column("colour", sa.Text))
    op.execute("{{last_step}}")
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def dump(folder):
    with closing(sqlite3.connect(folder / "catalog.sqlite")) as connection:
        return list(connection.iterdump())


def test_the_migrations_build_the_schema(tmp_path):
    assert ScriptDirectory(str(database.MIGRATIONS)).get_current_head() == REVISION
    with closing(Store(tmp_path)) as store, store.database.reading() as connection:
        options = {"include_name": lambda name, kind, _: kind != "table" or not name.startswith("readings")}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        declared = dict(connection.exec_driver_sql("SELECT name, sql FROM sqlite_master").all())
    for table in metadata.tables.values():
        never_reuses_ids = table.dialect_options["sqlite"]["autoincrement"]
        assert ("AUTOINCREMENT" in declared[table.name]) == never_reuses_ids, table.name


def test_a_library_from_a_newer_version_is_refused_untouched(tmp_path, memex):
    with closing(Store(tmp_path)) as store, store.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    before = contents(tmp_path)
    result = memex("ingest", tmp_path, "--library", tmp_path)
    assert (result.code, "newer memex" in result.err, contents(tmp_path)) == (1, True, before)


@pytest.fixture
def upgrade_with(filled, tmp_path, monkeypatch):
    """Open a labelled library as a version with one more revision would."""
    filled.labels.teach("kitchen", [1])
    filled.close()
    shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(database, "MIGRATIONS", tmp_path / "migrations")
    monkeypatch.setattr(database, "REVISION", "9000")

    def upgrade(last_step):
        (tmp_path / "migrations/versions/9000_next.py").write_text(NEXT_REVISION.format(last_step=last_step))
        Store(tmp_path / "library").close()

    return upgrade


def test_a_failed_migration_changes_nothing(upgrade_with, tmp_path):
    before = dump(tmp_path / "library")
    with pytest.raises(LibraryError, match="nowhere"):
        upgrade_with("DELETE FROM nowhere")
    assert dump(tmp_path / "library") == before


def test_rebuilding_a_table_keeps_the_rows_that_hang_on_it(upgrade_with, tmp_path):
    upgrade_with("SELECT 1")
    after = "\n".join(dump(tmp_path / "library"))
    assert "colour" in after
    assert 'INSERT INTO "labelled"' in after
