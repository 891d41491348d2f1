"""Where the scalars of a buffer block lie, byte by byte."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import CannotRun
from .spirv import Decoration, Module, Op

RUNTIME_ELEMENTS = 512
MAX_BYTES = 1 << 24


class Field(NamedTuple):
    """Scalars of one type and one role: "plain", or a matrix's "diagonal" or "off-diagonal"."""

    dtype: str
    role: str
    offsets: NDArray[np.int64]


class Layout(NamedTuple):
    size: int
    fields: list[Field]


def block_layout(module: Module, block: int) -> Layout:
    fields = list(_fields(module, block, np.zeros(1, np.int64), {}))
    size = max((int(f.offsets.max()) + int(f.dtype[1]) for f in fields), default=4)
    if size > MAX_BYTES:
        raise CannotRun(f"buffer of {size} bytes is too large")
    members = module.type(block).args
    if members and module.type(members[-1]).op == Op.TypeRuntimeArray:
        # Exactly a whole number of elements, as OpArrayLength shows the size.
        start = module.decorations[block, len(members) - 1][Decoration.Offset]
        stride = module.decorations[members[-1]][Decoration.ArrayStride]
        return Layout(max(size, start + RUNTIME_ELEMENTS * stride), fields)
    return Layout(size + -size % 16, fields)


def _spread(bases: NDArray[np.int64], count: int, stride: int) -> NDArray[np.int64]:
    if len(bases) * count > MAX_BYTES:
        raise CannotRun("buffer is too large")
    return (bases[:, None] + np.arange(count) * stride).ravel()


def _fields(module: Module, type_id: int, bases: NDArray[np.int64], member: dict[int, int]) -> Iterator[Field]:
    """The scalars of values at `bases`; `member` decorates the enclosing struct member."""
    op, args = module.type(type_id)
    if op == Op.TypeStruct:
        for index, part in enumerate(args):
            decorations = module.decorations[type_id, index]
            yield from _fields(module, part, bases + decorations[Decoration.Offset], decorations)
    elif op in (Op.TypeArray, Op.TypeRuntimeArray):
        count = module.integer(args[1]) if op == Op.TypeArray else RUNTIME_ELEMENTS
        stride = module.decorations[type_id][Decoration.ArrayStride]
        yield from _fields(module, args[0], _spread(bases, count, stride), member)
    elif op == Op.TypeMatrix:
        scalar, rows = module.type(args[0]).args
        dtype = module.dtype(scalar)
        majors, minors = (rows, args[1]) if Decoration.RowMajor in member else (args[1], rows)
        major, minor = np.indices((majors, minors))
        cells = major * member[Decoration.MatrixStride] + minor * int(dtype[1])
        yield Field(dtype, "diagonal", (bases[:, None] + cells[major == minor]).ravel())
        yield Field(dtype, "off-diagonal", (bases[:, None] + cells[major != minor]).ravel())
    elif op == Op.TypeVector:
        dtype = module.dtype(args[0])
        yield Field(dtype, "plain", _spread(bases, args[1], int(dtype[1])))
    else:
        yield Field(module.dtype(type_id), "plain", bases)
