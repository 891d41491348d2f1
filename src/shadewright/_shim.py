"""Stand-ins that keep `typing` (14 ms) off the compile path. This module must stay uncompiled."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any as Any
    from typing import Final as Final
    from typing import NoReturn as NoReturn
    from typing import final as final

    from mypy_extensions import mypyc_attr as mypyc_attr
else:
    Any = Final = NoReturn = object

    def final(cls):
        return cls

    def mypyc_attr(*_flags, **_options):
        return final


class _SharedEmptyList(list):  # type: ignore[type-arg]
    """Most nodes have no literals, notes or body. They share one list, which must stay empty."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("this empty list is shared between nodes: assign a new list instead of changing it")

    append = extend = insert = __setitem__ = __iadd__ = _refuse


EMPTY: Final[list[Any]] = _SharedEmptyList()
