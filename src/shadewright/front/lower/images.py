"""Sampling, fetching and querying images. A built-in's parameter names say what each argument is for:

`image`, `sampler` (if separate), `P`, `compare`, `bias`, `lod`, `dPdx`, `dPdy`, `offset`, `offsets`, `sample`,
`lodClamp`, `comp`, `data`, and for a sparse operation `texel` or `status`, whichever the call does not return.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import types
from shadewright.front.lower.invocation import Invocation, Operands
from shadewright.front.lower.memory import coherence_scope, copy_out, pointer_to
from shadewright.front.lower.values import combine, convert, shuffle, splat
from shadewright.front.syntax import RUNTIME
from shadewright.front.types import F32, FLOAT, I32, INT, UINT, Image, image_of, numeric
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Decoration, Dim, ImageOperands, Op, StorageClass

# In the order of their bits, which is the order of their operands.
_OPTIONAL: Final = [
    ("bias", ImageOperands.Bias),
    ("lod", ImageOperands.Lod),
    ("dPdx", ImageOperands.Grad),
    ("dPdy", ImageOperands.Grad),
    ("offset", ImageOperands.ConstOffset),
    ("offsets", ImageOperands.ConstOffsets),
    ("sample", ImageOperands.Sample),
    ("lodClamp", ImageOperands.MinLod),
]
_VARIABLE_FORM: Final = {
    ImageOperands.ConstOffset: ImageOperands.Offset,
    ImageOperands.ConstOffsets: ImageOperands.Offsets,
}
_SPARSE: Final = {
    Op.ImageSampleImplicitLod: Op.ImageSparseSampleImplicitLod,
    Op.ImageSampleExplicitLod: Op.ImageSparseSampleExplicitLod,
    Op.ImageSampleDrefImplicitLod: Op.ImageSparseSampleDrefImplicitLod,
    Op.ImageSampleDrefExplicitLod: Op.ImageSparseSampleDrefExplicitLod,
    Op.ImageFetch: Op.ImageSparseFetch,
    Op.ImageGather: Op.ImageSparseGather,
    Op.ImageDrefGather: Op.ImageSparseDrefGather,
    Op.ImageRead: Op.ImageSparseRead,
}


def _image(call: Invocation) -> Image:
    return image_of(call.places[0].type)


def inheriting(derived: Inst, sources: list[Inst]) -> Inst:
    """What is made from a non-uniform handle is non-uniform."""
    if any(source.has(Decoration.NonUniform) for source in sources) and not derived.has(Decoration.NonUniform):
        derived.decorate(Decoration.NonUniform)
    return derived


def sampled_image(call: Invocation) -> Inst:
    handle = call.value(0)
    sampler = call.named("sampler")
    if sampler is None:
        return handle
    return inheriting(combine(call.emitter, handle, call.places[0].type, sampler), [handle, sampler])


def bare_image(call: Invocation, handle: Inst) -> Inst:
    if handle.result_type.op != Op.TypeSampledImage:
        return handle
    return inheriting(call.emitter.emit(Op.Image, handle.result_type.args[0], [handle], EMPTY), [handle])


def _with_options(call: Invocation, args: list[Inst], level_zero: bool, gathers: bool = False) -> Operands:
    """Appends the optional operands that the call has."""
    options: list[tuple[int, Inst]] = []
    if len(call.places) > 2 or call.find("P") < 0:
        for name, bit in _OPTIONAL:
            index = call.find(name)
            if index >= 0:
                varies = call.argument(index).traits & RUNTIME and bit in _VARIABLE_FORM
                varies = varies and (gathers or not call.emitter.program.settles_offsets)
                options.append((_VARIABLE_FORM[bit] if varies else bit, call.value(index)))
    if level_zero and _image(call).dim == Dim.Rect and call.emitter.program.opengl:  # it has no levels to name
        options += [(ImageOperands.Grad, call.emitter.filled(numeric(F32, 2), 0))] * 2
    elif level_zero:  # or the least level, if there is one
        options = [option for option in options if option[0] != ImageOperands.MinLod]
        options.insert(0, (ImageOperands.Lod, call.named("lodClamp") or call.emitter.filled(FLOAT, 0)))
    operands = Operands()
    operands.args = args
    mask = 0
    for bit, value in sorted(options, key=lambda option: option[0]) if len(options) > 1 else options:
        mask |= bit
        args.append(value)
    operands.words = [mask]
    return operands


def _emit(call: Invocation, op: int, operands: Operands) -> Inst:
    emitter = call.emitter
    if call.places[0].access & types.NON_TEMPORAL and emitter.module.version >= 0x10600:
        operands.words[0] |= ImageOperands.Nontemporal
    words = operands.words if operands.words[0] else EMPTY
    if op == Op.ImageWrite:
        return emitter.emit(op, None, operands.args, words)
    compares = op <= Op.ImageSampleProjDrefExplicitLod and (op - Op.ImageSampleImplicitLod) & 2
    texel = call.places[0].type.element.element if compares else call.places[0].type.element
    status = call.find("status")
    sparse = max(call.find("texel"), status)
    if sparse < 0:
        value = emitter.emit(op, emitter.type(texel), operands.args, words)
        return splat(emitter, value, call.function.result) if compares else value
    pair = emitter.pool.intern(Op.TypeStruct, None, [emitter.type(INT), emitter.type(texel)], EMPTY)
    result = emitter.emit(_SPARSE[op], pair, operands.args, words)
    parts, given = [INT, texel], int(status < 0)
    value = emitter.extract(parts[given], result, given)
    copy_out(emitter, call.places[sparse], value, parts[given], call.argument(sparse).type)
    return emitter.extract(parts[1 - given], result, 1 - given)


def _normalized(call: Invocation, handle: Inst, value: Inst) -> Inst:
    """A rectangle's coordinates count texels; the 2D image that stands for it in Vulkan wants fractions."""
    emitter = call.emitter
    size = emitter.op(Op.ImageQuerySizeLod, numeric(I32, 2), [bare_image(call, handle), emitter.number(INT, 0)])
    return emitter.op(Op.FDiv, numeric(F32, 2), [value, convert(emitter, size, numeric(I32, 2), numeric(F32, 2))])


