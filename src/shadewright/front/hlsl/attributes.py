"""Reads the keywords and attributes around a declaration or statement, and checks them against their tables."""

from __future__ import annotations

from shadewright._shim import EMPTY, TYPE_CHECKING, Final
from shadewright.front.check.conversions import coerce
from shadewright.front.check.expressions import check
from shadewright.front.check.specialization import default_value
from shadewright.front.hlsl.constants import check_constant
from shadewright.front.hlsl.context import Attribute, Context, Qualified
from shadewright.front.hlsl.tables.attributes import ATTRIBUTES, PLACES, SPELLINGS
from shadewright.front.symbols import Decor
from shadewright.front.syntax import EFFECTS, SPECIALIZED, Control, Expr, If, Loop, Qualifier, Text
from shadewright.front.types import ERROR, F32, SCALAR, is_float, numeric
from shadewright.source.diagnostics import MAX_SHOWN, failure
from shadewright.source.token import Token
from shadewright.spirv.spec import Capability, FunctionControl, LoopControl, SelectionControl
from shadewright.spirv.words import float_bits, string_words

if TYPE_CHECKING:
    from shadewright.front.hlsl.tables.attributes import AttributeRow

NO_QUALIFIERS: Final = Qualified()
_INTERPOLATION: Final = "nointerpolation noperspective centroid linear center sample"
_ANYWHERE: Final = "const typename row_major column_major precise snorm unorm volatile globallycoherent reordercoherent"
_KEYWORDS: Final = {
    "function": set(f"{_ANYWHERE} {_INTERPOLATION} static inline export extern".split()),
    "parameter": set(
        f"{_ANYWHERE} {_INTERPOLATION} in out inout uniform groupshared point line triangle lineadj triangleadj "
        "vertices indices primitives payload".split()
    ),
    "field": set(f"{_ANYWHERE} {_INTERPOLATION} static uniform".split()),
    "global": set(f"{_ANYWHERE} {_INTERPOLATION} static extern uniform groupshared shared inline".split()),
    "local": set(f"{_ANYWHERE} {_INTERPOLATION} static".split()),
    "cbuffer": {"shared", "uniform"},
    "type": set(_ANYWHERE.split()),
}
_RIVAL_KEYWORDS: Final = [
    ("row_major", "column_major"),
    ("static", "extern"),
    ("static", "uniform"),
    ("snorm", "unorm"),
]
_MOST_REPEATED: Final = 1024
_HINTS: Final = {
    "Unroll": LoopControl.Unroll,
    "DontUnroll": LoopControl.DontUnroll,
    "Flatten": SelectionControl.Flatten,
    "DontFlatten": SelectionControl.DontFlatten,
    "DontInline": FunctionControl.DontInline,
}


def read_qualifiers(context: Context, qualifiers: list[Qualifier], place: str) -> Qualified:
    if not qualifiers:
        return NO_QUALIFIERS
    qualified = Qualified()
    words = qualified.words
    for qualifier in qualifiers:
        token = qualifier.token
        if qualifier.is_attribute:
            _add_attribute(context, qualified, qualifier, place)
        elif token.text in _KEYWORDS[place]:
            words[token.text] = token
        else:
            context.error(token, f"'{token.text}' cannot stand on {PLACES[place]}")
    if len(words) > 1:
        for first, second in _RIVAL_KEYWORDS:
            if first in words and second in words:
                context.error(words[second], f"'{first}' and '{second}' cannot be used together")
    return qualified


def _add_attribute(context: Context, qualified: Qualified, qualifier: Qualifier, place: str) -> None:
    token = qualifier.token
    name = SPELLINGS.get(token.text) or SPELLINGS.get(token.text.lower())
    if name is None:
        is_shown = context.diagnostics.warnings < MAX_SHOWN
        hint = context.suggestion(token.text, lambda: list(ATTRIBUTES)) if is_shown else ""
        context.warn(token, f"unknown attribute '{token.text}'{hint}", "unknown-attributes")
        return
    row = ATTRIBUTES[name]
    if place not in row["places"]:
        message = f"'{name}' belongs on {' or '.join([PLACES[each] for each in row['places']])}, not on {PLACES[place]}"
        # DXC lets a misplaced hint pass, and real shaders rely on that.
        if row["places"][0] in ("loop", "if", "switch") and place in ("loop", "if", "switch", "local"):
            context.warn(token, message, "ignored-attributes")
        else:
            context.error(token, message)
        return
    for other, earlier in qualified.attributes.items():
        if other == name and not row["repeats"]:
            context.warn(token, f"'{name}' is given twice; the last one counts")
        elif other != name and (other in row["conflicts"] or name in ATTRIBUTES[other]["conflicts"]):
            context.error(token, f"'{name}' cannot be combined with '{other}'").note("it is here", earlier.token)
    attribute = _with_arguments(context, name, row, qualifier)
    if attribute is None:
        return
    qualified.attributes[name] = attribute
    if row["repeats"]:
        qualified.repeated = [*qualified.repeated, (name, attribute)]
        if len(qualified.repeated) > _MOST_REPEATED:
            raise failure(f"a declaration has at most {_MOST_REPEATED} attributes", token)
        if name == "vk::ext_capability":
            context.program.capabilities += attribute.numbers
            context.program.vulkan_memory_model |= attribute.numbers == [Capability.VulkanMemoryModel]
        elif name == "vk::ext_extension":
            context.program.extensions += attribute.texts


