"""The built-in types that are not plain numbers: textures, buffers, samplers, patches, streams and queries."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import types
from shadewright.front.hlsl.context import Context, Object
from shadewright.front.hlsl.numerics import ENUMERATION, height_of, scalar_of, shaped, spell
from shadewright.front.hlsl.packing import CONSTANTS, STORAGE, TEXTURE_CONSTANTS, packing_for
from shadewright.front.hlsl.tables import words
from shadewright.front.symbols import Decor
from shadewright.front.syntax import Expr
from shadewright.front.types import (
    ARRAY,
    B1,
    ERROR,
    F32,
    FOREIGN,
    IMAGE,
    INT,
    MATRIX,
    OPAQUE,
    READ_ONLY,
    SCALAR,
    STRUCT,
    U32,
    UINT,
    VOID,
    WIDTHS,
    Image,
    Member,
    Type,
    array_of,
    declared_by,
    image_of,
    is_float,
    is_signed,
    numeric,
    struct_of,
    types_within,
)
from shadewright.source.token import Token
from shadewright.spirv.spec import Decoration, Dim, ImageFormat, Op, StorageClass

_MOST_CONTROL_POINTS: Final = 32
_LONGEST_SPELLING: Final = 400


def type_key(type: Type) -> str:
    """Equal for types that are the same."""
    return f"{type_key(type.element)}[{type.length}]{type.name}" if type.kind == ARRAY else str(id(type))


def arguments_key(arguments: list[Type | Expr]) -> str:
    return ",".join([type_key(each) if isinstance(each, Type) else str(each.value) for each in arguments])


def spelled_arguments(arguments: list[Type | Expr]) -> str:
    """Cut short, since `Pair<T, T>` doubles at every level."""
    text = ", ".join([spell(each) if isinstance(each, Type) else str((each.value or [0])[0]) for each in arguments])
    return text if len(text) <= _LONGEST_SPELLING else text[:_LONGEST_SPELLING] + "..."


def object_type(
    context: Context, token: Token, name: str, arguments: list[Type | Expr], orientation: str
) -> Type | None:
    if name == "vector" or name == "matrix":
        return _sized_numeric(context, token, name, arguments)
    if name in words.IMAGES and not arguments:
        arguments = [numeric(F32, 4)]
    key = f"{name}<{arguments_key(arguments)}>{orientation if name in words.BUFFERS else ''}"
    type = context.builtin_types.get(key)
    if type is None:
        type = _made(context, token, name, arguments, orientation)
        if type is not None and type is not ERROR:
            context.builtin_types[key] = type
    return type


def _sized_numeric(context: Context, token: Token, name: str, arguments: list[Type | Expr]) -> Type:
    element = arguments[0] if arguments else types.FLOAT
    sizes = [number_given(size) for size in arguments[1:]]
    wanted = 2 if name == "matrix" else 1
    if not isinstance(element, Type) or element.kind != SCALAR or element.variant & ENUMERATION:
        return context.wrong(token, f"a {name} must be made of scalars").type
    if len(sizes) > wanted or not all(1 <= size <= 4 for size in sizes):
        return context.wrong(token, f"a {name} takes {'two sizes' if wanted == 2 else 'a size'} from 1 to 4").type
    sizes += [4] * (wanted - len(sizes))
    return shaped(scalar_of(element), sizes[0] if wanted == 2 else 0, sizes[-1])


def is_data(type: Type) -> bool:
    """Made of numbers and addresses."""
    return all(part.kind <= types.REFERENCE and not part.has_handle for part in types_within(type))


def number_given(argument: Type | Expr) -> int:
    """A template's argument, or 0 if it is no integer."""
    number = argument.value[0] if isinstance(argument, Expr) and argument.value else 0
    return number if isinstance(number, int) else 0


def is_effect_object(context: Context, type: Type) -> bool:
    made = context.objects.get(types.innermost(type)) if type.kind > MATRIX else None
    return made is not None and made.family == "effect"


def register(context: Context, type: Type, name: str, family: str, letter: str, content: Type) -> Type:
    context.objects[type] = Object(name, family, letter, content)
    return type


