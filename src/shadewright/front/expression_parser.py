"""Reading tokens, recovering from mistakes, and the expressions that both dialects share.

A mistake is reported once; the parser then stays quiet until the next statement, and always returns a tree.
"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import tokens as T
from shadewright.front.limits import MAX_NESTING, MAX_OPERANDS
from shadewright.front.syntax import (
    SEQUENCE,
    Assign,
    Binary,
    Braces,
    Call,
    Conditional,
    Expr,
    Field,
    Index,
    Missing,
    Name,
    Text,
    Unary,
)
from shadewright.source.diagnostics import Diagnostics, failure
from shadewright.source.token import Token

_ESCAPES: Final = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}


class ExpressionParser:
    def __init__(self, tokens: list[Token], diagnostics: Diagnostics) -> None:
        self.tokens = tokens
        self.diagnostics = diagnostics
        self.position = 0
        self.token = tokens[0]
        self.depth = 0
        self.deepest = 0  # that the current operand reaches
        self.recovering = False
        self.has_failed = False

    def number(self, token: Token) -> Expr:
        raise NotImplementedError

    def named(self, token: Token) -> Expr:
        """An expression that starts with the name just read."""
        return Name(token)

    def parenthesized(self) -> Expr:
        """What follows an opening parenthesis."""
        inner = self.expression()
        self.expect(T.RIGHT_PAREN, "')'")
        return inner

    def member(self, operand: Expr) -> Expr:
        """What follows a dot."""
        return Field(self.expect(T.NAME, "a member's name"), operand)

    def unusual_operand(self) -> Expr:
        self.expected("an expression")
        return Missing(self.token)

    def advance(self) -> Token:
        token = self.token
        if token.kind != T.END:
            self.position += 1
            self.token = self.tokens[self.position]
        return token

    def peek(self, ahead: int) -> Token:
        position = self.position + ahead
        return self.tokens[position if position < len(self.tokens) else -1]

    def accept(self, kind: int) -> bool:
        if self.token.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: int, what: str) -> Token:
        if self.token.kind == kind:
            return self.advance()
        self.expected(what)
        return self.token

    def expected(self, what: str) -> None:
        found = "the end of the file" if self.token.kind == T.END else f"'{self.token.text}'"
        if what == "';'" and self.position:
            self.complain(self.tokens[self.position - 1], f"expected ';' after this, found {found}")
        else:
            self.complain(self.token, f"expected {what}, found {found}")

    def complain(self, token: Token, message: str) -> None:
        if not self.recovering:
            self.diagnostics.error(token, message)
        self.recovering = self.has_failed = True

    def descend(self) -> None:
        self.depth += 1
        if self.depth > self.deepest:
            self.deepen()

    def deepen(self) -> None:
        self.deepest = max(self.deepest + 1, self.depth)
        if self.deepest > MAX_NESTING:
            raise failure(f"this is nested too deeply: the limit is {MAX_NESTING} levels", self.token)

    def expression(self) -> Expr:
        left = self.assignment()
        while self.token.kind == T.COMMA:
            left = sequence = Binary(self.advance(), T.COMMA, left, self.assignment())
            sequence.form = SEQUENCE
        return left

    def assignment(self) -> Expr:
        self.descend()
        left = self.binary(1)
        kind = self.token.kind
        if kind == T.QUESTION:
            token = self.advance()
            if_true = self.expression()
            self.expect(T.COLON, "':'")
            left = Conditional(token, left, if_true, self.assignment())
        elif T.ASSIGN <= kind <= T.CARET_ASSIGN:
            left = Assign(self.advance(), left, self.assignment())
        self.depth -= 1
        return left

    def binary(self, loosest: int) -> Expr:
        left = self.unary()
        precedence = T.PRECEDENCE[self.token.kind]
        while precedence >= loosest:
            token = self.advance()
            self.descend()
            left = Binary(token, token.kind, left, self.binary(precedence + 1))
            self.depth -= 1
            precedence = T.PRECEDENCE[self.token.kind]
        return left

    def unary(self) -> Expr:
        token = self.token
        kind = token.kind
        operand: Expr
        outer = self.deepest
        self.deepest = self.depth
        if kind == T.NAME:
            operand = self.postfix(self.named(self.advance()))
        elif kind == T.NUMBER:
            operand = self.postfix(self.number(self.advance()))
        elif kind == T.LEFT_PAREN:
            self.advance()
            operand = self.postfix(self.parenthesized())
        elif T.BANG <= kind <= T.MINUS:
            self.advance()
            self.descend()
            operand = self.unary()
            self.depth -= 1
            operand = Assign(token, operand, None) if kind in (T.PLUS_PLUS, T.MINUS_MINUS) else Unary(token, operand)
        elif kind == T.STRING:
            operand = self.text()
        else:
            operand = self.unusual_operand()
        if outer > self.deepest:
            self.deepest = outer
        return operand

    def postfix(self, operand: Expr) -> Expr:
        while True:
            kind = self.token.kind
            if kind == T.DOT:
                self.deepen()  # each step goes on top of all that the operand holds
                self.advance()
                operand = self.member(operand)
            elif kind == T.LEFT_PAREN:
                self.deepen()
                self.advance()
                operand = Call(operand.token, operand, self.arguments())
            elif kind == T.LEFT_BRACKET:
                self.deepen()
                operand = Index(self.token, operand, self.bracketed())
            elif kind == T.PLUS_PLUS or kind == T.MINUS_MINUS:
                self.deepen()
                operand = step = Assign(self.advance(), operand, None)
                step.postfix = True
            else:
                return operand

    def bracketed(self) -> Expr:
        opening = self.advance()
        inner = Missing(opening) if self.token.kind == T.RIGHT_BRACKET else self.expression()
        self.expect(T.RIGHT_BRACKET, "']'")
        return inner

    def arguments(self) -> list[Expr]:
        """What follows a call's opening parenthesis."""
        arguments: list[Expr] = []
        if self.token.kind != T.RIGHT_PAREN:
            if self.token.text == "void" and self.peek(1).kind == T.RIGHT_PAREN:
                self.advance()
            else:
                arguments.append(self.assignment())
                while self.accept(T.COMMA):
                    arguments.append(self.assignment())
        self.expect(T.RIGHT_PAREN, "',' or ')'")
        return arguments

    def initializer(self) -> Expr:
        if self.token.kind != T.LEFT_BRACE:
            return self.assignment()
        self.descend()
        braces = Braces(self.advance(), [])
        while self.token.kind != T.RIGHT_BRACE:
            braces.items.append(self.initializer())
            if not self.accept(T.COMMA):
                break
        self.expect(T.RIGHT_BRACE, "',' or '}'")
        self.depth -= 1
        return braces

    def text(self) -> Text:
        first = self.token
        parts: list[str] = []
        while self.token.kind == T.STRING:
            parts.append(unescaped(self.advance().text[1:-1]))
        text = "".join(parts)
        if len(text) > MAX_OPERANDS:
            self.complain(first, f"a string has at most {MAX_OPERANDS} characters")
        return Text(first, text)


def unescaped(text: str) -> str:
    parts: list[str] = []
    start = 0
    while (slash := text.find("\\", start)) >= 0:
        letter = text[slash + 1 : slash + 2]
        digits, radix, first, most = ("0123456789abcdefABCDEF", 16, 2, 16) if letter == "x" else ("01234567", 8, 1, 4)
        end = slash + first
        while end < min(len(text), slash + most) and text[end] in digits:
            end += 1
        escaped = (
            chr(int(text[slash + first : end], radix) & 0xFF) if end > slash + first else _ESCAPES.get(letter, letter)
        )
        parts += [text[start:slash], escaped]
        start = max(end, slash + 2)
    return "".join(parts) + text[start:]
