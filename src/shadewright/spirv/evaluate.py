"""The value of an instruction whose operands are constants: the project's only constant arithmetic.

Where SPIR-V leaves a value undefined, the answer is what GPUs commonly give. Nothing here raises.
"""

from __future__ import annotations

import math

from shadewright._shim import Final
from shadewright.spirv.shape import BOOL, FLOAT, INT, Number, Shape
from shadewright.spirv.spec import Op
from shadewright.spirv.words import bits_float, float_bits

STD450: Final = 0x10000  # plus its number, the opcode of a GLSL.std.450 instruction

_HALF_MIN_NORMAL: Final = 6.103515625e-05
_EXACT_IN_DOUBLE: Final = 1 << 53


def evaluate(op: int, result: Shape, shapes: list[Shape], operands: list[list[Number]]) -> list[Number] | None:
    """None for an opcode that is not arithmetic. An operand of one component is repeated to match the others.

    An opcode that gives a struct of two (IAddCarry, ModfStruct, ...) returns one member after the other, and
    `result` is the shape of the first.
    """
    if op >= STD450:
        from shadewright.spirv.evaluate_std450 import evaluate_std450

        return evaluate_std450(op - STD450, result, shapes, operands)
    if op == Op.Bitcast:
        return _bitcast(operands[0], shapes[0], result)
    if op == Op.Any or op == Op.All:
        return [int(any(operands[0]) if op == Op.Any else all(operands[0]))]
    if op == Op.Transpose or Op.VectorTimesMatrix <= op <= Op.Dot:
        return _linear_algebra(op, result, shapes, operands)
    if Op.IAddCarry <= op <= Op.SMulExtended:
        return _extended(op, result, operands[0], operands[1])
    values: list[Number] = []
    for index in range(result.rows * result.columns):
        value = _component(op, result, shapes, components(operands, index))
        if value is None:
            return None
        values.append(value)
    return values


def components(operands: list[list[Number]], index: int) -> list[Number]:
    return [operand[index if len(operand) > 1 else 0] for operand in operands]


def convert(value: Number, source: Shape, target: Shape) -> Number:
    """A constructor's conversion of one component. A float that an integer cannot hold saturates."""
    if target.kind == BOOL:
        return 1 if value != 0 else 0
    if source.kind != FLOAT:
        return _integer_to_float(int(value), target.width) if target.kind == FLOAT else wrap(int(value), target)
    if target.kind == FLOAT:
        return round_float(float(value), target.width)
    return _float_to_integer(float(value), target.width, target.kind == INT)


def round_float(value: float, width: int) -> float:
    """The nearest number of that width, ties to even."""
    if width == 64:
        return value
    return bits_float(float_bits(value, width), width)


def unsigned(value: int, width: int) -> int:
    return value & ((1 << width) - 1)


def signed(value: int, width: int) -> int:
    bits = unsigned(value, width)
    return bits - (1 << width) if bits >> (width - 1) else bits


def wrap(value: int, shape: Shape) -> int:
    """The integer of that type that has the same low bits."""
    if shape.kind == BOOL:
        return value
    return signed(value, shape.width) if shape.kind == INT else unsigned(value, shape.width)


def divide(x: float, y: float) -> float:
    """IEEE 754 division, which Python refuses for a zero."""
    return x / y if y != 0.0 else x * math.copysign(math.inf, y)


def whole(x: float, upward: bool) -> float:
    """Floor or ceiling, keeping infinities, NaN and the sign of zero."""
    if math.isinf(x) or math.isnan(x):
        return x
    return math.copysign(float(math.ceil(x) if upward else math.floor(x)), x)


def dot(left: list[Number], right: list[Number]) -> float:
    total = float(left[0]) * float(right[0])
    for index in range(1, len(left)):
        total += float(left[index]) * float(right[index])
    return total


def _integer_to_float(value: int, width: int) -> float:
    if width < 64 and not -_EXACT_IN_DOUBLE <= value <= _EXACT_IN_DOUBLE and value & 0x7FF:
        value = value & ~0x7FF | 0x800  # round to odd first, so that the two roundings agree with one
    return round_float(float(value), width)


