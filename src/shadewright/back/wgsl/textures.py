"""Texture types, and the instructions that sample, read, write and measure textures."""

from __future__ import annotations

from shadewright.back.expr import Expr, binary, call, field, lanes_of
from shadewright.back.images import ImageAccess, ImageType, handle_roots, is_zero
from shadewright.back.names import enumerant
from shadewright.back.types import value_type
from shadewright.back.wgsl.resources import may_write
from shadewright.back.wgsl.tables.interface import DIMENSIONS, FORMATS
from shadewright.back.wgsl.writer import WgslWriter
from shadewright.spirv.constants import scalar_value
from shadewright.spirv.graph import Inst
from shadewright.spirv.shape import FLOAT, INT, UINT, Shape
from shadewright.spirv.spec import Decoration, Dim, ExecutionModel, Op


def texture_type(writer: WgslWriter, owner: Inst) -> str:
    """Of a variable or parameter."""
    image = ImageType(value_type(owner))
    depth = writer.is_depth(owner)
    shape = writer.shape(image.scalar)
    writer.shape_name(shape)
    scalar = writer.type_name(writer.numeric(shape.kind))
    name = DIMENSIONS.get((Dim.Dim2D if _is_row(image, depth) else image.dim, image.arrayed), "")
    flat = name == "2d" or name == "2d_array"
    if image.multisampled:
        if name != "2d" or image.storage:
            raise writer.lacks(f"multisampled {_described(image)} {'images' if image.storage else 'textures'}")
        return "texture_depth_multisampled_2d" if depth else f"texture_multisampled_2d<{scalar}>"
    if not name or (depth and not flat and image.dim != Dim.Cube) or (image.storage and image.dim == Dim.Cube):
        raise writer.lacks(
            f"{_described(image)} {'images' if image.storage else 'depth textures' if depth else 'textures'}"
        )
    if not image.storage:
        return f"texture_depth_{name}" if depth else f"texture_{name}<{scalar}>"
    if not 0 < image.format < len(FORMATS):
        raise writer.lacks("an image with no format; declare one, such as rgba8")
    access = "read"
    if may_write(writer, owner) and (owner in writer.facts.written or owner not in writer.facts.read):
        access = "read_write" if owner in writer.facts.read and not owner.has(Decoration.NonReadable) else "write"
    return f"texture_storage_{name}<{FORMATS[image.format]}, {access}>"


def _is_row(image: ImageType, depth: bool) -> bool:
    """Whether it is a kind of 1D texture that WGSL lacks, and so a 2D one that is one texel high."""
    return image.dim == Dim.Dim1D and (image.arrayed or depth)


def _described(image: ImageType) -> str:
    return enumerant("Dim", image.dim).removeprefix("Dim") + (" array" if image.arrayed else "")


def image_instruction(writer: WgslWriter, inst: Inst) -> Expr:
    if Op.ImageQuerySizeLod <= inst.op <= Op.ImageQuerySamples:
        return _query(writer, inst)
    access = ImageAccess(inst)
    if access.sparse or access.min_lod is not None:
        raise writer.lacks("sparse textures" if access.sparse else "a clamp on the level of detail")
    depth = writer.is_depth(handle_roots(access.image)[0])
    if access.op == Op.ImageFetch or access.op == Op.ImageRead or access.op == Op.ImageWrite:
        texel = _texel(writer, access, depth)
    else:
        texel = _sample(writer, access, depth)
    if access.texel is not None:
        return texel
    wanted = writer.shape(inst.result_type)
    kind = writer.shape(access.type.scalar).kind
    gathers = access.op == Op.ImageGather or access.op == Op.ImageDrefGather
    if depth and access.reference is None and not gathers:
        texel = Expr(f"vec4f({texel.text}, 0.0, 0.0, 1.0)")
    if access.reference is None:
        texel = lanes_of(texel, 4, 0, wanted.rows)
    return texel if wanted.width == 32 and wanted.kind == kind else call(writer.shape_name(wanted), [texel])


