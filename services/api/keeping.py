"""Routes that keep a library. None reads or writes a path that the caller names."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Annotated, BinaryIO, cast

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from memex.keeping.export import Format
from services.api import forgetting, times
from services.api.common import FilterFields, TheJobs, TheLibrary, reply
from services.api.jobs import Job

router = APIRouter(tags=["keeping"])
router.include_router(forgetting.router)
router.include_router(times.router)

_EXPORT_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


class Export(FilterFields):
    format: Format = "jsonl"


@dataclass
class Roots:
    roots: list[str]


@router.get("/roots", response_model=Roots)
def roots(library: TheLibrary) -> Response:
    """The folders that were given to ingest."""
    return reply(Roots(list(map(str, library.roots()))))


@router.post("/rescan", response_model=Job, status_code=202)
def rescan(library: TheLibrary, jobs: TheJobs) -> Response:
    """Ingest the known folders again. `GET /api/jobs` has the report when it is done."""
    return reply(jobs.start("rescan", lambda progress: library.rescan(progress=progress)), 202)


@router.post("/reindex", response_model=Job, status_code=202)
def reindex(library: TheLibrary, jobs: TheJobs) -> Response:
    """Relearn the vocabularies and rebuild the index."""
    return reply(jobs.start("reindex", lambda progress: {"frames": library.reindex(progress)}), 202)


@router.post("/check", response_model=Job, status_code=202)
def check(library: TheLibrary, jobs: TheJobs, repair: bool = False) -> Response:
    """Verify all that is stored. The job's result has `ok`, `problems` and `repaired`."""
    return reply(jobs.start("check", lambda progress: library.check(repair=repair, progress=progress)), 202)


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in _EXPORT_TYPES.values()}}},
)
def export(wanted: Annotated[Export, Query()], library: TheLibrary) -> Response:
    """Frames, times and labels, as a download."""
    parts = library.export(wanted.format, **wanted.filters)
    return _download(parts, _EXPORT_TYPES[wanted.format], f"memex.{wanted.format}")


@router.get("/backup", response_class=Response, responses={200: {"content": {"application/x-tar": {}}}})
def backup(library: TheLibrary) -> Response:
    """A consistent copy, which opens as a library once it is unpacked."""
    # Spooled, so that a slow download holds no lock; and with no name, so that a crash leaves no copy.
    file = tempfile.TemporaryFile(dir=library.core.store.folder)  # noqa: SIM115
    try:
        library.archive(cast(BinaryIO, file))
    except BaseException:
        file.close()
        raise
    answer = _download(_blocks(file), "application/x-tar", "memex-library.tar")
    answer.headers["Content-Length"] = str(file.tell())
    return answer


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(2**20):
            yield block


def _download(parts: Iterator[bytes], media_type: str, name: str) -> Response:
    return StreamingResponse(
        parts, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, media_type
    )
