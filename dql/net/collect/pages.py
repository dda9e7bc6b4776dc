"""Requests something that must be a page."""

from __future__ import annotations

from typing import IO

from dql.net.cookies import Jar
from dql.net.http import Client
from dql.sources.responses import Response
from dql.sources.signatures import HEAD


async def get_page(client: Client, url: str, body: IO[bytes], jar: Jar | None = None) -> Response:
    """Leaves `body` at its start."""
    response = await client.get(url, body, Response.require_document, jar)
    body.seek(0)
    response.require_document(body.read(HEAD))
    body.seek(0)
    return response
