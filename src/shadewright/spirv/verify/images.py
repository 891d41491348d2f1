"""The rules for image instructions: coordinates, image operands and results that suit the image's type."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Dim, ImageOperands, Op, StorageClass
from shadewright.spirv.verify.traits import (
    ARRAY,
    FLOAT,
    FVEC,
    IMAGE,
    INT,
    IVEC,
    SAMPLED_IMAGE,
    STRUCT,
    VOID,
    component_of,
    count_of,
)

if TYPE_CHECKING:
    from collections.abc import Callable

_SPARSE: Final = Op.ImageSparseSampleImplicitLod - Op.ImageSampleImplicitLod
_OFFSETS: Final = ImageOperands.ConstOffsets | ImageOperands.Offsets
_LEVELS: Final = ImageOperands.Bias | ImageOperands.Lod | ImageOperands.Grad
# The image operands that take ids, in order: the bit, the classes of each id, and whether it has the image's axes.
_OPERANDS: Final = [
    (ImageOperands.Bias, FLOAT, False),
    (ImageOperands.Lod, FLOAT | INT, False),
    (ImageOperands.Grad, FLOAT | FVEC, True),
    (ImageOperands.Grad, FLOAT | FVEC, True),
    (ImageOperands.ConstOffset, INT | IVEC, True),
    (ImageOperands.Offset, INT | IVEC, True),
    (ImageOperands.ConstOffsets, ARRAY, False),
    (ImageOperands.Sample, INT, False),
    (ImageOperands.MinLod, FLOAT, False),
    (ImageOperands.MakeTexelAvailable, INT, False),
    (ImageOperands.MakeTexelVisible, INT, False),
    (ImageOperands.Offsets, ARRAY, False),
]
_WRONG_IMAGE: Final = "cannot be used on an image of this type"


def _image_type(inst: Inst) -> Inst:
    type = inst.args[0].result_type
    return type.args[0] if type.mark & SAMPLED_IMAGE else type


def _axes(image: Inst) -> int:
    dim = image.words[0]
    return 1 if dim == Dim.Dim1D or dim == Dim.Buffer else 3 if dim == Dim.Dim3D or dim == Dim.Cube else 2


def _texel_axes(image: Inst) -> int:
    """A cube's face and layer are one coordinate."""
    return _axes(image) + (image.words[2] if image.words[0] != Dim.Cube else 0)


def _access(inst: Inst) -> str:
    """Sampling, gathering, fetching, reading and writing."""
    op = Op.ImageRead if inst.op == Op.ImageSparseRead else inst.op - _SPARSE if inst.op > Op.ImageWrite else inst.op
    image = _image_type(inst)
    if not _suits(op, image):
        return _WRONG_IMAGE
    projects = Op.ImageSampleProjImplicitLod <= op <= Op.ImageSampleProjDrefExplicitLod
    needed = _texel_axes(image) if op >= Op.ImageRead else _axes(image) + image.words[2] + int(projects)
    if count_of(inst.args[1].result_type) < needed:
        return f"needs a coordinate of {needed} components"
    compares = op < Op.ImageFetch and (op - Op.ImageSampleImplicitLod) & 2 != 0
    texel = inst.args[2].result_type if op == Op.ImageWrite else inst.result_type
    if texel.mark & STRUCT:
        if len(texel.args) != 2 or not texel.args[0].mark & INT:
            return "needs a struct of a residency code and a texel as its result"
        texel = texel.args[1]
    size = count_of(texel)
    if (
        not texel.mark & (INT | FLOAT | IVEC | FVEC)
        or size > 4
        or (op < Op.ImageRead and size != (1 if compares else 4))
    ):
        return "has a texel of the wrong size"
    sampled = image.args[0].mark
    if not sampled & VOID and not sampled & component_of(texel).mark & (INT | FLOAT):
        return "has a texel of another type than its image's"
    has_third = compares or op == Op.ImageGather or op == Op.ImageDrefGather or op == Op.ImageWrite
    return _image_operands(inst, op, image, 3 if has_third else 2)


def _suits(op: int, image: Inst) -> bool:
    dim, multisampled = image.words[0], image.words[3]
    if op >= Op.ImageRead:
        return image.words[4] != 1 and (op == Op.ImageRead or dim < Dim.SubpassData)
    if op == Op.ImageFetch:
        return dim != Dim.Cube and dim < Dim.SubpassData
    if op > Op.ImageFetch:
        return not multisampled and dim in (Dim.Dim2D, Dim.Cube, Dim.Rect)
    return not multisampled and (op < Op.ImageSampleProjImplicitLod or (dim != Dim.Cube and not image.words[2]))


