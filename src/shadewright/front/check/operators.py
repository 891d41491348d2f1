"""What operators have in common once the dialect has typed them: traits, precision and constant values."""

from __future__ import annotations

from shadewright.front import tokens as T
from shadewright.front.check.access import require_writable
from shadewright.front.check.checker import Checker
from shadewright.front.check.conversions import coerce, number_literal
from shadewright.front.check.folding import fold_binary, fold_choice, fold_unary
from shadewright.front.syntax import (
    EFFECTS,
    GUARDED,
    RUNTIME,
    SEQUENCE,
    WHOLE,
    Assign,
    Binary,
    Conditional,
    Expr,
    Missing,
    Property,
    Unary,
)
from shadewright.front.types import B1, COOPERATIVE, ERROR, F16, INT, MATRIX, REFERENCE, VECTOR, numeric
from shadewright.spirv.spec import Op


def check_unary(checker: Checker, node: Unary) -> Expr:
    checker.type_unary(node)
    operand = node.operand
    node.traits = operand.traits
    node.precision = operand.precision
    if node.type is ERROR:
        return node
    if operand.value is None:
        if node.type.base >= F16:
            node.traits |= RUNTIME
    else:
        node.value = fold_unary(node, operand.value)
    return node


def check_binary(checker: Checker, node: Binary) -> Expr:
    if node.left.type is ERROR or node.right.type is ERROR:
        return node
    checker.type_binary(node)
    left, right = node.left, node.right
    node.traits |= left.traits | right.traits
    if node.type is ERROR:
        return checker.special_binary(node)
    if node.form == SEQUENCE:
        node.precision = right.precision
        if left.value is not None and not node.traits & RUNTIME:
            node.value = right.value
        if node.value is None:
            node.traits |= RUNTIME
        return node
    if node.type.base != B1:
        shifts = node.operator == T.SHIFT_LEFT or node.operator == T.SHIFT_RIGHT
        node.precision = left.precision if shifts or left.precision > right.precision else right.precision
    if left.value is not None and right.value is not None:
        checker.count_folded(node.token, left.type)
        node.value = fold_binary(node, left.value, right.value)
    elif left.type.base >= F16 or (node.form == WHOLE and left.type.kind >= VECTOR):
        node.traits |= RUNTIME  # SPIR-V has no such operation on specialisation constants
    elif right.value is None and Op.UDiv <= node.op <= Op.SMod:
        node.traits |= GUARDED
    return node


def check_conditional(checker: Checker, node: Conditional) -> Expr:
    if node.condition.type is ERROR or node.if_true.type is ERROR or node.if_false.type is ERROR:
        return node
    checker.type_conditional(node)
    condition, if_true, if_false = node.condition, node.if_true, node.if_false
    node.traits = condition.traits | if_true.traits | if_false.traits
    node.precision = max(if_true.precision, if_false.precision)
    if node.type is not ERROR and condition.value and if_true.value and if_false.value:
        node.value = fold_choice(condition.value, if_true.value, if_false.value)
    return node


def check_assign(checker: Checker, node: Assign) -> Expr:
    target, source = node.target, node.source
    if target.type is ERROR or (source is not None and source.type is ERROR):
        return node
    require_writable(checker, target, "assign to")
    kind = node.token.kind
    if source is None:
        if target.type.kind > COOPERATIVE and target.type.kind != REFERENCE or target.type.base == B1:
            return checker.wrong(node.token, f"'{node.token.text}' needs a number, not {checker.spell(target.type)}")
        source = number_literal(node.token, INT if target.type.kind == REFERENCE else numeric(target.type.base), 1)
        kind = T.PLUS_ASSIGN if kind == T.PLUS_PLUS else T.MINUS_ASSIGN
    if kind == T.ASSIGN:
        node.source = coerce(checker, source, target.type, "in this assignment")
    else:
        operation = node.operation = Binary(node.token, kind - T.PLUS_ASSIGN + T.PLUS, target, source)
        if coerce(checker, check_binary(checker, operation), target.type, "in this assignment").type is ERROR:
            return Missing(node.token)
    node.type = target.type
    node.is_place = checker.assignments_are_places and not node.postfix and not isinstance(target, Property)
    node.precision = target.precision
    node.traits = target.traits | source.traits | RUNTIME | EFFECTS
    if target.type.kind > MATRIX:
        checker.check_assignment(node)
    return node
