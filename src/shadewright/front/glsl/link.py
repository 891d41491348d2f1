"""Gives out the locations and bindings that the source leaves open, alike in all stages of a pipeline."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import types
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.features import STAGE_NAMES
from shadewright.front.glsl.type_names import spell
from shadewright.front.packing import STD140
from shadewright.front.symbols import Variable, decor_value
from shadewright.front.types import ARRAY, STRUCT, Member, Type, innermost
from shadewright.spirv.spec import Decoration, StorageClass

DEFAULT_BLOCK: Final = "gl_DefaultUniformBlock"
_BOUND: Final = (
    StorageClass.UniformConstant,
    StorageClass.Uniform,
    StorageClass.StorageBuffer,
    StorageClass.AtomicCounter,
    StorageClass.TileAttachmentQCOM,
)


def link_name(variable: Variable) -> str:
    """Blocks are matched by their own name, not their instance's."""
    inner = innermost(variable.type)
    return inner.name if inner.is_block else variable.name


def alike(a: Type, b: Type) -> bool:
    """Whether two files mean the same type."""
    if a.kind != b.kind:
        return False
    if a.kind == ARRAY:
        return (a.length == b.length or not a.length or not b.length) and alike(a.element, b.element)
    if a.kind == STRUCT:
        return len(a.members) == len(b.members) and all(
            alike(x.type, y.type) for x, y in zip(a.members, b.members, strict=True)
        )
    return a.name == b.name if a.kind == types.REFERENCE else types.same_type(a, b)


def mismatch(context: Context, variable: Variable, other_context: Context, other: Variable) -> None:
    where = f"the {STAGE_NAMES[other_context.stage]} shader"
    mine, theirs = spell(variable.type), spell(other.type)
    detail = f"is {mine} here, but {theirs} in {where}" if mine != theirs else f"has other members in {where}"
    context.error(variable.token, f"'{link_name(variable)}' {detail}").note("it is declared here", other.token)


def gather_uniforms(contexts: list[Context]) -> None:
    """Every stage that has loose uniforms gets the same block, with those of all stages."""
    first: dict[str, tuple[Context, Variable]] = {}
    for context in contexts:
        for variable in context.loose_uniforms:
            other_context, other = first.setdefault(variable.name, (context, variable))
            if other is not variable and not alike(variable.type, other.type):
                mismatch(context, variable, other_context, other)
    for context in contexts:
        if not context.loose_uniforms:
            continue
        own = {variable.name: variable for variable in context.loose_uniforms}
        type = types.struct_of(DEFAULT_BLOCK, [], None)
        type.is_block, type.packing = True, STD140
        block = Variable("", context.loose_uniforms[0].token, type, StorageClass.Uniform)
        for name, (_, declared) in first.items():
            variable = own.get(name, declared)
            if name in own:
                variable.block, variable.member = block, len(type.members)
            member = Member(name, variable.type, variable.token)
            member.precision = variable.precision
            type.members.append(member)
        types.set_members(type, type.members)
        context.check_struct_size(block.token, type)
        context.program.interface.insert(0, block)


def assign_bindings(contexts: list[Context]) -> None:
    resources = [
        (context, variable)
        for context in contexts
        for variable in context.program.interface
        if variable.storage in _BOUND and (variable.type.has_handle or innermost(variable.type).is_block)
    ]
    stated: dict[str, int] = {}
    taken: set[tuple[int, int]] = set()
    first: dict[str, tuple[Context, Variable]] = {}
    for context, variable in resources:
        binding = decor_value(variable.decorations, Decoration.Binding)
        if binding >= 0:
            stated.setdefault(link_name(variable), binding)
            taken.update([(_set_of(variable), binding + at) for at in range(_binding_count(context, variable))])
            continue
        other_context, other = first.setdefault(link_name(variable), (context, variable))
        if (
            other_context is not context
            and not alike(variable.type, other.type)
            and not other.type.name.startswith("gl_")
        ):
            mismatch(context, variable, other_context, other)
    lowest_free: dict[int, int] = {}
    for context, variable in resources:
        name, group = link_name(variable), _set_of(variable)
        if decor_value(variable.decorations, Decoration.Binding) < 0:
            if not context.options.assign_bindings and not name.startswith("gl_"):
                context.error(variable.token, f"'{name}' needs layout(binding = ...)")
            if name not in stated:
                count, binding = (
                    _binding_count(context, variable),
                    lowest_free.get(group, context.options.first_assigned_binding),
                )
                while any((group, binding + at) in taken for at in range(count)):
                    binding += 1
                stated[name], lowest_free[group] = binding, binding + count
            variable.decorate(Decoration.Binding, [stated[name]])
        if not context.options.opengl and decor_value(variable.decorations, Decoration.DescriptorSet) < 0:
            variable.decorate(Decoration.DescriptorSet, [0])
        if not context.options.opengl and variable.type.kind == ARRAY and variable.type.element.kind == ARRAY:
            _flatten(context, variable)


def _flatten(context: Context, variable: Variable) -> None:
    context.program.nested_resources = [*context.program.nested_resources, variable]
    type = variable.type
    while type.kind == ARRAY:
        if type.length_source is not None:
            context.error(
                variable.token, "an array of arrays of resources cannot have a specialisation constant as a size"
            )
            return
        type = type.element


def _set_of(variable: Variable) -> int:
    return max(decor_value(variable.decorations, Decoration.DescriptorSet), 0)


def _binding_count(context: Context, variable: Variable) -> int:
    """In OpenGL each element of an array has a binding of its own."""
    return min(max(variable.type.length, 1), 4096) if context.options.opengl else 1
