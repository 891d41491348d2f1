"""After a change to control flow, carries values to the uses that their definitions no longer dominate."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.passes.copying import copy_instruction, derived
from shadewright.passes.effects import is_chain
from shadewright.passes.replace import apply_replacements
from shadewright.spirv.flow import OUTSIDE, Block, Flow, ending
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Decoration, Op, StorageClass


def new_local(pool: Pool, type: Inst) -> Inst:
    """A variable, for the caller to put at the start of a function."""
    variable = Inst(Op.Variable, pool.pointer(StorageClass.Function, type), EMPTY, [StorageClass.Function])
    held = without_arrays(type)
    if held.op == Op.TypePointer and held.words[0] == StorageClass.PhysicalStorageBuffer:
        variable.decorate(Decoration.AliasedPointer)
    return variable


def store(pointer: Inst, value: Inst) -> Inst:
    return derived(value, Op.Store, None, [pointer, value], EMPTY)


def load(pointer: Inst) -> Inst:
    return derived(pointer, Op.Load, pointer.result_type.args[0], [pointer], EMPTY)


def repair_uses(flow: Flow, pool: Pool, regions: list[list[Block]]) -> None:
    """Also cuts every use outside a region of a value made inside it, and gives each block its own OpSampledImage.

    Values go through new variables. Pointers and resources, which no variable may hold, are worked out again.
    """
    apply_replacements(flow.function)
    _Repair(flow, pool, regions).run()


@final
class _Repair:
    def __init__(self, flow: Flow, pool: Pool, regions: list[list[Block]]) -> None:
        self.flow = flow
        self.pool = pool
        self.regions = {block: region[0] for region in regions for block in region}
        self.homes = {inst: block for block in flow.tree for inst in block.label.body}
        self.variables: dict[Inst, Inst] = {}

    def run(self) -> None:
        for block in self.flow.tree:
            body: list[Inst] = []
            end = ending(block.label)
            for index in range(end):
                inst = block.label.body[index]
                if inst.op != Op.Phi:
                    self.fetch_operands(inst, block, body)
                body.append(inst)
            self.fetch_operands(block.label.body[-1], block, body)
            block.label.body = body + block.label.body[end:]
        for phi in [inst for inst in self.homes if inst.op == Op.Phi]:
            for index in range(0, len(phi.args), 2):
                source = phi.args[index + 1]
                if source.mark != OUTSIDE and self.is_stranded(phi.args[index], self.flow.block(source)):
                    body = []
                    phi.args[index] = self.fetch(phi.args[index], self.flow.block(source), body)
                    source.body[ending(source) : ending(source)] = body
        for block in {self.homes[value] for value in self.variables}:
            self.add_stores(block.label)
        self.flow.function.body[0].body[:0] = list(self.variables.values())

    def is_stranded(self, value: Inst, user: Block) -> bool:
        home = self.homes.get(value)
        if home is None or home is user or not user.reachable:
            return False
        if value.op == Op.SampledImage or not home.dominates(user):
            return True
        return home in self.regions and self.regions.get(user) is not self.regions[home]

    def fetch_operands(self, inst: Inst, block: Block, body: list[Inst]) -> None:
        for index, arg in enumerate(inst.args):
            if self.is_stranded(arg, block):
                inst.args = inst.args.copy()
                inst.args[index] = self.fetch(arg, block, body)

    def fetch(self, value: Inst, block: Block, body: list[Inst]) -> Inst:
        """Appends to `body` what makes `value` available in `block`."""
        made = [self.stand_in(value)]
        for inst in made:
            for index, arg in enumerate(inst.args):
                if self.is_stranded(arg, block):
                    inst.args[index] = self.stand_in(arg)
                    made.append(inst.args[index])
        body.extend(reversed(made))
        return made[0]

    def stand_in(self, value: Inst) -> Inst:
        if _must_be_repeated(value):
            return copy_instruction(value)
        if value not in self.variables:
            self.variables[value] = new_local(self.pool, value.result_type)
        return load(self.variables[value])

    def add_stores(self, label: Inst) -> None:
        body: list[Inst] = []
        waiting: list[Inst] = []  # nothing may stand between phis
        for inst in label.body:
            if inst.op != Op.Phi and inst.op != Op.Line and inst.op != Op.NoLine:
                body += waiting
                waiting = []
            body.append(inst)
            if inst in self.variables:
                waiting.append(store(self.variables[inst], inst))
        label.body = body


def _must_be_repeated(value: Inst) -> bool:
    if is_chain(value) or value.op in (Op.SampledImage, Op.Image, Op.ImageTexelPointer, Op.CopyObject):
        return True
    return value.op == Op.Load and value.args[0].result_type.words[0] == StorageClass.UniformConstant
