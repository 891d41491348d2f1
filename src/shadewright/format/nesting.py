"""How far each line is indented, from the brackets and the unbraced statements that are open."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.format import spacing
from shadewright.front import tokens as T
from shadewright.source.token import Token

_OPENERS: Final = {T.RIGHT_PAREN: T.LEFT_PAREN, T.RIGHT_BRACKET: T.LEFT_BRACKET, T.RIGHT_BRACE: T.LEFT_BRACE}
_DEEPEST: Final = 400  # characters; keeps the output's size in step with the input's
_Header = tuple[str, str]  # a word such as `if`, and the indentation of its line


@final
class _Level:
    """What one open bracket holds."""

    def __init__(self, parent: _Level | None, kind: int, outer: str, inner: str, is_block: bool, is_list: bool) -> None:
        self.parent = parent  # shared between the branches of an #if, so it is copied before it changes
        self.kind = kind
        self.outer = outer
        self.inner = inner
        self.is_block = is_block  # of statements
        self.is_list = is_list
        self.statement = inner  # the indentation of the current one
        self.has_labels = False
        # Copies share these two lists, so they are replaced and never changed.
        self.headers: list[_Header] = []  # that govern the current statement
        self.finished: list[_Header] = []  # that governed the last one: an `else` may take one up again

    def copy(self) -> _Level:
        other = _Level(self.parent, self.kind, self.outer, self.inner, self.is_block, self.is_list)
        other.statement, other.has_labels = self.statement, self.has_labels
        other.headers, other.finished = self.headers, self.finished
        return other


@final
class Nesting:
    def __init__(self, unit: str, roles: dict[Token, int]) -> None:
        self.unit = unit
        self.roles = roles
        self.level = _Level(None, T.END, "", "", True, False)  # the innermost
        self.last: Token | None = None

    def copy(self) -> Nesting:
        other = Nesting(self.unit, self.roles)
        other.level, other.last = self.level.copy(), self.last
        return other

    @property
    def in_list(self) -> bool:
        return self.level.is_list

    def indent(self, token: Token | None, is_comment: bool = False) -> str:
        """Of a line that starts with this token, or with a comment that it follows."""
        level = self.level
        text = token.text if token is not None else ""
        if token is not None and _OPENERS.get(token.kind) == level.kind and not is_comment:
            return level.outer
        if not level.is_block:
            return level.inner
        if text == "{":
            return self._brace_indent(level)
        if self._continues(token):
            return level.statement + self.unit
        if (resumed := _resumed(level, text)) >= 0:
            return level.finished[resumed][1]
        if level.headers:
            return level.headers[-1][1] + self.unit
        return level.inner + self.unit * (level.has_labels and text not in ("case", "default"))

    def _brace_indent(self, level: _Level) -> str:
        if level.headers:
            return level.headers[-1][1]
        if self.last is None or self.last.text in (";", "{", "}"):
            return level.inner + self.unit * level.has_labels
        return level.statement

    def _continues(self, token: Token | None) -> bool:
        """Only an operator at the break shows it: macros and attributes end their lines with no semicolon."""
        if self.last is None or self.last.text in (";", "{", "}"):
            return False
        return self.last.text == "return" or self._joins(self.last) or (token is not None and self._joins(token))

    def _joins(self, token: Token) -> bool:
        is_operator = token.kind >= T.PLUS or token.kind in (T.DOT, T.COMMA, T.COLON, T.QUESTION)
        return is_operator and token not in self.roles

    def align(self, indent: str, width: int) -> None:
        """Something follows the bracket that has just opened, this far beyond the indentation."""
        if self.last is not None and _opens(self.last) and not self.level.is_block:
            self.level.inner = (indent + " " * min(width, _DEEPEST))[:_DEEPEST]

    def take(self, token: Token, indent: str, is_first: bool) -> None:
        """Moves past a token on a line with this indentation."""
        level, text = self.level, token.text
        indent = indent[:_DEEPEST]
        if level.is_block:
            if is_first and text != "{" and not self._continues(token):
                level.statement = indent
            if (resumed := _resumed(level, text)) >= 0:
                level.headers = level.finished[:resumed]
            level.finished = []
            if text in spacing.HEADERS or text in ("else", "do"):
                level.headers = [*level.headers[-_DEEPEST:], (text, indent)]
            level.has_labels |= text in ("case", "default")
            if text == ";":
                _finish(level)
        if _opens(token):
            is_list = self.roles.get(token) == spacing.LIST
            is_block = text == "{" and not is_list
            if is_block and level.is_block and not is_first:
                indent = level.headers[-1][1] if level.headers else level.statement
            inner = indent + self.unit
            self.level = _Level(level, token.kind, indent, inner, is_block, is_list)
        elif token.kind in _OPENERS:
            self._close(token)
        self.last = token

    def _close(self, token: Token) -> None:
        """A brace also closes the parentheses that were left open inside it."""
        level = self.level
        while token.kind == T.RIGHT_BRACE and level.kind != T.LEFT_BRACE and level.parent is not None:
            level = level.parent
        closes = level.kind == _OPENERS[token.kind]
        self.level = (level.parent if closes and level.parent is not None else level).copy()
        if closes and level.is_block:
            _finish(self.level)


def _opens(token: Token) -> bool:
    return token.kind in (T.LEFT_PAREN, T.LEFT_BRACKET, T.LEFT_BRACE)


def _finish(level: _Level) -> None:
    level.finished = level.headers
    level.headers = []


def _resumed(level: _Level, word: str) -> int:
    """Which finished header this `else` or `while` belongs to, or -1."""
    wanted = "if" if word == "else" else "do" if word == "while" else ""
    index = len(level.finished) - 1
    while index >= 0 and level.finished[index][0] != wanted:
        index -= 1
    return index