def _with_arguments(context: Context, name: str, row: AttributeRow, qualifier: Qualifier) -> Attribute | None:
    parameters = [parameter[0].split() for parameter in row["parameters"]]
    given = len(qualifier.arguments)
    least = len([words for words in parameters if words[0][-1].isalpha()])
    is_open = bool(parameters) and parameters[-1][0][-1] == "*"
    if given < least or (given > len(parameters) and not is_open):
        most = len(parameters)
        count = f"at least {least}" if is_open else f"{least} to {most}" if least < most else str(least or "no")
        usage = f": {name}({', '.join([words[1] for words in parameters])})" if parameters else ""
        context.error(qualifier.token, f"'{name}' takes {count} argument{'s' * (count != '1')}, not {given}{usage}")
        return None
    attribute = Attribute(qualifier.token)
    for index, argument in enumerate(qualifier.arguments):
        words = parameters[min(index, len(parameters) - 1)]
        argument = check_constant(context, argument) if words[0].startswith("uint") else check(context, argument)
        if argument.type is ERROR:
            return None
        problem = _take(context, attribute, argument, words[0].rstrip("?*"), "".join(words[2:]), name == "numthreads")
        if problem:
            context.error(argument.token, f"'{words[1]}' of '{name}' must be {problem}")
            return None
    return attribute


def _take(context: Context, attribute: Attribute, argument: Expr, kind: str, limits: str, may_vary: bool) -> str:
    """Adds one argument, or says what it should have been."""
    attribute.arguments.append(argument)
    if kind == "vector":
        attribute.arguments[-1] = coerce(context, argument, numeric(F32, 4), "for a plane")
        return "free of side effects" if argument.traits & EFFECTS else ""
    choices = limits.split("|") if "|" in limits else []
    if kind == "string":
        if not isinstance(argument, Text):
            return "a string"
        matching = [choice for choice in choices if choice.lower() == argument.text.lower()]
        attribute.texts.append(matching[0] if matching else argument.text)
        return f'one of {", ".join(choices)}, not "{argument.text}"' if choices and not matching else ""
    value = argument.value
    if value is None and argument.traits == SPECIALIZED and (may_vary or kind == "value"):
        value = default_value(argument)
    if not value or argument.type.kind != SCALAR or (kind == "uint" and is_float(argument.type.base)):
        return "a constant integer" if kind == "uint" else "a constant number"
    number = value[0]
    attribute.numbers.append(float_bits(number, 32) if isinstance(number, float) else number & 0xFFFFFFFF)
    if choices:
        return "" if str(number) in choices else f"one of {', '.join(choices)}, not {number}"
    low, _, high = (limits or "0..4294967295").partition("..")
    return "" if kind == "value" or int(low) <= number <= int(high) else f"from {low} to {high}, not {number}"


def control_mask(qualified: Qualified) -> int:
    mask = 0
    for name in qualified.attributes:
        effect = ATTRIBUTES[name]["effect"]
        mask |= _HINTS[effect[1]] if effect[:1] == ["hint"] else 0
    return mask


def set_hints(context: Context, statement: Control) -> None:
    place = "loop" if isinstance(statement, Loop) else "if" if isinstance(statement, If) else "switch"
    qualified = read_qualifiers(context, statement.attributes, place)
    mask = control_mask(qualified)
    statement.hints = [mask] if mask else EMPTY
    unroll = qualified.attributes.get("unroll")
    if unroll is not None and unroll.numbers and unroll.numbers[0] and context.program.spirv_version >= 0x10400:
        statement.hints = [mask | LoopControl.PartialCount, unroll.numbers[0]]


def number_of(qualified: Qualified, name: str, default: int = -1) -> int:
    attribute = qualified.attributes.get(name)
    return attribute.numbers[0] if attribute is not None else default


def inline_decorations(qualified: Qualified) -> list[Decor]:
    decorations: list[Decor] = EMPTY
    for name, attribute in qualified.repeated:
        if name.startswith("vk::ext_decorate"):
            decor = Decor(attribute.numbers[0], attribute.numbers[1:])
            if name.endswith("_id"):
                decor.words, decor.constants = [], attribute.arguments[1:]
            elif name.endswith("_string"):
                decor.words, decor.is_string = [word for text in attribute.texts for word in string_words(text)], True
            decorations = [*decorations, decor]
    return decorations


def semantic_of(annotations: list[Qualifier]) -> Token | None:
    for annotation in annotations:
        if annotation.value is None and annotation.arguments is EMPTY:
            return annotation.token
    return None
