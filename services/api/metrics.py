"""Prometheus metrics. Labels name routes, never frames or queries."""

import time

from fastapi import APIRouter, Request, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from services.api.common import TheLibrary

router = APIRouter(tags=["server"])
_SIZES = {
    "frames": "Frames",
    "bytes": "Bytes on disk",
    "segments": "Index segments",
    "skipped": "Skipped files",
}


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.requests = Histogram(
            "memex_request_seconds", "Time to answer", ["route", "status"], registry=self.registry
        )
        self.sizes = {
            name: Gauge(f"memex_{name}", text, registry=self.registry) for name, text in _SIZES.items()
        }


class Timing:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_and_time(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "name", None) or "other"
                self._metrics.requests.labels(route, message["status"]).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_and_time)


@router.get("/metrics", response_class=Response)
def metrics(request: Request, library: TheLibrary) -> Response:
    kept: Metrics = request.app.state.metrics
    status = library.status()
    for name, gauge in kept.sizes.items():
        gauge.set(getattr(status, name))
    return Response(generate_latest(kept.registry), media_type=CONTENT_TYPE_LATEST)
