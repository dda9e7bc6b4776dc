"""A Dask cluster as the scan's executor."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import Any

from dql.language.errors import Error
from dql.scan.job import WorkerDied

_PATIENCE = 10  # Seconds to wait for the scheduler, and then for its first worker.


class Cluster(Executor):
    """Dask runs a lost worker's tasks again by itself, and gives up on one that keeps killing workers."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise Error("a cluster needs Dask", None, "install DQL's cluster extra: pip install '.[cluster]'") from None
        self._address = address
        self._killed = distributed.KilledWorker
        try:
            self._client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Error(f"cannot reach a Dask scheduler at {address}", None, str(error)) from None
        try:
            self._check_workers()
        except BaseException:
            self.shutdown()
            raise

    def _check_workers(self) -> None:
        from importlib.metadata import version

        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise Error(
                f"the cluster at {self._address} has no workers", None, "start one: dask worker ADDRESS"
            ) from None
        ours = version("html-dql")
        for worker, theirs in self._client.run(version, "html-dql", on_error="return").items():
            if theirs != ours:
                has = f"DQL {theirs}" if isinstance(theirs, str) else "no DQL"
                raise Error(f"the worker {worker} has {has}", None, f"install DQL {ours} on every worker")

    @property
    def size(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        import cloudpickle

        # As bytes, so that Dask does not search the arguments for tasks of its own.
        task = self._client.submit(_call, cloudpickle.dumps((function, arguments, keywords)), pure=False)
        future: Future[Any] = Future()
        future.add_done_callback(lambda _: task.release())

        def finish(_: object) -> None:
            if future.set_running_or_notify_cancel():
                try:
                    result, error = cloudpickle.loads(task.result())
                except self._killed:
                    result, error = None, WorkerDied(None)
                except BaseException as failure:
                    result, error = None, Error(f"the cluster at {self._address} failed: {failure!r}")
                future.set_exception(error) if error else future.set_result(result)

        task.add_done_callback(finish)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with suppress(OSError):
            self._client.close(timeout=2)


def _call(packed: bytes) -> bytes:
    import pickle

    try:
        function, arguments, keywords = pickle.loads(packed)
        return pickle.dumps((function(*arguments, **keywords), None))
    except Error as error:
        return pickle.dumps((None, error))
