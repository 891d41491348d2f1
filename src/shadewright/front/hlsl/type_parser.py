"""HLSL's expressions and types. Casts and template arguments can only be read by knowing which names are types."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front import tokens as T
from shadewright.front.expression_parser import unescaped
from shadewright.front.hlsl import literals
from shadewright.front.hlsl.numerics import FLOAT_LITERAL, INT_LITERAL, numeric_named
from shadewright.front.hlsl.syntax import Cast, SizeOf, TemplateMethod
from shadewright.front.hlsl.tables import words
from shadewright.front.parser import Parser
from shadewright.front.syntax import Binary, Expr, Field, Literal, Missing, Name, Qualifier, TypeSpec
from shadewright.front.types import BOOL
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import Token

_QUALIFIERS: Final[dict[str, str]] = words.QUALIFIERS
_TYPES: Final[set[str]] = words.TYPES
_TYPE_PREFIXES: Final = {"const", "unorm", "snorm", "row_major", "column_major", "typename", "unsigned", "struct"}
_MOST_SWIZZLES: Final = 16
_LONGEST_ARGUMENTS: Final = 2000  # in tokens; looking further ahead at every name would be quadratic


@final
class Vocabulary:
    """What the file has declared so far, whatever the scope."""

    def __init__(self, has_16bit_types: bool) -> None:
        self.has_16bit_types = has_16bit_types
        self.types: set[str] = set()
        self.templates: set[str] = words.TEMPLATES | words.FUNCTION_TEMPLATES
        self.orientations: list[tuple[int, str]] = []  # each `#pragma pack_matrix`, with its position

    def orientation_at(self, position: int) -> str:
        from bisect import bisect_left

        earlier = bisect_left(self.orientations, (position, ""))
        return self.orientations[earlier - 1][1] if earlier else ""


def respelled(token: Token, text: str) -> Token:
    return Token(T.NAME, text, token.file, token.offset, token.flags, token.macro)


def extended(qualifiers: list[Qualifier], more: list[Qualifier]) -> list[Qualifier]:
    """Most such lists stay empty, and share one."""
    if qualifiers is EMPTY:
        return more
    qualifiers += more
    return qualifiers


class TypeParser(Parser):
    def __init__(self, tokens: list[Token], diagnostics: Diagnostics, vocabulary: Vocabulary) -> None:
        super().__init__(tokens, diagnostics)
        self.vocabulary = vocabulary
        self.shadowed: set[str] = set()  # names of types that this function has given to variables

    def defined_type(self) -> TypeSpec:
        raise NotImplementedError

    def is_type(self, name: str) -> bool:
        if name in self.vocabulary.types or name in _TYPES:
            return name not in self.shadowed
        return numeric_named(name, False) is not None

    def is_template(self, name: str) -> bool:
        return name in self.vocabulary.templates and name not in self.shadowed

    def number(self, token: Token) -> Expr:
        if self.token.kind == T.HASH and self.peek(1).text == "INF":
            self.advance()
            self.advance()
            return Literal(token, FLOAT_LITERAL, [float("inf")])
        literal = literals.number(token, self.vocabulary.has_16bit_types)
        if literal is not None:
            return literal
        # The lexer takes `1.0.xx` and `1.xx` for one number each.
        digits = token.text.rstrip("xyzwrgba.")
        digits += "." if token.text.startswith("..", len(digits)) else ""
        swizzles = token.text[len(digits) :].split(".")
        literal = literals.number(respelled(token, digits), self.vocabulary.has_16bit_types) if digits else None
        if literal is not None and not swizzles[0] and all(swizzles[1:]) and len(swizzles) < _MOST_SWIZZLES:
            operand: Expr = literal
            for swizzle in swizzles[1:]:
                operand = Field(respelled(token, swizzle), operand)
            return operand
        self.diagnostics.error(token, f"'{token.text}' is not a number")
        return Missing(token)

    def unusual_operand(self) -> Expr:
        token = self.token
        if token.kind == T.COLON_COLON:
            return self.postfix(self.path())
        if token.kind == T.CHARACTER and len(token.text) > 2:
            self.advance()
            return Literal(token, INT_LITERAL, [ord(unescaped(token.text[1:-1])[0])])
        return super().unusual_operand()

    def named(self, token: Token) -> Expr:
        kind = self.token.kind
        text = token.text
        if kind == T.COLON_COLON or (kind == T.LESS and self.is_template(text)):
            return self.rest_of_path(TypeSpec(token))
        if text == "true" or text == "false":
            return Literal(token, BOOL, [1 if text == "true" else 0])
        if text == "sizeof":
            self.descend()
            size = SizeOf(token, self.type_or_value(False) if self.accept(T.LEFT_PAREN) else Missing(token))
            self.depth -= 1
            self.expect(T.RIGHT_PAREN, "')'")
            return size
        return Name(token)

    def member(self, operand: Expr) -> Expr:
        if self.token.text == "template":
            self.advance()
            self.vocabulary.templates.add(self.token.text)
        token = self.operator_name() if self.token.text == "operator" else self.expect(T.NAME, "a member's name")
        while self.token.kind == T.COLON_COLON:  # a member of a base
            self.advance()
            self.deepen()
            token = respelled(self.token, f"{token.text}::{self.expect(T.NAME, 'a name').text}")
        if self.token.kind == T.LESS and (token.text in ("Load", "Store") or self.is_template(token.text)):
            if self.peek(self.after_arguments(0)).kind == T.LEFT_PAREN:
                return TemplateMethod(token, operand, self.template_arguments())
        return Field(token, operand)

    def operator_name(self) -> Token:
        keyword = self.advance()
        symbol = self.advance()
        closing = self.advance().text if symbol.kind == T.LEFT_PAREN or symbol.kind == T.LEFT_BRACKET else ""
        return respelled(keyword, f"operator{symbol.text}{closing}")

    def parenthesized(self) -> Expr:
        token = self.token
        if (token.kind != T.NAME and token.kind != T.COLON_COLON) or not self.at_cast():
            return super().parenthesized()
        self.descend()
        spec = self.type_spec()
        spec.dimensions = self.dimensions()
        self.expect(T.RIGHT_PAREN, "')'")
        cast = Cast(token, spec, self.initializer() if self.token.kind == T.LEFT_BRACE else self.unary())
        self.depth -= 1
        return cast

    def at_cast(self) -> bool:
        following = self.peek(1).kind
        if following == T.NAME:
            return self.token.text in _TYPE_PREFIXES or self.token.text in _QUALIFIERS
        end = self.after_path(0)
        name = end - 1 if self.peek(end - 1).kind == T.NAME else self.before_arguments(end)
        while self.peek(end).kind == T.LEFT_BRACKET and self.is_type(self.peek(name).text):
            while self.peek(end).kind not in (T.RIGHT_BRACKET, T.SEMICOLON, T.END):
                end += 1
            end += 1
        if self.peek(end).kind != T.RIGHT_PAREN:
            return False
        return T.NAME <= self.peek(end + 1).kind <= T.NUMBER or self.is_type(self.peek(name).text)

    def before_arguments(self, end: int) -> int:
        """Where the last name stands of a path that ends in template arguments."""
        name = ahead = 0
        while ahead < end:
            if self.peek(ahead).kind == T.LESS:
                name, ahead = ahead - 1, max(self.after_arguments(ahead), ahead + 1)
            else:
                ahead += 1
        return name

    def after_path(self, ahead: int) -> int:
        """Looks past `a::b<c>::d`."""
        ahead += self.peek(ahead).kind == T.COLON_COLON
        while self.peek(ahead).kind == T.NAME:
            ahead += 1
            if self.peek(ahead).kind == T.LESS and self.is_template(self.peek(ahead - 1).text):
                ahead = self.after_arguments(ahead)
            if self.peek(ahead).kind != T.COLON_COLON:
                break
            ahead += 1
        return ahead

    def after_arguments(self, opening: int) -> int:
        """Looks past `<...>`. Stays where it is if that never closes."""
        angles = parentheses = 0
        for ahead in range(opening, opening + _LONGEST_ARGUMENTS):
            kind = self.peek(ahead).kind
            parentheses += (kind == T.LEFT_PAREN) - (kind == T.RIGHT_PAREN)
            if kind == T.END or kind == T.SEMICOLON or kind == T.LEFT_BRACE or parentheses < 0:
                break
            if parentheses == 0:
                angles += (kind == T.LESS) - (kind == T.GREATER) - 2 * (kind == T.SHIFT_RIGHT)
                if angles <= 0:
                    return ahead + 1
        return opening

    def path(self) -> TypeSpec:
        """A path from the outermost scope starts with a scope whose token is the `::`."""
        if self.token.kind == T.COLON_COLON:
            return self.rest_of_path(TypeSpec(self.token))
        return self.rest_of_path(TypeSpec(self.expect(T.NAME, "a type")))

    def rest_of_path(self, spec: TypeSpec) -> TypeSpec:
        depth = self.depth
        while True:
            if self.token.kind == T.LESS and self.is_template(spec.token.text):
                spec.arguments = self.template_arguments()
            if not self.accept(T.COLON_COLON):
                self.depth = depth
                return spec
            self.descend()
            if self.token.text == "template":
                self.advance()
            inner = TypeSpec(self.operator_name() if self.token.text == "operator" else self.expect(T.NAME, "a name"))
            inner.scope = spec
            spec = inner

    def template_arguments(self) -> list[Expr]:
        self.advance()
        self.descend()
        arguments: list[Expr] = []
        if self.token.kind != T.GREATER and self.token.kind != T.SHIFT_RIGHT:
            arguments.append(self.type_or_value(True))
            while self.accept(T.COMMA):
                arguments.append(self.type_or_value(True))
        self.depth -= 1
        self.close_angle()
        return arguments

    def close_angle(self) -> None:
        token = self.token
        if token.kind == T.SHIFT_RIGHT or token.kind == T.GREATER_EQUAL:
            rest = T.GREATER if token.kind == T.SHIFT_RIGHT else T.ASSIGN
            self.token = Token(rest, token.text[1], token.file, token.offset + 1, 0, token.macro)
        else:
            self.expect(T.GREATER, "',' or '>'")

    def type_or_value(self, in_angles: bool) -> Expr:
        """Most types are read as the expressions that they look like."""
        if self.token.text in _TYPE_PREFIXES or self.token.text == "volatile":
            spec = self.type_spec()
            spec.dimensions = self.dimensions()
            return spec
        return self.angled_operand(1) if in_angles else self.expression()

    def angled_operand(self, loosest: int) -> Expr:
        """An expression that ends at `>`."""
        left = self.unary()
        while T.PRECEDENCE[self.token.kind] >= loosest and self.token.kind not in (T.GREATER, T.SHIFT_RIGHT):
            token = self.advance()
            left = Binary(token, token.kind, left, self.angled_operand(T.PRECEDENCE[token.kind] + 1))
        return left

    def at_qualifier(self) -> bool:
        """Many of these words can also be names."""
        if self.token.text not in _QUALIFIERS:
            return False
        following = self.peek(1).kind
        return following == T.NAME or following == T.COLON_COLON or self.at_double_bracket(1)

    def at_double_bracket(self, ahead: int) -> bool:
        return self.peek(ahead).kind == T.LEFT_BRACKET and self.peek(ahead + 1).kind == T.LEFT_BRACKET

    def type_spec(self) -> TypeSpec:
        qualifiers: list[Qualifier] = EMPTY
        while self.at_qualifier() or self.token.text == "typename":
            qualifiers = extended(qualifiers, [Qualifier(self.advance())])
        text = self.token.text
        if text in ("struct", "class", "interface", "enum"):
            spec = self.defined_type()
        elif text == "unsigned":
            spec = self.unsigned_type()
        else:
            spec = self.path()
        while self.token.text in ("const", "row_major", "column_major", "static"):
            qualifiers = extended(qualifiers, [Qualifier(self.advance())])
        spec.qualifiers = qualifiers
        if self.vocabulary.orientations:
            spec.default_orientation = self.vocabulary.orientation_at(self.position)
        return spec

    def unsigned_type(self) -> TypeSpec:
        token = self.advance()
        name = self.token.text
        if not name.startswith(("int", "uint", "min16int")) or numeric_named(name, False) is None:
            return TypeSpec(respelled(token, "uint"))
        return TypeSpec(respelled(self.advance(), name if name[0] == "u" else name.replace("int", "uint")))
