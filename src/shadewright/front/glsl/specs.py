"""Types as declarations write them: names, arrays, structs, templates, and their default precisions."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import types
from shadewright.front.check.calls import report_unknown
from shadewright.front.check.conversions import integer_value, number_literal, to_base
from shadewright.front.check.expressions import as_type_spec, check, with_dimensions
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.qualifiers import Qualified, allow_only, check_layout, read_qualifiers
from shadewright.front.glsl.tables.type_names import TEMPLATES
from shadewright.front.glsl.tables.words import PRECISION, QUALIFIERS
from shadewright.front.glsl.type_names import spell
from shadewright.front.limits import MAX_OPERANDS
from shadewright.front.recipes import parse_recipe
from shadewright.front.symbols import Function, TypeName, Variable, parameter
from shadewright.front.syntax import RUNTIME, Declaration, Declarator, Expr, Name, TypeSpec
from shadewright.front.types import (
    ANY_PRECISION,
    ARRAY,
    ERROR,
    F32,
    HIGH,
    I32,
    IMAGE,
    MATRIX,
    OPAQUE,
    SCALAR,
    U32,
    VOID,
    Member,
    Type,
    innermost,
)
from shadewright.source.token import Token
from shadewright.spirv.spec import Capability, Op, StorageClass

_UNSTORABLE: Final = (
    Op.TypeCooperativeMatrixKHR,
    Op.TypeCooperativeMatrixNV,
    Op.TypeVectorIdEXT,
    Op.TypeTensorLayoutNV,
    Op.TypeTensorViewNV,
)
_LOW_BY_DEFAULT: Final = ("sampler2D", "samplerCube")
_WIDTH_BASES: Final = {
    "float": {16: types.F16, 32: types.F32, 64: types.F64},
    "int": {8: types.I8, 16: types.I16, 32: types.I32},
    "uint": {8: types.U8, 16: types.U16, 32: types.U32},
}


def resolve_type(context: Context, spec: TypeSpec) -> Type:
    token = spec.token
    type: Type | None
    if spec.members is not None:
        type = _define_struct(context, spec, spec.members)
    elif spec.arguments:
        type = _template(context, token, token.text, spec.arguments, False)
    elif spec.definition is not None:
        from shadewright.front.glsl.spirv_intrinsics import spirv_type

        type = spirv_type(context, spec.definition)
    else:
        type = context.type_named(token)
    if type is None:
        symbol = context.symbols.get(token.text)
        if symbol is None:
            report_unknown(context, token, "type")
            context.symbols[token.text] = TypeName(token.text, token, ERROR)  # one error for each name
        elif symbol.type is not ERROR:
            context.error(token, f"'{token.text}' is not a type here")
        return ERROR
    if spec.dimensions:
        context.features.require(token, "an array type in this place", "120 es300")
        return dimensioned(context, type, spec.dimensions)
    return type


def dimensioned(context: Context, type: Type, dimensions: list[Expr]) -> Type:
    if len(dimensions) > 1 or type.kind == ARRAY:
        context.features.require(dimensions[0].token, "an array of arrays", "430 es310 ARB_arrays_of_arrays")
    return with_dimensions(context, type, dimensions)


def declared_type(context: Context, type: Type, declarator: Declarator) -> Type:
    if type is VOID:
        return context.wrong(declarator.token, f"'{declarator.token.text}' cannot be void").type
    if declarator.dimensions:
        return dimensioned(context, type, declarator.dimensions)
    # An unsized array learns its size from its own uses, so it cannot share its type.
    return types.array_of(type.element, 0) if type.kind == ARRAY and not type.length else type


def require_sized(context: Context, token: Token, type: Type) -> None:
    while type.kind == ARRAY:
        if not type.length:
            context.error(token, "this array needs a size")
            return
        type = type.element


def require_storable(context: Context, token: Token, type: Type) -> None:
    """For memory that others see. A cooperative value is spread over invocations as the driver pleases."""
    if context.features.enabled:
        for part in types.types_within(type):
            if part.op in _UNSTORABLE and not part.name.startswith("vector<"):
                context.error(token, f"{spell(part)} can only be in a local or global variable")


def _define_struct(context: Context, spec: TypeSpec, declarations: list[Declaration]) -> Type:
    members: list[Member] = []
    for declaration in declarations:
        qualified = read_qualifiers(context, declaration.qualifiers)
        allow_only(context, qualified, [], "a struct's member")
        check_layout(context, qualified, "", "member")
        assert declaration.spec is not None
        if declaration.spec.members is not None and (context.es or context.version > 110):
            context.error(declaration.token, "a struct cannot be defined inside another; define it first")
        for member in members_of(context, declaration, qualified):
            assert member.token is not None
            require_sized(context, member.token, member.type)
            members.append(member)
    is_named = spec.token.text != "struct"
    type = types.struct_of(spec.token.text if is_named else "", members, spec.token)
    if not check_members(context, spec.token, type):
        type = ERROR
    if is_named:
        context.check_new_name(spec.token)
        context.declare(TypeName(spec.token.text, spec.token, type))
    return type


def members_of(context: Context, declaration: Declaration, qualified: Qualified) -> list[Member]:
    assert declaration.spec is not None
    type = resolve_type(context, declaration.spec)
    if not declaration.declarators:
        context.error(declaration.token, "a member needs a name")
    members: list[Member] = []
    for declarator in declaration.declarators:
        context.check_new_name(declarator.token)
        if declarator.initializer is not None:
            context.error(declarator.token, "a member cannot have an initializer")
        member = Member(declarator.token.text, declared_type(context, type, declarator), declarator.token)
        member.precision = precision_of(context, declaration.spec.token, type, qualified.precision)
        member.access = qualified.access
        members.append(member)
    return members


def check_members(context: Context, token: Token, type: Type) -> bool:
    """Whether the struct or block can be used."""
    names: set[str] = set()
    for member in type.members:
        if member.name in names:
            context.error(member.token, f"there is already a member '{member.name}'")
        names.add(member.name)
    if not type.members:
        context.error(token, "a struct or block needs at least one member")
        return False
    return context.check_struct_size(token, type) and all(innermost(m.type) is not ERROR for m in type.members)


def tensor_factory(context: Context, token: Token, arguments: list[Expr]) -> Function:
    """createTensorLayoutNV and createTensorViewNV take the arguments of the type that they make."""
    type = _template(context, token, "t" + token.text.removeprefix("createT"), arguments, True)
    function = Function(token.text, None, type, [parameter("", argument.type) for argument in arguments])
    function.recipe = parse_recipe(f"C{token.text[1:]}()", [])
    return function


def _template(context: Context, token: Token, name: str, arguments: list[Expr], are_checked: bool) -> Type:
    requirement, kind, op, first, least, defaults = TEMPLATES[name]
    if not context.features.require(token, f"'{name}'", requirement):
        return ERROR
    if not least <= len(arguments) <= least + len(defaults):
        return context.wrong(token, f"'{name}' takes {least} arguments between < and >").type
    constants = [argument if are_checked else check(context, argument) for argument in arguments[first == "type" :]]
    for constant in constants:
        if constant.type is ERROR:
            return ERROR
        if constant.traits & RUNTIME or constant.type.kind != SCALAR or types.is_float(constant.type.base):
            return context.wrong(constant.token, f"the arguments of '{name}' must be constant integers").type
    element = VOID
    if first == "type":
        element_spec = as_type_spec(arguments[0])
        element = resolve_type(context, element_spec) if element_spec is not None else VOID
    elif first != "number":
        base = _WIDTH_BASES[first].get(integer_value(constants.pop(0)) or 0)
        element = types.numeric(base) if base is not None else VOID
    if first != "number" and element.kind != SCALAR:
        return ERROR if element is ERROR else context.wrong(token, f"'{name}' cannot hold this kind of element").type
    size = integer_value(constants[0])
    if op == Op.TypeVectorIdEXT and size is not None and not 0 < size <= MAX_OPERANDS:
        return context.wrong(token, f"a vector cannot have {size} components").type
    if name == "vector":
        if size is None or not 1 < size <= 4:
            context.program.capabilities.append(Capability.LongVectorEXT)
        if size is not None and size > 1:
            return types.numeric(element.base, size)
    elif kind == types.COOPERATIVE:
        context.program.vulkan_memory_model = context.program.has_storage_buffer_class = True
        if name == "coopvecNV":
            context.program.capabilities.append(Capability.CooperativeVectorNV)
    if first == "number":
        wanted = 2 + (size or 0) if op == Op.TypeTensorViewNV else 2
        constants += [number_literal(token, types.UINT, n) for n in defaults[len(constants) - 1 : wanted - 1]]
    for index, constant in enumerate(constants):
        if constant.value is not None:
            constants[index] = to_base(context, constant, types.B1 if op == Op.TypeTensorViewNV and index == 1 else U32)
    shown = [spell(element)] * (kind == types.OPAQUE) + [_shown(constant) for constant in constants]
    operands: list[Type | Expr | int] = [element] if first != "number" else []
    operands += constants
    return types.declared_by(
        kind,
        f"{name if first in ('type', 'number') else name[1:]}<{', '.join(shown)}>",
        op,
        operands,
        element.base if kind == types.COOPERATIVE else types.NO_BASE,
    )


def _shown(constant: Expr) -> str:
    if constant.value is not None:
        return str(constant.value[0])
    return constant.token.text if isinstance(constant, Name) else constant.fingerprint()


def _precision_key(type: Type) -> str:
    """The name under which a type's default precision is kept in scope; empty if it has no precision."""
    if type.kind <= MATRIX:
        return " float" if type.base == F32 else " int" if type.base == I32 or type.base == U32 else ""
    return f" {spell(type)}" if type.kind == IMAGE or (type.kind == OPAQUE and type.op <= Op.TypeSampler) else ""


