"""A worker process: runs the pickled calls that arrive on standard input."""

from __future__ import annotations

import gc
import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO, NoReturn


def send(pipe: BinaryIO, *pieces: bytes) -> None:
    pipe.write(sum(map(len, pieces)).to_bytes(8))
    pipe.writelines(pieces)
    pipe.flush()


def receive(pipe: BinaryIO) -> bytes:
    length = int.from_bytes(pipe.read(8))
    message = pipe.read(length)
    if not length or len(message) < length:
        raise EOFError
    return message


def serve() -> NoReturn:
    calls, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a plugin prints or reads must not touch those pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls, waiting), daemon=True).start()

    gc.set_threshold(50_000)  # Imports and rows make many objects and few cycles.
    while True:
        call = waiting.get()
        try:
            function, arguments, keywords = pickle.loads(call)
            outcome = pickle.dumps((function(*arguments, **keywords), None))
        except Exception as error:
            outcome = pickle.dumps((None, error))
        sys.stdout.flush()
        try:
            send(results, outcome)
        except OSError:
            os._exit(0)


def _listen(calls: BinaryIO, waiting: SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, a kill included, so no worker outlives it."""
    try:
        while True:
            waiting.put(receive(calls))
    finally:
        os._exit(0)
