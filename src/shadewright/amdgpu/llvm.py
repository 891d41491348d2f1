"""Has LLVM do its work in a child process, which is kept for the next request and replaced when it dies."""

from __future__ import annotations

import atexit
import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from shadewright.source.diagnostics import failure
from shadewright.source.missing import require_extra


class _Child:
    def __init__(self) -> None:
        require_extra("AMD code", "amd", ["llvmlite"])
        self.owner = os.getpid()
        self.requests = 0
        self._cleanup = ExitStack()
        self._log = self._cleanup.enter_context(tempfile.TemporaryFile())
        command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        self._cleanup.enter_context(self._process)

    def ask(self, request: tuple[object, ...]) -> Any:
        assert self._process.stdin and self._process.stdout
        self.requests += 1
        start = self._log.seek(0, os.SEEK_END)
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self._process.wait()
            self._log.seek(start if self.requests > 1 else 0)
            said = self._log.read().decode(errors="replace")
            found = re.search(r"(?:Error|ERROR|error): (.+(?:\n.*error: .*)?)", said)
            raise failure(f"LLVM could not compile this shader: {found[1] if found else f'status {status}'}") from None

    def stop(self) -> None:
        if self.owner == os.getpid():
            self._process.kill()
            with suppress(BrokenPipeError):
                self._cleanup.close()


_lock = threading.Lock()
_idle: list[_Child] = []


def run(task: str, ir: str, gpu: str, wave: int) -> Any:
    """Calls the function of worker.py that `task` names. Each thread that is asking has a child of its own."""
    with _lock:
        _idle[:] = [child for child in _idle if child.owner == os.getpid()]  # not those from before a fork
        child = _idle.pop() if _idle else _Child()
    try:
        answer = child.ask((task, ir, gpu, wave))
    except BaseException:  # after an interrupt too: its late answer must not meet the next request
        child.stop()
        raise
    with _lock:
        _idle.append(child)
    return answer


@atexit.register
def stop_children() -> None:
    while _idle:
        _idle.pop().stop()
