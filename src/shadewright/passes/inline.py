"""Replaces calls by the bodies of the functions that they call."""

from __future__ import annotations

from shadewright._shim import EMPTY, TYPE_CHECKING, Final, final
from shadewright.passes.cfg import branch, new_label, rename_predecessor, substitute
from shadewright.passes.copying import Copier
from shadewright.passes.effects import DEBUG, DEBUG_DECLARE, defines_function, effect_of
from shadewright.passes.repair import repair_uses, store
from shadewright.passes.replace import apply_replacements, remove, replace
from shadewright.passes.returns import is_return, unify_returns
from shadewright.source.diagnostics import failure
from shadewright.spirv.flow import MAX_DEPTH, OUTSIDE, Block, Flow, successors
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.groups import dissolve_groups
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Decoration, Op

if TYPE_CHECKING:
    from collections.abc import Callable

MOST_COPIED: Final = 2_000_000  # instructions; calls that double at each level would otherwise fill the memory
MAX_LEVELS: Final = 256  # of calls that become one function; each level moves all the code below it
_SPARE_DEPTH: Final = 8  # for the constructs that later passes add


def inline_calls(module: Module, wanted: Callable[[Inst, Inst], bool], keep_structure: bool = True) -> None:
    """Inlines each call for which `wanted(caller, call)` holds, callees first, and drops callees left without calls.

    Recursive calls stay. With `keep_structure`, so do the few whose bodies could not stand where the call does, such
    as a discard in a loop's continue construct.
    """
    inliner = Inliner(module, Pool(module))
    inliner.keep_structure = keep_structure
    for function in inliner.order:
        apply_replacements(function)
        inliner.inline_into(function, [call for call in inliner.calls[function] if wanted(function, call)])
    for function in inliner.finish():
        apply_replacements(function)


