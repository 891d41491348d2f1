"""HLSL's scalars, vectors and matrices.

HLSL tells apart types that SPIR-V does not: `half` from `float`, `float1` from `float`, `float1x4` from `float4`.
Each is a twin of a shared type, and `Type.variant` holds the difference. A matrix is stored as its transpose, so an
HLSL row is a shared column. Here a shape is a height and a width: a vector has no height, and a scalar has neither.
"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front.types import (
    ANY_PRECISION,
    ARRAY,
    B1,
    F16,
    F32,
    F64,
    I16,
    I32,
    I64,
    MATRIX,
    MEDIUM,
    SCALAR,
    U16,
    U32,
    U64,
    VECTOR,
    Type,
    innermost,
    numeric,
)

# Scalars, beyond the shared bases.
HALF: Final = 16  # where it is 32 bits wide
MIN16_FLOAT: Final = 17
MIN10_FLOAT: Final = 18
MIN16_INT: Final = 19
MIN12_INT: Final = 20
MIN16_UINT: Final = 21
LITERAL_INT: Final = 22  # a number with no suffix: it is folded in 64 bits, and takes the type of what it meets
LITERAL_FLOAT: Final = 23
_SCALAR_BITS: Final = 31
_BASES: Final = [*range(16), F32, F32, F32, I32, I32, U32, I32, F32]

# Shapes that the shared types lack.
_ONE_COMPONENT: Final = 32
_ONE_ROW: Final = 64
_ONE_COLUMN: Final = 128
ENUMERATION: Final = 256

# An operator gives the later of its operands' scalars.
_BY_RANK: Final = [
    B1, LITERAL_INT, MIN12_INT, MIN16_INT, I16, MIN16_UINT, U16, I32, U32, I64, U64,
    LITERAL_FLOAT, MIN10_FLOAT, MIN16_FLOAT, F16, HALF, F32, F64,
]  # fmt: skip
RANKS: Final = [_BY_RANK.index(scalar) if scalar in _BY_RANK else 0 for scalar in range(len(_BASES))]
_SPELLINGS: Final = (
    "bool int8_t uint8_t int16_t uint16_t int uint int64_t uint64_t float16_t float double - - - - "
    "half min16float min10float min16int min12int min16uint int float"
).split()
_SCALARS: Final = {
    **{name: scalar for scalar, name in enumerate(_SPELLINGS[:LITERAL_INT]) if scalar in _BY_RANK},
    "dword": U32,
    "int32_t": I32,
    "uint32_t": U32,
    "float32_t": F32,
    "float64_t": F64,
    "int8_t4_packed": U32,
    "uint8_t4_packed": U32,
}
_NARROWED: Final = {HALF: F16, MIN16_FLOAT: F16, MIN10_FLOAT: F16, MIN16_INT: I16, MIN12_INT: I16, MIN16_UINT: U16}
_TWINS: Final[dict[int, Type]] = {}


def twin(plain: Type, variant: int, name: str = "") -> Type:
    type = Type(plain.kind, name, plain.base, plain.rows, plain.columns)
    type.index = plain.index
    type.variant = variant
    return type


def shaped(scalar: int, height: int, width: int) -> Type:
    variant = scalar if scalar >= HALF else 0
    base = _BASES[scalar]
    if height == 0:
        plain = numeric(base, width or 1)
        variant |= _ONE_COMPONENT if width == 1 else 0
    elif height == 1 or width == 1:
        plain = numeric(base, height * width)
        variant |= _ONE_ROW if height == 1 else _ONE_COLUMN
    else:
        plain = numeric(base, width, height)
    if not variant:
        return plain
    key = variant << 8 | plain.index
    type = _TWINS.get(key)
    if type is None:
        type = twin(plain, variant)
        if scalar >= LITERAL_INT:
            type.shape = numeric(I64 if scalar == LITERAL_INT else F64, plain.rows, plain.columns).shape
        type = _TWINS.setdefault(key, type)
    return type


def scalar_of(type: Type) -> int:
    return type.variant & _SCALAR_BITS or type.base


def base_of(scalar: int) -> int:
    return _BASES[scalar]


def height_of(type: Type) -> int:
    if type.kind == MATRIX:
        return type.columns
    return 1 if type.variant & _ONE_ROW else type.rows if type.variant & _ONE_COLUMN else 0


def width_of(type: Type) -> int:
    if type.variant & _ONE_COLUMN:
        return 1
    return type.rows if type.kind != SCALAR or type.variant & (_ONE_ROW | _ONE_COMPONENT) else 0


def with_scalar(type: Type, scalar: int) -> Type:
    return shaped(scalar, height_of(type), width_of(type))


def vector_of(scalar: int, count: int) -> Type:
    """A scalar for a count of 1."""
    return shaped(scalar, 0, count if count > 1 else 0)


def part_of(type: Type) -> Type:
    """A stored row or component, or an array's element."""
    if type.kind > MATRIX or not type.variant:
        return type.element
    return vector_of(scalar_of(type), type.rows if type.kind == MATRIX else 1)


def common_scalar(a: int, b: int) -> int:
    higher, lower = (a, b) if RANKS[a] >= RANKS[b] else (b, a)
    return settled(higher) if higher >= LITERAL_INT and lower < LITERAL_INT else higher


def settled(scalar: int) -> int:
    """What a literal becomes when nothing decides."""
    return _BASES[scalar] if scalar >= LITERAL_INT else scalar


def settled_type(type: Type) -> Type:
    return with_scalar(type, type.base) if scalar_of(type) >= LITERAL_INT else type


def precision_of(type: Type) -> int:
    return MEDIUM if MIN16_FLOAT <= scalar_of(innermost(type)) <= MIN16_UINT else ANY_PRECISION


def numeric_named(name: str, has_16bit_types: bool) -> Type | None:
    height = width = 0
    scalar = _SCALARS.get(name)
    if scalar is None and "1" <= name[-1:] <= "4":
        width = int(name[-1])
        scalar = _SCALARS.get(name[:-1])
        if scalar is None and name[-2:-1] == "x" and "1" <= name[-3:-2] <= "4":
            height = int(name[-3])
            scalar = _SCALARS.get(name[:-3])
    if scalar is None:
        return None
    return shaped(_NARROWED.get(scalar, scalar) if has_16bit_types else scalar, height, width)


def numeric_names() -> list[str]:
    return [name + size for name in _SCALARS for size in ("", "2", "3", "4", "2x2", "3x3", "4x4")]


def spell(type: Type) -> str:
    if type.name:
        return type.name
    if type.kind == ARRAY:
        sizes = ""
        while type.kind == ARRAY:
            sizes += f"[{type.length or ''}]"
            type = type.element
        return spell(type) + sizes
    height, width = height_of(type), width_of(type)
    return _SPELLINGS[scalar_of(type)] + (f"{height}x{width}" if height else str(width or ""))


def is_linear(type: Type) -> bool:
    """Stored as one scalar or one vector."""
    return type.kind <= VECTOR


INT_LITERAL: Final = shaped(LITERAL_INT, 0, 0)
FLOAT_LITERAL: Final = shaped(LITERAL_FLOAT, 0, 0)
