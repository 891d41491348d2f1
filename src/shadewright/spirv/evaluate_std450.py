"""The values of the GLSL.std.450 functions. See `evaluate`, which is the way in."""

from __future__ import annotations

import math

from shadewright._shim import Any, Final
from shadewright.spirv.evaluate import components, divide, dot, round_float, signed, unsigned, whole, wrap
from shadewright.spirv.shape import FLOAT, Number, Shape
from shadewright.spirv.spec import Std450
from shadewright.spirv.words import bits_float, float_bits

_LIBRARY: Final[dict[int, Any]] = {
    Std450.FAbs: math.fabs,
    Std450.Radians: math.radians,
    Std450.Degrees: math.degrees,
    Std450.Sin: math.sin,
    Std450.Cos: math.cos,
    Std450.Tan: math.tan,
    Std450.Asin: math.asin,
    Std450.Acos: math.acos,
    Std450.Atan: math.atan,
    Std450.Sinh: math.sinh,
    Std450.Cosh: math.cosh,
    Std450.Tanh: math.tanh,
    Std450.Asinh: math.asinh,
    Std450.Acosh: math.acosh,
    Std450.Atanh: math.atanh,
    Std450.Atan2: math.atan2,
    Std450.Pow: math.pow,
    Std450.Exp: math.exp,
    Std450.Log: math.log,
    Std450.Exp2: math.exp2,
    Std450.Log2: math.log2,
    Std450.Sqrt: math.sqrt,
}
# (bits in a field, the field's value for 1.0, the lowest value that it stands for)
_NORMALISED: Final = {
    Std450.PackSnorm4x8: (8, 127.0, -1.0),
    Std450.PackUnorm4x8: (8, 255.0, 0.0),
    Std450.PackSnorm2x16: (16, 32767.0, -1.0),
    Std450.PackUnorm2x16: (16, 65535.0, 0.0),
    Std450.UnpackSnorm4x8: (8, 127.0, -1.0),
    Std450.UnpackUnorm4x8: (8, 255.0, 0.0),
    Std450.UnpackSnorm2x16: (16, 32767.0, -1.0),
    Std450.UnpackUnorm2x16: (16, 65535.0, 0.0),
}


def evaluate_std450(op: int, result: Shape, shapes: list[Shape], operands: list[list[Number]]) -> list[Number] | None:
    values = _unrounded(op, result, shapes[0], operands)
    if values is None or op == Std450.FrexpStruct:
        return values
    if result.kind == FLOAT:
        return [round_float(float(value), result.width) for value in values]
    return [wrap(int(value), result) for value in values]


