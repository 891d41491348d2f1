"""Turns a Private variable that only entry points' own functions use into a variable of each of them."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.passes.copying import copy_instruction
from shadewright.passes.effects import is_chain, root_of
from shadewright.passes.replace import follow
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Op, StorageClass

# The users of a pointer that do not mind its storage class.
_INDIFFERENT: Final = (Op.Load, Op.Store, Op.CopyMemory, Op.ExtInst, Op.AccessChain, Op.InBoundsAccessChain)


def private_variables(module: Module) -> set[Inst]:
    return {inst for inst in module.globals if inst.op == Op.Variable and inst.words[0] == StorageClass.Private}


def localize_privates(module: Module, pool: Pool, uses: dict[Inst, int]) -> None:
    """`uses` counts the references to each function. The Private variables are left for `remove_unused`."""
    variables = private_variables(module)
    if not variables:
        return
    entries = {entry.args[0] for entry in module.entry_points if uses[entry.args[0]] == 1}
    for inst in module.globals:
        variables.difference_update(inst.args)
    for function in module.functions:
        is_entry = function in entries
        for label in function.body:
            for inst in label.body:
                op = inst.op
                if op >= 0 and not (is_entry and op in _INDIFFERENT and op != Op.Store):
                    follow(inst)
                    for index in range(1 if is_entry and op == Op.Store else 0, len(inst.args)):
                        root = root_of(inst.args[index])
                        if root.op == Op.Variable:
                            variables.discard(root)
    for function in module.functions:
        if function in entries:
            localize(function, variables, pool)


def localize(function: Inst, variables: set[Inst], pool: Pool) -> None:
    twins: dict[Inst, Inst] = {}
    for label in function.body:
        for inst in label.body:
            if inst.op < 0:
                continue
            follow(inst)
            for index, arg in enumerate(inst.args):
                if arg.op == Op.Variable and arg in variables:
                    if arg not in twins:
                        twin = twins[arg] = copy_instruction(arg)
                        twin.words = [StorageClass.Function]
                        twin.type = pool.pointer(StorageClass.Function, arg.result_type.args[0])
                    inst.args[index] = twins[arg]
            if is_chain(inst):
                inherit_storage(inst, pool)
    function.body[0].body[:0] = list(twins.values())


def inherit_storage(pointer: Inst, pool: Pool) -> None:
    """Gives a chain, or a copy of a pointer, the storage class that its base now has."""
    storage = pointer.args[0].result_type.words[0]
    if pointer.result_type.words[0] != storage:
        pointer.type = pool.pointer(storage, pointer.result_type.args[0])
