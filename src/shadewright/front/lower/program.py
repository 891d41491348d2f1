"""Lowers a checked program: its interface, and the functions that its entry point reaches."""

from __future__ import annotations

from shadewright._guard import WORKING
from shadewright._shim import EMPTY, final
from shadewright.front.limits import MAX_LOCALS
from shadewright.front.lower.emitter import Emitter, Instance, new_label
from shadewright.front.lower.expressions import instance_of, set_property, value_of
from shadewright.front.lower.memory import declare_global, is_passed_by_pointer, load, store, variable_place
from shadewright.front.lower.statements import bind_local, lower_statement
from shadewright.front.symbols import OUT, Decor, Function, Program
from shadewright.front.syntax import RUNTIME, Expr, Name, Property
from shadewright.front.types import ARRAY, LOW, MEDIUM, PRECISE, VOID
from shadewright.spirv.declarations import declare_capability, declare_extension
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import AddressingModel, Decoration, LinkageType, MemoryModel, Op, StorageClass
from shadewright.spirv.words import string_words


@final
class _Lowering(Emitter):
    def constant_expression(self, expr: Expr) -> Inst:
        if isinstance(expr, Name) and expr.variable is not None and expr.traits & RUNTIME:
            return variable_place(self, expr.variable).root  # a decoration can refer to a variable
        if expr.value is not None:
            return self.constant(expr.type, expr.value)
        from shadewright.front.lower.specialization import lower_specialization

        return lower_specialization(self, expr)

    def write_back(self, owner: Property) -> None:
        set_property(self, owner, load(self, self.temporaries[owner].copy()))


def lower_program(program: Program) -> Module:
    """The caller legalises the module if it asks for that, and then declares its requirements."""
    emitter = _Lowering(program)
    module = emitter.module
    if program.entries is not None:
        _declare_interface(emitter, program)
    for entry in [program] if program.entries is None else program.entries:
        _entry_point(emitter, entry)
    for function in program.exported:
        linkage = Decor(Decoration.LinkageAttributes, [*string_words(function.name), LinkageType.Export])
        emitter.decorate(_call_tree(emitter, function), [linkage])
    module.functions.reverse()  # callees first, as a reader expects
    if emitter.precise:
        from shadewright.front.lower.precise import mark_precise

        mark_precise(module, emitter.precise)
    if program.nested_resources:
        from shadewright.front.lower.descriptors import flatten_resources

        flatten_resources(emitter, program.nested_resources)
    _preamble(emitter)
    module.needs_legalizing = program.needs_legalizing
    return module


def _declare_interface(emitter: Emitter, program: Program) -> list[Inst]:
    """Returns the inputs and outputs."""
    interface: list[Inst] = []
    for variable in program.interface:
        emitter.origin = variable.token
        inst = variable.lowered or declare_global(emitter, variable)
        if variable.storage == StorageClass.Input or variable.storage == StorageClass.Output:
            interface.append(inst)
    return interface


def _call_tree(emitter: Emitter, function: Function) -> Inst:
    handles = [p.type for p in function.parameters if is_passed_by_pointer(p) and p.mode < OUT]
    inst = instance_of(emitter, function, handles, [StorageClass.UniformConstant] * len(handles))
    while emitter.waiting:
        _function(emitter, emitter.waiting.pop())
    return inst


def _entry_point(emitter: Emitter, stage: Program) -> None:
    assert stage.entry is not None
    emitter.stage = stage
    module = emitter.module
    interface = _declare_interface(emitter, stage)
    entry = _call_tree(emitter, stage.entry)
    words = [stage.model] + string_words(stage.entry_name)
    module.entry_points.append(Inst(Op.EntryPoint, None, [entry] + interface, words))
    for mode in stage.modes:
        constants = [emitter.constant_expression(constant) for constant in mode.constants]
        op = Op.ExecutionModeId if constants else Op.ExecutionMode
        module.modes.append(Inst(op, None, [entry] + constants, [mode.kind] + mode.words))


