"""Texture types, and the instructions that sample, read, write and measure them."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.expr import Expr, binary, call, field, lanes_of, subscript, swizzle
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.images import ImageAccess, ImageType, handle_roots, is_zero
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value
from shadewright.spirv.shape import FLOAT, INT, UINT, Shape
from shadewright.spirv.spec import Dim, ImageFormat, Op

_DIMS: Final = {Dim.Dim1D: "Texture1D", Dim.Dim3D: "Texture3D", Dim.Cube: "TextureCube", Dim.Buffer: "Buffer"}
_CHANNELS: Final = ["Red", "Green", "Blue", "Alpha"]
# By ImageFormat: the number of channels, and for the normalised ones "u" or "s".
_FORMATS: Final = """4 4 4 1 4u 4s 2 2 3 1 4u 4u 2u 2u 1u 1u 4s 2s 2s 1s 1s
    4 4 4 1 2 2 2 1 1 4 4 4 1 4 2 2 2 1 1 1 1""".split()
assert len(_FORMATS) == ImageFormat.R64i + 1


def texture_type(writer: HlslWriter, image: ImageType) -> str:
    if image.dim == Dim.TileImageDataEXT:
        raise writer.lacks("tile images")
    name = _DIMS.get(image.dim, "Texture2D")
    if image.storage and image.dim == Dim.Cube:
        name = "Texture2DArray"
    else:
        name += ("MS" if image.multisampled else "") + ("Array" if image.arrayed else "")
    if image.storage and image.multisampled:
        writer.need(67, "multisampled storage images")
    norm = _FORMATS[image.format][1:] if image.storage else ""
    texel = (norm + "norm " if norm else "") + writer.shape_name(_texel(writer, image))
    return f"{'RW' if image.storage else ''}{name}<{texel}>"


def _texel(writer: HlslWriter, image: ImageType) -> Shape:
    scalar = writer.shape(image.scalar)
    return Shape(scalar.kind, scalar.width, int(_FORMATS[image.format][0]) if image.storage else 4, 1)


def image_instruction(writer: HlslWriter, inst: Inst) -> Expr | None:
    op = inst.op
    if op == Op.ImageQueryLod:
        return _query_lod(writer, inst)
    if Op.ImageQuerySizeLod <= op <= Op.ImageQuerySamples:
        return _query(writer, inst)
    access = ImageAccess(inst)
    if access.texel is not None:
        _write(writer, access, access.texel)
        return None
    if not access.sparse:
        return _read(writer, access, inst.result_type, [])
    type = inst.result_type
    status = writer.temporary(writer.numeric(UINT))
    texel = writer.keep(type.args[1], _read(writer, access, type.args[1], [status]))
    return writer.construct(type, [writer.result(status, UINT, type.args[0]), texel])


def _read(writer: HlslWriter, access: ImageAccess, type: Inst, status: list[Expr]) -> Expr:
    have = _texel(writer, access.type)
    if access.op == Op.ImageFetch or access.op == Op.ImageRead:
        expr = _load(writer, access, status)
    elif access.op == Op.ImageGather or access.op == Op.ImageDrefGather:
        expr = _gather(writer, access, type, status)
    else:
        expr = _sample(writer, access, status)
        if access.reference is not None:
            return expr
    want = writer.shape(type)
    if want.rows > have.rows:
        filled = Expr(", ".join([expr.text] + ["0", "0", "0", "1"][have.rows : want.rows]))
        return writer.construct(type, [filled])
    expr = lanes_of(expr, have.rows, 0, want.rows)
    return expr if want.kind == have.kind and want.width == have.width else writer.construct(type, [expr])


def _size(writer: HlslWriter, value: Inst) -> int:
    return writer.shape(value.result_type).rows


def _position(writer: HlslWriter, access: ImageAccess, kind: int) -> Expr:
    """A texel's integer coordinate."""
    image = access.type
    count = 3 if image.dim == Dim.Cube else image.axes + (1 if image.arrayed else 0)
    return lanes_of(writer.signed(access.coordinate, kind), _size(writer, access.coordinate), 0, count)


