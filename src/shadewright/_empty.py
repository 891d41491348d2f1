"""Most nodes have no literals, notes or body. They share one list, which must stay empty.

This module is compiled, so that compiled code reaches the list directly and not through a dictionary of globals.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Final


def _refuse(*_: object) -> None:
    raise TypeError("this empty list is shared between nodes: assign a new list instead of changing it")


_GUARDS = dict.fromkeys(["append", "extend", "insert", "__setitem__", "__iadd__"], _refuse)
EMPTY: Final[list[Any]] = type("SharedEmptyList", (list,), _GUARDS)()


def _released(*_: object) -> None:
    raise ReferenceError("this node's module no longer exists: keep a reference to it while you use its nodes")


_TRAPS = dict.fromkeys(["__iter__", "__len__", "__getitem__", *_GUARDS], _released)
RELEASED: Final[list[Any]] = type("ReleasedList", (list,), _TRAPS)()