def _query(writer: WgslWriter, inst: Inst) -> Expr:
    if inst.op == Op.ImageQueryLod:
        raise writer.lacks("a query for the level of detail")
    texture = writer.simple(inst.args[0])
    image = ImageType(inst.args[0].result_type)
    if inst.op == Op.ImageQueryLevels or inst.op == Op.ImageQuerySamples:
        size = call("textureNumLevels" if inst.op == Op.ImageQueryLevels else "textureNumSamples", [texture])
    else:
        size = call("textureDimensions", [texture] + [writer.operand(level) for level in inst.args[1:]])
        is_row = _is_row(image, writer.is_depth(handle_roots(inst.args[0])[0]))
        if is_row:
            size = field(size, "x")
        if image.arrayed:
            size = call("vec2u" if is_row else "vec3u", [size, call("textureNumLayers", [texture])])
    return writer.result(size, UINT, inst.result_type)


def _single(writer: WgslWriter, value: Inst) -> Expr:
    """A float operand, at 32 bits."""
    shape = writer.shape(value.result_type)
    expr = writer.operand(value)
    return expr if shape.width == 32 else call(writer.shape_name(Shape(FLOAT, 32, shape.rows, 1)), [expr])


def _texel(writer: WgslWriter, access: ImageAccess, depth: bool) -> Expr:
    image = access.type
    size = writer.shape(access.coordinate.result_type).rows
    if image.arrayed:
        writer.simplify(access.coordinate)
    whole = writer.operand(access.coordinate) if access.offset is None else writer.signed(access.coordinate, INT)
    position = lanes_of(whole, size, 0, image.axes)
    if access.offset is not None:
        position = binary(position, "+", writer.signed(access.offset, INT))
    if _is_row(image, depth):
        position = call("vec2", [position, Expr("0")])
    if image.dim == Dim.SubpassData:
        position = Expr(f"vec2i({writer.stage_input('position', 'vec4f')}.xy)")
    arguments = [writer.operand(access.image), position]
    if image.arrayed:
        arguments.append(lanes_of(whole, size, image.axes, 1))
    if access.texel is not None:
        return call("textureStore", arguments + [_four(writer, access.texel, writer.shape(image.scalar).kind)])
    last = access.sample or access.lod
    if not image.storage:
        arguments.append(writer.operand(last) if last is not None else Expr("0"))
    elif last is not None:
        raise writer.lacks("a level of an image")
    return call("textureLoad", arguments)


def _four(writer: WgslWriter, texel: Inst, kind: int) -> Expr:
    shape = writer.shape(texel.result_type)
    value = _single(writer, texel) if kind == FLOAT else writer.signed(texel, kind)
    if shape.rows == 4:
        return value
    return writer.construct(writer.numeric(kind, 4), [value] + [writer.zero(writer.numeric(kind))] * (4 - shape.rows))


def _sample(writer: WgslWriter, access: ImageAccess, depth: bool) -> Expr:
    image = access.type
    gathers = access.op == Op.ImageGather or access.op == Op.ImageDrefGather
    sampler = handle_roots(access.image)[-1]
    if access.reference is None and writer.is_depth(sampler):
        raise writer.lacks("a sampler that is used both with and without a comparison")
    is_row = _is_row(image, depth)
    is_line = image.dim == Dim.Dim1D and not is_row
    by_gathers = not gathers and writer.shape(image.scalar).kind != FLOAT
    if by_gathers:
        if (image.dim != Dim.Dim2D and not is_row) or access.lod is None or not is_zero(access.lod):
            raise writer.lacks("sampling integers, except from level 0 of a 2D texture; use textureLod or texelFetch")
        writer.simplify(access.coordinate)
    moved = access.offsets is not None or (access.offset is not None and (is_line or not _is_small(access.offset)))
    if moved and not gathers and not is_line:
        raise writer.lacks("a texel offset that is not a constant from -8 to 7")
    if image.arrayed or access.projects or access.offsets is not None:
        writer.simplify(access.coordinate)
        if access.reference is not None:
            writer.simplify(access.reference)
    size = writer.shape(access.coordinate.result_type).rows
    whole = _single(writer, access.coordinate)
    position = lanes_of(whole, size, 0, image.axes)
    rest: list[Expr] = []
    if image.arrayed:
        rest.append(Expr(f"i32(round({lanes_of(whole, size, image.axes, 1).text}))"))
    if access.reference is not None:
        rest.append(_single(writer, access.reference))
    if access.projects:
        divisor = lanes_of(whole, size, image.axes, 1)
        if not writer.reads and not writer.uses_locals:  # it may be a constant, and zero
            divisor = writer.keep(writer.numeric(FLOAT), divisor)
        position = binary(position, "/", divisor)
        rest = [binary(reference, "/", divisor) for reference in rest]
    if is_row:
        position = call("vec2f", [position, Expr("0.5")])
    first = [writer.operand(access.image), writer.sampler(access.image)]
    texture = first[0]
    name = ""
    if gathers:
        if access.bias is not None or access.lod is not None:
            raise writer.lacks("a gather from another level than the first")
        name = "textureGather" if access.reference is None else "textureGatherCompare"
        if access.component is not None and not depth:
            if access.component.op != Op.Constant and access.component.op != Op.ConstantNull:
                raise writer.lacks("a gather whose component is not a constant")
            first.insert(0, writer.operand(access.component))
    elif not by_gathers:
        name = _level(writer, access, depth, rest)
    if access.offsets is not None:
        offsets = writer.simple(access.offsets)
        corners = [writer.part(offsets, access.offsets.result_type, index) for index in range(4)]
        texels = [field(call(name, first + [_shifted(position, at, texture, 2)] + rest), "w") for at in corners]
        return writer.construct(writer.numeric(writer.shape(image.scalar).kind, 4), texels)
    if access.offset is not None and moved:
        position = _shifted(position, writer.operand(access.offset), texture, image.axes)
    elif access.offset is not None:
        offset = writer.signed(access.offset, INT)
        rest.append(call("vec2i", [offset, Expr("0")]) if is_row else offset)
    if by_gathers:
        return _nearest(writer, writer.shape(image.scalar).kind, first, position, rest)
    return call(name, first + [position] + rest)


