"""Gives a function one return, in its last block and outside every construct, so that it can be inlined.

if (a) return x;             if (a) result = x;
work();               ->     else { work(); result = y; }
return y;                    return result;

Where that does not fit, the body goes into a construct that runs once, and each return breaks out of it. A return
inside a loop breaks out of the loop with a flag set, which is tested after the loop.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.passes.cfg import branch, new_label, rename_predecessor, substitute
from shadewright.passes.effects import defines_function
from shadewright.passes.repair import load, new_local, repair_uses, store
from shadewright.passes.unreachable import remove_unreachable
from shadewright.spirv.flow import Block, Flow, phis, successors
from shadewright.spirv.graph import Inst
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Op

_MOST_NESTED_IFS: Final = 3  # each costs a block and a phi, so beyond this the construct that runs once is smaller


def is_return(inst: Inst) -> bool:
    return inst.op == Op.Return or inst.op == Op.ReturnValue


def unify_returns(function: Inst, pool: Pool) -> None:
    if len(function.body) == 1 and is_return(function.body[0].body[-1]):
        return
    flow = remove_unreachable(function, pool)
    returns = [block for block in flow.blocks if is_return(block.label.body[-1])]
    if len(returns) != 1 or returns[0] is not flow.blocks[-1] or returns[0].parent is not None:
        _Unifier(flow, pool, returns).run()


@final
class _Unifier:
    def __init__(self, flow: Flow, pool: Pool, returns: list[Block]) -> None:
        self.flow = flow
        self.function = flow.function
        self.pool = pool
        self.returns = returns
        self.exit = new_label([Inst(Op.Return, None, EMPTY, EMPTY)])
        self.locals: list[Inst] = []
        self.result: Inst | None = None
        if self.function.result_type.op != Op.TypeVoid:
            self.result = self.local(self.function.result_type, "result")
            value = load(self.result)
            self.exit.body = [value, Inst(Op.ReturnValue, None, [value], EMPTY)]

    def local(self, type: Inst, name: str) -> Inst:
        variable = new_local(self.pool, type)
        variable.add_name(name)
        self.locals.append(variable)
        return variable

    def run(self) -> None:
        around: dict[Block, bool] = {}  # the constructs that hold a return, as an ordered set
        for block in self.returns:
            header = block.parent
            while header is not None and header not in around:
                around[header] = True
                header = header.parent
        headers = list(around)
        if self.returns and len(headers) <= _MOST_NESTED_IFS and all(_can_extend(header) for header in headers):
            self.extend_ifs(headers)
            self.finish()
            return
        loops = [header for header in headers if header.continue_target is not None]
        self.break_out(loops)
        self.wrap(any(header.is_switch() for header in headers))
        self.finish()
        if loops:
            repair_uses(Flow(self.function), self.pool, EMPTY)

    def finish(self) -> None:
        self.function.body.append(self.exit)
        self.function.body[0].body[:0] = self.locals
        remove_unreachable(self.function, self.pool)

    def leave(self, block: Block, target: Inst) -> None:
        last = block.label.body.pop()
        if self.result is not None:
            block.label.body.append(store(self.result, last.args[0]))
        block.label.body.append(branch(target))

    def extend_ifs(self, headers: list[Block]) -> None:
        """Moves each one's merge to the end, so that what followed it joins the arm that did not return."""
        inner = [self.exit] * len(self.flow.blocks)  # where a return goes from the blocks that each one dominates
        for block in self.flow.tree:
            above = block.dominator
            if block.merge_of is not None and block.merge_of not in headers:
                above = block.merge_of
            target = inner[block.index] = self.exit if above is None else inner[above.index]
            if block in headers:
                merge = inner[block.index] = new_label([branch(target)])
                self.function.body.append(merge)
                block.label.body[-2].args = [merge]
            elif is_return(block.label.body[-1]):
                self.leave(block, target)

    def break_out(self, loops: list[Block]) -> None:
        gates = {loop: new_label([]) for loop in loops}  # each loop's new merge block, which tests the flag
        arrivals: dict[Inst, list[Inst]] = {}
        flag = self.local(self.pool.bool_type(), "returned") if loops else self.exit
        if loops:
            flag.args = [self.pool.boolean(False)]
        targets: dict[Block, Inst] = {}
        for block in self.returns + loops:
            loop = block.enclosing_loop()
            targets[block] = self.exit if loop is None else gates[loop]
            arrivals.setdefault(targets[block], []).append(gates.get(block, block.label))
        for block in self.returns:
            if targets[block] is not self.exit:
                block.label.body.insert(-1, store(flag, self.pool.boolean(True)))
            self.leave(block, targets[block])
        for loop, gate in gates.items():
            after = loop.merge
            assert after is not None
            self.function.body.append(gate)
            substitute(loop.label.body[-2], after.label, gate)
            if after.reachable:
                self.intercept(after, gate, arrivals[gate])
                returned = load(flag)
                gate.body += [returned, Inst(Op.BranchConditional, None, [returned, targets[loop], after.label], EMPTY)]
            else:
                gate.body = [branch(targets[loop])]

    def intercept(self, after: Block, gate: Inst, arrivals: list[Inst]) -> None:
        """Leads the loop's own exits through the gate."""
        exits = {source.label for source in after.predecessors if source.index < after.index}
        for label in exits:
            substitute(label.body[-1], after.label, gate)
        for phi in phis(after.label):
            args = phi.args
            early = Inst(Op.Phi, phi.type, [], EMPTY)
            phi.args = [early, gate]
            for at in range(0, len(args), 2):
                (early if args[at + 1] in exits else phi).args += args[at : at + 2]
            for label in arrivals:
                early.args += [self.pool.undefined(phi.result_type), label]
            gate.body.append(early)

    def wrap(self, as_loop: bool) -> None:
        """A switch is the smaller wrapper, but only a loop can be left from inside another switch."""
        entry = self.function.body[0]
        first = new_label([inst for inst in entry.body if inst.op != Op.Variable and not defines_function(inst)])
        entry.body = [inst for inst in entry.body if inst.op == Op.Variable or defines_function(inst)]
        for target in successors(first):
            rename_predecessor(target, entry, first)
        self.function.body.append(first)
        if as_loop:
            header = new_label([])
            latch = new_label([branch(header)])
            header.body = [Inst(Op.LoopMerge, None, [self.exit, latch], [0]), branch(first)]
            entry.body.append(branch(header))
            self.function.body += [header, latch]
        else:
            entry.body += run_once(self.pool, first, self.exit)


def run_once(pool: Pool, first: Inst, merge: Inst) -> list[Inst]:
    """The end of a block that enters `first` inside a switch, so that nested blocks may break to `merge`."""
    return [Inst(Op.SelectionMerge, None, [merge], [0]), Inst(Op.Switch, None, [pool.sint(0), first], EMPTY)]


def _can_extend(header: Block) -> bool:
    """Whether it is an `if` whose merge is reached in at most one way, which is no conditional break."""
    after = header.merge
    if after is None or header.continue_target is not None or header.is_switch() or len(after.predecessors) > 1:
        return False
    return all(source is header or source.label.body[-1].op == Op.Branch for source in after.predecessors)
