"""Reads and makes the constants of a module as numbers."""

from __future__ import annotations

import math

from shadewright._shim import Final, final
from shadewright.spirv.constants import scalar_constant, scalar_value
from shadewright.spirv.evaluate import STD450, evaluate, signed
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.layout import scalar_of, shape_of
from shadewright.spirv.pool import Pool
from shadewright.spirv.shape import FLOAT, UINT, Number, Shape
from shadewright.spirv.spec import Capability, ExecutionMode, Op, Std450
from shadewright.spirv.words import words_integer

_WIDTHS: Final = (8, 16, 32, 64)
_SMALLEST_NORMAL: Final = {16: 2.0**-14, 32: 2.0**-126, 64: 2.0**-1022}
_ARITHMETIC: Final = {
    (Op.TypeInt, 8): Capability.Int8,
    (Op.TypeInt, 16): Capability.Int16,
    (Op.TypeFloat, 16): Capability.Float16,
}
_FLOAT_CONTROLS: Final = (
    ExecutionMode.DenormFlushToZero,
    ExecutionMode.SignedZeroInfNanPreserve,
    ExecutionMode.RoundingModeRTZ,
    ExecutionMode.FPFastMathDefault,
)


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


@final
class Constants:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._shapes: dict[Inst, Shape | None] = {}
        self._numbers: dict[Inst, list[Number] | None] = {}
        self._splats: dict[Inst, float] = {}
        self._storage_only = _storage_only_types(pool.module)
        self.float_controls = any(mode.words[0] in _FLOAT_CONTROLS for mode in pool.module.modes)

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

    def splat(self, inst: Inst) -> float:
        """The value in every component of a constant, an integer's read as signed; NaN if there is no such value."""
        if inst not in self._splats:
            values = self.numbers(inst)
            shape = self.shape(inst.result_type)
            number = math.nan
            if values and shape is not None and all(repr(value) == repr(values[0]) for value in values):
                number = float(values[0] if shape.kind != UINT else signed(int(values[0]), shape.width))
            self._splats[inst] = number
        return self._splats[inst]

    def is_float(self, type: Inst | None) -> bool:
        return type is not None and scalar_of(type).op == Op.TypeFloat

    def can_compute(self, type: Inst) -> bool:
        """False for a type that holds narrow numbers which the module may only load, store and convert."""
        return not self._storage_only or type not in self._storage_only

    def fold(self, op: int, type: Inst, operands: list[Inst]) -> Inst | None:
        """The result of an arithmetic instruction on constants, unless it is undefined or up to the device."""
        result = self.shape(type)
        if result is None or not operands or not self.can_compute(type):
            return None
        shapes: list[Shape] = []
        values: list[list[Number]] = []
        for operand in operands:
            found = self.numbers(operand)
            shape = None if found is None else self.shape(operand.result_type)
            if found is None or shape is None or not self._is_ordinary(shape, found):
                return None
            shapes.append(shape)
            values.append(found)
        numbers = evaluate(op, result, shapes, values) if _is_defined(op, result, values) else None
        return self.make(type, numbers) if numbers is not None and self._is_ordinary(result, numbers) else None

    def _is_ordinary(self, shape: Shape, values: list[Number]) -> bool:
        """Devices differ on infinities, NaNs and subnormal numbers, and float controls change the rounding."""
        if shape.kind != FLOAT:
            return True
        smallest = _SMALLEST_NORMAL[shape.width]
        for value in values:
            size = abs(float(value))
            if size != 0.0 and not smallest <= size < math.inf:
                return False
        return not self.float_controls


def _is_defined(op: int, result: Shape, values: list[list[Number]]) -> bool:
    if op in (Op.UDiv, Op.SDiv, Op.UMod, Op.SRem, Op.SMod):
        return 0 not in values[1]
    if Op.ShiftRightLogical <= op <= Op.ShiftLeftLogical:
        return all(0 <= int(value) < result.width for value in values[1])
    if op == Op.ConvertFToS or op == Op.ConvertFToU:
        low = -(1 << (result.width - 1)) if op == Op.ConvertFToS else 0
        return all(low <= int(value) < low + (1 << result.width) for value in values[0])
    if Op.BitFieldInsert <= op <= Op.BitFieldUExtract:
        offset, count = int(values[-2][0]), int(values[-1][0])
        return offset >= 0 and count >= 0 and offset + count <= result.width
    if op == STD450 + Std450.Pow:
        return all(float(value) > 0.0 for value in values[0])
    return True


def _storage_only_types(module: Module) -> set[Inst]:
    declared = [inst.words[0] for inst in module.capabilities]
    found: set[Inst] = set()
    for inst in module.globals:
        if inst.op == Op.TypeInt or inst.op == Op.TypeFloat:
            needed = _ARITHMETIC.get((inst.op, inst.words[0]))
            if needed is not None and needed not in declared:
                found.add(inst)
        elif found and Op.TypeVector <= inst.op <= Op.TypeStruct and not found.isdisjoint(inst.args):
            found.add(inst)
    return found


def _shape(type: Inst) -> Shape | None:
    shape = shape_of(type)
    return shape if shape.rows and shape.width in _WIDTHS else None
