"""A function's loops, and which of them merely count."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.spirv.flow import merge_instruction, reverse_post_order
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass


@final
class Loop:
    def __init__(self, header: Inst, merge: Inst) -> None:
        self.header = header
        self.merge = merge  # the instruction
        self.start = header.mark  # its blocks, in Loops.labels
        self.end = merge.args[0].mark


@final
class Loops:
    def __init__(self, function: Inst) -> None:
        self.labels = reverse_post_order(function)  # in which each construct's blocks are adjacent
        self.all: list[Loop] = []  # the outer ones first
        self.writers: dict[Inst, list[Inst]] = {}  # for each local variable, whatever uses it but a load
        for index, label in enumerate(self.labels):
            label.mark = index
        for label in self.labels:
            merge = merge_instruction(label)
            if merge is not None and merge.op == Op.LoopMerge:
                self.all.append(Loop(label, merge))
        for label in self.labels if self.all else EMPTY:
            for inst in label.body:
                for arg in inst.args:
                    if arg.op == Op.Variable and arg.words[0] == StorageClass.Function and inst.op != Op.Load:
                        self.writers.setdefault(arg, []).append(inst)

    def count_of(self, loop: Loop) -> list[Inst]:
        """The start, step and bound of `for (i = start; i < bound; i += step)`. Empty for any other loop."""
        branch = loop.header.body[-1]
        if branch.op == Op.Branch:
            branch = branch.args[0].body[-1]
        if branch.op != Op.BranchConditional or branch.args[2] is not loop.merge.args[0]:
            return EMPTY
        test = branch.args[0]
        if not Op.UGreaterThan <= test.op <= Op.FUnordGreaterThanEqual or Op.FOrdEqual <= test.op <= Op.FUnordNotEqual:
            return EMPTY
        counter, bound = test.args
        continuing = loop.merge.args[1]
        values: list[Inst] = []  # at first, and after each turn
        if counter.op == Op.Phi and counter in loop.header.body:
            values = counter.args[::2]
        elif counter.op == Op.Load:
            stores = self.writers.get(counter.args[0], EMPTY)
            if all(store.op == Op.Store for store in stores) and stores and stores[-1] in continuing.body:
                values = [store.args[1] for store in stores]
        if len(values) != 2 or not Op.IAdd <= values[1].op <= Op.FSub:
            return EMPTY
        old, step = values[1].args
        steps = old is counter or (old.op == Op.Load and old.args[0] is counter.args[0])
        return [values[0], step, bound] if steps else EMPTY
