"""The work of `legalize`, kept apart so that a module which needs none of it does not import the passes."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.passes.constants import index_value, member_type
from shadewright.passes.dispatch import Dispatcher
from shadewright.passes.effects import is_chain
from shadewright.passes.inline import Inliner
from shadewright.passes.legal_rules import Rules, is_resource_struct
from shadewright.passes.localize import localize
from shadewright.passes.optimize import Optimizer
from shadewright.passes.repair import repair_uses
from shadewright.passes.replace import apply_replacements
from shadewright.passes.resolve_resources import Resolver, forward_copies
from shadewright.passes.resource_structs import split_resource_struct
from shadewright.passes.resources import resource_types
from shadewright.passes.unreachable import remove_unreachable
from shadewright.passes.unused import remove_unused
from shadewright.source.diagnostics import failure
from shadewright.spirv.flow import Flow
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import Op
from shadewright.spirv.usage import Usage

_MOST_ROUNDS: Final = 100


@final
class Legalizer:
    def __init__(self, module: Module, rules: Rules) -> None:
        self.module = module
        self.rules = rules
        self.optimizer = Optimizer(module, None, True)
        self.pool = self.optimizer.pool
        self.incurable: set[Inst] = set()  # functions that only their callers can make legal

    def run(self) -> None:
        module = self.module
        parts: list[Inst] = []
        for variable in [inst for inst in module.globals if is_resource_struct(inst)]:
            parts += split_resource_struct(module, self.pool, variable)
        entries = {entry.args[0] for entry in module.entry_points}
        inliner = Inliner(module, self.pool)
        inliner.reset_locals = True
        for function in inliner.order:
            if function.body:
                self.treat(function, inliner, function in entries)
        usage = Usage()
        used = {variable for function in inliner.finish() for variable in usage.variables(function)}
        unused = set(parts) - used
        module.globals = [inst for inst in module.globals if inst not in unused]
        remove_unused(module, True)
        self.rules.report(module)

    def treat(self, function: Inst, inliner: Inliner, is_entry: bool) -> None:
        rules = self.rules
        self.retype(function)
        while inliner.inline_into(function, self.calls_to_inline(function)):
            self.retype(function)
        if is_entry:
            localize(function, rules.statics, self.pool)
            self.retype(function)
        uses_statics = any(not rules.statics.isdisjoint(inst.args) for label in function.body for inst in label.body)
        if uses_statics or rules.bars_calls(function) or not self.cure(function, is_entry):
            self.incurable.add(function)

    def calls_to_inline(self, function: Inst) -> list[Inst]:
        calls = [inst for label in function.body for inst in label.body if inst.op == Op.FunctionCall]
        return [call for call in calls if call.args[0] in self.incurable or self.rules.is_illegal_call(call)]

    def cure(self, function: Inst, may_dispatch: bool) -> bool:
        """A switch is the last resort: until a function has been inlined, its index may yet become a constant."""
        offences = self.rules.offences(function)
        if not offences:
            return True
        resources = self.rules.resources
        for _ in range(_MOST_ROUNDS):
            remove_unreachable(function, self.pool)
            progress = forward_copies(function, resources)
            self.retype(function)
            progress = self.optimizer.round(function) or progress
            resources.update(resource_types(self.module))  # there may be new pointer types
            progress = Resolver(function, self.pool, resources).run() or progress
            self.retype(function)
            earlier, offences = offences, self.rules.offences(function)
            if progress or offences != earlier:
                continue
            if not offences:
                break
            if not self.optimizer.unroller.run(function, set(offences)):
                if not may_dispatch or not Dispatcher(self.pool, resources).run(function):
                    break
                may_dispatch = False
        repair_uses(Flow(function), self.pool, EMPTY)
        return not self.rules.offences(function)

    def retype(self, function: Inst) -> None:
        """Gives each pointer the type that follows from what its base has turned out to be."""
        apply_replacements(function)
        for label in function.body:
            for inst in label.body:
                if is_chain(inst):
                    self.retype_chain(inst)
                elif inst.op == Op.CopyObject:
                    inst.type = inst.args[0].type
                elif inst.op == Op.Load or inst.op == Op.Store:
                    pointer = inst.args[0].result_type
                    value = inst if inst.op == Op.Load else inst.args[1]
                    if pointer.op == Op.TypePointer and pointer.args[0] is not value.type:
                        raise failure("a value in a buffer cannot be passed by reference here; copy it", inst.origin)

    def retype_chain(self, chain: Inst) -> None:
        base = chain.args[0].result_type
        type = base.args[0]
        for index in chain.args[1:]:
            type = member_type(type, index_value(index))
        if chain.result_type.args[0] is not type or chain.result_type.words[0] != base.words[0]:
            chain.type = self.pool.pointer(base.words[0], type)