def _float_to_integer(value: float, width: int, is_signed: bool) -> int:
    low = -(1 << (width - 1)) if is_signed else 0
    high = low + (1 << width) - 1
    if math.isnan(value):
        return 0
    if math.isinf(value):
        return low if value < 0.0 else high
    return max(low, min(high, int(value)))


def _component(op: int, result: Shape, shapes: list[Shape], values: list[Number]) -> Number | None:
    if not values:
        return None
    if op == Op.Select:
        return values[1] if values[0] else values[2]
    if op == Op.CopyObject:
        return values[0]
    if shapes[0].kind == FLOAT:
        x = float(values[0])
        if op == Op.ConvertFToS or op == Op.ConvertFToU:
            return wrap(_float_to_integer(x, result.width, op == Op.ConvertFToS), result)
        if result.kind == BOOL:
            truth = _compare_floats(op, x, float(values[-1]))
            return None if truth is None else int(truth)
        real = _float_operation(op, x, float(values[-1]), result.width)
        return None if real is None else round_float(real, result.width)
    a = int(values[0])
    width = shapes[0].width
    if result.kind == BOOL:
        truth = _logic(op, a, int(values[-1])) if shapes[0].kind == BOOL else _compare(op, a, int(values[-1]), width)
        return None if truth is None else int(truth)
    if op == Op.ConvertSToF or op == Op.ConvertUToF:
        return _integer_to_float(signed(a, width) if op == Op.ConvertSToF else unsigned(a, width), result.width)
    if Op.BitFieldInsert <= op <= Op.BitFieldUExtract:
        return wrap(_bit_field(op, a, int(values[1]), int(values[-2]), int(values[-1]), width), result)
    number = _integer_operation(op, a, int(values[-1]), width)
    return None if number is None else wrap(number, result)


def _float_operation(op: int, x: float, y: float, width: int) -> float | None:
    if op == Op.FAdd:
        return x + y
    if op == Op.FSub:
        return x - y
    if op == Op.FMul or op == Op.VectorTimesScalar or op == Op.MatrixTimesScalar:
        return x * y
    if op == Op.FDiv:
        return divide(x, y)
    if op == Op.FNegate:
        return -x
    if op == Op.FConvert:
        return x
    if op == Op.FMod or op == Op.FRem:
        # The formula that GLSL and Vulkan give, step by step: the exact remainder of 1.0 by 0.1 would be near 0.1.
        quotient = round_float(divide(x, y), width)
        return x - round_float(y * whole(quotient, op == Op.FRem and quotient < 0.0), width)
    if op == Op.QuantizeToF16:
        half = round_float(x, 16)
        return math.copysign(0.0, x) if abs(half) < _HALF_MIN_NORMAL else half
    return None


def _compare_floats(op: int, x: float, y: float) -> bool | None:
    unordered = math.isnan(x) or math.isnan(y)
    if Op.FOrdEqual <= op <= Op.FUnordGreaterThanEqual:
        if unordered:
            return (op - Op.FOrdEqual) & 1 == 1  # ordered and unordered forms alternate
        return [x == y, x != y, x < y, x > y, x <= y, x >= y][(op - Op.FOrdEqual) >> 1]
    if op == Op.IsNan or op == Op.Unordered:
        return unordered
    if op == Op.Ordered:
        return not unordered
    if op == Op.IsInf:
        return math.isinf(x)
    if op == Op.IsFinite:
        return not unordered and not math.isinf(x)
    return None


def _logic(op: int, a: int, b: int) -> bool | None:
    if Op.LogicalEqual <= op <= Op.LogicalNot:
        return [a == b, a != b, a | b == 1, a & b == 1, a == 0][op - Op.LogicalEqual]
    return None


def _compare(op: int, a: int, b: int, width: int) -> bool | None:
    if not Op.IEqual <= op <= Op.SLessThanEqual:
        return None
    if (op - Op.IEqual) & 1:  # unsigned and signed forms alternate
        a, b = signed(a, width), signed(b, width)
    else:
        a, b = unsigned(a, width), unsigned(b, width)
    return [(a == b) == (op == Op.IEqual), a > b, a >= b, a < b, a <= b][(op - Op.IEqual) >> 1]