def _nearest(writer: WgslWriter, kind: int, first: list[Expr], position: Expr, rest: list[Expr]) -> Expr:
    """Only a gather takes integers through a sampler. It is aimed at the far corner of the texel that is wanted."""
    size = writer.keep(writer.numeric(FLOAT, 2), call("vec2f", [call("textureDimensions", first[:1])]))
    texel = call("floor", [binary(position, "*", size)])
    corner = writer.keep(writer.numeric(FLOAT, 2), binary(binary(texel, "+", Expr("1.0")), "/", size))
    channels = [field(call("textureGather", [Expr(str(at))] + first + [corner] + rest), "w") for at in range(4)]
    return writer.construct(writer.numeric(kind, 4), channels)


def _level(writer: WgslWriter, access: ImageAccess, depth: bool, rest: list[Expr]) -> str:
    """Adds the arguments that choose the level of detail, and returns the function's name."""
    explicit = [operand for operand in (access.lod, access.dx, access.dy) if operand is not None]
    if not explicit and writer.program.stage != ExecutionModel.Fragment:
        raise writer.lacks("derivatives outside a fragment shader")
    if access.reference is not None:
        if not all(is_zero(operand) for operand in explicit + ([access.bias] if access.bias is not None else [])):
            raise writer.lacks("a depth comparison with a bias, with gradients or at another level than 0")
        return "textureSampleCompareLevel" if explicit else "textureSampleCompare"
    is_row = _is_row(access.type, depth)
    if access.type.dim == Dim.Dim1D and not is_row:  # it has only one level
        rest += [Expr("0.0")] if explicit else []
        return "textureSampleLevel" if explicit else "textureSample"
    if access.lod is not None:
        level = _single(writer, access.lod)
        rest.append(Expr(f"i32(round({level.text}))") if depth else level)
        return "textureSampleLevel"
    if access.bias is None and not explicit:
        return "textureSample"
    if depth:
        raise writer.lacks("a bias or gradients for a texture that is also used in depth comparisons")
    if access.bias is not None:
        rest.append(_single(writer, access.bias))
        return "textureSampleBias"
    gradients = [_single(writer, operand) for operand in explicit]
    rest += [call("vec2f", [gradient, Expr("0.0")]) for gradient in gradients] if is_row else gradients
    return "textureSampleGrad"


def _is_small(offset: Inst) -> bool:
    """Whether WGSL takes it as an offset."""
    if offset.op not in (Op.Constant, Op.ConstantComposite, Op.ConstantNull):
        return False
    return all(-8 <= int(scalar_value(part)) <= 7 for part in ([offset] if offset.op == Op.Constant else offset.args))


def _shifted(position: Expr, offset: Expr, texture: Expr, axes: int) -> Expr:
    """By whole texels of the first level."""
    type = "vec2f" if axes == 2 else "f32"
    return binary(position, "+", binary(call(type, [offset]), "/", call(type, [call("textureDimensions", [texture])])))
