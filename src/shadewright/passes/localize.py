"""Moves a Private variable that only one entry point's own function uses into that function."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.passes.effects import is_chain, root_of
from shadewright.passes.replace import follow
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Op, StorageClass

_ACCESSES: Final = (Op.Load, Op.Store, Op.CopyMemory, Op.ExtInst)


def localize_privates(module: Module, pool: Pool, candidates: list[Inst]) -> None:
    if not candidates:
        return
    private = set(candidates)
    entries = {entry.args[0] for entry in module.entry_points}
    owners: dict[Inst, Inst] = {}
    pointers: list[Inst] = []
    for inst in module.globals:
        private.difference_update(inst.args)
    for function in module.functions:
        for label in function.body:
            for inst in label.body:
                if inst.op < 0:
                    continue
                follow(inst)
                if inst.op == Op.FunctionCall:
                    entries.discard(inst.args[0])
                for arg in inst.args:
                    root = root_of(arg)
                    if root.op != Op.Variable or root.words[0] != StorageClass.Private:
                        continue
                    if owners.setdefault(root, function) is not function:
                        private.discard(root)
                    elif is_chain(inst) or inst.op == Op.CopyObject:
                        pointers.append(inst)
                    elif inst.op not in _ACCESSES or (inst.op == Op.Store and arg is inst.args[1]):
                        private.discard(root)  # the pointer's type is written down elsewhere
    moved = [variable for variable in candidates if variable in private and owners.get(variable) in entries]
    private = set(moved)
    for pointer in moved + pointers:
        if root_of(pointer) in private:
            pointer.type = pool.pointer(StorageClass.Function, pointer.result_type.args[0])
    for variable in reversed(moved):
        variable.words = [StorageClass.Function]
        owners[variable].body[0].body.insert(0, variable)
    module.globals = [inst for inst in module.globals if inst not in private]
    for entry in module.entry_points:
        entry.args = [inst for inst in entry.args if inst not in private]


def private_variables(module: Module) -> list[Inst]:
    return [inst for inst in module.globals if inst.op == Op.Variable and inst.words[0] == StorageClass.Private]
