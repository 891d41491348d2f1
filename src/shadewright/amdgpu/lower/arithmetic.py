"""SPIR-V's own arithmetic, conversions and composites."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from shadewright.amdgpu.lower.ir import Value, pick, total
from shadewright.amdgpu.lower.shader import Shader, each, lowers
from shadewright.amdgpu.lower.types import length
from shadewright.spirv.grammar import op_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op


def _division(op: str) -> Callable[[Value, Value], Value]:
    return lambda a, b: a.binary(op, b).frozen()  # `b` may be zero


def _shift(op: str) -> Callable[[Value, Value], Value]:
    # The mask costs nothing, and keeps LLVM from deleting code that shifts too far.
    return lambda a, b: a.binary(op, b.resize(a.type) & a.width - 1)


def _floored_remainder(a: Value, b: Value) -> Value:
    remainder = _division("srem")(a, b)
    return (~remainder.equals(0) & ((remainder ^ b) < 0)).choose(remainder + b, remainder)


def _extract(shift: str) -> Callable[[Value, Value, Value], Value]:
    def extract(base: Value, offset: Value, count: Value) -> Value:
        spare = base.width - count.resize(base.type)
        field = (base << spare - offset.resize(base.type)).binary(shift, spare)
        return count.equals(0).choose(base.like(0), field)

    return extract


def _insert(base: Value, new: Value, offset: Value, count: Value) -> Value:
    offset = offset.resize(base.type)
    mask = base.like(-1) >> base.width - count.resize(base.type) << offset
    return count.equals(0).choose(base, base & ~mask | new << offset & mask)


def _quantize(x: Value) -> Value:
    rounded = x.resize("half").resize("float")
    return (abs(rounded) < 2.0**-14).choose(x.like(0).call("copysign", x), rounded)


def _comparison(predicate: str) -> Callable[[Value, Value], Value]:
    return lambda a, b: a.compare(predicate, b)


_RELATIONS = {"GreaterThan": "gt", "GreaterThanEqual": "ge", "LessThan": "lt", "LessThanEqual": "le"}
_EQUALITIES = {"Equal": "eq", "NotEqual": "ne"}
_COMPARISONS = {
    getattr(Op, family + name): _comparison(letter + predicate)
    for family, letter, names in [
        ("I", "", _EQUALITIES),
        ("Logical", "", _EQUALITIES),
        ("S", "s", _RELATIONS),
        ("U", "u", _RELATIONS),
        ("FOrd", "o", _EQUALITIES | _RELATIONS),
        ("FUnord", "u", _EQUALITIES | _RELATIONS),
    ]
    for name, predicate in names.items()
}
_COMPONENTWISE: dict[int, Callable[..., Value]] = {
    **_COMPARISONS,
    **dict.fromkeys([Op.IAdd, Op.FAdd], operator.add),
    **dict.fromkeys([Op.ISub, Op.FSub], operator.sub),
    **dict.fromkeys([Op.IMul, Op.FMul, Op.VectorTimesScalar, Op.MatrixTimesScalar], operator.mul),
    Op.FDiv: operator.truediv,
    **dict.fromkeys([Op.SNegate, Op.FNegate], operator.neg),
    **dict.fromkeys([Op.Not, Op.LogicalNot], operator.invert),
    **dict.fromkeys([Op.BitwiseAnd, Op.LogicalAnd], operator.and_),
    **dict.fromkeys([Op.BitwiseOr, Op.LogicalOr], operator.or_),
    Op.BitwiseXor: operator.xor,
    Op.UDiv: _division("udiv"),
    Op.SDiv: _division("sdiv"),
    Op.UMod: _division("urem"),
    Op.SRem: _division("srem"),
    Op.SMod: _floored_remainder,
    Op.FRem: lambda a, b: a - b * (a / b).call("trunc"),
    Op.FMod: lambda a, b: a - b * (a / b).call("floor"),
    Op.ShiftLeftLogical: _shift("shl"),
    Op.ShiftRightLogical: _shift("lshr"),
    Op.ShiftRightArithmetic: _shift("ashr"),
    Op.BitReverse: lambda x: x.call("bitreverse"),
    Op.BitFieldSExtract: _extract("ashr"),
    Op.BitFieldUExtract: _extract("lshr"),
    Op.BitFieldInsert: _insert,
    Op.IsNan: lambda x: x.compare("uno", x),
    Op.IsInf: lambda x: abs(x).equals(math.inf),
    Op.QuantizeToF16: _quantize,
    Op.Select: Value.choose,
    Op.ExpectKHR: lambda x, _expected: x,
}


@lowers(*_COMPONENTWISE)
def _componentwise(shader: Shader, inst: Inst) -> list[Value]:
    return each(_COMPONENTWISE[inst.op], *shader.operands(inst))


def to_integer(x: Value, type: str, signed: bool = True) -> Value:
    return x.cast("fptosi" if signed else "fptoui", type).frozen()  # it may be out of range


_CONVERSIONS: dict[int, Callable[[Value, str], Value]] = {
    **dict.fromkeys([Op.UConvert, Op.FConvert, Op.ConvertPtrToU, Op.ConvertUToPtr], Value.resize),
    Op.SConvert: lambda x, type: x.resize(type, signed=True),
    Op.ConvertFToS: to_integer,
    Op.ConvertFToU: lambda x, type: to_integer(x, type, signed=False),
    Op.ConvertSToF: lambda x, type: x.cast("sitofp", type),
    Op.ConvertUToF: lambda x, type: x.cast("uitofp", type),
    Op.BitCount: lambda x, type: x.call("ctpop").resize(type),
}


@lowers(*_CONVERSIONS)
def _convert(shader: Shader, inst: Inst) -> list[Value]:
    return [_CONVERSIONS[inst.op](x, shader.result_scalar(inst)) for x in shader.value(inst.args[0])]


@lowers(Op.Bitcast)
def _bitcast(shader: Shader, inst: Inst) -> list[Value]:
    return shader.ir.reinterpret(shader.value(inst.args[0]), shader.result_scalar(inst))


@lowers(Op.All, Op.Any)
def _all_or_any(shader: Shader, inst: Inst) -> list[Value]:
    return [total(shader.value(inst.args[0]), operator.and_ if inst.op == Op.All else operator.or_)]


@lowers(Op.IAddCarry, Op.ISubBorrow)
def _with_carry(shader: Shader, inst: Inst) -> list[Value]:
    a, b = shader.operands(inst)
    adding = inst.op == Op.IAddCarry
    results = each(operator.add if adding else operator.sub, a, b)
    carries = each(_comparison("ult"), *((results, a) if adding else (a, b)))
    return results + [carry.resize(a[0].type) for carry in carries]


@lowers(Op.UMulExtended, Op.SMulExtended)
def _wide_product(shader: Shader, inst: Inst) -> list[Value]:
    a, b = shader.operands(inst)
    wide, signed = f"i{2 * a[0].width}", inst.op == Op.SMulExtended
    products = each(lambda x, y: x.resize(wide, signed) * y.resize(wide, signed), a, b)
    return each(operator.mul, a, b) + [(product >> a[0].width).resize(a[0].type) for product in products]


def dot(a: list[Value], b: list[Value]) -> Value:
    return total(each(operator.mul, a, b))


@lowers(Op.SDot, Op.UDot, Op.SUDot, Op.SDotAccSat, Op.UDotAccSat, Op.SUDotAccSat)
def _integer_dot(shader: Shader, inst: Inst) -> list[Value]:
    name, type = op_name(inst.op), shader.result_scalar(inst)
    a, b, *accumulator = shader.operands(inst)
    if len(a) == 1:  # four bytes, packed
        a, b = shader.ir.reinterpret(a, "i8"), shader.ir.reinterpret(b, "i8")
    signed = name.startswith("OpS")
    result = dot([x.resize(type, signed) for x in a], [x.resize(type, name.startswith("OpSD")) for x in b])
    return [result.call("sadd.sat" if signed else "uadd.sat", accumulator[0][0]) if accumulator else result]


def chunks(values: list[Value], size: int) -> list[list[Value]]:
    return [values[start : start + size] for start in range(0, len(values), size)]


@lowers(Op.Dot, Op.MatrixTimesVector, Op.VectorTimesMatrix, Op.MatrixTimesMatrix, Op.OuterProduct)
def _product(shader: Shader, inst: Inst) -> list[Value]:
    left, right = shader.operands(inst)
    inner = 1 if inst.op == Op.OuterProduct else length(inst.args[0].result_type)
    height = len(left) // inner
    return [dot(left[row::height], column) for column in chunks(right, inner) for row in range(height)]


@lowers(Op.Transpose)
def _transpose(shader: Shader, inst: Inst) -> list[Value]:
    matrix, height = shader.value(inst.args[0]), length(inst.result_type)
    return [scalar for row in range(height) for scalar in matrix[row::height]]


@lowers(Op.CompositeConstruct, Op.CopyLogical)
def _construct(shader: Shader, inst: Inst) -> list[Value]:
    return [scalar for part in shader.operands(inst) for scalar in part]


@lowers(Op.CompositeExtract)
def _composite_extract(shader: Shader, inst: Inst) -> list[Value]:
    return shader.value(inst.args[0])[shader.types.span(inst.args[0].result_type, inst.words)]


@lowers(Op.CompositeInsert)
def _composite_insert(shader: Shader, inst: Inst) -> list[Value]:
    result = list(shader.value(inst.args[1]))
    result[shader.types.span(inst.result_type, inst.words)] = shader.value(inst.args[0])
    return result


@lowers(Op.VectorShuffle)
def _shuffle(shader: Shader, inst: Inst) -> list[Value]:
    both = shader.value(inst.args[0]) + shader.value(inst.args[1])
    return [both[index] if index < len(both) else both[0].like(0) for index in inst.words]


@lowers(Op.VectorExtractDynamic)
def _extract_dynamic(shader: Shader, inst: Inst) -> list[Value]:
    return [pick(shader.scalar(inst.args[1]), shader.value(inst.args[0]))]


@lowers(Op.VectorInsertDynamic)
def _insert_dynamic(shader: Shader, inst: Inst) -> list[Value]:
    vector, (new,), (index,) = shader.operands(inst)
    return [index.equals(number).choose(new, old) for number, old in enumerate(vector)]
