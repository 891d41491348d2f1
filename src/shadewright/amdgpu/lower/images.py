"""Image operations: each becomes named address operands, which the MIMG tables put in order."""

from __future__ import annotations

import operator
from dataclasses import replace

from shadewright.amdgpu import mimg
from shadewright.amdgpu.lower.arithmetic import to_integer
from shadewright.amdgpu.lower.builtins import fragment_layer, pixel_position
from shadewright.amdgpu.lower.descriptors import Descriptor
from shadewright.amdgpu.lower.ir import Value, total, vector_of
from shadewright.amdgpu.lower.memory import pointee_layout
from shadewright.amdgpu.lower.shader import Shader, each, lowers
from shadewright.amdgpu.lower.spaces import Pointer, Space, cache_policy, qualifiers_of
from shadewright.amdgpu.lower.types import Unsupported, scalar_type
from shadewright.spirv.grammar import CORE, enumerant_name, op_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Decoration, Dim, ImageOperands, Op

Address = dict[str, Value]
_AXES = {Dim.Dim1D: 1, Dim.Dim2D: 2, Dim.Rect: 2, Dim.SubpassData: 2, Dim.Dim3D: 3, Dim.Cube: 3, Dim.Buffer: 1}
_SAMPLING = (
    *range(Op.ImageSampleImplicitLod, Op.ImageSampleProjDrefExplicitLod + 1),
    *range(Op.ImageSparseSampleImplicitLod, Op.ImageSparseSampleProjDrefExplicitLod + 1),
)
_GATHERS = (Op.ImageGather, Op.ImageDrefGather, Op.ImageSparseGather, Op.ImageSparseDrefGather)


class Image:
    """An image that is being accessed, with the shape that the hardware sees."""

    def __init__(self, shader: Shader, descriptors: list[Descriptor]) -> None:
        self.shader = shader
        self.ir = shader.ir
        self.descriptor, self.sampler = descriptors[0], descriptors[-1]
        type = self.descriptor.type
        type = type.args[0] if type.op == Op.TypeSampledImage else type
        self.scalar = scalar_type(type.args[0])
        self.kind, _, arrayed, multisampled = type.words[:4]
        if self.kind not in _AXES:
            raise Unsupported(f"an image of the dimension {enumerant_name('Dim', self.kind)}")
        self.axes = _AXES[self.kind]
        self.arrayed = bool(arrayed) or self.kind == Dim.SubpassData
        self.multisampled = bool(multisampled)
        self.padded = self.kind == Dim.Dim1D and shader.generation == 9  # gfx9 keeps 1D images as 2D
        self.qualifiers = qualifiers_of(self.descriptor.slot.variable)

    def dim(self, sampling: bool, layers: bool = True) -> str:
        if self.kind == Dim.Cube:
            return "cube" if sampling else "2darray"
        return f"{self.axes + self.padded}d{'array' * (self.arrayed and layers)}{'msaa' * self.multisampled}"

    def run(
        self, selection: mimg.Selection, type: str, leading: list[Value | int], address: Address, tfe: bool = False
    ) -> Value:
        shader, base = self.shader, selection.base
        if mimg.encoding_for(shader.generation).generation not in base.numbers:
            raise Unsupported(f"the instruction {base.name}")
        operands = [*leading, *(address[name] for name in selection.operands), self.descriptor.load(8)]
        operands += [self.sampler.load(4), self.kind == Dim.Rect] if base.sampler else []
        policy = cache_policy(shader, self.qualifiers, not base.store) if base.operation in ("fetch", "store") else 0
        name = base.name.replace("get_", "get").replace("_", ".").replace(".flt", "_flt")
        site = shader.site
        shader.move_to(replace(site, image=selection))
        result = self.ir.call(type, f"amdgcn.{name}.{selection.dim.name}", *operands, int(tfe), policy)
        shader.move_to(site)
        return result

    def read(self, selection: mimg.Selection, dmask: int, address: Address, sparse: bool = False) -> list[Value]:
        """Four components, of which those outside `dmask` are unspecified; then the residency code, if `sparse`."""
        type = vector_of("float", selection.base.data_dwords(dmask))
        result = self.run(selection, f"{{{type}, i32}}" if sparse else type, [dmask], address, sparse)
        parts = self.ir.parts(self.ir.member(result, 0, type) if sparse else result)
        if not selection.base.gather:
            parts = [parts.pop(0) if dmask >> index & 1 else self.ir.constant("float", 0) for index in range(4)]
        return parts + [self.ir.member(result, 1, "i32")] if sparse else parts

    def texel_address(self, coordinates: list[Value], sample: Value | None) -> Address:
        coordinates = [value.resize("i32", signed=True) for value in coordinates]
        if self.kind == Dim.SubpassData:
            pixel = [to_integer(value, "i32") for value in pixel_position(self.shader)]
            coordinates = [*each(operator.add, pixel, coordinates[:2]), fragment_layer(self.shader)]
        names = ["x", "y", "layer"] if self.kind == Dim.Cube else [*"xyz"[: self.axes], "layer"]
        address = {"y": self.ir.i32(0)} | dict(zip(names, coordinates, strict=False))
        return address | ({"sample": sample.resize("i32")} if sample is not None else {})

    def fetch(self, address: Address, components: set[int], sparse: bool = False) -> list[Value]:
        if self.kind != Dim.Buffer:
            return self.read(self._texel_operation("fetch", address), mimg.dmask_for(components), address, sparse)
        if sparse:
            raise Unsupported("a sparse read of a texel buffer")
        return self.ir.parts(self._on_buffer("<4 x float>", "load.format", [], address))

    def store(self, address: Address, texel: list[Value]) -> None:
        dwords = self.ir.reinterpret(texel[:1], "float") if texel[0].width == 64 else list(map(self._widen, texel))
        if self.kind == Dim.Buffer:
            self._on_buffer("void", "store.format", [self.ir.vector(dwords)], address)
        else:
            leading: list[Value | int] = [self.ir.vector(dwords), mimg.dmask_for(range(len(dwords)))]
            self.run(self._texel_operation("store", address), "void", leading, address)

    def _widen(self, value: Value) -> Value:
        type = self.descriptor.type.args[0]
        return value.resize("float" if value.is_float else "i32", type.words[1:] == [1]).bitcast("float")

    def atomic(self, address: Address, kind: str, data: list[Value]) -> Value:
        if self.kind == Dim.Buffer:
            return self._on_buffer(data[0].type, f"atomic.{kind}", data, address)
        return self.run(self._texel_operation(f"atomic_{kind}", address), data[0].type, [*data], address)

    def _texel_operation(self, operation: str, address: Address) -> mimg.Selection:
        level = address.get("mip")
        modifiers = ["mip"] if level is not None and not self.multisampled else []
        return mimg.select(operation, self.dim(False), modifiers, level_zero=level is not None and level.number == 0)

    def _on_buffer(self, type: str, name: str, data: list[Value], address: Address) -> Value:
        policy = 0 if name.startswith("atomic") else cache_policy(self.shader, self.qualifiers, not data)
        operands = [*data, self.descriptor.load(4), address["x"]]
        return self.ir.call(type, f"amdgcn.struct.buffer.{name}", *operands, 0, 0, policy)

    def typed(self, dwords: list[Value], scalar: str) -> list[Value]:
        """Four raw components, as the shader's own type."""
        if scalar == "i64":
            return self.ir.reinterpret(dwords[:2], scalar) + [self.ir.constant(scalar, n) for n in (0, 0, 1)]
        return [(dword.bits() if scalar.startswith("i") else dword).resize(scalar) for dword in dwords[:4]]


