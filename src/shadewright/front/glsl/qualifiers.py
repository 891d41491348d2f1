"""Reads a declaration's qualifiers, and checks that each may stand where it does."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front import types
from shadewright.front.check.expressions import constant_integer
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.tables import words
from shadewright.front.glsl.tables.requirements import ENHANCED_LAYOUTS, PACK_420
from shadewright.front.glsl.tables.words import FORMATS, LAYOUTS, MODES, QUALIFIERS
from shadewright.front.packing import SCALAR_PACKING, STD140, STD430, Packing
from shadewright.front.symbols import Decor, decor_value
from shadewright.front.syntax import Literal, Qualifier
from shadewright.source.token import Token
from shadewright.spirv.spec import Decoration, StorageClass

_PACKINGS: Final = {"std140": STD140, "shared": STD140, "packed": STD140, "std430": STD430, "scalar": SCALAR_PACKING}
_STORAGE_WORDS: Final = {
    StorageClass.Input: "in",
    StorageClass.Output: "out",
    StorageClass.UniformConstant: "uniform",
    StorageClass.StorageBuffer: "buffer",
    StorageClass.Workgroup: "shared",
    StorageClass.TaskPayloadWorkgroupEXT: "task payload",
    words.NONE: "inout",
}
_POWERS_OF_TWO: Final = ("align", "buffer_reference_align", "shading_rate_xqcom", "shading_rate_yqcom")
_ANY_ORDER: Final = f"{PACK_420} es310"
_SITE_NAMES: Final = {
    "default": "a declaration of defaults",
    "block": "a block",
    "member": "a member",
    "function": "a function",
}


@final
class Qualified:
    def __init__(self) -> None:
        self.storage = ""  # in, out, inout, uniform, buffer, shared, "task payload" or "ray"
        self.storage_class = words.NONE
        self.is_const = False
        self.precision = types.ANY_PRECISION
        self.access = 0
        self.decorations: list[Decor] = []
        self.words: dict[str, Token] = {}
        self.layout: dict[str, int] = {}  # 0 for a name with no value
        self.layout_tokens: dict[str, Token] = {}
        self.packing: Packing | None = None
        self.row_major: bool | None = None
        self.format = 0
        self.spirv: list[Qualifier] = EMPTY  # spirv_instruction(...) and its kin

    def has(self, decoration: int) -> bool:
        return decor_value(self.decorations, decoration) >= 0


NO_QUALIFIERS: Final = Qualified()


def read_qualifiers(context: Context, qualifiers: list[Qualifier]) -> Qualified:
    if not qualifiers:
        return NO_QUALIFIERS
    result = Qualified()
    groups: dict[int, str] = {}
    latest = -1
    for qualifier in qualifiers:
        token = qualifier.token
        word = token.text
        group, requirement, value, decoration = QUALIFIERS[word]
        if not context.features.require(token, f"'{word}'", requirement):
            continue
        if group <= words.PRECISION:
            if group in groups and {word, groups[group]} != {"in", "out"}:
                context.error(
                    token,
                    f"'{word}' cannot go with '{groups[group]}'" if word != groups[group] else f"'{word}' is repeated",
                )
            elif group < latest and not context.features.allows(_ANY_ORDER):
                context.error(token, f"'{word}' must come before '{groups[latest]}' in this version")
            elif group in groups:
                value = words.NONE  # "in out" is "inout"
            groups[group] = word
            latest = max(latest, group)
        result.words[word] = token
        if decoration != words.NONE and not result.has(decoration):
            result.decorations.append(Decor(decoration, EMPTY))
        if group == words.STORAGE:
            result.storage_class = StorageClass.Input if word == "varying" and context.stage == "frag" else value
            result.storage = _STORAGE_WORDS.get(result.storage_class, "ray")
        elif group == words.PRECISION:
            result.precision = value
        elif group == words.CONST:
            result.is_const = True
        elif word == "layout":
            for entry in qualifier.entries:
                _read_layout(context, result, entry)
        elif word == "subroutine":
            context.error(
                token, "SPIR-V has no subroutines; choose the function with a switch or a specialisation constant"
            )
        elif word.startswith("spirv_"):
            from shadewright.front.glsl.spirv_intrinsics import read_spirv_qualifier

            read_spirv_qualifier(context, result, qualifier)
        else:
            result.access = merged_access(result.access, value)
            if word != "coherent" and ("coherent" in word or word == "nonprivate"):
                context.program.vulkan_memory_model = True
    if result.access & types.VOLATILE and not result.has(Decoration.Coherent):
        result.decorations.append(Decor(Decoration.Coherent, EMPTY))
    return result


def merged_access(outer: int, inner: int) -> int:
    """The flags of both, and the inner one's coherence if it has any."""
    return (outer & ((1 << types.COHERENT_SHIFT) - 1) if inner >> types.COHERENT_SHIFT else outer) | inner