def texel_place(writer: HlslWriter, image: Expr, type: ImageType, position: Expr, sample: Inst | None) -> Expr:
    if sample is not None and type.multisampled:
        image = subscript(field(image, "sample"), writer.signed(sample, UINT).text)
    return subscript(image, position.text)


def _write(writer: HlslWriter, access: ImageAccess, texel: Inst) -> None:
    if access.lod is not None:
        raise writer.lacks("a write to one level of a storage image")
    want = _texel(writer, access.type)
    rows = _size(writer, texel)
    value = lanes_of(writer.signed(texel, want.kind), rows, 0, min(rows, want.rows))
    if rows < want.rows:
        value = call(writer.shape_name(want), [value] + [Expr("0")] * (want.rows - rows))
    target = texel_place(
        writer, writer.operand(access.image), access.type, _position(writer, access, UINT), access.sample
    )
    writer.line(f"{target.text} = {value.text}")


def _load(writer: HlslWriter, access: ImageAccess, status: list[Expr]) -> Expr:
    image = access.type
    texture = writer.operand(access.image)
    if image.storage:
        if access.lod is not None:
            raise writer.lacks("a read from one level of a storage image")
        if not status:
            return texel_place(writer, texture, image, _position(writer, access, UINT), access.sample)
    count = image.axes + (1 if image.arrayed else 0)
    if image.dim == Dim.SubpassData:
        if not writer.pixel:
            writer.pixel = writer.names.claim("pixel_position")
        position = Expr(f"int2({writer.pixel}.xy)")
    else:
        position = _position(writer, access, INT)
    if access.offset is not None:
        offset = writer.signed(access.offset, INT)
        position = binary(position, "+", call(f"int{count}", [offset, Expr("0")]) if image.arrayed else offset)
    arguments = [position]
    if access.sample is not None:
        arguments.append(writer.signed(access.sample, INT))
    elif image.dim != Dim.Buffer and not image.storage:
        lod = writer.signed(access.lod, INT) if access.lod is not None else Expr("0")
        arguments = [call(f"int{count + 1}", [position, lod])]
    if status and image.dim != Dim.Buffer and not image.storage:
        arguments.append(writer.zero(writer.numeric(INT, image.axes)))
    return call(field(texture, "Load").text, arguments + status)


def _sampler(writer: HlslWriter, image: Inst, compares: bool) -> Expr:
    if not compares and handle_roots(image)[-1] in writer.compared:
        raise writer.lacks("one sampler that is used both with and without a depth comparison")
    return writer.sampler(image)


def _coordinate(writer: HlslWriter, access: ImageAccess) -> list[Expr]:
    """The sampler and the coordinate, and the reference if there is one."""
    image = access.type
    count = image.axes + (1 if image.arrayed else 0)
    size = _size(writer, access.coordinate)
    whole = writer.simple(access.coordinate) if access.projects else writer.operand(access.coordinate)
    parts = [lanes_of(whole, size, 0, count)]
    if access.reference is not None:
        parts.append(writer.operand(access.reference))
    if access.projects:
        parts = [binary(part, "/", lanes_of(whole, size, count, 1)) for part in parts]
    if image.dim == Dim.Rect:
        parts[0] = binary(parts[0], "/", _texels(writer, access))
    return [_sampler(writer, access.image, access.reference is not None)] + parts


def _texels(writer: HlslWriter, access: ImageAccess) -> Expr:
    return call("float2", [swizzle(_dimensions(writer, access.image, access.type, None), "xy")])


