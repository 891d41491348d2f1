"""The types of both dialects. Numeric and image types exist once; compare others with `same_type`."""

from __future__ import annotations

from shadewright._shim import EMPTY, TYPE_CHECKING, Final, final
from shadewright.source.token import Token
from shadewright.spirv import shape
from shadewright.spirv.shape import Shape
from shadewright.spirv.spec import Dim, Op

if TYPE_CHECKING:
    from shadewright.front.packing import Packing, StructLayout
    from shadewright.front.symbols import Decor
    from shadewright.front.syntax import Expr

# Kinds. The numeric ones come first, so that `kind <= MATRIX` tests for them.
SCALAR: Final = 0
VECTOR: Final = 1
MATRIX: Final = 2
COOPERATIVE: Final = 3  # a matrix or vector of `base` whose size is not known here
ARRAY: Final = 4
STRUCT: Final = 5
REFERENCE: Final = 6  # the address of a block in a buffer
IMAGE: Final = 7
OPAQUE: Final = 8  # any other handle: a sampler, a ray query, ...
FOREIGN: Final = 9  # a value that only intrinsics can look into
STRING: Final = 10
NOTHING: Final = 11
WRONG: Final = 12

# Bases: what a numeric type is made of.
B1: Final = 0
I8: Final = 1
U8: Final = 2
I16: Final = 3
U16: Final = 4
I32: Final = 5
U32: Final = 6
I64: Final = 7
U64: Final = 8
F16: Final = 9
F32: Final = 10
F64: Final = 11
BF16: Final = 12
E4M3: Final = 13
E5M2: Final = 14
NO_BASE: Final = 15
WIDTHS: Final = [32, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64, 16, 8, 8, 0]
_NUMBER_KINDS: Final = [shape.BOOL] + [shape.INT, shape.UINT] * 4 + [shape.FLOAT] * 6 + [-1]
SMALL_NUMERIC_COUNT: Final = 16 * NO_BASE

# Precisions.
ANY_PRECISION: Final = 0
LOW: Final = 1
MEDIUM: Final = 2
HIGH: Final = 3

# How a member's memory may be used.
READ_ONLY: Final = 1
WRITE_ONLY: Final = 2
VOLATILE: Final = 4
NON_PRIVATE: Final = 8
NON_TEMPORAL: Final = 16
RESTRICT: Final = 32
NON_UNIFORM: Final = 64
PRECISE: Final = 128
COHERENT_SHIFT: Final = 8  # the bits from here up hold 1 + the Scope within which it is coherent


@final
class Image:
    def __init__(self, dim: int, arrayed: bool, multisampled: bool, shadow: bool, role: str, format: int) -> None:
        self.dim = dim
        self.arrayed = arrayed
        self.multisampled = multisampled
        self.shadow = shadow
        self.role = role  # "sampler" (a texture with its sampler), "texture" or "image" (storage or attachment)
        self.format = format
        # How many coordinates address one layer.
        self.axes = 1 if dim in (Dim.Dim1D, Dim.Buffer) else 3 if dim in (Dim.Dim3D, Dim.Cube) else 2


@final
class Type:
    def __init__(self, kind: int, name: str = "", base: int = NO_BASE, rows: int = 1, columns: int = 1) -> None:
        self.kind = kind
        self.name = name  # of a struct, reference or handle; dialects spell the rest
        self.base = base
        self.rows = rows
        self.columns = columns
        # Floats too narrow to compute in are computed as 32-bit ones.
        self.shape = Shape(_NUMBER_KINDS[base], 32 if base >= BF16 else WIDTHS[base], rows, columns)
        self.components = rows * columns  # the length of a constant of this type
        self.index = -1  # a dense number, for small numeric types
        self.variant = 0  # a dialect's mark on a numeric type that it tells from the plain one of the same index
        self.depth = 0
        self.fields = 0  # its members and theirs, with one element for each array
        self.has_handle = kind == IMAGE or kind == OPAQUE
        self.inner: Type | None = None  # an array's element, a reference's block, an image's texel
        self.length = 0  # of an array; 0 until it is known
        self.length_source: Expr | None = None  # the specialisation constant that gives the length
        self.extent = 0  # of an unsized array: 1 + its highest constant index
        self.runtime_sized = False
        self.members: list[Member] = EMPTY
        self.is_block = False
        self.output_name = ""  # of a struct, if it is not `name`
        self.address_space = -1  # of a block that is also a value: the StorageClass of the pointer that stands for it
        self.counter: Type | None = None  # the block of such a buffer's counter, if that pointer goes along with it
        self.packing: Packing | None = None  # of a block in memory that the host sees
        self.layouts: list[StructLayout] = EMPTY
        self.alignment = 0  # of a reference's address
        self.image: Image | None = None
        self.op = 0  # what declares a handle, cooperative or foreign type in SPIR-V
        self.operands: list[Type | Expr | int] = EMPTY  # of `op`: types, constants and literal words
        self.token: Token | None = None  # where it was declared

    @property
    def element(self) -> Type:
        """What indexing gives."""
        if self.inner is not None:
            return self.inner
        return numeric(self.base, self.rows if self.kind == MATRIX else 1)

    @property
    def count(self) -> int:
        """How many elements indexing can reach; 0 if unknown."""
        return self.rows if self.kind == VECTOR else self.columns if self.kind == MATRIX else self.length

    def member_index(self, name: str) -> int:
        for index, member in enumerate(self.members):
            if member.name == name:
                return index
        return -1