def _image(shader: Shader, inst: Inst) -> Image:
    if inst not in shader.descriptors:
        raise Unsupported("an image that is chosen at run time, other than by indexing an array,")
    return Image(shader, shader.descriptors[inst])


@lowers(Op.SampledImage)
def _combine(shader: Shader, inst: Inst) -> None:
    shader.descriptors[inst] = [_image(shader, inst.args[0]).descriptor, shader.descriptors[inst.args[1]][0]]


def _image_operands(shader: Shader, inst: Inst, first: int) -> dict[int, list[Value]]:
    """By their bits in the mask. The two gradients come as one list."""
    mask, rest = inst.words[0] if inst.words else 0, iter(inst.args[first:])
    return {
        entry.value: [scalar for _ in entry.operands for scalar in shader.value(next(rest))]
        for entry in CORE.kinds["ImageOperands"].entries_in(mask)
        if entry is not None
    }


def _offset(operands: dict[int, list[Value]]) -> list[Value]:
    offset = operands.get(ImageOperands.ConstOffset) or operands.get(ImageOperands.Offset) or []
    return [] if all(value.number == 0 for value in offset) else [value.resize("i32", signed=True) for value in offset]


def _components_in_use(shader: Shader, inst: Inst) -> set[int]:
    used = set()
    for user in shader.users.get(inst, []):
        if user.op == Op.CompositeExtract and inst.result_type.op == Op.TypeVector:
            used.add(user.words[0])
        elif user.op == Op.VectorShuffle and user.args[0] is user.args[1]:
            used.update(index % inst.result_type.words[0] for index in user.words)
        else:
            return {0, 1, 2, 3}
    return used


def _result(image: Image, inst: Inst, dwords: list[Value]) -> list[Value]:
    """`dwords` has a fifth entry for a sparse operation, which SPIR-V wants first."""
    scalars = image.shader.types.scalars(inst.result_type)
    return (dwords[4:] + image.typed(dwords, scalars[-1]))[: len(scalars)]


