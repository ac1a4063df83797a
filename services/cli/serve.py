"""`memex serve`."""

import socket
import sys
from typing import Annotated
from urllib.parse import quote

import typer

from memex.errors import InputError
from services.cli.common import (
    EncoderOption,
    JsonOption,
    LibraryOption,
    ModelsOption,
    emit,
    open_library,
    say,
)

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(envvar="MEMEX_HOST", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(envvar="MEMEX_PORT", min=0, max=65535, help="0 takes a free one.")
    ] = 8765,
    encoder: EncoderOption = None,
    models: ModelsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the web page and the HTTP API."""
    import uvicorn

    from services.api.app import create_app
    from services.settings import read_server_settings

    settings = read_server_settings()
    with open_library(library, models, encoder) as opened, _listen(host, port) as listener:
        api = create_app(opened, settings, host)
        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        # A token that the user chose is theirs to know, and standard output is often a log.
        token = (
            "YOUR_MEMEX_TOKEN"
            if settings.token and not sys.stdout.isatty()
            else quote(api.state.token, safe="")
        )
        link = f"http://{name}:{listener.getsockname()[1]}/?token={token}"
        emit({"url": link}) if as_json else say("Open", link)
        sys.stdout.flush()
        # No access log: it would hold the link's token, and what was searched for.
        config = uvicorn.Config(api, log_level="warning", access_log=False, timeout_graceful_shutdown=20)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try --port or --host."
        ) from error
    # asyncio turns Nagle's delay off only for sockets that name their protocol; accepted ones inherit this.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
