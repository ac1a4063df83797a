"""The catalog's tables. `migrations/` builds them, and a test keeps the two alike.

Paths are bytes, since a file's name need not be UTF-8. Times are microseconds since 1970.
"""

from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

REVISION = "0001"

metadata = MetaData()

settings = Table(
    "settings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

# One photo or video, however many copies of it there are.
recordings = Table(
    "recordings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", LargeBinary, nullable=False, index=True),  # SHA-256 of the file
    Column("stamp", Integer),  # the time that the file itself gives, which tells copies apart
    Column("path", LargeBinary, nullable=False),  # where it was last seen
    Column("video", Boolean, nullable=False),
)

files = Table(
    "files",
    metadata,
    Column("folder", LargeBinary, primary_key=True),
    Column("name", LargeBinary, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("modified", Integer, nullable=False),  # nanoseconds
    Column("recording", ForeignKey("recordings.id", ondelete="CASCADE"), index=True),
    Column("problem", Text),  # why it was skipped
    Index("ix_files_problem", "problem", sqlite_where=text("problem IS NOT NULL")),
    sqlite_with_rowid=False,
)

frames = Table(
    "frames",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("recording", ForeignKey("recordings.id"), nullable=False, index=True),
    Column("position", Float, nullable=False),
    Column("taken_at", Integer, index=True),
    Column("utc_offset", Integer),  # minutes
    Column("instant", Integer, nullable=False, index=True),  # for ordering; undated frames come last
    Column("time_source", Text),
    Column("latitude", Float),
    Column("longitude", Float),
    Column("note", Text),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("thumbnail", Integer, nullable=False),  # offset in its pack
    Column("record", Integer, nullable=False, unique=True),  # offset of its encoding; its id in the index
    Column("anchor", Integer),  # for a routine frame, the record whose index entries stand in for its own
    Column("indexed", LargeBinary),  # for a routine frame, which patches have entries all the same
    Column("gist", LargeBinary, nullable=False),
    Column("blank", Boolean, nullable=False),
    Column("novelty", Float, nullable=False),
    Index("ix_frames_anchor", "anchor", sqlite_where=text("anchor IS NOT NULL")),
    sqlite_autoincrement=True,
)

# The folders that were given to ingest. One that is missing or empty is a drive that is away.
roots = Table("roots", metadata, Column("path", LargeBinary, primary_key=True))

excludes = Table("excludes", metadata, Column("pattern", LargeBinary, primary_key=True))

# One-way hashes of what was forgotten.
tombstones = Table("tombstones", metadata, Column("digest", LargeBinary, primary_key=True))

# Bytes that no row refers to any longer, and that are still to be wiped.
erasures = Table(
    "erasures",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("record", Integer),
    Column("thumbnail", Integer),
    Column("upload", LargeBinary),
    sqlite_autoincrement=True,
)

vocabularies = Table(
    "vocabularies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("branches", Integer, nullable=False),
    Column("centres", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

segments = Table(
    "segments",
    metadata,
    Column("name", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("vocabulary", ForeignKey("vocabularies.id")),  # None for the single word of a young library
    Column("entries", Integer, nullable=False),
    Column("owners", Integer, nullable=False),  # how many ids have entries
    Column("first_id", Integer, nullable=False),
    Column("last_id", Integer, nullable=False),
    Column("size", Integer, nullable=False),
    Column("checksum", Integer, nullable=False),
)

corrections = Table(
    "corrections",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("description", Text, nullable=False),
    sqlite_autoincrement=True,
)

# What a correction replaced, so that it can be undone.
corrected = Table(
    "corrected",
    metadata,
    Column("correction", ForeignKey("corrections.id", ondelete="CASCADE"), primary_key=True),
    Column("frame", ForeignKey("frames.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("taken_at", Integer),
    Column("utc_offset", Integer),
    Column("instant", Integer, nullable=False),
    Column("time_source", Text),
    Column("latitude", Float),
    Column("longitude", Float),
    Column("note", Text),
)

labels = Table(
    "labels",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text(collation="NOCASE"), nullable=False, unique=True),
)

labelled = Table(
    "labelled",
    metadata,
    Column("label", ForeignKey("labels.id", ondelete="CASCADE"), primary_key=True),
    Column("frame", ForeignKey("frames.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("example", Boolean, nullable=False),  # taught by the user, not inferred
)
