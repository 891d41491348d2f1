"""The statement tree of one function, and where in it each local is declared."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.back.expr import Expr
from shadewright.spirv.graph import Inst

HEADED: Final = -1  # `text`, then `body` in braces
LINE: Final = 0  # `text`
ASSIGN: Final = 1  # `text` = `expr`
DECLARE: Final = 2  # nothing but its `declares`
IF: Final = 3  # if (`expr`) `body` else `other`
LOOP: Final = 4  # `body`, then `other`, where `continue` goes
SWITCH: Final = 5  # on `expr`; `body` holds the cases
CASE: Final = 6  # `labels`: `body`
ONCE: Final = 7  # `body`, which `break` leaves
BREAK: Final = 8
CONTINUE: Final = 9
RETURN: Final = 10  # `text`, a statement after which nothing runs

_NOTHING: Final = Expr("")


@final
class Statement:
    def __init__(self, kind: int, text: str = "", expr: Expr = _NOTHING) -> None:
        self.kind = kind
        self.text = text
        self.expr = expr
        self.body: list[Statement] = EMPTY
        self.other: list[Statement] = EMPTY
        self.labels: list[str] = EMPTY  # "" is the default
        self.source: Inst | None = None  # a construct's merge instruction, or the type that is assigned
        self.declaring: Local | None = None  # the local that this assignment declares
        self.declares: list[Local] = EMPTY  # the locals that are declared just before it
        self.end = 0  # of a loop, by Body.clock
        self.continues = False  # a loop has a `continue`
        self.tied = False  # a loop's `other` uses locals of its `body`
        self.gradients = False  # a loop takes derivatives


@final
class Scope:
    def __init__(self, parent: Scope | None, owner: Statement, statements: list[Statement]) -> None:
        self.parent = parent
        self.owner = owner
        self.statements = statements
        self.closed = False
        self.touched = False
        self.outermost_loop: Scope | None = parent.outermost_loop if parent is not None else None
        if self.outermost_loop is None and owner.kind == LOOP:
            self.outermost_loop = self


@final
class Local:
    """A variable, a phi or a temporary."""

    def __init__(self, source: Inst | None, type: Inst, is_variable: bool) -> None:
        self.source = source  # it has the name and the decorations
        self.type = type
        self.name = ""
        self.is_variable = is_variable  # it may keep its value from one turn of a loop to the next
        self.mutable = is_variable  # it is assigned after its declaration
        self.scope: Scope | None = None
        self.place: Statement | None = None  # it is declared before this statement,
        self.in_place = False  # or else by it
        self.last = 0  # by Body.clock


@final
class Body:
    """Statements arrive in the order of the text, so a scope encloses the current one exactly while it is open."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.scope = Scope(None, Statement(DECLARE), self.statements)
        self.locals: list[Local] = []
        self.clock = 0

    def add(self, statement: Statement) -> None:
        self.scope.statements.append(statement)

    def open(self, owner: Statement) -> list[Statement]:
        self.scope = Scope(self.scope, owner, [])
        return self.scope.statements

    def close(self) -> None:
        parent = self.scope.parent
        assert parent is not None
        self.scope.closed = True
        self.scope.outermost_loop = None
        self.scope = parent

    def assigned(self, local: Local, statement: Statement) -> None:
        """The statement, in the current scope, gives the whole local a value."""
        if local.scope is None:
            self._introduce(local, statement)
            local.in_place = True
        else:
            local.mutable = True
            self.touch(local)

    def touch(self, local: Local) -> None:
        self.clock += 1
        local.last = self.clock
        scope = local.scope
        if scope is None:
            placeholder = Statement(DECLARE)
            self._introduce(local, placeholder)
            scope = self.scope
            if scope.outermost_loop is None or not local.is_variable:
                self.add(placeholder)
        elif not scope.closed:
            scope.touched = True
            return
        while scope.closed:
            scope = _hoist(local, scope)
        if local.is_variable and scope.outermost_loop is not None:
            scope = _hoist(local, scope.outermost_loop)
        local.mutable = True
        local.in_place = False
        local.scope = scope
        scope.touched = True

    def _introduce(self, local: Local, statement: Statement) -> None:
        local.scope = self.scope
        local.place = statement
        self.locals.append(local)

    def place_declarations(self) -> None:
        for local in self.locals:
            place = local.place
            local.place = local.scope = None  # leaves no cycles for the garbage collector
            if place is None:
                continue
            if local.in_place:
                place.declaring = local
            elif place.declares:
                place.declares.append(local)
            else:
                place.declares = [local]


def _hoist(local: Local, scope: Scope) -> Scope:
    assert scope.parent is not None
    local.place = scope.owner
    return scope.parent


def ends_in_jump(statements: list[Statement]) -> bool:
    return len(statements) > 0 and statements[-1].kind >= BREAK


def is_exit(statement: Statement) -> bool:
    """Whether it is just `if (...) break;`."""
    if statement.kind != IF or statement.other or statement.declares or len(statement.body) != 1:
        return False
    return statement.body[0].kind == BREAK and not statement.body[0].declares


def always_returns(statements: list[Statement]) -> bool:
    pending = [statements]
    while pending:
        arm = pending.pop()
        if not arm or (arm[-1].kind != RETURN and arm[-1].kind != IF):
            return False
        if arm[-1].kind == IF:
            pending += [arm[-1].body, arm[-1].other]
    return True
