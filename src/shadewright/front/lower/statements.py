"""The walk over statements. What cannot be reached is left out."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.lower.emitter import Emitter, new_label
from shadewright.front.lower.expressions import place_of, value_of
from shadewright.front.lower.memory import Place, load, store, variable_place
from shadewright.front.symbols import Variable
from shadewright.front.syntax import (
    Block,
    Case,
    Declaration,
    Declarator,
    Evaluate,
    Field,
    If,
    Index,
    Jump,
    Loop,
    Name,
    Return,
    Stmt,
    Switch,
)
from shadewright.front.types import BOOL, MATRIX, PRECISE, VOID
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass
from shadewright.spirv.words import number_words

_LONGEST_RUN: Final = 64  # drivers nest far less deeply than SPIR-V does


def lower_statement(emitter: Emitter, statement: Stmt) -> None:
    emitter.origin = statement.token
    if isinstance(statement, Evaluate):
        expr = statement.expr
        if expr.value is not None:
            return
        if isinstance(expr, (Name, Field, Index)):
            place_of(emitter, expr)  # nothing is read: it may be an array that has no size
        else:
            value_of(emitter, expr)
    elif isinstance(statement, Declaration):
        _declaration(emitter, statement)
    elif isinstance(statement, Block):
        for inner in statement.statements:
            if emitter.live:
                lower_statement(emitter, inner)
    elif isinstance(statement, Return):
        result = [value_of(emitter, statement.expr)] if statement.expr is not None else EMPTY
        if statement.expr is not None and statement.expr.type is not VOID:
            emitter.finish(Op.ReturnValue, result, EMPTY)
        elif emitter.live:
            emitter.finish(Op.Return, EMPTY, EMPTY)
    elif isinstance(statement, If):
        _if_chain(emitter, statement)
    elif isinstance(statement, Loop):
        _loop(emitter, statement)
    elif isinstance(statement, Switch):
        _switch(emitter, statement)
    elif isinstance(statement, Jump):
        if statement.op == Op.DemoteToHelperInvocation:
            emitter.emit(statement.op, None, EMPTY, EMPTY)
        elif statement.op:
            emitter.finish(statement.op, EMPTY, EMPTY)
        else:
            emitter.branch(emitter.break_label if statement.token.text == "break" else emitter.continue_label)


def _local_of(declarator: Declarator) -> Variable | None:
    """Constants and static variables need nothing where they are declared."""
    variable = declarator.variable
    if variable is None or variable.storage != StorageClass.Function or variable.value is not None:
        return None
    return None if variable.specialized else variable


def _declaration(emitter: Emitter, declaration: Declaration) -> None:
    for declarator in declaration.declarators:
        variable = _local_of(declarator)
        if variable is None:
            continue
        initializer = variable.initializer
        bind_local(emitter, variable, value_of(emitter, initializer) if initializer is not None else None)
    for effect in declaration.effects:
        value_of(emitter, effect)


def bind_local(emitter: Emitter, variable: Variable, value: Inst | None) -> None:
    """A local that never changes is just a named value."""
    if (
        value is not None
        and not variable.written
        and variable.type.kind <= MATRIX
        and not emitter.program.keep_variables
    ):
        if not emitter.is_fresh(value) or (value.notes and value.name):
            value = emitter.emit(Op.CopyObject, value.type, [value], EMPTY)
        # The variable's precision is not given to the value: it would lower that of the operation too.
        value.add_name(variable.name)
        variable.lowered = value
        if variable.access & PRECISE:
            emitter.precise.append(value)
        return
    if variable.lowered is None or variable.lowered not in emitter.hoisted:
        emitter.describe(emitter.local(variable.type, variable.access), variable)
    if value is not None:
        store(emitter, variable_place(emitter, variable), value)


def _if_chain(emitter: Emitter, first: If) -> None:
    """Each `else if` nests one level deeper, so a long chain is cut into runs, with a flag between them."""
    merges: list[Inst] = []
    statement: Stmt | None = first
    unmatched = _new_flag(emitter) if _is_long(first) else None
    while isinstance(statement, If):
        if unmatched is not None and len(merges) == _LONGEST_RUN:
            _next_run(emitter, unmatched, merges)
        emitter.origin = statement.token
        known = statement.condition.value
        if known is not None and emitter.program.prunes_branches:
            statement = statement.then if known[0] else statement.otherwise
            continue
        condition = value_of(emitter, statement.condition)
        then, merge = new_label(), new_label()
        otherwise = merge if statement.otherwise is None else new_label()
        emitter.open_construct(Op.SelectionMerge, [merge], statement.hints)
        emitter.branch_if(condition, then, otherwise)
        emitter.start(then)
        lower_statement(emitter, statement.then)
        emitter.branch(merge)
        if otherwise is not merge:
            emitter.start(otherwise)
        merges.append(merge)
        statement = statement.otherwise
    if statement is not None:
        lower_statement(emitter, statement)
    _close_all(emitter, merges)


def _close_all(emitter: Emitter, merges: list[Inst]) -> None:
    while merges:
        emitter.branch(merges[-1])
        emitter.close_construct(merges.pop())


def _is_long(chain: If) -> bool:
    length = 1
    following = chain.otherwise
    while isinstance(following, If):
        length += 1
        following = following.otherwise
    return length > _LONGEST_RUN


def _new_flag(emitter: Emitter) -> Place:
    flag = Place(emitter.local(BOOL), BOOL, StorageClass.Function)
    flag.root.add_name("unmatched")
    store(emitter, flag, emitter.number(BOOL, 0))
    return flag


def _next_run(emitter: Emitter, unmatched: Place, merges: list[Inst]) -> None:
    store(emitter, unmatched, emitter.number(BOOL, 1))
    _close_all(emitter, merges)
    condition, run, merge = load(emitter, unmatched), new_label(), new_label()
    emitter.open_construct(Op.SelectionMerge, [merge], EMPTY)
    emitter.branch_if(condition, run, merge)
    emitter.start(run)
    store(emitter, unmatched, emitter.number(BOOL, 0))
    merges.append(merge)


def _loop(emitter: Emitter, loop: Loop) -> None:
    if loop.start is not None:
        lower_statement(emitter, loop.start)
    emitter.origin = loop.token
    header, body, step, merge = new_label(), new_label(), new_label(), new_label()
    emitter.branch(header)
    emitter.start(header)
    emitter.open_construct(Op.LoopMerge, [merge, step], loop.hints)
    if loop.tests_first and loop.condition is not None:
        test = new_label()
        emitter.branch(test)
        emitter.start(test)
        if loop.tested is not None:
            _declaration(emitter, loop.tested)
        emitter.branch_if(value_of(emitter, loop.condition), body, merge)
    else:
        emitter.branch(body)
    outer = emitter.break_label, emitter.continue_label
    emitter.break_label, emitter.continue_label = merge, step
    emitter.start(body)
    lower_statement(emitter, loop.body)
    emitter.branch(step)
    emitter.break_label, emitter.continue_label = outer
    emitter.start(step)
    last = (loop.step if loop.tests_first else loop.condition) if step in emitter.reached else None
    if last is not None:
        emitter.origin = last.token
        value = value_of(emitter, last)
        if not loop.tests_first:
            emitter.branch_if(value, header, merge)
    emitter.branch(header)
    emitter.close_construct(merge)


def _switch(emitter: Emitter, switch: Switch) -> None:
    selector = value_of(emitter, switch.selector)
    merge = new_label()
    targets = [selector, merge]
    literals: list[int] = []
    starts: dict[Stmt, Inst] = {}  # the first of each run of labels
    label: Inst | None = None
    for statement in switch.body.statements:
        if not isinstance(statement, Case):
            label = None
            _hoist(emitter, statement)
            continue
        if label is None:
            label = starts[statement] = new_label()
        if statement.label is None:
            targets[1] = label
        else:
            targets.append(label)
            literals += number_words(int((statement.label.value or [0])[0]), switch.selector.type.shape.width)
    emitter.open_construct(Op.SelectionMerge, [merge], switch.hints)
    emitter.finish(Op.Switch, targets, literals)
    emitter.reached.add(targets[1])
    outer = emitter.break_label
    emitter.break_label = merge
    for statement in switch.body.statements:
        if statement in starts:
            emitter.branch(starts[statement])
            emitter.start(starts[statement])
        elif emitter.live:
            lower_statement(emitter, statement)
    emitter.branch(merge)
    emitter.break_label = outer
    emitter.close_construct(merge)


def _hoist(emitter: Emitter, statement: Stmt) -> None:
    """A later case sees the variables of an earlier one, even those declared in code that never runs."""
    if isinstance(statement, Declaration):
        for declarator in statement.declarators:
            variable = _local_of(declarator)
            if variable is None:
                continue
            inst = emitter.local(variable.type, variable.access)
            emitter.describe(inst, variable)
            emitter.hoisted.add(inst)