def _made(context: Context, token: Token, name: str, arguments: list[Type | Expr], orientation: str) -> Type | None:
    first = arguments[0] if arguments else VOID
    content = first if isinstance(first, Type) else VOID
    full_name = f"{name}<{spelled_arguments(arguments)}>" if arguments and not name.startswith("sampler") else name
    if name in words.SAMPLERS:
        return register(context, declared_by(OPAQUE, name, Op.TypeSampler, []), name, "sampler", "s", VOID)
    if name == "RaytracingAccelerationStructure":
        return register(context, declared_by(OPAQUE, name, Op.TypeAccelerationStructureKHR, []), name, "", "t", VOID)
    if name == "RayQuery":
        query = register(context, declared_by(OPAQUE, full_name, Op.TypeRayQueryKHR, []), name, "query", "", VOID)
        context.objects[query].flags = number_given(first) & 0xFFFFFFFF
        return query
    if name in words.EFFECT_TYPES:
        return register(context, struct_of(name, [], None), name, "effect", "", VOID)
    if name in words.STRUCTS:
        return context.builtin_struct(token, name, words.STRUCTS[name])
    if name.startswith("vk::") and name not in words.IMAGES:
        from shadewright.front.hlsl.inline_spirv import inline_type

        return inline_type(context, token, name, full_name, arguments)
    if name in words.BUFFERS and words.BUFFERS[name][0] == "bytes":
        return _buffer(context, token, name, name, UINT, "")
    if name not in words.TEMPLATES and name not in words.IMAGES:
        return None
    if content is VOID:
        return context.wrong(token, f"'{name}' needs the type that it holds, as in {name}<T>").type
    if name in words.IMAGES:
        return _image(context, token, name, full_name, content)
    if name in words.BUFFERS:
        return _buffer(context, token, name, full_name, content, orientation)
    if name in words.STREAMS:
        stream = struct_of(full_name, [Member("stream", UINT, None)], None)
        return register(context, stream, name, "stream", "", content)
    return _patch(context, token, name, full_name, content, arguments[-1]) if name in words.PATCHES else None


def _patch(context: Context, token: Token, name: str, full_name: str, content: Type, size: Type | Expr) -> Type:
    count = number_given(size)
    if not 1 <= count <= _MOST_CONTROL_POINTS:
        return context.wrong(token, f"an {name} holds from 1 to {_MOST_CONTROL_POINTS} control points").type
    patch = array_of(content, count)
    patch.name = full_name
    return patch


def _image(context: Context, token: Token, name: str, full_name: str, content: Type) -> Type:
    (dim, arrayed, multisampled), role = words.IMAGES[name]
    parts = [member.type for member in content.members] if content.kind == STRUCT else [content]
    base = parts[0].base if parts else F32
    is_uniform = all(part.kind <= MATRIX and part.base == base for part in parts)
    if not is_uniform or not 1 <= content.components <= 4 or (content.kind == STRUCT and dim == Dim.SubpassData):
        return context.wrong(token, f"a {name} holds up to four numbers of one type, not {spell(content)}").type
    if base == types.F64:
        return context.wrong(token, f"a {name} cannot hold doubles; store their halves as uint").type
    has_format = (role == "image" and dim != Dim.SubpassData) or dim == Dim.Buffer
    format = _format(base, content.components) if has_format and not context.settings.unknown_image_formats else 0
    type = Type(IMAGE, full_name)
    type.image = Image(dim, arrayed, multisampled, False, role, format)
    # Vulkan's texels have 32 bits or more for each component.
    wide = base if WIDTHS[base] == 64 else F32 if is_float(base) else types.I32 if is_signed(base) else U32
    type.inner = numeric(wide, 4)
    letter = "u" if role == "image" and dim != Dim.SubpassData else "s" if name.startswith("sampler") else "t"
    return register(context, type, name, "image", letter, content)


def _format(base: int, count: int) -> int:
    suffix = "f" if is_float(base) else "i" if is_signed(base) else "ui"
    channels = ["", "R", "Rg", "Rgba", "Rgba"][count]
    format: int = getattr(ImageFormat, f"{channels}{32 if base == B1 else WIDTHS[base]}{suffix}", 0)
    return format


