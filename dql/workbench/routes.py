"""The addresses below the token: JSON requests to the bench, downloads, the empty frame and the static files."""

from __future__ import annotations

import json
import mimetypes
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

import dql
from dql.interactive.confined import Cancelled
from dql.interactive.lessons import explained
from dql.workbench.arguments import arguments_for
from dql.workbench.bench import Bench
from dql.workbench.guard import FRAME_POLICY

_REQUESTS = """corpus keep status rows page_rows spread copy stop page marks node numbers strings selectors offers
essence record""".split()


def application(bench: Bench, token: str) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Some systems say otherwise, and then no module loads.

    def answering(name: str) -> Route:
        method = getattr(bench, name)

        async def answer(request: Request) -> Response:
            arguments = arguments_for(method, await _body(request))
            return await run_in_threadpool(lambda: _json(method(**arguments)))

        return Route(f"/api/{name}", answer, methods=["POST"])

    async def download(request: Request) -> Response:
        file = await run_in_threadpool(bench.download, **arguments_for(bench.download, await _body(request)))
        return StreamingResponse(_emptied(file), media_type="application/octet-stream")

    routes = [
        *map(answering, _REQUESTS),
        Route("/api/download", download, methods=["POST"]),
        Route("/frame", _frame),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    handlers: dict[Any, Any] = {dql.Error: _explained, ClientDisconnect: lambda *_: Response(status_code=400)}
    return Starlette(routes=[Mount(f"/{token}", routes=routes)], exception_handlers=handlers)


async def _body(request: Request) -> object:
    try:
        return await request.json()
    except (ValueError, RecursionError):
        return None


def _frame(request: Request) -> Response:
    """The page's nodes are put in afterwards, but only a doctype can choose the mode."""
    doctype = "" if "quirks" in request.query_params else "<!doctype html>"
    return HTMLResponse(doctype, headers={"content-security-policy": FRAME_POLICY})


def _explained(_: Request, error: dql.Error) -> Response:
    span = error.span
    place = span and [span.source.text[: span.start], span.text, span.source.text[span.end :]]
    answer = explained(error) | {"place": place}
    return _json(answer, 409 if isinstance(error, Cancelled) else 400)


def _json(answer: object, status: int = 200) -> Response:
    """Escaped to ASCII, as a file's name need not be valid Unicode."""
    return Response(json.dumps(answer, separators=(",", ":")), status, media_type="application/json")


def _emptied(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")
