"""A worker process: runs the pickled calls that arrive on standard input."""

from __future__ import annotations

import gc
import mmap
import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import IO, NoReturn


class Channel:
    """Messages between two processes that take turns.

    One that fits goes through memory that they share, which is several times as fast, and only its length by pipe.
    """

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], shared_file: int) -> None:
        """`shared_file` is a descriptor, which this closes, or -1."""
        self._incoming, self._outgoing = incoming, outgoing
        self._shared = memoryview(mmap.mmap(shared_file, 0) if shared_file >= 0 else bytearray())
        if shared_file >= 0:
            os.close(shared_file)

    def send(self, *pieces: bytes) -> None:
        length, at = sum(map(len, pieces)), 0
        fits = length <= len(self._shared)
        for piece in pieces if fits else ():
            self._shared[at : (at := at + len(piece))] = piece
        self._outgoing.writelines([length.to_bytes(8), *(() if fits else pieces)])
        self._outgoing.flush()

    def receive(self) -> bytes | memoryview:
        """It holds until the next message is sent."""
        length = int.from_bytes(self._incoming.read(8))
        message = self._shared[:length] if length <= len(self._shared) else self._incoming.read(length)
        if not length or len(message) < length:
            raise EOFError
        return message


def serve(shared_file: int) -> NoReturn:
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), shared_file)
    # Whatever a plugin prints or reads must not touch those pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    waiting: SimpleQueue[bytes | memoryview] = SimpleQueue()
    threading.Thread(target=_listen, args=(channel, waiting), daemon=True).start()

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
            channel.send(outcome)
        except OSError:
            os._exit(0)


def _listen(channel: Channel, waiting: SimpleQueue[bytes | memoryview]) -> None:
    """The pipe closes however the parent ends, a kill included, so no worker outlives it."""
    try:
        while True:
            waiting.put(channel.receive())
    finally:
        os._exit(0)
