"""Interface blocks, and the buffer references that are declared like them."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front import types
from shadewright.front.glsl.builtin_variables import builtin_members, declare_builtin_block, member_variables
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.interface import (
    add_stage_variable,
    capture_decorations,
    captured_size,
    check_stage_qualifiers,
    check_stage_type,
    location_count,
    one_view,
    size_per_vertex_arrays,
    size_per_view,
)
from shadewright.front.glsl.qualifiers import Qualified, allow_only, check_layout, merged_access, read_qualifiers
from shadewright.front.glsl.specs import check_members, dimensioned, members_of, require_sized, require_storable
from shadewright.front.glsl.tables import words
from shadewright.front.glsl.tables.variables import BLOCKS
from shadewright.front.glsl.type_names import spell
from shadewright.front.glsl.uniforms import view_heap
from shadewright.front.glsl.variables import resize
from shadewright.front.packing import SCALAR_PACKING, STD430, Packing, scalar_size
from shadewright.front.symbols import Decor, Symbol, TypeName, Variable, decor_value
from shadewright.front.syntax import BlockDeclaration, Expr, Field, Index, Name
from shadewright.front.types import ARRAY, ERROR, READ_ONLY, REFERENCE, WRITE_ONLY, Member, Type, innermost, same_type
from shadewright.source.token import Token
from shadewright.spirv.layout import round_up
from shadewright.spirv.spec import Decoration, StorageClass

_REQUIREMENTS: Final = {
    "uniform": "140 es300 ARB_uniform_buffer_object",
    "buffer": "",
    "ray": "",
    "shared": "EXT_shared_memory_block",
    "in": "150 es320 EXT_shader_io_blocks ARB_separate_shader_objects @tesc,tese,geom,frag,mesh",
    "out": "150 es320 EXT_shader_io_blocks ARB_separate_shader_objects @vert,tesc,tese,geom,task,mesh",
}
_STORAGE_OF_LAYOUT: Final = {
    "push_constant": StorageClass.PushConstant,
    "shaderrecordext": StorageClass.ShaderRecordBufferKHR,
    "shaderrecordnv": StorageClass.ShaderRecordBufferKHR,
}
_ONLY_FOR_MEMBERS: Final = ("flat", "smooth", "noperspective", "centroid", "sample")
_OF_WHOLE_VARIABLE: Final = (Decoration.Patch, Decoration.PerVertexKHR)


@final
class BlockName(Symbol):
    """A block's own name means nothing in the shader, but no other global may take it."""


def declare_block(context: Context, block: BlockDeclaration) -> None:
    token = block.token
    qualified = read_qualifiers(context, block.qualifiers)
    storage = qualified.storage
    if storage not in _REQUIREMENTS:
        if len(qualified.words) == len(block.qualifiers):
            context.error(token, "a block must be 'uniform', 'buffer', 'in' or 'out'")
        return
    context.features.require(token, f"a block of '{storage}'", _REQUIREMENTS[storage])
    if storage == "in" or storage == "out":
        check_stage_qualifiers(context, token, qualified, storage)
        for word in _ONLY_FOR_MEMBERS:
            if word in qualified.words:
                context.error(qualified.words[word], f"'{word}' cannot be used on a whole block; put it on the members")
    else:
        allow_only(context, qualified, [words.STORAGE] + [words.MEMORY] * (storage != "uniform"), "this block")
    decorations = check_layout(context, qualified, storage, "block")
    if token.text.startswith("gl_"):
        _redeclare_builtin(context, block, qualified, decorations)
        return
    context.check_new_name(token)
    is_reference = "buffer_reference" in qualified.layout
    reference = declare_reference(context, token, qualified) if is_reference else None
    type = reference.element if reference is not None else types.struct_of(token.text, [], token)
    type.is_block = True
    types.set_members(type, _members(context, block, qualified))
    if reference is not None:
        context.open_references.discard(reference)
    is_usable = check_members(context, token, type)
    require_storable(context, token, type)
    if is_usable and storage in context.default_packings:
        _lay_out(context, type, qualified)
    elif is_usable and "taskNV" in qualified.words:
        type.packing = qualified.packing or STD430
    if not is_reference or block.instance is not None:
        _declare_instance(context, block, qualified, type if is_usable else ERROR, decorations)


