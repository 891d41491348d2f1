"""What the check knows of a type, packed into its `mark`: one class bit, a width, a count and a depth."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.spirv.graph import Inst

BOOL: Final = 1 << 0
INT: Final = 1 << 1
FLOAT: Final = 1 << 2
BVEC: Final = 1 << 3
IVEC: Final = 1 << 4
FVEC: Final = 1 << 5
MATRIX: Final = 1 << 6
COOPERATIVE: Final = 1 << 7  # numbers whose count is no literal, which pass for any scalar, vector or matrix
ARRAY: Final = 1 << 8
STRUCT: Final = 1 << 9
POINTER: Final = 1 << 10
IMAGE: Final = 1 << 11
SAMPLER: Final = 1 << 12
SAMPLED_IMAGE: Final = 1 << 13
OTHER: Final = 1 << 14
VOID: Final = 1 << 15
FUNCTION: Final = 1 << 16

SCALARS: Final = BOOL | INT | FLOAT
VECTORS: Final = BVEC | IVEC | FVEC
VALUES: Final = VOID - 1
TYPES: Final = VALUES | VOID | FUNCTION
TO_VECTOR: Final = 3  # the shift from a scalar's class to its vectors'

UNSIZED: Final = 1 << 17  # it ends in a runtime array
WIDTH_SHIFT: Final = 18
COUNT_SHIFT: Final = 32
DEPTH_SHIFT: Final = 46
FIELD: Final = (1 << 14) - 1
WIDTH: Final = FIELD << WIDTH_SHIFT  # of a component, in bits
COUNT: Final = FIELD << COUNT_SHIFT  # of a vector's components or a matrix's columns; 1 for a scalar


def count_of(type: Inst) -> int:
    return type.mark >> COUNT_SHIFT & FIELD


def width_of(type: Inst) -> int:
    return type.mark >> WIDTH_SHIFT & FIELD


def component_of(type: Inst) -> Inst:
    return type.args[0] if type.mark & VECTORS else type
