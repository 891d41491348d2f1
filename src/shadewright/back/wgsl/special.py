"""Atomics, barriers, subgroup operations and the other instructions that have no row."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.expr import Expr, call
from shadewright.back.instructions import spell
from shadewright.back.statements import BREAK, IF, LOOP, Statement
from shadewright.back.supplied import define
from shadewright.back.types import pointee
from shadewright.back.wgsl.facts import AGREED, END_IF, ONLY_IF
from shadewright.back.wgsl.tables.library import AGREEMENT
from shadewright.back.wgsl.tables.spellings import ATOMICS, DERIVATIVES, SCANS, SUBGROUP_ROWS
from shadewright.back.wgsl.writer import WgslWriter
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value
from shadewright.spirv.shape import BOOL, FLOAT, UINT
from shadewright.spirv.spec import ExecutionModel, MemorySemantics, Op, Scope

_VOTES: Final = (Op.GroupNonUniformAll, Op.GroupNonUniformAny, Op.GroupNonUniformBallot)


def special(writer: WgslWriter, inst: Inst) -> Expr | None:
    op = inst.op
    if op in DERIVATIVES:
        if writer.program.stage != ExecutionModel.Fragment:
            raise writer.lacks("derivatives outside a fragment shader")
        half = writer.shape(inst.result_type).width == 16
        return spell(
            writer, f"$T({DERIVATIVES[op]}($float($0)))" if half else DERIVATIVES[op] + "($0)", inst, inst.args
        )
    if op in ATOMICS:
        return _atomic(writer, inst)
    if op == Op.ControlBarrier or op == Op.MemoryBarrier:
        _barrier(writer, inst)
        return None
    if op == ONLY_IF:
        test = Statement(IF, "", writer.operand(inst.args[0]))
        writer.emit(test)
        test.body = writer.body.open(test)
        return None
    if op == END_IF:
        writer.body.close()
        return None
    if op == AGREED:
        return _agreed(writer, inst)
    if op == Op.ArrayLength:
        array = writer.part(writer.operand(inst.args[0]), pointee(inst.args[0]), inst.words[0])
        return writer.result(Expr(f"arrayLength(&{array.text})"), UINT, inst.result_type)
    if op in SUBGROUP_ROWS or op in SCANS:
        return _subgroup(writer, inst)
    if op == Op.ExpectKHR:
        return writer.operand(inst.args[0])
    if op == Op.AssumeTrueKHR:
        return None
    raise writer.unknown(inst)


def _atomic(writer: WgslWriter, inst: Inst) -> Expr | None:
    op = inst.op
    name, kind, formula = ATOMICS[op]
    held = pointee(inst.args[0]).args[0]  # a float is held as its bits
    writer.type_name(held)
    type = inst.type or inst.args[-1].result_type
    if op == Op.AtomicCompareExchange or op == Op.AtomicCompareExchangeWeak:
        return _compare_exchange(writer, inst, held)
    if kind == FLOAT or (kind >= 0 and kind != writer.shape(held).kind):
        return _update(writer, inst, held, writer.numeric(kind), formula)
    arguments = [writer.reference(inst.args[0])]
    if op == Op.AtomicIIncrement or op == Op.AtomicIDecrement:
        arguments.append(writer.scalar([1], writer.shape(held)))
    elif op != Op.AtomicLoad:
        arguments.append(writer.bitcast(writer.operand(inst.args[-1]), type, held))
    expr = call(name, arguments)
    return writer.bitcast(expr, held, type) if inst.mark > 0 and writer.values[inst.mark].uses else expr


def _retry(writer: WgslWriter, steps: list[str], done: str) -> None:
    """WGSL's only compare-and-exchange may fail for no reason."""
    loop = Statement(LOOP)
    writer.emit(loop)
    loop.body = writer.body.open(loop)
    for step in steps:
        writer.line(step)
    test = Statement(IF, "", Expr(done))
    test.body = [Statement(BREAK)]
    writer.emit(test)
    writer.body.close()