def declare_reference(context: Context, token: Token, qualified: Qualified) -> Type:
    """Also for `layout(buffer_reference) buffer Name;`, which lets a block refer to a later one."""
    earlier = context.symbols.get(token.text)
    reference = earlier.type if earlier is not None and earlier.type in context.open_references else None
    if reference is None:
        reference = Type(REFERENCE, token.text)
        reference.inner = types.struct_of(token.text, [], token)
        context.open_references.add(reference)
        context.declare(TypeName(token.text, token, reference))
    reference.alignment = qualified.layout.get("buffer_reference_align", 16)
    context.program.has_storage_buffer_class = True
    return reference


def _members(context: Context, block: BlockDeclaration, outer: Qualified) -> list[Member]:
    storage = outer.storage
    is_stage = storage == "in" or storage == "out"
    members: list[Member] = []
    for declaration in block.members:
        qualified = read_qualifiers(context, declaration.qualifiers)
        if qualified.storage and qualified.storage != storage:
            context.error(declaration.token, f"a member of this block cannot be '{qualified.storage}'")
        if is_stage:
            allow_only(
                context,
                qualified,
                [words.INVARIANCE, words.INTERPOLATE, words.AUXILIARY, words.STORAGE, words.INTERFACE],
                "this member",
            )
        else:
            allow_only(context, qualified, [words.STORAGE] + [words.MEMORY] * (storage != "uniform"), "this member")
        if declaration.spec is not None and declaration.spec.members is not None:
            context.error(declaration.token, "a struct cannot be defined inside a block; define it first")
        decorations = qualified.decorations + check_layout(context, qualified, storage, "member")
        decorations += [
            decor for decor in outer.decorations if decor_value(decorations, decor.kind) < 0 and not decor.constants
        ]
        for member in members_of(context, declaration, qualified):
            assert member.token is not None
            member.decorations = decorations.copy()
            member.access = merged_access(outer.access, member.access)
            context.has_write_only |= member.access & WRITE_ONLY != 0
            member.row_major = qualified.row_major
            member.offset = qualified.layout.get(
                "xfb_offset" if is_stage and "taskNV" not in outer.words else "offset", -1
            )
            member.alignment = qualified.layout.get("align", outer.layout.get("align", 0))
            if is_stage and "taskNV" not in outer.words and not member.name.startswith("gl_"):
                check_stage_type(context, member.token, member.type, storage, decorations)
            elif member.type.has_handle:
                context.error(member.token, f"a block cannot hold {spell(member.type)}; declare it outside")
            members.append(member)
    for member in members:
        _check_size(context, member, storage, member is members[-1])
    if storage == "out":
        _capture_members(members, outer)
    return members


def tolerate_read(context: Context, expr: Expr) -> None:
    """glslang lets `+=` and some built-ins read a writeonly member. So do we, and the member stops being one."""
    token = expr.token
    while True:
        member: Member | None = None
        if isinstance(expr, Name) and expr.variable is not None and expr.variable.block is not None:
            member = expr.variable.block.type.members[expr.variable.member]
        elif isinstance(expr, Field) and expr.member >= 0 and expr.operand.type.is_block:
            member = expr.operand.type.members[expr.member]
        if member is not None and member.access & WRITE_ONLY:
            context.diagnostics.warning(token, f"this reads '{member.name}', which is declared writeonly")
            member.access &= ~WRITE_ONLY
            member.decorations = [decor for decor in member.decorations if decor.kind != Decoration.NonReadable]
        if not isinstance(expr, (Field, Index)):
            return
        expr = expr.operand


def _check_size(context: Context, member: Member, storage: str, is_last: bool) -> None:
    assert member.token is not None
    type = member.type
    if type.kind != ARRAY:
        return
    if decor_value(member.decorations, Decoration.PerViewNV) >= 0:
        size_per_view(type)
    is_open = storage == "buffer" or (
        storage == "uniform" and context.features.allows("EXT_uniform_buffer_unsized_array")
    )
    type.runtime_sized = is_last and is_open and not type.length
    if not member.name.startswith("gl_"):
        require_sized(context, member.token, type.element if type.runtime_sized or not context.es else type)


