"""Builds checked nodes, for what HLSL spells in one way and the shared tree in another."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front.check.expressions import refer
from shadewright.front.check.folding import fold_field, fold_index
from shadewright.front.hlsl.numerics import part_of, scalar_of, vector_of
from shadewright.front.recipes import Recipe, parse_recipe
from shadewright.front.symbols import IN, IN_PLACE, OUT, Function, Variable, parameter
from shadewright.front.syntax import (
    DIVERGENT,
    EFFECTS,
    GUARDED,
    RUNTIME,
    Assign,
    Call,
    Compound,
    Construct,
    Expr,
    Field,
    Index,
    Literal,
    Name,
    Property,
    Temporary,
)
from shadewright.front.types import MATRIX, SCALAR, STRUCT, UINT, VOID, Type, types_within
from shadewright.source.token import Token

_RECIPES: Final[dict[str, Recipe]] = {}


def name_of(token: Token, variable: Variable) -> Expr:
    return refer(Name(token), variable)


def unsigned(token: Token, number: int) -> Expr:
    return Literal(token, UINT, [number])


def zero_of(token: Token, type: Type) -> Expr:
    return Construct(token, type, EMPTY)


def has_zero(type: Type) -> bool:
    """Whether one constant can fill it."""
    return type.kind <= MATRIX or all(part.kind <= STRUCT and not part.has_handle for part in types_within(type))


def stand_in(token: Token, type: Type) -> Expr:
    """For a value that is never lowered, because reaching it is an error."""
    node = Steps().done(token) if type is VOID else zero_of(token, type)
    node.traits |= RUNTIME
    return node


def member_of(operand: Expr, index: int) -> Expr:
    holder = operand.type
    node = Field(operand.token, operand)
    node.member = index
    node.type = holder.members[index].type
    node.precision = holder.members[index].precision
    node.traits = operand.traits
    if operand.value is not None:
        node.value = fold_field(node, operand.value)
    return node


def swizzle_of(operand: Expr, components: list[int]) -> Expr:
    node = Field(operand.token, operand)
    node.swizzle = components
    node.type = vector_of(scalar_of(operand.type), len(components))
    node.traits = operand.traits
    if operand.value is not None:
        node.value = fold_field(node, operand.value)
    return node


def element_of(operand: Expr, index: Expr) -> Expr:
    """A constant index must lie inside."""
    node = Index(operand.token, operand, index)
    node.type = part_of(operand.type)
    node.traits = operand.traits | index.traits
    if operand.value is not None and index.value is not None:
        node.value = fold_index(node, operand.value, int(index.value[0]))
    else:
        node.traits |= RUNTIME | GUARDED
    return node


def element_at(operand: Expr, position: int) -> Expr:
    """Of a scalar, the scalar itself."""
    if operand.type.kind == SCALAR:
        return swizzle_of(operand, [0])
    return element_of(operand, unsigned(operand.token, position))


def assignment(target: Expr, source: Expr) -> Expr:
    """The caller sees to it that the target is kept in memory."""
    node = Assign(target.token, target, source)
    node.type = target.type
    node.traits = RUNTIME | EFFECTS
    return node


def instruction(token: Token, result: Type, recipe: str, arguments: dict[str, Expr]) -> Call:
    """A call of a built-in that is made on the spot. A name may start with `&` for memory, or `>` for an output."""
    parameters: list[Variable] = []
    traits = RUNTIME | GUARDED | (EFFECTS if result is VOID else 0)
    for name, argument in arguments.items():
        mode = IN_PLACE if name[0] == "&" else OUT if name[0] == ">" else IN
        parameters.append(parameter(name[1:] if mode else name, argument.type, mode))
        traits |= argument.traits & ~DIVERGENT | (EFFECTS if mode else 0)
    function = Function(token.text, None, result, parameters)
    function.generic_base = parameters[-1].type.base if parameters else result.base
    names = [each.name for each in parameters]
    key = " ".join([recipe, *names])
    function.recipe = _RECIPES.get(key) or _RECIPES.setdefault(key, parse_recipe(recipe, names))
    return call_of(token, function, list(arguments.values()), traits)


def call_of(token: Token, function: Function, arguments: list[Expr], traits: int = RUNTIME | EFFECTS) -> Call:
    call = Call(token, Name(token), arguments)
    call.function = function
    call.type = function.result
    call.traits = traits
    return call


@final
class Steps:
    """Expressions that run in order, for a value or a place that needs some of them more than once."""

    def __init__(self) -> None:
        self.steps: list[Expr] = []
        self.traits = 0

    def add(self, expr: Expr) -> None:
        self.steps.append(expr)
        self.traits |= expr.traits | RUNTIME

    def hold(self, expr: Expr) -> Expr:
        """Its value as of now."""
        if expr.value is not None or (isinstance(expr, Temporary) and not expr.in_place):
            return expr
        return self._held(expr, expr.type.has_handle)

    def hold_place(self, expr: Expr) -> Expr:
        """Its memory, with any indices as of now."""
        return expr if expr.value is not None or isinstance(expr, (Name, Temporary)) else self._held(expr, True)

    def retyped(self, expr: Expr, type: Type) -> Expr:
        """The same memory or value, as a twin of its type."""
        if expr.value is not None:
            return Literal(expr.token, type, expr.value)
        held = self._held(expr, True)
        held.type = type
        return held

    def _held(self, expr: Expr, in_place: bool) -> Expr:
        held = Temporary(expr, in_place)
        held.traits = RUNTIME | expr.traits & DIVERGENT
        self.steps.append(held)
        self.traits |= expr.traits | RUNTIME
        return held

    def then(self, result: Expr) -> Expr:
        if not self.steps or (result.value is not None and not self.traits & EFFECTS):
            return result
        node = Compound(self.steps, result)
        node.traits = self.traits | result.traits
        return node

    def done(self, token: Token) -> Expr:
        """For steps that give no value."""
        node = Compound(self.steps, unsigned(token, 0))
        node.type = VOID
        node.traits = self.traits | RUNTIME | EFFECTS
        return node

    def as_property(self, getter: Expr, incoming: Temporary, setter: Expr, holder: Expr | None) -> Expr:
        node = Property(self.steps, getter, incoming, setter, holder)
        node.traits = self.traits | getter.traits | RUNTIME
        return node


def incoming_value(token: Token, type: Type) -> Temporary:
    """What a property's setter is given."""
    placeholder = Expr(token)
    placeholder.type = type
    held = Temporary(placeholder, False)
    held.traits = RUNTIME
    return held
