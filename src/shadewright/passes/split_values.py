"""Splits a phi of a struct into a phi for each member, so that the members that nothing reads can go."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.passes.constants import Constants, member_count, member_type
from shadewright.passes.copying import derived
from shadewright.passes.replace import resolve
from shadewright.passes.split import name_part
from shadewright.spirv.flow import Flow, ending, phis
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Decoration, Op

_MOST_PHIS: Final = 1024  # in one block


def split_phis(flow: Flow, constants: Constants, forced: set[Inst]) -> None:
    """Arrays of the types in `forced` are split too."""
    for block in flow.tree:
        if len(block.predecessors) < 2:
            continue
        label = block.label
        work = [phi for phi in phis(label) if _is_splittable(phi.result_type, forced)]
        if not work:
            continue
        parts: list[Inst] = []
        wholes: list[Inst] = []
        for phi in work:
            type = phi.result_type
            if phi.notes and phi.has(Decoration.NonUniform) or len(parts) + member_count(type) > _MOST_PHIS:
                continue
            members = [_member_phi(phi, index, constants) for index in range(member_count(type))]
            parts += members
            work += [member for member in members if _is_splittable(member.result_type, forced)]
            wholes.append(phi)
            phi.args = members
        body = parts + label.body
        rest = max([at for at, inst in enumerate(body) if inst.op == Op.Phi]) + 1
        for phi in wholes:
            phi.op = Op.CompositeConstruct
        label.body = [inst for inst in body[:rest] if inst.op == Op.Phi] + wholes[::-1] + body[rest:]


def _is_splittable(type: Inst, forced: set[Inst]) -> bool:
    return (type.op == Op.TypeStruct or (type.op == Op.TypeArray and type in forced)) and member_count(type) > 0


def _member_phi(phi: Inst, index: int, constants: Constants) -> Inst:
    type = member_type(phi.result_type, index)
    member = derived(phi, Op.Phi, type, phi.args.copy(), EMPTY)
    name_part(phi, phi.result_type, index, member)
    for at in range(0, len(phi.args), 2):
        whole, source = resolve(phi.args[at]), phi.args[at + 1]
        value = constants.member(whole, index)
        if value is None:
            value = derived(phi, Op.CompositeExtract, type, [whole], [index])
            source.body.insert(ending(source), value)
        member.args[at] = value
    return member
