"""Where batches run: in this process, in child processes, or on a Dask cluster."""

from __future__ import annotations

import pickle
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from shadewright.build.files import compiler_digest
from shadewright.source.diagnostics import CompileError, UsageError, failure
from shadewright.source.missing import require_extra

Tag = TypeVar("Tag")
_CHILD = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import shadewright.build.work as w; w.serve()"
)


class Workers:
    """This base class has none, and works in the caller's thread."""

    count = 1
    share_files = True

    def run(self, job: str, calls: Iterable[tuple[Tag, Any]]) -> Iterator[tuple[Tag, Any]]:
        """`job` is a method of `Worker`. Takes tags with arguments, and gives tags with results, in any order."""
        worker = _new_worker()
        for tag, arguments in calls:
            yield tag, getattr(worker, job)(*arguments)

    def close(self) -> None:
        """Abandons whatever is still running."""


class _Pool(Workers):
    def submit(self, job: str, arguments: Any) -> Future[Any]:
        raise NotImplementedError

    def result(self, future: Future[Any]) -> Any:
        return future.result()

    def run(self, job: str, calls: Iterable[tuple[Tag, Any]]) -> Iterator[tuple[Tag, Any]]:
        running: dict[Future[Any], Tag] = {}

        def finished() -> Iterator[tuple[Tag, Any]]:
            for future in wait(running, 1, FIRST_COMPLETED).done:  # Windows sees Ctrl-C only between waits
                yield running.pop(future), self.result(future)

        for tag, arguments in calls:
            running[self.submit(job, arguments)] = tag
            while len(running) >= 2 * self.count:
                yield from finished()
        while running:
            yield from finished()


class Processes(_Pool):
    """Each thread talks to a child of its own.

    Unlike those of `multiprocessing`, the children neither fork a threaded caller nor import its main script again,
    and they end when their pipe does, however the parent died.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self._threads = ThreadPoolExecutor(count)
        self._children: dict[int, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()
        self._closed = False

    def submit(self, job: str, arguments: Any) -> Future[Any]:
        return self._threads.submit(self._call, job, arguments)

    def _call(self, job: str, arguments: Any) -> Any:
        requests: list[object] = [(job, arguments)]
        with self._starting:
            if self._closed:
                return None
            if threading.get_ident() not in self._children:
                # In a session of its own, a child is spared the terminal's Ctrl-C.
                self._children[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-P", "-c", _CHILD],
                    1 << 16,
                    None,
                    subprocess.PIPE,
                    subprocess.PIPE,
                    start_new_session=True,
                )
                requests.insert(0, sys.path)
        child = self._children[threading.get_ident()]
        assert child.stdin and child.stdout
        try:
            child.stdin.write(b"".join(map(pickle.dumps, requests)))
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            child.kill()
            raise failure(f"a worker process ended with status {child.wait()}") from None

    def close(self) -> None:
        with self._starting:
            self._closed = True
        for child in self._children.values():
            child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children.values():
            with suppress(OSError):
                child.__exit__(None, None, None)


class Cluster(_Pool):
    """Files travel with each batch. The scheduler gives the batches of a lost worker to the others."""

    share_files = False

    def __init__(self, address: str) -> None:
        require_extra("a scheduler", "dask", ["dask", "distributed"])
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port

        try:
            get_address_host_port(address)
        except (ValueError, NotImplementedError):
            raise UsageError(f"a scheduler's address is like tcp://host:8786, not '{address}'") from None
        try:
            client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise failure(f"cannot reach the Dask scheduler at '{address}': {error}") from None
        self._client = client
        self._executor = client.get_executor(pure=False)
        self.count = max(2, sum(client.nthreads().values()))

    def submit(self, job: str, arguments: Any) -> Future[Any]:
        # As bytes, since Dask would search the arguments for keys and tasks.
        call = pickle.dumps((job, arguments))
        future: Future[Any] = self._executor.submit(_on_cluster, compiler_digest(), call)
        return future

    def result(self, future: Future[Any]) -> Any:
        try:
            return pickle.loads(future.result())
        except CompileError:
            raise
        except Exception as error:
            raise failure(f"the Dask cluster could not finish a batch: {type(error).__name__}: {error}") from None

    def close(self) -> None:
        self._client.close()


def _on_cluster(expected: str, call: bytes) -> bytes:
    if compiler_digest() != expected:
        raise failure("a Dask worker has another version of Shadewright; install the same one everywhere")
    job, arguments = pickle.loads(call)
    return pickle.dumps(getattr(_new_worker(), job)(*arguments))


def _new_worker() -> object:
    from shadewright.build.work import Worker  # late, as a process that only hands out work needs no compiler

    return Worker()
