"""Sizes, alignments and offsets of types in memory, in bytes, as their decorations lay them out.

A type with no layout decorations, such as a workgroup variable's, is packed as C would pack it.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Inst
from shadewright.spirv.shape import BOOL, FLOAT, INT, UINT, Shape
from shadewright.spirv.spec import Decoration, Op
from shadewright.spirv.words import words_integer

MAX_NESTING: Final = 255  # the specification's limit for structs
_POINTER_SIZE: Final = 8
_BOOL_SIZE: Final = 4


def shape_of(type: Inst) -> Shape:
    """Of a scalar, vector or matrix. Any other type has 0 rows."""
    rows = columns = 1
    if type.op == Op.TypeMatrix:
        columns = type.words[0]
        type = type.args[0]
    if type.op == Op.TypeVector:
        rows = type.words[0]
        type = type.args[0]
    if type.op == Op.TypeFloat and len(type.words) == 1:
        return Shape(FLOAT, type.words[0], rows, columns)
    if type.op == Op.TypeInt:
        return Shape(INT if type.words[1] else UINT, type.words[0], rows, columns)
    return Shape(BOOL, 32, rows if type.op == Op.TypeBool else 0, columns)


def is_array(type: Inst) -> bool:
    return type.op == Op.TypeArray or type.op == Op.TypeRuntimeArray


def without_arrays(type: Inst) -> Inst:
    """The element of an array of any depth, or the type itself."""
    while is_array(type):
        type = type.args[0]
    return type


def scalar_of(type: Inst) -> Inst:
    """The component of a vector or matrix, or the type itself."""
    while type.op == Op.TypeMatrix or type.op == Op.TypeVector or type.op == Op.TypeVectorIdEXT:
        type = type.args[0]
    return type


def array_length(array: Inst) -> int:
    """0 for a runtime array. A length that depends on specialisation constants is given at their defaults."""
    return integer_value(array.args[1]) if len(array.args) > 1 else 0


def integer_value(constant: Inst) -> int:
    """The value of an integer constant, or the default of a specialisation constant or an expression of them."""
    if constant.op != Op.Constant and constant.op != Op.SpecConstant:
        from shadewright.spirv.constants import default_of

        constant = default_of(constant)
    type = constant.result_type
    return words_integer(constant.words, type.words[0], type.words[-1] == 1) if constant.words else 0


@final
class Layout:
    """Where a value lies and how its parts follow each other.

    `parts` are a struct's members, or else the one element, column or component that repeats `count` times,
    `stride` bytes apart. So a row-major matrix has a `stride` of one scalar, and its column a stride of one row.
    """

    def __init__(self, type: Inst) -> None:
        self.type = type
        self.size = 0  # to the end of the last member; an array counts whole strides, a runtime array none
        self.alignment = 1  # of the widest scalar in it
        self.parts: list[Layout] = []
        self.offsets: list[int] = []  # of a struct's members
        self.count = 0
        self.stride = 0
        self.matrix_stride = 0  # of a matrix or an array of them
        self.row_major = False

    def part(self, index: int) -> Layout:
        return self.parts[index if self.type.op == Op.TypeStruct else 0]

    def offset(self, index: int) -> int:
        """Of a member, element, column or component."""
        return self.offsets[index] if self.type.op == Op.TypeStruct else index * self.stride


@final
class Layouts:
    """Lays out each struct once. Make a new one after changing decorations."""

    def __init__(self, packed: bool = False) -> None:
        self.packed = packed  # decorations count for nothing
        self._structs: dict[Inst, Layout] = {}

    def of(self, type: Inst, matrix_stride: int = 0, row_major: bool = False, depth: int = 0) -> Layout:
        """A matrix's stride and order belong to the member that holds it: reach it through its struct's `parts`."""
        if depth > MAX_NESTING:
            raise failure(f"types are nested more than {MAX_NESTING} deep", type.origin)
        op = type.op
        if op == Op.TypeStruct:
            return self._structs.get(type) or self._struct(type, depth)
        layout = Layout(type)
        if op == Op.TypeInt or op == Op.TypeFloat:
            layout.size = layout.alignment = max(type.words[0] >> 3, 1)
        elif op == Op.TypeBool:
            layout.size = layout.alignment = _BOOL_SIZE
        elif op in (Op.TypeVector, Op.TypeVectorIdEXT, Op.TypeMatrix) or is_array(type):
            part = self.of(type.args[0], matrix_stride, row_major, depth + 1)
            layout.parts = [part]
            layout.alignment = part.alignment
            layout.count = type.words[0] if type.words else array_length(type)
            tight = round_up(part.size, part.alignment)
            layout.stride = tight if self.packed else type.decoration(Decoration.ArrayStride, default=tight)
            layout.size = layout.count * layout.stride
            layout.matrix_stride = part.matrix_stride
            layout.row_major = part.row_major
            if op == Op.TypeMatrix and matrix_stride:
                _stride_matrix(layout, matrix_stride, row_major)
        else:  # a pointer, or a bindless handle
            layout.size = layout.alignment = _POINTER_SIZE
        return layout

    def _struct(self, type: Inst, depth: int) -> Layout:
        count = len(type.args)
        offsets = [-1] * count
        strides = [0] * count
        row_major = [False] * count
        for note in type.notes:
            if 0 <= note.member < count and not self.packed:
                if note.kind == Decoration.Offset:
                    offsets[note.member] = note.words[0]
                elif note.kind == Decoration.MatrixStride:
                    strides[note.member] = note.words[0]
                elif note.kind == Decoration.RowMajor:
                    row_major[note.member] = True
        layout = Layout(type)
        layout.offsets = offsets
        layout.count = count
        for index in range(count):
            part = self.of(type.args[index], strides[index], row_major[index], depth + 1)
            if offsets[index] < 0:
                offsets[index] = round_up(layout.size, part.alignment)
            layout.parts.append(part)
            layout.size = max(layout.size, offsets[index] + part.size)
            layout.alignment = max(layout.alignment, part.alignment)
        self._structs[type] = layout
        return layout


def _stride_matrix(matrix: Layout, stride: int, row_major: bool) -> None:
    column = matrix.parts[0]
    matrix.matrix_stride = stride
    matrix.row_major = row_major
    if row_major:
        matrix.stride = column.stride
        column.size = (column.count - 1) * stride + column.stride
        column.stride = stride
    else:
        matrix.stride = stride
    matrix.size = stride * (column.count if row_major else matrix.count)


def round_up(size: int, alignment: int) -> int:
    return (size + alignment - 1) // alignment * alignment
