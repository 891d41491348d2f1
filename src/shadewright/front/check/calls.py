"""Choosing among overloads, passing arguments, and folding built-in functions."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import recipes
from shadewright.front.check.access import require_memory, require_writable
from shadewright.front.check.checker import IMPOSSIBLE, Checker
from shadewright.front.check.conversions import coerce
from shadewright.front.opcodes import family
from shadewright.front.symbols import CONSTANT, IN_PLACE, INOUT, OUT, Function, Overloads, Variable
from shadewright.front.syntax import EFFECTS, GUARDED, RUNTIME, Call, Expr, Missing
from shadewright.front.types import B1, BF16, ERROR, HIGH, MATRIX, VOID, Type, same_type
from shadewright.source.token import Token
from shadewright.spirv.evaluate import STD450, evaluate
from shadewright.spirv.shape import Number, Shape

_MOST_CANDIDATES_SHOWN: Final = 8
MODE_WORDS: Final = {OUT: "out ", INOUT: "inout "}


def matches_exactly(function: Function, arguments: list[Expr]) -> bool:
    parameters = function.parameters
    if len(parameters) != len(arguments):
        return False
    for index in range(len(arguments)):
        wanted, given = parameters[index].type, arguments[index].type
        if wanted is not given and not same_type(wanted, given):
            return False
    return True


def resolve_call(checker: Checker, call: Call, declared: Overloads | None) -> Expr:
    """The arguments are checked. The user's overloads come before the built-in ones."""
    if declared is not None:
        for function in declared.functions:
            if matches_exactly(function, call.arguments):
                return bind(checker, call, function)
    builtin = checker.exact_builtin(call.token, call.arguments)
    if builtin is not None:
        return bind(checker, call, builtin)
    own = declared.functions if declared is not None else []
    best = best_overloads(checker, own, call.arguments)
    if not best:
        best = best_overloads(checker, checker.builtin_overloads(call.token, call.arguments), call.arguments)
    if len(best) == 1:
        return bind(checker, call, best[0])
    if not any(parameter.type is ERROR for function in own for parameter in function.parameters):
        report_overloads(checker, call, best, own)
    return Missing(call.token)


def best_overloads(checker: Checker, functions: list[Function], arguments: list[Expr]) -> list[Function]:
    """Those that no other beats: by costing less for some argument and more for none."""
    best: list[tuple[Function, list[int]]] = []
    for function in functions:
        costs = _costs(checker, function.parameters, arguments)
        if costs is None:
            continue
        # Two rows of a table may give the same built-in overload.
        if not any(_no_worse(other, costs) and (other != costs or _twins(rival, function)) for rival, other in best):
            best = [(rival, other) for rival, other in best if other == costs or not _no_worse(costs, other)]
            best.append((function, costs))
    return [function for function, _ in best]


def _no_worse(costs: list[int], others: list[int]) -> bool:
    return all(cost <= others[index] for index, cost in enumerate(costs))


def _twins(a: Function, b: Function) -> bool:
    return all(same_type(parameter.type, b.parameters[index].type) for index, parameter in enumerate(a.parameters))


def _costs(checker: Checker, parameters: list[Variable], arguments: list[Expr]) -> list[int] | None:
    if len(parameters) != len(arguments):
        return None
    costs: list[int] = []
    for index in range(len(arguments)):
        cost = _cost(checker, parameters[index], arguments[index].type)
        if cost == IMPOSSIBLE:
            return None
        costs.append(cost)
    return costs


def _cost(checker: Checker, parameter: Variable, given: Type) -> int:
    if same_type(parameter.type, given):
        return 0
    if parameter.mode == IN_PLACE:
        return IMPOSSIBLE
    inward = checker.conversion_cost(given, parameter.type) if parameter.mode != OUT else 0
    outward = checker.conversion_cost(parameter.type, given) if parameter.mode >= OUT else 0
    return IMPOSSIBLE if inward == IMPOSSIBLE or outward == IMPOSSIBLE else max(inward, outward)


def signature(checker: Checker, function: Function) -> str:
    parameters = [f"{MODE_WORDS.get(p.mode, '')}{checker.spell(p.type)} {p.name}".strip() for p in function.parameters]
    return f"{checker.spell(function.result)} {function.name}({', '.join(parameters)})"


