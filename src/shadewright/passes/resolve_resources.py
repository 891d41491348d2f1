"""The rewrites that lead each use of a resource back to the global variable that it comes from."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.passes.constants import member_count, member_type
from shadewright.passes.copying import copy_note, derived
from shadewright.passes.effects import is_chain, root_of
from shadewright.passes.legal_rules import is_held_locally
from shadewright.passes.locals import Locals
from shadewright.passes.repair import load
from shadewright.passes.replace import apply_replacements, remove, replace
from shadewright.spirv.flow import Flow
from shadewright.spirv.graph import Inst
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Decoration, Op, StorageClass


def is_descriptor_load(inst: Inst) -> bool:
    return inst.op == Op.Load and root_of(inst.args[0]).result_type.words[0] == StorageClass.UniformConstant


def forward_copies(function: Inst, resources: set[Inst]) -> bool:
    """A variable that only ever holds a copy of a global array of resources gives way to that array."""
    changed = False
    for local in Locals(Flow(function)).all:
        if local.type in resources and local.chained and not local.escapes and len(local.stores) == 1:
            only = local.stores[0]
            if only.args[0] is local.variable and is_descriptor_load(only.args[1]):
                source = only.args[1].args[0]
                if source.op == Op.Variable:
                    for inst in local.described_by + local.resets + [only]:
                        remove(inst)
                    replace(local.variable, source)
                    changed = True
    return changed


@final
class Resolver:
    def __init__(self, function: Inst, pool: Pool, resources: set[Inst]) -> None:
        self.function = function
        self.pool = pool
        self.resources = resources
        self.before: dict[Inst, list[Inst]] = {}  # new instructions, by the one that they precede
        self.changed = False

    def run(self) -> bool:
        apply_replacements(self.function)
        for label in self.function.body:
            for inst in label.body:
                if inst.op == Op.ImageTexelPointer:
                    self.texel_pointer(inst)
                elif inst.type in self.resources and inst.op == Op.Select and member_count(inst.result_type) > 0:
                    self.select_members(inst)
                elif inst.type in self.resources and inst.op in (Op.Phi, Op.Select):
                    self.choose_operands(inst)
                elif inst.op == Op.CompositeExtract and is_descriptor_load(inst.args[0]):
                    self.load_element(inst)
        for label in self.function.body:
            body = [new for inst in label.body for new in self.before.get(inst, EMPTY) + [inst]]
            label.body = [inst for inst in body if inst.op == Op.Phi] + [inst for inst in body if inst.op != Op.Phi]
        return self.changed

    def add(self, before: Inst, inst: Inst) -> Inst:
        self.before.setdefault(before, []).append(inst)
        self.changed = True
        return inst

    def texel_pointer(self, inst: Inst) -> None:
        """It needs a pointer to the global. Until that is known it takes the image itself, which can be promoted."""
        image = inst.args[0]
        if is_descriptor_load(image):
            inst.args = [image.args[0]] + inst.args[1:]
            self.changed = True
        elif image.result_type.op == Op.TypePointer and is_held_locally(image):
            inst.args = [self.add(inst, load(image))] + inst.args[1:]

    def load_element(self, inst: Inst) -> None:
        pointer = self.pool.pointer(StorageClass.UniformConstant, inst.result_type)
        path = [inst.args[0].args[0]] + [self.pool.uint(index) for index in inst.words]
        chain = self.add(inst, derived(inst, Op.AccessChain, pointer, path, EMPTY))
        inst.op, inst.args, inst.words = Op.Load, [chain], EMPTY

    def select_members(self, inst: Inst) -> None:
        members: list[Inst] = []
        for index in range(member_count(inst.result_type)):
            type = member_type(inst.result_type, index)
            sides = [
                self.add(inst, derived(inst, Op.CompositeExtract, type, [side], [index])) for side in inst.args[1:]
            ]
            condition = inst.args[0]
            if type.op == Op.TypeVector:
                wide = self.pool.vector(condition.result_type, type.words[0])
                condition = self.add(
                    inst, derived(inst, Op.CompositeConstruct, wide, [condition] * type.words[0], EMPTY)
                )
            members.append(self.add(inst, derived(inst, Op.Select, type, [condition] + sides, EMPTY)))
        inst.op, inst.args = Op.CompositeConstruct, members

    def choose_operands(self, start: Inst) -> None:
        """A choice between resources that are reached alike becomes one resource, reached by a choice of operands:
        `c ? textures[i] : textures[j]` is `textures[c ? i : j]`. A resource that was never set fits any."""
        web = [start]
        leaves: list[Inst] = []
        seen = {start}
        for choice in web:
            for at in _alternatives(choice):
                value = choice.args[at]
                if value not in seen and value.op != Op.Undef:
                    seen.add(value)
                    (web if value.op == Op.Phi or value.op == Op.Select else leaves).append(value)
        model = leaves[0] if leaves else self.pool.undefined(start.result_type)
        if len(leaves) < 2 and (model.op == Op.Variable or model.op == Op.Undef):
            start.op, start.args = Op.CopyObject, [model]
            self.changed = True
            return
        if not all(_are_alike(leaf, model) for leaf in leaves):
            return
        start.op, start.args = model.op, [self.choose(web, leaves, at) for at in range(len(model.args))]
        self.changed = True
        for leaf in leaves:
            note = leaf.note(Decoration.NonUniform)
            if note is not None and not start.has(Decoration.NonUniform):
                start.add_note(copy_note(note))

    def choose(self, web: list[Inst], leaves: list[Inst], position: int) -> Inst:
        """A copy of the web that chooses between one operand of the leaves."""
        type = leaves[0].args[position].result_type
        twins: dict[Inst, Inst] = {}
        for leaf in leaves:
            operand = leaf.args[position]
            if operand.type is not type:
                operand = self.add(leaf, derived(leaf, Op.Bitcast, type, [operand], EMPTY))
            twins[leaf] = operand
        for choice in web:
            twins[choice] = self.add(choice, derived(choice, choice.op, type, choice.args.copy(), EMPTY))
        for choice in web:
            for at in _alternatives(choice):
                twins[choice].args[at] = twins.get(choice.args[at]) or self.pool.undefined(type)
        return twins[web[0]]


def _alternatives(choice: Inst) -> list[int]:
    return list(range(0, len(choice.args), 2)) if choice.op == Op.Phi else [1, 2]


def _are_alike(leaf: Inst, model: Inst) -> bool:
    if leaf.op != model.op or len(leaf.args) != len(model.args):
        return False
    if is_chain(leaf):  # only an array's index may vary
        base = leaf.args[0]
        return base is model.args[0] and len(leaf.args) == 2 and base.result_type.args[0].op != Op.TypeStruct
    if leaf.op == Op.SampledImage:
        return leaf.args[0].type is model.args[0].type
    return is_descriptor_load(leaf) and is_descriptor_load(model)
