"""The GLSL.std.450 functions, as formulas over what the hardware has."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from shadewright.amdgpu.lower.arithmetic import chunks, dot, to_integer
from shadewright.amdgpu.lower.ir import Value, total
from shadewright.amdgpu.lower.memory import pointer_of
from shadewright.amdgpu.lower.shader import Shader, each, lowers
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Std450

STD450 = "GLSL.std.450"
Vector = list[Value]
# Minimax fits on [0, 1], lowest power first. Each has a relative error below 6e-6.
_ATAN_OVER_X_IN_X_SQUARED = (0.999995629, -0.332994573, 0.195635692, -0.121238304, 0.0574763109, -0.0134800182)
_ACOS_OVER_ROOT_OF_1_MINUS_X = (1.57078745, -0.214110921, 0.0845968638, -0.0356437076, 0.00859187286)


def _polynomial(x: Value, coefficients: tuple[float, ...]) -> Value:
    return total([x.like(coefficient) for coefficient in reversed(coefficients)], lambda so_far, c: so_far * x + c)


def _first_quadrant_angle(y: Value, x: Value) -> Value:
    ratio = y.call("minnum", x) / y.call("maxnum", x)
    angle = ratio * _polynomial(ratio * ratio, _ATAN_OVER_X_IN_X_SQUARED)
    return (y > x).choose(math.pi / 2 - angle, angle)


def _atan2(y: Value, x: Value) -> Value:
    angle = _first_quadrant_angle(abs(y), abs(x))
    return (x < 0).choose(math.pi - angle, angle).call("copysign", y)


def _acos(x: Value) -> Value:
    angle = (1 - abs(x)).call("sqrt") * _polynomial(abs(x), _ACOS_OVER_ROOT_OF_1_MINUS_X)
    return (x < 0).choose(math.pi - angle, angle)


def _exp(x: Value) -> Value:
    return (x * math.log2(math.e)).call("exp2")


def _log(x: Value) -> Value:
    return x.call("log2") * math.log(2)


def _inverse_root(x: Value) -> Value:
    return x.call("amdgcn.rsq") if x.type == "float" else 1 / x.call("sqrt")


def fract(x: Value) -> Value:
    return x.call("amdgcn.fract") if x.type == "float" else x - x.call("floor")


def _clamp(x: Value, low: Value | float, high: Value | float) -> Value:
    return x.call("maxnum", low).call("minnum", high)


def _smoothstep(low: Value, high: Value, x: Value) -> Value:
    t = _clamp((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def _mix(a: Value, b: Value, t: Value) -> Value:
    return b * t + (a - a * t)  # two fused operations, and exact at both ends


def find_lsb(x: Value) -> Value:
    return x.equals(0).choose(x.like(-1), x.ir.call(x.type, "cttz", x, True))


def find_msb(x: Value) -> Value:
    return x.width - 1 - x.ir.call(x.type, "ctlz", x, False)


def _intrinsic(name: str) -> Callable[..., Value]:
    return lambda x, *others: x.call(name, *others)


_INTRINSICS = {
    Std450.Round: "roundeven", Std450.RoundEven: "roundeven", Std450.Trunc: "trunc", Std450.Floor: "floor",
    Std450.Ceil: "ceil", Std450.Sqrt: "sqrt", Std450.Fma: "fmuladd", Std450.FMin: "minnum", Std450.NMin: "minnum",
    Std450.FMax: "maxnum", Std450.NMax: "maxnum", Std450.UMin: "umin", Std450.UMax: "umax", Std450.SMin: "smin",
    Std450.SMax: "smax", Std450.Sin: "sin", Std450.Cos: "cos", Std450.Exp2: "exp2", Std450.Log2: "log2",
}  # fmt: skip
# Their intermediate results would overflow 16 bits, or lose too much.
_IN_32_BITS: dict[int, Callable[..., Value]] = {
    Std450.Tan: lambda x: x.call("sin") / x.call("cos"),
    Std450.Asin: lambda x: _first_quadrant_angle(abs(x), (1 - x * x).call("sqrt")).call("copysign", x),
    Std450.Acos: _acos,
    Std450.Atan: lambda x: _first_quadrant_angle(abs(x), x.like(1)).call("copysign", x),
    Std450.Atan2: _atan2,
    Std450.Sinh: lambda x: (_exp(x) - _exp(-x)) * 0.5,
    Std450.Cosh: lambda x: (_exp(x) + _exp(-x)) * 0.5,
    Std450.Tanh: lambda x: 1 - 2 / (_exp(x + x) + 1),
    Std450.Asinh: lambda x: _log(abs(x) + (x * x + 1).call("sqrt")).call("copysign", x),
    Std450.Acosh: lambda x: _log(x + (x * x - 1).call("sqrt")),
    Std450.Atanh: lambda x: _log((1 + x) / (1 - x)) * 0.5,
    Std450.Pow: lambda x, y: (x.call("log2") * y).call("exp2"),
    Std450.Exp: _exp,
    Std450.Log: _log,
}
_COMPONENTWISE: dict[int, Callable[..., Value]] = {
    **{number: _intrinsic(name) for number, name in _INTRINSICS.items()},
    Std450.FAbs: abs,
    Std450.SAbs: abs,
    Std450.FSign: lambda x: (x > 0).choose(x.like(1), (x < 0).choose(x.like(-1), x)),
    Std450.SSign: lambda x: x.call("smax", -1).call("smin", 1),
    Std450.Fract: fract,
    Std450.Radians: lambda x: x * (math.pi / 180),
    Std450.Degrees: lambda x: x * (180 / math.pi),
    Std450.InverseSqrt: _inverse_root,
    Std450.FClamp: _clamp,
    Std450.NClamp: _clamp,
    Std450.UClamp: lambda x, low, high: x.call("umax", low).call("umin", high),
    Std450.SClamp: lambda x, low, high: x.call("smax", low).call("smin", high),
    Std450.FMix: _mix,
    Std450.Step: lambda edge, x: (x < edge).choose(x.like(0), 1),
    Std450.SmoothStep: _smoothstep,
    Std450.Ldexp: lambda x, exponent: x.call("ldexp", exponent.resize("i32", signed=True)),
    Std450.FindILsb: find_lsb,
    Std450.FindUMsb: find_msb,
    Std450.FindSMsb: lambda x: find_msb(x ^ x.binary("ashr", x.width - 1)),
}


@lowers(*_COMPONENTWISE, extended=STD450)
def _componentwise(shader: Shader, inst: Inst) -> Vector:
    results = each(_COMPONENTWISE[inst.words[0]], *shader.operands(inst, 1))
    return [result.resize(shader.result_scalar(inst), signed=True) for result in results]


@lowers(*_IN_32_BITS, extended=STD450)
def _in_32_bits(shader: Shader, inst: Inst) -> Vector:
    operands = [[x.resize("float") for x in operand] for operand in shader.operands(inst, 1)]
    return [result.resize(shader.result_scalar(inst)) for result in each(_IN_32_BITS[inst.words[0]], *operands)]


def _length(v: Vector) -> Vector:
    return [abs(v[0]) if len(v) == 1 else dot(v, v).call("sqrt")]


def _reflect(incident: Vector, normal: Vector) -> Vector:
    return each(lambda i, n, scale: i - scale * n, incident, normal, [dot(normal, incident) * 2])


def _refract(incident: Vector, normal: Vector, ratio: Vector) -> Vector:
    eta, cosine = ratio[0].resize(normal[0].type), dot(normal, incident)
    k = 1 - eta * eta * (1 - cosine * cosine)
    scale = eta * cosine + k.call("sqrt")
    return each(lambda i, n: (k < 0).choose(i.like(0), eta * i - scale * n), incident, normal)


def _cofactor(columns: list[Vector], column: int, row: int) -> Value:
    minor = _determinant([other[:row] + other[row + 1 :] for other in columns[:column] + columns[column + 1 :]])
    return -minor if (column + row) % 2 else minor


def _determinant(columns: list[Vector]) -> Value:
    if len(columns) == 1:
        return columns[0][0]
    return dot(columns[0], [_cofactor(columns, 0, row) for row in range(len(columns))])


def _columns(square: Vector) -> list[Vector]:
    return chunks(square, math.isqrt(len(square)))


def _inverse(matrix: Vector) -> Vector:
    columns = _columns(matrix)
    adjugate = [_cofactor(columns, row, column) for column in range(len(columns)) for row in range(len(columns))]
    return each(operator.mul, adjugate, [1 / dot(columns[0], adjugate[:: len(columns)])])


def _pack(bits: int, signed: bool) -> Callable[[Vector], Vector]:
    def pack(v: Vector) -> Vector:
        scaled = [(_clamp(x, -signed, 1) * (2 ** (bits - signed) - 1)).call("roundeven") for x in v]
        fields = [to_integer(x, "i32").field(0, bits) << bits * index for index, x in enumerate(scaled)]
        return [total(fields, operator.or_)]

    return pack


def _unpack(bits: int, signed: bool) -> Callable[[Vector], Vector]:
    def unpack(word: Vector) -> Vector:
        fields = word[0].ir.reinterpret(word, f"i{bits}")
        scaled = [x.cast("sitofp" if signed else "uitofp", "float") / (2 ** (bits - signed) - 1) for x in fields]
        return [x.call("maxnum", -1) for x in scaled] if signed else scaled

    return unpack


_WHOLE: dict[int, Callable[..., Vector]] = {
    Std450.Length: _length,
    Std450.Distance: lambda a, b: _length(each(operator.sub, a, b)),
    Std450.Normalize: lambda v: each(operator.mul, v, [_inverse_root(dot(v, v))]),
    Std450.Cross: lambda a, b: [a[i] * b[j] - b[i] * a[j] for i, j in ((1, 2), (2, 0), (0, 1))],
    Std450.FaceForward: lambda n, i, reference: each(lambda x, d: d.choose(x, -x), n, [dot(reference, i) < 0]),
    Std450.Reflect: _reflect,
    Std450.Refract: _refract,
    Std450.Determinant: lambda matrix: [_determinant(_columns(matrix))],
    Std450.MatrixInverse: _inverse,
    Std450.PackSnorm4x8: _pack(8, True),
    Std450.PackUnorm4x8: _pack(8, False),
    Std450.PackSnorm2x16: _pack(16, True),
    Std450.PackUnorm2x16: _pack(16, False),
    Std450.UnpackSnorm4x8: _unpack(8, True),
    Std450.UnpackUnorm4x8: _unpack(8, False),
    Std450.UnpackSnorm2x16: _unpack(16, True),
    Std450.UnpackUnorm2x16: _unpack(16, False),
    Std450.PackHalf2x16: lambda v: v[0].ir.reinterpret([x.resize("half") for x in v], "i32"),
    Std450.UnpackHalf2x16: lambda word: [x.resize("float") for x in word[0].ir.reinterpret(word, "half")],
    Std450.PackDouble2x32: lambda v: v[0].ir.reinterpret(v, "double"),
    Std450.UnpackDouble2x32: lambda x: x[0].ir.reinterpret(x, "i32"),
}


@lowers(*_WHOLE, extended=STD450)
def _whole(shader: Shader, inst: Inst) -> Vector:
    return _WHOLE[inst.words[0]](*shader.operands(inst, 1))


def _modf(x: Value, _type: str) -> tuple[Value, Value]:
    whole = x.call("trunc")
    return abs(x).equals(math.inf).choose(x.like(0), x - whole), whole


def _frexp(x: Value, type: str) -> tuple[Value, Value]:
    wide = x.resize("float") if x.type == "half" else x
    both = x.ir.call(f"{{{wide.type}, i32}}", "frexp", wide)
    return x.ir.member(both, 0, wide.type).resize(x.type), x.ir.member(both, 1, "i32").resize(type, signed=True)


@lowers(Std450.Modf, Std450.ModfStruct, Std450.Frexp, Std450.FrexpStruct, extended=STD450)
def _split(shader: Shader, inst: Inst) -> Vector:
    split = _modf if inst.words[0] in (Std450.Modf, Std450.ModfStruct) else _frexp
    pointer = pointer_of(shader, inst.args[2]) if inst.args[2:] else None
    second_type = shader.types.scalars(pointer.layout.type if pointer else inst.result_type)[-1]
    first, second = map(list, zip(*(split(x, second_type) for x in shader.value(inst.args[1])), strict=True))
    if pointer is None:
        return first + second
    pointer.store(second)
    return first


@lowers(*range(1, 10), extended="SPV_AMD_shader_trinary_minmax")
def _of_three(shader: Shader, inst: Inst) -> Vector:
    which, kind = divmod(inst.words[0] - 1, 3)
    low, high = (("minnum", "maxnum"), ("umin", "umax"), ("smin", "smax"))[kind]
    formulas: list[Callable[[Value, Value, Value], Value]] = [
        lambda a, b, c: a.call(low, b).call(low, c),
        lambda a, b, c: a.call(high, b).call(high, c),
        lambda a, b, c: a.call(high, b).call(low, c).call(high, a.call(low, b)),
    ]
    return each(formulas[which], *shader.operands(inst, 1))
