"""Puts a whole GLSL shader together."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.bindings import TargetBinding, Translation
from shadewright.back.functions import write_functions
from shadewright.back.glsl.dialect import Dialect
from shadewright.back.glsl.packing import Packing
from shadewright.back.glsl.precision import keep_precision
from shadewright.back.glsl.resources import Resources, address_block, block_key
from shadewright.back.glsl.stage import Stage
from shadewright.back.glsl.survey import Survey
from shadewright.back.glsl.writer import GlslWriter
from shadewright.back.images import handle_roots
from shadewright.back.prepare import prepare
from shadewright.back.program import Program
from shadewright.back.types import holds_array, is_address, is_opaque, pointee, value_type
from shadewright.passes.target.raw import rewrite_raw
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.layout import is_array, without_arrays
from shadewright.spirv.spec import ExecutionMode, ExecutionModel, Op, StorageClass

_INTERLOCKS: Final = range(ExecutionMode.PixelInterlockOrderedEXT, ExecutionMode.ShadingRateInterlockUnorderedEXT + 1)
_ONLY_IN_MAIN: Final = (Op.ControlBarrier, Op.BeginInvocationInterlockEXT, Op.EndInvocationInterlockEXT)


def translate(
    module: Module,
    *,
    version: str = "450",
    vulkan: bool = False,
    entry: str | None = None,
    flip_y: bool = False,
    clip_space: str | None = None,
    borrowed: bool = False,
) -> Translation:
    """Uses the module up. If it is only `borrowed`, nothing but its marks change."""
    dialect = Dialect(version, vulkan)
    program = prepare(module, entry, flip_y, clip_space, not vulkan, borrowed)
    survey = Survey(program)
    inlines = _may_inline(program, dialect)
    widens = dialect.es or (vulkan and survey.is_relaxed)
    if (inlines or widens) and not program.overlay.in_place:
        program = Program(module.clone(), entry)
    if inlines:
        _inline_what_cannot_be_called(program, dialect)
    if inlines or widens:
        survey = Survey(program)
    if widens:
        keep_precision(program, dialect, survey.is_relaxed)
    addresses = {type: address_block(type) for type in program.module.globals if is_address(type)}
    packing = _pack(program, dialect, list(addresses.values()))
    writer = _writer(program, dialect, packing, survey)
    writer.bindings.append(TargetBinding(program.entry, "main"))
    stage = Stage(writer)
    stage.declare()
    resources = Resources(writer)
    for private in (False, True):  # the variables that a host binds by name choose theirs first
        for variable in program.variables:
            storage = variable.words[0]
            if storage != StorageClass.Input and storage != StorageClass.Output:
                if private == (storage == StorageClass.Private):
                    writer.origin = variable.origin or program.function.origin
                    resources.declare(variable)
    inner = stage.inner_name()
    write_functions(writer, inner)
    stage.finish(inner)
    resources.define_addresses(addresses)
    precisions = ["precision highp float;\n", "precision highp int;\n"] if dialect.es else []
    header = [dialect.header()] + writer.macros + precisions + stage.layouts
    return Translation(writer.file_text(header), writer.bindings)


def _is_tied_to_main(program: Program) -> bool:
    return program.stage == ExecutionModel.TessellationControl or any([mode in _INTERLOCKS for mode in program.modes])


def _may_inline(program: Program, dialect: Dialect) -> bool:
    for function in program.functions:
        if dialect.number == 100 and holds_array(function.result_type):
            return True
        if any([is_opaque(value_type(parameter)) for parameter in function.params]):
            return True
    return _is_tied_to_main(program)


def _inline_what_cannot_be_called(program: Program, dialect: Dialect) -> None:
    from shadewright.passes.inline import inline_calls

    tied = _is_tied_to_main(program)
    inline_calls(program.module, lambda _, call: _cannot_be_called(call, dialect) or (tied and _is_for_main(call)))
    program.scan()


def _is_for_main(call: Inst) -> bool:
    return any([inst.op in _ONLY_IN_MAIN for label in call.args[0].body for inst in label.body])


def _cannot_be_called(call: Inst, dialect: Dialect) -> bool:
    """A parameter has no image format, and cannot be half of a sampler in OpenGL nor a whole one made on the spot."""
    if dialect.number == 100 and holds_array(call.result_type):
        return True
    for arg in call.args[1:]:
        type = without_arrays(value_type(arg))
        if type.op == Op.TypeImage or type.op == Op.TypeSampler:
            if not dialect.vulkan or (type.op == Op.TypeImage and type.words[4] == 2):
                return True
            if without_arrays(value_type(handle_roots(arg)[0])).op == Op.TypeSampledImage:
                return True
        if is_opaque(type) and len(handle_roots(arg)) > 1:
            return True
    return False


def _pack(program: Program, dialect: Dialect, addressed: list[Inst]) -> Packing:
    """Plans every block, and turns those that no declaration fits into arrays of words."""
    packing = Packing(dialect)
    keys = {variable: block_key(variable, dialect) for variable in program.variables}
    for variable, key in keys.items():
        if key is not None and not key[1] and pointee(variable) is key[0]:
            packing.divisible.add(key[0])
    packing.divisible -= {key[0] for variable, key in keys.items() if key is not None and is_array(pointee(variable))}
    packing.plan_all([key for key in keys.values() if key is not None] + [(block, True) for block in addressed])
    raw = [variable for variable, key in keys.items() if key is not None and packing.plans[key] is None]
    if raw:
        rewrite_raw(program.functions, program.pool, raw, {}, program.overlay)
    return packing


def _writer(program: Program, dialect: Dialect, packing: Packing, survey: Survey) -> GlslWriter:
    if dialect.number == 100:
        from shadewright.back.glsl.essl100 import Essl100Writer

        writer: GlslWriter = Essl100Writer(program, dialect, packing, survey)
    else:
        writer = GlslWriter(program, dialect, packing, survey)
    if not dialect.has("arrays of arrays"):
        writer.wraps_arrays = not any([_must_nest(program, variable) for variable in program.variables])
    return writer


def _must_nest(program: Program, variable: Inst) -> bool:
    """Whether it is an array of arrays whose inner ones cannot be put in structs."""
    type = pointee(variable)
    if not is_array(type) or not is_array(type.args[0]):
        return False
    if variable.words[0] == StorageClass.Input or variable.words[0] == StorageClass.Output:
        return program.stage != ExecutionModel.Vertex and program.stage != ExecutionModel.Fragment
    return is_opaque(type) or variable.words[0] == StorageClass.Uniform
