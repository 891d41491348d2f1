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
from shadewright.spirv.spec import ExecutionModel, Op, StorageClass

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
    _inline_what_cannot_be_called(program, dialect)
    survey = Survey(program)
    if dialect.es or (vulkan and survey.is_relaxed):
        keep_precision(program, dialect, survey)
    addresses = {type: address_block(type) for type in program.module.globals if is_address(type)}
    packing = _pack(program, dialect, list(addresses.values()))
    writer = _writer(program, dialect, packing, survey)
    writer.bindings.append(TargetBinding(program.entry, "main"))
    stage = Stage(writer)
    stage.declare()
    resources = Resources(writer)
    for private in [False, True]:  # the variables that a host binds by name choose theirs first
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


def _inline_what_cannot_be_called(program: Program, dialect: Dialect) -> None:
    if len(program.functions) == 1:
        return
    tied = program.stage == ExecutionModel.TessellationControl or program.has_interlock()
    for call in program.calls:
        if _must_inline(call, dialect, tied):
            from shadewright.passes.inline import inline_calls

            program.overlay.own()
            inline_calls(program.module, lambda _, each: _must_inline(each, dialect, tied))
            program.scan()
            return


def _must_inline(call: Inst, dialect: Dialect, tied_to_main: bool) -> bool:
    return _cannot_be_called(call, dialect) or (tied_to_main and _is_for_main(call))


def _is_for_main(call: Inst) -> bool:
    return any(inst.op in _ONLY_IN_MAIN for label in call.args[0].body for inst in label.body)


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
    keys: list[tuple[Inst, bool]] = []
    variables: list[Inst] = []
    for variable in program.variables:
        key = block_key(variable, dialect)
        if key is not None:
            keys.append(key)
            variables.append(variable)
            if is_array(pointee(variable)):
                packing.arrayed.add(key[0])
    if not keys and not addressed:
        return packing
    packing.plan_all(keys + [(block, True) for block in addressed])
    raw = [variable for at, variable in enumerate(variables) if packing.plans[keys[at]] is None]
    if raw:
        rewrite_raw(program.functions, program.overlay, packing.layouts, raw, {})
    return packing


def _writer(program: Program, dialect: Dialect, packing: Packing, survey: Survey) -> GlslWriter:
    if dialect.number == 100:
        from shadewright.back.glsl.essl100 import Essl100Writer

        program.overlay.own()
        writer: GlslWriter = Essl100Writer(program, dialect, packing, survey)
    else:
        writer = GlslWriter(program, dialect, packing, survey)
    if not dialect.has("arrays of arrays"):
        writer.wraps_arrays = not any(_must_nest(program, variable) for variable in program.variables)
    return writer


def _must_nest(program: Program, variable: Inst) -> bool:
    """Whether it is an array of arrays whose inner ones cannot be put in structs."""
    type = pointee(variable)
    if not is_array(type) or not is_array(type.args[0]):
        return False
    if variable.words[0] == StorageClass.Input or variable.words[0] == StorageClass.Output:
        return program.stage != ExecutionModel.Vertex and program.stage != ExecutionModel.Fragment
    return is_opaque(type) or variable.words[0] == StorageClass.Uniform
