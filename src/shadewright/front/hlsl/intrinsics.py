"""Matches a call with a row of the tables of intrinsics and methods, and follows the row's recipe."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front.check.access import require_writable
from shadewright.front.check.calls import bind
from shadewright.front.check.checker import IMPOSSIBLE
from shadewright.front.check.conversions import assemble
from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.conversions import adapted_output, common_shape, conversion_cost, implicit, renumbered
from shadewright.front.hlsl.handlers import run_handler
from shadewright.front.hlsl.nodes import Steps, element_at, name_of, unsigned
from shadewright.front.hlsl.numerics import (
    HALF,
    base_of,
    common_scalar,
    numeric_named,
    precision_of,
    scalar_of,
    settled,
    with_scalar,
)
from shadewright.front.hlsl.ports import built_in_input, ray_slot
from shadewright.front.hlsl.specs import named_type
from shadewright.front.recipes import parse_recipe
from shadewright.front.signatures import Pattern, Row
from shadewright.front.symbols import CONSTANT, IN, IN_PLACE, OUT, Function, parameter
from shadewright.front.syntax import DIVERGENT, EFFECTS, RUNTIME, Call, Expr, Missing
from shadewright.front.types import (
    ERROR,
    I32,
    MATRIX,
    NO_BASE,
    SCALAR,
    U32,
    VOID,
    WIDTHS,
    Type,
    is_float,
    is_signed,
    same_type,
)

_ROWS: Final[dict[str, list[Row]]] = {}
_ANY_SHAPE: Final = -1  # Pattern.rows of <n>
_WAVE_VERSION: Final = 0x10300


def _table_type(name: str) -> Type:
    """ERROR stands for an object's type, which each compilation makes for itself."""
    return VOID if name == "void" else numeric_named(name, False) or ERROR


def rows_of(family: str, name: str, entry: tuple[str, ...]) -> list[Row]:
    key = family + name
    return _ROWS.get(key) or _ROWS.setdefault(key, [Row(name, text, _table_type) for text in entry[1:]])


@final
class Match:
    def __init__(self, row: Row, function: Function, scalar: int, shape: Type | None) -> None:
        self.row = row
        self.function = function  # for one row of a matrix, or one component, if the recipe takes no more
        self.scalar = scalar  # what T stands for
        self.shape = shape  # what <n> stands for

    def whole(self, pattern: Pattern, type: Type) -> Type:
        """The type of a parameter or of the result, as the call sees it."""
        if pattern.is_wild or type.kind > MATRIX:
            return type
        scalar = self.scalar if pattern.word == "T" else type.base
        return with_scalar(self.shape if pattern.rows < 0 and self.shape is not None else type, scalar)

    def cost(self, context: Context, arguments: list[Expr]) -> int:
        total = 0
        for pattern, formal, argument in zip(self.row.patterns, self.function.parameters, arguments, strict=False):
            wanted, given = self.whole(pattern, formal.type), argument.type
            if wanted is not given and not same_type(wanted, given):
                cost = (
                    conversion_cost(context, wanted, given)
                    if formal.mode == OUT
                    else conversion_cost(context, given, wanted)
                )
                if cost == IMPOSSIBLE:
                    return IMPOSSIBLE
                total += cost
        return total


def match_intrinsic(context: Context, name: str, arguments: list[Expr]) -> Match | None:
    entry = context.intrinsic_names.get(name)
    if entry is None or (not entry[0] and context.operands is None):
        return None
    return match_rows(context, rows_of("", name, entry), arguments)


def _applies(context: Context, row: Row, arguments: list[Expr]) -> bool:
    if not row.takes(len(arguments)):
        return False
    if row.requires:
        if (row.requires.endswith("nv") and not context.has_nvidia_rays) or (
            row.requires == "finite" and not context.settings.finite_math
        ):
            return False
    return CONSTANT not in row.modes or arguments[row.modes.index(CONSTANT)].value is not None


