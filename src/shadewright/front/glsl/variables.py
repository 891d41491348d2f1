"""Declarations of local and global variables."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import types
from shadewright.front.check.checker import GLOBAL_LEVEL
from shadewright.front.check.expressions import check_initializer, sized_like
from shadewright.front.check.specialization import default_value
from shadewright.front.glsl.builtin_variables import builtin_variable
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.interface import (
    add_stage_variable,
    capture_decorations,
    check_stage_qualifiers,
    check_stage_type,
    size_per_view,
)
from shadewright.front.glsl.modes import apply_modes
from shadewright.front.glsl.qualifiers import NO_QUALIFIERS, Qualified, allow_only, check_layout, read_qualifiers
from shadewright.front.glsl.specs import declared_type, precision_of, require_sized, require_storable, resolve_type
from shadewright.front.glsl.tables import words
from shadewright.front.glsl.tables.requirements import PACK_420
from shadewright.front.glsl.type_names import spell
from shadewright.front.glsl.uniforms import add_counter, add_uniform, view_heap, with_format
from shadewright.front.symbols import Decor, Variable, decor_value
from shadewright.front.syntax import RUNTIME, SPECIALIZED, Construct, Declaration, Declarator, Expr, TypeSpec
from shadewright.front.types import ARRAY, ERROR, PRECISE, SCALAR, Type, innermost, same_type
from shadewright.source.token import Token
from shadewright.spirv.spec import Decoration, Dim, Op, StorageClass

_MAX_DISTANCES: Final = 8
_ONLY_FOR_RESOURCES: Final = (Decoration.Restrict, Decoration.NonWritable, Decoration.NonReadable)
# How the layout qualifiers start that only one built-in variable takes.
_OWNERS: Final = {
    "depth_": "gl_FragDepth",
    "stencil_ref_": "gl_FragStencilRefARB",
    "origin_upper_left": "gl_FragCoord",
    "pixel_center_integer": "gl_FragCoord",
    "override_coverage": "gl_SampleMask",
}
_LOCAL_HANDLES: Final = (Op.TypeRayQueryKHR, Op.TypeHitObjectNV, Op.TypeHitObjectEXT)


def declare_variables(context: Context, declaration: Declaration, spec: TypeSpec) -> None:
    qualified = read_qualifiers(context, declaration.qualifiers)
    base = resolve_type(context, spec)
    precision = precision_of(context, spec.token, base, qualified.precision) if declaration.declarators else 0
    is_global = context.level == GLOBAL_LEVEL
    if qualified is not NO_QUALIFIERS and not is_global:
        allow_only(
            context,
            qualified,
            [words.CONST, words.MEMORY] if base.kind == types.REFERENCE else [words.CONST],
            "a local variable",
        )
        for token in qualified.layout_tokens.values():
            context.error(token, "a local variable cannot have a layout qualifier")
    if not declaration.declarators:
        if base.op == Op.TypeInt and "offset" in qualified.layout:
            context.counter_offsets[qualified.layout.get("binding", 0)] = qualified.layout["offset"]
        elif qualified.storage == "buffer" or spec.dimensions:
            context.error(declaration.token, "this declares nothing; is a name missing?")
        else:
            check_layout(context, qualified, qualified.storage, "variable")
    for declarator in declaration.declarators:
        token = declarator.token
        type = declared_type(context, base, declarator)
        if is_global and _redeclare(context, declarator, type, qualified):
            continue
        context.check_new_name(token)
        variable = declarator.variable = Variable(token.text, token, type, StorageClass.Function)
        variable.precision = precision
        variable.access = qualified.access
        variable.is_const = qualified.is_const
        if declarator.initializer is not None:
            _initialize(context, variable, check_initializer(context, declarator.initializer, type))
        elif qualified.is_const:
            context.error(token, f"the constant '{token.text}' needs a value")
            variable.type = ERROR
        if variable.type.kind >= ARRAY:
            if "perviewNV" in qualified.words and variable.type.kind == ARRAY:
                size_per_view(variable.type.element)
            _check_aggregate(context, token, variable.type, qualified)
        if is_global:
            _finish_global(context, token, variable, qualified)
        elif variable.is_const and variable.value is None and not variable.specialized:
            _check_varying_constant(context, variable)
        context.declare(variable)


def _initialize(context: Context, variable: Variable, initializer: Expr) -> None:
    if initializer.type is ERROR:
        if variable.is_const or variable.type.kind == ARRAY:
            variable.type = ERROR
        return
    variable.initializer = initializer
    if variable.type.kind == ARRAY:
        variable.type = sized_like(variable.type, initializer.type)
        context.features.require(variable.token, "initializing an array", "120 es300")
    if variable.is_const and not initializer.traits & RUNTIME:
        variable.specialized = initializer.value is None
        variable.value = default_value(initializer) if variable.specialized else initializer.value


def _check_varying_constant(context: Context, variable: Variable) -> None:
    """A const whose value is only known when the shader runs."""
    initializer = variable.initializer
    if initializer is not None and not initializer.traits & SPECIALIZED:
        if context.level == GLOBAL_LEVEL or not context.features.allows(PACK_420):
            context.error(
                initializer.token, f"the value of the constant '{variable.name}' must be a constant expression"
            )
            variable.type = ERROR


def _is_tile_image(type: Type) -> bool:
    return type.image is not None and type.image.dim == Dim.TileImageDataEXT


def _check_aggregate(context: Context, token: Token, type: Type, qualified: Qualified) -> None:
    inner, storage = innermost(type), qualified.storage
    if type.has_handle and not qualified.spirv:
        if inner.op in _LOCAL_HANDLES:
            place, fits = "a local or global variable", not storage
        elif _is_tile_image(inner):
            place, fits = "a 'tileImageEXT' variable", "tileImageEXT" in qualified.words
        else:
            place, fits = "a uniform or a parameter", storage == "uniform"
        if not fits:
            context.error(token, f"{spell(inner)} can only be {place}")
    if type.kind == ARRAY:
        may_be_unsized = (
            not context.es or storage in ("in", "out") or (type.has_handle and bool(context.features.enabled))
        )
        require_sized(context, token, type.element if may_be_unsized else type)


def _finish_global(context: Context, token: Token, variable: Variable, qualified: Qualified) -> None:
    storage = qualified.storage
    variable.storage = qualified.storage_class if storage else StorageClass.Private
    layout = check_layout(context, qualified, storage or ("const" if qualified.is_const else ""), "variable")
    variable.decorations = qualified.decorations + layout
    if "offset" in qualified.layout and innermost(variable.type).op != Op.TypeInt:
        context.error(token, "only block members and atomic counters have an offset")
    if variable.storage == StorageClass.TileImageEXT and not _is_tile_image(innermost(variable.type)):
        context.error(token, "'tileImageEXT' is for attachments")
    _check_owners(context, token, qualified)
    if storage:
        require_storable(context, token, variable.type)
    initializer = variable.initializer
    is_null = isinstance(initializer, Construct) and not initializer.arguments
    if (
        initializer is not None
        and storage
        and not (storage == "uniform" and not context.es)
        and not (storage == "shared" and is_null)
    ):
        context.error(token, f"'{storage}' variables cannot have an initializer")
    is_reference = innermost(variable.type).kind == types.REFERENCE
    if storage == "in" or storage == "out":
        _stage_variable(context, token, variable, qualified)
    elif storage == "uniform":
        _uniform(context, token, variable, qualified)
    elif storage == "buffer" or storage == "inout":
        context.error(token, f"'{storage}' is for {'blocks' if storage == 'buffer' else 'parameters'}")
    else:
        allow_only(
            context,
            qualified,
            [words.STORAGE if storage else words.CONST] + [words.MEMORY] * (storage == "shared" or is_reference),
            "this variable",
        )
        variable.decorations = [decor for decor in variable.decorations if decor.kind not in _ONLY_FOR_RESOURCES]
        if variable.storage == StorageClass.HitAttributeKHR and context.stage != "rint":
            variable.access |= types.READ_ONLY
        if storage == "ray" or storage == "task payload":
            context.program.interface.append(variable)
        elif not storage:
            _private(context, token, variable)


def _check_owners(context: Context, token: Token, qualified: Qualified) -> None:
    for name, place in qualified.layout_tokens.items():
        for start, owner in _OWNERS.items():
            if name.startswith(start) and token.text != owner:
                context.error(place, f"the layout qualifier '{place.text}' is for {owner}")


def _private(context: Context, token: Token, variable: Variable) -> None:
    initializer = variable.initializer
    identifier = decor_value(variable.decorations, Decoration.SpecId)
    if identifier >= 0 and variable.type is not ERROR:
        if variable.type.kind != SCALAR or variable.specialized or variable.value is None:
            context.error(token, "a specialisation constant must be a scalar with a plain constant value")
        elif identifier in context.constant_ids:
            context.error(token, f"constant_id {identifier} is already in use")
        context.constant_ids.add(identifier)
        variable.specialized = True
        context.program.interface.append(variable)
    elif initializer is not None and initializer.traits & RUNTIME:
        context.program.initialized.append(variable)
        if variable.is_const:
            _check_varying_constant(context, variable)
        elif context.source.has_version:
            context.features.require(
                initializer.token,
                "a global's initializer that is not constant",
                "110 EXT_shader_non_constant_global_initializers",
            )


def _stage_variable(context: Context, token: Token, variable: Variable, qualified: Qualified) -> None:
    check_stage_qualifiers(context, token, qualified, qualified.storage)
    check_stage_type(context, token, variable.type, qualified.storage, variable.decorations)
    if "location" not in qualified.layout and ("component" in qualified.layout or "index" in qualified.layout):
        context.error(token, "'component' and 'index' need a 'location' too")
    if qualified.storage == "out":
        variable.decorations += _capture(context, qualified)
    add_stage_variable(context, variable, token)


def _capture(context: Context, qualified: Qualified) -> list[Decor]:
    offset = qualified.layout.get("xfb_offset")
    decorations = capture_decorations(context, qualified, offset is not None)
    return decorations if offset is None else [*decorations, Decor(Decoration.Offset, [offset])]


def _uniform(context: Context, token: Token, variable: Variable, qualified: Qualified) -> None:
    allow_only(context, qualified, [words.STORAGE, words.MEMORY], "a uniform")
    variable.type = with_format(context, token, variable.type, qualified, False)
    if variable.initializer is not None and variable.initializer.traits & RUNTIME:
        context.error(token, "a uniform's initializer must be a constant expression")
    if not variable.type.has_handle and ("binding" in qualified.layout or "set" in qualified.layout):
        context.error(token, "only blocks, samplers, images and counters have a binding or a set")
    if "tile_attachmentqcom" in qualified.layout:
        variable.storage = StorageClass.TileAttachmentQCOM
    if "location" in qualified.layout:
        context.features.require(token, "a uniform's location", "430 es310 ARB_explicit_uniform_location")
    if not context.options.opengl:
        variable.decorations = [decor for decor in variable.decorations if decor.kind != Decoration.Location]
    if innermost(variable.type).op == Op.TypeInt:
        add_counter(context, variable, qualified)
    elif "descriptor_heap" in qualified.layout:
        view_heap(context, variable, qualified)
    elif variable.type is not ERROR:
        add_uniform(context, variable)


def _redeclare(context: Context, declarator: Declarator, type: Type, qualified: Qualified) -> bool:
    """Gives an earlier unsized array its size, or a built-in variable its qualifiers."""
    token = declarator.token
    is_builtin = token.text.startswith("gl_")
    if not is_builtin and (type.kind != ARRAY or context.es):
        return False
    earlier = builtin_variable(context, token) if is_builtin else context.symbols.get(token.text)
    if not isinstance(earlier, Variable) or declarator.initializer is not None or earlier.is_const:
        return False
    is_unsized = earlier.type.kind == ARRAY and (not earlier.type.length or is_builtin)
    if not (
        type.kind == ARRAY and same_type(type.element, earlier.type.element)
        if is_unsized
        else is_builtin and type is earlier.type
    ):
        return False
    if is_builtin and (qualified.storage_class != earlier.storage or context.version == 100):
        return False
    resize(context, token, earlier.type, type)
    if is_builtin:
        decorations = qualified.decorations + check_layout(context, qualified, qualified.storage, "variable")
        check_stage_qualifiers(context, token, qualified, qualified.storage)
        _check_owners(context, token, qualified)
        for name in ("location", "component", "index"):
            if name in qualified.layout:
                context.error(qualified.layout_tokens[name], f"a built-in variable has no '{name}'")
        apply_modes(context, qualified)
        if qualified.storage == "out":
            captured = _capture(context, qualified)
            (earlier.block or earlier).decorations = (earlier.block or earlier).decorations + [
                d for d in captured if d.kind != Decoration.Offset
            ]
            decorations += [decor for decor in captured if decor.kind == Decoration.Offset]
        _add_qualifiers(earlier, decorations, qualified.access)
    return True


def resize(context: Context, token: Token, earlier: Type, later: Type) -> None:
    if later.kind == ARRAY and later.length:
        if later.length < earlier.extent:
            context.error(token, f"element {earlier.extent - 1} of '{token.text}' is already used")
        elif later.length > _MAX_DISTANCES and token.text in ("gl_ClipDistance", "gl_CullDistance"):
            context.error(token, f"'{token.text}' has at most {_MAX_DISTANCES} elements")
        earlier.length, earlier.length_source, earlier.components = later.length, later.length_source, later.components


def _add_qualifiers(variable: Variable, decorations: list[Decor], access: int) -> None:
    variable.access |= access
    if variable.block is None:
        variable.decorations = variable.decorations + [
            d for d in decorations if decor_value(variable.decorations, d.kind) < 0
        ]
    else:
        member = variable.block.type.members[variable.member]
        member.decorations += [decor for decor in decorations if decor_value(member.decorations, decor.kind) < 0]
        member.access |= access


def requalify(context: Context, declaration: Declaration, qualified: Qualified) -> None:
    """`invariant x, y;` and `precise x;`."""
    for word, token in qualified.words.items():
        if word not in ("invariant", "precise", "layout") or (word == "invariant" and context.level != GLOBAL_LEVEL):
            context.error(token, f"'{word}' cannot be added to a variable here")
    for declarator in declaration.declarators:
        token = declarator.token
        variable = builtin_variable(context, token) if token.text.startswith("gl_") else context.symbols.get(token.text)
        if not isinstance(variable, Variable):
            context.error(token, f"there is no variable '{token.text}' to qualify")
        elif "constant_id" in qualified.layout or "layout" in qualified.words:
            context.error(token, "a layout qualifier cannot be added to a variable later")
        elif "invariant" in qualified.words and variable.storage != StorageClass.Output:
            if (
                variable.storage != StorageClass.Input
                or context.stage == "vert"
                or context.features.allows("420 es300")
            ):
                context.error(token, "'invariant' can only be used on outputs")
        elif variable.used and "invariant" in qualified.words:
            context.error(token, f"'{token.text}' must be made invariant before it is used")
        else:
            _add_qualifiers(variable, qualified.decorations, qualified.access & PRECISE)