def _unrounded(op: int, result: Shape, shape: Shape, operands: list[list[Number]]) -> list[Number] | None:
    first = operands[0]
    if Std450.PackSnorm4x8 <= op <= Std450.PackDouble2x32:
        return [_pack(op, first)]
    if Std450.UnpackSnorm2x16 <= op <= Std450.UnpackDouble2x32:
        return _unpack(op, first[0])
    if Std450.Length <= op <= Std450.Refract:
        return _geometry(op, first, operands[1] if len(operands) > 1 else first, operands[-1])
    if op == Std450.Determinant:
        return [_determinant(first, shape.rows)]
    if op == Std450.MatrixInverse:
        size = shape.rows
        determinant = _determinant(first, size)
        return [divide(_cofactor(first, size, at % size, at // size), determinant) for at in range(len(first))]
    if op == Std450.ModfStruct or op == Std450.FrexpStruct:
        pairs: list[Any] = [math.modf(x) if op == Std450.ModfStruct else math.frexp(x) for x in first]
        return [pair[member] for member in range(2) for pair in pairs]
    values: list[Number] = []
    for index in range(result.rows * result.columns):
        parts = components(operands, index)
        value: Number | None
        if shape.kind == FLOAT:
            value = _real(op, [float(part) for part in parts], result.width)
        else:
            value = _integer(op, [int(part) for part in parts], shape.width)
        if value is None:
            return None
        values.append(value)
    return values


def _real(op: int, parts: list[float], width: int) -> float | None:
    x = parts[0]
    if op in _LIBRARY:
        return _library(op, parts)
    if op == Std450.Round or op == Std450.RoundEven:
        return math.copysign(round(x, 0), x)
    if op == Std450.Floor or op == Std450.Ceil or op == Std450.Trunc:
        return whole(x, op == Std450.Ceil or (op == Std450.Trunc and x < 0.0))
    if op == Std450.Fract:
        return x - whole(x, False)
    if op == Std450.FSign:
        return 1.0 if x > 0.0 else -1.0 if x < 0.0 else 0.0
    if op == Std450.InverseSqrt:
        return divide(1.0, _library(Std450.Sqrt, parts))
    if op == Std450.FMin or op == Std450.NMin:
        return parts[1] if parts[1] < x or math.isnan(x) else x
    if op == Std450.FMax or op == Std450.NMax:
        return parts[1] if parts[1] > x or math.isnan(x) else x
    if op == Std450.FClamp or op == Std450.NClamp:
        return _clamp(x, parts[1], parts[2])
    if op == Std450.FMix:
        return x * (1.0 - parts[2]) + parts[1] * parts[2]
    if op == Std450.Step:
        return 0.0 if parts[1] < x else 1.0
    if op == Std450.SmoothStep:
        t = _clamp(divide(parts[2] - x, parts[1] - x), 0.0, 1.0)
        return t * t * (3.0 - 2.0 * t)
    if op == Std450.Fma:
        return x * parts[1] + parts[2]
    if op == Std450.Ldexp:
        try:
            return math.ldexp(x, signed(int(parts[1]), max(width, 32)))
        except OverflowError:
            return x * math.inf
    return None


def _clamp(x: float, low: float, high: float) -> float:
    raised = low if low > x or math.isnan(x) else x
    return high if high < raised or math.isnan(raised) else raised


def _library(op: int, parts: list[float]) -> float:
    """Python's function, with IEEE 754's answers where Python raises."""
    x = parts[0]
    try:
        return float(_LIBRARY[op](*parts))
    except OverflowError:
        return math.copysign(math.inf, x) if op == Std450.Sinh else math.inf
    except ValueError:
        if op == Std450.Atanh and abs(x) == 1.0:
            return x * math.inf
        if x == 0.0 and op != Std450.Acosh:
            return math.inf if op == Std450.Pow else -math.inf
        return math.nan


def _integer(op: int, parts: list[int], width: int) -> int | None:
    as_unsigned = op in (Std450.UMin, Std450.UMax, Std450.UClamp, Std450.FindUMsb)
    parts = [unsigned(part, width) if as_unsigned else signed(part, width) for part in parts]
    x = parts[0]
    if op == Std450.SAbs:
        return abs(x)
    if op == Std450.SSign:
        return max(-1, min(1, x))
    if op == Std450.UMin or op == Std450.SMin:
        return min(x, parts[1])
    if op == Std450.UMax or op == Std450.SMax:
        return max(x, parts[1])
    if op == Std450.UClamp or op == Std450.SClamp:
        return min(max(x, parts[1]), parts[2])
    if op == Std450.FindILsb:
        return (x & -x).bit_length() - 1
    if op == Std450.FindSMsb or op == Std450.FindUMsb:
        return (~x if x < 0 else x).bit_length() - 1
    return None


def _pack(op: int, values: list[Number]) -> Number:
    if op == Std450.PackDouble2x32:
        return bits_float(unsigned(int(values[0]), 32) | unsigned(int(values[1]), 32) << 32, 64)
    if op == Std450.PackHalf2x16:
        return float_bits(float(values[0]), 16) | float_bits(float(values[1]), 16) << 16
    width, scale, low = _NORMALISED[op]
    fields = [round(round_float(_clamp(float(value), low, 1.0) * scale, 32)) for value in values]
    return sum([unsigned(field, width) << index * width for index, field in enumerate(fields)])


def _unpack(op: int, value: Number) -> list[Number]:
    if op == Std450.UnpackDouble2x32:
        bits = float_bits(float(value), 64)
        return [bits, bits >> 32]
    bits = int(value)
    if op == Std450.UnpackHalf2x16:
        return [bits_float(unsigned(bits >> shift, 16), 16) for shift in (0, 16)]
    width, scale, low = _NORMALISED[op]
    fields = [unsigned(bits >> shift, width) for shift in range(0, 32, width)]
    return [max(low, float(signed(field, width) if low else field) / scale) for field in fields]


def _geometry(op: int, a: list[Number], b: list[Number], c: list[Number]) -> list[Number]:
    if op == Std450.Length:
        return [math.sqrt(dot(a, a))]
    if op == Std450.Distance:
        between = _blend(1.0, a, -1.0, b)
        return [math.sqrt(dot(between, between))]
    if op == Std450.Cross:
        return [dot([a[i - 2], -a[i - 1]], [b[i - 1], b[i - 2]]) for i in range(3)]
    if op == Std450.Normalize:
        return [divide(float(x), math.sqrt(dot(a, a))) for x in a]
    if op == Std450.FaceForward:
        return a if dot(b, c) < 0.0 else [-x for x in a]
    cosine = dot(a, b)
    if op == Std450.Reflect:
        return _blend(1.0, a, -2.0 * cosine, b)
    ratio = float(c[0])
    k = 1.0 - ratio * ratio * (1.0 - cosine * cosine)
    return [0.0 for _ in a] if k < 0.0 else _blend(ratio, a, -(ratio * cosine + math.sqrt(k)), b)


def _blend(s: float, a: list[Number], t: float, b: list[Number]) -> list[Number]:
    return [s * float(a[index]) + t * float(b[index]) for index in range(len(a))]


def _determinant(matrix: list[Number], size: int) -> float:
    if size == 1:
        return float(matrix[0])
    return dot(matrix[:size], [_cofactor(matrix, size, 0, row) for row in range(size)])


def _cofactor(matrix: list[Number], size: int, column: int, row: int) -> float:
    minor = [value for at, value in enumerate(matrix) if at // size != column and at % size != row]
    return _determinant(minor, size - 1) * (-1.0 if (column + row) & 1 else 1.0)
