"""What stands between two tokens on one line."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.format.scan import Scan, directive_name, end_of
from shadewright.front import tokens as T
from shadewright.front.lexer import lex
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import Token

HEADERS: Final = {"if", "for", "while", "switch"}
_BEFORE_OPERANDS: Final = {"return", "case", "else", "do"}
_SIGNS: Final = {T.PLUS, T.MINUS, T.PLUS_PLUS, T.MINUS_MINUS, T.BANG, T.TILDE}
_VALUES: Final = {T.NAME, T.NUMBER, T.STRING, T.CHARACTER}
_TIGHT_BEFORE: Final = {T.COMMA, T.SEMICOLON, T.RIGHT_PAREN, T.RIGHT_BRACKET, T.DOT}
_TIGHT_AFTER: Final = {T.LEFT_PAREN, T.LEFT_BRACKET, T.DOT, T.COLON_COLON}
_UNKNOWN: Final = {T.STRAY, T.HASH, T.HASH_HASH, T.ELLIPSIS}
_NOT_IN_TEMPLATES: Final = {T.SEMICOLON, T.LEFT_BRACE, T.RIGHT_BRACE, T.AND_AND, T.BAR_BAR, T.QUESTION}
_LONGEST_TEMPLATE: Final = 200  # tokens
_SCALARS: Final = ("bool", "half", "float", "double", "int", "uint")

# The parts that a token can play, where its kind does not tell.
PREFIX: Final = 0
POSTFIX: Final = 1
OPENS_ANGLE: Final = 2
CLOSES_ANGLE: Final = 3
ENDS_LABEL: Final = 4
ENDS_HEADER: Final = 5
ENDS_CAST: Final = 6
ENDS_CALL: Final = 7
LIST: Final = 8
VERBATIM: Final = 9


def find_roles(tokens: list[Token], scan: Scan) -> dict[Token, int]:
    """`tokens` are those outside directives."""
    roles: dict[Token, int] = {}
    quoting = _quoting_macros(scan)
    opened: list[int] = []
    in_label = in_enum = False
    quoted_from = -1
    for index, token in enumerate(tokens):
        kind, before = token.kind, tokens[max(index - 1, 0)]
        if before.text == "operator" and kind >= T.BANG:
            roles[token] = PREFIX
        elif kind in _SIGNS:
            if not index or not _ends_operand(before, roles) or kind in (T.BANG, T.TILDE):
                roles[token] = PREFIX
            elif kind in (T.PLUS_PLUS, T.MINUS_MINUS):
                roles[token] = POSTFIX
        elif kind == T.LESS and before.kind in (T.NAME, T.ASSIGN) and token not in roles:
            if end_of(before) == token.offset or before.text in ("template", "="):
                roles.update(_angles(tokens, index))
        elif kind == T.COLON and (in_label or before.text in ("public", "private", "protected")):
            roles[token] = ENDS_LABEL
        elif kind in (T.LEFT_PAREN, T.LEFT_BRACE):
            in_list = bool(opened) and roles.get(tokens[opened[-1]]) == LIST
            if kind == T.LEFT_BRACE and (in_enum or in_list or before.text in ("=", ",", "(", "return")):
                roles[token] = LIST
            if kind == T.LEFT_PAREN and before.text in quoting and quoted_from < 0:
                quoted_from = index
            opened.append(index)
        elif kind in (T.RIGHT_PAREN, T.RIGHT_BRACE) and opened:
            start = opened.pop()
            outside = tokens[max(start - 1, 0)]
            if start == quoted_from:
                roles.update(dict.fromkeys(tokens[start + 1 : index], VERBATIM))
                quoted_from = -1
            elif roles.get(tokens[start]) == LIST:
                roles[token] = LIST
            elif kind == T.RIGHT_PAREN and outside.text in HEADERS:
                roles[token] = ENDS_HEADER
            elif kind == T.RIGHT_PAREN and start == index - 2 and before.text.rstrip("1234x") in _SCALARS:
                roles[token] = ENDS_CAST
            elif kind == T.RIGHT_PAREN and outside.kind == T.NAME and outside.text not in _BEFORE_OPERANDS:
                roles[token] = ENDS_CALL
        if kind in (T.COLON, T.SEMICOLON, T.LEFT_BRACE):
            in_label, in_enum = False, in_enum and kind == T.COLON
        in_label |= token.text in ("case", "default")
        in_enum |= token.text == "enum"
    return roles


def _quoting_macros(scan: Scan) -> set[str]:
    """Those that turn the spaces in their arguments into text, with a # of their own or through another macro."""
    users: dict[str, list[str]] = {}  # by each token of their bodies
    for line, _ in scan.directives:
        if directive_name(line) == "define":
            for token in line[3:]:
                users.setdefault(token.text, []).append(line[2].text)
    found: set[str] = set()
    pending = ["#"]
    while pending:
        names = users.pop(pending.pop(), [])
        found.update(names)
        pending += names
    return found


