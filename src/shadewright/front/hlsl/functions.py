"""Declarations and definitions of the user's functions and methods."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.front.check.checker import GLOBAL_LEVEL
from shadewright.front.check.expressions import check_initializer
from shadewright.front.check.statements import check_body
from shadewright.front.hlsl.attributes import NO_QUALIFIERS, control_mask, read_qualifiers
from shadewright.front.hlsl.constants import is_open, with_sizes
from shadewright.front.hlsl.context import Context, Parameter, Routine, Scope
from shadewright.front.hlsl.nodes import call_of, name_of
from shadewright.front.hlsl.numerics import precision_of
from shadewright.front.hlsl.specs import require_complete, resolve_type, scope_of
from shadewright.front.hlsl.tables.attributes import SHADER_STAGES
from shadewright.front.hlsl.variables import check_new_name, formatted, holds_resources
from shadewright.front.limits import MAX_OVERLOADS, MAX_PARAMETERS
from shadewright.front.symbols import IN, IN_PLACE, INOUT, OUT, Function, Overloads, Variable
from shadewright.front.syntax import (
    Block,
    Declaration,
    Declarator,
    Evaluate,
    Expr,
    FunctionDeclaration,
    If,
    Loop,
    Name,
    Return,
    Stmt,
    Switch,
)
from shadewright.front.types import ARRAY, ERROR, IMAGE, OPAQUE, PRECISE, STRUCT, VOID, innermost, same_type
from shadewright.source.diagnostics import failure
from shadewright.spirv.spec import Op, StorageClass


def signature_of(context: Context, declaration: FunctionDeclaration, owner: Scope) -> Routine:
    """`owner` is the scope that the function belongs to; its types are looked up in the current one."""
    token = declaration.token
    qualified = read_qualifiers(context, declaration.qualifiers, "function")
    result = resolve_type(context, declaration.result)
    if result is not VOID and result.kind >= ARRAY:
        is_own = result is owner.type or declaration.body is None
        result = result if is_own else require_complete(context, token, result)
        result = context.wrong(token, f"the result of '{token.text}' needs a size").type if is_open(result) else result
    if declaration.path is not None and declaration.path.scope is not None:
        context.scope = _seen_through(context.scope, owner)
    function = Function(token.text, token, result, [])
    function.precision = precision_of(result) if result.variant else 0
    function.access = PRECISE if "precise" in qualified.words else 0
    function.control = control_mask(qualified)
    routine = context.routines[function] = Routine(function, declaration, context.scope, qualified)
    routine.depth = context.instantiating
    if owner.type.kind == STRUCT and "static" not in qualified.words:
        routine.this = Variable("this", token, owner.type, StorageClass.Function)
        function.parameters.append(routine.this)
    for written in declaration.parameters:
        parameter = _parameter(context, written)
        last = routine.parameters[-1] if routine.parameters else parameter
        if parameter.default is None and last.default is not None and "uniform" not in last.qualified.words:
            context.error(written.token, "a parameter after one with a default value needs one too")
        routine.parameters.append(parameter)
        if parameter.is_passed:
            function.parameters.append(parameter.variable)
    if len(routine.parameters) + (routine.this is not None) > MAX_PARAMETERS:
        context.error(token, f"a function has at most {MAX_PARAMETERS} parameters")
    context.program.needs_legalizing |= result.has_handle
    if "vk::ext_instruction" in qualified.attributes:
        from shadewright.front.hlsl.inline_spirv import attach_instruction

        attach_instruction(context, routine)
    return routine


def _seen_through(current: Scope, owner: Scope) -> Scope:
    """For a definition outside its owner: the owner's names, and the arguments of the template around it."""
    scope = Scope("", None, owner)
    scope.symbols = current.symbols if current.is_instance else {}
    scope.is_instance = owner.is_instance
    return scope


