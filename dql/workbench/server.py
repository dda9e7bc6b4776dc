"""Serves the workbench on the loopback address."""

from __future__ import annotations

import os
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

import dql
from dql.workbench.bench import Bench
from dql.workbench.guard import Guard
from dql.workbench.routes import application


@contextmanager
def serving(bench: Bench, port: int) -> Iterator[tuple[str, str]]:
    """Gives the address, and one that works once. The server has a thread, so that signals stay with the caller."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise dql.Error(f"cannot listen on port {port}: {cause}", None, "leave --port out for a free one") from None
    port, token, ticket = listener.getsockname()[1], secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    app = Guard(application(bench, token), port, token, ticket)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off", ws="none", proxy_headers=False))
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{port}/{token}/", f"http://127.0.0.1:{port}/{ticket}/"
    finally:
        server.should_exit = True
        bench.close()  # The server waits for its requests, and this cancels them.
        thread.join(5)
        listener.close()
