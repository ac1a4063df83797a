"""The HTTP application: routes, guard, errors and the web page."""

import logging
import mimetypes
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from memex.errors import InputError, LibraryBusyError, MemexError, NotFoundError, UnreadableMediaError
from memex.library import Library
from memex.storage.token import read_token
from services.api import classify, enrich, frames, keeping, labels, metrics, overview, search
from services.api.common import PROBLEMS, Problem, refusal
from services.api.guard import Guard
from services.api.jobs import Jobs
from services.settings import ServerSettings

_STATUSES = {NotFoundError: 404, UnreadableMediaError: 415, InputError: 400, LibraryBusyError: 409}
_PAGE = Path(__file__).parents[1] / "web" / "static"


def create_app(library: Library, settings: ServerSettings, host: str = "127.0.0.1") -> FastAPI:
    # The stock documentation pages load scripts from another host, and telemetry could send requests to one.
    app = FastAPI(
        title="memex",
        version=version("lifelog-memex"),
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.library, app.state.jobs, app.state.metrics = library, Jobs(), metrics.Metrics()
    app.state.timezone = settings.timezone
    app.state.token = settings.token.get_secret_value() if settings.token else read_token(library.core.store)

    @app.get("/api/health", tags=["server"])
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    app.add_api_route("/api/openapi.json", app.openapi, include_in_schema=False)
    # The guard checks the token; this only tells OpenAPI of it.
    described = [Depends(HTTPBearer(auto_error=False))]
    problems = PROBLEMS | {422: {"model": Problem, "description": "A field of the wrong type"}}
    for routes in (search, frames, overview, keeping, enrich, labels, classify, metrics):
        app.include_router(routes.router, prefix="/api", responses=problems, dependencies=described)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run
    app.mount("/static", StaticFiles(directory=_PAGE), name="page")
    app.add_api_route("/", lambda: FileResponse(_PAGE / "index.html"), include_in_schema=False, name="page")

    app.add_exception_handler(MemexError, _explain)
    app.add_exception_handler(RequestValidationError, _explain_fields)
    hosts = [host, *settings.allowed_hosts.split(",")]
    app.add_middleware(Guard, app.state.token, hosts, settings.upload_limit_mb)
    app.add_middleware(metrics.Timing, app.state.metrics)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    warming = threading.Thread(target=_warm_up, args=(app.state.library,))
    warming.start()
    yield
    app.state.jobs.stop()
    warming.join()


def _warm_up(library: Library) -> None:
    """Load the model and map the index, so that the first search is as quick as the rest."""
    try:
        if library.core.recorded_encoder:
            library.core.encoder()
            library.core.index.snapshot()
    except MemexError as error:
        logging.getLogger("memex").warning("%s", error)


async def _explain(request: Request, error: Exception) -> Response:
    return refusal(
        next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503), str(error)
    )


async def _explain_fields(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    return refusal(422, "; ".join(f"{'.'.join(map(str, e['loc'][1:]))}: {e['msg']}" for e in error.errors()))