def match_rows(context: Context, rows: list[Row], arguments: list[Expr]) -> Match | None:
    fallback: Row | None = None
    fallback_scalar = NO_BASE
    for row in rows:
        if _applies(context, row, arguments):
            scalar = _generic_scalar(row, arguments)
            if base_of(scalar) in row.bases:
                if row is rows[-1] or row.first_generic >= 0 or not _truncates(row, arguments):
                    return _matched(context, row, scalar, arguments)
            nearest = _nearest_base(row, base_of(scalar))
            if fallback is None or (
                is_float(fallback_scalar) and not is_float(nearest) and not is_float(base_of(scalar))
            ):
                fallback, fallback_scalar = row, nearest
    return _matched(context, fallback, fallback_scalar, arguments) if fallback is not None else None


def _truncates(row: Row, arguments: list[Expr]) -> bool:
    return bool(arguments) and row.patterns[0].rows == 1 and 1 < row.patterns[0].type.rows < arguments[0].type.rows


def _generic_scalar(row: Row, arguments: list[Expr]) -> int:
    if row.first_generic < 0 or arguments[row.first_generic].type.kind > MATRIX:
        return NO_BASE
    scalar = scalar_of(arguments[row.first_generic].type)
    if row.modes[row.first_generic] == IN_PLACE:
        return scalar
    for index in range(row.first_generic + 1, len(row.patterns)):
        if row.patterns[index].word == "T" and row.modes[index] < OUT and arguments[index].type.kind <= MATRIX:
            scalar = common_scalar(scalar, scalar_of(arguments[index].type))
    return settled(scalar)


def _nearest_base(row: Row, base: int) -> int:
    word = U32 if base != NO_BASE and not is_signed(base) and WIDTHS[base] != 32 and U32 in row.bases else I32
    return word if not is_float(base) and word in row.bases else row.bases[0]


def _matched(context: Context, row: Row, scalar: int, arguments: list[Expr]) -> Match | None:
    shape: Type | None = None
    is_exact = True
    for index in range(min(len(row.patterns), len(arguments))):
        size, given = row.patterns[index].rows, arguments[index].type
        if size < 0 and row.modes[index] != OUT and given is not shape:
            if given.kind > MATRIX or (given.kind == MATRIX and size != _ANY_SHAPE):
                return None
            shape = given if shape is None else common_shape(shape, given, shape.base)
            if shape is None:
                return None
    width = shape.rows if shape is not None and "each" not in row.requires else 1
    base = base_of(scalar)
    function = row.instances.get(width * 16 + base) or _instance(context, row, base, width, arguments)
    for index in range(len(arguments)):
        is_exact = is_exact and function.parameters[index].type is arguments[index].type
    match = Match(row, function, scalar, shape)
    return match if is_exact or match.cost(context, arguments) != IMPOSSIBLE else None


def _instance(context: Context, row: Row, base: int, width: int, arguments: list[Expr]) -> Function:
    is_shared = not row.is_wild
    function = Function(row.name, None, ERROR if row.result.is_wild else row.result.instantiate(base, [width] * 2), [])
    for index, argument in enumerate(arguments):
        at = min(index, len(row.patterns) - 1)
        pattern = row.patterns[at]
        type = argument.type if pattern.is_wild else pattern.instantiate(base, [width] * 2)
        if type is ERROR:
            type, is_shared = named_type(context, argument.token, pattern.word) or ERROR, False
        function.parameters.append(parameter(row.names[at], type, row.modes[at]))
    function.generic_base = base
    if row.recipe_text[0] not in "=$!":
        function.recipe = row.recipe = row.recipe or parse_recipe(row.recipe_text, row.names)
    if is_shared:
        row.instances[width * 16 + base] = function
    return function


def call_intrinsic(context: Context, call: Call, match: Match, given: list[Type | Expr]) -> Expr:
    row, shape, token = match.row, match.shape, call.token
    for word in row.requires.split() if row.requires else EMPTY:
        if word[0] == "@" or word == "derivatives":
            context.need(word, token)
        elif word == "wave" and context.program.spirv_version < _WAVE_VERSION:
            context.need(word, token)
    if shape is None or (shape.kind != MATRIX and ("each" not in row.requires or shape.kind == SCALAR)):
        result = _follow(context, call, match, given)
    else:
        result = _in_parts(context, call, match)
    if row.requires.endswith("ends") and result.type is not ERROR:
        context.routine.ends_shader = True
        context.unfinished[result] = f"'{token.text}' ends the shader, so it must be a statement of its own"
    if result.type is not ERROR and (match.scalar >= HALF or (shape is not None and shape.variant)):
        type = match.whole(row.result, match.function.result)
        if isinstance(result, Call) and type.kind <= MATRIX:
            result.type, result.precision = type, precision_of(type)
        elif type.kind <= MATRIX:
            result = renumbered(result, type)
    return result


