"""The addresses below the token: JSON requests to the bench, downloads, the empty frame and the static files."""

from __future__ import annotations

import inspect
import json
import mimetypes
import tempfile
from collections.abc import Callable, Iterator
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
from dql.workbench.bench import Bench
from dql.workbench.guard import FRAME_POLICY

_REQUESTS = "corpus status rows spread stop page marks node selectors strings subtree essence record".split()
_IS_VALID: dict[str, Callable[[Any], bool]] = {
    "text": lambda value: isinstance(value, str),
    "doc": lambda value: isinstance(value, str),
    "start": lambda value: isinstance(value, int) and 0 <= value < 2**53,
    "number": lambda value: isinstance(value, int),
    "strings": lambda value: isinstance(value, list) and all(isinstance(each, str) for each in value),
    "examples": lambda value: isinstance(value, dict),
    "repeats": lambda value: isinstance(value, bool),
    "format": lambda value: value in ("csv", "json"),
}


def application(bench: Bench, token: str) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Some systems say otherwise, and then no module loads.

    def answering(name: str) -> Route:
        method = getattr(bench, name)

        async def answer(request: Request) -> Response:
            arguments = await _arguments(request, *inspect.signature(method).parameters)
            return await run_in_threadpool(lambda: _json(method(*arguments)))

        return Route(f"/api/{name}", answer, methods=["POST"])

    async def download(request: Request) -> Response:
        text, format_ = await _arguments(request, "text", "format")
        file = tempfile.TemporaryFile()  # noqa: SIM115  # Whole before it is sent, so that an error can still be told.
        try:
            await run_in_threadpool(bench.download, text, format_, file)
        except BaseException:
            file.close()
            raise
        return StreamingResponse(_emptied(file), media_type="application/octet-stream")

    routes = [
        *map(answering, _REQUESTS),
        Route("/api/download", download, methods=["POST"]),
        Route("/frame", _frame),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    handlers: dict[Any, Any] = {dql.Error: _explained, ClientDisconnect: lambda *_: Response(status_code=400)}
    return Starlette(routes=[Mount(f"/{token}", routes=routes)], exception_handlers=handlers)


async def _arguments(request: Request, *names: str) -> list[Any]:
    try:
        given = await request.json()
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise dql.Error("the request must be a JSON object")
    if wrong := [name for name in names if not _IS_VALID[name](given.get(name))]:
        raise dql.Error(f"the request has no valid {wrong[0]}")
    return [given[name] for name in names]


def _frame(request: Request) -> Response:
    """The page's nodes are put in afterwards, but only a doctype can choose the mode."""
    doctype = "" if "quirks" in request.query_params else "<!doctype html>"
    return HTMLResponse(doctype, headers={"content-security-policy": FRAME_POLICY})


def _explained(_: Request, error: dql.Error) -> Response:
    span = error.span
    place = span and [span.source.text[: span.start], span.text, span.source.text[span.end :]]
    answer = {"message": error.message, "hints": error.hints, "place": place}
    return _json(answer, 409 if isinstance(error, Cancelled) else 400)


def _json(answer: object, status: int = 200) -> Response:
    """Escaped to ASCII, as a file's name need not be valid Unicode."""
    return Response(json.dumps(answer, separators=(",", ":")), status, media_type="application/json")


def _emptied(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")
