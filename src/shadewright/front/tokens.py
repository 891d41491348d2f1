"""Token kinds. Keywords are names to the lexer: which words are reserved depends on the dialect."""

from __future__ import annotations

from shadewright._shim import Final

END: Final = 0
NAME: Final = 1
NUMBER: Final = 2  # any C preprocessing number; the parser decides whether it is well formed
STRING: Final = 3  # text keeps its quotes
CHARACTER: Final = 4
STRAY: Final = 5  # a character that starts no token
HASH: Final = 7
HASH_HASH: Final = 8
LEFT_PAREN: Final = 9
RIGHT_PAREN: Final = 10
LEFT_BRACKET: Final = 11
RIGHT_BRACKET: Final = 12
LEFT_BRACE: Final = 13
RIGHT_BRACE: Final = 14
DOT: Final = 15
ELLIPSIS: Final = 16
COMMA: Final = 17
SEMICOLON: Final = 18
COLON: Final = 19
COLON_COLON: Final = 20
QUESTION: Final = 21
BANG: Final = 22
TILDE: Final = 23
PLUS_PLUS: Final = 24
MINUS_MINUS: Final = 25
PLUS: Final = 26
MINUS: Final = 27
STAR: Final = 28
SLASH: Final = 29
PERCENT: Final = 30
SHIFT_LEFT: Final = 31
SHIFT_RIGHT: Final = 32
AMPERSAND: Final = 33
BAR: Final = 34
CARET: Final = 35
LESS: Final = 36
GREATER: Final = 37
LESS_EQUAL: Final = 38
GREATER_EQUAL: Final = 39
EQUAL_EQUAL: Final = 40
BANG_EQUAL: Final = 41
AND_AND: Final = 42
BAR_BAR: Final = 43
CARET_CARET: Final = 44
ASSIGN: Final = 45
# The compound assignments stand in the order of their operators, PLUS to CARET.
PLUS_ASSIGN: Final = 46
MINUS_ASSIGN: Final = 47
STAR_ASSIGN: Final = 48
SLASH_ASSIGN: Final = 49
PERCENT_ASSIGN: Final = 50
SHIFT_LEFT_ASSIGN: Final = 51
SHIFT_RIGHT_ASSIGN: Final = 52
AMPERSAND_ASSIGN: Final = 53
BAR_ASSIGN: Final = 54
CARET_ASSIGN: Final = 55
KIND_COUNT: Final = 56

# The text of each kind from HASH on.
SPELLING: Final = [""] * HASH + (
    "# ## ( ) [ ] { } . ... , ; : :: ? ! ~ ++ -- + - * / % << >> & | ^ < > <= >= == != && || ^^ "
    "= += -= *= /= %= <<= >>= &= |= ^="
).split()

# How tightly each binary operator binds, in #if and in the languages alike; 0 for any other kind.
_LOOSEST_FIRST: Final = [
    [BAR_BAR],
    [CARET_CARET],
    [AND_AND],
    [BAR],
    [CARET],
    [AMPERSAND],
    [EQUAL_EQUAL, BANG_EQUAL],
    [LESS, GREATER, LESS_EQUAL, GREATER_EQUAL],
    [SHIFT_LEFT, SHIFT_RIGHT],
    [PLUS, MINUS],
    [STAR, SLASH, PERCENT],
]
PRECEDENCE: Final = [0] * KIND_COUNT
for _level, _kinds in enumerate(_LOOSEST_FIRST):
    for _kind in _kinds:
        PRECEDENCE[_kind] = _level + 1
