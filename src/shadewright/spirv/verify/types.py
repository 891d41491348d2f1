"""The rules for types. Each also gives its type the traits that later instructions are checked by."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import MAX_NESTING
from shadewright.spirv.spec import Dim, ImageFormat, Op, StorageClass
from shadewright.spirv.verify.traits import (
    ARRAY,
    BOOL,
    COOPERATIVE,
    COUNT_SHIFT,
    DEPTH_SHIFT,
    FIELD,
    FLOAT,
    FUNCTION,
    FVEC,
    IMAGE,
    INT,
    MATRIX,
    OTHER,
    POINTER,
    SAMPLED_IMAGE,
    SAMPLER,
    SCALARS,
    STRUCT,
    TO_VECTOR,
    UNSIZED,
    VALUES,
    VOID,
    WIDTH,
    WIDTH_SHIFT,
)
from shadewright.spirv.words import words_integer

if TYPE_CHECKING:
    from collections.abc import Callable

_ONE: Final = 1 << COUNT_SHIFT
_SIMPLE: Final = {Op.TypeVoid: VOID, Op.TypeBool: BOOL | _ONE, Op.TypeSampler: SAMPLER}
_STORAGE_CLASSES: Final = {getattr(StorageClass, name) for name in dir(StorageClass) if name[0] != "_"}
_WRONG_PART: Final = "cannot be made of that type"


def _define(type: Inst, traits: int) -> str:
    depth = 0
    for part in type.args:
        if part.op == Op.TypeNodePayloadArrayAMDX and type.words != [StorageClass.NodePayloadAMDX]:
            return _WRONG_PART
        if part.type is None:
            depth = max(depth, (part.mark >> DEPTH_SHIFT) + 1)
    type.mark = traits | depth << DEPTH_SHIFT
    return "" if depth <= MAX_NESTING else f"nests types more than {MAX_NESTING} deep"


def define_plainly(type: Inst) -> str:
    """For a type that has no rule of its own."""
    return _define(type, _SIMPLE.get(type.op, OTHER))


def _number(type: Inst) -> str:
    width = type.words[0]
    if type.op == Op.TypeInt and (width not in (8, 16, 32, 64) or type.words[1] > 1):
        return "has an impossible width or signedness"
    if type.op == Op.TypeFloat and width not in (16, 32, 64) and not (len(type.words) > 1 and 4 <= width <= 8):
        return "has an impossible width"
    return _define(type, (INT if type.op == Op.TypeInt else FLOAT) | _ONE | width << WIDTH_SHIFT)


def _vector(type: Inst) -> str:
    part = type.args[0].mark
    if not part & (SCALARS | POINTER):
        return _WRONG_PART
    if not 0 < type.words[0] <= FIELD:
        return f"needs from 1 to {FIELD} components"
    kind = COOPERATIVE if part & POINTER else (part & SCALARS) << TO_VECTOR
    return _define(type, kind | part & WIDTH | type.words[0] << COUNT_SHIFT)


def _matrix(type: Inst) -> str:
    column = type.args[0]
    if not column.mark & FVEC:
        return _WRONG_PART
    if not 2 <= type.words[0] <= 4 or not 2 <= column.words[0] <= 4:
        return "needs 2, 3 or 4 rows and columns"
    return _define(type, MATRIX | column.mark & WIDTH | type.words[0] << COUNT_SHIFT)


def _cooperative(type: Inst) -> str:
    part = type.args[0].mark
    return _define(type, COOPERATIVE | part & WIDTH) if part & SCALARS else _WRONG_PART


def _image(type: Inst) -> str:
    dim, depth, arrayed, multisampled, sampled, format = type.words[:6]
    if not type.args[0].mark & (INT | FLOAT | VOID):
        return _WRONG_PART
    known = (dim <= Dim.SubpassData or dim == Dim.TileImageDataEXT) and format <= ImageFormat.R64i
    if not known or max(depth, sampled) > 2 or max(arrayed, multisampled) > 1:
        return "has an operand that is out of range"
    return _define(type, IMAGE)


def _sampled_image(type: Inst) -> str:
    image = type.args[0]
    fits = image.mark & IMAGE and image.words[4] != 2 and image.words[0] < Dim.SubpassData
    return _define(type, SAMPLED_IMAGE) if fits else _WRONG_PART


def _array(type: Inst) -> str:
    element = type.args[0].mark
    if not element & VALUES:
        return _WRONG_PART
    if type.op != Op.TypeArray:
        return _define(type, ARRAY | UNSIZED)
    length = type.args[1]
    width, signed = length.result_type.words
    empty = length.op == Op.Constant and words_integer(length.words, width, signed == 1) < 1
    if empty or length.op == Op.ConstantNull or length.op == Op.Undef:
        return "needs a length of at least 1"
    return _define(type, ARRAY | element & UNSIZED)


def _struct(type: Inst) -> str:
    traits = STRUCT
    for member in type.args:
        if not member.mark & VALUES:
            return _WRONG_PART
        traits |= member.mark & UNSIZED
    return _define(type, traits)


def _pointer(type: Inst) -> str:
    if type.words[0] not in _STORAGE_CLASSES:
        return "has an unknown storage class"
    if type.mark & POINTER:  # announced, so it may be part of what it points to, and the depth starts again
        return ""
    return _define(type, POINTER)


def _forward_pointer(inst: Inst) -> str:
    pointer = inst.args[0]
    if (pointer.op != Op.TypePointer and pointer.op != Op.TypeUntypedPointerKHR) or pointer.words != inst.words:
        return "must name a pointer type of its storage class"
    if pointer.args and pointer.args[0].op != Op.TypeStruct:
        return "must name a pointer to a struct"
    if not pointer.mark & POINTER:
        pointer.mark = POINTER
    return ""


def _function(type: Inst) -> str:
    for index, part in enumerate(type.args):
        if not part.mark & (VALUES if index else VALUES | VOID) or part.mark & UNSIZED:
            return _WRONG_PART
    return _define(type, FUNCTION)


TYPE_RULES: Final[list[tuple[Callable[[Inst], str], list[int]]]] = [
    (_number, [Op.TypeInt, Op.TypeFloat]),
    (_vector, [Op.TypeVector]),
    (_matrix, [Op.TypeMatrix]),
    (_cooperative, [Op.TypeVectorIdEXT, Op.TypeCooperativeMatrixKHR, Op.TypeCooperativeMatrixNV]),
    (_image, [Op.TypeImage]),
    (_sampled_image, [Op.TypeSampledImage]),
    (_array, [Op.TypeArray, Op.TypeRuntimeArray, Op.TypeNodePayloadArrayAMDX]),
    (_struct, [Op.TypeStruct]),
    (_pointer, [Op.TypePointer, Op.TypeUntypedPointerKHR]),
    (_forward_pointer, [Op.TypeForwardPointer]),
    (_function, [Op.TypeFunction]),
]