@final
class Member:
    def __init__(self, name: str, type: Type, token: Token | None) -> None:
        self.name = name
        self.type = type
        self.token = token
        self.precision = ANY_PRECISION
        self.access = 0
        self.row_major: bool | None = None  # None follows what holds it
        self.offset = -1  # asked for in the source
        self.alignment = 0
        self.decorations: list[Decor] = []


def _numeric(base: int, rows: int, columns: int) -> Type:
    return Type(MATRIX if columns > 1 else VECTOR if rows > 1 else SCALAR, "", base, rows, columns)


_SMALL_NUMERICS: Final[list[Type | None]] = [None] * SMALL_NUMERIC_COUNT
_NUMERICS: Final[dict[int, Type]] = {}
_IMAGES: Final[dict[tuple[int, int, bool, bool, bool, str, int], Type]] = {}


def numeric(base: int, rows: int = 1, columns: int = 1) -> Type:
    if rows > 4:
        return _NUMERICS.setdefault(rows * 16 + base, _numeric(base, rows, 1))
    index = base * 16 + columns * 4 + rows - 5
    type = _SMALL_NUMERICS[index]
    if type is None:
        made = _numeric(base, rows, columns)
        made.index = index
        # setdefault is atomic, so threads that race here agree on one object.
        type = _SMALL_NUMERICS[index] = _NUMERICS.setdefault(-1 - index, made)
    return type


ERROR: Final = Type(WRONG, "<error>")
VOID: Final = Type(NOTHING, "void")
TEXT: Final = Type(STRING, "string")
BOOL: Final = numeric(B1)
INT: Final = numeric(I32)
UINT: Final = numeric(U32)
FLOAT: Final = numeric(F32)


def with_base(type: Type, base: int) -> Type:
    return numeric(base, type.rows, type.columns)


def is_integer(base: int) -> bool:
    return I8 <= base <= U64


def is_float(base: int) -> bool:
    return F16 <= base <= E5M2


def is_signed(base: int) -> bool:
    return base <= U64 and base & 1 == 1


def integer_base(width: int, signed: bool) -> int:
    return 2 * width.bit_length() - (7 if signed else 6)


def array_of(element: Type, length: int, length_source: Expr | None = None) -> Type:
    type = Type(ARRAY)
    type.inner = element
    type.length = length
    type.length_source = length_source
    type.components = element.components * length
    type.depth = element.depth + 1
    type.fields = element.fields
    type.has_handle = element.has_handle
    return type


def struct_of(name: str, members: list[Member], token: Token | None) -> Type:
    type = Type(STRUCT, name)
    type.token = token
    set_members(type, members)
    return type


def set_members(struct: Type, members: list[Member]) -> None:
    struct.members = members
    struct.components = struct.fields = 0
    for member in members:
        struct.components += member.type.components
        struct.fields += 1 + member.type.fields
        struct.depth = max(struct.depth, member.type.depth + 1)
        struct.has_handle = struct.has_handle or member.type.has_handle


def image_type(
    base: int, dim: int, arrayed: bool, multisampled: bool, shadow: bool, role: str, format: int = 0
) -> Type:
    key = (base, dim, arrayed, multisampled, shadow, role, format)
    type = _IMAGES.get(key)
    if type is None:
        type = Type(IMAGE)
        type.inner = numeric(base, 4)
        type.image = Image(dim, arrayed, multisampled, shadow, role, format)
        type = _IMAGES.setdefault(key, type)
    return type


def image_of(type: Type) -> Image:
    assert type.image is not None
    return type.image


def image_variant(type: Type, role: str, shadow: bool, format: int) -> Type:
    image = image_of(type)
    return image_type(type.element.base, image.dim, image.arrayed, image.multisampled, shadow, role, format)


def declared_by(kind: int, name: str, op: int, operands: list[Type | Expr | int], base: int = NO_BASE) -> Type:
    type = Type(kind, name, base)
    type.op = op
    type.operands = operands
    return type


def cooperative_with_base(type: Type, base: int) -> Type:
    if base == type.base:
        return type
    return declared_by(type.kind, type.name, type.op, [numeric(base), *type.operands[1:]], base)


SAMPLER: Final = declared_by(OPAQUE, "sampler", Op.TypeSampler, [])


def innermost(type: Type) -> Type:
    while type.kind == ARRAY:
        type = type.element
    return type


def with_innermost(type: Type, element: Type) -> Type:
    """The same array dimensions around another element."""
    return (
        array_of(with_innermost(type.element, element), type.length, type.length_source)
        if type.kind == ARRAY
        else element
    )


def parts_of(type: Type) -> list[Type]:
    """A composite's members or elements."""
    return [member.type for member in type.members] if type.kind == STRUCT else [type.element] * type.count


def types_within(type: Type) -> list[Type]:
    """The type and every distinct one that it holds, at any depth."""
    found = [type]
    seen = {type}
    for outer in found:
        for inner in [outer.element] if outer.kind == ARRAY else [member.type for member in outer.members]:
            if inner not in seen:
                seen.add(inner)
                found.append(inner)
    return found


def same_type(a: Type, b: Type) -> bool:
    """An image's format is no part of its type in the source."""
    if a is b:
        return True
    if a.kind != b.kind:
        return False
    if a.kind == ARRAY:
        return a.length == b.length and same_type(a.element, b.element) and _same_source(a, b)
    if a.kind == IMAGE:
        return image_variant(a, image_of(a).role, image_of(a).shadow, image_of(b).format) is b
    return a.op != 0 and a.op == b.op and a.base == b.base and a.name == b.name


def _same_source(a: Type, b: Type) -> bool:
    if a.length_source is None or b.length_source is None:
        return a.length_source is b.length_source
    return a.length_source.fingerprint() == b.length_source.fingerprint()