def _compare_exchange(writer: WgslWriter, inst: Inst, held: Inst) -> Expr:
    writer.simplify(inst.args[0])
    new, expected = [writer.simple(arg).text for arg in inst.args[-2:]]
    old = writer.temporary(held)
    attempt = writer.names.local("attempt")
    steps = [
        f"let {attempt} = atomicCompareExchangeWeak({writer.reference(inst.args[0]).text}, {expected}, {new})",
        f"{old.text} = {attempt}.old_value",
    ]
    _retry(writer, steps, f"{attempt}.exchanged || {old.text} != {expected}")
    return old


def _update(writer: WgslWriter, inst: Inst, held: Inst, seen: Inst, formula: str) -> Expr | None:
    """What WGSL has no function for is tried until no other invocation got in between."""
    if writer.shape(inst.result_type).rows != 1:
        raise writer.lacks("atomics on vectors")
    writer.simplify(inst.args[0])
    value = writer.bitcast(writer.simple(inst.args[-1]), inst.result_type, seen)
    pointer = writer.reference(inst.args[0])
    old = writer.keep(held, call("atomicLoad", [pointer]))
    writer.body.locals[-1].mutable = True
    new = writer.bitcast(Expr(formula.format(writer.bitcast(old, held, seen).text, value.text)), seen, held)
    attempt = writer.names.local("attempt")
    steps = [
        f"let {attempt} = atomicCompareExchangeWeak({pointer.text}, {old.text}, {new.text})",
        f"{old.text} = {attempt}.old_value",
    ]
    _retry(writer, steps, attempt + ".exchanged")
    return writer.bitcast(old, held, inst.result_type) if writer.values[inst.mark].uses else None


def _barrier(writer: WgslWriter, inst: Inst) -> None:
    """WGSL orders memory only where the workgroup meets, so every such place does the work of all the fences."""
    facts = writer.facts
    if writer.program.stage != ExecutionModel.GLCompute or not facts.barriers:
        raise writer.lacks("a memory barrier without a barrier() of the workgroup")
    if inst.op == Op.MemoryBarrier:
        return
    if integer_value(inst.args[0]) != Scope.Workgroup:
        raise writer.lacks("a barrier that is not for the whole workgroup")
    semantics = integer_value(inst.args[-1]) | facts.fenced
    if semantics & MemorySemantics.UniformMemory and facts.writes_buffers:
        writer.line("storageBarrier()")
    if semantics & MemorySemantics.ImageMemory and not facts.read.isdisjoint(facts.written):
        writer.line("textureBarrier()")
    writer.line("workgroupBarrier()")


def _agreed(writer: WgslWriter, inst: Inst) -> Expr:
    type = writer.type_name(inst.result_type)
    key = "agreed " + type
    if key not in writer.supplied_names:
        index = writer.stage_input("local_invocation_index", "u32")
        slot = writer.names.claim("agreed_" + type)
        writer.declarations.append(f"var<workgroup> {slot}: {type};\n")
        writer.supplied_names[key] = define(writer, "agreed", AGREEMENT.format(type=type, index=index, slot=slot))
    return call(writer.supplied_names[key], [writer.operand(inst.args[0])])


def _subgroup(writer: WgslWriter, inst: Inst) -> Expr:
    op = inst.op
    if writer.program.stage == ExecutionModel.Vertex:
        raise writer.lacks("subgroup operations in a vertex shader")
    writer.extensions.add("subgroups")
    operands = inst.args[1:]
    if op in SCANS:
        rows = SCANS[op]
        row = rows[inst.words[0]] if inst.words[0] < len(rows) else ""
        if not row:
            raise writer.lacks("this kind of scan or reduction over a subgroup")
    elif op == Op.GroupNonUniformQuadSwap:
        row = f"quadSwap{['X', 'Y', 'Diagonal'][integer_value(operands[1]) % 3]}($0)"
    elif op == Op.GroupNonUniformQuadBroadcast and operands[1].op != Op.Constant:
        raise writer.lacks("a broadcast in a quad from an invocation that is not constant")
    else:
        row = SUBGROUP_ROWS[op]
    if operands and writer.shape(operands[0].result_type).kind == BOOL and op not in _VOTES:
        row = f"$T({row.replace('$0', '$uint($0)')})"  # only numbers can be passed around
    return spell(writer, row, inst, operands)
