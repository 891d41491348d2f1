"""Turns a function's blocks into statements, following the merge instructions.

Each edge is one of: the end of the current arm, `break`, `continue`, a fall into the next case, or a step to a block
that nothing else reaches. A phi is a local that is assigned on the edges into its block.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.expr import Expr, binary, negate
from shadewright.back.instructions import start_expression, write_instruction
from shadewright.back.language import FALSE, TRUE
from shadewright.back.statements import (
    ASSIGN,
    BREAK,
    CONTINUE,
    IF,
    LOOP,
    ONCE,
    RETURN,
    SWITCH,
    Local,
    Statement,
    always_returns,
    is_exit,
)
from shadewright.back.switches import Case, arrange, cases_of
from shadewright.back.uses import Block, Copy
from shadewright.back.writer import PHI_SHIFT, Writer
from shadewright.source.diagnostics import CompileError, failure
from shadewright.spirv.flow import merge_instruction
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op

MAX_DEPTH: Final = 1023  # the specification's limit
_PHI_BITS: Final = 16


@final
class _Frame:
    """A loop or switch that is being written."""

    def __init__(self, outer: _Frame | None, statement: Statement, merge: Inst) -> None:
        self.outer = outer
        self.statement = statement
        self.merge = merge.args[0]
        self.loop: _Frame | None = self if statement.kind == LOOP else outer.loop if outer is not None else None
        self.continuing = merge.args[1] if statement.kind == LOOP else None
        self.cases: dict[Inst, Case] = {}
        self.case: Case | None = None
        self.flags: dict[int, Local] = {}  # for a `break` or `continue` that must first leave this switch


@final
class Structuriser:
    def __init__(self, writer: Writer, function: Inst, blocks: list[Block]) -> None:
        self.writer = writer
        self.body = writer.body
        self.function = function
        self.blocks = blocks
        self.frame: _Frame | None = None
        self.depth = 0
        self.chosen: Inst | None = None  # the block that carries on the region of a choice

    def write(self) -> None:
        self.sequence(self.function.body[0], None)
        statements = self.body.statements
        if self.function.result_type.op != Op.TypeVoid:
            if not always_returns(statements):
                self.give_up()
        elif statements and statements[-1].kind == RETURN and statements[-1].text == "return":
            statements.pop()

    def unstructured(self) -> CompileError:
        return failure(f"the control flow of '{self.function.name}' is not structured", self.writer.origin)

    def sequence(self, label: Inst | None, stop: Inst | None, in_header: bool = False) -> None:
        """Writes blocks from `label` on into the current scope, until control reaches `stop` or jumps away."""
        self.depth += 1
        if self.depth > MAX_DEPTH + 1:
            raise failure(f"control flow is nested more than {MAX_DEPTH} deep", self.writer.origin)
        while label is not None:
            merge = merge_instruction(label)
            if merge is not None and merge.op == Op.LoopMerge:
                if not in_header:
                    self.loop(label, merge)
                    label = self.after(merge, stop)
                    continue
                merge = None
            in_header = False
            last = self.instructions(label)
            if last.op == Op.Branch:
                label = self.edge(label, last.args[0], stop)
            elif last.op == Op.BranchConditional and merge is None:
                label = self.early_exit(label, last, stop)
            elif last.op == Op.BranchConditional and merge is not None:
                self.selection(label, last, merge)
                label = self.after(merge, stop)
            elif last.op == Op.Switch:
                if merge is None:
                    raise self.unstructured()
                self.switch(label, last, merge)
                label = self.after(merge, stop)
            else:
                self.finish(last)
                label = None
        self.writer.settle_call()
        self.depth -= 1

    def instructions(self, label: Inst) -> Inst:
        """Writes all but the terminator, which it returns."""
        writer = self.writer
        block = self.blocks[label.mark]
        if block.written:
            raise self.unstructured()
        block.written = True
        if label is not self.chosen and writer.waiting:
            writer.waiting = []
        body = block.body
        for index in range(len(body) - 1):
            writer.position = block.start + index + 1
            write_instruction(writer, body[index])
        writer.position = block.end
        start_expression(writer)
        return body[-1]

    def finish(self, last: Inst) -> None:
        writer = self.writer
        if last.op == Op.Return:
            writer.emit(Statement(RETURN, "return"))
        elif last.op == Op.ReturnValue:
            writer.emit(Statement(RETURN, "return " + writer.operand(last.args[0]).text))
        elif last.op != Op.Unreachable:
            write_instruction(writer, last)
            if last.op != Op.Kill and last.op != Op.TerminateInvocation:
                self.give_up()
            elif writer.discarded:
                writer.line(writer.discarded + " = true")

    def give_up(self) -> None:
        """Returns from a place where the value does not matter."""
        type = self.function.result_type
        value = "" if type.op == Op.TypeVoid else " " + self.writer.operand(Inst(Op.Undef, type, [], [])).text
        self.writer.emit(Statement(RETURN, "return" + value))

    # Edges.

    def edge(self, source: Inst, target: Inst, stop: Inst | None) -> Inst | None:
        copies = self.blocks[source.mark].copies
        if copies:
            self.assign_phis([copy for copy in copies if copy.target is target])
        return self.follow(target, stop)

    def assign_phis(self, copies: list[Copy]) -> None:
        """All at once: a value that reads a phi which is assigned before it goes through a local."""
        writer = self.writer
        if len(copies) > 1:
            writer.settle_call()
        assigned = 0
        assignments: list[tuple[Local, Expr]] = []
        for copy in copies:
            phi = writer.values[copy.phi.mark]
            if copy.value is copy.phi or not phi.uses:
                continue
            if phi.local is None:
                phi.local = Local(copy.phi, copy.phi.result_type, False)
                phi.reads = 1 << PHI_SHIFT + copy.phi.mark % _PHI_BITS
            writer.reads = 0
            value = writer.operand(copy.value)
            assignments.append((phi.local, writer.keep(phi.local.type, value) if writer.reads & assigned else value))
            assigned |= phi.reads
        for local, value in assignments:
            writer.initialise(local, value)

    def after(self, merge: Inst, stop: Inst | None) -> Inst | None:
        return self.follow(merge.args[0], stop) if self.blocks[merge.args[0].mark].reached else None

    def follow(self, target: Inst, stop: Inst | None) -> Inst | None:
        """Writes the jump that the edge needs. Returns the target if the current sequence goes on with it."""
        self.writer.settle_call()
        self.blocks[target.mark].reached = True
        frame = self.frame
        if target is stop:
            return None
        if frame is None:
            return target
        if target is frame.merge:
            self.writer.emit(Statement(BREAK))
        elif frame.loop is not None and (target is frame.loop.merge or target is frame.loop.continuing):
            self.leave(BREAK if target is frame.loop.merge else CONTINUE)
        elif frame.case is not None and target in frame.cases:
            if stop is not None:
                raise self.unstructured()
            frame.case.falls_to = frame.cases[target]
        else:
            return target
        return None

    def jumps(self, target: Inst, stop: Inst | None) -> bool:
        frame = self.frame
        if frame is None or target is stop:
            return False
        loop = frame.loop
        return target is frame.merge or (loop is not None and (target is loop.merge or target is loop.continuing))

    def leave(self, kind: int) -> None:
        """Breaks or continues the innermost loop."""
        frame = self.frame
        assert frame is not None and frame.loop is not None
        direct = kind == CONTINUE and frame.statement.kind == SWITCH and self.writer.continues_in_switch
        outer = frame.outer
        while direct and outer is not None and outer is not frame.loop:
            direct = outer.statement.kind == SWITCH
            outer = outer.outer
        if frame is frame.loop or direct:
            frame.loop.statement.continues = frame.loop.statement.continues or kind == CONTINUE
            self.writer.emit(Statement(kind))
            return
        if kind not in frame.flags:
            flag = frame.flags[kind] = Local(None, self.writer.bool_type(), True)
            flag.name = self.writer.names.local("leave_loop" if kind == BREAK else "next_turn")
        self.writer.assign(Expr(frame.flags[kind].name), TRUE, self.writer.bool_type())
        self.writer.emit(Statement(BREAK))

    # Constructs.

    def arm(self, statement: Statement, source: Inst, target: Inst, stop: Inst | None) -> list[Statement]:
        statements = self.body.open(statement)
        self.sequence(self.edge(source, target, stop), stop)
        self.body.close()
        return statements

    def early_exit(self, label: Inst, branch: Inst, stop: Inst | None) -> Inst | None:
        """A branch with no merge of its own: one side leaves the enclosing construct."""
        yes = branch.args[1]
        no = branch.args[2]
        if yes is no:
            return self.edge(label, yes, stop)
        statement = Statement(IF, "", self.writer.operand(branch.args[0]))
        self.writer.emit(statement)
        if self.jumps(no, stop) and not self.jumps(yes, stop):
            statement.expr = negate(statement.expr)
            yes, no = no, yes
        statement.body = self.arm(statement, label, yes, stop)
        if self.jumps(yes, stop):
            return self.edge(label, no, stop)
        statement.other = self.arm(statement, label, no, stop)
        return None

    def selection(self, label: Inst, branch: Inst, merge: Inst) -> None:
        writer = self.writer
        join = merge.args[0]
        chooses = self.blocks[label.mark].chooses
        if chooses:
            writer.settle_call()
        statement = Statement(IF, "", writer.operand(branch.args[0]))
        statement.source = merge
        writer.emit(statement)
        waiting = writer.waiting
        if branch.args[1] is branch.args[2]:
            self.sequence(self.edge(label, branch.args[1], join), join)
            return
        statement.body = self.arm(statement, label, branch.args[1], join)
        statement.other = self.arm(statement, label, branch.args[2], join)
        if chooses:
            writer.waiting = waiting
            self.chosen = join
            self.choose(statement, self.blocks[join.mark].body[0])

    def choose(self, statement: Statement, phi: Inst) -> None:
        """Replaces an `if` whose arms only assign the phi with an expression."""
        writer = self.writer
        value = writer.values[phi.mark]
        local = value.local
        if local is None or len(statement.body) != 1 or len(statement.other) != 1:
            return
        if statement.body[0].kind != ASSIGN or statement.other[0].kind != ASSIGN:
            return
        expr = _logic(statement.expr, statement.body[0].expr, statement.other[0].expr)
        if expr is None and writer.has_ternary:
            expr = writer.choice(local.type, statement.expr, statement.body[0].expr, statement.other[0].expr)
        if expr is None:
            return
        self.body.scope.statements.pop()
        writer.names.release(local.name)
        local.place = None
        value.local = None
        start_expression(writer)
        writer.reads = -1  # whatever the condition and the arms may have read
        writer.define(phi, expr)

    def loop(self, header: Inst, merge: Inst) -> None:
        writer = self.writer
        body = self.body
        continuing = merge.args[1]
        statement = Statement(LOOP)
        statement.source = merge
        writer.emit(statement)
        gradients = writer.gradients
        frame = self.frame = _Frame(self.frame, statement, merge)
        statement.body = body.open(statement)
        inside = body.scope
        self.sequence(header, continuing, True)
        if statement.continues:
            body.close()
        if continuing is not header and self.blocks[continuing.mark].reached:
            inside.touched = False
            frame.continuing = None
            statement.other = body.open(statement)
            self.sequence(continuing, header)
            body.close()
            statement.tied = inside.touched
        if not inside.closed:
            body.close()
        if writer.discarded and merge in writer.guarded:
            _leave_if(statement, Expr(writer.discarded))
        self.frame = frame.outer
        frame.loop = None
        statement.end = body.clock
        statement.gradients = writer.gradients != gradients

    def switch(self, label: Inst, branch: Inst, merge: Inst) -> None:
        writer = self.writer
        cases = cases_of(writer, branch, merge.args[0])
        statement = Statement(SWITCH if writer.has_switch and len(branch.args) > 2 else ONCE)
        statement.source = merge
        writer.settle_call()
        statement.expr = writer.operand(branch.args[0])
        simple = not writer.costly and not writer.reads
        self.assign_phis(self.blocks[label.mark].copies)
        statements = self.body.scope.statements
        writer.emit(statement)
        frame = self.frame = _Frame(self.frame, statement, merge)
        frame.cases = cases
        if branch.args[1] is frame.merge:
            self.blocks[frame.merge.mark].reached = True
        for target, case in cases.items():
            frame.case = None
            case.body = self.body.open(statement)
            first = self.follow(target, None)
            frame.case = case
            self.sequence(first, None)
            self.body.close()
        self.frame = frame.outer
        statements.pop()
        arrange(writer, statement, list(cases.values()), branch.args[0].result_type, simple)
        for flag in frame.flags.values():
            writer.initialise(flag, FALSE)
        writer.emit(statement)
        for kind, flag in frame.flags.items():
            test = Statement(IF, "", Expr(flag.name))
            writer.emit(test)
            test.body = self.body.open(test)
            self.leave(kind)
            self.body.close()


def _leave_if(loop: Statement, condition: Expr) -> None:
    """Adds to the test that opens each turn."""
    if loop.body and is_exit(loop.body[0]):
        loop.body[0].expr = negate(binary(negate(loop.body[0].expr), "&&", negate(condition)))
    else:
        test = Statement(IF, "", condition)
        test.body = [Statement(BREAK)]
        loop.body.insert(0, test)


def _logic(condition: Expr, yes: Expr, no: Expr) -> Expr | None:
    if no is FALSE:
        return binary(condition, "&&", yes)
    if yes is TRUE:
        return binary(condition, "||", no)
    if no is TRUE:
        return binary(negate(condition), "||", yes)
    return binary(negate(condition), "&&", no) if yes is FALSE else None