def _image_operands(inst: Inst, op: int, image: Inst, at: int) -> str:
    mask = inst.words[0] if inst.words else 0
    if (mask & ImageOperands.Sample != 0) != (image.words[3] == 1):
        return "needs the operand Sample if its image is multisampled, and only then"
    levels = mask & _LEVELS
    if op < Op.ImageFetch:
        explicit = (op - Op.ImageSampleImplicitLod) & 1
        if levels not in ((ImageOperands.Lod, ImageOperands.Grad) if explicit else (0, ImageOperands.Bias)):
            return "has the wrong operands for its level of detail"
    elif levels & ImageOperands.Grad or (
        levels & ImageOperands.Bias and op not in (Op.ImageGather, Op.ImageDrefGather)
    ):
        return "has the wrong operands for its level of detail"
    if mask & _OFFSETS and op != Op.ImageGather and op != Op.ImageDrefGather:
        return "cannot take four offsets"
    for bit, classes, has_axes in _OPERANDS if mask else []:
        if mask & bit:
            type = inst.args[at].result_type
            at += 1
            if bit == ImageOperands.Lod:
                classes = INT if op == Op.ImageFetch or op >= Op.ImageRead else FLOAT
            fits = type.mark & classes and (not has_axes or count_of(type) == _axes(image))
            if not fits or (classes == ARRAY and not _holds_four_offsets(type)):
                return f"has the wrong type for operand {at}"
    return ""


def _holds_four_offsets(array: Inst) -> bool:
    return array.args[0].mark & IVEC != 0 and count_of(array.args[0]) == 2 and array.args[-1].words[:1] == [4]


def _combine(inst: Inst) -> str:
    """Only the flag for depth may differ."""
    sampled, image = (inst, inst.args[0]) if inst.op == Op.SampledImage else (inst.args[0], inst)
    a, b = sampled.result_type.args[0], image.result_type
    return (
        "" if a is b or (a.args == b.args and a.words[0] == b.words[0] and a.words[2:] == b.words[2:]) else _WRONG_IMAGE
    )


def _size(inst: Inst) -> str:
    image = _image_type(inst)
    dim = image.words[0]
    if dim >= Dim.SubpassData or (inst.op == Op.ImageQuerySizeLod and (dim > Dim.Cube or image.words[3])):
        return _WRONG_IMAGE
    needed = (2 if dim == Dim.Cube else _axes(image)) + image.words[2]
    return "" if count_of(inst.result_type) == needed else f"needs a result of {needed} components"


def _levels(inst: Inst) -> str:
    image = _image_type(inst)
    if image.words[0] > Dim.Cube or (inst.op == Op.ImageQuerySamples and not image.words[3]):
        return _WRONG_IMAGE
    if inst.op == Op.ImageQueryLod and count_of(inst.args[1].result_type) < _axes(image):
        return f"needs a coordinate of {_axes(image)} components"
    return ""


def _texel_pointer(inst: Inst) -> str:
    pointer, result = inst.args[0].result_type, inst.result_type
    if not pointer.args or not pointer.args[0].mark & IMAGE or pointer.args[0].words[0] >= Dim.SubpassData:
        return "needs a pointer to an image"
    if result.words[0] != StorageClass.Image or (result.args and not result.args[0].mark & (INT | FLOAT | FVEC)):
        return "must give a pointer to a number in the storage class Image"
    needed = _texel_axes(pointer.args[0])
    return "" if count_of(inst.args[1].result_type) == needed else f"needs a coordinate of {needed} components"


IMAGE_RULES: Final[list[tuple[Callable[[Inst], str], list[int]]]] = [
    (_access, [*range(Op.ImageSampleImplicitLod, Op.ImageWrite + 1), Op.ImageSparseRead]),
    (_access, [*range(Op.ImageSparseSampleImplicitLod, Op.ImageSparseDrefGather + 1)]),
    (_combine, [Op.SampledImage, Op.Image]),
    (_size, [Op.ImageQuerySize, Op.ImageQuerySizeLod]),
    (_levels, [Op.ImageQueryLod, Op.ImageQueryLevels, Op.ImageQuerySamples]),
    (_texel_pointer, [Op.ImageTexelPointer]),
]
