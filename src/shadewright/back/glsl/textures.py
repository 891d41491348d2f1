"""The types of textures, images and samplers, and the functions on them."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.expr import Expr, binary, call, lanes_of
from shadewright.back.glsl.tables.variables import DIMENSIONS
from shadewright.back.glsl.writer import GlslWriter
from shadewright.back.images import ImageAccess, ImageType, handle_roots, is_zero
from shadewright.back.types import value_type
from shadewright.passes.effects import is_chain
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array, without_arrays
from shadewright.spirv.shape import FLOAT, INT
from shadewright.spirv.spec import Decoration, Dim, ExecutionModel, Op

_FETCHES: Final = "texel fetches, offsets or texture sizes"
_SHADOW_LEVELS: Final = "a level, bias or offset with this depth comparison"


def handle_type(writer: GlslWriter, type: Inst, compares: bool) -> str:
    """Of an image, a sampler or a sampled image."""
    if type.op == Op.TypeSampler:
        return "samplerShadow" if compares else "sampler"
    image = ImageType(type)
    shape = writer.shape(image.scalar)
    prefix = ""
    if shape.kind != FLOAT:
        writer.need("64-bit images" if shape.width == 64 else "integer textures")
        prefix = ("i" if shape.kind == INT else "u") + ("64" if shape.width == 64 else "")
    if image.dim == Dim.SubpassData and writer.dialect.vulkan:
        return f"{prefix}subpassInput{'MS' if image.multisampled else ''}"
    if image.dim not in DIMENSIONS:
        raise writer.lacks("this kind of image")
    feature, name = DIMENSIONS[image.dim]
    writer.need(feature)
    if image.multisampled:
        writer.need("multisampled array textures" if image.arrayed else "multisampled textures")
        name += "MS"
    if image.arrayed:
        writer.need("arrays of cube maps" if image.dim == Dim.Cube else "array textures")
        name += "Array"
    if image.storage:
        writer.need("storage images")
        if image.multisampled:
            writer.need("multisampled storage images")
        return f"{prefix}image{name}"
    if type.op == Op.TypeImage and writer.dialect.vulkan:
        return f"{prefix}texture{name}"
    if compares:
        if prefix or image.multisampled or image.dim == Dim.Dim3D or image.dim == Dim.Buffer:
            raise writer.lacks("a depth comparison in this kind of texture")
        writer.need("depth comparisons")
    return f"{prefix}sampler{name}{'Shadow' if compares else ''}"


def handle_declarator(writer: GlslWriter, owner: Inst, type: Inst, name: str, compares: bool) -> str:
    inner = without_arrays(type)
    if inner.op == Op.TypeAccelerationStructureKHR:
        return writer.declarator(type, name)
    precision = "highp " if writer.dialect.es else ""
    if writer.keeps_precision and owner.has(Decoration.RelaxedPrecision):
        precision = "mediump "
    return f"{precision}{handle_type(writer, inner, compares)} {name}{array_sizes(writer, type)}"


def array_sizes(writer: GlslWriter, type: Inst) -> str:
    sizes = ""
    while is_array(type):
        if sizes:
            writer.need("arrays of arrays")
        if type.op == Op.TypeRuntimeArray:
            writer.need("arrays of resources that have no size")
        sizes += f"[{writer.array_size(type)}]"
        type = type.args[0]
    return sizes


def sampler_key(writer: GlslWriter, sampler: Inst | None) -> tuple[Inst | None, str]:
    """The variable that a sampler comes from, and a text that tells the sampler from every other."""
    if sampler is None:
        return None, ""
    key = ""
    while sampler.op != Op.Variable:
        if not sampler.args or (is_chain(sampler) and any(index.op != Op.Constant for index in sampler.args[1:])):
            raise writer.lacks("a sampler that is chosen apart from its texture as the shader runs", sampler)
        if is_chain(sampler):
            key = "".join([f"_{index.words[0]}" for index in sampler.args[1:]]) + key
        sampler = sampler.args[0]
    return sampler, f"{key} {id(sampler)}"


def combine(writer: GlslWriter, inst: Inst) -> Expr:
    image = writer.operand(inst.args[0])
    roots = handle_roots(inst)
    if without_arrays(value_type(roots[0])).op == Op.TypeSampledImage:
        places = {(root.decoration(Decoration.DescriptorSet), root.decoration(Decoration.Binding)) for root in roots}
        if len(places) > 1:
            raise writer.lacks("a new sampler for a texture that is combined with one already")
        return image
    if writer.dialect.vulkan:
        sampler = writer.operand(inst.args[1])
        expr = call(handle_type(writer, inst.result_type, writer.comparing), [image, sampler])
        non_uniform = writer.non_uniform and writer.dialect.enable("a non-uniform index into resources")
        return call("nonuniformEXT", [expr]) if non_uniform else expr
    name = writer.pairs.get((roots[0], sampler_key(writer, inst.args[1])[1], writer.comparing))
    _, bracket, indices = image.text.partition("[")
    return Expr(name + bracket + indices) if name else image


def image_instruction(writer: GlslWriter, inst: Inst) -> Expr | None:
    writer.cases = [] if inst.op != Op.ImageWrite else None
    if Op.ImageQuerySizeLod <= inst.op <= Op.ImageQuerySamples:
        writer.comparing = False
        return writer.each_case(_query(writer, inst))
    return _Access(writer, inst).write()


def _image(writer: GlslWriter, handle: Inst) -> Expr:
    roots = handle_roots(handle)
    type = without_arrays(value_type(roots[0]))
    if writer.dialect.vulkan and len(roots) == 1 and type.op == Op.TypeImage and type.words[4] != 2:
        if type.words[0] != Dim.Buffer or handle.op != Op.Load:
            writer.need("textures without a sampler")
    return writer.operand(handle)


def _has_levels(image: ImageType) -> bool:
    return not (image.storage or image.multisampled or image.dim == Dim.Buffer or image.dim == Dim.Rect)


def _query(writer: GlslWriter, inst: Inst) -> Expr:
    op = inst.op
    type = ImageType(inst.args[0].result_type)
    if type.dim == Dim.Buffer and not type.storage:
        writer.dialect.enable("textures without a sampler")
    arguments = [_image(writer, inst.args[0])]
    kind = "image" if type.storage else "texture"
    if op == Op.ImageQueryLod:
        writer.need("a query of the level of detail")
        coordinate = inst.args[1]
        arguments.append(lanes_of(writer.operand(coordinate), writer.shape(coordinate.result_type).rows, 0, type.axes))
        return call("textureQueryLod", arguments)
    if op == Op.ImageQueryLevels:
        writer.need("a query of the number of levels")
        name = "textureQueryLevels"
    elif op == Op.ImageQuerySamples:
        writer.need("a query of the number of samples")
        name = kind + "Samples"
    else:
        writer.need("the size of an image" if type.storage else _FETCHES)
        name = kind + "Size"
        if _has_levels(type):
            arguments.append(writer.signed(inst.args[1], INT) if len(inst.args) > 1 else Expr("0"))
    return writer.result(call(name, arguments), INT, inst.result_type)


def texel_arguments(writer: GlslWriter, type: ImageType, coordinate: Inst, sample: Inst | None) -> list[Expr]:
    """Where a texel is, for the functions that take integers."""
    count = 3 if type.dim == Dim.Cube else type.axes + int(type.arrayed)
    shape = writer.shape(coordinate.result_type)
    position = lanes_of(writer.signed(coordinate, INT), shape.rows, 0, count)
    arguments = [position if shape.width == 32 else writer.construct(writer.numeric(INT, count), [position])]
    return arguments + [writer.signed(sample, INT)] if type.multisampled and sample is not None else arguments


@final
class _Access:
    """Builds the name and the arguments of a function side by side."""

    def __init__(self, writer: GlslWriter, inst: Inst) -> None:
        self.writer = writer
        self.inst = inst
        self.access = ImageAccess(inst)
        self.type = self.access.type
        self.arguments: list[Expr] = []
        self.optional: list[Expr] = []  # those that follow a sparse function's texel

    def write(self) -> Expr | None:
        writer = self.writer
        access = self.access
        op = access.op
        writer.comparing = access.reference is not None
        self.arguments.append(_image(writer, access.image))
        if op == Op.ImageRead or op == Op.ImageWrite:
            name = self._attachment() if self.type.dim == Dim.SubpassData else self._storage()
        elif op == Op.ImageFetch:
            name = self._fetch()
        else:
            name = self._gather() if op == Op.ImageGather or op == Op.ImageDrefGather else self._sample()
        type = self.inst.type
        if type is None:
            return call(name, self.arguments)
        if not access.sparse:
            return writer.each_case(self._texel(call(name, self.arguments + self.optional), type))
        writer.need("sparse textures")
        if self.type.axes == 1 or access.projects:
            raise writer.lacks("sparse access to a 1D texture or a buffer, or with projection")
        texel = writer.temporary(self._given_type())
        name = f"sparse{name[0].upper()}{name[1:].removesuffix('ARB')}{'' if name.endswith('AMD') else 'ARB'}"
        code = writer.result(call(name, self.arguments + [texel] + self.optional), INT, type.args[0])
        return writer.construct(
            type, [writer.keep(type.args[0], writer.each_case(code)), self._texel(texel, type.args[1])]
        )

    def _given_type(self) -> Inst:
        """The type of the texel that GLSL's function gives."""
        shape = self.writer.shape(self.type.scalar)
        rows = 1 if self.access.reference is not None and self.access.op != Op.ImageDrefGather else 4
        if shape.width == 64:
            return Inst(Op.TypeVector, None, [self.type.scalar], [4])
        return self.writer.numeric(FLOAT if rows == 1 else shape.kind, rows)

    def _texel(self, value: Expr, wanted: Inst) -> Expr:
        given = self.writer.shape(self._given_type())
        shape = self.writer.shape(wanted)
        value = lanes_of(value, given.rows, 0, shape.rows)
        alike = shape.kind == given.kind and shape.width == given.width
        return value if alike else self.writer.construct(wanted, [value])

    def _attachment(self) -> str:
        sample = self.access.sample
        if not self.writer.dialect.vulkan:
            self.arguments += [Expr("ivec2(gl_FragCoord.xy)")] + ([] if sample is not None else [Expr("0")])
        if sample is not None:
            self.arguments.append(self.writer.signed(sample, INT))
        return "subpassLoad" if self.writer.dialect.vulkan else "texelFetch"

    def _storage(self) -> str:
        writer = self.writer
        access = self.access
        self.arguments += texel_arguments(writer, self.type, access.coordinate, access.sample)
        name = "imageLoad" if access.texel is None else "imageStore"
        if access.lod is not None:
            writer.need("image access at a level")
            self.arguments.append(writer.signed(access.lod, INT))
            name += "LodAMD"
        if access.texel is not None:
            type = self._given_type()
            shape = writer.shape(access.texel.result_type)
            texel = writer.operand(access.texel)
            if shape.rows < 4 or writer.type_name(type) != writer.shape_name(shape):
                texel = writer.construct(type, [texel] + [Expr("0")] * (4 - shape.rows))
            self.arguments.append(texel)
        return name

    def _fetch(self) -> str:
        writer = self.writer
        access = self.access
        writer.need(_FETCHES)
        offset = access.offset
        adds = offset is not None and (not _is_constant(offset) or self.type.multisampled)
        self.arguments += texel_arguments(writer, self.type, access.coordinate, access.sample)
        if offset is not None and adds:
            step = writer.signed(offset, INT)
            if self.type.arrayed:
                step = writer.construct(writer.numeric(INT, self.type.axes + 1), [step, Expr("0")])
            self.arguments[1] = binary(self.arguments[1], "+", step)
        if _has_levels(self.type):
            self.arguments.append(writer.signed(access.lod, INT) if access.lod is not None else Expr("0"))
        return "texelFetch" if adds else "texelFetch" + self._offset()

    def _offset(self) -> str:
        offset = self.access.offset
        if offset is None or is_zero(offset):
            return ""
        self.writer.need(_FETCHES)
        self.arguments.append(self.writer.signed(offset, INT))
        return "Offset"

    def _coordinate(self, count: int) -> Expr:
        coordinate = self.access.coordinate
        return lanes_of(self._float(coordinate), self.writer.shape(coordinate.result_type).rows, 0, count)

    def _float(self, value: Inst) -> Expr:
        shape = self.writer.shape(value.result_type)
        expr = self.writer.operand(value)
        return expr if shape.width == 32 else self.writer.construct(self.writer.numeric(FLOAT, shape.rows), [expr])

    def _gather(self) -> str:
        writer = self.writer
        access = self.access
        writer.need("texture gathers")
        self.arguments.append(self._coordinate(self.type.axes + int(self.type.arrayed)))
        name = "textureGather"
        if access.reference is not None:
            self.arguments.append(self._float(access.reference))
        if access.lod is not None:
            self.arguments.append(self._float(access.lod))
            name += "Lod"
        if access.offsets is not None or (access.offset is not None and not _is_constant(access.offset)):
            writer.need("gathers with computed or several offsets")
        name += self._offset()
        if access.offsets is not None:
            if not _is_constant(access.offsets):
                raise writer.lacks("a gather whose four offsets are computed")
            self.arguments.append(writer.operand(access.offsets))
            name += "Offsets"
        if access.component is not None and (not is_zero(access.component) or access.bias is not None):
            self.optional.append(writer.signed(access.component, INT))
        if access.bias is not None:
            self.optional.append(self._float(access.bias))
        if access.bias is not None or access.lod is not None:
            writer.need("gathers with a level or bias")
        return name + "AMD" if access.lod is not None else name

    def _sample_position(self) -> None:
        """The coordinate, with the reference for a depth comparison where GLSL wants it."""
        writer = self.writer
        access = self.access
        count = self.type.axes + int(self.type.arrayed)
        reference = access.reference
        coordinate = access.coordinate
        if reference is None or count == 4:
            self.arguments.append(self._coordinate(count + int(access.projects)))
            self.arguments += [self._float(reference)] if reference is not None else []
            return
        at = max(count, 2)
        size = writer.shape(coordinate.result_type).rows
        is_part = reference.op == Op.CompositeExtract and reference.args[0] is coordinate and reference.words == [at]
        if is_part and size == at + 1 and not access.projects:
            self.arguments.append(self._float(coordinate))
            return
        if access.projects:
            writer.simplify(coordinate)
        parts = [self._coordinate(count)] + [Expr("0.0")] * (at - count) + [self._float(reference)]
        if access.projects:
            parts.append(lanes_of(self._float(coordinate), size, count, 1))
        self.arguments.append(call(f"vec{at + 1 + int(access.projects)}", parts))

    def _sample(self) -> str:
        writer = self.writer
        access = self.access
        type = self.type
        is_layered = access.reference is not None and type.arrayed and type.dim == Dim.Dim2D
        implicit = access.lod is None and access.dx is None and access.bias is None
        by_gradients = is_layered and implicit and access.offset is not None
        by_gradients = by_gradients and not writer.dialect.has("offsets into arrays of depth textures")
        if by_gradients:
            writer.simplify(access.coordinate)
        self._sample_position()
        if access.offset is not None and not _is_constant(access.offset):
            raise writer.lacks("a computed offset, except in a gather or a fetch")
        lod = access.lod if _has_levels(type) else None
        cube = type.dim == Dim.Cube
        # GLSL gives these comparisons no level, and those of arrays no bias.
        limited = access.reference is not None and (cube or is_layered)
        in_vertex = writer.program.stage == ExecutionModel.Vertex
        level = ""
        if access.dx is not None and access.dy is not None:
            if limited and cube and type.arrayed:
                raise writer.lacks("gradients with a depth comparison in an array of cube maps")
            level = "Grad"
            self.arguments += [self._float(access.dx), self._float(access.dy)]
        elif by_gradients:
            level = "Grad"
            self.arguments += [call(name, [self._coordinate(2)]) for name in ("dFdx", "dFdy")]
        elif lod is not None and limited and is_zero(lod) and not (cube and type.arrayed):
            level = "Grad"
            self.arguments += [Expr(f"vec{type.axes}(0.0)")] * 2
        elif lod is not None and not (is_zero(lod) and writer.dialect.number == 100 and in_vertex):
            level = "Lod"
            self.arguments.append(self._float(lod))
        offset = self._offset()
        if limited and (level == "Lod" or (access.bias is not None and type.arrayed)):
            writer.need(_SHADOW_LEVELS)
        if access.bias is not None:
            self.optional.append(self._float(access.bias))
        projects = "Proj" if access.projects else ""
        if access.min_lod is not None:
            writer.need("a least level of detail")
            self.arguments.append(self._float(access.min_lod))
            return f"texture{level}{offset}ClampARB"
        return f"texture{projects}{level}{offset}" if writer.dialect.number > 100 else self._old_name(projects, level)

    def _old_name(self, projects: str, level: str) -> str:
        """ESSL 1.00 has a function for each kind of texture."""
        writer = self.writer
        dimension = DIMENSIONS[self.type.dim][1]
        if self.access.reference is not None:
            if level or self.optional or dimension != "2D":
                raise writer.lacks(_SHADOW_LEVELS)
            return f"shadow2D{projects}EXT"
        extended = level == "Grad" or (level == "Lod" and writer.program.stage == ExecutionModel.Fragment)
        if extended:
            if dimension == "3D":
                raise writer.lacks("a level of detail in a 3D texture")
            writer.need("a level of detail in a fragment shader")
        return f"texture{dimension}{projects}{level}{'EXT' if extended else ''}"


def _is_constant(inst: Inst) -> bool:
    return Op.ConstantTrue <= inst.op <= Op.SpecConstantOp