def _capture_members(members: list[Member], outer: Qualified) -> None:
    """An offset on the block captures every member."""
    end = outer.layout.get("xfb_offset", -1)
    for member in members:
        if member.offset < 0 and "xfb_offset" in outer.layout:
            member.offset = round_up(end, SCALAR_PACKING.alignment(member.type))
        if member.offset >= 0 and "taskNV" not in outer.words:
            member.decorations.append(Decor(Decoration.Offset, [member.offset]))
            end = member.offset + captured_size(member.type)


def _lay_out(context: Context, type: Type, qualified: Qualified) -> None:
    default = context.default_packings[qualified.storage]
    is_pushed = "push_constant" in qualified.layout
    packing = qualified.packing or (STD430 if is_pushed else default)
    if "std430" in qualified.layout and qualified.storage == "uniform" and not is_pushed:
        context.features.require(
            qualified.layout_tokens["std430"], "std430 on a uniform block", "EXT_scalar_block_layout"
        )
    type.packing = packing = packing.oriented(default.row_major if qualified.row_major is None else qualified.row_major)
    if any(member.offset >= 0 or member.alignment for member in type.members):
        _check_offsets(context, type, packing)
    type.layouts = EMPTY  # arrays that are sized by their use may still grow


def _check_offsets(context: Context, type: Type, packing: Packing) -> None:
    spans: list[tuple[int, int, int]] = []
    for index, offset in enumerate(packing.layout(type).offsets):
        member = type.members[index]
        rules = packing.oriented(member.row_major)
        alignment = rules.alignment(member.type)
        # Vulkan lets a vector stand wherever it does not straddle 16 bytes.
        if member.type.kind == types.VECTOR and offset % 16 + rules.size(member.type) <= 16:
            alignment = scalar_size(member.type)
        if offset % alignment:
            context.error(
                member.token, f"the offset of '{member.name}' must be a multiple of {rules.alignment(member.type)}"
            )
        spans.append((offset, offset + rules.size(member.type), index))
    spans.sort()
    for before, after in zip(spans, spans[1:], strict=False):
        if after[0] < before[1]:
            context.error(
                type.members[after[2]].token,
                f"'{type.members[after[2]].name}' overlaps '{type.members[before[2]].name}'",
            )


def _declare_instance(
    context: Context, block: BlockDeclaration, qualified: Qualified, type: Type, decorations: list[Decor]
) -> None:
    token, instance, storage = block.token, block.instance, qualified.storage
    if f"{storage} {token.text}" in context.block_names:
        context.error(token, f"there is already a '{storage}' block named '{token.text}'")
    elif token.text in context.symbols and "buffer_reference" not in qualified.layout:
        if not isinstance(context.symbols[token.text], BlockName):
            context.error(token, f"'{token.text}' is already declared, so it cannot name a block")
    elif token.text not in context.symbols:
        context.declare(BlockName(token.text, token, types.VOID))
    context.block_names.add(f"{storage} {token.text}")
    variable = Variable("", token, type, StorageClass.Uniform if storage == "uniform" else qualified.storage_class)
    for name, storage_class in _STORAGE_OF_LAYOUT.items():
        if name in qualified.layout:
            _use_unbound_storage(context, variable, storage_class, qualified, block)
    variable.decorations = decorations + [
        d for d in qualified.decorations if d.constants or d.kind in _OF_WHOLE_VARIABLE
    ]
    is_hit = variable.storage == StorageClass.HitAttributeKHR and context.stage != "rint"
    if storage == "uniform" or variable.storage == StorageClass.ShaderRecordBufferKHR or is_hit:
        variable.access = READ_ONLY
    if instance is not None:
        context.check_new_name(instance.token)
        variable.name, variable.token = instance.token.text, instance.token
        instance.variable = variable
        if instance.initializer is not None:
            context.error(instance.token, "a block cannot have an initializer")
        if instance.dimensions:
            variable.type = dimensioned(context, type, instance.dimensions)
            require_sized(context, instance.token, variable.type.element if variable.type is not ERROR else ERROR)
    if variable.type is not ERROR and (storage == "in" or storage == "out"):
        _add_stage_block(context, token, variable, qualified)
    elif "descriptor_heap" in qualified.layout:
        view_heap(context, variable, qualified)
    else:
        context.program.interface.append(variable)
    if instance is not None:
        context.declare(variable)
    elif type is ERROR:
        for declarator in [declarator for declaration in block.members for declarator in declaration.declarators]:
            context.symbols.setdefault(
                declarator.token.text, Variable(declarator.token.text, token, ERROR, variable.storage)
            )
    else:
        for member in member_variables(variable):
            context.declare(member)


