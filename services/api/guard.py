"""Stands before every route: the Host, the Origin, the token and the size of the body."""

import hashlib
import hmac
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from services.api.common import refusal

_YEAR = 365 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; media-src 'self' blob:; object-src 'none'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # What is forgotten must not live on in a browser's cache.
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str], upload_limit_mb: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {"localhost", "127.0.0.1", "::1", *(host.strip().lower() for host in hosts)} - {""}
        self._limit = upload_limit_mb * 2**20
        self._too_large = f"The upload is larger than the limit of {upload_limit_mb} MB."
        # Cookies are shared by all ports of a host, so each library has its own, and it is not the token.
        self._cookie = f"memex-{hashlib.sha256(b'name' + self._token).hexdigest()[:8]}"
        self._session = hmac.new(self._token, b"session", "sha256").hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._limit:
                raise HTTPException(413, self._too_large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._intercept(Request(scope)) or self._app
        return await answer(scope, receive_within_limit, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "").lower()
        # A name that is not ours is a foreign page whose DNS now points here.
        if _hostname(host) not in {*self._hosts, (request.scope.get("server") or [None])[0]} - {None}:
            return refusal(403, "This Host is not allowed. Name it in MEMEX_ALLOWED_HOSTS.")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "Requests from another site's page are refused.")
        if path == "/" and "token" in request.query_params:
            return self._sign_in(request)
        if path.startswith("/api") and path != "/api/health" and not self._is_authorised(request):
            answer = refusal(
                401, "Open the link that `memex serve` prints, or send its token as a Bearer token."
            )
            answer.headers["WWW-Authenticate"] = "Bearer"
            return answer
        length = headers.get("content-length", "0")
        return refusal(413, self._too_large) if length.isdecimal() and int(length) > self._limit else None

    def _sign_in(self, request: Request) -> Response:
        """Swap the token in the address for a cookie, which scripts cannot read and history does not keep."""
        answer = RedirectResponse("/", 303)
        if hmac.compare_digest(request.query_params["token"].encode(), self._token):
            secure = request.scope["scheme"] == "https"
            answer.set_cookie(
                self._cookie, self._session, _YEAR, httponly=True, samesite="strict", secure=secure
            )
        return answer

    def _is_authorised(self, request: Request) -> bool:
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return hmac.compare_digest(offered.strip().encode("latin-1"), self._token)
        # Another port of this host is the same site to a cookie, but not to us.
        is_our_page = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        cookie = request.cookies.get(self._cookie, "")
        return is_our_page and hmac.compare_digest(cookie.encode(), self._session.encode())


def _hostname(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
