"""Uniforms outside blocks: images, counters, and the loose values that Vulkan has no place for."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import types
from shadewright.front.check.conversions import assemble
from shadewright.front.check.expressions import refer
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.qualifiers import Qualified
from shadewright.front.glsl.tables.words import FORMATS
from shadewright.front.glsl.type_names import spell
from shadewright.front.packing import STD430
from shadewright.front.symbols import Variable
from shadewright.front.syntax import Expr, Name
from shadewright.front.types import (
    ARRAY,
    IMAGE,
    READ_ONLY,
    STRUCT,
    WRITE_ONLY,
    Member,
    Type,
    image_of,
    image_variant,
    innermost,
    with_innermost,
)
from shadewright.source.diagnostics import failure
from shadewright.source.token import Token
from shadewright.spirv.spec import Decoration, Dim, Op, StorageClass

_MOST_LEAVES: Final = 4096
_MOST_COUNTERS: Final = 1024


def with_format(context: Context, token: Token, type: Type, qualified: Qualified, is_parameter: bool) -> Type:
    """Checks the qualifiers that only images take, and makes the format part of the type."""
    inner = innermost(type)
    is_image = inner.kind == IMAGE and image_of(inner).role == "image"
    is_attachment = is_image and image_of(inner).dim in (Dim.SubpassData, Dim.TileImageDataEXT)
    takes_access = is_image or inner.op == Op.TypeTensorARM or (is_parameter and inner.kind == types.REFERENCE)
    if (
        qualified.access & ~(types.PRECISE | types.NON_UNIFORM | types.NON_PRIVATE | types.NON_TEMPORAL)
        and not takes_access
        and inner is not types.ERROR
    ):
        context.error(token, "memory qualifiers are for images and buffers")
    if not is_parameter and ("input_attachment_index" in qualified.layout) != (
        is_attachment and image_of(inner).dim == Dim.SubpassData
    ):
        if not is_attachment:
            context.error(token, "input_attachment_index is for subpass inputs")
        elif not context.features.allows("EXT_optional_input_attachment_index"):
            context.error(token, f"'{token.text}' needs layout(input_attachment_index = ...)")
    if not qualified.format:
        is_read = is_image and not is_attachment and not is_parameter and not qualified.access & WRITE_ONLY
        if is_read and not context.features.allows("EXT_shader_image_load_formatted"):
            context.error(token, f"'{token.text}' needs a format, such as layout(rgba8), unless it is writeonly")
        return type
    name = FORMATS[qualified.format - 1]
    base = types.U32 if name.endswith("ui") else types.I32 if name.endswith("i") else types.F32
    if not is_image or inner.element.base != base + 2 * ("64" in name):
        context.error(token, f"the format {name} does not suit {spell(inner)}")
        return type
    if context.es and not name.startswith(("r32", "r64")) and not qualified.access & (READ_ONLY | WRITE_ONLY):
        context.error(token, f"an image of format {name} must be readonly or writeonly in ESSL")
    return with_innermost(type, image_variant(inner, "image", False, qualified.format))


def view_heap(context: Context, variable: Variable, qualified: Qualified) -> None:
    type = variable.type
    if type.kind != ARRAY or type.element.kind == ARRAY or "binding" in qualified.layout or "set" in qualified.layout:
        context.error(variable.token, "descriptor_heap is for an array of resources with no binding or set")
    elif not type.has_handle and not type.element.is_block:
        context.error(variable.token, f"a descriptor heap cannot hold {spell(type.element)}")
    context.heap_strides[variable] = qualified.layout.get("descriptor_stride", 0)
    context.program.has_storage_buffer_class = True


def add_uniform(context: Context, variable: Variable) -> None:
    assert variable.token is not None
    inner = innermost(variable.type)
    if inner.kind == STRUCT and inner.has_handle and not context.options.opengl:
        _scatter(context, variable, variable.token)
    elif inner.has_handle:
        context.program.interface.append(variable)
    else:
        variable.access |= READ_ONLY
        if context.options.opengl:
            context.program.interface.append(variable)
        elif not context.options.gather_uniforms:
            context.error(
                variable.token,
                f"Vulkan wants '{variable.name}' in a block: layout(binding = 0) uniform Name {{ ... }};",
            )
        elif variable.initializer is not None:
            context.error(
                variable.token,
                "a uniform's initializer would be lost in Vulkan; make it const, or set it from the host",
            )
        else:
            context.loose_uniforms.append(variable)


def _scatter(context: Context, variable: Variable, token: Token) -> None:
    """A struct that holds samplers becomes one uniform for each leaf, named as OpenGL names them."""
    if _leaf_count(variable.type) > _MOST_LEAVES:
        context.error(token, f"a uniform that mixes samplers and values has at most {_MOST_LEAVES} parts")
        return
    variable.initializer = _gathered(context, token, variable.name, variable.type, variable.precision)
    variable.storage = StorageClass.Private
    variable.access |= READ_ONLY
    variable.decorations = []
    context.program.initialized.append(variable)
    context.program.needs_legalizing = True


def _leaf_count(type: Type) -> int:
    if not type.has_handle or innermost(type).kind != STRUCT:
        return 1
    return (
        type.length * _leaf_count(type.element)
        if type.kind == ARRAY
        else sum([_leaf_count(m.type) for m in type.members])
    )


def _gathered(context: Context, token: Token, name: str, type: Type, precision: int) -> Expr:
    if not type.has_handle or innermost(type).kind != STRUCT:
        leaf = Variable(name, token, type, StorageClass.UniformConstant)
        leaf.precision = precision
        add_uniform(context, leaf)
        return refer(Name(token), leaf)
    if type.kind == ARRAY:
        parts = [_gathered(context, token, f"{name}[{at}]", type.element, precision) for at in range(type.length)]
    else:
        parts = [_gathered(context, token, f"{name}.{m.name}", m.type, m.precision) for m in type.members]
    return assemble(token, type, parts)


def add_counter(context: Context, variable: Variable, qualified: Qualified) -> None:
    """Vulkan has no atomic counters, so those of one binding become the members of a buffer."""
    binding = qualified.layout.get("binding", 0)
    offset = qualified.layout.get("offset", context.counter_offsets.get(binding, 0))
    context.counter_offsets[binding] = offset + STD430.size(variable.type)
    if offset % 4:
        context.error(variable.token, "an atomic counter's offset must be a multiple of 4")
    if context.options.opengl:
        variable.storage = StorageClass.AtomicCounter
        variable.decorate(Decoration.Offset, [offset])
        context.program.interface.append(variable)
        return
    if not context.options.gather_uniforms:
        context.error(variable.token, "Vulkan has no atomic counters; use atomicAdd on a member of a buffer")
    block = context.counter_blocks.get(binding)
    if block is None:
        type = types.struct_of(f"gl_AtomicCounterBlock_{binding}", [], variable.token)
        type.is_block, type.packing = True, STD430
        block = context.counter_blocks[binding] = Variable("", variable.token, type, StorageClass.StorageBuffer)
        context.program.interface.append(block)
    if len(block.type.members) == _MOST_COUNTERS:
        raise failure(f"a binding has at most {_MOST_COUNTERS} atomic counters", variable.token)
    for other in block.type.members:
        if other.offset < context.counter_offsets[binding] and offset < other.offset + STD430.size(other.type):
            context.error(variable.token, f"'{variable.name}' overlaps the counter '{other.name}'")
    member = Member(variable.name, variable.type, variable.token)
    member.offset = offset
    variable.block, variable.member = block, len(block.type.members)
    block.type.members.append(member)