def _use_unbound_storage(
    context: Context, variable: Variable, storage: int, qualified: Qualified, block: BlockDeclaration
) -> None:
    """Push constants and shader records."""
    variable.storage = storage
    if (
        "binding" in qualified.layout
        or "set" in qualified.layout
        or (block.instance is not None and block.instance.dimensions)
    ):
        context.error(block.token, "this kind of block has no binding or set, and cannot be an array")
    if variable.type.members and variable.type.members[-1].type.runtime_sized:
        context.error(variable.type.members[-1].token, "Vulkan needs a size for an array in this kind of block")
    if any(other.storage == storage for other in context.program.interface) and not context.features.allows(
        "NV_push_constant_bank"
    ):
        context.error(block.token, "a shader can have only one block of this kind")


def _add_stage_block(context: Context, token: Token, variable: Variable, qualified: Qualified) -> None:
    members = innermost(variable.type).members
    if qualified.storage == "out":
        is_captured = any(decor_value(member.decorations, Decoration.Offset) >= 0 for member in members)
        variable.decorations += capture_decorations(context, qualified, is_captured)
    stated = [decor_value(member.decorations, Decoration.Location) for member in members]
    if max(stated) >= 0:
        location = qualified.layout.get("location", -1)
        if location < 0 and min(stated) < 0:
            context.error(token, "give the block a location, or give every member one")
        variable.decorations = [decor for decor in variable.decorations if decor.kind != Decoration.Location]
        for member, own in zip(members, stated, strict=True):
            if own < 0:
                member.decorations.append(Decor(Decoration.Location, [location]))
            location = (location if own < 0 else own) + location_count(one_view(member.type, member.decorations))
    add_stage_variable(context, variable, token)


def _redeclare_builtin(
    context: Context, block: BlockDeclaration, qualified: Qualified, decorations: list[Decor]
) -> None:
    token = block.token
    instance = block.instance.token.text if block.instance is not None else ""
    if not instance and qualified.storage == "in" and "passthrough" in qualified.layout:
        instance = "gl_in"
    row = BLOCKS.get(instance)
    if row is None or row[0] != token.text or row[1] != qualified.storage or not context.features.allows(row[2]):
        context.error(token, f"this stage has no built-in '{qualified.storage}' block {token.text} {instance}".rstrip())
        return
    if instance in context.builtin_blocks:
        context.error(token, f"{token.text} must be redeclared once, before any of it is used")
        return
    context.features.trusting = True
    own = {member.name: member for member in builtin_members(context, instance)}
    stated = _members(context, block, qualified)
    context.features.trusting = False
    members: list[Member] = []
    for member in stated:
        assert member.token is not None
        original = own.pop(member.name, None)
        if (
            original is None
            or not same_type(innermost(original.type), innermost(member.type))
            or original.type.depth != member.type.depth
        ):
            context.error(member.token, f"{token.text} has no member '{spell(member.type)} {member.name}'")
            continue
        resize(context, member.token, original.type, member.type)
        if original.type.depth > 1:
            resize(context, member.token, original.type.element, member.type.element)
        original.decorations += [d for d in member.decorations if decor_value(original.decorations, d.kind) < 0]
        original.access = member.access
        members.append(original)
    variable = declare_builtin_block(context, token, instance, members)
    variable.token = variable.token or token
    variable.decorations = decorations
    if qualified.storage == "out":
        variable.decorations += capture_decorations(context, qualified, any(member.offset >= 0 for member in stated))
    if block.instance is not None and block.instance.dimensions:
        resize(context, token, variable.type, dimensioned(context, variable.type.element, block.instance.dimensions))
        context.per_vertex_arrays.append(variable)
        size_per_vertex_arrays(context, token)