def _preamble(emitter: Emitter) -> None:
    program, module = emitter.program, emitter.module
    addressing = AddressingModel.PhysicalStorageBuffer64 if emitter.has_references else AddressingModel.Logical
    model = MemoryModel.Vulkan if program.vulkan_memory_model else MemoryModel.GLSL450
    module.memory_model.append(Inst(Op.MemoryModel, None, EMPTY, [addressing, model]))
    if program.vulkan_memory_model:
        _drop_coherence_decorations(module)
    module.sources.append(Inst(Op.Source, None, EMPTY, [program.language, program.language_version]))
    module.sources += [Inst(Op.SourceExtension, None, EMPTY, string_words(name)) for name in program.source_extensions]
    for capability in program.capabilities:
        declare_capability(module, capability)
    for extension in program.extensions:
        declare_extension(module, extension)


def _drop_coherence_decorations(module: Module) -> None:
    """Vulkan's memory model says these things at each access."""
    for inst in module.globals + [parameter for function in module.functions for parameter in function.params]:
        if inst.notes:
            inst.notes = [note for note in inst.notes if note.kind not in (Decoration.Coherent, Decoration.Volatile)]


def _function(emitter: Emitter, instance: Instance) -> None:
    function, inst = instance.function, instance.inst
    assert function.body is not None
    emitter.function = inst
    emitter.module.functions.append(inst)
    emitter.origin = inst.origin = function.token
    emitter.locals = []
    emitter.hoisted.clear()
    inst.type = emitter.type(function.result)
    inst.add_name(function.name)
    if LOW <= function.precision <= MEDIUM:
        inst.decorate(Decoration.RelaxedPrecision)
    inst.body = []
    emitter.start(new_label())
    _parameters(emitter, instance)
    inst.args = [emitter.pool.function_type(inst.type, [parameter.result_type for parameter in inst.params])]
    if function is emitter.stage.entry:
        for variable in emitter.program.initialized:
            assert variable.initializer is not None
            emitter.origin = variable.token
            value = value_of(emitter, variable.initializer)
            store(emitter, variable_place(emitter, variable), value)
    lower_statement(emitter, function.body)
    # With no resources among its parameters, it has no other instance.
    if not (instance.types or emitter.program.shares_trees or WORKING.exits_soon):
        function.body.discard()
    emitter.origin = function.body.end
    if emitter.live and function.result is VOID:
        emitter.finish(Op.Return, EMPTY, EMPTY)
    elif emitter.live:
        emitter.finish(Op.ReturnValue, [emitter.pool.undefined(inst.type)], EMPTY)
    if len(emitter.locals) > MAX_LOCALS:
        raise emitter.error(f"a function has at most {MAX_LOCALS} variables")
    inst.body[0].body = emitter.locals + inst.body[0].body
    if function.access & PRECISE:
        emitter.precise.append(inst)


def _parameters(emitter: Emitter, instance: Instance) -> None:
    params = instance.inst.params = []
    in_place = 0
    for parameter in instance.function.parameters:
        storage = StorageClass.Function
        by_pointer = is_passed_by_pointer(parameter)
        if by_pointer and parameter.mode < OUT:
            parameter.type, storage = instance.types[in_place], instance.storages[in_place]
            in_place += 1
        type = emitter.type(parameter.type)
        inst = Inst(Op.FunctionParameter, emitter.pointer_type(storage, type) if by_pointer else type, EMPTY, EMPTY)
        params.append(inst)
        emitter.describe(inst, parameter)
        emitter.declare_aliasing(inst, parameter.type, parameter.access)
        # An array may be indexed by a variable many times, which only works in memory.
        needs_memory = parameter.written or emitter.program.keep_variables or parameter.type.kind == ARRAY
        if needs_memory and not by_pointer:
            parameter.written = True
            bind_local(emitter, parameter, inst)