def _integer_operation(op: int, a: int, b: int, width: int) -> int | None:
    if op == Op.IAdd:
        return a + b
    if op == Op.ISub:
        return a - b
    if op == Op.IMul:
        return a * b
    if op == Op.SNegate:
        return -a
    if op == Op.BitwiseAnd:
        return a & b
    if op == Op.BitwiseOr:
        return a | b
    if op == Op.BitwiseXor:
        return a ^ b
    if op == Op.Not:
        return ~a
    if op == Op.ShiftLeftLogical:
        return a << (b & (width - 1))
    if op == Op.ShiftRightLogical:
        return unsigned(a, width) >> (b & (width - 1))
    if op == Op.ShiftRightArithmetic:
        return signed(a, width) >> (b & (width - 1))
    if op == Op.UDiv or op == Op.UMod:
        return divmod(unsigned(a, width), unsigned(b, width))[0 if op == Op.UDiv else 1] if b else -1
    if op == Op.SDiv or op == Op.SRem or op == Op.SMod:
        return _signed_division(op, signed(a, width), signed(b, width)) if b else -1
    if op == Op.UConvert:
        return unsigned(a, width)
    if op == Op.SConvert:
        return signed(a, width)
    if op == Op.BitCount:
        return unsigned(a, width).bit_count()
    if op == Op.BitReverse:
        return int(bin(unsigned(a, width))[2:].zfill(width)[::-1], 2)
    return None


def _signed_division(op: int, a: int, b: int) -> int:
    if op == Op.SMod:
        return a % b
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return quotient if op == Op.SDiv else a - quotient * b


def _bit_field(op: int, base: int, insert: int, offset: int, count: int, width: int) -> int:
    offset = min(unsigned(offset, 32), width)
    count = min(unsigned(count, 32), width - offset)
    if op == Op.BitFieldInsert:
        mask = ((1 << count) - 1) << offset
        return base & ~mask | insert << offset & mask
    return signed(base >> offset, count) if op == Op.BitFieldSExtract and count else unsigned(base >> offset, count)


def _extended(op: int, result: Shape, left: list[Number], right: list[Number]) -> list[Number]:
    width = result.width
    low: list[Number] = []
    high: list[Number] = []
    for index in range(len(left)):
        a, b = unsigned(int(left[index]), width), unsigned(int(right[index]), width)
        full = [a + b, a - b, a * b, signed(a, width) * signed(b, width)][op - Op.IAddCarry]
        low.append(wrap(full, result))
        high.append(int(full < 0) if op == Op.ISubBorrow else wrap(full >> width, result))
    return low + high


def _bitcast(values: list[Number], source: Shape, target: Shape) -> list[Number]:
    bits = 0
    for index, value in enumerate(values):
        part = float_bits(float(value), source.width) if source.kind == FLOAT else unsigned(int(value), source.width)
        bits |= part << index * source.width
    parts = [unsigned(bits >> index * target.width, target.width) for index in range(target.rows * target.columns)]
    if target.kind == FLOAT:
        return [bits_float(part, target.width) for part in parts]
    return [wrap(part, target) for part in parts]


def _linear_algebra(op: int, result: Shape, shapes: list[Shape], operands: list[list[Number]]) -> list[Number]:
    """Each product is rows times columns, with a vector standing as the one or the other."""
    left = operands[0]
    height = 1 if op == Op.Dot or op == Op.VectorTimesMatrix else shapes[0].rows
    rows = [left[row::height] for row in range(height)]
    if op == Op.Transpose:
        return [value for row in rows for value in row]
    depth = len(rows[0])
    columns = [operands[1][start : start + depth] for start in range(0, len(operands[1]), depth)]
    if result.kind != FLOAT:
        return [wrap(_integer_dot(row, column), result) for column in columns for row in rows]
    return [round_float(dot(row, column), result.width) for column in columns for row in rows]


def _integer_dot(left: list[Number], right: list[Number]) -> int:
    return sum([int(left[index]) * int(right[index]) for index in range(len(left))])
