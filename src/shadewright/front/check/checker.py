"""The checker's state, its scopes, and every question that it leaves to the dialect."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final
from shadewright.front.limits import MAX_FIELDS, MAX_FOLDED, MAX_MEMBERS, MAX_NESTING
from shadewright.front.symbols import Function, Program, Symbol, TypeName
from shadewright.front.syntax import (
    Assign,
    Binary,
    Braces,
    Call,
    Conditional,
    Control,
    Expr,
    Field,
    Index,
    Jump,
    Missing,
    Name,
    Stmt,
    TypeSpec,
    Unary,
)
from shadewright.front.types import ARRAY, Type
from shadewright.source.diagnostics import MAX_SHOWN, Diagnostic, Diagnostics, failure
from shadewright.source.token import Token

if TYPE_CHECKING:
    from collections.abc import Callable

GLOBAL_LEVEL: Final = 1
IMPOSSIBLE: Final = -1  # the cost of a conversion that does not exist


class Checker:
    """An expression that is wrong has the type ERROR, and nothing more is said about what uses it."""

    def __init__(self, program: Program, diagnostics: Diagnostics) -> None:
        self.program = program
        self.diagnostics = diagnostics
        self.symbols: dict[str, Symbol] = {}  # the innermost meaning of each name
        self.declared: list[Symbol] = []  # of the open scopes, in order
        self.level = GLOBAL_LEVEL
        self.function: Function | None = None
        self.loops = 0  # around the current statement
        self.switches = 0
        self.returns_value = False
        self.loop_body_shares_scope = True  # with the variables that the loop declares
        self.loop_variables_outlive = False  # they stay in scope after the loop
        self.allows_missing_return = False
        self.returns_void_calls = False  # `return f();` in a void function
        self.assignments_are_places = False
        self.dead_branches = 0  # around the current statement, whose constant conditions fail
        self.checked: list[Expr] | None = None  # for an editor: every expression as written, even if it is replaced
        self.folded = 0  # numbers in the constant arrays and structs so far
        self.swizzle_sets = ["xyzw", "rgba"]

    def error(self, token: Token | None, message: str) -> Diagnostic:
        return self.diagnostics.error(token, message)

    def wrong(self, token: Token, message: str) -> Expr:
        self.error(token, message)
        return Missing(token)

    def suggestion(self, name: str, candidates: Callable[[], list[str]]) -> str:
        """The end of a message about an unknown name. Searching is slow, so it stops with the errors that are shown."""
        from shadewright.source.suggest import nearest

        meant = nearest(name, candidates()) if self.diagnostics.errors < MAX_SHOWN else None
        return f"; did you mean '{meant}'?" if meant else ""

    def count_folded(self, token: Token, type: Type) -> None:
        """Call it before making a constant: a few lines can double one until it fills the memory."""
        if type.kind >= ARRAY:
            self.folded += type.components
            if self.folded > MAX_FOLDED:
                raise failure(f"a shader's constant arrays and structs hold at most {MAX_FOLDED} numbers in all", token)

    def check_struct_size(self, token: Token | None, struct: Type) -> bool:
        if len(struct.members) > MAX_MEMBERS:
            self.error(token, f"a struct or block has at most {MAX_MEMBERS} members")
        elif struct.fields > MAX_FIELDS:
            self.error(token, f"a struct or block has at most {MAX_FIELDS} members, counting those of its structs")
        elif struct.depth > MAX_NESTING:
            self.error(token, f"types nest at most {MAX_NESTING} levels deep")
        elif struct.components >> 31:
            self.error(token, f"a struct or block holds fewer than {1 << 31} numbers")
        else:
            return True
        return False

    def open_scope(self) -> None:
        self.level += 1

    def close_scope(self) -> None:
        declared = self.declared
        while declared and declared[-1].level == self.level:
            symbol = declared.pop()
            if symbol.hidden is None:
                del self.symbols[symbol.name]
            else:
                self.symbols[symbol.name] = symbol.hidden
        self.level -= 1

    def declare(self, symbol: Symbol) -> None:
        previous = self.symbols.get(symbol.name)
        if previous is not None and previous.level == self.level and not previous.outlived and not symbol.outlived:
            self.report_redeclared(symbol, previous)
        symbol.level = self.level
        symbol.hidden = previous
        self.symbols[symbol.name] = symbol
        self.declared.append(symbol)

    def report_redeclared(self, symbol: Symbol, previous: Symbol) -> None:
        problem = self.error(symbol.token, f"'{symbol.name}' is already declared in this scope")
        if previous.token is not None:
            problem.note("it was declared here", previous.token)

    def type_named(self, token: Token) -> Type | None:
        symbol = self.symbols.get(token.text)
        if symbol is not None:
            return symbol.type if isinstance(symbol, TypeName) else None
        type = self.builtin_type(token)
        if type is not None:
            self.symbols[token.text] = TypeName(token.text, None, type)
        return type

    # What the dialect decides. Operands come already checked, and none has the type ERROR.

    def spell(self, type: Type) -> str:
        raise NotImplementedError

    def special_call(self, call: Call) -> Expr | None:
        """Each `special` hook may take a node over; None leaves it to the shared rules. A call is not checked yet."""
        return None

    def special_field(self, node: Field) -> Expr | None:
        return None

    def special_index(self, node: Index) -> Expr | None:
        return None

    def special_conversion(self, expr: Expr, type: Type) -> Expr | None:
        """An implicit one that `conversion_cost` has allowed."""
        return None

    def special_binary(self, node: Binary) -> Expr:
        """One that `type_binary` has left without a type."""
        return node

    def builtin_type(self, token: Token) -> Type | None:
        raise NotImplementedError

    def builtin_name(self, name: Name) -> Expr | None:
        """What a name that is in no scope stands for, checked."""
        raise NotImplementedError

    def builtin_names(self) -> list[str]:
        """For suggesting what a misspelt name meant."""
        raise NotImplementedError

    def explain_unknown(self, token: Token, arguments: list[Expr] | None) -> str:
        """Why a name that the language knows cannot be used, or called like this, here; or nothing."""
        return ""

    def exact_builtin(self, token: Token, arguments: list[Expr]) -> Function | None:
        raise NotImplementedError

    def builtin_overloads(self, token: Token, arguments: list[Expr]) -> list[Function]:
        """The built-in functions of this name that conversions might reach."""
        raise NotImplementedError

    def builtin_signatures(self, token: Token, arguments: list[Expr]) -> list[str]:
        raise NotImplementedError

    def finish_call(self, call: Call, function: Function) -> None:
        """Checks what the signature does not say."""

    def method_call(self, call: Call, method: Field, receiver: Expr) -> Expr:
        """The call's arguments are not checked yet."""
        raise NotImplementedError

    def resolve_type(self, spec: TypeSpec) -> Type:
        raise NotImplementedError

    def conversion_cost(self, source: Type, target: Type) -> int:
        """Of an implicit conversion between different types: positive, or IMPOSSIBLE."""
        raise NotImplementedError

    def folds_to(self, base: int) -> bool:
        """Whether a constant of this base type may appear in the output."""
        return True

    def construct(self, token: Token, type: Type, arguments: list[Expr]) -> Expr:
        raise NotImplementedError

    def initialize(self, type: Type, braces: Braces) -> Expr:
        """The items are not checked yet."""
        raise NotImplementedError

    def condition(self, expr: Expr) -> Expr:
        """The expression as one bool."""
        raise NotImplementedError

    def type_unary(self, node: Unary) -> None:
        raise NotImplementedError

    def type_binary(self, node: Binary) -> None:
        """Converts the operands and sets the type, form and opcode, or reports an error."""
        raise NotImplementedError

    def type_conditional(self, node: Conditional) -> None:
        raise NotImplementedError

    def check_assignment(self, node: Assign) -> None:
        """Refuses what the dialect cannot assign."""

    def check_swizzle(self, node: Field) -> None:
        """Refuses what the dialect cannot swizzle."""

    def index_reference(self, token: Token, reference: Expr, index: Expr) -> Expr:
        raise NotImplementedError

    def check_dynamic_index(self, token: Token, array: Expr) -> None:
        """Refuses what only a constant may index."""

    def check_other(self, expr: Expr) -> Expr:
        """An expression of a class that the shared checker does not know."""
        return self.wrong(expr.token, "expected a value here")

    def check_declaration(self, declaration: Stmt) -> None:
        raise NotImplementedError

    def check_control(self, statement: Control) -> None:
        """Turns attributes into hints."""
        raise NotImplementedError

    def check_jump(self, jump: Jump) -> None:
        """Sets the opcode of a jump other than break and continue."""
        raise NotImplementedError
