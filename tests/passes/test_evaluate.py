"""Constant arithmetic against NumPy."""

import itertools
import math

import numpy as np
import pytest

from shadewright.spirv.evaluate import STD450, convert, evaluate, round_float
from shadewright.spirv.shape import BOOL, FLOAT, INT, UINT, Shape
from shadewright.spirv.spec import Op, Std450

KINDS = {"b": BOOL, "i": INT, "u": UINT, "f": FLOAT}
REALS = [0.0, -0.0, 0.1, -1.0, 1.0, 2.5, -3.5, 7.25, 6e4, math.inf, -math.inf, math.nan]


def shape(array):
    """A matrix is given column by column."""
    columns, rows = np.atleast_2d(array).shape
    return Shape(KINDS[array.dtype.kind], array.dtype.itemsize * 8, rows, columns)


def check(op, expected, *operands, tolerance=0.0):
    expected = np.asarray(expected)
    found = evaluate(op, shape(expected), [shape(x) for x in operands], [x.ravel().tolist() for x in operands])
    assert all(isinstance(value, float) == (expected.dtype.kind == "f") for value in found)
    np.testing.assert_allclose(np.array(found, expected.dtype), expected.ravel(), rtol=tolerance)
    assert tolerance or expected.dtype.kind == "f" or found == expected.ravel().tolist()


def pairs(values, dtype):
    return np.array(list(itertools.product(values, repeat=2)), dtype).T


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
def test_integers_wrap_and_the_opcode_decides_the_sign(bits):
    top = 1 << (bits - 1)
    a, b = pairs([1, 2, 7, -1, -7, top - 1, 1 - top], f"int{bits}")
    ua, ub = a.view(f"uint{bits}"), b.view(f"uint{bits}")
    signed = {Op.IAdd: a + b, Op.ISub: a - b, Op.IMul: a * b, Op.SMod: a % b, Op.SRem: np.fmod(a, b)}
    signed |= {Op.SDiv: (a - np.fmod(a, b)) // b, Op.BitwiseXor: a ^ b, STD450 + Std450.SMin: np.minimum(a, b)}
    signed |= {Op.SLessThan: a < b, Op.SGreaterThanEqual: a >= b, Op.INotEqual: a != b, Op.IEqual: a == b}
    unsigned = {Op.UDiv: ua // ub, Op.UMod: ua % ub, Op.UGreaterThan: ua > ub, Op.ULessThanEqual: ua <= ub}
    unsigned |= {Op.ShiftRightLogical: ua >> ub % bits, STD450 + Std450.UMax: np.maximum(ua, ub)}
    for op, expected in (signed | unsigned).items():
        check(op, expected, a, b)
        check(op, expected, ua, ub)
    check(Op.SConvert, a.astype("int16"), ua)
    check(Op.ConvertUToF, ua.astype("float32"), a)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_round_to_their_width(dtype):
    x, y = pairs(REALS, dtype)
    exact = {Op.FAdd: x + y, Op.FSub: x - y, Op.FMul: x * y, Op.FDiv: x / y, Op.FMod: x - y * np.floor(x / y)}
    exact |= {Op.FRem: x - y * np.trunc(x / y), Op.FOrdLessThan: x < y, Op.FUnordLessThan: ~(x >= y)}
    exact |= {Op.FUnordNotEqual: x != y, Op.FOrdEqual: x == y, STD450 + Std450.NMax: np.fmax(x, y)}
    for op, expected in exact.items():
        check(op, expected, x, y)
    library = {"Sqrt": np.sqrt, "Log": np.log, "Exp": np.exp, "Sinh": np.sinh, "Atanh": np.arctanh, "Sin": np.sin}
    library |= {"Acosh": np.arccosh, "RoundEven": np.rint, "Trunc": np.trunc, "Ceil": np.ceil, "Exp2": np.exp2}
    for name, function in library.items():
        check(STD450 + getattr(Std450, name), function(x), x, tolerance=4 * np.finfo(dtype).eps)


def test_linear_algebra():
    random = np.random.default_rng(1)
    a, b, square, u, v, w = (random.normal(size=size) for size in [(3, 2), (4, 3), (4, 4), 3, 3, 2])
    cases = [
        (Op.MatrixTimesMatrix, b @ a, a, b),
        (Op.MatrixTimesVector, u @ a, a, u),
        (Op.VectorTimesMatrix, a @ w, w, a),
        (Op.OuterProduct, np.outer(w, u), u, w),
        (Op.Transpose, a.T, a),
        (Op.Dot, u @ v, u, v),
        (STD450 + Std450.Cross, np.cross(u, v), u, v),
        (STD450 + Std450.Distance, np.linalg.norm(u - v), u, v),
        (STD450 + Std450.Reflect, u - 2 * (u @ v) * v, u, v),
        (STD450 + Std450.Determinant, np.linalg.det(square), square),
        (STD450 + Std450.MatrixInverse, np.linalg.inv(square), square),
    ]
    for op, expected, *operands in cases:
        check(op, expected, *operands, tolerance=1e-9)


def test_bits_and_packing():
    halves = np.float16([1.5, -2.0])
    check(Op.Bitcast, halves.view("int32"), halves)
    check(Op.Bitcast, np.float64([0.1]).view("uint16"), np.float64([0.1]))
    check(STD450 + Std450.PackHalf2x16, halves.view("uint32"), halves.astype("float32"))
    check(STD450 + Std450.PackSnorm4x8, np.int8([127, -127, 64, 0]).view("uint32"), np.float32([2, -1, 0.5, 0]))
    check(STD450 + Std450.UnpackSnorm2x16, np.float32([-1, 1]), np.int16([-32768, 32767]).view("uint32"))
    check(Op.BitFieldSExtract, np.int32([-1, 7]), np.int32([0xF0, 0x70]), np.int32(4), np.int32(4))
    check(Op.BitFieldInsert, np.uint32(0xF5F), np.uint32(0xFFF), np.uint32(0x15), np.int32(4), np.int32(4))
    check(Op.BitReverse, np.int32([-(2**31), 0]), np.int32([1, 0]))
    check(STD450 + Std450.FindSMsb, np.int32([-1, -1, 2, 2]), np.int32([0, -1, 5, -5]))


def test_conversions_round_once_and_saturate():
    real, long, short = Shape(FLOAT, 32, 1, 1), Shape(INT, 64, 1, 1), Shape(INT, 16, 1, 1)
    assert convert(2**60 + 2**36 + 1, long, real) == 2.0**60 + 2.0**37
    assert [convert(x, real, short) for x in (-2.9, 1e9, -math.inf, math.nan)] == [-2, 32767, -32768, 0]
    assert convert(0x18000, long, short) == -32768
    assert [round_float(x, 32) for x in (0.1, 1e39)] == [float(np.float32(0.1)), math.inf]


def test_undefined_values_do_not_raise_and_other_opcodes_are_unknown():
    one = Shape(INT, 32, 1, 1)
    for op in (Op.SDiv, Op.UMod, Op.SRem):
        assert evaluate(op, one, [one, one], [[1], [0]]) == [-1]
    assert evaluate(Op.ShiftLeftLogical, one, [one, one], [[1], [-1]]) == [-(2**31)]
    assert evaluate(Op.Load, one, [one], [[1]]) is None
