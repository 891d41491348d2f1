"""Finds GLSL's built-in functions, and checks what their signatures cannot say."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import types
from shadewright.front.check.access import access_of, is_shared_memory, root_variable
from shadewright.front.check.calls import matches_exactly
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.tables.functions import FUNCTIONS
from shadewright.front.glsl.tables.requirements import SHADER5_LATE
from shadewright.front.glsl.tables.textures import TEXTURE_FUNCTIONS
from shadewright.front.glsl.tables.type_names import ARITHMETIC
from shadewright.front.glsl.textures import texture_rows
from shadewright.front.glsl.type_names import plain_type
from shadewright.front.signatures import Row
from shadewright.front.symbols import IN_PLACE, Function
from shadewright.front.syntax import DIVERGENT, RUNTIME, Call, Construct, Expr, Name
from shadewright.front.types import IMAGE, NO_BASE, READ_ONLY, WRITE_ONLY, image_of
from shadewright.source.token import Token
from shadewright.spirv.spec import ImageFormat, StorageClass

_ROWS: Final[dict[str, list[Row]]] = {}
_EXTENDED_ROWS: Final[dict[str, list[Row]]] = {}
_ATOMIC_FORMATS: Final = (ImageFormat.R32i, ImageFormat.R32ui, ImageFormat.R32f, ImageFormat.R64i, ImageFormat.R64ui)
_HALF_FORMATS: Final = {2: ImageFormat.Rg16f, 4: ImageFormat.Rgba16f}


def _extended_tables() -> list[dict[str, str | list[str]]]:
    """Loaded only when the core table has no answer."""
    from shadewright.front.glsl.tables import atomics, cooperative, extension_functions, rays, subgroups

    return [
        atomics.FUNCTIONS,
        subgroups.FUNCTIONS,
        extension_functions.FUNCTIONS,
        rays.FUNCTIONS,
        cooperative.FUNCTIONS,
    ]


def _lines(name: str, tables: list[dict[str, str | list[str]]]) -> list[str]:
    entries = [table[name] for table in tables if name in table]
    return [text for entry in entries for text in ([entry] if isinstance(entry, str) else entry)]


def _parsed(name: str, tables: list[dict[str, str | list[str]]]) -> list[Row]:
    return [Row(name, text, plain_type) for text in _lines(name, tables) if not text.endswith(".")]


def description_in_row(name: str) -> str:
    return " ".join([text for text in _lines(name, [FUNCTIONS, *_extended_tables()]) if text.endswith(".")])


def core_rows(name: str, arguments: list[Expr]) -> list[Row]:
    rows = _ROWS.get(name)
    if rows is not None:
        return rows
    if name in TEXTURE_FUNCTIONS:
        return texture_rows(name, arguments[0].type) if arguments else EMPTY
    return _ROWS.setdefault(name, _parsed(name, [FUNCTIONS])) if name in FUNCTIONS else EMPTY


def _extended_rows(name: str) -> list[Row]:
    rows = _EXTENDED_ROWS.get(name) or _parsed(name, _extended_tables())
    return _EXTENDED_ROWS.setdefault(name, rows) if rows else EMPTY


def function_names() -> list[str]:
    return [name for table in [FUNCTIONS, *_extended_tables()] for name in table] + list(TEXTURE_FUNCTIONS)


def _exact(context: Context, rows: list[Row], arguments: list[Expr], available: bool) -> Function | None:
    for row in rows:
        function = row.natural(arguments)
        if function is not None and matches_exactly(function, arguments):
            if context.features.allows(row.requires) == available:
                return function
    return None


def exact_builtin(context: Context, name: str, arguments: list[Expr]) -> Function | None:
    rows = core_rows(name, arguments)
    function = _exact(context, rows, arguments, True)
    if function is None and (context.features.enabled or (not rows and name not in context.symbols)):
        return _exact(context, _extended_rows(name), arguments, True)
    return function


def _all_rows(name: str, arguments: list[Expr]) -> list[Row]:
    return core_rows(name, arguments) + _extended_rows(name)


def builtin_overloads(context: Context, name: str, arguments: list[Expr]) -> list[Function]:
    found: list[Function] = []
    rows = core_rows(name, arguments)
    for row in rows + _extended_rows(name) if context.features.enabled or not rows else rows:
        if row.takes(len(arguments)) and context.features.allows(row.requires):
            for base in row.bases:
                if base == NO_BASE or context.features.allows(ARITHMETIC[base]):
                    function = row.overload(base, arguments)
                    if function is not None:
                        found.append(function)
    return found


def builtin_signatures(context: Context, name: str, arguments: list[Expr]) -> list[str]:
    """What to show when no overload fits: nothing if the function, or the overload meant, is out of reach."""
    from shadewright.front.glsl.signature_text import signature_text

    rows = _all_rows(name, arguments)
    if name in TEXTURE_FUNCTIONS and not rows:
        rows = [row for kind in ("sampler2D", "image2D", "sampler2DMS") for row in texture_rows(name, plain_type(kind))]
    return [signature_text(row) for row in rows if context.features.allows(row.requires)]


def explain_unavailable(context: Context, token: Token, arguments: list[Expr] | None) -> str:
    """Why a built-in function, or the overload that these arguments match, cannot be called."""
    name = token.text
    rows = _all_rows(name, arguments or [])
    function = _exact(context, rows, arguments, False) if arguments is not None else None
    if function is not None:
        whole = not any(context.features.allows(row.requires) for row in rows)
        return context.features.explain(f"'{name}'" if whole else f"this form of '{name}'", function.requires)
    requirements = [TEXTURE_FUNCTIONS[name][2]] if name in TEXTURE_FUNCTIONS else [row.requires for row in rows]
    if requirements and not any(context.features.allows(requirement) for requirement in requirements):
        return context.features.explain(f"'{name}'", requirements[0])
    return ""


def is_builtin_function(context: Context, name: str) -> bool:
    if name in TEXTURE_FUNCTIONS:
        return context.features.allows(TEXTURE_FUNCTIONS[name][2])
    return any(context.features.allows(row.requires) for row in core_rows(name, EMPTY))


def finish_call(context: Context, call: Call, function: Function) -> None:
    recipe = function.recipe
    if recipe is None:
        for parameter, argument in zip(function.parameters, call.arguments, strict=True):
            if parameter.type.has_handle:
                _check_handle_argument(context, parameter.access, argument)
                # Only a whole ray query or hit object can be passed, so an element of an array needs inlining.
                context.program.needs_legalizing |= parameter.mode == IN_PLACE and not isinstance(argument, Name)
    elif not recipe.is_plain or not recipe.name:
        _finish_builtin(context, call, function)


def _check_handle_argument(context: Context, access: int, argument: Expr) -> None:
    if access_of(argument) & ~access & (READ_ONLY | WRITE_ONLY) and types.innermost(argument.type).kind == IMAGE:
        context.error(argument.token, "the parameter must be readonly or writeonly as this image is")
    elif argument.type.kind == IMAGE and isinstance(argument, Construct):
        context.error(argument.token, "a sampler constructor must stand in the call of the texture function itself")


def _finish_builtin(context: Context, call: Call, function: Function) -> None:
    name, arguments = function.name, call.arguments
    has_rules = name in _EXTENDED_ROWS
    if arguments:
        first = arguments[0]
        if first.type.kind == IMAGE:
            _finish_image_call(context, call, function)
            has_rules = name.startswith("imageAtomic")
        elif name.startswith("atomic") and not first.type.has_handle and not is_shared_memory(first):
            context.error(first.token, f"'{name}' works only on buffer members and shared variables")
        elif name.startswith("interpolateAt"):
            variable = root_variable(first)
            if variable is None or variable.storage != StorageClass.Input:
                context.error(first.token, f"'{name}' works only on the shader's inputs")
    if name == "nonuniformEXT":
        call.traits |= DIVERGENT
    elif has_rules:
        from shadewright.front.glsl.argument_rules import check_arguments

        check_arguments(context, call, function)


def _check_atomic_format(context: Context, image: Expr, function: Function) -> None:
    format = image_of(image.type).format
    halves = [type.rows for type in [function.result, *[p.type for p in function.parameters]] if type.base == types.F16]
    if format != _HALF_FORMATS[halves[0]] if halves else format not in _ATOMIC_FORMATS:
        wanted = "rg16f for an f16vec2, or rgba16f for an f16vec4" if halves else "r32i, r32ui, r32f, r64i or r64ui"
        context.error(image.token, f"'{function.name}' needs an image whose format is {wanted}")


def _finish_image_call(context: Context, call: Call, function: Function) -> None:
    name, image = function.name, call.arguments[0]
    action = TEXTURE_FUNCTIONS[name][0] if name in TEXTURE_FUNCTIONS else ""
    if action in ("sample", "gather", "fetch", "read", "subpass") and function.result.kind <= types.VECTOR:
        call.precision = image.precision if "parse" not in name else types.HIGH
    if image_of(image.type).role == "image":
        access = access_of(image)
        if (access & READ_ONLY and action in ("write", "atomic") and name != "imageAtomicLoad") or (
            access & WRITE_ONLY and action in ("read", "atomic") and name != "imageAtomicStore"
        ):
            context.error(
                image.token, f"'{name}' cannot be used on a {'readonly' if access & READ_ONLY else 'writeonly'} image"
            )
        variable = root_variable(image)
        is_parameter = variable is not None and variable.storage == StorageClass.Function
        if action == "atomic" and not is_parameter:
            _check_atomic_format(context, image, function)
    for index in range(2, len(call.arguments)):
        role, argument = function.parameters[index].name, call.arguments[index]
        if role == "comp" and argument.value is not None and not 0 <= argument.value[0] <= 3:
            context.error(argument.token, "the component to gather must be 0, 1, 2 or 3")
        elif role == "offset" and argument.traits & RUNTIME:
            requirement = SHADER5_LATE if action == "gather" else "EXT_texture_offset_non_const"
            context.features.require(argument.token, "an offset that is not constant", requirement)
        elif role == "offset" and action != "gather" and any(not -8 <= part <= 7 for part in argument.value or []):
            context.error(argument.token, "a texel offset must lie from -8 to 7")
