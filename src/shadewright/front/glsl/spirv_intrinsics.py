"""GL_EXT_spirv_intrinsics: instructions, types, decorations and modes given by their SPIR-V numbers."""

from __future__ import annotations

from shadewright.front import recipes, types
from shadewright.front.check.expressions import as_type_spec, check, constant_integer
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.qualifiers import Qualified
from shadewright.front.glsl.tables.type_names import HANDLES
from shadewright.front.glsl.type_names import spell
from shadewright.front.recipes import Recipe
from shadewright.front.symbols import CONSTANT, IN_PLACE, Decor, Function
from shadewright.front.syntax import RUNTIME, Call, Expr, Name, Qualifier, Text, TypeSpec
from shadewright.front.types import ERROR, SCALAR, Type
from shadewright.spirv.spec import Op, StorageClass
from shadewright.spirv.words import float_bits, number_words, string_words


def _named_arguments(context: Context, qualifier: Qualifier) -> tuple[int, str]:
    """Declares the extensions and capabilities, and gives the `id` and the `set`."""
    number, imported = -1, ""
    for entry in qualifier.entries:
        name = entry.token.text
        for value in entry.arguments if entry.value is None else [entry.value]:
            if name == "extensions" and isinstance(value, Text):
                context.program.extensions.append(value.text)
            elif name == "set" and isinstance(value, Text):
                imported = value.text
            elif name == "capabilities":
                context.program.capabilities.append(_word(context, value))
            elif name == "id":
                number = _word(context, value)
            else:
                context.error(entry.token, 'expected extensions = [...], capabilities = [...], set = "..." or id = ...')
    return number, imported


def _word(context: Context, expr: Expr) -> int:
    return (constant_integer(context, expr, "this number") or 0) & 0xFFFFFFFF


def _literal_words(context: Context, expr: Expr) -> list[int]:
    if isinstance(expr, Text):
        return string_words(expr.text)
    expr = check(context, expr)
    if expr.value is None or expr.type.kind != SCALAR:
        if expr.type is not ERROR:
            context.error(expr.token, "expected a constant scalar")
        return []
    number, width = expr.value[0], expr.type.shape.width
    return number_words(float_bits(number, width) if isinstance(number, float) else number, width)


def _constant(context: Context, expr: Expr) -> Expr:
    expr = check(context, expr)
    is_global = isinstance(expr, Name) and expr.variable is not None and expr.variable.storage != StorageClass.Function
    if expr.traits & RUNTIME and not is_global:
        context.error(expr.token, "expected a constant expression")
    return expr


def read_spirv_qualifier(context: Context, result: Qualified, qualifier: Qualifier) -> None:
    word = qualifier.token.text.removeprefix("spirv_")
    result.spirv = [*result.spirv, qualifier]
    if word in ("instruction", "by_reference", "literal"):
        return
    _named_arguments(context, qualifier)
    if not qualifier.arguments:
        context.error(qualifier.token, f"'{qualifier.token.text}' needs a number")
        return
    decor = Decor(_word(context, qualifier.arguments[0]), [])
    if word.endswith("_id"):
        decor.constants = [_constant(context, argument) for argument in qualifier.arguments[1:]]
    else:
        decor.words = [part for argument in qualifier.arguments[1:] for part in _literal_words(context, argument)]
    decor.is_string = word == "decorate_string"
    if word == "storage_class":
        result.storage, result.storage_class = "ray", decor.kind
    else:
        (context.program.modes if word.startswith("execution_mode") else result.decorations).append(decor)


def attach_instruction(context: Context, function: Function, qualifiers: list[Qualifier]) -> None:
    for qualifier in qualifiers:
        if qualifier.token.text != "spirv_instruction":
            continue
        number, imported = _named_arguments(context, qualifier)
        if number < 0 or (number > 0xFFFF and not imported) or qualifier.arguments:
            context.error(
                qualifier.token, "spirv_instruction takes id = OPCODE, and perhaps a set, extensions and capabilities"
            )
        recipe = function.recipe = Recipe(recipes.INSTRUCTION, imported)
        recipe.ops = [max(number, 0)]
        kinds = {IN_PLACE: recipes.POINTER, CONSTANT: recipes.LITERAL_ARGUMENT}
        recipe.operands = [Recipe(kinds.get(p.mode, recipes.VALUE), "", at) for at, p in enumerate(function.parameters)]
        function.precision = function.precision or types.HIGH


def spirv_type(context: Context, definition: Qualifier) -> Type:
    if not context.features.require(definition.token, "'spirv_type'", "EXT_spirv_intrinsics"):
        return ERROR
    op, _ = _named_arguments(context, definition)
    if not 0 <= op <= 0xFFFF:
        return context.wrong(definition.token, "spirv_type needs id = OPCODE").type
    operands: list[Type | Expr | int] = []
    shown = [str(op)]
    for argument in definition.arguments:
        spec = as_type_spec(argument)
        if isinstance(argument, Call) and argument.token.text == "spirv_id":
            operands += [_constant(context, inner) for inner in argument.arguments]
            shown += [inner.fingerprint() for inner in argument.arguments]
        elif spec is not None and (
            isinstance(argument, TypeSpec) or (isinstance(argument, Name) and context.type_named(argument.token))
        ):
            type = context.resolve_type(spec)
            operands.append(type)
            shown.append(spell(type))
        else:
            words = _literal_words(context, argument)
            operands += words
            shown += [str(word) for word in words]
    is_handle = op in (Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage) or op in [
        row[1] for row in HANDLES.values() if row[1] != Op.TypeInt
    ]
    return types.declared_by(
        types.OPAQUE if is_handle else types.FOREIGN, f"spirv_type({', '.join(shown)})", op, operands
    )
