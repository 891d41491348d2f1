"""Types as names and as laid-out members."""

from __future__ import annotations

from shadewright.reflect.model import Image, Member, Struct
from shadewright.source.diagnostics import failure
from shadewright.spirv.grammar import enumerant_name, op_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout, Layouts, array_length, is_array, scalar_of, without_arrays
from shadewright.spirv.spec import Dim, FPEncoding, ImageFormat, Op

MAX_MEMBERS = 1_000_000  # structs of structs can describe astronomically many

_ENCODINGS = {
    FPEncoding.BFloat16KHR: "bfloat16",
    FPEncoding.Float8E4M3EXT: "floate4m3",
    FPEncoding.Float8E5M2EXT: "floate5m2",
}
# GLSL's name for a scalar, and its prefix for vectors.
_SPELLINGS = {
    "bool": ("bool", "b"),
    "int32": ("int", "i"),
    "uint32": ("uint", "u"),
    "float32": ("float", ""),
    "float64": ("double", "d"),
    "bfloat16": ("bfloat16_t", "bf16"),
    "floate4m3": ("floate4m3_t", "fe4m3"),
    "floate5m2": ("floate5m2_t", "fe5m2"),
}
_OPAQUE = {Op.TypeSampler: "sampler", Op.TypeAccelerationStructureKHR: "accelerationStructureEXT"}


def scalar_name(type: Inst) -> str | None:
    """Of a scalar, vector or matrix."""
    scalar = scalar_of(type)
    if scalar.op == Op.TypeInt:
        return f"{'int' if scalar.words[1] else 'uint'}{scalar.words[0]}"
    if scalar.op == Op.TypeFloat:
        return _ENCODINGS.get(scalar.words[-1], f"float{scalar.words[0]}")
    return "bool" if scalar.op == Op.TypeBool else None


def array_lengths(type: Inst) -> list[int]:
    lengths = []
    while is_array(type):
        lengths.append(array_length(type))
        type = type.args[0]
    return lengths


def dimensions(type: Inst) -> tuple[int, int]:
    """The rows and columns of a scalar, vector or matrix."""
    if type.op == Op.TypeMatrix:
        return dimensions(type.args[0])[0] if type.args[0].op == Op.TypeVector else 1, type.words[0]
    if type.op == Op.TypeVector or type.op == Op.TypeVectorIdEXT:
        return type.words[0] if type.words else array_length(type), 1
    return 1, 1


def image_of(type: Inst) -> Image | None:
    image = type.args[0] if type.op == Op.TypeSampledImage else type
    if image.op != Op.TypeImage:
        return None
    dim, depth, arrayed, multisampled, _, format = image.words[:6]
    named_format = None if format == ImageFormat.Unknown else enumerant_name("ImageFormat", format)
    scalar = scalar_name(image.args[0])
    return Image(enumerant_name("Dim", dim), arrayed == 1, multisampled == 1, depth == 1, scalar, named_format)


def _spelling(scalar: str) -> tuple[str, str]:
    return _SPELLINGS.get(scalar) or (scalar + "_t", scalar[0] + scalar.lstrip("uintfloa"))


def _image_name(type: Inst, image: Image) -> str:
    prefix = _spelling(image.scalar)[1] if image.scalar else ""
    words = (type.args[0] if type.op == Op.TypeSampledImage else type).words
    if words[0] == Dim.SubpassData:
        return prefix + "subpassInput" + "MS" * image.multisampled
    kind = "sampler" if type.op == Op.TypeSampledImage else "image" if words[4] == 2 else "texture"
    shape = image.dimension.replace("Rect", "2DRect") + "MS" * image.multisampled + "Array" * image.arrayed
    return prefix + kind + shape + "Shadow" * (image.depth and kind == "sampler")


class Types:
    def __init__(self) -> None:
        self.layouts = Layouts()
        self._unnamed: dict[Inst, str] = {}
        self._pointees: list[Inst] = []
        self._member_count = 0

    def name(self, type: Inst) -> str:
        lengths = "".join(f"[{length or ''}]" for length in array_lengths(type))
        return self._element_name(without_arrays(type)) + lengths

    def _element_name(self, type: Inst) -> str:
        scalar = scalar_name(type)
        image = image_of(type)
        if scalar is not None:
            name, prefix = _spelling(scalar)
            rows, columns = dimensions(type)
            if type.op == Op.TypeMatrix:
                return f"{prefix}mat{columns}" + f"x{rows}" * (rows != columns)
            return (
                name
                if type is scalar_of(type)
                else f"{prefix}vec{rows}"
                if 2 <= rows <= 4
                else f"vector<{name}, {rows}>"
            )
        if image is not None:
            return _image_name(type, image)
        if type.op == Op.TypeStruct:
            return type.name or self._unnamed.setdefault(type, f"_struct{len(self._unnamed)}")
        if type.op == Op.TypePointer:
            inner = without_arrays(type.args[0])
            return ("void" if inner.op == Op.TypePointer else self.name(type.args[0])) + "*"
        return _OPAQUE.get(type.op) or op_name(type.op).removeprefix("OpType")

    def struct(self, type: Inst) -> Struct:
        layout = self.layouts.of(type)
        return Struct(self.name(type), layout.size, self._members(layout, 0))

    def referenced_structs(self) -> list[Struct]:
        """Those that the members seen so far point to, and so on."""
        return [self.struct(type) for type in self._pointees]  # the list grows meanwhile

    def _members(self, struct: Layout, base: int) -> list[Member]:
        self._member_count += len(struct.parts)
        if self._member_count > MAX_MEMBERS:
            raise failure(f"the module's blocks have more than {MAX_MEMBERS} members in all", struct.type.origin)
        members = []
        for index, layout in enumerate(struct.parts):
            offset = struct.offsets[index]
            name = struct.type.member_name(index) or f"_m{index}"
            members.append(
                self._described(Member(name, offset, layout.size, self.name(layout.type), base + offset), layout)
            )
        return members

    def _described(self, member: Member, layout: Layout) -> Member:
        while is_array(layout.type):
            member.array.append(layout.count)
            member.array_strides.append(layout.stride)
            member.array_stride = member.array_strides[0]
            layout = layout.parts[0]
        type = layout.type
        if type.op == Op.TypeStruct:
            member.struct = self.name(type)
            member.members = self._members(layout, member.absolute_offset)
            return member
        member.scalar = scalar_name(type) or "uint64"
        member.rows, member.columns = dimensions(type)
        if type.op == Op.TypeMatrix:
            member.matrix_stride = layout.matrix_stride or layout.stride
            member.row_major = layout.row_major
        elif type.op == Op.TypePointer:
            member.pointee = self.name(type.args[0])
            pointee = without_arrays(type.args[0])
            if pointee.op == Op.TypeStruct and pointee not in self._pointees:
                self._pointees.append(pointee)
        return member
