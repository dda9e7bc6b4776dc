"""Executors for the scan.

multiprocessing does not fit: forking is unsafe once DuckDB has threads, spawning runs a script's
top level again, and one crashed worker breaks a ProcessPoolExecutor for every task.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, NamedTuple, cast

from dql.scan.job import WorkerDied
from dql.scan.worker import Channel

_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from dql.scan.worker import serve; serve(int(sys.argv[1]))"
_SHARED_BYTES = 8 << 20


class _Worker(NamedTuple):
    process: subprocess.Popen[bytes]
    channel: Channel


class Task(Future[Any]):
    def __init__(self, call: list[bytes], worker: int | None) -> None:
        super().__init__()
        self.call = call
        self.worker = worker  # Which is to run it, or None for any; and then which did.


class WorkerPool(Executor):
    """Fresh interpreters, each fed by a thread. A worker that dies fails only its own task."""

    def __init__(self, size: int, in_background: bool = False) -> None:
        self._in_background = in_background
        self._tasks: deque[Task] = deque()
        self._lock = threading.Condition()
        self._closed = False
        self._workers = [_start_worker(in_background) for _ in range(size)]
        self._threads = [threading.Thread(target=self._feed, args=(n,), daemon=True) for n in range(size)]
        for thread in self._threads:
            thread.start()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Task:
        return self.submit_to(None, function, *arguments, **keywords)

    def submit_to(self, worker: int | None, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Task:
        task = Task([], worker)  # The call is in pieces, among which a large page stands as it is, with no copy made.
        pickle.dump((function, arguments, keywords), SimpleNamespace(write=task.call.append))
        with self._lock:
            if self._closed:
                task.cancel()
            else:
                self._tasks.append(task)
                self._lock.notify_all()
        return task

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Ends the workers at once, whatever they are doing."""
        with self._lock:
            self._closed = True
            for process, _ in self._workers:
                process.kill()
            while self._tasks:
                self._tasks.pop().cancel()
            self._lock.notify_all()
        for thread in self._threads if wait else ():
            thread.join()

    def _next_task(self, slot: int) -> Task | None:
        with self._lock:
            while not self._closed:
                if task := next((each for each in self._tasks if each.worker in (None, slot)), None):
                    self._tasks.remove(task)
                    task.worker = slot
                    return task
                self._lock.wait()
        return None

    def _feed(self, slot: int) -> None:
        while task := self._next_task(slot):
            call, task.call = task.call, []
            if task.set_running_or_notify_cancel():
                try:
                    task.set_result(self._run(slot, call))
                except Exception as error:
                    task.set_exception(error)
        _reap(self._workers[slot].process)

    def _run(self, slot: int, call: list[bytes]) -> Any:
        with self._lock:
            if self._workers[slot].process.poll() is not None and not self._closed:
                _reap(self._workers[slot].process)
                self._workers[slot] = _start_worker(self._in_background)
        process, channel = self._workers[slot]
        try:
            channel.send(*call)
            result, error = pickle.loads(channel.receive())
        except (OSError, EOFError):
            raise WorkerDied(process.wait()) from None
        if error:
            raise error
        return result


def _start_worker(in_background: bool) -> _Worker:
    shared_file = _shared_file()
    process = subprocess.Popen(
        [sys.executable, "-c", _BOOT, str(shared_file), *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[shared_file] * (shared_file >= 0),
        start_new_session=True,  # Then Ctrl-C reaches only the parent, which ends the workers.
    )
    if in_background and hasattr(os, "setpriority"):
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 19)
            # Linux shares the cores out between sessions first, and only then by priority.
            Path(f"/proc/{process.pid}/autogroup").write_text("19")
    return _Worker(process, Channel(cast(IO[bytes], process.stdout), cast(IO[bytes], process.stdin), shared_file))


def _shared_file() -> int:
    """A descriptor, or -1 where the system has no files in memory or limits their size."""
    if sys.platform == "linux":
        import fcntl

        with suppress(AttributeError, OSError), open(os.memfd_create("dql"), "wb") as file:
            file.truncate(_SHARED_BYTES)
            return fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 3)  # Clear of the standard streams, which may be closed.
    return -1


def _reap(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        pass
