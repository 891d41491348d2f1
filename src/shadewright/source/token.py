"""Source files and the tokens cut from them. A token is also the project's unit of "place"."""

from __future__ import annotations

from shadewright._shim import final, mypyc_attr


@final
class SourceFile:
    """One reading of a file. A header that is included twice is two of these."""

    def __init__(self, path: str, text: str, included_from: Token | None = None) -> None:
        self.path = path
        self.text = text
        self.included_from = included_from


@final
@mypyc_attr(acyclic=True)
class Token:
    """`text`, as spelt at `offset` in `file`. Never changed once made."""

    def __init__(self, kind: int, text: str, file: SourceFile, offset: int, flags: int, macro: Token | None) -> None:
        self.kind = kind
        self.text = text
        self.file = file
        self.offset = offset
        self.flags = flags
        self.macro = macro  # the macro name whose expansion gave this token
