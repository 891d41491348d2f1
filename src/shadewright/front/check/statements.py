"""The walk over statements."""

from __future__ import annotations

from shadewright.front.check.checker import Checker
from shadewright.front.check.conversions import coerce, integer_value, to_base
from shadewright.front.check.expressions import check, check_initializer
from shadewright.front.limits import MAX_CASES
from shadewright.front.symbols import Function
from shadewright.front.syntax import (
    Block,
    Braces,
    Case,
    Declaration,
    Evaluate,
    Expr,
    If,
    Jump,
    Loop,
    Return,
    Stmt,
    Switch,
)
from shadewright.front.types import B1, ERROR, SCALAR, VOID, is_integer


def check_body(checker: Checker, function: Function, body: Block) -> None:
    """The caller has opened the scope that holds the parameters."""
    checker.function = function
    checker.returns_value = False
    function.body = body
    for statement in body.statements:
        check_statement(checker, statement)
    if (
        not (checker.returns_value or checker.allows_missing_return)
        and function.result is not VOID
        and function.result is not ERROR
    ):
        checker.error(function.token, f"'{function.name}' must return {checker.spell(function.result)}, but never does")
    checker.function = None


def check_statement(checker: Checker, statement: Stmt) -> None:
    if isinstance(statement, Evaluate):
        statement.expr = check(checker, statement.expr)
    elif isinstance(statement, Block):
        _scoped(checker, statement)
    elif isinstance(statement, Return):
        _return(checker, statement)
    elif isinstance(statement, If):
        _if_chain(checker, statement)
    elif isinstance(statement, Loop):
        _loop(checker, statement)
    elif isinstance(statement, Jump):
        _jump(checker, statement)
    elif isinstance(statement, Switch):
        _switch(checker, statement)
    elif isinstance(statement, Case):
        checker.error(statement.token, f"'{statement.token.text}' must stand directly inside a switch")
    else:
        checker.check_declaration(statement)


def _unscoped(checker: Checker, statement: Stmt) -> None:
    if isinstance(statement, Block):
        for inner in statement.statements:
            check_statement(checker, inner)
    else:
        check_statement(checker, statement)


def _scoped(checker: Checker, statement: Stmt) -> None:
    checker.open_scope()
    _unscoped(checker, statement)
    checker.close_scope()


def _condition(checker: Checker, expr: Expr) -> Expr:
    expr = check(checker, expr)
    return expr if expr.type is ERROR else checker.condition(expr)


def _if_chain(checker: Checker, first: If) -> None:
    statement: Stmt | None = first
    dead_branches = checker.dead_branches
    while isinstance(statement, If):
        if statement.attributes:
            checker.check_control(statement)
        statement.condition = _condition(checker, statement.condition)
        value = statement.condition.value
        outer = checker.dead_branches
        checker.dead_branches += value is not None and not value[0]
        _scoped(checker, statement.then)
        checker.dead_branches = outer + (value is not None and value[0] != 0)
        statement = statement.otherwise
    if statement is not None:
        _scoped(checker, statement)
    checker.dead_branches = dead_branches


def _loop(checker: Checker, loop: Loop) -> None:
    if loop.attributes:
        checker.check_control(loop)
    checker.open_scope()
    if loop.start is not None:
        check_statement(checker, loop.start)
    if loop.tested is not None:
        checker.check_declaration(loop.tested)
    if loop.condition is not None:
        loop.condition = _condition(checker, loop.condition)
    if loop.step is not None:
        loop.step = check(checker, loop.step)
    checker.loops += 1
    if checker.loop_body_shares_scope:
        _unscoped(checker, loop.body)
    else:
        _scoped(checker, loop.body)
    checker.loops -= 1
    checker.close_scope()
    if checker.loop_variables_outlive and isinstance(loop.start, Declaration):
        for declarator in loop.start.declarators:
            if declarator.variable is not None:
                declarator.variable.outlived = declarator.variable.written = True
                checker.declare(declarator.variable)


def _jump(checker: Checker, jump: Jump) -> None:
    word = jump.token.text
    if word == "continue":
        if not checker.loops:
            checker.error(jump.token, "'continue' must be inside a loop")
    elif word == "break":
        if not checker.loops and not checker.switches:
            checker.error(jump.token, "'break' must be inside a loop or a switch")
    else:
        checker.check_jump(jump)


def _return(checker: Checker, statement: Return) -> None:
    function = checker.function
    assert function is not None
    checker.returns_value = True
    if statement.expr is None:
        if function.result is not VOID and function.result is not ERROR:
            checker.error(statement.token, f"'{function.name}' must return {checker.spell(function.result)}")
    elif function.result is VOID:
        if checker.returns_void_calls:
            statement.expr = check(checker, statement.expr)
            if statement.expr.type is VOID or statement.expr.type is ERROR:
                return
        checker.error(statement.token, f"'{function.name}' is void, so it cannot return a value")
    elif isinstance(statement.expr, Braces):
        statement.expr = check_initializer(checker, statement.expr, function.result)
    else:
        statement.expr = coerce(checker, check(checker, statement.expr), function.result, "to return it")


def _switch(checker: Checker, switch: Switch) -> None:
    switch.selector = check(checker, switch.selector)
    checker.check_control(switch)
    selector = switch.selector
    if selector.type is not ERROR and (selector.type.kind != SCALAR or not is_integer(selector.type.base)):
        selector = checker.wrong(selector.token, f"a switch needs an integer, not {checker.spell(selector.type)}")
    statements = switch.body.statements
    if statements and not isinstance(statements[0], Case):
        checker.error(statements[0].token, "a switch must start with a 'case' or 'default' label")
    seen: dict[int | None, Case] = {}
    checker.open_scope()
    checker.switches += 1
    for statement in statements:
        if isinstance(statement, Case):
            _case(checker, statement, selector, seen)
            continue
        check_statement(checker, statement)
        if isinstance(statement, Declaration):
            for declarator in statement.declarators:
                if declarator.variable is not None:
                    declarator.variable.written = True  # later cases see it without running its initializer
    checker.switches -= 1
    checker.close_scope()
    if len(seen) > MAX_CASES:
        checker.error(switch.token, f"a switch has at most {MAX_CASES} cases")


def _case(checker: Checker, case: Case, selector: Expr, seen: dict[int | None, Case]) -> None:
    value: int | None = None
    if case.label is not None:
        label = check(checker, case.label)
        if label.type is ERROR or selector.type is ERROR:
            return
        if label.type.base == B1 and checker.conversion_cost(label.type, selector.type) > 0:
            label = coerce(checker, label, selector.type, "to match the switch")
        if integer_value(label) is None:
            checker.error(label.token, "a case label must be a constant integer")
            return
        if checker.conversion_cost(selector.type, label.type) < 0:
            coerce(checker, label, selector.type, "to match the switch")
        case.label = to_base(checker, label, selector.type.base)
        value = integer_value(case.label)
    if value in seen:
        what = "a default" if value is None else f"the case {value}"
        checker.error(case.token, f"this switch already has {what}").note("it is here", seen[value].token)
    seen[value] = case