def _cube_address(direction: list[Value], gradients: list[list[Value]]) -> tuple[list[Value], list[list[Value]]]:
    """Projects onto a face, where the hardware wants coordinates from 1 to 2. Gives (x, y, face) and gradients."""
    s, t, twice_major, face = (
        direction[0].call(f"amdgcn.cube{name}", *direction[1:]) for name in ("sc", "tc", "ma", "id")
    )
    scale = 1 / abs(twice_major)
    s, t = s * scale, t * scale
    sign = (twice_major >= 0).choose(s.like(1), -1)
    on_z, on_x = face >= 4, face < 2
    on_y = ~(on_x | on_z)
    projected = []
    for x, y, z in gradients:
        ds = on_x.choose(-z * sign, on_y.choose(x, x * sign))
        dt = on_y.choose(z * sign, -y)
        growth = on_x.choose(x, on_y.choose(y, z)) * sign * 2
        projected.append([(ds - s * growth) * scale, (dt - t * growth) * scale])
    return [s + 1.5, t + 1.5, face], projected


def _sampling_address(image: Image, coordinates: list[Value], gradients: list[Value], layers: bool = True) -> Address:
    ir = image.ir
    position, directions = coordinates[: image.axes], [gradients[: image.axes], gradients[image.axes :]]
    layer = coordinates[image.axes].call("roundeven") if image.arrayed and layers else None
    address = {"y": ir.constant("float", 0.5), "dydh": ir.constant("float", 0), "dydv": ir.constant("float", 0)}
    if image.kind == Dim.Cube:
        (*position, face), directions = _cube_address(position, directions if gradients else [])
        if layer is not None and image.shader.generation <= 8:  # these clamp the sum, which would change the face
            layer = layer.call("maxnum", 0)
        address["face"] = face if layer is None else layer * 8 + face
    elif layer is not None:
        address["layer"] = layer
    for direction, values in zip("hv", directions, strict=False):
        address |= {f"d{axis}d{direction}": value for axis, value in zip("xyz", values, strict=False)}
    return address | dict(zip("xyz", position, strict=False))


def _packed_offset(offset: list[Value]) -> Value:
    return total([(value & 63) << 8 * axis for axis, value in enumerate(offset)], operator.or_)


def _floats(values: list[Value]) -> list[Value]:
    return [value.resize("float") for value in values]


@lowers(*_SAMPLING, *_GATHERS)
def _sample(shader: Shader, inst: Inst) -> list[Value]:
    name, image, gather = op_name(inst.op), _image(shader, inst.args[0]), inst.op in _GATHERS
    compare, sparse = "Dref" in name, "Sparse" in name
    operands = _image_operands(shader, inst, 2 + (compare or gather))
    coordinates = _floats(shader.value(inst.args[1]))
    extras = {"compare": shader.scalar(inst.args[2]).resize("float")} if compare else {}
    if "Proj" in name:
        scale = 1 / coordinates[image.axes]
        coordinates = [value * scale for value in coordinates]
        extras = {key: value * scale for key, value in extras.items()}
    for bit, key in ((ImageOperands.Bias, "bias"), (ImageOperands.Lod, "lod"), (ImageOperands.MinLod, "clamp")):
        if bit in operands:
            extras[key] = operands[bit][0].resize("float")
    if offset := _offset(operands):
        extras["offset"] = _packed_offset(offset)
    gradients = _floats(operands.get(ImageOperands.Grad, []))
    four_offsets = operands.get(ImageOperands.ConstOffsets) or operands.get(ImageOperands.Offsets)
    modifiers = {*extras, *["gradients"] * bool(gradients), *["offset"] * bool(four_offsets)}
    if gather and not modifiers & {"bias", "lod"}:
        modifiers.add("lz")
    level_zero = "lod" in extras and extras["lod"].number == 0
    selection = mimg.select("gather" if gather else "sample", image.dim(True), modifiers, level_zero=level_zero)
    address = _sampling_address(image, coordinates, gradients) | extras
    if compare:
        dmask = 1
    else:
        dmask = mimg.dmask_for([shader.integer(inst.args[2])] if gather else _components_in_use(shader, inst))
    if not four_offsets:
        return _result(image, inst, image.read(selection, dmask, address, sparse))
    offsets = [[value.resize("i32", signed=True) for value in four_offsets[i : i + 2]] for i in range(0, 8, 2)]
    reads = [image.read(selection, dmask, address | {"offset": _packed_offset(one)}, sparse) for one in offsets]
    residency = [total([read[4] for read in reads], operator.or_)] if sparse else []
    return _result(image, inst, [read[3] for read in reads] + residency)  # the texel at the offset itself comes last


