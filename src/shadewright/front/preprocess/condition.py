"""The integer expressions of #if and #line, in C's 64-bit arithmetic."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front import tokens as kinds
from shadewright.front.preprocess.macros import Macros
from shadewright.front.tokens import PRECEDENCE
from shadewright.source.diagnostics import CompileError, failure
from shadewright.source.token import Token

MAX_DEPTH: Final = 200
_MODULUS: Final = 1 << 64
_SIGN: Final = 1 << 63
_ESCAPES: Final = {"\\n": 10, "\\t": 9, "\\r": 13, "\\0": 0, "\\\\": 92, "\\'": 39}


@final
class Condition:
    """Reads expressions from tokens whose macros are expanded. A fault raises CompileError."""

    def __init__(self, tokens: list[Token], directive: Token, macros: Macros, es: bool) -> None:
        self.tokens = tokens
        self.directive = directive
        self.macros = macros
        self.es = es
        self.index = 0
        self.depth = 0
        self.unsigned = False  # the type of the value just read

    def next_kind(self) -> int:
        return self.tokens[self.index].kind if self.index < len(self.tokens) else kinds.END

    def expect_end(self) -> None:
        if self.index < len(self.tokens):
            raise self._expected("an operator or the end of the line")

    def _take(self, kind: int, description: str) -> Token:
        if self.next_kind() != kind:
            raise self._expected(description)
        self.index += 1
        return self.tokens[self.index - 1]

    def _expected(self, what: str) -> CompileError:
        if self.index < len(self.tokens):
            token = self.tokens[self.index]
            return failure(f"expected {what} in #{self.directive.text}, found '{token.text}'", token)
        last = self.tokens[-1] if self.tokens else self.directive
        return failure(f"expected {what} before the end of this #{self.directive.text}", last)

    def _deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise failure(f"this expression is nested more than {MAX_DEPTH} levels deep", self.directive)

    def expression(self, live: bool = True) -> int:
        """Where `live` is false, a short circuit has made the value unimportant."""
        value = self._binary(1, live)
        if self.next_kind() != kinds.QUESTION or self.es:
            return value
        self.index += 1
        self._deeper()
        chosen = self.expression(live and value != 0)
        unsigned = self.unsigned
        self._take(kinds.COLON, "':'")
        other = self.expression(live and value == 0)
        self.depth -= 1
        self.unsigned = self.unsigned or unsigned
        return self._wrap(chosen if value else other)

    def _binary(self, loosest: int, live: bool) -> int:
        left = self._unary(live)
        while PRECEDENCE[self.next_kind()] >= loosest:
            operator = self.tokens[self.index]
            kind = operator.kind
            self.index += 1
            unsigned = self.unsigned
            decided = (kind == kinds.AND_AND and not left) or (kind == kinds.BAR_BAR and left != 0)
            self._deeper()
            right = self._binary(PRECEDENCE[kind] + 1, live and not decided)
            self.depth -= 1
            if kind == kinds.SHIFT_LEFT or kind == kinds.SHIFT_RIGHT:
                self.unsigned = unsigned
                count = min(abs(right), 64)
                left = self._wrap(left << count if (kind == kinds.SHIFT_LEFT) == (right >= 0) else left >> count)
                continue
            self.unsigned = self.unsigned or unsigned
            if (kind == kinds.SLASH or kind == kinds.PERCENT) and not right:
                if live:
                    raise failure(f"division by zero in #{self.directive.text}", operator)
                right = 1
            if kind >= kinds.LESS:
                left = int(_compare(kind, self._wrap(left), self._wrap(right)))
                self.unsigned = False
            else:
                left = self._wrap(_calculate(kind, self._wrap(left), self._wrap(right)))
        return left

    def _wrap(self, value: int) -> int:
        if 0 <= value <= 0x7FFFFFFF:
            return value
        return value % _MODULUS if self.unsigned else (value + _SIGN) % _MODULUS - _SIGN

    def _unary(self, live: bool) -> int:
        kind = self.next_kind()
        self.unsigned = False
        if kind == kinds.NUMBER:
            return self._number(self._take(kind, ""))
        if kind == kinds.NAME:
            return self._name(self._take(kind, ""), live)
        if kind == kinds.CHARACTER and not self.macros.glsl:
            inside = self.tokens[self.index].text[1:-1]
            if len(inside) == 1 or inside in _ESCAPES:
                self.index += 1
                return _ESCAPES.get(inside, ord(inside[0]))
        if kind not in (kinds.LEFT_PAREN, kinds.PLUS, kinds.MINUS, kinds.TILDE, kinds.BANG):
            raise self._expected("an integer")
        self.index += 1
        self._deeper()
        value = self.expression(live) if kind == kinds.LEFT_PAREN else self._unary(live)
        self.depth -= 1
        if kind == kinds.LEFT_PAREN:
            self._take(kinds.RIGHT_PAREN, "')'")
        elif kind == kinds.BANG:
            self.unsigned = False
            return int(not value)
        return self._wrap(-value if kind == kinds.MINUS else ~value if kind == kinds.TILDE else value)

    def _name(self, token: Token, live: bool) -> int:
        if token.text == "defined":
            bracketed = self.next_kind() == kinds.LEFT_PAREN
            self.index += bracketed
            name = self._take(kinds.NAME, "a macro name after 'defined'")
            if bracketed:
                self._take(kinds.RIGHT_PAREN, "')'")
            return int(self.macros.find(name.text) is not None)
        if self.directive.text == "line":
            raise failure(f"#line needs a number, and '{token.text}' is not a macro", token)
        if self.es and live:
            raise failure(f"'{token.text}' is not defined, which ESSL does not allow here; use defined()", token)
        return int(token.text == "true" and not self.macros.glsl)

    def _number(self, token: Token) -> int:
        digits = token.text.lower().rstrip("ul")
        suffix = token.text[len(digits) :].lower()
        base = 16 if digits.startswith("0x") else 2 if digits.startswith("0b") else 8 if digits[0] == "0" else 10
        try:
            value = int(digits, base)
        except ValueError:
            value = -1
        if (
            value < 0
            or not digits.isalnum()
            or "o" in digits
            or suffix not in ("", "u", "l", "ul", "lu", "ll", "ull", "llu")
        ):
            raise failure(f"#{self.directive.text} takes integers only, and '{token.text}' is not one", token)
        if value >= _MODULUS:
            raise failure(f"'{token.text}' does not fit in 64 bits", token)
        self.unsigned = "u" in suffix or value >= _SIGN
        return value


def _compare(kind: int, a: int, b: int) -> bool:
    if kind == kinds.AND_AND:
        return a != 0 and b != 0
    if kind == kinds.BAR_BAR:
        return a != 0 or b != 0
    if kind == kinds.CARET_CARET:
        return (a != 0) != (b != 0)
    if a == b:
        return kind in (kinds.EQUAL_EQUAL, kinds.LESS_EQUAL, kinds.GREATER_EQUAL)
    if a < b:
        return kind in (kinds.BANG_EQUAL, kinds.LESS, kinds.LESS_EQUAL)
    return kind in (kinds.BANG_EQUAL, kinds.GREATER, kinds.GREATER_EQUAL)


def _calculate(kind: int, a: int, b: int) -> int:
    if kind == kinds.PLUS:
        return a + b
    if kind == kinds.MINUS:
        return a - b
    if kind == kinds.STAR:
        return a * b
    if kind == kinds.AMPERSAND:
        return a & b
    if kind == kinds.BAR:
        return a | b
    if kind == kinds.CARET:
        return a ^ b
    quotient = abs(a) // abs(b) if (a < 0) == (b < 0) else -(abs(a) // abs(b))
    return quotient if kind == kinds.SLASH else a - quotient * b
