"""Lets through only the workbench's own page, and tells the browser what that page may do."""

from __future__ import annotations

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'none'"
# A saved page: no script, and no request at all, even to this server.
FRAME_POLICY = (
    f"{_NOTHING_ELSE}; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "frame-ancestors 'self'; sandbox allow-same-origin"
)
_HEADERS = {
    "content-security-policy": f"{_NOTHING_ELSE}; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "frame-src 'self'; img-src data:; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """The token is the first step of every path. A cookie would also go to every other port of this host.

    The ticket leads to the token, once. A browser is started with that, as any user can read its command line.
    """

    def __init__(self, app: ASGIApp, port: int, token: str, ticket: str) -> None:
        self._app = app
        self._token = token.encode()
        self._ticket: bytes | None = ticket.encode()
        self._hosts = {name + f":{port}" * (port != 80) for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._answerer(scope)(scope, receive, send_guarded)

    def _answerer(self, scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        if (host := headers.get("host")) not in self._hosts:
            return PlainTextResponse("The workbench answers only at 127.0.0.1 and localhost.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The workbench answers only its own page.", 403)
        shown = scope["raw_path"][1:].partition(b"/")[0]
        if self._ticket and secrets.compare_digest(shown, self._ticket):
            self._ticket = None
            return RedirectResponse(f"/{self._token.decode()}/", 303)
        if not secrets.compare_digest(shown, self._token):
            return PlainTextResponse("Open the whole address that dql ui printed.", 403)
        return self._app
