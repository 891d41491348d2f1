"""Turns variables into values, with phis where control flow joins (static single assignment).

A variable that must stay in memory, and only ever holds one constant, gets that constant as its initialiser.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.passes.constants import index_value, is_constant
from shadewright.passes.copying import copy_note, derived
from shadewright.passes.effects import DEBUG_DECLARE, DEBUG_VALUE, is_chain
from shadewright.passes.locals import Local, Locals
from shadewright.passes.replace import follow, remove, replace
from shadewright.spirv.flow import Block, Flow, successors
from shadewright.spirv.graph import NAME, Inst
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Decoration, Op


def promote_variables(flow: Flow, found: Locals, pool: Pool, barred: set[Inst]) -> None:
    """`flow` must come from `remove_unreachable`. Variables of the types in `barred` stay."""
    chosen: list[Local] = []
    tables: dict[Inst, Inst] = {}
    for local in found.all:
        if local.escapes or local.type in barred:
            continue
        if not local.indexed and not (local.chained and local.type.op == Op.TypeArray):
            chosen.append(local)
        elif not local.described_by:
            _share_table(local, tables)
    if chosen:
        _Promoter(flow, found, pool, chosen).run()


def _share_table(local: Local, tables: dict[Inst, Inst]) -> None:
    variable = local.variable
    if len(local.stores) == 1 and not variable.args:
        only = local.stores[0]
        if only.args[0] is variable and is_constant(only.args[1]):
            variable.args = [only.args[1]]
            remove(local.stores.pop())
    if variable.args and not local.stores:
        for reset in local.resets:
            remove(reset)
        first = tables.setdefault(variable.args[0], variable)
        relaxed = Decoration.RelaxedPrecision
        if first is not variable and first.type is variable.type and first.has(relaxed) == variable.has(relaxed):
            replace(variable, first)


@final
class _Promoter:
    def __init__(self, flow: Flow, found: Locals, pool: Pool, chosen: list[Local]) -> None:
        self.flow = flow
        self.found = found
        self.pool = pool
        self.chosen = chosen
        self.promoted = [False] * len(found.all)
        self.values: list[Inst | None] = [None] * len(found.all)  # what each variable holds at this point
        self.phis: list[list[Inst]] = [EMPTY] * len(flow.blocks)  # new ones, marked with their variable's index
        self.changed: list[int] = []  # with `earlier`, how to go back up the dominator tree
        self.earlier: list[Inst | None] = []

    def run(self) -> None:
        frontiers = _frontiers(self.flow)
        placed = [-1] * len(self.flow.blocks)
        for local in self.chosen:
            variable = local.variable
            self.promoted[variable.mark] = True
            self.values[variable.mark] = variable.args[0] if variable.args else None
            if local.exposed:
                self.place_phis(local, frontiers, placed)
        depths = [0] * len(self.flow.blocks)
        for block in self.flow.tree:
            above = block.dominator
            depth = 0 if above is None else depths[above.index]
            while len(self.changed) > depth:
                self.values[self.changed.pop()] = self.earlier.pop()
            self.rename(block)
            depths[block.index] = len(self.changed)
            for target in block.successors:
                for phi in self.phis[target.index]:
                    phi.args.append(self.value(phi.mark))
                    phi.args.append(block.label)
        for block in self.flow.blocks:
            for label in EMPTY if block.reachable else successors(block.label):
                for phi in self.phis[label.mark]:
                    phi.args += [self.pool.undefined(phi.result_type), block.label]
        for local in self.chosen:
            remove(local.variable)
            for inst in local.described_by:
                remove(inst)

    def place_phis(self, local: Local, frontiers: list[list[Block]], placed: list[int]) -> None:
        number = local.variable.mark
        scope = local.scope
        work = local.writers
        while work:
            for join in frontiers[work.pop().index]:
                if placed[join.index] == number or (scope is not None and (join is scope or not scope.dominates(join))):
                    continue
                placed[join.index] = number
                phi = derived(local.variable, Op.Phi, local.type, [], EMPTY)
                phi.mark = number
                for note in local.variable.notes:
                    if note.kind == NAME or note.kind == Decoration.RelaxedPrecision:
                        phi.add_note(copy_note(note))
                if not self.phis[join.index]:
                    self.phis[join.index] = []
                self.phis[join.index].append(phi)
                work.append(join)

    def value(self, number: int) -> Inst:
        return self.values[number] or self.pool.undefined(self.found.all[number].type)

    def assign(self, number: int, value: Inst) -> None:
        self.changed.append(number)
        self.earlier.append(self.values[number])
        self.values[number] = value

    def rename(self, block: Block) -> None:
        body: list[Inst] = []
        for phi in self.phis[block.index]:
            self.assign(phi.mark, phi)
            body.append(phi)
        for inst in block.label.body:
            op = inst.op
            if op == Op.Load or op == Op.Store or is_chain(inst):
                follow(inst)
                local = self.found.of(inst.args[0])
                if local is not None and self.promoted[local.variable.mark]:
                    if op == Op.Load:
                        self.load(inst, local, body)
                    elif op == Op.Store:
                        self.store(inst, local, body)
                    continue
            if op >= 0:
                body.append(inst)
        block.label.body = body

    def load(self, inst: Inst, local: Local, body: list[Inst]) -> None:
        pointer = inst.args[0]
        whole = self.value(local.variable.mark)
        if pointer is not local.variable:
            _index(inst, [whole], pointer, Op.CompositeExtract, Op.VectorExtractDynamic)
        elif inst.notes and inst.has(Decoration.NonUniform):
            inst.op, inst.args, inst.words = Op.CopyObject, [whole], EMPTY
        else:
            replace(inst, whole)
            return
        body.append(inst)

    def store(self, inst: Inst, local: Local, body: list[Inst]) -> None:
        pointer = inst.args[0]
        value = inst.args[1]
        variable = local.variable
        if pointer is not variable:
            inst.type = local.type
            _index(inst, [value, self.value(variable.mark)], pointer, Op.CompositeInsert, Op.VectorInsertDynamic)
            if variable.has(Decoration.RelaxedPrecision):
                inst.decorate(Decoration.RelaxedPrecision)
            body.append(inst)
            value = inst
        self.assign(variable.mark, value)
        if variable.notes and value.op > Op.Variable:
            pass_name(variable, value)
        for declaration in local.described_by:
            if declaration.words[0] == DEBUG_DECLARE and value.op != Op.Undef:
                args = [value if arg is variable else arg for arg in declaration.args]
                body.append(derived(inst, Op.ExtInst, declaration.type, args, [DEBUG_VALUE]))


def pass_name(old: Inst, new: Inst) -> None:
    """Gives a value that has no name the name of what it replaces."""
    name = old.note(NAME)
    if name is not None and new.note(NAME) is None:
        new.add_note(copy_note(name))


def _index(inst: Inst, args: list[Inst], chain: Inst, fixed: int, varying: int) -> None:
    """Makes `inst` extract or insert the part that `chain` points to."""
    path = [index_value(chain.args[depth]) for depth in range(1, len(chain.args))]
    if path[0] >= 0:
        inst.op, inst.args, inst.words = fixed, args, path
    else:
        inst.op, inst.args, inst.words = varying, args[::-1] + [chain.args[1]], EMPTY


def _frontiers(flow: Flow) -> list[list[Block]]:
    """For each block, the joins where its dominance ends."""
    frontiers: list[list[Block]] = [EMPTY] * len(flow.blocks)
    for join in flow.tree:
        if len(join.predecessors) < 2:
            continue
        for source in join.predecessors:
            runner: Block | None = source
            while runner is not None and runner is not join.dominator:
                frontier = frontiers[runner.index]
                if not frontier:
                    frontiers[runner.index] = [join]
                elif frontier[-1] is join:
                    break
                else:
                    frontier.append(join)
                runner = runner.dominator
    return frontiers
