"""The library's own access token for the server, made on first use."""

import secrets
import zlib
from pathlib import Path

from memex.errors import LibraryError
from memex.files import replacing
from memex.storage.store import Store

_NAME = "token"


def _with_checksum(secret: bytes) -> bytes:
    return b"%b%08x" % (secret, zlib.crc32(secret))


def token_problem(folder: Path) -> str | None:
    path = folder / _NAME
    if path.exists() and (token := path.read_bytes()) != _with_checksum(token[:-8]):
        return f"{path} is damaged. Delete it to get a new token."
    return None


def read_token(store: Store) -> str:
    folder = store.folder
    with store.commit_lock.held():
        if not (folder / _NAME).exists():
            with replacing(folder / _NAME) as file:
                file.write(_with_checksum(secrets.token_hex(20).encode()))
    if problem := token_problem(folder):
        raise LibraryError(problem)
    return (folder / _NAME).read_text()