def _sample(writer: HlslWriter, access: ImageAccess, status: list[Expr]) -> Expr:
    image = access.type
    if writer.shape(image.scalar).kind != FLOAT:
        writer.need(67, "sampling a texture of integers")
    arguments = _coordinate(writer, access)
    extra = [value for value in (access.bias, access.lod, access.dx, access.dy) if value is not None]
    method = "Bias" if access.bias is not None else "Level" if access.lod is not None else "Grad" if extra else ""
    if access.reference is not None:
        if method and all(is_zero(value) for value in extra):
            method = "" if method == "Bias" else "LevelZero"
            extra = []
        elif method:
            writer.need(67 if method == "Level" else 68, f"a depth comparison with a {method.lower()} operand")
        method = "Cmp" + method
    for value in extra:
        expr = writer.operand(value)
        arguments.append(binary(expr, "/", _texels(writer, access)) if image.dim == Dim.Rect and access.dx else expr)
    clamps = not method.endswith(("Level", "LevelZero")) and (access.min_lod is not None or len(status) > 0)
    if access.offset is not None:
        if access.offset.op not in (Op.Constant, Op.ConstantComposite, Op.ConstantNull, Op.SpecConstantComposite):
            writer.need(67, "a texel offset that is not constant")
        arguments.append(writer.signed(access.offset, INT))
    elif (clamps or status) and image.dim != Dim.Cube:
        arguments.append(writer.zero(writer.numeric(INT, image.axes)))
    if clamps:
        arguments.append(writer.operand(access.min_lod) if access.min_lod is not None else Expr("0.0f"))
    return call(field(writer.operand(access.image), "Sample" + method).text, arguments + status)


def _gather(writer: HlslWriter, access: ImageAccess, type: Inst, status: list[Expr]) -> Expr:
    if access.bias is not None or access.lod is not None:
        raise writer.lacks("a gather from a chosen level")
    method = "GatherCmp"
    if access.component is not None:
        method = "Gather" + _CHANNELS[integer_value(access.component) & 3]
    offsets = access.offsets
    if offsets is not None:
        for value in (access.coordinate, access.reference or offsets, offsets):
            writer.simplify(value)
    arguments = _coordinate(writer, access)
    name = field(writer.operand(access.image), method).text
    if offsets is not None:
        # Each component is the first texel of a gather of its own, which Direct3D puts in w.
        each = [subscript(writer.operand(offsets), str(index)) for index in range(4)]
        return writer.construct(type, [swizzle(call(name, arguments + [offset] + status), "w") for offset in each])
    if access.offset is not None:
        arguments.append(writer.signed(access.offset, INT))
    elif status and access.type.dim != Dim.Cube:
        arguments.append(Expr("int2(0, 0)"))
    return call(name, arguments + status)


def _query_lod(writer: HlslWriter, inst: Inst) -> Expr:
    image = inst.args[0]
    if handle_roots(image)[-1] in writer.compared:
        writer.need(68, "the level of detail for a comparison sampler")
    coordinate = lanes_of(
        writer.simple(inst.args[1]), _size(writer, inst.args[1]), 0, ImageType(image.result_type).axes
    )
    method = field(writer.operand(image), "CalculateLevelOfDetail").text
    arguments = [writer.sampler(image), coordinate]
    return writer.construct(inst.result_type, [call(method, arguments), call(method + "Unclamped", arguments)])


def _extents(image: ImageType) -> int:
    """How many sizes GetDimensions gives."""
    if image.dim == Dim.Cube:
        return 3 if image.arrayed or image.storage else 2
    return image.axes + (1 if image.arrayed else 0)


def _dimensions(writer: HlslWriter, handle: Inst, image: ImageType, lod: Inst | None) -> Expr:
    """A local with the sizes, and in w the number of levels or samples."""
    result = writer.temporary(writer.numeric(UINT, 4))
    arguments = [swizzle(result, lane) for lane in "xyz"[: _extents(image)]]
    if image.multisampled:
        arguments.append(swizzle(result, "w"))
    elif not image.storage and image.dim != Dim.Buffer:
        arguments = [writer.signed(lod, UINT) if lod is not None else Expr("0u")] + arguments + [swizzle(result, "w")]
    writer.line(call(field(writer.operand(handle), "GetDimensions").text, arguments).text)
    return result


def _query(writer: HlslWriter, inst: Inst) -> Expr:
    image = ImageType(inst.args[0].result_type)
    result = _dimensions(writer, inst.args[0], image, inst.args[1] if inst.op == Op.ImageQuerySizeLod else None)
    rows = _size(writer, inst)
    if inst.op == Op.ImageQueryLevels or inst.op == Op.ImageQuerySamples:
        expr = swizzle(result, "w")
    else:
        expr = swizzle(result, "xyz"[:rows])
        if image.storage and image.dim == Dim.Cube and image.arrayed:
            expr = binary(expr, "/", Expr("uint3(1u, 1u, 6u)"))
    return writer.result(expr, UINT, inst.result_type)
