"""The optimiser: the order of the passes. docs/optimiser.md describes each."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.passes.blocks import BlockMerger
from shadewright.passes.constants import Constants
from shadewright.passes.dead_code import remove_dead_code
from shadewright.passes.fold import Folder
from shadewright.passes.inline import Inliner
from shadewright.passes.localize import localize_privates
from shadewright.passes.promote import promote_variables
from shadewright.passes.replace import apply_replacements
from shadewright.passes.resources import resource_types
from shadewright.passes.simplify import Simplifier
from shadewright.passes.split import split_variables
from shadewright.passes.split_values import split_phis
from shadewright.passes.unreachable import remove_unreachable
from shadewright.passes.unroll import Unroller
from shadewright.passes.unused import remove_unused
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Capability, FunctionControl, Op

if TYPE_CHECKING:
    from collections.abc import Callable

_MOST_ROUNDS: Final = 12
_MOST_COPIED: Final = 200_000  # instructions; beyond this, functions with several callers stay functions


def optimize(module: Module, observer: Callable[[str], None] | None = None) -> None:
    """Changes the module in place. Kernels, and modules with instructions that the grammar lacks, stay as they are.

    `observer` is called with the name of each pass when it has run, and may write or inspect the module.
    """
    module.verify(True)
    if module.opaque or module.is_kernel() or any(inst.words == [Capability.Kernel] for inst in module.capabilities):
        return
    _drop_strays(module)
    remove_unused(module)
    Optimizer(module, observer, False).run()
    remove_unused(module)


def _drop_strays(module: Module) -> None:
    """Debug instructions that stand between blocks may describe values that are about to go."""
    module.epilogues = {}
    module.preludes = {inst: before for inst, before in module.preludes.items() if inst.op != Op.Label}


@final
class Optimizer:
    def __init__(self, module: Module, observer: Callable[[str], None] | None, legalizing: bool) -> None:
        self.module = module
        self.observer = observer
        self.pool = Pool(module)
        self.constants = Constants(self.pool)
        self.folder = Folder(self.constants)
        self.unroller = Unroller(self.constants)
        self.legalizing = legalizing
        resources = resource_types(module)
        self.forced = resources if legalizing else set()  # the types of what must become values
        self.barred = set() if legalizing else resources  # and of what must not

    def run(self) -> None:
        inliner = Inliner(self.module, self.pool)
        inliner.reset_locals = True
        sizes: dict[Inst, int] = {}
        entries = {entry.args[0] for entry in self.module.entry_points}
        room = _MOST_COPIED
        for function in inliner.order:
            calls: list[Inst] = []
            for call in inliner.calls[function]:
                callee = call.args[0]
                if not callee.words[0] & FunctionControl.DontInline and sizes.get(callee, 0) <= room:
                    room -= sizes.get(callee, 0)
                    calls.append(call)
            if inliner.uses[function] == 1 and function.body and function not in entries:
                inliner.prepare(function)
            inliner.inline_into(function, calls)
            self.ran("inline")
            if inliner.uses[function] > 1 and function.body:  # it will be copied, so make it small first
                self.round(function)
                sizes[function] = sum([len(label.body) for label in function.body])
        functions = inliner.finish()
        localize_privates(self.module, self.pool, inliner.uses)
        self.ran("localize")
        for function in functions:
            if function.body:
                self.finish(function)

    def finish(self, function: Inst) -> None:
        for _ in range(_MOST_ROUNDS):
            unfinished = self.round(function)
            if self.unroller.run(function, set()):
                remove_unreachable(function, self.pool)
                self.ran("unroll")
            elif not unfinished:
                break
        apply_replacements(function)

    def round(self, function: Inst) -> bool:
        """Says whether another round may find more."""
        flow = remove_unreachable(function, self.pool)
        found = split_variables(flow, self.constants, self.forced)
        self.ran("split")
        promote_variables(flow, found, self.pool, self.barred)
        split_phis(flow, self.constants, self.forced)
        self.ran("promote")
        simplifier = Simplifier(flow, self.folder)
        flow = simplifier.run()
        self.ran("simplify")
        flow = remove_dead_code(flow, self.pool)
        self.ran("dead code")
        merger = BlockMerger(flow, self.pool, not self.legalizing)
        merger.run()
        self.ran("blocks")
        return simplifier.unfinished or merger.unfinished or any(local.is_resolved() for local in found.all)

    def ran(self, name: str) -> None:
        if self.observer is not None:
            self.module.functions = [function for function in self.module.functions if function.op >= 0]
            for function in self.module.functions:
                apply_replacements(function)
            self.observer(name)
