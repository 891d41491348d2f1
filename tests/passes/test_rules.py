"""Each exact rule on numbers gives the same value on both sides, for every choice from some awkward operands."""

import itertools
import math

import pytest

from shadewright.passes.rewrite import Rule
from shadewright.passes.rules import RULES
from shadewright.spirv.evaluate import evaluate, wrap
from shadewright.spirv.shape import BOOL, FLOAT, INT, Shape
from shadewright.spirv.spec import Op

TRUTH, INTEGER, REAL = Shape(BOOL, 32, 1, 1), Shape(INT, 32, 1, 1), Shape(FLOAT, 32, 1, 1)
VALUES = {
    TRUTH: [0, 1],
    INTEGER: [0, 1, -1, 6, -(2**31), 2**31 - 1],
    REAL: [0.0, -0.0, 1.5, -3.25, 2.0**127, -math.inf, math.nan],
}
NOT_NUMERIC = ("CopyLogical", "Transpose", "Image", "Bitcast")
LINES = [line for line in RULES.splitlines() if "=" in line and not line.startswith(NOT_NUMERIC)]


def operand_shapes(term, result):
    """What kind of number each operand is, given the kind of the result."""
    if term.op == Op.Select:
        return [TRUTH, result, result]
    if Op.IEqual <= term.op <= Op.FUnordGreaterThanEqual:
        return [REAL if term.op >= Op.FOrdEqual else INTEGER] * 2
    return [result] * len(term.operands)


def value(term, shape, letters):
    if term.letter >= 0:
        return VALUES[shape][letters[term.letter] % len(VALUES[shape])]
    if not term.operands:
        return term.number if shape is REAL else wrap(int(term.number), shape)
    shapes = operand_shapes(term, shape)
    operands = [[value(operand, each, letters)] for operand, each in zip(term.operands, shapes, strict=True)]
    return evaluate(term.op, shape, shapes, operands)[0]


@pytest.mark.parametrize("line", LINES)
def test_both_sides_agree(line):
    rule = Rule(line)
    truth = Op.LogicalEqual <= rule.pattern.op <= Op.FUnordGreaterThanEqual
    shape = TRUTH if truth else REAL if line.startswith(("F", "Vector", "Matrix")) else INTEGER
    for x, y, z in itertools.product(range(7), repeat=3):
        left, right = (value(term, shape, [x, y, z, y, z]) for term in (rule.pattern, rule.result))
        assert repr(left) == repr(right), (x, y, z)
