"""Splits a struct or array variable whose parts are only reached by constant indices into one variable a part."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.passes.constants import Constants, index_value, is_constant, member_count, member_type
from shadewright.passes.copying import derived
from shadewright.passes.effects import is_chain
from shadewright.passes.locals import Local, Locals
from shadewright.passes.repair import new_local
from shadewright.passes.replace import remove, replace
from shadewright.spirv.flow import Flow
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Decoration, Op

_MOST_PARTS: Final = 100
_MOST_FORCED_PARTS: Final = 4096
_MOST_LEVELS: Final = 255  # SPIR-V's limit on the nesting of structs


def split_variables(flow: Flow, constants: Constants, forced: set[Inst]) -> Locals:
    """Variables of the types in `forced` are split even if they are large."""
    found = Locals(flow)
    for _ in range(_MOST_LEVELS):
        chosen = [local for local in found.all if _should_split(local, forced)]
        if not chosen:
            break
        _Splitter(found, chosen, constants).run(flow)
        found = Locals(flow)
    return found


def _should_split(local: Local, forced: set[Inst]) -> bool:
    if local.indivisible or (local.type.op != Op.TypeStruct and local.type.op != Op.TypeArray):
        return False
    if local.variable.args and not is_constant(local.variable.args[0]):
        return False
    count = member_count(local.type)
    return local.chained and 0 < count <= (_MOST_FORCED_PARTS if local.type in forced else _MOST_PARTS)


@final
class _Splitter:
    def __init__(self, found: Locals, chosen: list[Local], constants: Constants) -> None:
        self.found = found
        self.chosen = chosen
        self.constants = constants
        self.parts: list[dict[int, Inst] | None] = [None] * len(found.all)
        for local in chosen:
            self.parts[local.variable.mark] = {}
        self.variables: list[Inst] = []

    def run(self, flow: Flow) -> None:
        for block in flow.tree:
            body: list[Inst] = []
            for inst in block.label.body:
                op = inst.op
                if (op == Op.Load or op == Op.Store or is_chain(inst)) and inst.args[0].op == Op.Variable:
                    local = self.found.of(inst.args[0])
                    if local is not None and self.parts[local.variable.mark] is not None:
                        self.rewrite(inst, local, body)
                if inst.op >= 0:
                    body.append(inst)
            block.label.body = body
        for local in self.chosen:
            for inst in [local.variable] + local.described_by:
                remove(inst)
        flow.blocks[0].label.body[:0] = self.variables

    def rewrite(self, inst: Inst, local: Local, body: list[Inst]) -> None:
        if is_chain(inst):
            part = self.part(local, index_value(inst.args[1]))
            if len(inst.args) == 2:
                replace(inst, part)
            else:
                inst.args = [part] + inst.args[2:]
            return
        values: list[Inst] = []
        for index in range(member_count(local.type)):
            type = member_type(local.type, index)
            if inst.op == Op.Load:
                values.append(derived(inst, Op.Load, type, [self.part(local, index)], EMPTY))
                body.append(values[-1])
                continue
            value = self.constants.member(inst.args[1], index)
            if value is None and inst.args[1].op == Op.CompositeConstruct:
                value = inst.args[1].args[index]
            if value is None:
                value = derived(inst, Op.CompositeExtract, type, [inst.args[1]], [index])
                body.append(value)
            body.append(derived(inst, Op.Store, None, [self.part(local, index), value], EMPTY))
        if inst.op == Op.Load:
            inst.op, inst.args, inst.words = Op.CompositeConstruct, values, EMPTY
        else:
            remove(inst)

    def part(self, local: Local, index: int) -> Inst:
        whole = local.variable
        parts = self.parts[whole.mark]
        assert parts is not None
        if index not in parts:
            part = parts[index] = new_local(self.constants.pool, member_type(local.type, index))
            self.variables.append(part)
            part.origin = whole.origin
            first = self.constants.member(whole.args[0], index) if whole.args else None
            if first is not None:
                part.args = [first]
            name_part(whole, local.type, index, part)
        return parts[index]


def name_part(whole: Inst, type: Inst, index: int, part: Inst) -> None:
    """Gives a member or element its name and precision."""
    if whole.name:
        part.add_name(f"{whole.name}_{type.member_name(index) or index}")
    if whole.has(Decoration.RelaxedPrecision) or type.has(Decoration.RelaxedPrecision, index):
        part.decorate(Decoration.RelaxedPrecision)