def _in_parts(context: Context, call: Call, match: Match) -> Expr:
    steps = Steps()
    held: list[Expr] = []
    for pattern, formal, argument in zip(match.row.patterns, match.function.parameters, call.arguments, strict=True):
        type = match.whole(pattern, formal.type)
        if formal.mode == OUT:
            held.append(steps.hold_place(adapted_output(context, argument, type)))
        else:
            held.append(steps.hold(implicit(context, argument, type)))
    assert match.shape is not None
    return steps.then(_each_part(context, call, match, held, match.shape))


def _each_part(context: Context, call: Call, match: Match, arguments: list[Expr], shape: Type) -> Expr:
    if shape.kind == SCALAR or (shape.kind != MATRIX and "each" not in match.row.requires):
        return _follow(context, Call(call.token, call.callee, arguments), match, EMPTY)
    parts: list[Expr] = []
    for index in range(shape.count):
        pieces = [
            element_at(each, index) if match.row.patterns[at].rows < 0 else each for at, each in enumerate(arguments)
        ]
        parts.append(_each_part(context, call, match, pieces, shape.element))
        if parts[-1].type is ERROR:
            return parts[-1]
    if match.function.result is not VOID:
        return assemble(call.token, with_scalar(shape, match.function.result.base), parts)
    steps = Steps()
    for part in parts:
        steps.add(part)
    return steps.done(call.token)


def _follow(context: Context, call: Call, match: Match, given: list[Type | Expr]) -> Expr:
    function, text, arguments = match.function, match.row.recipe_text, call.arguments
    for index, formal in enumerate(function.parameters):
        argument = arguments[index]
        if argument.type is formal.type and formal.mode == IN:
            continue
        if formal.mode >= OUT:
            if formal.mode == OUT and argument in context.mesh_parts:
                from shadewright.front.hlsl.meshes import passed_out

                argument = passed_out(argument)
            arguments[index] = adapted_output(context, argument, formal.type)
            if function.recipe is None:
                require_writable(context, arguments[index], f"let '{function.name}' write to")
        elif formal.mode != IN_PLACE:
            arguments[index] = implicit(context, argument, formal.type)
    if function.recipe is not None:
        bind(context, call, function)
        if function.result is VOID:
            call.traits |= EFFECTS
        elif text == "@nonuniform":
            call.traits |= DIVERGENT | RUNTIME
        return call
    if text[0] == "$":
        return name_of(call.token, built_in_input(context, call.token, text[1:], function.result))
    if text[0] == "!":
        return run_handler(context, call, function, text[1:].split(), given)
    return _expand(context, call, match)


def _expand(context: Context, call: Call, match: Match) -> Expr:
    function, token = match.function, call.token
    steps = Steps()
    operands: dict[str, Expr] = {}
    for formal, argument in zip(function.parameters, call.arguments, strict=True):
        is_memory = formal.mode >= IN_PLACE or argument.type.has_handle
        operands[formal.name] = steps.hold_place(argument) if is_memory else steps.hold(argument)
    storage = match.row.requires.partition("slot=")[2]
    if storage:
        slot = ray_slot(context, token, storage, call.arguments[-1].type)
        if slot is None:
            return Missing(token)
        operands["slot"] = name_of(token, slot)
    if "own_flags" in match.row.recipe_text:
        operands["own_flags"] = unsigned(token, context.objects[call.arguments[0].type].flags)
    generic = function.parameters[0].type if function.parameters else VOID
    result = context.expand(token, match.row.recipe_text[2:], operands, generic, function.result)
    if result.type is ERROR:
        return Missing(token)
    if function.result is VOID:
        steps.add(result)
        return steps.done(token)
    return steps.then(result if function.result is ERROR else implicit(context, result, function.result))
