"""A function's blocks: how they end, their phis, and the order of definitions and uses."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.spirv.flow import OUTSIDE, Block, Flow, merge_instruction, phis, successors
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass
from shadewright.spirv.verify.constructs import check_constructs
from shadewright.spirv.verify.faults import Fault
from shadewright.spirv.verify.instructions import GLOBAL_VALUE, Checker
from shadewright.spirv.verify.signatures import CODE, END, MERGE, PHI, signature_of

_OWN_LABEL: Final = -3 << 20


def check_header(function: Inst) -> None:
    type = function.args[0]
    if type.op != Op.TypeFunction or type.mark <= 0:
        raise Fault(function, "needs a function type")
    if type.args != [function.result_type] + [parameter.result_type for parameter in function.params]:
        raise Fault(function, "has a result or parameters that differ from its type's")


def check_body(function: Inst, checker: Checker) -> None:
    _check_endings(function)
    flow = Flow(function)
    if not checker.is_kernel:
        check_constructs(flow)
    checker.blocks = flow.blocks
    for parameter in function.params:
        parameter.mark = checker.first
        checker.notes(parameter)
    met = [False] * len(flow.blocks)
    joins: list[Inst] = []
    for label in function.body:
        block = _enter(label, flow, checker)
        if block is not None:
            met[block.index] = True
            if block.dominator is not None and not met[block.dominator.index]:
                raise Fault(label, "comes before a block that dominates it")
        if _check_block(function, label, checker):
            joins.append(label)
    if joins:
        _check_phis(joins, flow, checker)
    checker.first += len(flow.blocks) + 1
    flow.release()


def _check_endings(function: Inst) -> None:
    """What it takes to follow the flow at all."""
    for label in function.body:
        label.mark = _OWN_LABEL
    function.body[0].mark = 0
    for label in function.body:
        if not label.body or signature_of(label.body[-1].op).place != END:
            raise Fault(label, "starts a block that does not end in a branch or a return")
        last = label.body[-1]
        for target in successors(label):
            _check_target(last, target)
        merge = merge_instruction(label)
        if merge is not None:
            for target in merge.args:
                _check_target(merge, target)
            if last.op != Op.BranchConditional and last.op != (Op.Branch if merge.op == Op.LoopMerge else Op.Switch):
                raise Fault(merge, "is followed by the wrong kind of branch")


def _check_target(inst: Inst, target: Inst) -> None:
    if target.op != Op.Label or target.mark != _OWN_LABEL:
        raise Fault(inst, "must name a block of its function, other than the first")


def _enter(label: Inst, flow: Flow, checker: Checker) -> Block | None:
    """Returns the block if it can be reached."""
    block = flow.blocks[label.mark] if label.mark != OUTSIDE and flow.blocks[label.mark].reachable else None
    checker.block = block
    checker.here = checker.first + (len(flow.blocks) if block is None else block.index)
    return block


def _check_block(function: Inst, label: Inst, checker: Checker) -> bool:
    """Says whether it has phis, whose operands may lie ahead."""
    body = label.body
    phi_count = 0
    for index, inst in enumerate(body):
        signature = signature_of(inst.op)
        place = signature.place
        if place == PHI:
            phi_count += 1
            checker.operands(inst, signature, len(inst.args))
            inst.mark = checker.here
            checker.notes(inst)
            continue
        if not place & CODE and place != (END if index == len(body) - 1 else MERGE if index == len(body) - 2 else -1):
            raise Fault(inst, "is out of place")
        checker.instruction(inst, signature)
        if inst.op == Op.Variable or inst.op == Op.UntypedVariableKHR:
            if inst.words[0] != StorageClass.Function or label is not function.body[0]:
                raise Fault(inst, "must have the storage class Function, and stand in the first block")
            if inst.args and inst.args[-1].type is not None and inst.args[-1].mark != GLOBAL_VALUE:
                raise Fault(inst, "needs a constant as its initialiser")
    last = body[-1]
    if last.op == Op.Return or last.op == Op.ReturnValue:
        if not (last.args[0].type is function.type if last.args else function.result_type.op == Op.TypeVoid):
            raise Fault(last, "does not fit its function's result type")
    if phi_count and phi_count != len(phis(label)):
        raise Fault(label, "starts a block that has an OpPhi after other instructions")
    return phi_count > 0


def _check_phis(joins: list[Inst], flow: Flow, checker: Checker) -> None:
    sources: dict[Inst, set[Inst]] = {label: set() for label in joins}
    for label in flow.function.body:
        for target in successors(label):
            if target in sources:
                sources[target].add(label)
    for label in joins:
        expected = sources[label]
        checked: list[Inst] = EMPTY
        for phi in phis(label):
            parents = phi.args[1::2]
            if (
                not expected
                or len(phi.args) & 1
                or (parents != checked and (len(parents) != len(expected) or set(parents) != expected))
            ):
                raise Fault(phi, "must name each block that branches to its own, once")
            checked = parents
            for at, parent in enumerate(parents):
                value = phi.args[2 * at]
                _enter(parent, flow, checker)
                if value.type is not phi.type or not (value.mark == GLOBAL_VALUE or checker.is_visible(value)):
                    raise Fault(phi, f"needs as operand {2 * at + 1} a value of its type that reaches that block")
