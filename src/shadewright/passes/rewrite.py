"""Applies the algebraic rules.

A rule is `pattern = result`, with the names of SPIR-V opcodes and GLSL.std.450 functions. A small letter stands for any
value and a capital for any constant. A number stands for a constant with that value in every component: 1 is also
true, 0 is not -0.0, and -1 is every bit set. The operands of a commutative opcode at the top match in either order. A
result that is a letter must have the instruction's type; any other must have operands of one type (Select aside), and
may nest only operations on constants. `~` in place of `=` marks a rule that can change the sign of a zero.
"""

from __future__ import annotations

import math

from shadewright._shim import Final, final
from shadewright.passes.constants import Constants, is_constant
from shadewright.passes.effects import is_std450
from shadewright.passes.rules import RULES
from shadewright.spirv.evaluate import STD450, convert
from shadewright.spirv.graph import Inst
from shadewright.spirv.shape import FLOAT, INT, Shape
from shadewright.spirv.spec import Decoration, Op, Std450

_VALUE: Final = -1
_CONSTANT: Final = -2
_NUMBER: Final = -3
_LETTERS: Final = "abcKL"
_CORE_OPCODES: Final = 512  # more than the highest that a rule starts with
_LITERAL: Final = Shape(INT, 64, 1, 1)


def is_commutative(op: int) -> bool:
    if op <= Op.Dot:
        return op in (Op.IAdd, Op.FAdd, Op.IMul, Op.FMul, Op.Dot)
    if Op.LogicalEqual <= op <= Op.LogicalAnd or Op.BitwiseOr <= op <= Op.BitwiseAnd:
        return True
    return op == Op.IEqual or op == Op.INotEqual or Op.FOrdEqual <= op <= Op.FUnordNotEqual


@final
class Term:
    def __init__(self, word: str) -> None:
        self.letter = _LETTERS.find(word)
        self.number = 0.0
        self.operands: list[Term] = []
        if self.letter >= 0:
            self.op = _CONSTANT if word.isupper() else _VALUE
        elif word[-1].isdigit():
            self.op = _NUMBER
            self.number = float(word)
        else:
            self.op = int(getattr(Op, word) if hasattr(Op, word) else STD450 + getattr(Std450, word))


@final
class Rule:
    def __init__(self, line: str) -> None:
        self.exact = "=" in line
        left, right = line.split("=" if self.exact else "~")
        self.pattern = _parse(left)
        self.result = _parse(right)


def _parse(text: str) -> Term:
    open_terms = [Term("a")]
    for word in text.replace("(", "( ").replace(")", " )").split():
        if word == ")":
            open_terms.pop()
            continue
        term = Term(word.rstrip("("))
        open_terms[-1].operands.append(term)
        if word.endswith("("):
            open_terms.append(term)
    return open_terms[0].operands[0]


def _slot(op: int) -> int:
    return op - STD450 + _CORE_OPCODES if op >= STD450 else op if op < _CORE_OPCODES else 0


def _rules_by_slot() -> list[list[Rule]]:
    table: list[list[Rule]] = [[] for _ in range(_CORE_OPCODES + Std450.NClamp + 1)]
    for line in RULES.splitlines():
        if line:
            rule = Rule(line)
            table[_slot(rule.pattern.op)].append(rule)
    return table


_BY_SLOT: Final = _rules_by_slot()


@final
class Rewriter:
    """Its recursion goes only as deep as a rule does."""

    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.bound: list[Inst] = []
        self.known = 0  # a bit for each letter that is bound

    def rewrite(self, inst: Inst, op: int, exact: bool) -> Inst | None:
        """The value that replaces `inst`, `inst` itself if it was changed, or None. `op` is `opcode_of(inst)`."""
        rules = _BY_SLOT[_slot(op)]
        if not rules:
            return None
        if not self.bound:
            self.bound = [inst] * len(_LETTERS)
        args = inst.args
        swaps = is_commutative(op)
        for rule in rules:
            if exact and not rule.exact:
                continue
            terms = rule.pattern.operands
            self.known = 0
            matched = self.match_all(terms, args)
            if swaps and not matched:
                self.known = 0
                matched = self.match(terms[1], args[0]) and self.match(terms[0], args[1])
            result = self.apply(rule.result, inst) if matched else None
            if result is not None:
                return result
        return None

    def match_all(self, terms: list[Term], args: list[Inst]) -> bool:
        for back in range(1, len(terms) + 1):  # from the end: constants stand there, and an OpExtInst's set does not
            if not self.match(terms[-back], args[-back]):
                return False
        return True

    def match(self, term: Term, value: Inst) -> bool:
        op = term.op
        if op >= STD450:
            same = value.op == Op.ExtInst and value.words[0] == op - STD450 and is_std450(value)
            return same and self.match_all(term.operands, value.args)
        if op >= 0:
            if value.op != op or (value.notes and value.has(Decoration.NonUniform)):
                return False
            return self.match_all(term.operands, value.args)
        if op != _VALUE and not is_constant(value):
            return False
        if op == _NUMBER:
            number = self.constants.splat(value)
            return number == term.number and math.copysign(1.0, number) == math.copysign(1.0, term.number)
        bit = 1 << term.letter
        if self.known & bit:
            return self.bound[term.letter] is value
        self.known |= bit
        self.bound[term.letter] = value
        return True

    def apply(self, term: Term, inst: Inst) -> Inst | None:
        type = inst.result_type
        if term.op < 0:
            value = self.value(term, type)
            return value if value is not None and value.type is type else None
        args: list[Inst] = []
        for operand in term.operands:
            value = self.value(operand, type)
            if value is None or (args and term.op != Op.Select and value.type is not args[0].type):
                return None
            args.append(value)
        if Op.LogicalEqual <= term.op <= Op.LogicalNot and args[0].type is not type:
            return None
        if term.op >= STD450:
            inst.args, inst.words = [inst.args[0]] + args, [term.op - STD450]
        else:
            inst.op, inst.args = term.op, args
        return inst

    def value(self, term: Term, type: Inst) -> Inst | None:
        if term.letter >= 0:
            return self.bound[term.letter]
        if term.op != _NUMBER:
            return self.constants.fold(term.op, type, [self.bound[operand.letter] for operand in term.operands])
        shape = self.constants.shape(type)
        if shape is None or shape.kind == FLOAT:
            return None
        return self.constants.make(type, [convert(int(term.number), _LITERAL, shape)] * (shape.rows * shape.columns))