def _is_emulated_rectangle(call: Invocation) -> bool:
    return _image(call).dim == Dim.Rect and not call.emitter.program.opengl


def sample(call: Invocation, projective: bool) -> Inst:
    """With no `compare` argument, a shadow sampler finds its depth in `P`."""
    emitter = call.emitter
    image = _image(call)
    handle = sampled_image(call)
    given = call.find("P")
    position, type = call.value(given), call.places[given].type
    axes = list(range(image.axes + image.arrayed))
    depth = call.named("compare")
    if image.shadow and depth is None:
        depth = shuffle(emitter, position, type, [max(len(axes), 2)])
    coordinate = shuffle(emitter, position, type, axes + [type.rows - 1] if projective else axes)
    is_rectangle = _is_emulated_rectangle(call)
    if is_rectangle:
        plane = _normalized(call, handle, shuffle(emitter, position, type, axes))
        divisor = [shuffle(emitter, position, type, [type.rows - 1])] if projective else []
        coordinate = emitter.op(Op.CompositeConstruct, numeric(F32, 3), [plane, *divisor]) if projective else plane
    explicit = call.find("lod") >= 0 or call.find("dPdx") >= 0
    level_zero = not explicit and (is_rectangle or not emitter.has_derivatives())
    if level_zero and call.find("bias") >= 0:
        emitter.require_derivatives(f"'{call.function.name}' with a bias")
    operands = _with_options(call, [handle, coordinate] if depth is None else [handle, coordinate, depth], level_zero)
    op = Op.ImageSampleImplicitLod + (explicit or level_zero) + 2 * (depth is not None) + 4 * projective
    return _emit(call, op, operands)


def gather(call: Invocation) -> Inst:
    handle = sampled_image(call)
    coordinate = call.value(call.find("P"))
    if _is_emulated_rectangle(call):
        coordinate = _normalized(call, handle, coordinate)
    depth = call.named("compare")
    third = depth or call.named("comp") or call.emitter.number(INT, 0)
    return _emit(
        call,
        Op.ImageDrefGather if depth else Op.ImageGather,
        _with_options(call, [handle, coordinate, third], False, True),
    )


def fetch(call: Invocation) -> Inst:
    return _emit(call, Op.ImageFetch, _with_options(call, [bare_image(call, call.value(0)), call.value(1)], False))


def read(call: Invocation) -> Inst:
    coordinate = call.named("P") or call.emitter.filled(numeric(I32, 2), 0)
    operands = _with_options(call, [call.value(0), coordinate], False)
    _add_coherence(call, operands, ImageOperands.MakeTexelVisible)
    return _emit(call, Op.ImageRead, operands)


def write(call: Invocation) -> Inst:
    operands = _with_options(call, [call.value(0), call.value(1), call.value(call.find("data"))], False)
    _add_coherence(call, operands, ImageOperands.MakeTexelAvailable)
    return _emit(call, Op.ImageWrite, operands)


def _add_coherence(call: Invocation, operands: Operands, bit: int) -> None:
    place = call.places[0]
    if not call.emitter.program.vulkan_memory_model:
        return
    scope = coherence_scope(call.emitter, place)
    if scope >= 0:
        operands.words[0] |= bit
        operands.args.append(call.emitter.number(UINT, scope))
    if scope >= 0 or place.access & types.NON_PRIVATE:
        operands.words[0] |= ImageOperands.NonPrivateTexel
    if place.access & types.VOLATILE:
        operands.words[0] |= ImageOperands.VolatileTexel


def size(call: Invocation) -> Inst:
    level = (
        call.emitter.number(INT, 0)
        if _is_emulated_rectangle(call) and _image(call).role != "image"
        else call.named("lod")
    )
    args = [bare_image(call, call.value(0))] + ([level] if level is not None else [])
    return call.emitter.op(Op.ImageQuerySize if level is None else Op.ImageQuerySizeLod, call.function.result, args)


def texel_pointer(call: Invocation) -> Inst:
    emitter = call.emitter
    place = call.places[0]
    data = call.find("data")
    type = emitter.pointer_type(
        StorageClass.Image, emitter.type(call.places[data].type if data >= 0 else call.function.result)
    )
    image = pointer_to(emitter, place)
    args = [image, call.value(1), call.named("sample") or emitter.number(UINT, 0)]
    return inheriting(emitter.emit(Op.ImageTexelPointer, type, args, EMPTY), [image])
