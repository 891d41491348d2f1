"""The tree. The parser builds it; the checker fills in types, values and symbols, and adds conversions."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front.symbols import Function, Variable
from shadewright.front.types import ANY_PRECISION, ERROR, Type
from shadewright.source.token import Token
from shadewright.spirv.shape import Number

# Traits of an expression. It has those of its operands too.
RUNTIME: Final = 1  # not a constant expression
SPECIALIZED: Final = 2  # reads a specialisation constant
EFFECTS: Final = 4  # may write to something
GUARDED: Final = 8  # must not, or should not, run unless the source says so
DIVERGENT: Final = 16  # marked as non-uniform

# What a binary operator does with its operands.
COMPONENTWISE: Final = 0  # a scalar operand is repeated
LINEAR: Final = 1  # a product of matrices, or of a matrix and a vector
WHOLE: Final = 2  # == or != with one bool for the whole value
SHORT_CIRCUIT: Final = 3
SEQUENCE: Final = 4


class Expr:
    def __init__(self, token: Token) -> None:
        self.token = token
        self.type = ERROR
        self.value: list[Number] | None = None  # if it is constant: every component, flat
        self.traits = 0
        self.precision = ANY_PRECISION

    def fingerprint(self) -> str:
        """Equal for two specialisation expressions that always have the same value."""
        return str(self.value if self.value is not None else id(self))


@final
class Missing(Expr):
    """What stands for an expression that could not be parsed, or for the size in `[]`."""


@final
class Literal(Expr):
    def __init__(self, token: Token, type: Type, value: list[Number]) -> None:
        super().__init__(token)
        self.type = type
        self.value = value


@final
class Text(Expr):
    def __init__(self, token: Token, text: str) -> None:
        super().__init__(token)
        self.text = text


@final
class Name(Expr):
    def __init__(self, token: Token) -> None:
        super().__init__(token)
        self.variable: Variable | None = None

    def fingerprint(self) -> str:
        return str(self.value if self.value is not None else id(self.variable))


@final
class Unary(Expr):
    def __init__(self, token: Token, operand: Expr) -> None:
        super().__init__(token)
        self.operand = operand
        self.op = 0  # the SPIR-V opcode; 0 for a plus sign


@final
class Binary(Expr):
    def __init__(self, token: Token, operator: int, left: Expr, right: Expr) -> None:
        super().__init__(token)
        self.operator = operator  # a token kind
        self.left = left
        self.right = right
        self.form = COMPONENTWISE
        self.op = 0  # the SPIR-V opcode

    def fingerprint(self) -> str:
        parts: list[str] = []
        node: Expr = self
        while isinstance(node, Binary) and node.value is None:
            parts.append(f"{node.operator} {node.right.fingerprint()}")
            node = node.left
        return f"({node.fingerprint()} {' '.join(parts)})" if parts else str(self.value)


@final
class Assign(Expr):
    """`=`, a compound assignment, `++` or `--`."""

    def __init__(self, token: Token, target: Expr, source: Expr | None) -> None:
        super().__init__(token)
        self.target = target
        self.source = source  # None for ++ and --
        self.postfix = False
        self.is_place = False  # it stands for its target's memory, as in C++
        self.operation: Binary | None = None  # its left operand is the target, perhaps converted


@final
class Conditional(Expr):
    def __init__(self, token: Token, condition: Expr, if_true: Expr, if_false: Expr) -> None:
        super().__init__(token)
        self.condition = condition
        self.if_true = if_true
        self.if_false = if_false
        self.eager = False  # both sides are evaluated


@final
class Index(Expr):
    def __init__(self, token: Token, operand: Expr, index: Expr) -> None:
        super().__init__(token)
        self.operand = operand
        self.index = index


@final
class Field(Expr):
    """`operand.name`: a member or a swizzle."""

    def __init__(self, token: Token, operand: Expr) -> None:
        super().__init__(token)
        self.operand = operand
        self.member = -1
        self.swizzle: list[int] = EMPTY

    def fingerprint(self) -> str:
        return f"{self.operand.fingerprint()}.{self.member}{self.swizzle}"


@final
class Call(Expr):
    """A call of a function, a method or a type; the checker turns the last into a Construct."""

    def __init__(self, token: Token, callee: Expr, arguments: list[Expr]) -> None:
        super().__init__(token)
        self.callee = callee
        self.arguments = arguments
        self.function: Function | None = None


@final
class Braces(Expr):
    """An initializer list."""

    def __init__(self, token: Token, items: list[Expr]) -> None:
        super().__init__(token)
        self.items = items


@final
class TypeSpec(Expr):
    """A type as written. It is an expression because it can be called, or be a template's argument."""

    def __init__(self, token: Token) -> None:
        super().__init__(token)
        self.arguments: list[Expr] = EMPTY
        self.dimensions: list[Expr] = EMPTY
        self.members: list[Declaration] | None = None  # a struct defined here, named by `token` unless that is "struct"
        self.definition: Qualifier | None = None  # a type given by its SPIR-V instruction
        self.scope: TypeSpec | None = None  # what stands before `::`
        self.body: Stmt | None = None  # a struct or enumeration defined here, in a dialect's own node
        self.qualifiers: list[Qualifier] = EMPTY  # that stand inside the type, as in a cast or a template's argument
        self.default_orientation = ""  # of matrices, from a #pragma


@final
class Convert(Expr):
    """The same shape with another base type, or a scalar repeated."""

    def __init__(self, operand: Expr, type: Type) -> None:
        super().__init__(operand.token)
        self.operand = operand
        self.type = type

    def fingerprint(self) -> str:
        return f"{self.type.index}({self.operand.fingerprint()})"