@final
class Inliner:
    """Take the functions in `order`. Their bodies are left with signposts (see `replace`)."""

    def __init__(self, module: Module, pool: Pool) -> None:
        dissolve_groups(module)
        self.module = module
        self.pool = pool
        self.keep_structure = True
        self.reset_locals = False  # store OpUndef to a callee's variables, so that no phi carries them round a loop
        self.copied = 0
        self.calls: dict[Inst, list[Inst]] = {}  # the calls written in each function
        self.uses = {function: 1 if function.has(Decoration.LinkageAttributes) else 0 for function in module.functions}
        self._done: set[Inst] = set()
        self._prepared: set[Inst] = set()
        self._levels: dict[Inst, int] = {}  # of the calls that have been inlined into each function
        self._depths: dict[Inst, int] = {}  # of each callee's constructs
        self._moved: set[Inst] = set()
        self._variables: list[Inst] = []
        self._has_sampled_images = False
        for section in (module.entry_points, module.globals):
            self._count_uses(section)
        for function in module.functions:
            self.calls[function] = [call for label in function.body for call in self._count_uses(label.body)]
        self.order = self._callees_first()

    def _count_uses(self, insts: list[Inst]) -> list[Inst]:
        calls: list[Inst] = []
        for inst in insts:
            if inst.op == Op.FunctionCall:
                calls.append(inst)
            elif inst.op == Op.SampledImage:
                self._has_sampled_images = True
            for arg in inst.args:
                if arg.op == Op.Function and not defines_function(inst):
                    self.uses[arg] += 1
        return calls

    def _callees_first(self) -> list[Inst]:
        order: list[Inst] = []
        finished: dict[Inst, bool] = {}
        stack = self.module.functions[::-1]
        while stack:
            function = stack[-1]
            if function not in finished:
                finished[function] = False
                stack += [call.args[0] for call in self.calls[function] if call.args[0] not in finished]
            elif not finished[stack.pop()]:
                finished[function] = True
                order.append(function)
        return order

    def finish(self) -> list[Inst]:
        """Drops the functions whose bodies have moved, and returns the rest."""
        self.module.functions = [function for function in self.module.functions if function.op == Op.Function]
        return self.module.functions

    def prepare(self, callee: Inst) -> None:
        """Readies a function to be inlined. Inlining into it keeps it ready, so this is cheapest done first."""
        if callee not in self._prepared:
            self._prepared.add(callee)
            unify_returns(callee, self.pool)
            _forget_parameters(callee)

    def inline_into(self, function: Inst, calls: list[Inst]) -> bool:
        """Says whether it inlined any of the calls."""
        chosen = {call for call in calls if call.args[0] in self._done and call.args[0].body and self._is_shallow(call)}
        self._done.add(function)
        if not chosen:
            return False
        self._levels[function] = 1 + max([self._levels.get(call.args[0], 0) for call in chosen])
        flow = Flow(function)
        labels: list[Inst] = []
        self._variables = []
        for label in function.body:
            labels.append(label)
            if label.mark != OUTSIDE:
                self._expand(flow.block(label), chosen, labels)
            elif not self.keep_structure:
                self._expand(Block(label, OUTSIDE), chosen, labels)
        function.body = labels
        labels[0].body[:0] = self._variables
        if self._has_sampled_images:
            repair_uses(Flow(function), self.pool, EMPTY)
        return any(call.op != Op.FunctionCall for call in chosen)

    def _is_shallow(self, call: Inst) -> bool:
        if self._levels.get(call.args[0], 0) < MAX_LEVELS:
            return True
        if not self.keep_structure:
            raise failure(f"calls are nested more than {MAX_LEVELS} deep", call.origin)
        return False

    def _expand(self, block: Block, chosen: set[Inst], labels: list[Inst]) -> None:
        label = block.label
        if not any(inst.op == Op.FunctionCall and inst in chosen for inst in label.body):
            return
        if block.continue_target is not None:
            if self.keep_structure and not can_split_header(block):
                return
            label = _split_header(block, labels)
        body = label.body
        label.body = []
        for inst in body:
            if inst.op == Op.FunctionCall and inst in chosen and self._fits(inst.args[0], block):
                self._inline(inst, labels)
            elif inst.op == Op.Variable and labels[-1] is not label:  # some compilers declare one after a call
                self._variables.append(inst)
            else:
                labels[-1].body.append(inst)
        if labels[-1] is not block.label:
            for target in successors(labels[-1]):
                rename_predecessor(target, block.label, labels[-1])
        if block.continue_target is block:
            _add_latch(block, labels)

    def _fits(self, callee: Inst, block: Block) -> bool:
        self.prepare(callee)
        if not self.keep_structure:
            return True
        if block.depth + len(callee.body) >= MAX_DEPTH:
            if callee not in self._depths:
                self._depths[callee] = max([inner.depth for inner in Flow(callee).blocks])
            if block.depth + self._depths[callee] + _SPARE_DEPTH > MAX_DEPTH:
                return False
        return block.continuing is None or all(successors(label) or is_return(label.body[-1]) for label in callee.body)

    def _inline(self, call: Inst, labels: list[Inst]) -> None:
        """Continues the last of `labels` with the callee's first block, and appends its others."""
        blocks = self._take_body(call)
        current = labels[-1]
        resets: list[Inst] = []
        for inst in blocks[0].body:
            if inst.op == Op.Variable:
                self._variables.append(inst)
                if inst in self._moved:
                    continue  # it came from a call within the callee, and is set there
                self._moved.add(inst)
                if inst.args:
                    resets.append(store(inst, inst.args[0]))
                    inst.args = EMPTY
                elif self.reset_locals and _has_values(inst.result_type.args[0]):
                    resets.append(store(inst, self.pool.undefined(inst.result_type.args[0])))
        current.body += resets
        current.body += [inst for inst in blocks[0].body if inst.op != Op.Variable and not defines_function(inst)]
        for target in successors(current):
            rename_predecessor(target, blocks[0], current)
        labels += blocks[1:]
        last = labels[-1].body.pop()
        if last.op == Op.ReturnValue:
            replace(call, last.args[0])
        else:
            remove(call)

    def _take_body(self, call: Inst) -> list[Inst]:
        """The last call to a function takes the body itself."""
        callee = call.args[0]
        self.uses[callee] -= 1
        if self.uses[callee] == 0:
            for index, parameter in enumerate(callee.params):
                replace(parameter, call.args[index + 1])
            remove(callee)
            return callee.body
        copier = Copier(callee.body, callee.params)
        self.copied += len(copier.originals)
        if self.copied > MOST_COPIED:
            raise failure(f"inlining would make more than {MOST_COPIED} instructions", call.origin)
        self._count_uses(copier.originals)
        return copier.copy(call.args[1:])


def _has_values(type: Inst) -> bool:
    """Whether a variable of this type can be stored to, which a ray query cannot."""
    type = without_arrays(type)
    return Op.TypeBool <= type.op <= Op.TypeMatrix or type.op == Op.TypeStruct


def _forget_parameters(function: Inst) -> None:
    """Debug information may declare a parameter, but not the argument that takes its place."""
    for inst in function.body[0].body:
        if inst.op == Op.ExtInst and inst.words[0] == DEBUG_DECLARE and effect_of(inst) == DEBUG:
            if inst.args[2].op == Op.FunctionParameter:
                remove(inst)


def can_split_header(header: Block) -> bool:
    """Once parted from its OpLoopMerge, a choice between two blocks of the loop's body would lack a merge."""
    inside = [block for block in header.successors if block is not header.merge and block is not header.continue_target]
    return len(inside) < 2


def _split_header(header: Block, labels: list[Inst]) -> Inst:
    """Leaves the phis and the OpLoopMerge in the header, and moves the rest to a new block."""
    body = header.label.body
    merge = body.pop(-2)
    rest = new_label([inst for inst in body if inst.op != Op.Phi])
    header.label.body = [inst for inst in body if inst.op == Op.Phi] + [merge, branch(rest)]
    labels.append(rest)
    return rest


def _add_latch(header: Block, labels: list[Inst]) -> None:
    """Gives a loop of one block, which has become several, a continue target of its own."""
    last = labels[-1]
    if header.label in successors(last):
        latch = new_label([branch(header.label)])
        substitute(last.body[-1], header.label, latch)
        substitute(header.label.body[-2], header.label, latch)
        rename_predecessor(header.label, last, latch)
        labels.append(latch)
