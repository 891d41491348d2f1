"""Removes the functions, globals and imports that no entry point needs."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.groups import dissolve_groups
from shadewright.spirv.spec import Decoration, Op, StorageClass

_UNSEEN: Final = -100  # a mark that no other pass leaves behind
_RESOURCES: Final = (
    StorageClass.UniformConstant,
    StorageClass.Uniform,
    StorageClass.PushConstant,
    StorageClass.StorageBuffer,
    StorageClass.AtomicCounter,
)


def remove_unused(module: Module, keep_resources: bool = False) -> None:
    """An entry point's inputs and outputs always stay; unused resources and specialisation constants if asked."""
    if module.opaque:
        return
    dissolve_groups(module)
    for section in (module.imports, module.globals, module.functions):
        for inst in section:
            inst.mark = _UNSEEN
    work = module.modes + module.trailer
    for section in (module.globals, module.functions):
        for inst in section:
            if _is_root(inst, keep_resources):
                _need(inst, work)
    for entry in module.entry_points:
        for inst in entry.args:
            if inst.op != Op.Variable or inst.words[0] in (StorageClass.Input, StorageClass.Output):
                _need(inst, work)
    while work:
        inst = work.pop()
        _need_operands(inst, work)
        for parameter in inst.params:
            _need_operands(parameter, work)
        for label in inst.body:
            for inner in label.body:
                _need_operands(inner, work)
        if module.preludes and inst.op == Op.Function:
            for owner in [inst] + inst.params + inst.body:
                work += module.preludes.get(owner, [])
    for entry in module.entry_points:
        entry.args = _needed(entry.args)
    for inst in module.globals:
        if inst.op == Op.TypeForwardPointer:
            inst.mark = inst.args[0].mark
    module.imports = _needed(module.imports)
    module.globals = _needed(module.globals)
    module.functions = _needed(module.functions)


def _is_root(inst: Inst, keep_resources: bool) -> bool:
    op = inst.op
    if inst.notes and inst.has(Decoration.LinkageAttributes):
        return True
    if op == Op.Variable:
        storage = inst.words[0]
        if storage in _RESOURCES:
            return keep_resources
        # The other classes, such as ray payloads, may be named by their location alone.
        return storage not in (StorageClass.Private, StorageClass.Workgroup, StorageClass.Input, StorageClass.Output)
    if Op.TypeVoid <= op <= Op.SpecConstantOp:
        if not inst.notes or inst.type is None:
            return False
        return inst.has(Decoration.BuiltIn) or (keep_resources and inst.has(Decoration.SpecId))
    return op != Op.Undef and op != Op.Function


def _need(inst: Inst, work: list[Inst]) -> None:
    if inst.mark == _UNSEEN:
        inst.mark = 0
        work.append(inst)


def _need_operands(inst: Inst, work: list[Inst]) -> None:
    type = inst.type
    if type is not None:
        _need(type, work)
    for arg in inst.args:
        _need(arg, work)
    for note in inst.notes:
        for arg in note.args:
            _need(arg, work)


def _needed(insts: list[Inst]) -> list[Inst]:
    return [inst for inst in insts if inst.mark != _UNSEEN]