def _ends_operand(token: Token, roles: dict[Token, int]) -> bool:
    if token in roles:
        return roles[token] in (POSTFIX, ENDS_CALL)
    return token.kind in (T.RIGHT_PAREN, T.RIGHT_BRACKET) or (
        token.kind in _VALUES and token.text not in _BEFORE_OPERANDS
    )


def _angles(tokens: list[Token], start: int) -> dict[Token, int]:
    """The brackets of the template arguments that open at `start`, or nothing if that is a comparison."""
    found: dict[Token, int] = {}
    angles = parentheses = 0
    for index in range(start, min(start + _LONGEST_TEMPLATE, len(tokens) - 1)):
        token = tokens[index]
        parentheses += (token.text in ("(", "[")) - (token.text in (")", "]"))
        if parentheses < 0 or token.kind in _NOT_IN_TEMPLATES:
            break
        if not parentheses and token.kind in (T.LESS, T.GREATER, T.SHIFT_RIGHT):
            angles += 1 if token.kind == T.LESS else -len(token.text)
            found[token] = OPENS_ANGLE if token.kind == T.LESS else CLOSES_ANGLE
            if angles <= 0:
                return found if not angles and tokens[index + 1].kind != T.NUMBER else {}
    return {}


def space_between(left: Token, right: Token, roles: dict[Token, int], in_list: bool) -> str:
    written = left.file.code[end_of(left) : right.offset]
    first, second = roles.get(left), roles.get(right)
    if VERBATIM in (first, second) or left.kind in _UNKNOWN or right.kind in _UNKNOWN:
        return written
    if in_list and (left.kind == T.COMMA or first == LIST) and "\t" not in written and len(written) > 1:
        return written  # the columns of a table
    wanted = _wants_space(left, right, first, second)
    if wanted is None:
        return " " if written else ""
    return " " if wanted or (written and _would_merge(left, right)) else ""


def _wants_space(left: Token, right: Token, first: int | None, second: int | None) -> bool | None:
    """None leaves it to the author: without a parse, the tokens can be read in two ways."""
    if left.text == "operator" or (first == CLOSES_ANGLE and second == CLOSES_ANGLE):
        return None
    if second == OPENS_ANGLE:
        return left.text in ("template", "=")
    if first in (PREFIX, OPENS_ANGLE) or second in (POSTFIX, CLOSES_ANGLE, ENDS_LABEL):
        return False
    if left.kind == right.kind and left.kind in (T.DOT, T.LEFT_BRACKET):
        return None  # joined, they would start ... or an attribute
    if left.kind == T.NUMBER and right.kind == T.DOT:
        return None  # compilers differ on where such a number ends
    if left.kind in _TIGHT_AFTER or right.kind in _TIGHT_BEFORE:
        return False
    if left.kind == T.LEFT_BRACE or right.kind == T.RIGHT_BRACE:
        is_list = LIST in (
            first if left.kind == T.LEFT_BRACE else None,
            second if right.kind == T.RIGHT_BRACE else None,
        )
        return None if is_list or (left.kind, right.kind) == (T.LEFT_BRACE, T.RIGHT_BRACE) else True
    if first == ENDS_CALL and right.kind == T.NAME:
        return True
    if first == ENDS_HEADER or left.text in HEADERS or left.text in _BEFORE_OPERANDS:
        return True
    if left.kind == T.RIGHT_PAREN and (right.kind in _VALUES or right.kind == T.LEFT_PAREN or second == PREFIX):
        return None  # it may be a cast
    if right.kind == T.LEFT_PAREN:
        return not (left.kind in (T.NAME, T.RIGHT_BRACKET) or first == CLOSES_ANGLE)
    if right.kind == T.LEFT_BRACKET and left.kind == T.NAME:
        return right.file.code.startswith("[[", right.offset)
    if right.kind in (T.LEFT_BRACKET, T.COLON_COLON):
        return None if left.kind in (T.NAME, T.RIGHT_PAREN, T.RIGHT_BRACKET) or first == CLOSES_ANGLE else True
    return True


def _would_merge(left: Token, right: Token) -> bool:
    return [token.text for token in lex("", left.text + right.text, Diagnostics())] != [left.text, right.text]
