"""Calls of functions, methods, operators and constructors, and the choice among overloads."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.check.access import root_variable
from shadewright.front.check.calls import bind, report_overloads
from shadewright.front.check.checker import IMPOSSIBLE
from shadewright.front.check.expressions import check_all
from shadewright.front.hlsl.context import Context, Routine, Scope, Template
from shadewright.front.hlsl.conversions import adapted_output, contents, conversion_cost, convert
from shadewright.front.hlsl.flatten import construct
from shadewright.front.hlsl.intrinsics import call_intrinsic, match_intrinsic
from shadewright.front.hlsl.lookup import TEMPLATE_MARK, FieldName, builtin_spelling, find, find_in, searched
from shadewright.front.hlsl.nodes import Steps, name_of, stand_in
from shadewright.front.hlsl.numerics import spell
from shadewright.front.hlsl.specs import meaning, named_type, scope_of, template_arguments, value_of
from shadewright.front.hlsl.tables.intrinsics import ONLY_DIRECT3D
from shadewright.front.symbols import OUT, Function, Overloads, Symbol, TypeName, Variable
from shadewright.front.syntax import EFFECTS, Call, Expr, Missing, Name, TypeSpec
from shadewright.front.types import ERROR, STRUCT, VOID, Type, same_type
from shadewright.source.token import Token
from shadewright.spirv.spec import StorageClass

_FEW_OVERLOADS: Final = 16


def call_named(context: Context, call: Call, spec: TypeSpec | None) -> Expr:
    """`spec` is the callee, unless that is a plain name."""
    token = call.token
    if not check_all(context, call.arguments):
        return call
    name = spelling = token.text
    symbol: Symbol | None = None
    scope: Scope | None = None
    if spec is not None:
        spelling = builtin_spelling(spec)
    if spec is None or spec.scope is None:
        symbol = find(context, name) or (find(context, name + TEMPLATE_MARK) if context.has_templates else None)
    elif not spelling.startswith("vk::") or find(context, "vk") is not None:
        scope = scope_of(context, spec.scope)
        if scope is None:
            return call
        symbol = find_in(scope, name) or find_in(scope, name + TEMPLATE_MARK)
    if isinstance(symbol, (Variable, FieldName)):
        if symbol.type.kind == STRUCT or symbol.type is ERROR:
            return call_operator(context, token, "operator()", value_of(context, token, symbol), call.arguments)
        symbol = symbol if not _is_function(context, name) else None
        if symbol is not None:
            return context.wrong(token, f"'{name}' is a variable here, not a function")
    elif not isinstance(symbol, Overloads) and not (isinstance(symbol, Template) and symbol.is_function):
        type = _called_type(context, call, spec, symbol, spelling)
        if type is not None:
            return construct(context, token, type, call.arguments) if type is not ERROR else call
    given = template_arguments(context, spec.arguments) if spec is not None and spec.arguments is not EMPTY else None
    if symbol is None and context.operands is not None:
        return _only_intrinsic(context, call, spelling, given)
    candidates = _visible_functions(context, call, scope, given)
    return (
        _choose(context, call, candidates, spelling, given)
        if candidates
        else _only_intrinsic(context, call, spelling, given)
    )


def _is_function(context: Context, name: str) -> bool:
    """Shaders often give a variable the name of an intrinsic, and go on calling that."""
    return name in context.intrinsic_names or isinstance(context.file_scope.symbols.get(name), Overloads)


def _called_type(
    context: Context, call: Call, spec: TypeSpec | None, symbol: Symbol | None, spelling: str
) -> Type | None:
    if spec is None and symbol is None:
        return None if spelling in context.intrinsic_names else named_type(context, call.token, spelling)
    if spelling not in context.intrinsic_names or symbol is not None:
        symbol = meaning(context, spec or TypeSpec(call.token))
    return symbol.type if isinstance(symbol, (TypeName, Scope)) and symbol.type is not VOID else None


def _only_intrinsic(context: Context, call: Call, name: str, given: list[Type | Expr] | None) -> Expr:
    match = match_intrinsic(context, name, call.arguments)
    if match is not None:
        return call_intrinsic(context, call, match, given or EMPTY)
    if name in ONLY_DIRECT3D:
        context.refuse_if_reached(call.token, f"'{name}' has no form in SPIR-V")
        return stand_in(call.token, context.builtin_named(call.token, ONLY_DIRECT3D[name][1]))
    if context.has_templates and find(context, call.token.text + TEMPLATE_MARK) is not None:
        types = ", ".join([spell(argument.type) for argument in call.arguments])
        return context.wrong(call.token, f"no instance of the template '{call.token.text}' takes ({types})")
    report_overloads(context, call, EMPTY, EMPTY)
    return Missing(call.token)


def functions_in(
    context: Context, token: Token, name: str, scope: Scope, given: list[Type | Expr] | None, arguments: list[Expr]
) -> list[Function]:
    found: list[Function] = []
    for each in searched(scope):
        overloads = each.symbols.get(name)
        if isinstance(overloads, Overloads) and given is None:
            found = list(dict.fromkeys(found + overloads.functions)) if found else overloads.functions.copy()
        template = each.symbols.get(name + TEMPLATE_MARK) if context.has_templates else None
        if isinstance(template, Template):
            from shadewright.front.hlsl.templates import function_candidates

            found += function_candidates(context, token, template, given or EMPTY, arguments)
        if found and each.type.kind == STRUCT:
            break  # a method hides those of its bases
    return found


def _visible_functions(
    context: Context, call: Call, scope: Scope | None, given: list[Type | Expr] | None
) -> list[Function]:
    token, arguments = call.token, call.arguments
    if scope is not None:
        return functions_in(context, token, token.text, scope, given, arguments)
    found: list[Function] = EMPTY
    scope = context.scope
    while scope is not None and not found:
        found = functions_in(context, token, token.text, scope, given, arguments)
        scope = scope.parent
    for argument in arguments if not found else EMPTY:  # as in C++, a struct's namespace is searched too
        struct = context.scopes.get(argument.type)
        for each in searched(struct) if struct is not None else EMPTY:
            scope = each.parent
            while scope is not None and not found:
                found = functions_in(context, token, token.text, scope, given, arguments)
                scope = scope.parent
    return found


def _cost(context: Context, routine: Routine, arguments: list[Expr]) -> int:
    parameters = routine.parameters
    if len(arguments) > len(parameters):
        return IMPOSSIBLE
    for index in range(len(arguments), len(parameters)):
        if parameters[index].default is None:
            return IMPOSSIBLE
    total = 0
    for index in range(len(arguments)):
        variable, given = parameters[index].variable, arguments[index].type
        if variable.type is not given and not same_type(variable.type, given):
            inward = conversion_cost(context, given, variable.type) if variable.mode != OUT else 0
            outward = conversion_cost(context, variable.type, given) if variable.mode >= OUT else 0
            if given.kind == STRUCT and variable.mode >= OUT:  # its base is passed
                inward = outward = conversion_cost(context, given, variable.type)
            if inward == IMPOSSIBLE or outward == IMPOSSIBLE:
                return IMPOSSIBLE
            total += max(inward, outward)
    return total * 256 + routine.generality


def _cheapest(context: Context, candidates: list[Function], arguments: list[Expr]) -> tuple[list[Function], int]:
    best: list[Function] = []
    least = 0
    if len(candidates) > _FEW_OVERLOADS:
        context.grow(candidates[0].token, len(candidates) // _FEW_OVERLOADS)
    for function in candidates:
        cost = _cost(context, context.routines[function], arguments)
        if cost != IMPOSSIBLE and (not best or cost <= least):
            best = [*best[:_FEW_OVERLOADS], function] if cost == least else [function]
            least = cost
    return best, least // 256


def _choose(
    context: Context, call: Call, candidates: list[Function], name: str, given: list[Type | Expr] | None
) -> Expr:
    best, cost = _cheapest(context, candidates, call.arguments)
    if (cost or not best) and name in context.intrinsic_names:
        match = match_intrinsic(context, name, call.arguments)
        if match is not None and (not best or match.cost(context, call.arguments) < cost):
            return call_intrinsic(context, call, match, given or EMPTY)
    if len(best) != 1:
        return _failed(context, call, best, candidates)
    routine, this = context.routines[best[0]], context.routine.this
    if routine.this is None:
        return _bind(context, call, routine, None)
    if this is None or (
        this.type is not routine.this.type and conversion_cost(context, this.type, routine.this.type) < 0
    ):
        return context.wrong(call.token, f"'{call.token.text}' is a method, and there is no object here to call it on")
    return _bind(context, call, routine, name_of(call.token, this))


def _failed(context: Context, call: Call, tied: list[Function], candidates: list[Function]) -> Expr:
    if not any(parameter.type is ERROR for function in candidates for parameter in function.parameters):
        report_overloads(context, call, tied, candidates)
    return Missing(call.token)


def _bind(context: Context, call: Call, routine: Routine, receiver: Expr | None) -> Expr:
    arguments: list[Expr] = []
    if routine.this is not None and receiver is not None:
        arguments.append(convert(context, receiver, routine.this.type))
    for index, parameter in enumerate(routine.parameters):
        argument = call.arguments[index] if index < len(call.arguments) else parameter.default
        assert argument is not None
        if index >= len(call.arguments) and isinstance(argument, Call) and argument.function in context.routines:
            assert argument.function is not None
            context.note_call(argument.function, call.token)
        if parameter.variable.mode >= OUT:
            if context.mesh_arrays and parameter.variable.mode == OUT and _is_mesh_output(context, argument):
                from shadewright.front.hlsl.meshes import passed_out

                argument = passed_out(argument)
            argument = adapted_output(context, argument, parameter.variable.type)
        if parameter.is_passed:
            arguments.append(argument)
    call.arguments = arguments
    routine.is_called = True
    if not routine.is_queued and (routine.generality or routine.scope.is_instance):
        routine.is_queued = True
        routine.depth = context.instantiating + 1
        context.waiting.append(routine)
    if routine.function.recipe is None:
        context.user_calls.append(call)
    bound = bind(context, call, routine.function)
    if routine.this is None and receiver is not None and receiver.traits & EFFECTS:
        steps = Steps()
        steps.add(receiver)
        return steps.then(bound)
    return bound


def _is_mesh_output(context: Context, argument: Expr) -> bool:
    variable = root_variable(argument)
    return argument in context.mesh_parts or (variable is not None and variable.storage == StorageClass.Output)


def call_method(
    context: Context, call: Call, receiver: Expr, scope: Scope, name: str, given: list[Type | Expr] | None
) -> Expr:
    """Of a struct. The arguments are checked."""
    made = context.objects.get(receiver.type)
    if made is not None:
        receiver = contents(receiver, made.content)
    candidates = functions_in(context, call.token, name, scope, given, call.arguments)
    if not candidates:
        hint = context.suggestion(name, lambda: [key for each in searched(scope) for key in each.symbols])
        return context.wrong(
            call.token, f"{spell(receiver.type)} has no method '{name}' that takes these arguments{hint}"
        )
    best, _ = _cheapest(context, candidates, call.arguments)
    if len(best) != 1:
        return _failed(context, call, best, candidates)
    return _bind(context, call, context.routines[best[0]], receiver)


def call_operator(context: Context, token: Token, name: str, receiver: Expr, arguments: list[Expr]) -> Expr:
    if receiver.type is ERROR:
        return receiver
    scope = context.scopes.get(receiver.type) if receiver.type.kind == STRUCT else None
    if scope is None or not (find_in(scope, name) or find_in(scope, name + TEMPLATE_MARK)):
        types = " and ".join([spell(operand.type) for operand in [receiver, *arguments]])
        return context.wrong(token, f"'{name.removeprefix('operator')}' cannot be applied to {types}")
    return call_method(context, Call(token, Name(token), arguments), receiver, scope, name, None)
