"""The first catalog."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "corrections",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "erasures",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("record", sa.Integer(), nullable=True),
        sa.Column("thumbnail", sa.Integer(), nullable=True),
        sa.Column("upload", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "excludes", sa.Column("pattern", sa.LargeBinary(), nullable=False), sa.PrimaryKeyConstraint("pattern")
    )
    op.create_table(
        "labels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(collation="NOCASE"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "recordings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("stamp", sa.Integer(), nullable=True),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("video", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_recordings_digest"), "recordings", ["digest"], unique=False)
    op.create_table(
        "roots", sa.Column("path", sa.LargeBinary(), nullable=False), sa.PrimaryKeyConstraint("path")
    )
    op.create_table(
        "settings",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "tombstones", sa.Column("digest", sa.LargeBinary(), nullable=False), sa.PrimaryKeyConstraint("digest")
    )
    op.create_table(
        "vocabularies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("branches", sa.Integer(), nullable=False),
        sa.Column("centres", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "files",
        sa.Column("folder", sa.LargeBinary(), nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("modified", sa.Integer(), nullable=False),
        sa.Column("recording", sa.Integer(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["recording"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("folder", "name"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_files_problem", "files", ["problem"], unique=False, sqlite_where=sa.text("problem IS NOT NULL")
    )
    op.create_index(op.f("ix_files_recording"), "files", ["recording"], unique=False)
    op.create_table(
        "frames",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("recording", sa.Integer(), nullable=False),
        sa.Column("position", sa.Float(), nullable=False),
        sa.Column("taken_at", sa.Integer(), nullable=True),
        sa.Column("utc_offset", sa.Integer(), nullable=True),
        sa.Column("instant", sa.Integer(), nullable=False),
        sa.Column("time_source", sa.Text(), nullable=True),
        sa.Column("latitude", sa.Float(), nullable=True),
        sa.Column("longitude", sa.Float(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("thumbnail", sa.Integer(), nullable=False),
        sa.Column("record", sa.Integer(), nullable=False),
        sa.Column("anchor", sa.Integer(), nullable=True),
        sa.Column("indexed", sa.LargeBinary(), nullable=True),
        sa.Column("gist", sa.LargeBinary(), nullable=False),
        sa.Column("blank", sa.Boolean(), nullable=False),
        sa.Column("novelty", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["recording"],
            ["recordings.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("record"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_frames_anchor",
        "frames",
        ["anchor"],
        unique=False,
        sqlite_where=sa.text("anchor IS NOT NULL"),
    )
    op.create_index(op.f("ix_frames_instant"), "frames", ["instant"], unique=False)
    op.create_index(op.f("ix_frames_recording"), "frames", ["recording"], unique=False)
    op.create_index(op.f("ix_frames_taken_at"), "frames", ["taken_at"], unique=False)
    op.create_table(
        "segments",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("vocabulary", sa.Integer(), nullable=True),
        sa.Column("entries", sa.Integer(), nullable=False),
        sa.Column("owners", sa.Integer(), nullable=False),
        sa.Column("first_id", sa.Integer(), nullable=False),
        sa.Column("last_id", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("checksum", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["vocabulary"],
            ["vocabularies.id"],
        ),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "corrected",
        sa.Column("correction", sa.Integer(), nullable=False),
        sa.Column("frame", sa.Integer(), nullable=False),
        sa.Column("taken_at", sa.Integer(), nullable=True),
        sa.Column("utc_offset", sa.Integer(), nullable=True),
        sa.Column("instant", sa.Integer(), nullable=False),
        sa.Column("time_source", sa.Text(), nullable=True),
        sa.Column("latitude", sa.Float(), nullable=True),
        sa.Column("longitude", sa.Float(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["correction"], ["corrections.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["frame"], ["frames.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("correction", "frame"),
    )
    op.create_index(op.f("ix_corrected_frame"), "corrected", ["frame"], unique=False)
    op.create_table(
        "labelled",
        sa.Column("label", sa.Integer(), nullable=False),
        sa.Column("frame", sa.Integer(), nullable=False),
        sa.Column("example", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["frame"], ["frames.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["label"], ["labels.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("label", "frame"),
    )
    op.create_index(op.f("ix_labelled_frame"), "labelled", ["frame"], unique=False)
    _create_enrichment()
    _create_triggers()


def _frame(*, key: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey("frames.id", ondelete="CASCADE")
    return sa.Column("frame", sa.Integer(), owner, primary_key=key, nullable=False, index=not key)


def _group(name: str, *, nullable: bool = False) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), sa.ForeignKey("groups.id", ondelete="CASCADE"), nullable=nullable)


def _create_enrichment() -> None:
    for stage in ("people", "text", "ocr", "places"):
        op.create_table(f"examined_{stage}", _frame(key=True))
    op.create_table(
        "groups",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(collation="NOCASE")),
        sa.Column("hidden", sa.Boolean(), nullable=False),
        sa.Column("stale", sa.Boolean(), nullable=False),
        sa.Column("members", sa.Integer(), nullable=False),
        sa.Column("visits", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("last_seen", sa.Integer()),
        sa.Column("cover", sa.Integer()),
        sa.Index("ix_groups_name", "name", "kind", unique=True, sqlite_where=sa.text("name IS NOT NULL")),
        sa.Index("ix_groups_stale", "kind", sqlite_where=sa.text("stale = 1")),
        sa.Index("ix_groups_visits", "kind", "visits", "members"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "visits",
        sa.Column("id", sa.Integer(), primary_key=True),
        _group("owner"),
        sa.Column("start", sa.Integer()),
        sa.Column("end", sa.Integer()),
        sa.Column("frames", sa.Integer(), nullable=False),
        sa.Column("key_frame", sa.Integer(), nullable=False),
        sa.Index("ix_visits_owner", "owner"),
    )
    op.create_table(
        "faces",
        sa.Column("id", sa.Integer(), primary_key=True),
        _frame(),
        _group("person", nullable=True),
        *(sa.Column(name, sa.Float(), nullable=False) for name in ("left", "top", "right", "bottom")),
        sa.Column("quality", sa.Float(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
        sa.Index("ix_faces_person", "person", "frame"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "descriptions",
        _frame(key=True),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "placed",
        _frame(key=True),
        _group("place"),
        sa.Column("view", sa.Boolean(), nullable=False),
        sa.Index("ix_placed_place", "place", "view"),
    )
    op.execute(
        "CREATE VIRTUAL TABLE readings USING "
        "fts5(text, repeated, boxes UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2')"
    )


def _create_triggers() -> None:
    """A group's summary goes stale when a frame joins it, leaves it, or is given another time."""
    touch = "UPDATE groups SET stale = 1 WHERE stale = 0 AND id IN"
    for table, owner in (("faces", "person"), ("placed", "place")):
        for name, event, changed in (
            ("joined", f"INSERT ON {table}", f"new.{owner}"),
            ("left", f"DELETE ON {table}", f"old.{owner}"),
            ("moved", f"UPDATE OF {owner} ON {table}", f"old.{owner}, new.{owner}"),
            (
                "retimed",
                "UPDATE OF instant, taken_at ON frames",
                f"SELECT {owner} FROM {table} WHERE frame = new.id",
            ),
        ):
            op.execute(f"CREATE TRIGGER {table}_{name} AFTER {event} BEGIN {touch} ({changed}); END")
