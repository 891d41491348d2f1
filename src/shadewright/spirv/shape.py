"""The shape of a numeric value, for code that computes with constants."""

from __future__ import annotations

from shadewright._shim import Final, final

BOOL: Final = 0
INT: Final = 1
UINT: Final = 2
FLOAT: Final = 3

# A constant is a flat list of these, a matrix column by column. A bool is the int 0 or 1, an integer lies in its
# type's range, and a float is already rounded to its type's width.
Number = int | float


@final
class Shape:
    """A scalar (1 row), a vector (1 column) or a matrix."""

    def __init__(self, kind: int, width: int, rows: int, columns: int) -> None:
        self.kind = kind
        self.width = width
        self.rows = rows
        self.columns = columns
