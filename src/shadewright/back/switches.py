"""The cases of a switch, arranged so that none falls into the next.

Cases that fall through become one case, in which each but the last is guarded by the labels that lead to it:

    case 1: a();            case 1: case 2:
    case 2: b(); break;         if (x == 1) { a(); }
                                b(); break;

In a long chain a flag says that an earlier case has run.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.expr import LOGIC, Expr, binary
from shadewright.back.language import FALSE, TRUE
from shadewright.back.statements import ASSIGN, BREAK, CASE, IF, ONCE, Local, Statement, ends_in_jump
from shadewright.back.writer import Writer
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Inst

_LONG_CHAIN: Final = 8


@final
class Case:
    def __init__(self) -> None:
        self.labels: list[Expr] = []
        self.is_default = False
        self.body: list[Statement] = []
        self.falls_to: Case | None = None


def cases_of(writer: Writer, switch: Inst, merge: Inst) -> dict[Inst, Case]:
    """By their first block, with the default last unless it shares one."""
    shape = writer.shape(switch.args[0].result_type)
    size = (shape.width + 31) >> 5
    default = switch.args[1]
    cases: dict[Inst, Case] = {}
    for index, target in enumerate(switch.args[2:]):
        if target not in cases:
            cases[target] = Case()
        cases[target].labels.append(writer.scalar(switch.words[index * size : (index + 1) * size], shape))
    if default is not merge or writer.needs_default or default in cases:
        cases.setdefault(default, Case()).is_default = True
    return cases


def arrange(writer: Writer, switch: Statement, cases: list[Case], type: Inst, simple: bool) -> None:
    """Fills in the switch's body. `simple` says that its selector may be read again later."""
    followers = {case.falls_to for case in cases if case.falls_to is not None}
    chains = [_chain(case, len(cases)) for case in cases if case not in followers]
    if sum([len(chain) for chain in chains]) != len(cases):
        raise failure("the cases of a switch do not fall through in a line", writer.origin)
    labels = [label for case in cases for label in case.labels]
    if not simple and labels and (followers or switch.kind == ONCE):
        switch.expr = writer.keep(type, switch.expr)
    switch.body = []
    last: list[Statement] = []
    for chain in chains:
        group = Statement(CASE)
        group.body = _fall_through(writer, switch.expr, chain) + chain[-1].body
        if not ends_in_jump(group.body):
            group.body.append(Statement(BREAK))
        is_default = any(case.is_default for case in chain)
        if switch.kind != ONCE:
            group.labels = [label.text for case in chain for label in case.labels] + ([""] if is_default else [])
            switch.body.append(group)
        elif is_default:
            last = group.body[:-1] if group.body[-1].kind == BREAK else group.body
        else:
            switch.body.append(_guarded(group.body, _leads_to(switch.expr, chain, [])))
    switch.body += last


def _fall_through(writer: Writer, selector: Expr, chain: list[Case]) -> list[Statement]:
    """All the cases but the last."""
    if len(chain) < _LONG_CHAIN:
        return [
            _guarded(chain[at - 1].body, _leads_to(selector, chain[:at], chain[at:])) for at in range(1, len(chain))
        ]
    flag = Local(None, writer.bool_type(), True)
    flag.name = writer.names.local("falling")
    falling = writer.initialise(flag, FALSE)
    statements: list[Statement] = []
    for index, case in enumerate(chain[:-1]):
        chosen = _leads_to(selector, [case], chain[index + 1 :] if case.is_default else [])
        body = [Statement(ASSIGN, flag.name, TRUE)] + case.body
        statements.append(_guarded(body, binary(falling, "||", chosen)))
    return statements


def _chain(first: Case, most: int) -> list[Case]:
    chain = [first]
    while chain[-1].falls_to is not None and len(chain) <= most:
        chain.append(chain[-1].falls_to)
    return chain


def _guarded(body: list[Statement], condition: Expr) -> Statement:
    statement = Statement(IF, "", condition)
    statement.body = body
    return statement


def _leads_to(selector: Expr, these: list[Case], others: list[Case]) -> Expr:
    """Whether one of `these` was chosen, given that one of either was."""
    by_exclusion = any(case.is_default for case in these)
    labels = [label for case in (others if by_exclusion else these) for label in case.labels]
    tests = [binary(selector, "!=" if by_exclusion else "==", label) for label in labels]
    if len(tests) < 2:
        return tests[0] if tests else TRUE
    return Expr((" && " if by_exclusion else " || ").join([test.text for test in tests]), LOGIC)
