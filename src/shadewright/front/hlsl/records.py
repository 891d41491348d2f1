"""Structs, classes, enumerations, typedefs and namespaces."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.check.checker import GLOBAL_LEVEL
from shadewright.front.check.expressions import constant_integer
from shadewright.front.hlsl.attributes import inline_decorations, number_of, read_qualifiers, semantic_of
from shadewright.front.hlsl.constants import is_open, with_sizes
from shadewright.front.hlsl.context import Context, DataField, Qualified, Scope
from shadewright.front.hlsl.flatten import count_of, parts_in
from shadewright.front.hlsl.lookup import TEMPLATE_MARK, FieldName, builtin_spelling, find, find_in
from shadewright.front.hlsl.numerics import ENUMERATION, precision_of, spell, twin
from shadewright.front.hlsl.objects import new_member
from shadewright.front.hlsl.specs import orientation_of, require_complete, resolve_type, scope_of
from shadewright.front.hlsl.syntax import Enumeration, Group, Typedef, Using
from shadewright.front.hlsl.variables import check_new_name, declare_variables, formatted
from shadewright.front.symbols import Overloads, TypeName, Variable
from shadewright.front.syntax import Declaration, Declarator, Name, Qualifier, TypeSpec
from shadewright.front.types import (
    ERROR,
    INT,
    PRECISE,
    SCALAR,
    STRUCT,
    U32,
    VOID,
    WIDTHS,
    Member,
    Type,
    innermost,
    is_integer,
    numeric,
    same_type,
    set_members,
)
from shadewright.source.diagnostics import CompileError, failure
from shadewright.source.token import Token
from shadewright.spirv.evaluate import wrap
from shadewright.spirv.spec import StorageClass

_MOST_IMPORTS: Final = 256


def new_struct(context: Context, group: Group, name: str, parent: Scope) -> Scope:
    scope = Scope(group.token.text, group.token, parent)
    scope.type = Type(STRUCT, name)
    scope.type.token = group.token
    scope.is_instance = parent.is_instance
    context.scopes[scope.type] = scope
    return scope


def _surroundings(context: Context, token: Token) -> Scope:
    """The scope around a type that is defined here. Inside a function it has the types and constants so far."""
    if context.level == GLOBAL_LEVEL:
        return context.scope
    context.grow(token, len(context.symbols))
    scope = Scope("", None, context.scope)
    for name, symbol in context.symbols.items():
        if not isinstance(symbol, Variable) or symbol.value is not None:
            scope.symbols[name] = symbol
    return scope


def define_struct(context: Context, group: Group) -> Type:
    name = group.token.text
    is_named = name != group.keyword
    earlier = find(context, name) if group.members is None else context.scope.symbols.get(name)
    if group.members is None and isinstance(earlier, (TypeName, Scope)):
        return earlier.type
    if isinstance(earlier, Scope) and earlier.type.kind == STRUCT and not earlier.is_complete:
        scope = earlier
    else:
        surroundings = _surroundings(context, group.token)
        scope = new_struct(context, group, name if is_named else "anon", surroundings)
        if is_named:
            check_new_name(context, group.token)
            context.introduce(scope)
            surroundings.symbols[name] = scope
    fill_struct(context, group, scope)
    return scope.type


def fill_struct(context: Context, group: Group, scope: Scope) -> None:
    if group.members is None:
        return
    read_qualifiers(context, group.qualifiers, "type")
    frame = context.enter(scope)
    members: list[Member] = []
    scope.is_interface = group.keyword == "interface"
    for spec in group.bases:
        _inherit(context, scope, spec, members)
    for statement in group.members:
        if isinstance(statement, Declaration) and statement.spec is not None:
            _declare_members(context, scope, statement, statement.spec, members)
        else:
            context.check_declaration(statement)
    set_members(scope.type, members)
    _measure(context, group.token, scope)
    scope.is_complete = True
    context.leave(frame)


def _measure(context: Context, token: Token, scope: Scope) -> None:
    if not context.check_struct_size(token, scope.type):
        raise CompileError(context.diagnostics.items)  # any walk over it might take for ever
    scope.values = sum([bool(field.first_bit) - (not field.token.text) for field in scope.fields.values()])
    for member in scope.type.members:
        scope.values += count_of(context, member.type)
        scope.parts += parts_in(context, member.type)


def _inherit(context: Context, scope: Scope, spec: TypeSpec, members: list[Member]) -> None:
    type = require_complete(context, spec.token, resolve_type(context, spec))
    base = context.scopes.get(type)
    if base is None or type.kind != STRUCT or type in context.objects:
        if type is not ERROR:
            context.error(spec.token, f"a struct cannot inherit from {spell(type)}")
    elif base.is_interface:
        scope.implements = True
    elif scope.base is not None:
        context.error(spec.token, "a struct can inherit from only one other, and from any number of interfaces")
    else:
        scope.base = base
        scope.implements |= base.implements
        members.append(Member(type.name, type, spec.token))


def _declare_members(
    context: Context, scope: Scope, declaration: Declaration, spec: TypeSpec, members: list[Member]
) -> None:
    if any(qualifier.token.text == "static" for qualifier in declaration.qualifiers):
        declare_variables(context, declaration, spec)
        return
    qualified = read_qualifiers(context, declaration.qualifiers, "field")
    written = resolve_type(context, spec)
    for declarator in declaration.declarators:
        token = declarator.token
        check_new_name(context, token)
        type = with_sizes(context, require_complete(context, token, written), declarator.dimensions)
        if is_open(type):
            type = context.wrong(token, f"the member '{token.text}' needs a size").type
        if declarator.initializer is not None:
            context.error(token, "only a static member can have an initializer")
        type = formatted(context, token, type, qualified) if qualified.attributes else type
        field = DataField(token, type, len(members), qualified, semantic_of(declarator.annotations))
        if declarator.annotations:
            _place_bits(context, scope, field, declarator)
        if not field.first_bit:
            members.append(_stored(context, field, qualified, spec))
        if token.text:
            context.introduce(FieldName(field, scope))
        elif not field.bits:
            field.type = numeric(U32)  # its width is wrong, which has been reported
        scope.fields[token.text if token.text not in scope.fields else f"{token.text} {len(scope.fields)}"] = field


def _stored(context: Context, field: DataField, qualified: Qualified, spec: TypeSpec) -> Member:
    type = numeric(field.type.base) if field.bits else field.type
    orientation = (
        (orientation_of(context, qualified, spec) or spec.default_orientation) if innermost(type).rows > 1 else ""
    )
    member = new_member(context, field.token.text, type, field.token, orientation)
    member.precision = precision_of(type)
    member.offset = number_of(qualified, "vk::offset")
    context.has_offsets |= member.offset >= 0
    member.access = PRECISE if "precise" in qualified.words else 0
    member.decorations = list(inline_decorations(qualified))
    return member


def _width_of(context: Context, annotation: Qualifier) -> int | None:
    """The parser takes a width that is a name for a semantic."""
    if annotation.value is not None:
        return constant_integer(context, annotation.value, "a bit-field's width")
    symbol = find(context, annotation.token.text) if context.is_modern else None
    if isinstance(symbol, Variable) and symbol.value is not None and is_integer(symbol.type.base):
        return constant_integer(context, Name(annotation.token), "a bit-field's width")
    return None


def _place_bits(context: Context, scope: Scope, field: DataField, declarator: Declarator) -> None:
    type = field.type
    if type.kind != SCALAR and declarator.annotations[0].value is None:
        return
    bits = _width_of(context, declarator.annotations[0])
    if bits is None or type is ERROR:
        return
    if not context.is_modern:
        context.error(field.token, "bit-fields need HLSL 2021")
    elif type.kind != SCALAR or not is_integer(type.base):
        context.error(field.token, f"a bit-field must be an integer, not {spell(type)}")
    elif not 1 <= bits <= WIDTHS[type.base]:
        context.error(field.token, f"a bit-field of {spell(type)} has from 1 to {WIDTHS[type.base]} bits")
    else:
        field.bits = bits
        last = next(reversed(scope.fields.values()), None)
        if last is not None and last.bits and last.type.base == type.base:
            if last.first_bit + last.bits + bits <= WIDTHS[type.base]:
                field.index, field.first_bit = last.index, last.first_bit + last.bits


def define_enumeration(context: Context, enumeration: Enumeration) -> Type:
    token = enumeration.token
    underlying = resolve_type(context, enumeration.underlying) if enumeration.underlying is not None else INT
    if underlying.kind != SCALAR or not is_integer(underlying.base):
        context.error(token, f"an enumeration is stored as an integer, not as {spell(underlying)}")
        underlying = INT
    scope = Scope(token.text, token, _surroundings(context, token))
    type = scope.type = twin(numeric(underlying.base), ENUMERATION, token.text)
    scope.is_complete = True
    context.scopes[type] = scope
    if token.text != "enum":
        context.introduce(scope)
    frame = context.enter(scope)
    constants: list[Variable] = []
    number = 0
    for declarator in enumeration.values:
        if declarator.initializer is not None:
            number = constant_integer(context, declarator.initializer, "an enumerator") or 0
        constant = declarator.variable = Variable(declarator.token.text, declarator.token, type, StorageClass.Private)
        constant.is_const = True
        constant.value = [wrap(number, type.shape)]
        context.introduce(constant)
        constants.append(constant)
        number += 1
    context.leave(frame)
    for constant in EMPTY if enumeration.is_scoped else constants:
        context.introduce(constant)
    return type


def declare_typedef(context: Context, typedef: Typedef) -> None:
    declaration = typedef.declaration
    spec = declaration.spec
    assert spec is not None
    qualified = read_qualifiers(context, declaration.qualifiers + spec.qualifiers, "type")
    written = resolve_type(context, spec)
    orientation = orientation_of(context, qualified, spec)
    for declarator in declaration.declarators:
        token = declarator.token
        symbol = TypeName(token.text, token, with_sizes(context, written, declarator.dimensions))
        if written.kind == STRUCT and written.name == "anon":
            written.name = token.text
        earlier = context.scope.symbols.get(token.text)
        if not isinstance(earlier, (TypeName, Scope)) or not same_type(earlier.type, symbol.type):
            check_new_name(context, token)
            context.introduce(symbol)
        if orientation:
            context.orientations[symbol] = orientation


def declare_namespace(context: Context, group: Group) -> None:
    outer = context.scope
    scope = outer.symbols.get(group.token.text)
    if not isinstance(scope, Scope) or scope.type is not VOID:
        scope = Scope(group.token.text, group.token, outer)
        context.introduce(scope)
        if group.token.text == group.keyword:
            _import(context, group.token, outer, scope)
    context.scope = scope
    for statement in group.members or EMPTY:
        context.check_outer(statement)
    context.scope = outer


def _import(context: Context, token: Token, scope: Scope, namespace: Scope) -> None:
    if namespace not in scope.imports:
        scope.imports = [*scope.imports, namespace]
        context.imported.add(namespace)
    if len(context.imported) > _MOST_IMPORTS:
        raise failure(f"'using' can open at most {_MOST_IMPORTS} namespaces", token)


def declare_using(context: Context, using: Using) -> None:
    path = using.path
    if context.level > GLOBAL_LEVEL and context.scope is context.routine.scope:  # it must not outlast the function
        context.scope = Scope("", None, context.scope)
    own = context.scope
    if using.is_namespace:
        scope = scope_of(context, path) if builtin_spelling(path) != "vk" or find(context, "vk") else None
        if scope is not None:
            _import(context, path.token, own, scope)
        return
    scope = scope_of(context, path.scope) if path.scope is not None else None
    name = path.token.text
    found = [find_in(scope, key) for key in (name, name + TEMPLATE_MARK)] if scope is not None else []
    if not any(found) and (scope is not None or path.scope is None):
        context.error(path.token, f"'using' needs a member of a namespace, and finds none named '{name}'")
    for key, symbol in zip((name, name + TEMPLATE_MARK), found, strict=False):
        if isinstance(symbol, Overloads):
            merged = own.symbols.setdefault(key, Overloads(name, path.token))
            if isinstance(merged, Overloads):
                merged.functions += [function for function in symbol.functions if function not in merged.functions]
        elif symbol is not None:
            own.symbols[key] = symbol
