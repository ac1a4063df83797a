"""Uploaded files on their way into the catalog.

An empty marker names each until its frames are committed. Only a marked file is ever swept away, so a
catalog restored from an old backup cannot cost the uploads that came after it.
"""

import secrets
from pathlib import Path

from memex.catalog import files as known
from memex.files import make_private_folder, replacing, sync_folder
from memex.storage.store import Store


def write_upload(store: Store, stem: str, suffix: str, content: bytes) -> Path:
    """The caller holds the commit lock until it has committed the file, or failed to."""
    token = secrets.token_hex(8)
    folder = make_private_folder(store.paths.uploads)
    (folder / f"{token}.arriving").touch(mode=0o600)
    make_private_folder(folder / token[:2])
    sync_folder(folder)
    sync_folder(store.folder)
    path = folder / token[:2] / f"{stem}-{token[2:]}{suffix}"
    with replacing(path) as file:
        file.write(content)
    return path


def settle_uploads(store: Store) -> None:
    """Delete the marked files that were never committed, and all markers."""
    if not any(store.paths.uploads.glob("*.arriving")):
        return
    with store.commit_lock.held(), store.database.reading() as connection:
        for marker in list(store.paths.uploads.glob("*.arriving")):
            folder = store.paths.uploads / marker.stem[:2]
            for path in [*folder.glob(f"*-{marker.stem[2:]}.*"), *folder.glob("*.draft")]:
                if known.file_row(connection, store.paths.store(path)) is None:
                    path.unlink()
            marker.unlink()