def _texel(shader: Shader, inst: Inst, first_operand: int) -> tuple[Image, Address]:
    image, operands = _image(shader, inst.args[0]), _image_operands(shader, inst, first_operand)
    if operands.keys() & {ImageOperands.MakeTexelAvailable, ImageOperands.MakeTexelVisible}:
        image.qualifiers |= {Decoration.Coherent}
    if ImageOperands.VolatileTexel in operands:
        image.qualifiers |= {Decoration.Volatile}
    address = image.texel_address(shader.value(inst.args[1]), operands.get(ImageOperands.Sample, [None])[0])
    for axis, value in zip("xyz", _offset(operands), strict=False):
        address[axis] += value
    if ImageOperands.Lod in operands:
        address["mip"] = operands[ImageOperands.Lod][0].resize("i32")
    return image, address


@lowers(Op.ImageFetch, Op.ImageRead, Op.ImageSparseFetch, Op.ImageSparseRead)
def _fetch(shader: Shader, inst: Inst) -> list[Value]:
    image, address = _texel(shader, inst, 2)
    components = {0, 1} if image.scalar == "i64" else _components_in_use(shader, inst)
    return _result(image, inst, image.fetch(address, components, "Sparse" in op_name(inst.op)))


@lowers(Op.ImageWrite)
def _write(shader: Shader, inst: Inst) -> None:
    image, address = _texel(shader, inst, 3)
    image.store(address, shader.value(inst.args[2]))


@lowers(Op.ImageSparseTexelsResident)
def _resident(shader: Shader, inst: Inst) -> list[Value]:
    return [shader.scalar(inst.args[0]).equals(0)]


class _Texel(Space):
    """What OpImageTexelPointer points at."""

    def __init__(self, image: Image, address: Address) -> None:
        super().__init__(image.shader)
        self.image = image
        self.address = address
        image.qualifiers |= {Decoration.Volatile}

    def load(self, pointer: Pointer, offset: int, scalar: str, count: int) -> list[Value]:
        return self.image.typed(self.image.fetch(self.address, {0, 1}), scalar)[:1]

    def store(self, pointer: Pointer, offset: int, values: list[Value]) -> None:
        self.image.store(self.address, values)

    def atomic(self, pointer: Pointer, kind: str, data: list[Value]) -> Value:
        return self.image.atomic(self.address, kind, data)


@lowers(Op.ImageTexelPointer)
def _texel_pointer(shader: Shader, inst: Inst) -> None:
    image = _image(shader, inst.args[0])
    address = image.texel_address(shader.value(inst.args[1]), shader.scalar(inst.args[2]))
    shader.pointers[inst] = Pointer(_Texel(image, address), pointee_layout(shader, inst))


def _information(image: Image, level: Value, components: list[int]) -> list[Value]:
    """Width, height, depth or layers, and levels."""
    selection = mimg.select("resinfo", image.dim(True))
    found = image.read(selection, mimg.dmask_for(components), {"mip": level.resize("i32")})
    return [found[component].bits() for component in components]


@lowers(Op.ImageQuerySize, Op.ImageQuerySizeLod)
def _size(shader: Shader, inst: Inst) -> list[Value]:
    image = _image(shader, inst.args[0])
    if image.kind == Dim.Buffer:
        words = shader.ir.parts(image.descriptor.load(4))
        sizes = [
            words[2] / words[1].field(16, 14).call("umax", 1) if shader.generation == 8 else words[2]
        ]  # gfx8: bytes
    else:
        count = len(shader.types.scalars(inst.result_type))
        level = shader.scalar(inst.args[1]) if inst.args[1:] else shader.ir.i32(0)
        sizes = _information(image, level, ([0, 2] if image.padded else [0, 1, 2])[:count])
        if image.kind == Dim.Cube and image.arrayed:
            sizes[2] /= 6
    return [size.resize(shader.result_scalar(inst)) for size in sizes]


@lowers(Op.ImageQueryLevels)
def _levels(shader: Shader, inst: Inst) -> list[Value]:
    return [_information(_image(shader, inst.args[0]), shader.ir.i32(0), [3])[0].resize(shader.result_scalar(inst))]


@lowers(Op.ImageQuerySamples)
def _samples(shader: Shader, inst: Inst) -> list[Value]:
    word = shader.ir.parts(_image(shader, inst.args[0]).descriptor.load(8))[3]
    logarithm = word.field(15, 5) if shader.generation >= 12 else word.field(16, 4)  # the descriptor's last level
    return [(shader.ir.i32(1) << logarithm).resize(shader.result_scalar(inst))]


@lowers(Op.ImageQueryLod)
def _query_lod(shader: Shader, inst: Inst) -> list[Value]:
    image = _image(shader, inst.args[0])
    address = _sampling_address(image, _floats(shader.value(inst.args[1])), [], layers=False)
    return _result(image, inst, image.read(mimg.select("lod", image.dim(True, layers=False)), 3, address))