def precision_of(context: Context, token: Token, type: Type, stated: int) -> int:
    if not stated and not context.has_default_precisions:
        return ANY_PRECISION
    key = _precision_key(innermost(type))
    if not key:
        if stated and (type.kind > MATRIX or type.base in (types.B1, types.F64)) and innermost(type) is not ERROR:
            context.error(token, f"{spell(type)} cannot have a precision qualifier")
        return ANY_PRECISION
    if not stated:
        default = context.symbols.get(key)
        stated = default.precision if isinstance(default, Variable) else _predeclared(context, token, key[1:])
    return stated if context.honours_precision else ANY_PRECISION


def _predeclared(context: Context, token: Token, name: str) -> int:
    is_fragment = context.stage == "frag"
    if (
        not context.es
        or not context.source.has_version
        or name in ("atomic_uint", "sampler")
        or context.features.trusting
    ):
        return HIGH
    if name == "int" or (name == "float" and not is_fragment):
        return types.MEDIUM if is_fragment else HIGH
    if name in _LOW_BY_DEFAULT:
        return types.LOW
    context.error(token, f"{name} has no default precision here; write 'precision mediump {name};' first")
    context.symbols[f" {name}"] = _default(f" {name}", token, HIGH)  # one error for each type
    return HIGH


def _default(key: str, token: Token, precision: int) -> Variable:
    default = Variable(key, token, ERROR, StorageClass.Private)
    default.precision = precision
    return default


def declare_precision(context: Context, declaration: Declaration) -> None:
    qualified = read_qualifiers(context, declaration.qualifiers)
    assert declaration.spec is not None
    type = resolve_type(context, declaration.spec)
    key = _precision_key(type)
    if len(declaration.qualifiers) != 1 or QUALIFIERS[declaration.qualifiers[0].token.text][0] != PRECISION:
        context.error(declaration.token, "expected lowp, mediump or highp after 'precision'")
    elif not key or (type.kind <= MATRIX and type is not types.INT and type is not types.FLOAT):
        if type is not ERROR:
            context.error(declaration.spec.token, "only float, int, samplers and images have a default precision")
    else:
        context.has_default_precisions = True
        previous = context.symbols.get(key)
        if isinstance(previous, Variable) and previous.level == context.level:
            previous.precision = qualified.precision
        else:
            context.declare(_default(key, declaration.token, qualified.precision))
