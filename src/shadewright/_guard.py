"""The interpreter's settings while we work: no garbage collection, and room for the deepest walk that we allow."""

from __future__ import annotations

import gc
import sys
from _thread import allocate_lock

from shadewright._shim import Final, final
from shadewright.source.diagnostics import failure

_EXTRA_FRAMES: Final = 10_000
# Found once: a small shader enters the guard three times.
_is_collecting: Final = gc.isenabled
_stop_collecting: Final = gc.disable
_start_collecting: Final = gc.enable
_get_limit: Final = sys.getrecursionlimit
_set_limit: Final = sys.setrecursionlimit


@final
class _Guard:
    """Re-entrant and shared by all threads: the first one in saves the settings, and the last one out restores them."""

    def __init__(self) -> None:
        self.lock = allocate_lock()
        self.users = 0
        self.was_collecting = False
        self.recursion_limit = 0
        self.exits_soon = False
        self.abandoned: object = None

    def abandon(self, garbage: object) -> None:
        """A process that is about to exit need not free its last syntax tree, which is a sixth of the work."""
        if self.exits_soon:
            self.abandoned = garbage

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.was_collecting = _is_collecting()
                self.recursion_limit = _get_limit()
                _stop_collecting()
                _set_limit(self.recursion_limit + _EXTRA_FRAMES)
            self.users += 1

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                _set_limit(self.recursion_limit)
                if self.was_collecting:
                    _start_collecting()
        if isinstance(error, RecursionError):
            raise failure("the shader is nested too deeply") from None


WORKING: Final = _Guard()
