"""What the tokens before a place say about it. This needs no parse, so it holds in half-typed code."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter

from shadewright.format.scan import Scan, end_of
from shadewright.format.spacing import HEADERS
from shadewright.front import tokens as T
from shadewright.source.token import LINE_START, Token

_FARTHEST = 1000  # tokens to look back over
_NOT_BEFORE_SEMANTICS = {
    "?",
    "case",
    "default",
    "struct",
    "class",
    "enum",
    "interface",
    "public",
    "private",
    "protected",
}


class Surroundings:
    """Tokens are named by their numbers. One that does not exist yet has the number that it would get."""

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.tokens = scan.tokens

    def text(self, number: int) -> str:
        return self.tokens[number].text if 0 <= number < len(self.tokens) else ""

    def is_name(self, number: int) -> bool:
        return 0 <= number < len(self.tokens) and self.tokens[number].kind == T.NAME

    def number_from(self, offset: int) -> int:
        """Of the first token that starts at the offset or later."""
        return bisect_left(self.tokens, offset, key=attrgetter("offset"))

    def touching(self, offset: int) -> int | None:
        """The token under a cursor; a name that ends there comes before punctuation that starts there."""
        number = self.number_from(offset + 1) - 1
        if not self.is_name(number) and self.is_name(number - 1) and end_of(self.tokens[number - 1]) == offset:
            return number - 1
        return number if number >= 0 and offset <= end_of(self.tokens[number]) else None

    def in_comment(self, offset: int) -> bool:
        number = self.number_from(offset)
        start = end_of(self.tokens[number - 1]) if number else 0
        comments = self.scan.comments_between(min(start, offset), offset)
        return (
            bool(comments)
            and end_of(comments[-1]) == offset
            and not (comments[-1].text.startswith("/*") and comments[-1].text[2:].endswith("*/"))
        )

    def directive(self, offset: int) -> list[Token]:
        """The tokens of the directive whose line holds the offset, if there is one."""
        directives = self.scan.directives
        at = bisect_right(directives, offset, key=lambda directive: directive[0][0].offset) - 1
        return directives[at][0] if at >= 0 and offset <= directives[at][1] else []

    def before(self, number: int) -> Iterator[int]:
        """Backwards through the statement, over closed brackets, and out of open ones."""
        depth = 0
        for at in range(number - 1, max(number - _FARTHEST, -1), -1):
            text = self.tokens[at].text
            if text in (";", "{", "}", "#"):
                return
            if not depth:
                yield at
            depth = max(depth + (text in (")", "]")) - (text in ("(", "[")), 0)

    def open_brackets(self, number: int) -> Iterator[tuple[int, int]]:
        """Each that is open before the token, innermost first, with how many commas have followed it."""
        commas = 0
        for at in self.before(number):
            commas += self.text(at) == ","
            if self.text(at) in ("(", "["):
                yield at, commas
                commas = 0

    def opener(self, number: int) -> int:
        """The innermost bracket that is open before the token, or -1."""
        return next(self.open_brackets(number), (-1, 0))[0]

    def callee(self, bracket: int) -> int | None:
        """The name that this parenthesis calls, past any template arguments."""
        return self._name_before(bracket) if self.text(bracket) == "(" else None

    def _name_before(self, number: int) -> int | None:
        name, depth = number - 1, 0
        for at in self.before(number) if self.text(name) in (">", ">>") else []:
            depth += {">": 1, ">>": 2, "<": -1}.get(self.text(at), 0)
            if depth <= 0:
                name = at - 1
                break
        return name if self.is_name(name) else None

    def qualifiers(self, number: int) -> list[int]:
        """The names in the `a::b<T>::` before the token."""
        names: list[int] = []
        while self.text(number - 1) == "::" and (name := self._name_before(number - 1)) is not None:
            names.insert(0, name)
            number = name
        return names

    def path_start(self, number: int) -> int:
        """Where `a::b::c` starts, if the token is its last name."""
        while self.text(number - 1) == "::" and self.is_name(number - 2):
            number -= 2
        return number

    def path_text(self, number: int) -> str:
        """The whole path that the token is a part of."""
        first = self.path_start(number)
        while self.text(number + 1) == "::" and self.is_name(number + 2):
            number += 2
        return "".join(token.text for token in self.tokens[first : number + 1])

    def names_attribute(self, number: int) -> bool:
        number = self.path_start(number)
        if self.text(number - 1) not in ("[", ","):
            return False
        bracket = self.opener(number)
        while self.text(bracket) == "[":
            before = bracket - 1
            if before < 0 or self.text(before) in ("[", "else", "do") or self.directive(self.tokens[before].offset):
                return self.text(before) == "[" or not self.directive(self.tokens[bracket].offset)
            if self.text(before) != "]":
                if self.text(before) == ")" and self.text(self.opener(before) - 1) in HEADERS:
                    return True
                return self.text(before) in (";", "{", "}", ":", ",", "(") or bool(
                    self.tokens[bracket].flags & LINE_START
                )
            bracket = self.opener(before)
        return False

    def attribute_argument(self, number: int) -> tuple[str, int] | None:
        """The attribute that the token is in an argument of, and which argument."""
        for bracket, commas in self.open_brackets(number):
            if self.text(bracket) == "(" and self.is_name(bracket - 1) and self.names_attribute(bracket - 1):
                return self.path_text(bracket - 1), commas
        return None

    def names_semantic(self, number: int) -> bool:
        if self.text(number - 1) != ":":
            return False
        for at in self.before(number - 1):
            if self.text(at) in _NOT_BEFORE_SEMANTICS:
                return False
            if self.text(at) in ("(", ","):
                break
        return True

    def names_register(self, number: int) -> bool:
        return self.text(self.opener(number) - 1) in ("register", "packoffset")

    def names_layout(self, number: int) -> bool:
        return self.text(number - 1) in ("(", ",") and self.text(self.opener(number) - 1) == "layout"
