"""The walk over expressions. Each function returns the checked node, which may replace the one given."""

from __future__ import annotations

from shadewright.front import tokens as T
from shadewright.front.check.access import check_field, check_index
from shadewright.front.check.calls import report_unknown, resolve_call
from shadewright.front.check.checker import Checker
from shadewright.front.check.conversions import coerce, integer_value
from shadewright.front.check.operators import check_assign, check_binary, check_conditional, check_unary
from shadewright.front.check.specialization import default_value
from shadewright.front.limits import MAX_COMPONENTS, MAX_NESTING
from shadewright.front.symbols import Overloads, Variable
from shadewright.front.syntax import (
    DIVERGENT,
    RUNTIME,
    SPECIALIZED,
    Assign,
    Binary,
    Braces,
    Call,
    Conditional,
    Expr,
    Field,
    Index,
    Literal,
    Missing,
    Name,
    Text,
    TypeSpec,
    Unary,
)
from shadewright.front.types import ARRAY, ERROR, NON_UNIFORM, SCALAR, TEXT, VOID, Type, array_of, is_integer
from shadewright.spirv.spec import StorageClass


def check(checker: Checker, expr: Expr) -> Expr:
    if checker.checked is not None:
        checker.checked.append(expr)
    if isinstance(expr, Name):
        return _name(checker, expr)
    if isinstance(expr, Literal):
        return expr
    if isinstance(expr, Binary):
        return _binary_chain(checker, expr)
    if isinstance(expr, Call):
        return checker.special_call(expr) or _call(checker, expr)
    if isinstance(expr, Field):
        expr.operand = check(checker, expr.operand)
        return expr if expr.operand.type is ERROR else checker.special_field(expr) or check_field(checker, expr)
    if isinstance(expr, Assign):
        expr.target = check(checker, expr.target)
        if expr.source is not None:
            expr.source = check(checker, expr.source)
        return check_assign(checker, expr)
    if isinstance(expr, Index):
        if is_unsized(expr.index):
            return checker.wrong(expr.token, "expected an index between these brackets")
        expr.operand = check(checker, expr.operand)
        expr.index = check(checker, expr.index)
        if expr.operand.type is ERROR or expr.index.type is ERROR:
            return expr
        return checker.special_index(expr) or check_index(checker, expr)
    if isinstance(expr, Unary):
        expr.operand = check(checker, expr.operand)
        return expr if expr.operand.type is ERROR else check_unary(checker, expr)
    if isinstance(expr, Conditional):
        expr.condition = check(checker, expr.condition)
        expr.if_true = check(checker, expr.if_true)
        expr.if_false = check(checker, expr.if_false)
        return check_conditional(checker, expr)
    if isinstance(expr, Text):
        expr.type = TEXT
        expr.traits = RUNTIME
        return expr
    return expr if isinstance(expr, Missing) else checker.check_other(expr)


def _name(checker: Checker, name: Name) -> Expr:
    token = name.token
    symbol = checker.symbols.get(token.text)
    if isinstance(symbol, Variable):
        return refer(name, symbol)
    if symbol is not None:
        what = "a function" if isinstance(symbol, Overloads) else "a type or block"
        return checker.wrong(token, f"'{token.text}' is {what}, not a value")
    builtin = checker.builtin_name(name)
    if builtin is not None:
        return builtin
    report_unknown(checker, token, "name")
    checker.symbols[token.text] = Variable(token.text, token, ERROR, StorageClass.Private)  # one error for each name
    return name


def refer(name: Name, variable: Variable) -> Name:
    name.variable = variable
    name.type = variable.type
    name.precision = variable.precision
    variable.used = True
    variable.mentions += 1
    if variable.specialized:
        name.traits = SPECIALIZED
    elif variable.value is not None:
        name.value = variable.value
    else:
        name.traits = RUNTIME | DIVERGENT if variable.access & NON_UNIFORM else RUNTIME
        if variable.is_const and variable.initializer is not None:
            name.traits |= variable.initializer.traits & SPECIALIZED
    return name


def _binary_chain(checker: Checker, last: Binary) -> Expr:
    """`a + b + c + ...` leans left to any depth, so it is walked with a loop."""
    left = last.left
    if isinstance(left, Binary):
        chain: list[Binary] = []
        while isinstance(left, Binary):
            chain.append(left)
            left = left.left
        left = check(checker, left)
        while chain:
            left = _binary(checker, chain.pop(), left)
        return _binary(checker, last, left)
    return _binary(checker, last, check(checker, left))


