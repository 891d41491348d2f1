"""Declarations of variables. What the host sees of one is left to uniforms.py."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import tokens as T
from shadewright.front.check.access import root_variable
from shadewright.front.check.checker import GLOBAL_LEVEL
from shadewright.front.check.conversions import coerce
from shadewright.front.check.expressions import check, check_initializer
from shadewright.front.check.specialization import default_value
from shadewright.front.hlsl.attributes import inline_decorations, number_of, read_qualifiers
from shadewright.front.hlsl.constants import is_open, with_sizes
from shadewright.front.hlsl.context import Context, Qualified
from shadewright.front.hlsl.nodes import Steps, assignment, has_zero, name_of, zero_of
from shadewright.front.hlsl.numerics import precision_of, settled_type, spell
from shadewright.front.hlsl.objects import (
    image_like,
    is_effect_object,
)
from shadewright.front.hlsl.specs import orientation_of, require_complete, resolve_type, scope_of
from shadewright.front.hlsl.syntax import Group
from shadewright.front.hlsl.tables import words
from shadewright.front.hlsl.tables.attributes import IMAGE_FORMATS
from shadewright.front.hlsl.uniforms import (
    add_uniform,
    close_buffer,
    declare_resource,
    declare_unbound,
    is_unbound,
    make_coherent,
    open_buffer,
)
from shadewright.front.symbols import Function, Variable
from shadewright.front.syntax import (
    DIVERGENT,
    RUNTIME,
    SPECIALIZED,
    Braces,
    Call,
    Conditional,
    Declaration,
    Declarator,
    Evaluate,
    Expr,
    Literal,
    Name,
    Stmt,
    TypeSpec,
)
from shadewright.front.types import (
    BOOL,
    ERROR,
    F32,
    IMAGE,
    MATRIX,
    NON_UNIFORM,
    PRECISE,
    SCALAR,
    TEXT,
    VOID,
    Type,
    image_of,
    innermost,
    integer_base,
)
from shadewright.source.token import Token
from shadewright.spirv.spec import Decoration, Op, StorageClass

_RESERVED: Final[set[str]] = words.RESERVED
_RESOURCE_ATTRIBUTES: Final = ("vk::binding", "vk::counter_binding", "vk::input_attachment_index", "vk::push_constant")


def check_new_name(context: Context, token: Token) -> None:
    if token.text in _RESERVED:
        context.error(token, f"'{token.text}' is a keyword, so it cannot be a name")


def holds_resources(type: Type) -> bool:
    """In a way that SPIR-V allows only for globals."""
    return type.has_handle and type.op != Op.TypeRayQueryKHR


def formatted(context: Context, token: Token, type: Type, qualified: Qualified) -> Type:
    attribute = qualified.attributes.get("vk::image_format")
    if attribute is None or type is ERROR:
        return type
    if innermost(type).kind != IMAGE:
        return context.wrong(token, f"'vk::image_format' is for textures and texel buffers, not {spell(type)}").type
    name, texel = attribute.texts[0], innermost(type).element
    width = 64 if name.startswith("r64") else 32
    if (
        texel.base != (integer_base(width, not name.endswith("ui")) if name.endswith("i") else F32)
        and name != "unknown"
    ):
        return context.wrong(token, f"a {spell(innermost(type))} cannot have the format {name}").type
    return image_like(context, type, image_of(innermost(type)).role, IMAGE_FORMATS[name])


def declare_variables(
    context: Context, declaration: Declaration, spec: TypeSpec, block: Variable | None = None
) -> None:
    """`block` is the cbuffer that holds them."""
    is_local = context.level > GLOBAL_LEVEL
    qualified = read_qualifiers(context, declaration.qualifiers, "local" if is_local else "global")
    is_auto = spec.token.text == "auto" and "auto" not in context.vocabulary.types
    written = ERROR if is_auto else resolve_type(context, spec)
    for declarator in declaration.declarators:
        token = declarator.token
        if token.kind != T.NAME:
            continue
        check_new_name(context, token)
        if not token.text:
            context.error(token, "only a bit-field can lack a name")
        type = written if written.kind <= MATRIX else require_complete(context, token, written)
        if declarator.dimensions:
            type = with_sizes(context, type, declarator.dimensions)
        if qualified.attributes:
            type = formatted(context, token, type, qualified)
        variable = declarator.variable = Variable(token.text, token, type, StorageClass.Function)
        if declarator.path is not None and declarator.path.scope is not None:
            _define_member(context, declarator, declarator.path.scope, type)
            continue
        if qualified.words or qualified.attributes:
            variable.is_const = "const" in qualified.words
            variable.access = PRECISE if "precise" in qualified.words else 0
            variable.decorations = inline_decorations(qualified)
        if is_auto:
            _deduce(context, variable, declarator.initializer)
        # Older compilers let an initializer see the outer variable that the new one hides.
        is_early = is_auto or (
            is_local and not context.is_modern and token.text in context.symbols and type.kind <= MATRIX
        )
        if is_early and not is_auto:
            _initialize(context, variable, declarator.initializer)
        context.introduce(variable)
        if is_effect_object(context, type):
            variable.storage = StorageClass.Private
            if spec.token.text == "string" and declarator.initializer is None:
                context.frown(token, "a string needs an initializer")
            continue
        if type.op == Op.TypeRayQueryKHR and declarator.initializer is not None:
            _alias_query(context, variable, declarator.initializer)
            continue
        if is_local or "static" in qualified.words:
            if not is_early:
                _initialize(context, variable, declarator.initializer)
            _declare_own(context, declaration, variable, qualified)
        else:
            _declare_external(context, variable, qualified, declarator, spec, block)
        variable.precision = precision_of(variable.type) if variable.type.variant else 0


def _alias_query(context: Context, variable: Variable, initializer: Expr) -> None:
    """A RayQuery cannot be copied, so a second name stands for the same one. `RayQuery<...>()` is a new one."""
    if not isinstance(initializer, Call) or initializer.arguments:
        source = check_initializer(context, initializer, variable.type)
        if isinstance(source, Name) and source.variable is not None and context.level > GLOBAL_LEVEL:
            context.symbols[variable.name] = source.variable
        elif source.type is not ERROR:
            context.error(source.token, "a RayQuery can be initialized only from another variable")


def _deduce(context: Context, variable: Variable, initializer: Expr | None) -> None:
    if initializer is None or isinstance(initializer, Braces):
        context.error(variable.token, "'auto' needs an initializer that has a type")
        return
    value = check(context, initializer)
    if value.type is VOID or value.type is TEXT:
        value = context.wrong(value.token, f"'auto' cannot stand for {spell(value.type)}")
    variable.type = settled_type(value.type)
    variable.initializer = coerce(context, value, variable.type, "to initialize it")


def _initialize(context: Context, variable: Variable, initializer: Expr | None) -> None:
    type = variable.type
    if initializer is not None:
        variable.used = False
        value = variable.initializer = check_initializer(context, initializer, type)
        variable.written = variable.used  # it reads itself, so it needs memory
        if type.kind > MATRIX and value.type is not ERROR and (type.kind == IMAGE or not type.length):
            variable.type = value.type  # with its length or format
    elif is_open(type):
        variable.type = context.wrong(variable.token or context.source.tokens[0], "this array needs a size").type


def _declare_own(context: Context, declaration: Declaration, variable: Variable, qualified: Qualified) -> None:
    """A variable that the host does not see."""
    value, type, token = variable.initializer, variable.type, declaration.token
    if value is not None and value.traits & DIVERGENT and type.kind <= MATRIX:
        variable.access |= NON_UNIFORM
    if type.has_handle:
        context.program.needs_legalizing |= holds_resources(type)
        source = root_variable(value) if value is not None and "globallycoherent" in qualified.words else None
        if source is not None and source in context.made_globals.values():  # a heap
            make_coherent(source)
    if variable.is_const and value is not None:
        variable.specialized = value.traits == SPECIALIZED and type.kind < MATRIX
        variable.value = default_value(value) or None if variable.specialized else value.value
    if "static" not in qualified.words:
        if variable.written and value is not None and not variable.specialized:
            variable.initializer = None
            _add_effect(declaration, assignment(name_of(token, variable), value))
        return
    variable.storage = StorageClass.Private
    if _has_inline_storage(context, variable, qualified) or _is_shared(context, variable, qualified):
        return
    for name in (*_RESOURCE_ATTRIBUTES, "vk::constant_id"):
        if name in qualified.attributes:
            context.error(qualified.attributes[name].token, f"'{name}' cannot stand on a static variable")
    if value is None:
        variable.initializer = None if not has_zero(type) else zero_of(token, type)
    elif value.traits & RUNTIME and context.level == GLOBAL_LEVEL:
        context.program.initialized.append(variable)
    elif value.traits & RUNTIME:
        variable.initializer = None
        _add_effect(declaration, _first_time(token, variable, value))


def _add_effect(declaration: Declaration, effect: Expr) -> None:
    declaration.effects = declaration.effects or []
    declaration.effects.append(effect)


def _first_time(token: Token, variable: Variable, value: Expr) -> Expr:
    """Initializes a static the first time that this runs."""
    if variable.type.has_handle:  # a flag would hide which resource it is
        return assignment(name_of(token, variable), value)
    done = Variable(f"init.done.{variable.name}", token, BOOL, StorageClass.Private)
    done.initializer = Literal(token, BOOL, [0])
    steps = Steps()
    steps.add(assignment(name_of(token, variable), value))
    first = steps.then(assignment(name_of(token, done), Literal(token, BOOL, [1])))
    choice = Conditional(token, name_of(token, done), Literal(token, BOOL, [1]), first)
    choice.type, choice.traits = BOOL, first.traits
    return choice


def initialize_on_entry(context: Context, functions: list[Function]) -> None:
    """An exported function may run with no entry point around it, so the first one of either kind sets the globals."""
    program, token = context.program, context.source.tokens[0]
    statements: list[Stmt] = []
    for variable in program.initialized:
        assert variable.initializer is not None
        statements.append(Evaluate(token, _first_time(token, variable, variable.initializer)))
    program.initialized = []
    for function in functions:
        assert function.body is not None
        context.grow(function.token, len(statements))
        function.body.statements = statements + function.body.statements
        function.calls = function.calls + context.startup.function.calls


def _define_member(context: Context, declarator: Declarator, owner: TypeSpec, type: Type) -> None:
    """`const int S::x = 1;`"""
    scope = scope_of(context, owner)
    variable = scope.symbols.get(declarator.token.text) if scope is not None else None
    if scope is not None and not (isinstance(variable, Variable) and variable.storage == StorageClass.Private):
        context.error(declarator.token, f"'{scope.name}' has no static member '{declarator.token.text}'")
    elif scope is not None and isinstance(variable, Variable) and declarator.initializer is not None:
        frame = context.enter(scope)
        value = variable.initializer = check_initializer(context, declarator.initializer, variable.type)
        context.leave(frame)
        variable.value = value.value if variable.is_const else None
        if value.traits & RUNTIME:
            context.program.initialized.append(variable)


def _is_shared(context: Context, variable: Variable, qualified: Qualified) -> bool:
    if "groupshared" not in qualified.words:
        return False
    variable.storage, variable.initializer, variable.value = StorageClass.Workgroup, None, None
    if variable.type.has_handle:
        context.error(variable.token, "groupshared memory cannot hold resources")
    elif is_open(variable.type):
        context.error(variable.token, f"'{variable.name}' needs a size")
    return True


def _has_inline_storage(context: Context, variable: Variable, qualified: Qualified) -> bool:
    if not any(name.startswith(("vk::ext_builtin", "vk::ext_storage")) for name in qualified.attributes):
        return False
    from shadewright.front.hlsl.inline_spirv import place_variable

    place_variable(context, variable, qualified)
    return True


def _declare_external(
    context: Context,
    variable: Variable,
    said: Qualified,
    declarator: Declarator,
    spec: TypeSpec,
    block: Variable | None,
) -> None:
    token, type = declarator.token, variable.type
    if "vk::constant_id" in said.attributes:
        _specialize(context, variable, declarator, number_of(said, "vk::constant_id"))
        return
    if declarator.initializer is not None and type is not ERROR:
        _initialize(context, variable, declarator.initializer)
        value, variable.initializer, type = variable.initializer, None, variable.type
        if variable.is_const and value is not None and value.value is not None:
            context.const_uniforms[variable] = value
        if context.options.stage or not context.is_direct3d9:  # in an effect, it is the parameter's default
            context.warn(token, f"the initializer of '{token.text}' is ignored; make it static to keep the value")
    if type is ERROR or _is_shared(context, variable, said) or _has_inline_storage(context, variable, said):
        return
    if is_unbound(said):
        declare_unbound(context, variable, token, said)
    elif type.has_handle:
        declare_resource(context, variable, said, declarator.annotations)
    else:
        for name in _RESOURCE_ATTRIBUTES:
            if name in said.attributes:
                context.error(token, f"'{token.text}' is a member of a constant buffer, so it cannot have '{name}'")
        orientation = orientation_of(context, said, spec) or spec.default_orientation
        add_uniform(context, variable, said, declarator.annotations, orientation, block)


def _specialize(context: Context, variable: Variable, declarator: Declarator, number: int) -> None:
    token = declarator.token
    _initialize(context, variable, declarator.initializer)
    value = variable.initializer
    if variable.type.kind != SCALAR:
        context.error(token, f"a specialisation constant must be a scalar, not {spell(variable.type)}")
    elif value is None or value.value is None:
        context.error(token, f"the specialisation constant '{token.text}' needs a constant as its default")
    elif number in context.constant_ids:
        context.error(token, f"another specialisation constant has the id {number}")
    else:
        context.constant_ids.add(number)
        variable.is_const = variable.specialized = True
        variable.value = value.value
        variable.storage = StorageClass.Private
        variable.decorate(Decoration.SpecId, [number])
        context.program.interface.append(variable)


def declare_buffer(context: Context, group: Group) -> None:
    """A cbuffer or tbuffer. Its members are globals, and what is not data only stands inside it."""
    said = read_qualifiers(context, group.qualifiers, "cbuffer")
    block = open_buffer(context, group, said)
    for statement in group.members or EMPTY:
        if isinstance(statement, Declaration) and statement.spec is not None:
            declare_variables(context, statement, statement.spec, block)
        else:
            context.check_outer(statement)
    close_buffer(context, group, said, block)