def _parameter(context: Context, declaration: Declaration) -> Parameter:
    spec = declaration.spec
    assert spec is not None
    qualified = read_qualifiers(context, declaration.qualifiers + spec.qualifiers, "parameter")
    declarator = declaration.declarators[0] if declaration.declarators else None
    token = declarator.token if declarator is not None else declaration.token
    type = resolve_type(context, spec)
    type = require_complete(context, token, type) if type is not context.scope.type or type is VOID else type
    variable = Variable(token.text if declarator is not None else "", token, type, StorageClass.Function)
    parameter = Parameter(variable, qualified, declarator.annotations if declarator is not None else EMPTY)
    if declarator is not None:
        check_new_name(context, token)
        declarator.variable = variable
        type = variable.type = formatted(context, token, with_sizes(context, type, declarator.dimensions), qualified)
    words = qualified.words
    if words:
        is_output = "out" in words or "inout" in words
        variable.mode = IN if not is_output else INOUT if "in" in words or "inout" in words else OUT
        variable.mode = IN_PLACE if "groupshared" in words else variable.mode
        variable.is_const = "const" in words
        variable.access = PRECISE if "precise" in words else 0
        if is_output and (variable.is_const or "uniform" in words):
            context.error(token, "an output cannot be const or uniform")
    if declarator is not None and declarator.initializer is not None:
        _set_default(context, parameter, declarator.initializer)
    context.program.needs_legalizing |= variable.mode == IN_PLACE
    variable.precision = precision_of(type) if type.variant else 0
    if type.kind >= ARRAY:
        _pass_object(context, variable)
    if (
        words
        and context.options.stage in ("mesh", "")
        and ("vertices" in words or "indices" in words or "primitives" in words)
    ):
        from shadewright.front.hlsl.meshes import bind_array

        bind_array(context, parameter, token)
    return parameter


def _set_default(context: Context, parameter: Parameter, written: Expr) -> None:
    """One that is no constant becomes a function, which each call that needs it calls."""
    token, variable = written.token, parameter.variable
    function = Function(f"default.{variable.name}", token, variable.type, EMPTY)
    routine = Routine(function, context.startup.declaration, context.scope, NO_QUALIFIERS)
    outer = context.routine, context.function
    context.routine, context.function = routine, function
    value = parameter.default = check_initializer(context, written, variable.type)
    context.routine, context.function = outer
    if (
        value.value is None
        and value.type is not ERROR
        and not (isinstance(value, Name) and (variable.mode != IN or value.type.op == Op.TypeRayQueryKHR))
    ):
        function.result, function.body = value.type, Block(token, [Return(token, value)], token)
        context.routines[function] = routine
        context.program.needs_legalizing |= value.type.has_handle
        parameter.default = call_of(token, function, EMPTY)


def _pass_object(context: Context, variable: Variable) -> None:
    type = variable.type
    made = context.objects.get(type)
    if type.op == Op.TypeRayQueryKHR:
        variable.mode = IN_PLACE
    elif made is not None and made.family == "stream":
        variable.mode = IN
    elif is_open(type):
        type.runtime_sized = True
        if not type.has_handle:
            context.error(variable.token, f"the parameter '{variable.name}' needs a size")
    is_plain_handle = (type.kind == IMAGE or type.kind == OPAQUE) and variable.mode == IN
    context.program.needs_legalizing |= variable.mode == IN_PLACE or (holds_resources(type) and not is_plain_handle)


def declare_function(context: Context, declaration: FunctionDeclaration) -> None:
    token, outer = declaration.token, context.scope
    if context.level > GLOBAL_LEVEL:
        if declaration.body is not None:
            context.error(token, "a function cannot be defined inside another")
        else:
            frame = context.enter(context.file_scope)
            declare_function(context, declaration)
            context.leave(frame)
        return
    path = declaration.path
    owner = scope_of(context, path.scope) if path is not None and path.scope is not None else outer
    if owner is None:
        return
    check_new_name(context, token)
    if token.text.startswith("operator") and not token.text.isidentifier() and not context.is_modern:
        context.error(token, "operators can be overloaded only in HLSL 2021")
    routine = _merge(context, owner, signature_of(context, declaration, owner), owner is not outer)
    context.scope = outer
    declaration.function = routine.function
    if declaration.body is None or routine.declaration is not declaration:
        return
    if owner.type.kind != STRUCT:
        _note_entry(context, routine)
        check_routine(context, routine)
    elif not owner.is_instance or routine.is_queued:
        routine.is_queued = True
        context.waiting.append(routine)


def _note_entry(context: Context, routine: Routine) -> None:
    options, attributes = context.options, routine.qualified.attributes
    stage = SHADER_STAGES[attributes["shader"].texts[0]] if "shader" in attributes else ""
    if not options.hlsl_profile.startswith("lib") and routine.function.name == options.entry:
        stage = options.stage or stage or ("comp" if "numthreads" in attributes else "")
    elif options.stage:
        return
    if stage:
        from shadewright.front.hlsl.entry import open_entry

        routine.stage = stage
        open_entry(context, routine)


