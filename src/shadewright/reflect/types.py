"""Types as names and as laid-out members."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.reflect.model import Image, Member, Struct
from shadewright.source.diagnostics import failure
from shadewright.spirv.grammar import enumerant_name, op_name
from shadewright.spirv.graph import NAME, Inst
from shadewright.spirv.layout import Layout, Layouts, array_length, is_array, scalar_of, without_arrays
from shadewright.spirv.spec import Dim, FPEncoding, ImageFormat, Op

# Structs of structs can describe astronomically many. A member counts once for each struct around it.
MAX_MEMBERS: Final = 500_000
_NAME_UNIT: Final = 64  # and once more for each so many characters in its names

_ENCODINGS: Final = {
    FPEncoding.BFloat16KHR: "bfloat16",
    FPEncoding.Float8E4M3EXT: "floate4m3",
    FPEncoding.Float8E5M2EXT: "floate5m2",
}
# GLSL's name for a scalar, and its prefix for vectors.
_SPELLINGS: Final = {
    "bool": ("bool", "b"),
    "int32": ("int", "i"),
    "uint32": ("uint", "u"),
    "float32": ("float", ""),
    "float64": ("double", "d"),
    "bfloat16": ("bfloat16_t", "bf16"),
    "floate4m3": ("floate4m3_t", "fe4m3"),
    "floate5m2": ("floate5m2_t", "fe5m2"),
}
_OPAQUE: Final = {Op.TypeSampler: "sampler", Op.TypeAccelerationStructureKHR: "accelerationStructureEXT"}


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


def member_names(struct: Inst) -> list[str]:
    """In one pass over the notes, of which a large struct has many."""
    names = [""] * len(struct.args)
    for note in reversed(struct.notes):
        if note.kind == NAME and 0 <= note.member < len(names):
            names[note.member] = note.text
    return names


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
    samples = "MS" if image.multisampled else ""
    words = (type.args[0] if type.op == Op.TypeSampledImage else type).words
    if words[0] == Dim.SubpassData:
        return prefix + "subpassInput" + samples
    kind = "sampler" if type.op == Op.TypeSampledImage else "image" if words[4] == 2 else "texture"
    shape = image.dimension.replace("Rect", "2DRect") + samples + ("Array" if image.arrayed else "")
    return prefix + kind + shape + ("Shadow" if image.depth and kind == "sampler" else "")


@final
class Types:
    def __init__(self) -> None:
        self.layouts = Layouts()
        self._unnamed: dict[Inst, str] = {}
        self._pointees: list[Inst] = []
        self._pointed_to: set[Inst] = set()
        self._names: dict[Inst, str] = {}
        self._member_count = 0

    def name(self, type: Inst) -> str:
        if type not in self._names:
            lengths = "".join([f"[{length or ''}]" for length in array_lengths(type)])
            self._names[type] = self._element_name(without_arrays(type)) + lengths
        return self._names[type]

    def _element_name(self, type: Inst) -> str:
        scalar = scalar_name(type)
        image = image_of(type)
        if scalar is not None:
            name, prefix = _spelling(scalar)
            rows, columns = dimensions(type)
            if type.op == Op.TypeMatrix:
                return f"{prefix}mat{columns}" if rows == columns else f"{prefix}mat{columns}x{rows}"
            if type is scalar_of(type):
                return name
            return f"{prefix}vec{rows}" if 2 <= rows <= 4 else f"vector<{name}, {rows}>"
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
        return Struct(self.name(type), layout.size, self._members(layout, 0, 1))

    def referenced_structs(self) -> list[Struct]:
        """Those that the members seen so far point to, and so on."""
        structs: list[Struct] = []
        while len(structs) < len(self._pointees):  # the list grows meanwhile
            structs.append(self.struct(self._pointees[len(structs)]))
        return structs

    def _members(self, struct: Layout, base: int, depth: int) -> list[Member]:
        names = member_names(struct.type)
        members: list[Member] = []
        for index, layout in enumerate(struct.parts):
            offset = struct.offsets[index]
            member = Member(names[index] or f"_m{index}", offset, layout.size, self.name(layout.type), base + offset)
            self.count(depth, member.name + member.type, struct.type)
            members.append(self._described(member, layout, depth))
        return members

    def count(self, members: int, names: str, type: Inst) -> None:
        self._member_count += members + len(names) // _NAME_UNIT
        if self._member_count > MAX_MEMBERS:
            raise failure(f"the module's blocks have more than {MAX_MEMBERS} members in all", type.origin)

    def _described(self, member: Member, layout: Layout, depth: int) -> Member:
        while is_array(layout.type):
            member.array.append(layout.count)
            member.array_strides.append(layout.stride)
            member.array_stride = member.array_strides[0]
            layout = layout.parts[0]
        type = layout.type
        if type.op == Op.TypeStruct:
            member.struct = self.name(type)
            member.members = self._members(layout, member.absolute_offset, depth + 1)
            return member
        member.scalar = scalar_name(type) or "uint64"
        member.rows, member.columns = dimensions(type)
        if type.op == Op.TypeMatrix:
            member.matrix_stride = layout.matrix_stride or layout.stride
            member.row_major = layout.row_major
        elif type.op == Op.TypePointer:
            member.pointee = self.name(type.args[0])
            pointee = without_arrays(type.args[0])
            if pointee.op == Op.TypeStruct and pointee not in self._pointed_to:
                self._pointed_to.add(pointee)
                self._pointees.append(pointee)
        return member
