"""Expressions as text that knows how tightly it binds.

Brackets follow the strictest of the three languages, which is also where a reader wants them: around the operands
of bit operators and shifts, around `&&` inside `||`, and around a comparison inside another.
"""

from __future__ import annotations

from shadewright._shim import Final, final, mypyc_attr

BRACES: Final = 0  # an initialiser list, which only a declaration or another list can hold
CHOICE: Final = 1
LOGIC: Final = 2
BITS: Final = 3
COMPARISON: Final = 4
SUM: Final = 5
PRODUCT: Final = 6
PREFIX: Final = 7
ATOM: Final = 8

RANKS: Final = {
    "||": LOGIC,
    "&&": LOGIC,
    "|": BITS,
    "^": BITS,
    "&": BITS,
    "<<": BITS,
    ">>": BITS,
    "==": COMPARISON,
    "!=": COMPARISON,
    "<": COMPARISON,
    ">": COMPARISON,
    "<=": COMPARISON,
    ">=": COMPARISON,
    "+": SUM,
    "-": SUM,
    "*": PRODUCT,
    "/": PRODUCT,
    "%": PRODUCT,
}
_OPPOSITES: Final = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_ESCAPES: Final = {9: "\\t", 10: "\\n", 34: '\\"', 92: "\\\\"}
LANES: Final = ["x", "y", "z", "w"]


@final
@mypyc_attr(acyclic=True)
class Expr:
    def __init__(self, text: str, rank: int = ATOM) -> None:
        self.text = text
        self.rank = rank
        self.operator = ""  # "!", "." for a swizzle, or a binary operator
        self.left: Expr | None = None
        self.right: Expr | None = None
        self.total = False  # an ordering of integers, whose opposite is an ordering too

    def at(self, rank: int) -> str:
        """The text, for a place that needs at least this rank."""
        return self.text if self.rank >= rank else "(" + self.text + ")"


def operand_rank(rank: int, on_left: bool) -> int:
    """What an operator of this rank asks of an operand."""
    if rank == BITS:
        return PREFIX
    return rank if on_left and rank >= SUM else rank + 1


def binary(left: Expr, operator: str, right: Expr, rank: int = 0) -> Expr:
    rank = rank or RANKS[operator]
    chained = rank <= BITS and left.operator == operator and operator != "<<" and operator != ">>"
    first = left.text if chained else left.at(operand_rank(rank, True))
    expr = Expr(f"{first} {operator} {right.at(operand_rank(rank, False))}", rank)
    expr.operator = operator
    expr.left = left
    expr.right = right
    return expr


def negate(condition: Expr) -> Expr:
    left = condition.left
    right = condition.right
    operator = condition.operator
    if left is not None and operator == "!":
        return left
    if left is not None and right is not None and (condition.total or operator == "==" or operator == "!="):
        expr = binary(left, _OPPOSITES[operator], right)
        expr.total = condition.total
        return expr
    expr = Expr("!" + condition.at(ATOM), PREFIX)
    expr.operator = "!"
    expr.left = condition
    return expr


def ternary(condition: Expr, yes: Expr, no: Expr) -> Expr:
    return Expr(f"{condition.at(COMPARISON)} ? {yes.at(LOGIC)} : {no.at(CHOICE)}", CHOICE)


def call(name: str, arguments: list[Expr]) -> Expr:
    if len(arguments) == 2:
        return Expr(f"{name}({arguments[0].text}, {arguments[1].text})")
    if len(arguments) == 3:
        return Expr(f"{name}({arguments[0].text}, {arguments[1].text}, {arguments[2].text})")
    return Expr(f"{name}({listed(arguments)})")


def listed(parts: list[Expr]) -> str:
    return parts[0].text if len(parts) == 1 else ", ".join([part.text for part in parts])


def quoted(text: str) -> Expr:
    """A string literal that no reader or preprocessor can take for anything else."""
    parts: list[str] = []
    for byte in text.encode("utf-8", "surrogateescape"):
        plain = 32 <= byte < 127 and chr(byte) not in "/?"
        parts.append(_ESCAPES.get(byte) or (chr(byte) if plain else "\\" + oct(512 + byte)[3:]))
    return Expr('"' + "".join(parts) + '"')


def field(base: Expr, name: str) -> Expr:
    return Expr(f"{base.at(ATOM)}.{name}")


def subscript(base: Expr, index: str) -> Expr:
    return Expr(f"{base.at(ATOM)}[{index}]")


def letters_of(lanes: list[int]) -> str:
    letters = ""
    for lane in lanes:
        letters += LANES[lane]
    return letters


def swizzle(vector: Expr, lanes: str) -> Expr:
    """Two swizzles in a row become one."""
    inner = vector.left
    if inner is not None and vector.operator == ".":
        earlier = vector.text[vector.text.rfind(".") + 1 :]
        lanes = "".join([earlier["xyzw".find(lane)] for lane in lanes])
        vector = inner
    expr = field(vector, lanes)
    expr.operator = "."
    expr.left = vector
    return expr


def lanes_of(vector: Expr, size: int, start: int, count: int) -> Expr:
    """`count` components from `start` on, of a vector or scalar that has `size`."""
    return vector if count == size else swizzle(vector, "xyzw"[start : start + count])
