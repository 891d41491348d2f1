"""Prints a statement tree, choosing the form of each `if`, loop and assignment."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.expr import BITS, BRACES, SUM, negate
from shadewright.back.statements import (
    ASSIGN,
    BREAK,
    CONTINUE,
    DECLARE,
    HEADED,
    IF,
    LOOP,
    ONCE,
    SWITCH,
    Local,
    Statement,
    ends_in_jump,
    is_exit,
)
from shadewright.back.types import is_aggregate
from shadewright.back.writer import Writer

INDENT: Final = "    "
_DEEPEST: Final = 64  # a deeper block waits until the stack has unwound
_ONES: Final = ("1", "1u", "1i")


@final
class Printer:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.out: list[str] = []
        self.depth = 0
        self.postponed: list[tuple[int, list[Statement], str]] = []  # a place in `out`, its block and its indent

    def text(self) -> str:
        for place, statements, indent in self.postponed:
            printer = Printer(self.writer)
            printer.block(statements, indent)
            self.out[place] = printer.text()
        return "".join(self.out)

    def line(self, indent: str, text: str, end: str) -> None:
        self.out.append(indent)
        self.out.append(text)
        self.out.append(end)

    def block(self, statements: list[Statement], indent: str) -> None:
        if self.depth == _DEEPEST:
            self.postponed.append((len(self.out), statements, indent))
            self.out.append("")
            return
        self.depth += 1
        held: Statement | None = None  # a declaration that may move into the `for` after it
        for index, statement in enumerate(statements):
            kind = statement.kind
            for local in statement.declares:
                self.line(indent, self.writer.declaration(local, ""), ";\n")
            if kind == ASSIGN:
                if index + 1 < len(statements) and _is_counter(statement, statements[index + 1]):
                    held = statement
                else:
                    self.line(indent, self.assignment(statement, indent), ";\n")
            elif kind == IF:
                self.conditional(statement, indent)
            elif kind == LOOP:
                self.loop(statement, held, indent)
                held = None
            elif kind == SWITCH:
                self.switch(statement, indent)
            elif kind == ONCE:
                self.once(statement, indent)
            elif kind == HEADED:
                self.braced(statement.text, statement.body, indent)
            elif kind != DECLARE:
                self.line(
                    indent, "break" if kind == BREAK else "continue" if kind == CONTINUE else statement.text, ";\n"
                )
        self.depth -= 1

    def braced(self, head: str, statements: list[Statement], indent: str, end: str = "}\n") -> None:
        self.line(indent, head, " {\n")
        self.block(statements, indent + INDENT)
        self.line(indent, end, "")

    def assignment(self, statement: Statement, indent: str) -> str:
        value = statement.expr
        target = statement.text
        if statement.declaring is not None:
            return self.writer.declaration(statement.declaring, value.text)
        if value.rank == BRACES and statement.source is not None:
            local = Local(None, statement.source, False)
            self.writer.name_of(local)
            self.line(indent, self.writer.declaration(local, value.text), ";\n")
            return f"{target} = {local.name}"
        left = value.left
        right = value.right
        if left is None or right is None or left.text != target or (value.rank < SUM and value.rank != BITS):
            return f"{target} = {value.text}"
        if value.rank == SUM and right.text in _ONES:
            return target + value.operator * 2
        return f"{target} {value.operator}= {right.text}"

    def conditional(self, statement: Statement, indent: str) -> None:
        opening = self.writer.hint(statement) + "if ("
        while True:
            condition = statement.expr
            yes = statement.body
            no = statement.other
            if not yes and no:
                condition, yes, no = negate(condition), no, yes
            self.line(indent, opening + condition.text, ") {\n")
            self.block(yes, indent + INDENT)
            if len(no) != 1 or no[0].kind != IF or no[0].declares or self.writer.hint(no[0]):
                break
            statement = no[0]
            opening = "} else if ("
        if no:
            self.braced("} else", no, indent)
        else:
            self.line(indent, "}\n", "")

    def loop(self, loop: Statement, counter: Statement | None, indent: str) -> None:
        writer = self.writer
        hint = writer.hint(loop)
        body = loop.body
        steps = loop.other
        tested = len(body) > 0 and is_exit(body[0])
        in_header = not loop.tied and self.are_steps(steps)
        if not loop.continues and not (in_header and tested and steps and len(body) > 1):
            ends_in_test = len(steps) == 1 and is_exit(steps[0]) and not loop.tied
            if not (ends_in_test and writer.has_do):
                body = body + steps
                counts = counter is not None and len(body) > 1 and _is_count(body[-1], counter.text)
                steps = [body.pop()] if counts else []
                in_header = True
        tested = in_header and len(body) > 0 and is_exit(body[0])
        start = self.assignment(counter, indent) if counter is not None else ""
        test = negate(body[0].expr).text if tested else writer.endless_test
        if in_header and steps:
            step = ", ".join([self.assignment(statement, indent) for statement in steps])
            self.braced(f"{hint}for ({start}; {test}; {step})", body[1:] if tested else body, indent)
            return
        if start:
            self.line(indent, start, ";\n")
        if in_header:
            self.braced(hint + (f"while ({test})" if tested else writer.forever), body[1:] if tested else body, indent)
        elif writer.has_do and len(steps) == 1 and is_exit(steps[0]):
            self.braced(hint + "do", body, indent, f"}} while ({negate(steps[0].expr).text});\n")
        else:
            # `continue` must run statements that no loop header can hold, so they open every turn but the first.
            again = Local(None, writer.bool_type(), True)
            again.name = writer.names.local("again")
            self.line(indent, f"{hint}for ({writer.declaration(again, 'false')}; ; {again.name} = true)", " {\n")
            self.braced(f"if ({again.name})", steps, indent + INDENT)
            self.block(body, indent + INDENT)
            self.line(indent, "}\n", "")

    def are_steps(self, statements: list[Statement]) -> bool:
        """Whether they fit in the header of a `for`."""
        if len(statements) > (3 if self.writer.has_comma else 1):
            return False
        for statement in statements:
            plain = statement.declaring is None and not statement.declares and statement.expr.rank != BRACES
            if statement.kind != ASSIGN or not plain:
                return False
        return True

    def switch(self, switch: Statement, indent: str) -> None:
        self.line(indent, f"{self.writer.hint(switch)}switch ({switch.expr.text})", " {\n")
        inner = indent + INDENT
        for case in switch.body:
            labels = self.writer.case_labels(case.labels)
            for label in labels[:-1]:
                self.line(inner, label, "\n")
            self.braced(labels[-1], case.body, inner)
        self.line(indent, "}\n", "")

    def once(self, statement: Statement, indent: str) -> None:
        """Not `do ... while (false)`, in which Slang mistranslates `break`."""
        body = statement.body if ends_in_jump(statement.body) else statement.body + [Statement(BREAK)]
        self.braced(self.writer.once(), body, indent)


def _is_counter(statement: Statement, following: Statement) -> bool:
    local = statement.declaring
    if local is None or following.kind != LOOP or statement.expr.rank == BRACES:
        return False
    return local.mutable and local.last <= following.end and not is_aggregate(local.type)


def _is_count(statement: Statement, counter: str) -> bool:
    """Whether it moves the counter by a literal."""
    left = statement.expr.left
    right = statement.expr.right
    if statement.kind != ASSIGN or statement.text != counter or statement.declares or left is None or right is None:
        return False
    return left.text == counter and right.text[0].isdigit() and right.left is None and " " not in right.text