def report_overloads(checker: Checker, call: Call, tied: list[Function], own: list[Function]) -> None:
    name = call.token.text
    given = ", ".join([checker.spell(argument.type) for argument in call.arguments])
    shown = (tied or own)[:_MOST_CANDIDATES_SHOWN]
    candidates: list[tuple[str, Token | None]] = [(signature(checker, f), f.token) for f in shown]
    if not tied:
        reason = "" if own else checker.explain_unknown(call.token, call.arguments)
        if reason:
            checker.error(call.token, reason)
            return
        candidates += [(text, None) for text in checker.builtin_signatures(call.token, call.arguments)]
    if not candidates:
        report_unknown(checker, call.token, "function")
        return
    message = f"the call {name}({given}) is ambiguous" if tied else f"no overload of '{name}' takes ({given})"
    problem = checker.error(call.token, message)
    for text, token in candidates[:_MOST_CANDIDATES_SHOWN]:
        problem.note(f"candidate: {text}", token)


def report_unknown(checker: Checker, token: Token, what: str) -> None:
    message = checker.explain_unknown(token, None)
    if not message:
        hint = checker.suggestion(token.text, lambda: [n for n, s in checker.symbols.items() if s.type is not ERROR])
        hint = hint or checker.suggestion(token.text, checker.builtin_names)
        message = f"undeclared {what} '{token.text}'{hint}"
    checker.error(token, message)


def bind(checker: Checker, call: Call, function: Function) -> Expr:
    """Makes `call` a call of this overload."""
    call.function = function
    call.type = function.result
    arguments = call.arguments
    constant = function.recipe is not None and function.result is not VOID
    precision = 0
    for index, parameter in enumerate(function.parameters):
        argument = arguments[index]
        if parameter.mode >= OUT:
            require_writable(checker, argument, f"let '{function.name}' write to")
            call.traits |= EFFECTS
        elif parameter.mode == IN_PLACE:
            require_memory(checker, argument, f"give '{function.name}'")
            call.traits |= EFFECTS
        else:
            if argument.type is not parameter.type and not same_type(argument.type, parameter.type):
                argument = arguments[index] = coerce(checker, argument, parameter.type, "to pass it")
            if parameter.mode == CONSTANT and argument.traits & RUNTIME:
                checker.error(argument.token, f"'{parameter.name}' of '{function.name}' must be a constant expression")
        call.traits |= argument.traits
        constant = constant and argument.value is not None
        precision = max(precision, argument.precision)
    if constant and arguments:
        call.value = _fold(function, arguments)
    recipe = function.recipe
    if recipe is None:
        call.precision = function.precision
        call.traits |= RUNTIME | EFFECTS
        caller = checker.function
        if caller is not None:
            if not caller.calls:
                caller.calls = []
            caller.calls.append((function, call.token))
    else:
        if function.result.base != B1 and (call.value is None or function.precision != HIGH):
            call.precision = function.precision or precision
        if call.value is None:
            # GLSL.std.450 is pure and cheap; anything else may be neither.
            call.traits |= RUNTIME if recipe.name == recipes.STD450_SET else RUNTIME | GUARDED
    checker.finish_call(call, function)
    return call


def _fold(function: Function, arguments: list[Expr]) -> list[Number] | None:
    recipe = function.recipe
    if recipe is None or not recipe.is_plain or function.result.kind > MATRIX:
        return None
    if recipe.name and recipe.name != recipes.STD450_SET:
        return None
    shapes: list[Shape] = []
    values: list[list[Number]] = []
    for operand in recipe.operands:
        argument = arguments[operand.number]
        if argument.type.base >= BF16 or function.result.base >= BF16:
            return None
        shapes.append(argument.type.shape)
        values.append(argument.value or [])
    op = recipe.op_for(family(function.generic_base))
    return evaluate(op + STD450 if recipe.name else op, function.result.shape, shapes, values)


def check_call_graph(checker: Checker, functions: list[Function], entry: Function | None) -> None:
    """Refuses recursion anywhere, and calls from the entry point's tree to functions with no body."""
    open_calls: dict[Function, bool] = {}
    for root in ([entry] if entry is not None else []) + functions:
        stack: list[tuple[Function, int]] = [] if root in open_calls else [(root, 0)]
        while stack:
            function, position = stack.pop()
            open_calls[function] = position < len(function.calls)
            if position == len(function.calls):
                continue
            stack.append((function, position + 1))
            callee, token = function.calls[position]
            if callee not in open_calls:
                stack.append((callee, 0))
                if callee.body is None and root is entry:
                    checker.error(token, f"'{callee.name}' is declared but never defined")
            elif open_calls[callee]:
                checker.error(token, f"this call of '{callee.name}' is recursive, which shaders cannot be")
