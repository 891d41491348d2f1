"""Reads and makes the constants of a module as numbers."""

from __future__ import annotations

import math

from shadewright._shim import Final, final
from shadewright.spirv.constants import scalar_constant, scalar_shape, scalar_value
from shadewright.spirv.evaluate import STD450, evaluate
from shadewright.spirv.graph import Inst
from shadewright.spirv.pool import Pool
from shadewright.spirv.shape import Number, Shape
from shadewright.spirv.spec import Op
from shadewright.spirv.words import words_integer

_WIDTHS: Final = (8, 16, 32, 64)


def is_constant(inst: Inst) -> bool:
    """Specialisation constants are not: their values are yet to be set."""
    return Op.ConstantTrue <= inst.op <= Op.ConstantComposite or inst.op == Op.ConstantNull


def index_value(inst: Inst) -> int:
    """A constant integer's bits, or -1 for any other value."""
    if inst.op == Op.Constant:
        return inst.words[0] if len(inst.words) == 1 else words_integer(inst.words, 64, False)
    return 0 if inst.op == Op.ConstantNull else -1


def member_count(type: Inst) -> int:
    """How many parts a composite type has; -1 if that is not known, or if it is no composite."""
    if type.op == Op.TypeVector or type.op == Op.TypeMatrix:
        return type.words[0]
    if type.op == Op.TypeArray:
        return index_value(type.args[1])
    return len(type.args) if type.op == Op.TypeStruct else -1


def member_type(type: Inst, index: int) -> Inst:
    return type.args[index if type.op == Op.TypeStruct else 0]


def opcode_of(inst: Inst) -> int:
    """The opcode as `evaluate` knows it. An OpExtInst must be of GLSL.std.450."""
    return STD450 + inst.words[0] if inst.op == Op.ExtInst else inst.op


def operands_of(inst: Inst) -> list[Inst]:
    return inst.args[1:] if inst.op == Op.ExtInst else inst.args


def is_finite(values: list[Number]) -> bool:
    return not any(math.isinf(float(value)) or math.isnan(float(value)) for value in values)


@final
class Constants:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._shapes: dict[Inst, Shape | None] = {}
        self._numbers: dict[Inst, list[Number] | None] = {}

    def shape(self, type: Inst) -> Shape | None:
        """None unless the type is a scalar, vector or matrix of booleans, integers or IEEE 754 numbers."""
        if type not in self._shapes:
            self._shapes[type] = _shape(type)
        return self._shapes[type]

    def numbers(self, inst: Inst) -> list[Number] | None:
        """The components of a constant that has a shape. Do not change the list."""
        if not is_constant(inst):
            return None
        if inst not in self._numbers:
            self._numbers[inst] = self._read(inst)
        return self._numbers[inst]

    def _read(self, inst: Inst) -> list[Number] | None:
        shape = self.shape(inst.result_type)
        if shape is None:
            return None
        if inst.op == Op.ConstantComposite:
            values: list[Number] = []
            for part in inst.args:
                found = self.numbers(part)
                if found is None:
                    return None
                values += found
            return values
        return [scalar_value(inst)] * (shape.rows * shape.columns)

    def make(self, type: Inst, values: list[Number]) -> Inst:
        """The constant of a type that has a shape."""
        if not type.args:
            return scalar_constant(self.pool, type, values[0])
        size = len(values) // type.words[0]
        parts = [self.make(type.args[0], values[start : start + size]) for start in range(0, len(values), size)]
        return self.pool.composite(type, parts)

    def member(self, composite: Inst, index: int) -> Inst | None:
        """A part of a constant or of OpUndef."""
        type = composite.result_type
        if not 0 <= index < member_count(type):
            return None
        if composite.op == Op.ConstantComposite:
            return composite.args[index]
        if composite.op == Op.Undef:
            return self.pool.undefined(member_type(type, index))
        return self.pool.null(member_type(type, index)) if composite.op == Op.ConstantNull else None

    def compute(self, op: int, type: Inst, operands: list[Inst]) -> list[Number] | None:
        """The result of an arithmetic instruction, if its operands are constants."""
        result = self.shape(type)
        shapes: list[Shape] = []
        values: list[list[Number]] = []
        for operand in operands:
            found = self.numbers(operand)
            shape = None if found is None else self.shape(operand.result_type)
            if found is None or shape is None:
                return None
            shapes.append(shape)
            values.append(found)
        return None if result is None or not values else evaluate(op, result, shapes, values)


def _shape(type: Inst) -> Shape | None:
    rows = columns = 1
    if type.op == Op.TypeMatrix:
        columns = type.words[0]
        type = type.args[0]
    if type.op == Op.TypeVector:
        rows = type.words[0]
        type = type.args[0]
    if not Op.TypeBool <= type.op <= Op.TypeFloat or (type.op == Op.TypeFloat and len(type.words) > 1):
        return None
    scalar = scalar_shape(type)
    return Shape(scalar.kind, scalar.width, rows, columns) if scalar.width in _WIDTHS else None
