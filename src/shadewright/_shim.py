"""Stand-ins that keep `typing` (14 ms) off the compile path. This module must stay uncompiled."""

from __future__ import annotations

from shadewright._empty import EMPTY as EMPTY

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