def same_parameters(a: Routine, b: Routine) -> bool:
    if len(a.parameters) != len(b.parameters):
        return False
    for index in range(len(a.parameters)):
        one, other = a.parameters[index].variable, b.parameters[index].variable
        if not same_type(one.type, other.type) or one.type is ERROR or (one.mode >= OUT) != (other.mode >= OUT):
            return False
    return True


def _merge(context: Context, owner: Scope, routine: Routine, must_exist: bool) -> Routine:
    """Adds an overload, or completes its earlier declaration."""
    function = routine.function
    overloads = owner.symbols.get(function.name)
    if not isinstance(overloads, Overloads):
        previous, overloads = overloads, Overloads(function.name, function.token)
        owner.symbols[function.name] = overloads
        if previous is not None:
            context.report_redeclared(overloads, previous)
    for known in overloads.functions:
        earlier = context.routines[known]
        if same_parameters(earlier, routine):
            if earlier.declaration.body is not None and routine.declaration.body is not None:
                context.error(function.token, f"'{function.name}' is already defined").note("it is here", known.token)
            elif not same_type(known.result, function.result) and ERROR not in (known.result, function.result):
                problem = context.error(function.token, f"'{function.name}' was declared with another result type")
                problem.note("it is here", known.token)
            elif routine.declaration.body is not None:
                complete(earlier, routine)
            del context.routines[function]
            return earlier
    if must_exist:
        context.error(function.token, f"'{owner.name}' declares no '{function.name}' with these parameters")
    if len(overloads.functions) >= MAX_OVERLOADS:
        raise failure(f"a function has at most {MAX_OVERLOADS} overloads", function.token)
    overloads.functions.append(function)
    return routine


def complete(earlier: Routine, definition: Routine) -> None:
    for old, new in zip(earlier.parameters, definition.parameters, strict=True):
        new.default = new.default or old.default
    earlier.declaration, earlier.scope = definition.declaration, definition.scope
    earlier.parameters = definition.parameters
    if definition.qualified.attributes or definition.qualified.words:
        earlier.qualified = definition.qualified
    function = earlier.function
    function.token = definition.function.token
    function.control |= definition.function.control
    function.parameters = ([earlier.this] if earlier.this else []) + [
        each.variable for each in earlier.parameters if each.is_passed
    ]


def check_routine(context: Context, routine: Routine) -> None:
    body = routine.declaration.body
    if body is None or routine.function.body is not None:
        return
    frame = context.enter(routine.scope)
    depth, context.instantiating = context.instantiating, routine.depth
    context.routine = routine
    context.open_scope()
    for parameter in routine.parameters:
        if parameter.variable.name:
            context.declare(parameter.variable)
    check_body(context, routine.function, body)
    context.instantiating = depth
    context.leave(frame)
    if routine.ends_shader:
        _allow_endings(context, body)
    for index, variable in enumerate(routine.function.parameters):
        if variable.written and variable.mode == IN and innermost(variable.type).kind in (IMAGE, OPAQUE):
            _copy_handle(context, routine.function, index, body)


def _copy_handle(context: Context, function: Function, index: int, body: Block) -> None:
    """A handle is passed as a pointer to the caller's, so one that is assigned to becomes a local."""
    local = function.parameters[index]
    given = function.parameters[index] = Variable(local.name, local.token, local.type, StorageClass.Function)
    local.initializer = name_of(body.token, given)
    declarator = Declarator(body.token)
    declarator.variable = local
    body.statements.insert(0, Declaration(body.token, EMPTY, None, [declarator]))
    context.program.needs_legalizing = True


def check_waiting(context: Context) -> None:
    while context.waiting:
        check_routine(context, context.waiting.pop())


def _allow_endings(context: Context, body: Block) -> None:
    """A call that ends the shader is right only as a whole statement."""
    statements: list[Stmt | None] = [body]
    for statement in statements:
        if isinstance(statement, (Evaluate, Return)) and statement.expr is not None:
            if statement.expr.type is VOID:
                context.unfinished.pop(statement.expr, "")
        elif isinstance(statement, Block):
            statements += statement.statements
        elif isinstance(statement, If):
            statements += [statement.then, statement.otherwise]
        elif isinstance(statement, (Loop, Switch)):
            statements.append(statement.body)