def _binary(checker: Checker, node: Binary, left: Expr) -> Expr:
    node.left = left
    node.right = check(checker, node.right)
    return check_binary(checker, node)


def check_all(checker: Checker, exprs: list[Expr]) -> bool:
    """Checks them in place, and says whether all are right."""
    right = True
    for index in range(len(exprs)):
        expr = exprs[index] = check(checker, exprs[index])
        right = right and expr.type is not ERROR
    return right


def _call(checker: Checker, call: Call) -> Expr:
    callee = call.callee
    if isinstance(callee, Field):
        callee.operand = check(checker, callee.operand)
        return call if callee.operand.type is ERROR else checker.method_call(call, callee, callee.operand)
    right = check_all(checker, call.arguments)
    if isinstance(callee, Name):
        type = checker.type_named(call.token)
        if type is None:
            symbol = checker.symbols.get(call.token.text)
            if symbol is None or isinstance(symbol, Overloads):
                return resolve_call(checker, call, symbol) if right else call
            if symbol.type is not ERROR:
                checker.error(call.token, f"'{symbol.name}' is a variable here, not a function")
            return call
    else:
        spec = as_type_spec(callee)
        if spec is None:
            return call if isinstance(callee, Missing) else checker.wrong(call.token, "this cannot be called")
        type = checker.resolve_type(spec)
    return checker.construct(call.token, type, call.arguments) if right and type is not ERROR else call


def as_type_spec(expr: Expr) -> TypeSpec | None:
    """Reads `name[2][3]` as a type."""
    dimensions: list[Expr] = []
    while isinstance(expr, Index):
        dimensions.insert(0, expr.index)
        expr = expr.operand
    spec = TypeSpec(expr.token) if isinstance(expr, Name) else expr
    if not isinstance(spec, TypeSpec):
        return None
    spec.dimensions = spec.dimensions + dimensions
    return spec


def is_unsized(dimension: Expr) -> bool:
    return isinstance(dimension, Missing) and dimension.token.kind == T.LEFT_BRACKET


def check_initializer(checker: Checker, initializer: Expr, type: Type) -> Expr:
    """The value for a variable of this type. An unsized array takes any size."""
    if isinstance(initializer, Braces):
        return checker.initialize(type, initializer) if type is not ERROR else Missing(initializer.token)
    value = check(checker, initializer)
    return value if value.type is type else coerce(checker, value, sized_like(type, value.type), "to initialize it")


def sized_like(type: Type, model: Type) -> Type:
    """Fills the unknown lengths of an array type from another."""
    if type.kind != ARRAY or model.kind != ARRAY:
        return type
    sizer = type if type.length else model
    return array_of(sized_like(type.element, model.element), sizer.length, sizer.length_source)


def constant_integer(checker: Checker, expr: Expr, what: str) -> int | None:
    """Checks an expression whose value has to be known now."""
    expr = check(checker, expr)
    value = integer_value(expr)
    if value is None and expr.type is not ERROR:
        checker.error(expr.token, f"{what} must be a constant integer")
    return value


def with_dimensions(checker: Checker, type: Type, dimensions: list[Expr]) -> Type:
    for dimension in reversed(dimensions):
        if type is VOID:
            type = checker.wrong(dimension.token, "there are no arrays of void").type
        elif type.depth >= MAX_NESTING:
            type = checker.wrong(dimension.token, f"types nest at most {MAX_NESTING} levels deep").type
        elif type is not ERROR:
            type = (
                array_of(type, 0) if is_unsized(dimension) else _sized_array(checker, type, check(checker, dimension))
            )
    return type


def _is_set_by_host(size: Expr) -> bool:
    return isinstance(size, Name) and size.variable is not None and bool(size.variable.decorations)


def _sized_array(checker: Checker, element: Type, size: Expr) -> Type:
    if size.type is ERROR:
        return ERROR
    if size.traits & RUNTIME or size.type.kind != SCALAR or not is_integer(size.type.base):
        return checker.wrong(size.token, "an array's size must be a constant integer").type
    length = integer_value(size)
    if length is None:
        default = default_value(size)
        if default and default[0] <= 0 and _is_set_by_host(size):
            return checker.wrong(size.token, f"an array's size must be positive, not {default[0]}").type
        return array_of(element, max(int(default[0]), 1) if default else 1, size)
    if length <= 0:
        return checker.wrong(size.token, f"an array's size must be positive, not {length}").type
    if length * max(element.components, 1) > MAX_COMPONENTS:
        return checker.wrong(size.token, f"an array holds at most {MAX_COMPONENTS} numbers").type
    return array_of(element, length)
