"""Declarations and definitions of the user's functions."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import types
from shadewright.front.check.checker import GLOBAL_LEVEL
from shadewright.front.check.statements import check_body
from shadewright.front.glsl.builtin_functions import exact_builtin, is_builtin_function
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.qualifiers import NO_QUALIFIERS, allow_only, check_layout, read_qualifiers
from shadewright.front.glsl.specs import declared_type, precision_of, require_sized, resolve_type
from shadewright.front.glsl.tables import words
from shadewright.front.glsl.type_names import spell
from shadewright.front.glsl.uniforms import with_format
from shadewright.front.limits import MAX_OVERLOADS, MAX_PARAMETERS
from shadewright.front.symbols import CONSTANT, IN, IN_PLACE, INOUT, OUT, Function, Overloads, Variable
from shadewright.front.syntax import Declaration, Expr, FunctionDeclaration
from shadewright.front.types import ARRAY, ERROR, STRUCT, VOID, innermost, same_type
from shadewright.source.diagnostics import failure
from shadewright.spirv.spec import Op, StorageClass

_MODES: Final = {"": IN, "in": IN, "out": OUT, "inout": INOUT}


def declare_function(context: Context, declaration: FunctionDeclaration) -> None:
    token = declaration.token
    if context.level != GLOBAL_LEVEL and (declaration.body is not None or context.es or context.version > 110):
        context.error(token, "a function cannot be declared inside another")
        return
    context.check_new_name(token)
    qualified = read_qualifiers(context, declaration.qualifiers)
    result = resolve_type(context, declaration.result)
    function = Function(
        token.text, token, result, [_parameter(context, parameter) for parameter in declaration.parameters]
    )
    function.precision = precision_of(context, declaration.result.token, result, qualified.precision)
    function.access = qualified.access
    if qualified is not NO_QUALIFIERS:
        allow_only(context, qualified, [], "a function's result")
        check_layout(context, qualified, "", "function")
    _check_signature(context, function)
    for attribute in declaration.attributes:
        row = words.FUNCTION_ATTRIBUTES.get(attribute.token.text)
        if row is None:
            context.diagnostics.warning(attribute.token, f"the attribute '{attribute.token.text}' means nothing here")
        elif context.features.require(attribute.token, f"'{attribute.token.text}'", row[0]):
            context.program.set_mode(row[1], EMPTY)
    if qualified.spirv:
        from shadewright.front.glsl.spirv_intrinsics import attach_instruction

        attach_instruction(context, function, qualified.spirv)
    function = declaration.function = _merge(context, function, declaration.body is not None)
    if function.name == "main":
        context.program.entry = function
    if declaration.body is not None:
        context.open_scope()
        for parameter in function.parameters:
            if parameter.name:
                context.declare(parameter)
        if context.version == 100:  # ESSL 1.00 gives the body a scope of its own
            context.open_scope()
        check_body(context, function, declaration.body)
        if context.version == 100:
            context.close_scope()
        context.close_scope()


def _parameter(context: Context, declaration: Declaration) -> Variable:
    assert declaration.spec is not None
    qualifiers = declaration.qualifiers
    # Libraries write `in` or `const in` on every parameter. Those two need no checking.
    is_const = len(qualifiers) == 2 and qualifiers[0].token.text == "const"
    is_plain = len(qualifiers) == 1 + is_const and qualifiers[-1].token.text == "in"
    qualified = NO_QUALIFIERS if is_plain else read_qualifiers(context, qualifiers)
    type = resolve_type(context, declaration.spec)
    declarator = declaration.declarators[0] if declaration.declarators else None
    token = declarator.token if declarator is not None else declaration.token
    parameter = Variable(token.text if declarator is not None else "", token, type, StorageClass.Function)
    parameter.is_const = is_const
    if qualified.precision or not type.has_handle:
        parameter.precision = precision_of(context, declaration.spec.token, type, qualified.precision)
    if declarator is not None:
        context.check_new_name(token)
        declarator.variable = parameter
        type = parameter.type = declared_type(context, type, declarator)
        if declarator.initializer is not None:
            context.error(token, "a parameter cannot have a default value in GLSL")
    elif type is VOID:
        context.error(token, "a parameter cannot be void")
    if type.kind == ARRAY:
        require_sized(context, token, type)
    if qualified is not NO_QUALIFIERS:
        allow_only(context, qualified, [words.CONST, words.STORAGE, words.MEMORY], "a parameter")
        check_layout(context, qualified, "", "variable")
        if qualified.storage not in _MODES or "varying" in qualified.words or "attribute" in qualified.words:
            context.error(token, "a parameter can only be 'in', 'out' or 'inout'")
        parameter.mode = _MODES.get(qualified.storage, IN)
        parameter.is_const = qualified.is_const
        parameter.access = qualified.access
        parameter.type = with_format(context, token, type, qualified, True)
        if parameter.mode >= OUT and qualified.is_const:
            context.error(token, f"an '{qualified.storage}' parameter cannot be const")
        if "spirv_by_reference" in qualified.words or "spirv_literal" in qualified.words:
            parameter.mode = CONSTANT if "spirv_literal" in qualified.words else IN_PLACE
            context.program.needs_legalizing = True
    if type.has_handle:
        inner = innermost(type)
        if inner.op in (Op.TypeRayQueryKHR, Op.TypeHitObjectNV, Op.TypeHitObjectEXT):
            parameter.mode = IN_PLACE
        elif parameter.mode >= OUT:
            context.error(token, f"{spell(type)} cannot be an output of a function")
        context.program.needs_legalizing |= inner.kind == STRUCT or inner.op == Op.TypeInt or type.kind == ARRAY
    return parameter


def _check_signature(context: Context, function: Function) -> None:
    token, result = function.token, function.result
    assert token is not None
    if result.kind >= ARRAY:
        require_sized(context, token, result)
        if result.has_handle:
            context.error(token, f"a function cannot return {spell(result)}")
        elif context.version < 120 and any(part.kind == ARRAY for part in types.types_within(result)):
            context.features.require(token, "returning an array", "120 es300")
    if function.name == "main" and (function.parameters or (result is not VOID and result is not ERROR)):
        context.error(token, "main must be declared as 'void main()'")
    if len(function.parameters) > MAX_PARAMETERS:
        context.error(token, f"a function has at most {MAX_PARAMETERS} parameters")
    if context.es and not context.features.trusting and is_builtin_function(context, function.name):
        arguments = [Expr(token) for _ in function.parameters]
        for argument, parameter in zip(arguments, function.parameters, strict=True):
            argument.type = parameter.type
        if context.version >= 300 or exact_builtin(context, function.name, arguments) is not None:
            context.error(token, f"'{function.name}' is a built-in function, which ESSL does not let a shader redefine")


def _merge(context: Context, function: Function, is_definition: bool) -> Function:
    """Adds an overload, or finds its earlier declaration."""
    overloads = context.symbols.get(function.name)
    if not isinstance(overloads, Overloads):
        overloads = Overloads(function.name, function.token)
        context.declare(overloads)
    for earlier in overloads.functions:
        if _same_parameters(earlier.parameters, function.parameters):
            _check_agreement(context, earlier, function, is_definition)
            if is_definition and earlier.body is None:
                earlier.parameters, earlier.token = function.parameters, function.token
            return earlier if earlier.body is None and same_type(earlier.result, function.result) else function
    if len(overloads.functions) == MAX_OVERLOADS:
        raise failure(f"a function has at most {MAX_OVERLOADS} overloads", function.token)
    overloads.functions.append(function)
    context.functions.append(function)
    return function


def _same_parameters(these: list[Variable], those: list[Variable]) -> bool:
    if len(these) != len(those):
        return False
    for index in range(len(these)):
        if these[index].type is ERROR or not same_type(these[index].type, those[index].type):
            return False
    return True


def _check_agreement(context: Context, earlier: Function, later: Function, is_definition: bool) -> None:
    problem = ""
    if is_definition and earlier.body is not None:
        problem = "is already defined"
    elif not same_type(earlier.result, later.result) or (context.es and earlier.precision != later.precision):
        problem = "was declared with another result type"
    elif any(
        _qualifiers(context, a) != _qualifiers(context, b)
        for a, b in zip(earlier.parameters, later.parameters, strict=True)
    ):
        problem = "was declared with other qualifiers on its parameters"
    elif context.version == 100 and not is_definition and earlier.body is None:
        problem = "is already declared"
    if problem:
        context.error(later.token, f"'{later.name}' {problem}").note("it is here", earlier.token)


def _qualifiers(context: Context, parameter: Variable) -> tuple[int, bool, int]:
    return parameter.mode, parameter.is_const, parameter.precision if context.es else 0
