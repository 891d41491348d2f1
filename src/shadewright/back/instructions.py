"""Writes the instructions of a block: those that all targets write alike, and those that have a row."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.back.calls import IN
from shadewright.back.expr import BRACES, LANES, Expr, binary, call, negate, quoted, swizzle
from shadewright.back.program import PRINTF, STD450
from shadewright.back.spellings import OPERAND, STD, SUPPLIED, TEXT, Piece, Template
from shadewright.back.statements import IF, Local, Statement
from shadewright.back.supplied import supply, type_word
from shadewright.back.types import is_address, is_aggregate, is_combined, part_type, pointee, value_type
from shadewright.back.uses import FAR, is_splat, lane_run
from shadewright.back.writer import GROUPED, MEMORY, PHI_SHIFT, SHARED, Writer
from shadewright.passes.effects import DERIVATIVE, EFFECT, PINNED, PURE, effect_of
from shadewright.passes.target.raw import RAW_LENGTH
from shadewright.spirv.graph import Inst
from shadewright.spirv.shape import INT, UINT
from shadewright.spirv.spec import Op

_FLOAT_ONE: Final = 0x3F800000
_UNDEFINED_LANE: Final = 0xFFFFFFFF


def start_expression(writer: Writer) -> None:
    writer.reads = 0
    writer.writes = 0
    writer.costly = False
    writer.uses_locals = False
    writer.non_uniform = False


def write_instruction(writer: Writer, inst: Inst) -> None:
    op = inst.op
    if inst.mark < 0 or op in (Op.Nop, Op.Line, Op.NoLine, Op.Phi, Op.SelectionMerge, Op.LoopMerge):
        return
    if inst.origin is not None:
        writer.origin = inst.origin
    start_expression(writer)
    if op == Op.Store:
        if inst.args[1].op != Op.VectorShuffle or not _store_lanes(writer, inst.args[0], inst.args[1]):
            _store(writer, inst.args[0], writer.operand(inst.args[1]))
    elif op == Op.Load:
        if writer.values[inst.mark].uses:
            writer.define(inst, writer.load(inst))
    elif op == Op.Variable:
        _variable(writer, inst)
    elif op == Op.FunctionCall:
        _call(writer, inst)
    elif op == Op.CopyMemory:
        _store(writer, inst.args[0], writer.load(Inst(Op.Load, pointee(inst.args[1]), [inst.args[1]], [])))
    else:
        effect = PURE if op == RAW_LENGTH else effect_of(inst)
        if effect == EFFECT:
            _effect(writer, inst)
        elif writer.values[inst.mark].uses:
            _computation(writer, inst, effect)


def _variable(writer: Writer, inst: Inst) -> None:
    value = writer.values[inst.mark]
    value.local = Local(inst, pointee(inst), True)
    value.reads = 2 << inst.mark % (PHI_SHIFT - 1)
    if inst.args and value.uses:
        writer.initialise(value.local, writer.operand(inst.args[0]))


def _written_memory(writer: Writer, pointer: Inst) -> int:
    root = writer.root(pointer)
    if is_address(root.result_type):
        writer.callee.has_effects = True
        return SHARED
    memory = writer.values[root.mark].reads
    if memory == SHARED and root.op != Op.FunctionParameter:
        writer.callee.has_effects = True
    return memory


def _store(writer: Writer, pointer: Inst, value: Expr) -> None:
    writer.before_write(_written_memory(writer, pointer))
    writer.store(pointer, value)


def _store_lanes(writer: Writer, pointer: Inst, shuffle: Inst) -> bool:
    """`v = shuffle(v, w)` as `v.xz = w`, if nothing has written `v` since it was loaded."""
    old, new = shuffle.args
    if not writer.assigns_swizzles or shuffle.mark <= 0 or old.op != Op.Load or old.args[0] is not pointer:
        return False
    if writer.values[shuffle.mark].local is not None or writer.values[old.mark].local is not None:
        return False
    if pointer.mark < 0 and (pointer.op != Op.AccessChain or pointer.args[-1].op != Op.Constant):
        return False
    size = len(shuffle.words)
    changed = sorted([(word - size, lane) for lane, word in enumerate(shuffle.words) if word != lane])
    if old.type is not shuffle.type or not changed or changed[0][0] < 0 or changed[-1][0] > 3:
        return False
    writer.operand(shuffle)  # takes over any call in it
    value = writer.lanes(new, [source for source, _ in changed])
    writer.before_write(_written_memory(writer, pointer))
    writer.assign(
        swizzle(writer.operand(pointer), "".join([LANES[lane] for _, lane in changed])), value, new.result_type
    )
    return True


def _call(writer: Writer, inst: Inst) -> None:
    function = inst.args[0]
    callee = writer.callees[function]
    writes = SHARED if callee.has_effects else 0
    for index, mode in enumerate(callee.modes):
        arg = inst.args[index + 1]
        if mode != IN:
            writes |= _written_memory(writer, arg)
        if arg.result_type.op == Op.TypePointer and (arg.mark <= 0 or writer.values[arg.mark].source is None):
            writer.settle_call()
    arguments: list[Expr] = []
    for index, mode in enumerate(callee.modes):
        arg = inst.args[index + 1]
        if arg.op == Op.Variable:
            arg = writer.values[arg.mark].source or arg
        arguments.append(writer.operand(arg) if mode == IN else writer.reference(arg))
        if writer.splits_samplers and is_combined(value_type(function.params[index])):
            arguments.append(writer.sampler(arg))
    for _, name in writer.passed:
        arguments.append(Expr(name))
    expr = call(callee.name, arguments)
    if callee.grouped:
        writer.reads |= GROUPED
        writer.callee.grouped = True
    if callee.gradients:
        writer.gradients += 1
    if writes:
        writer.callee.has_effects = writer.callee.has_effects or callee.has_effects
        writer.before_write(writes)
    writer.reads |= SHARED
    writer.writes |= writes
    if writer.values[inst.mark].uses:
        writer.define(inst, expr)
    elif writer.writes or inst.result_type.op == Op.TypeVoid:
        writer.line(expr.text)


def _effect(writer: Writer, inst: Inst) -> None:
    writer.callee.has_effects = writer.callee.has_effects or inst.op != Op.ExtInst
    for arg in inst.args if inst.op == Op.ExtInst else EMPTY:
        if arg.type is not None and arg.type.op == Op.TypePointer:
            _written_memory(writer, arg)
    writer.settle_call()
    writer.before_write(MEMORY)
    expr = expression(writer, inst)
    if expr is None:
        return
    if inst.mark > 0 and writer.values[inst.mark].uses:
        writer.values[inst.mark].expr = expr
        if not _adopt(writer, inst, expr):
            writer.spill(inst)
    elif not _adopt(writer, inst, expr):
        writer.line(expr.text)


def _adopt(writer: Writer, inst: Inst, expr: Expr) -> bool:
    """If the result is the local that the instruction has just made, the value stays in it."""
    locals = writer.body.locals
    if not locals or locals[-1].source is not None or locals[-1].name != expr.text or inst.mark <= 0:
        return False
    writer.hold(inst, locals[-1], expr)
    return True


def _computation(writer: Writer, inst: Inst, effect: int) -> None:
    op = inst.op
    if op == Op.Select or op == Op.LogicalAnd or op == Op.LogicalOr:
        writer.settle_call()  # the target may skip an operand
        if writer.callee.grouped and writer.short_circuits:
            for arg in inst.args[1:]:
                writer.settle_grouped(arg)
    if op == Op.CompositeInsert or op == Op.VectorInsertDynamic:
        _insert(writer, inst)
        return
    expr = expression(writer, inst)
    if expr is None:
        raise writer.unknown(inst)
    if effect != PURE:
        writer.reads |= SHARED
        if effect == DERIVATIVE or effect == PINNED:
            writer.reads |= GROUPED
            writer.callee.grouped = True
        if effect == DERIVATIVE:
            writer.gradients += 1
    if not (writer.uses_locals and _adopt(writer, inst, expr)):
        writer.define(inst, expr)


def expression(writer: Writer, inst: Inst) -> Expr | None:
    op = inst.op
    args = inst.args
    if op == Op.CompositeConstruct:
        whole = writer.values[inst.mark].source
        return _construct(writer, inst) if whole is None else _copy(writer, whole, inst.result_type)
    if op == Op.VectorShuffle:
        return _shuffle(writer, inst)
    if op == Op.CompositeExtract:
        return writer.extract(args[0], inst.words)
    if op == Op.ExtInst:
        if args[0].mark == PRINTF and len(args) > 1 and args[1].op == Op.String:
            writer.callee.has_effects = True
            return writer.printf([quoted(args[1].string())] + [writer.operand(arg) for arg in args[2:]])
        key = STD + inst.words[0] if args[0].mark == STD450 else op
        args = args[1:]
    else:
        key = op
    first = args[0].type if args else None
    if op == Op.Select and _is_number(args[1], 1) and _is_number(args[2], 0):
        if writer.shape(args[0].result_type).rows == writer.shape(inst.result_type).rows:
            return call(writer.type_name(inst.result_type), [writer.operand(args[0])])
    template = writer.template(key, first)
    if template is not None:
        return apply(writer, template, inst, args)
    if op == Op.VectorExtractDynamic:
        return writer.element(writer.operand(args[0]), args[0].result_type, args[1])
    if op == Op.CopyObject:
        return writer.operand(args[0])
    if op == Op.CopyLogical:
        return _copy(writer, args[0], inst.result_type)
    if op == Op.Select and first is not None and first.op == Op.TypeBool:
        return _select(writer, inst)
    if op == Op.Undef:
        return writer.zero(inst.result_type)
    if op == Op.CompositeConstructReplicateEXT:
        return writer.construct(inst.result_type, writer.repeated(inst.result_type, writer.simple(args[0])))
    return writer.special(inst)


def _is_number(constant: Inst, number: int) -> bool:
    """Whether it is 0, or 1, in every component."""
    if constant.op == Op.ConstantComposite and constant.result_type.op == Op.TypeVector:
        return all(_is_number(part, number) for part in constant.args)
    if constant.op != Op.Constant or constant.result_type.words[0] != 32:
        return False
    return constant.words[0] == (_FLOAT_ONE * number if constant.result_type.op == Op.TypeFloat else number)


def spell(writer: Writer, row: str, inst: Inst, args: list[Inst]) -> Expr:
    """Fills in a template that a target chose itself."""
    return apply(writer, writer.spellings.template(row), inst, args)


def apply(writer: Writer, template: Template, inst: Inst, args: list[Inst]) -> Expr:
    for index in template.repeated:
        writer.simplify(args[index])
    pieces = template.pieces
    if template.operator == "!":
        expr = negate(_operand(writer, pieces[1], inst, args))
    elif template.operator:
        left = _operand(writer, pieces[0], inst, args)
        expr = binary(left, template.operator, _operand(writer, pieces[2], inst, args), template.rank)
        expr.total = Op.UGreaterThan <= inst.op <= Op.SLessThanEqual
    elif template.callee:
        expr = call(template.callee, [_operand(writer, piece, inst, args) for piece in template.arguments])
    else:
        texts: list[str] = []
        for piece in pieces:
            if piece.kind == TEXT:
                texts.append(piece.text)
            elif piece.kind == OPERAND:
                texts.append(_operand(writer, piece, inst, args).at(piece.rank))
            elif piece.kind == SUPPLIED:
                types = [value_type(arg) for arg in args]
                texts.append(supply(writer, piece.text, inst.type or types[0], types))
            else:
                texts.append(type_word(writer, piece.text, inst.result_type, [value_type(arg) for arg in args]))
        expr = Expr("".join(texts), template.rank)
    if template.gives:
        return writer.result(expr, INT if template.gives == "s" else UINT, inst.result_type)
    return expr


def _operand(writer: Writer, piece: Piece, inst: Inst, args: list[Inst]) -> Expr:
    arg = args[piece.index]
    letter = piece.text
    if not letter:
        return writer.operand(arg)
    if letter == "s" or letter == "u":
        return writer.signed(arg, INT if letter == "s" else UINT)
    return writer.signed(arg, writer.shape(inst.result_type if letter == "r" else args[0].result_type).kind)


def _construct(writer: Writer, inst: Inst) -> Expr:
    args = inst.args
    type = inst.result_type
    if type.op != Op.TypeVector:
        return writer.construct(type, [writer.operand(arg) for arg in args])
    if is_splat(inst):
        return writer.splat(type, writer.operand(args[0]))
    parts: list[Expr] = []
    index = 0
    while index < len(args):
        run = lane_run(args, index)
        if run == 1:
            parts.append(writer.operand(args[index]))
        else:
            parts.append(writer.lanes(args[index].args[0], [arg.words[0] for arg in args[index : index + run]]))
        index += run
    return parts[0] if len(parts) == 1 else writer.construct(type, parts)


def _shuffle(writer: Writer, inst: Inst) -> Expr:
    size = inst.args[0].result_type.words[0]
    runs: list[list[int]] = []
    sources: list[Inst] = []
    for word in inst.words:
        lane = 0 if word == _UNDEFINED_LANE else word
        source = inst.args[0 if lane < size else 1]
        if not sources or sources[-1] is not source:
            sources.append(source)
            runs.append([])
        runs[-1].append(lane if lane < size else lane - size)
    for source in sources[2:]:
        writer.simplify(source)
    parts = [writer.lanes(source, runs[index]) for index, source in enumerate(sources)]
    return parts[0] if len(parts) == 1 else writer.construct(inst.result_type, parts)


def _insert(writer: Writer, inst: Inst) -> None:
    """A copy with one part changed. A chain of these changes one local in place."""
    dynamic = inst.op == Op.VectorInsertDynamic
    base = inst.args[0 if dynamic else 1]
    part = inst.args[1 if dynamic else 0]
    old = writer.values[max(base.mark, 0)]
    local = old.local
    if local is not None and base.op == inst.op and old.uses == 1 and old.region != FAR and not inst.notes:
        name = writer.operand(base)
    else:
        local = Local(inst, inst.result_type, False)
        name = writer.initialise(local, writer.operand(base))
    local.mutable = True
    if dynamic:
        writer.assign_element(name, local.type, inst.args[2], writer.operand(part))
    else:
        writer.assign(writer.part_at(name, local.type, inst.words), writer.operand(part), part.result_type)
    writer.hold(inst, local, name)


def _select(writer: Writer, inst: Inst) -> Expr:
    condition, yes, no = [writer.operand(arg) for arg in inst.args]
    type = inst.result_type
    expr = writer.choice(type, condition, yes, no)
    if expr is None:
        local = Local(None, type, False)
        statement = Statement(IF, "", condition)
        expr = writer.initialise(local, no)
        writer.emit(statement)
        statement.body = writer.body.open(statement)
        writer.initialise(local, yes)
        writer.body.close()
        writer.uses_locals = True
    return expr


def _copy(writer: Writer, value: Inst, type: Inst) -> Expr:
    if writer.type_name(value.result_type) == writer.type_name(type):
        return writer.operand(value)
    return convert(writer, writer.simple(value), value.result_type, type)


def convert(writer: Writer, value: Expr, source: Inst, target: Inst) -> Expr:
    """Between two types that differ only in memory layout. `value` is printed many times."""
    if not is_aggregate(source) or writer.type_name(source) == writer.type_name(target):
        return value
    writer.descend(source)
    parts = [
        convert(writer, writer.part(value, source, index), part_type(source, index), part_type(target, index))
        for index in range(writer.length(source))
    ]
    writer.depth -= 1
    return writer.construct(target, parts)


def constant_operation(writer: Writer, constant: Inst) -> Expr:
    """OpSpecConstantOp, as one expression."""
    inst = Inst(constant.words[0], constant.type, constant.args, constant.words[1:])
    if inst.op == Op.CompositeInsert:
        return _replace(writer, writer.operand(inst.args[1]), inst.result_type, inst.words, inst.args[0])
    statements = len(writer.body.scope.statements)
    outer = writer.in_constant
    writer.in_constant = True
    expr: Expr | None
    if inst.op in (Op.Select, Op.LogicalAnd, Op.LogicalOr) and inst.args[0].result_type.op == Op.TypeVector:
        type = inst.result_type
        expr = writer.construct(type, [_lane_operation(writer, inst, lane) for lane in range(type.words[0])])
    else:
        expr = expression(writer, inst)
    writer.in_constant = outer
    if expr is None or expr.rank == BRACES or statements != len(writer.body.scope.statements):
        raise writer.lacks("this expression of specialisation constants", constant)
    return expr


def _lane_operation(writer: Writer, inst: Inst, lane: int) -> Expr:
    args = [Inst(Op.CompositeExtract, arg.result_type.args[0], [arg], [lane]) for arg in inst.args]
    for arg in args:
        arg.mark = -1
    return constant_operation(writer, Inst(Op.SpecConstantOp, inst.result_type.args[0], args, [inst.op]))


def _replace(writer: Writer, whole: Expr, type: Inst, path: list[int], value: Inst) -> Expr:
    if not path:
        return writer.operand(value)
    parts = [writer.part(whole, type, index) for index in range(writer.length(type))]
    parts[path[0]] = _replace(writer, parts[path[0]], part_type(type, path[0]), path[1:], value)
    return writer.construct(type, parts)
