"""The SPIR-V opcode for each operator and conversion. Folding and lowering both choose by these."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import tokens as T
from shadewright.front.types import B1, F16, MATRIX, WIDTHS, Type, is_float, is_signed
from shadewright.spirv.spec import Op

# For floats, signed integers, unsigned integers and bools; 0 where the operator does not apply.
_BINARY: Final = {
    T.PLUS: [Op.FAdd, Op.IAdd, Op.IAdd, 0],
    T.MINUS: [Op.FSub, Op.ISub, Op.ISub, 0],
    T.STAR: [Op.FMul, Op.IMul, Op.IMul, 0],
    T.SLASH: [Op.FDiv, Op.SDiv, Op.UDiv, 0],
    T.PERCENT: [0, Op.SMod, Op.UMod, 0],
    T.SHIFT_LEFT: [0, Op.ShiftLeftLogical, Op.ShiftLeftLogical, 0],
    T.SHIFT_RIGHT: [0, Op.ShiftRightArithmetic, Op.ShiftRightLogical, 0],
    T.AMPERSAND: [0, Op.BitwiseAnd, Op.BitwiseAnd, 0],
    T.BAR: [0, Op.BitwiseOr, Op.BitwiseOr, 0],
    T.CARET: [0, Op.BitwiseXor, Op.BitwiseXor, 0],
    T.LESS: [Op.FOrdLessThan, Op.SLessThan, Op.ULessThan, 0],
    T.GREATER: [Op.FOrdGreaterThan, Op.SGreaterThan, Op.UGreaterThan, 0],
    T.LESS_EQUAL: [Op.FOrdLessThanEqual, Op.SLessThanEqual, Op.ULessThanEqual, 0],
    T.GREATER_EQUAL: [Op.FOrdGreaterThanEqual, Op.SGreaterThanEqual, Op.UGreaterThanEqual, 0],
    T.EQUAL_EQUAL: [Op.FOrdEqual, Op.IEqual, Op.IEqual, Op.LogicalEqual],
    T.BANG_EQUAL: [Op.FUnordNotEqual, Op.INotEqual, Op.INotEqual, Op.LogicalNotEqual],
    T.AND_AND: [0, 0, 0, Op.LogicalAnd],
    T.BAR_BAR: [0, 0, 0, Op.LogicalOr],
    T.CARET_CARET: [0, 0, 0, Op.LogicalNotEqual],
}
_BINARY_BY_KIND: Final = [_BINARY.get(kind, [0, 0, 0, 0]) for kind in range(T.KIND_COUNT)]
_UNARY: Final = {
    T.MINUS: [Op.FNegate, Op.SNegate, Op.SNegate, 0],
    T.TILDE: [0, Op.Not, Op.Not, 0],
    T.BANG: [0, 0, 0, Op.LogicalNot],
}


def family(base: int) -> int:
    """Which column of an opcode table serves this base type."""
    return 0 if base >= F16 else 3 if base == B1 else 1 if base & 1 else 2


def binary_opcode(operator: int, base: int) -> int:
    return _BINARY_BY_KIND[operator][family(base)]


def unary_opcode(operator: int, base: int) -> int:
    return _UNARY[operator][family(base)]


def product_opcode(left: Type, right: Type) -> int:
    if left.kind != MATRIX:
        return Op.VectorTimesMatrix
    return Op.MatrixTimesMatrix if right.kind == MATRIX else Op.MatrixTimesVector


def conversion_opcode(source: int, target: int) -> int:
    """Between two bases that are not bool. Integers are extended by the sign of the source."""
    if is_float(source):
        return Op.FConvert if is_float(target) else Op.ConvertFToS if is_signed(target) else Op.ConvertFToU
    if is_float(target):
        return Op.ConvertSToF if is_signed(source) else Op.ConvertUToF
    if WIDTHS[source] == WIDTHS[target]:
        return Op.Bitcast
    return Op.SConvert if is_signed(source) else Op.UConvert
