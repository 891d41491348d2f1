"""An image instruction's operands by name, and which resources compare depths."""

from __future__ import annotations

from shadewright._shim import Final, final, mypyc_attr
from shadewright.back.program import Program, is_depth_comparison
from shadewright.passes.effects import root_of
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.spec import Dim, ImageOperands, Op

_AXES: Final = {Dim.Dim1D: 1, Dim.Dim3D: 3, Dim.Cube: 3, Dim.Buffer: 1}


@final
@mypyc_attr(acyclic=True)
class ImageType:
    def __init__(self, type: Inst) -> None:
        """Takes an image, a sampled image or an array of either."""
        type = without_arrays(type)
        if type.op == Op.TypeSampledImage:
            type = type.args[0]
        self.scalar = type.args[0]
        self.dim = type.words[0]
        self.depth = type.words[1] == 1
        self.arrayed = type.words[2] == 1
        self.multisampled = type.words[3] == 1
        self.storage = type.words[4] == 2 and self.dim != Dim.SubpassData
        self.format = type.words[5]
        self.axes = _AXES.get(self.dim, 2)  # of a coordinate, without the layer


@final
@mypyc_attr(acyclic=True)
class ImageAccess:
    """A sample, gather, fetch, read or write. An operand that it lacks is None."""

    def __init__(self, inst: Inst) -> None:
        op = inst.op
        self.sparse = op >= Op.ImageSparseSampleImplicitLod
        if op == Op.ImageSparseRead:
            op = Op.ImageRead
        elif self.sparse:
            op += Op.ImageSampleImplicitLod - Op.ImageSparseSampleImplicitLod
        self.op = op  # the one that is not sparse
        self.projects = Op.ImageSampleProjImplicitLod <= op <= Op.ImageSampleProjDrefExplicitLod
        self._mask = inst.words[0] if inst.words else 0
        self._rest = inst.args[:1:-1]
        self.image = inst.args[0]
        self.type = ImageType(self.image.result_type)
        self.coordinate = inst.args[1]
        self.reference = self._rest.pop() if is_depth_comparison(op) else None
        self.component = self._rest.pop() if op == Op.ImageGather else None
        self.texel = self._rest.pop() if op == Op.ImageWrite else None
        self.bias = self._take(ImageOperands.Bias)
        self.lod = self._take(ImageOperands.Lod)
        self.dx = self._take(ImageOperands.Grad)
        self.dy = self._take(ImageOperands.Grad)
        self.offset = self._take(ImageOperands.ConstOffset | ImageOperands.Offset)
        self.offsets = self._take(ImageOperands.ConstOffsets)  # an array of four
        self.sample = self._take(ImageOperands.Sample)
        self.min_lod = self._take(ImageOperands.MinLod)
        if self._mask & ImageOperands.Offsets:
            self.offsets = inst.args[-1]

    def _take(self, bit: int) -> Inst | None:
        return self._rest.pop() if self._mask & bit else None


def is_image_access(op: int) -> bool:
    if Op.ImageSampleImplicitLod <= op <= Op.ImageWrite:
        return True
    return Op.ImageSparseSampleImplicitLod <= op <= Op.ImageSparseDrefGather or op == Op.ImageSparseRead


def is_image_instruction(op: int) -> bool:
    """An access, or a query."""
    return is_image_access(op) or Op.ImageQuerySizeLod <= op <= Op.ImageQuerySamples


def is_zero(constant: Inst) -> bool:
    if constant.op == Op.ConstantComposite:
        return all(is_zero(part) for part in constant.args)
    return constant.op == Op.ConstantNull or (constant.op == Op.Constant and not any(constant.words))


def handle_roots(handle: Inst) -> list[Inst]:
    """The variable or parameter that a handle comes from; for OpSampledImage, the image's and then the sampler's."""
    while True:
        handle = root_of(handle)
        if handle.op == Op.SampledImage:
            return handle_roots(handle.args[0])[:1] + handle_roots(handle.args[1])
        if handle.op != Op.Load and handle.op != Op.Image and handle.op != Op.CompositeExtract:
            return [handle]
        handle = handle.args[0]


def compared(program: Program) -> set[Inst]:
    """The variables and parameters, of textures and of samplers, that take part in a depth comparison."""
    found: set[Inst] = set()
    if not program.compares:
        return found
    same: dict[Inst, list[Inst]] = {}  # an argument and its parameter need the same type
    pending: list[Inst] = []
    for inst in program.instructions():
        if is_depth_comparison(inst.op):
            pending += handle_roots(inst.args[0])
        elif inst.op == Op.FunctionCall:
            for parameter, arg in zip(inst.args[0].params, inst.args[1:], strict=True):
                for root in handle_roots(arg):
                    same.setdefault(parameter, []).append(root)
                    same.setdefault(root, []).append(parameter)
    while pending:
        inst = pending.pop()
        if inst not in found:
            found.add(inst)
            pending += same.get(inst, [])
    return found