def _layout_names() -> list[str]:
    return [*LAYOUTS, *[key.split()[1] for key in MODES], *FORMATS]


def _read_layout(context: Context, result: Qualified, entry: Qualifier) -> None:
    token = entry.token
    name = token.text.lower()
    mode = MODES.get(f"in {name}") or MODES.get(f"out {name}") if name not in LAYOUTS else None
    if name not in LAYOUTS and mode is None and name not in FORMATS:
        context.error(token, f"'{token.text}' is no layout qualifier{context.suggestion(name, _layout_names)}")
        return
    has_value = LAYOUTS[name][2] if name in LAYOUTS else mode is not None and mode[2]
    if has_value != (entry.value is not None):
        context.error(
            token,
            f"'{token.text}' needs a value: {token.text} = ..." if has_value else f"'{token.text}' takes no value",
        )
        return
    value: int | None = 0
    if entry.value is not None:
        if not isinstance(entry.value, Literal):
            context.features.require(
                token, "an expression in a layout qualifier", f"{ENHANCED_LAYOUTS} vulkan+140 vulkan+es310"
            )
        value = constant_integer(context, entry.value, f"the value of '{token.text}'")
    if value is None:
        return
    if value < 0 or value >> 31:
        context.error(token, f"'{token.text}' cannot be {value}")
        return
    if name in _POWERS_OF_TWO and value.bit_count() != 1:
        context.error(token, f"'{token.text}' must be a power of two")
        return
    result.layout[name] = value
    result.layout_tokens[name] = token
    if name in _PACKINGS:
        result.packing = _PACKINGS[name]
    elif name == "row_major" or name == "column_major":
        result.row_major = name == "row_major"
    elif name not in LAYOUTS and mode is None:
        result.format = FORMATS.index(name) + 1


def check_layout(context: Context, qualified: Qualified, storage: str, site: str) -> list[Decor]:
    """Refuses layout qualifiers that do not belong here, and gives the decorations of the plain ones."""
    decorations: list[Decor] = []
    storage = "task" if "taskNV" in qualified.words else storage
    for name, token in qualified.layout_tokens.items():
        if name in LAYOUTS:
            storages, sites, has_value, requirement, decoration = LAYOUTS[name]
            if name == "location" and storage == "uniform":
                sites = "variable"
        elif f"{storage} {name}" in MODES:
            storages, has_value, requirement, decoration = storage, False, MODES[f"{storage} {name}"][0], words.NONE
            sites = "variable" if name.startswith(("depth_", "stencil_ref_")) else "default"
        else:
            storages, sites = ("uniform none", "variable") if name in FORMATS else ("", "")
            has_value, requirement, decoration = False, "", words.NONE
        if (storage or "none") not in storages.split() or site not in sites:
            what = _SITE_NAMES.get(site, "a variable") if site not in sites else f"'{storage}'" if storage else "this"
            context.error(token, f"the layout qualifier '{token.text}' cannot be used on {what}")
        elif context.features.require(token, f"the layout qualifier '{token.text}'", requirement):
            if decoration != words.NONE:
                decorations.append(Decor(decoration, [qualified.layout[name]] if has_value else EMPTY))
    return decorations


def allow_only(context: Context, qualified: Qualified, groups: list[int], where: str) -> None:
    """Refuses the words of other groups. Precision is always allowed; `layout` has its own check."""
    for word, token in qualified.words.items():
        group = QUALIFIERS[word][0]
        if group != words.PRECISION and group != words.OTHER and group not in groups:
            context.error(token, f"'{word}' cannot be used on {where}")
