"""What the host sets: resources, push constants, and the members of cbuffers and of $Globals."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.hlsl.attributes import number_of
from shadewright.front.hlsl.constants import is_open
from shadewright.front.hlsl.context import Context, Qualified, Resource
from shadewright.front.hlsl.nodes import member_of, name_of
from shadewright.front.hlsl.numerics import precision_of, spell
from shadewright.front.hlsl.objects import (
    block_of,
    constant_buffer,
    image_like,
    make_read_only,
    new_member,
)
from shadewright.front.hlsl.packing import CONSTANTS, STORAGE, TEXTURE_CONSTANTS
from shadewright.front.hlsl.registers import add_resource, packed_offset, read_register
from shadewright.front.hlsl.syntax import Group
from shadewright.front.symbols import Variable
from shadewright.front.syntax import (
    Qualifier,
)
from shadewright.front.types import (
    ARRAY,
    COHERENT_SHIFT,
    IMAGE,
    READ_ONLY,
    STRUCT,
    image_of,
    innermost,
    set_members,
)
from shadewright.source.token import Token
from shadewright.spirv.spec import Decoration, Dim, Op, Scope, StorageClass

_UNBOUND: Final = ("vk::push_constant", "vk::shader_record_ext", "vk::shader_record_nv")


def is_unbound(said: Qualified) -> bool:
    return any(name in said.attributes for name in _UNBOUND)


def _unbound_storage(context: Context, token: Token, is_pushed: bool) -> int:
    if is_pushed and context.has_push_constants:
        context.error(token, "a shader can have only one block of push constants")
    context.has_push_constants |= is_pushed
    return StorageClass.PushConstant if is_pushed else StorageClass.ShaderRecordBufferKHR


def declare_unbound(context: Context, variable: Variable, token: Token, said: Qualified) -> None:
    """Push constants, or a shader record."""
    made = context.objects.get(variable.type)
    content = made.content if made is not None and made.family == "constant" else variable.type
    is_pushed = "vk::push_constant" in said.attributes
    if (
        content.kind != STRUCT
        or content.has_handle
        or content not in context.scopes
        or (not is_pushed and made is None)
    ):
        wanted = (
            "push constants must be a struct of numbers" if is_pushed else "a shader record must be a ConstantBuffer"
        )
        context.error(token, f"{wanted}, not {spell(variable.type)}")
        return
    variable.storage = _unbound_storage(context, token, is_pushed)
    name = "ConstantBuffer" if made is not None else "PushConstant"
    variable.type = constant_buffer(context, name, content, variable.storage, STORAGE)
    variable.is_const = True


def make_coherent(variable: Variable) -> None:
    if not variable.access >> COHERENT_SHIFT:
        variable.decorate(Decoration.Coherent, EMPTY)
        variable.access |= Scope.QueueFamily + 1 << COHERENT_SHIFT


def declare_resource(context: Context, variable: Variable, said: Qualified, annotations: list[Qualifier]) -> None:
    type, token = variable.type, variable.token
    inner = innermost(type)
    variable.is_const = True
    variable.storage = inner.address_space if inner.address_space >= 0 else StorageClass.UniformConstant
    type.runtime_sized = is_open(type)
    if inner.op == Op.TypeRayQueryKHR:
        context.error(token, "a RayQuery must be local or static")
    if "globallycoherent" in said.words:
        make_coherent(variable)
    is_attachment = inner.kind == IMAGE and image_of(inner).dim == Dim.SubpassData
    if not is_attachment and "vk::input_attachment_index" in said.attributes:
        context.error(token, "only a SubpassInput can have 'vk::input_attachment_index'")
    elif is_attachment and (type.kind == ARRAY or "vk::input_attachment_index" in said.attributes):
        variable.decorate(Decoration.InputAttachmentIndex, [number_of(said, "vk::input_attachment_index", 0)])
    if "vk::combinedImageSampler" in said.attributes and inner.kind == IMAGE and image_of(inner).role == "texture":
        variable.type = image_like(context, type, "sampler", 0)
    made = context.objects.get(inner)
    if made is not None and made.family in ("structured", "append", "consume") and type.depth > inner.depth + 1:
        context.error(token, "an array of structured buffers can have only one dimension")
    if made is None:
        context.program.needs_legalizing = context.has_resource_structs = True
    resource = Resource(variable, said, made.letter if made is not None else "")
    read_register(context, resource, annotations)
    add_resource(context, resource)


def add_uniform(
    context: Context,
    variable: Variable,
    said: Qualified,
    annotations: list[Qualifier],
    orientation: str,
    block: Variable | None,
) -> None:
    """Makes it a member of a cbuffer, or of $Globals."""
    type = variable.type
    if is_open(type):
        context.error(variable.token, f"'{variable.name}' needs a size")
    member = new_member(context, variable.name, type, variable.token, orientation)
    member.precision = precision_of(type)
    member.offset = number_of(said, "vk::offset")
    if annotations and member.offset < 0:
        member.offset = packed_offset(context, annotations, type, "register" if block is None else "packoffset")
    context.has_offsets |= member.offset >= 0
    if block is None:
        block = context.globals_block
        if block is None:
            block = context.globals_block = _new_block(context, "$Globals", variable.token, CONSTANTS)
            resource = Resource(block, Qualified(), "b")
            resource.role = "globals"
            add_resource(context, resource)
    variable.block, variable.member, variable.storage = block, len(block.type.members), block.storage
    block.type.members.append(make_read_only(member, block.storage))
    if context.is_direct3d9 or (block is context.globals_block and context.settings.version == 2016):
        context.assignable_uniforms.append(variable)
    else:
        variable.access = READ_ONLY


def copy_assigned_uniforms(context: Context) -> None:
    """Older code assigns to globals that the host sets. Each of those becomes a static that starts as a copy."""
    for variable in context.assignable_uniforms:
        if variable.written and variable.block is not None and variable.token is not None:
            variable.initializer = member_of(name_of(variable.token, variable.block), variable.member)
            variable.block, variable.storage = None, StorageClass.Private
            context.program.initialized.insert(0, variable)


def _new_block(context: Context, name: str, token: Token | None, use: int) -> Variable:
    storage = StorageClass.Uniform if use == CONSTANTS else StorageClass.StorageBuffer
    return Variable(name, token, block_of(context, f"type.{name}", [], use), storage)


def close_block(context: Context, block: Variable) -> None:
    set_members(block.type, block.type.members)
    context.check_struct_size(block.token, block.type)


def open_buffer(context: Context, group: Group, said: Qualified) -> Variable:
    """The block of a cbuffer or tbuffer."""
    use = STORAGE if is_unbound(said) else CONSTANTS if group.keyword == "cbuffer" else TEXTURE_CONSTANTS
    block = _new_block(context, group.token.text, group.token, use)
    if is_unbound(said):
        block.storage = _unbound_storage(context, group.token, "vk::push_constant" in said.attributes)
    return block


def close_buffer(context: Context, group: Group, said: Qualified, block: Variable) -> None:
    close_block(context, block)
    resource = Resource(block, said, "b" if block.storage == StorageClass.Uniform else "t")
    read_register(context, resource, group.annotations)
    if block.type.members and not is_unbound(said):
        add_resource(context, resource)
