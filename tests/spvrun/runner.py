"""The public entry: runs shaders in a subprocess that may crash or hang."""

import os
import subprocess
import sys
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from . import refs
from .errors import CannotRun, SetupError
from .inputs import Typing
from .outputs import Outputs, written

MAX_WIDTH = 16384
_START_TIMEOUT = 60.0
_RUNS_PER_WORKER = 2000  # the driver's caches only grow


class _Worker:
    def __init__(self) -> None:
        self.runs = 0
        self.connection: Connection
        self.connection, theirs = Pipe()
        paths = [str(Path(__file__).absolute().parent.parent), os.environ.get("PYTHONPATH", "")]
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
            "OPENBLAS_NUM_THREADS": "1",
        }
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                env=environment,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=None if os.environ.get("SPVRUN_DEBUG") else subprocess.DEVNULL,
            )
        try:
            error = self.receive(_START_TIMEOUT)
        except (EOFError, OSError):
            error = SetupError("the worker did not start (set SPVRUN_DEBUG=1 to see why)")
        if isinstance(error, SetupError):
            self.stop()
            raise error

    def receive(self, timeout: float) -> object:
        if not self.connection.poll(timeout):
            raise TimeoutError
        return self.connection.recv()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


class Runner:
    """Executes SPIR-V modules in one worker process. Use one Runner for each thread."""

    def __init__(self, timeout: float = 10.0) -> None:
        self.timeout = timeout
        self._worker: _Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the worker; a later run starts another."""
        if self._worker:
            self._worker.stop()
            self._worker = None

    def run(self, spv: bytes, entry: str | None = None, seed: int = 0, like: Outputs | None = None) -> Outputs:
        """Run an entry point (by default the first) on generated inputs.

        With `like`, the inputs are byte for byte those of that run, whose seed replaces `seed`.
        """
        if like is None:
            return self._request(spv, entry, seed, None, None)
        outputs = self._request(spv, entry, like.seed, like.typing, None)
        outputs.ancestors = (*like.ancestors, like.identity)
        return outputs

    def pixels(self, spv: bytes, width: int, entry: str | None = None) -> NDArray[np.float32]:
        """Colour output 0 on a `width` x 1 target, as [width, 4]; 0 where nothing was written."""
        if not 1 <= width <= MAX_WIDTH:
            raise ValueError(f"width must be between 1 and {MAX_WIDTH}")
        outputs = self._request(spv, entry, 0, None, width)
        pixels = np.zeros((width, 4), np.float32)
        for channel, letter in enumerate("xyzw"):
            values = outputs.values.get(f"location 0.{letter}")
            if values is not None:
                kept = outputs.finished & written(values)
                pixels[kept, channel] = values[kept]
        return pixels

    def _request(self, spv: bytes, entry: str | None, seed: int, like: Typing | None, row: int | None) -> Outputs:
        if self._worker and self._worker.runs >= _RUNS_PER_WORKER:
            self.close()
        worker = self._worker = self._worker or _Worker()
        worker.runs += 1
        try:
            worker.connection.send((self.timeout, (bytes(spv), entry, int(seed), like, row)))
            reply = worker.receive(self.timeout)
        except TimeoutError:
            self.close()
            raise CannotRun(f"time-out after {self.timeout:g} s") from None
        except (EOFError, OSError):
            self.close()
            reply = CannotRun(f"driver crash (status {worker.process.returncode})")
        except BaseException:  # interrupted: the late reply must not answer the next request
            self.close()
            raise
        if isinstance(reply, CannotRun):
            invalid = None if reply.reason.startswith("unsupported") else refs.validation_error(spv)
            raise CannotRun(f"{reply}; spirv-val says: {invalid}") if invalid else reply
        assert isinstance(reply, Outputs)
        return reply
