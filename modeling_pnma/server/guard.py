"""What every request passes first: the checks of Host, Origin and token, and the limits on body and queue."""

import asyncio
import hmac
import logging
import traceback
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .settings import BODY_SECONDS, Settings

logger = logging.getLogger(__name__)

# The HTML view colours its words with style attributes. Nothing else may be inline or come from another host.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_RESPONSE_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
# These hold no users' text and need no model, so they take neither a token nor a place in the queue.
_OPEN_PATHS = frozenset({"/", "/health", "/docs", "/openapi.json", "/view.css"})
_OPEN_FOLDERS = ("/static/", "/swagger/")


class Guard:
    """ASGI middleware. It also keeps the messages of unexpected errors, which may quote a text, out of the log."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._queued = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        has_answered = False

        async def answer(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered, message["headers"] = True, [*message.get("headers", ()), *_RESPONSE_HEADERS]
            await send(message)

        try:
            await self._serve(scope, receive, answer)
            return
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        except Exception as error:
            place = "".join(traceback.format_tb(error.__traceback__))
            logger.error("a request failed with %s, whose message is left out:\n%s", type(error).__name__, place)
            response = JSONResponse({"detail": "the server failed; its log says where"}, 500)
        if not has_answered:
            await response(scope, receive, answer)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        self._check_site(headers)
        if scope["path"] in _OPEN_PATHS or scope["path"].startswith(_OPEN_FOLDERS):
            await self._app(scope, receive, send)
            return
        self._check_token(headers)
        if (body := await self._read_body(headers, receive)) is None:
            return
        if self._queued >= self._settings.max_queue:
            cause = f"the server is busy: its queue holds {self._settings.max_queue:,} requests; try again shortly"
            raise HTTPException(429, cause, {"Retry-After": "1"})
        self._queued += 1
        try:
            await self._serve_while_connected(scope, body, receive, send)
        finally:
            self._queued -= 1

    def _check_site(self, headers: Headers) -> None:
        """Refuses a request that comes from another site.

        Another site's script carries that site's Origin, or, if its name was pointed at this machine, its Host.
        """
        host, origin, allowed = headers.get("host", "").lower(), headers.get("origin"), self._settings.hosts
        if allowed is not None and _host_name(host) not in allowed:
            raise HTTPException(403, "the Host header does not name this server; --allow-host adds a name")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "the request comes from a page of another site")

    def _check_token(self, headers: Headers) -> None:
        if (token := self._settings.token) is None:
            return
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if not hmac.compare_digest(given.strip().encode("latin-1"), token.encode()) or scheme.lower() != "bearer":
            cause = 'this server needs its token, in the header "Authorization: Bearer TOKEN"'
            raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})

    async def _read_body(self, headers: Headers, receive: Receive) -> bytes | None:
        """The whole body, or None if the client has left. It is counted as it arrives, as it may state no length."""
        body, limit = bytearray(), self._settings.max_body
        stated = int(headers.get("content-length", 0))
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while max(stated, len(body)) <= limit:
                    if (message := await receive())["type"] != "http.request":
                        return None
                    body += message.get("body", b"")
                    if not message.get("more_body") and len(body) <= limit:
                        return bytes(body)
        except TimeoutError:
            raise HTTPException(408, f"the body did not arrive within {BODY_SECONDS} seconds") from None
        raise HTTPException(413, f"the request is larger than the {limit:,} bytes that this server takes")

    async def _serve_while_connected(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Runs the route, and drops its work if the client stops waiting for it."""
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        route, leaving = asyncio.ensure_future(self._app(scope, replay, send)), asyncio.ensure_future(receive())
        try:
            await asyncio.wait([route, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            route.cancel()
            leaving.cancel()
        if route.done():
            route.result()


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