def image_like(context: Context, type: Type, role: str, format: int) -> Type:
    """The same texture, or array of them, with another role or format."""
    if type.kind == ARRAY:
        array = array_of(image_like(context, type.element, role, format), type.length, type.length_source)
        array.runtime_sized = type.runtime_sized
        return array
    key = f"{id(type)} {role} {format}"
    variant = context.builtin_types.get(key)
    if variant is None:
        image = image_of(type)
        variant = context.builtin_types[key] = Type(IMAGE, type.name)
        variant.image = Image(image.dim, image.arrayed, image.multisampled, False, role, format)
        variant.inner = type.inner
        context.objects[variant] = context.objects[type]
    return variant


def new_member(context: Context, name: str, type: Type, token: Token | None, orientation: str) -> Member:
    member = Member(name, type, token)
    if height_of(types.innermost(type)):
        is_row_major = orientation == "row_major" if orientation else context.settings.row_major
        member.row_major = not is_row_major  # it is stored as its transpose
    return member


def block_of(context: Context, name: str, members: list[Member], use: int) -> Type:
    block = struct_of(name, members, None)
    block.is_block = True
    context.blocks.append(block)
    block.packing = packing_for(context.settings.layout, use)
    return block


def make_read_only(member: Member, storage: int) -> Member:
    member.access |= READ_ONLY
    if storage == StorageClass.StorageBuffer:
        member.decorations = [*member.decorations, Decor(Decoration.NonWritable, EMPTY)]
    return member


def constant_buffer(context: Context, name: str, content: Type, storage: int, use: int) -> Type:
    """A block with the members of a struct."""
    members: list[Member] = []
    for member in content.members:
        copy = Member(member.name, member.type, member.token)
        copy.precision, copy.row_major, copy.offset = member.precision, member.row_major, member.offset
        members.append(make_read_only(copy, storage))
    block = _addressed(block_of(context, f"{name}<{content.name}>", members, use), storage)
    block.output_name = f"type.{name}.{content.name}"
    context.scopes[block] = context.scopes[content]
    return register(context, block, name, "constant", "b" if use == CONSTANTS else "t", content)


def _addressed(block: Type, storage: int) -> Type:
    block.address_space = storage
    block.has_handle = True
    return block


def _buffer(context: Context, token: Token, name: str, full_name: str, content: Type, orientation: str) -> Type:
    family, letter = words.BUFFERS[name]
    scope = context.scopes.get(types.innermost(content))
    if content.has_handle or content.kind > FOREIGN or (scope is not None and not scope.is_complete):
        return context.wrong(token, f"a {name} cannot hold {spell(content)}").type
    if family == "constant":
        if content.kind != STRUCT or scope is None:
            return context.wrong(token, f"a {name} holds a struct, not {spell(content)}").type
        if letter == "b":
            return constant_buffer(context, name, content, StorageClass.Uniform, CONSTANTS)
        return constant_buffer(context, name, content, StorageClass.StorageBuffer, TEXTURE_CONSTANTS)
    elements = array_of(content, 0)
    elements.runtime_sized = True
    member = new_member(context, "", elements, None, orientation)
    if letter == "t":
        make_read_only(member, StorageClass.StorageBuffer)
    block = _addressed(block_of(context, full_name, [member], STORAGE), StorageClass.StorageBuffer)
    block.output_name = f"type.{name}" if family == "bytes" else f"type.{name}.{_output_spelling(content)}"
    return register(context, block, name, family, letter, content)


def _output_spelling(type: Type) -> str:
    """As DXC spells an element in the name of a buffer's type."""
    if type.kind > MATRIX or type.name:
        return type.name
    scalar = spell(numeric(type.base))
    return (
        f"mat{type.columns}v{type.rows}{scalar}"
        if type.kind == MATRIX
        else f"v{type.rows}{scalar}"
        if type.rows > 1
        else scalar
    )


def counter_block(context: Context) -> Type:
    block = context.builtin_types.get("<counter>")
    if block is None:
        block = block_of(context, "type.ACSBuffer.counter", [Member("counter", INT, None)], STORAGE)
        context.builtin_types["<counter>"] = _addressed(block, StorageClass.StorageBuffer)
    return block
