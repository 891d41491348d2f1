"""What a name or path stands for, and the types that declarations spell."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.front import tokens as T
from shadewright.front.check.calls import report_unknown
from shadewright.front.check.expressions import as_type_spec, check
from shadewright.front.hlsl.constants import is_open, make_constant, with_sizes
from shadewright.front.hlsl.context import Context, Qualified, Scope, Template
from shadewright.front.hlsl.conversions import convert, field_of
from shadewright.front.hlsl.lookup import FieldName, builtin_spelling, find, find_in
from shadewright.front.hlsl.nodes import name_of, unsigned
from shadewright.front.hlsl.numerics import numeric_named
from shadewright.front.hlsl.objects import object_type
from shadewright.front.hlsl.tables import words
from shadewright.front.symbols import Overloads, Symbol, TypeName, Variable
from shadewright.front.syntax import Expr, Index, Literal, Missing, Name, TypeSpec
from shadewright.front.types import ARRAY, BOOL, ERROR, UINT, VOID, WIDTHS, Type, innermost
from shadewright.source.token import Token
from shadewright.spirv.spec import StorageClass


def named_type(context: Context, token: Token, name: str) -> Type | None:
    """A built-in type with no arguments."""
    type = context.builtin_types.get(name)
    if type is None:
        type = numeric_named(name, context.settings.has_16bit_types)
        if type is None:
            type = VOID if name == "void" else UINT if name in words.INTEGER_TYPEDEFS else None
            type = type or object_type(context, token, name, EMPTY, "")
        elif WIDTHS[type.base] == 16 and not context.settings.has_16bit_types and context.operands is None:
            context.error(token, f"'{name}' needs 16-bit types; turn them on with -enable-16bit-types")
        if type is not None:
            context.builtin_types[name] = type
    return type


def scope_of(context: Context, spec: TypeSpec) -> Scope | None:
    """Of what stands before `::`. Reports what is wrong."""
    if spec.token.kind == T.COLON_COLON:
        return context.file_scope
    symbol = meaning(context, spec)
    scope = symbol if isinstance(symbol, Scope) else None
    if isinstance(symbol, TypeName):
        scope = context.scopes.get(symbol.type)
    if symbol is None:
        report_unknown(context, spec.token, "namespace or type")
    elif scope is None and symbol.type is not ERROR:
        context.error(spec.token, f"'{spec.token.text}' is not a namespace, struct or enumeration")
    return scope


def meaning(context: Context, spec: TypeSpec) -> Symbol | None:
    """None if the last name is unknown, which is not reported. After any other error, a symbol of the type ERROR."""
    token = spec.token
    spelling = builtin_spelling(spec)
    symbol: Symbol | None = None
    if spec.scope is None:
        symbol = find(context, token.text)
    elif not spelling.startswith("vk::") or find(context, "vk") is not None:
        scope = scope_of(context, spec.scope)
        if scope is None:
            return TypeName(token.text, token, ERROR)
        symbol = find_in(scope, token.text)
    if symbol is None:
        type = named_type(context, token, spelling) if spec.arguments is EMPTY else _built(context, spec, spelling)
        return TypeName(token.text, None, type) if type is not None else None
    if isinstance(symbol, Scope) and spec.arguments is not EMPTY and symbol.template is not None:
        symbol = symbol.template
    if isinstance(symbol, Template):
        from shadewright.front.hlsl.templates import instantiate

        return instantiate(context, token, symbol, template_arguments(context, spec.arguments))
    return symbol


def _built(context: Context, spec: TypeSpec, name: str) -> Type | None:
    if name.removeprefix("vk::") not in words.TEMPLATES:
        return None
    first = spec.arguments[0] if spec.arguments else None
    orientation = orientation_of(context, None, as_type_spec(first) if isinstance(first, (Name, TypeSpec)) else None)
    arguments = template_arguments(context, spec.arguments)
    if any(argument is ERROR for argument in arguments):
        return ERROR
    return object_type(context, spec.token, name, arguments, orientation or spec.default_orientation)


def template_arguments(context: Context, arguments: list[Expr]) -> list[Type | Expr]:
    """Each is a type or a constant; ERROR stands for any that is wrong."""
    found: list[Type | Expr] = []
    for argument in arguments:
        made = type_or_value(context, argument)
        if isinstance(made, Expr) and made.value is None:
            if made.type is not ERROR:
                context.error(made.token, "a template's argument must be a type or a constant")
            made = ERROR
        elif isinstance(made, Type) and is_open(made):
            made = context.wrong(argument.token, "an array needs a size to be a template's argument").type
        found.append(made)
    return found


def type_or_value(context: Context, expr: Expr) -> Type | Expr:
    root = expr
    while isinstance(root, Index):
        root = root.operand
    if isinstance(root, TypeSpec) and (root.body is not None or root.dimensions):
        return resolve_type(context, root)
    if isinstance(root, (Name, TypeSpec)):
        symbol = meaning(context, root if isinstance(root, TypeSpec) else TypeSpec(root.token))
        if isinstance(symbol, (TypeName, Scope)):
            spec = as_type_spec(expr)
            return with_sizes(context, symbol.type, spec.dimensions if spec is not None else EMPTY)
        if symbol is not None and root is expr:
            return value_of(context, root.token, symbol)
    return check(context, expr)


def resolve_type(context: Context, spec: TypeSpec) -> Type:
    token = spec.token
    type: Type | None = None
    if spec.body is not None:
        type = context.define_type(spec.body)
    elif spec.scope is None and spec.arguments is EMPTY and find(context, token.text) is None:
        type = named_type(context, token, token.text)
    else:
        symbol = meaning(context, spec)
        if isinstance(symbol, TypeName) or (isinstance(symbol, Scope) and symbol.type is not VOID):
            type = symbol.type
        elif symbol is not None:
            type = named_type(context, token, token.text)  # `vector`, `sampler` and others are also common names
            type = type or context.wrong(token, f"'{token.text}' is not a type").type
    if type is None and spec.scope is None and token.text.lower() in words.CASELESS_TYPES:
        type = named_type(context, token, words.CASELESS_TYPES[token.text.lower()])
    if type is None:
        if token.kind == T.NAME:
            report_unknown(context, token, "type")
        return ERROR
    return with_sizes(context, type, spec.dimensions) if spec.dimensions else type


def require_complete(context: Context, token: Token, type: Type) -> Type:
    if type is VOID:
        return context.wrong(token, f"'{token.text}' cannot be void").type
    scope = context.scopes.get(innermost(type))
    if scope is not None and not scope.is_complete:
        return context.wrong(token, f"'{scope.type.name}' is not defined yet, so '{token.text}' cannot be one").type
    return type


def note_global(context: Context, token: Token, variable: Variable) -> None:
    """At each mention of a variable that is no local."""
    if variable.storage == StorageClass.ShaderRecordBufferKHR:
        context.need("@rgen,rint,rahit,rchit,rmiss,rcall", token)
    if variable.block is not None:
        if context.is_direct3d9:
            context.routine.globals_read.append(variable)
        if context.wants_constant and variable in context.const_uniforms:
            make_constant(context, token, variable)
    elif variable.storage == StorageClass.Workgroup:
        context.need("@comp,task,mesh", token)
        context.routine.globals_read.append(variable)
    elif variable.storage == StorageClass.TaskPayloadWorkgroupEXT:
        context.routine.globals_read.append(variable)
    elif variable.type.has_handle and variable.type.kind == ARRAY:
        context.whole_arrays += 1


def orientation_of(context: Context, qualified: Qualified | None, spec: TypeSpec | None) -> str:
    """How a declaration or its typedef says that matrices lie; or nothing."""
    said = list(qualified.words) if qualified is not None else []
    if spec is not None:
        said += [qualifier.token.text for qualifier in spec.qualifiers]
        symbol = find(context, spec.token.text) if context.orientations else None
        said += [context.orientations.get(symbol, "")] if symbol is not None else []
    return ([word for word in said if word.endswith("_major")] + [""])[0]


def value_of(context: Context, token: Token, symbol: Symbol) -> Expr:
    if isinstance(symbol, Variable):
        note_global(context, token, symbol)
        return name_of(token, symbol)
    if isinstance(symbol, FieldName):
        this = context.routine.this
        if this is not None and (
            this.type is symbol.owner.type or context.conversion_cost(this.type, symbol.owner.type) > 0
        ):
            return field_of(context, convert(context, name_of(token, this), symbol.owner.type), symbol.field)
        return context.wrong(token, f"'{token.text}' is a member, and there is no object here to take it from")
    if symbol.type is ERROR:
        return Missing(token)
    what = "a function" if isinstance(symbol, Overloads) else "a template" if isinstance(symbol, Template) else "a type"
    return context.wrong(token, f"'{token.text}' is {what}, not a value")


def builtin_value(context: Context, token: Token, name: str) -> Expr | None:
    if name in words.CONSTANTS:
        return unsigned(token, words.CONSTANTS[name])
    if context.is_direct3d9 and name.lower() in ("true", "false"):
        return Literal(token, BOOL, [int(name.lower() == "true")])
    if name == "this" and context.routine.this is not None:
        return name_of(token, context.routine.this)
    if name == "ResourceDescriptorHeap" or name == "SamplerDescriptorHeap":
        from shadewright.front.hlsl.heaps import heap

        return heap(context, token)
    return None


def path_value(context: Context, spec: TypeSpec) -> Expr:
    symbol = meaning(context, spec)
    if symbol is not None:
        return value_of(context, spec.token, symbol)
    value = builtin_value(context, spec.token, builtin_spelling(spec))
    if value is None:
        report_unknown(context, spec.token, "name")
    return value or Missing(spec.token)