@final
class Construct(Expr):
    """A struct or array from its parts, or a numeric value from the components of its arguments."""

    def __init__(self, token: Token, type: Type, arguments: list[Expr]) -> None:
        super().__init__(token)
        self.type = type
        self.arguments = arguments


@final
class Length(Expr):
    """The length of something whose size is not known while compiling."""

    def __init__(self, token: Token, operand: Expr) -> None:
        super().__init__(token)
        self.operand = operand


@final
class Temporary(Expr):
    """`operand`, evaluated once where this stands among a Compound's or Property's steps, and then used at will."""

    def __init__(self, operand: Expr, in_place: bool) -> None:
        super().__init__(operand.token)
        self.type = operand.type
        self.operand = operand
        self.in_place = in_place  # it stands for the operand's memory, not for its value


@final
class Compound(Expr):
    """Steps that run in order, and then a value or a place."""

    def __init__(self, steps: list[Expr], result: Expr) -> None:
        super().__init__(result.token)
        self.type = result.type
        self.steps = steps
        self.result = result


@final
class Property(Expr):
    """What can be read and assigned but is no memory, such as a texel or a bit-field."""

    def __init__(self, steps: list[Expr], getter: Expr, incoming: Temporary, setter: Expr, holder: Expr | None) -> None:
        super().__init__(getter.token)
        self.type = getter.type
        self.steps = steps
        self.getter = getter
        self.incoming = incoming  # the new value, in `setter`
        self.setter = setter
        self.holder = holder  # the memory that `setter` writes to, if any
        self.written = False


@final
class Qualifier:
    """A word before a declaration, an entry of `layout(...)`, or an attribute."""

    def __init__(self, token: Token) -> None:
        self.token = token
        self.value: Expr | None = None  # after "="
        self.arguments: list[Expr] = EMPTY
        self.entries: list[Qualifier] = EMPTY  # of layout(...); the named arguments of others
        self.is_attribute = False  # among keywords, it stood in brackets


class Stmt:
    def __init__(self, token: Token) -> None:
        self.token = token


@final
class Block(Stmt):
    def __init__(self, token: Token, statements: list[Stmt], end: Token) -> None:
        super().__init__(token)
        self.statements = statements
        self.end = end

    def discard(self) -> None:
        """Frees it while it is still in the processor's cache.

        Lowering what is left is an internal error, where an empty body would be a wrong shader.
        """
        self.statements = [Evaluate(self.token, Missing(self.token))]


@final
class Evaluate(Stmt):
    def __init__(self, token: Token, expr: Expr) -> None:
        super().__init__(token)
        self.expr = expr


class Control(Stmt):
    """A statement that can take attributes."""

    def __init__(self, token: Token) -> None:
        super().__init__(token)
        self.attributes: list[Qualifier] = EMPTY
        self.hints: list[int] = EMPTY  # a SelectionControl or LoopControl mask, then its parameters


@final
class If(Control):
    def __init__(self, token: Token, condition: Expr, then: Stmt) -> None:
        super().__init__(token)
        self.condition = condition
        self.then = then
        self.otherwise: Stmt | None = None


@final
class Loop(Control):
    def __init__(self, token: Token, body: Stmt) -> None:
        super().__init__(token)
        self.body = body
        self.start: Stmt | None = None
        self.tested: Declaration | None = None  # the variable that a condition declares
        self.condition: Expr | None = None
        self.step: Expr | None = None
        self.tests_first = True


@final
class Switch(Control):
    def __init__(self, token: Token, selector: Expr, body: Block) -> None:
        super().__init__(token)
        self.selector = selector
        self.body = body


@final
class Case(Stmt):
    def __init__(self, token: Token, label: Expr | None) -> None:
        super().__init__(token)
        self.label = label  # None for default


@final
class Return(Stmt):
    def __init__(self, token: Token, expr: Expr | None) -> None:
        super().__init__(token)
        self.expr = expr


@final
class Jump(Stmt):
    """`break`, `continue`, or a word such as `discard` that is one instruction."""

    def __init__(self, token: Token) -> None:
        super().__init__(token)
        self.op = 0


@final
class Declarator:
    def __init__(self, token: Token) -> None:
        self.token = token
        self.dimensions: list[Expr] = EMPTY
        self.initializer: Expr | None = None
        self.annotations: list[Qualifier] = EMPTY  # what follows the name
        self.path: TypeSpec | None = None  # the name, if it has a scope or template arguments
        self.variable: Variable | None = None


@final
class Declaration(Stmt):
    """Variables, members or one parameter. With no type it only qualifies, as in `invariant x;`."""

    def __init__(
        self, token: Token, qualifiers: list[Qualifier], spec: TypeSpec | None, declarators: list[Declarator]
    ) -> None:
        super().__init__(token)
        self.qualifiers = qualifiers
        self.spec = spec
        self.declarators = declarators
        self.effects: list[Expr] = EMPTY  # that run where it stands, such as a static local's initializer


@final
class BlockDeclaration(Stmt):
    """An interface block, named by `token`."""

    def __init__(
        self, token: Token, qualifiers: list[Qualifier], members: list[Declaration], instance: Declarator | None
    ) -> None:
        super().__init__(token)
        self.qualifiers = qualifiers
        self.members = members
        self.instance = instance


@final
class FunctionDeclaration(Stmt):
    def __init__(
        self, token: Token, qualifiers: list[Qualifier], result: TypeSpec, parameters: list[Declaration]
    ) -> None:
        super().__init__(token)
        self.qualifiers = qualifiers
        self.result = result
        self.parameters = parameters
        self.attributes: list[Qualifier] = EMPTY
        self.path: TypeSpec | None = None  # as a Declarator's
        self.body: Block | None = None
        self.function: Function | None = None
