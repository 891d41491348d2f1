"""How instructions are spelt: one template a row.

In a template `$0` is the first operand, bracketed as its neighbours require. An integer operand is made signed by
`$s0`, unsigned by `$u0`, like the result by `$r0` and like the first operand by `$a1`. A template that starts with
`s:` or `u:` gives a signed or an unsigned result, which is converted if the instruction wants the other. `$T` is the
result's type, and `$float`, `$int`, `$uint` and `$bool` are 32-bit types of the first operand's shape.
`@name` calls a supplied function. An operand that appears twice is first put in a local.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.expr import ATOM, CHOICE, COMPARISON, LOGIC, PREFIX, RANKS, operand_rank
from shadewright.back.names import is_word_letter
from shadewright.spirv.spec import Op, Std450

STD: Final = 0x10000  # added to a GLSL.std.450 number to make a row's key
_COMMON_OPCODES: Final = 256

TEXT: Final = 0
OPERAND: Final = 1
TYPE: Final = 2
SUPPLIED: Final = 3

# What the three languages agree on. A target's own rows replace these, and a row of "" removes one.
COMMON: Final = {
    Op.ConvertFToU: "$T($0)",
    Op.ConvertFToS: "$T($0)",
    Op.ConvertSToF: "$T($s0)",
    Op.ConvertUToF: "$T($u0)",
    Op.UConvert: "$T($u0)",
    Op.SConvert: "$T($s0)",
    Op.FConvert: "$T($0)",
    Op.SNegate: "s:-$s0",
    Op.FNegate: "-$0",
    Op.IAdd: "$r0 + $r1",
    Op.FAdd: "$0 + $1",
    Op.ISub: "$r0 - $r1",
    Op.FSub: "$0 - $1",
    Op.IMul: "$r0 * $r1",
    Op.FMul: "$0 * $1",
    Op.UDiv: "$0 / $1",
    Op.SDiv: "s:$s0 / $s1",
    Op.FDiv: "$0 / $1",
    Op.UMod: "$0 % $1",
    Op.VectorTimesScalar: "$0 * $1",
    Op.MatrixTimesScalar: "$0 * $1",
    Op.VectorTimesMatrix: "$0 * $1",
    Op.MatrixTimesVector: "$0 * $1",
    Op.MatrixTimesMatrix: "$0 * $1",
    Op.Transpose: "transpose($0)",
    Op.Dot: "dot($0, $1)",
    Op.Any: "any($0)",
    Op.All: "all($0)",
    Op.LogicalEqual: "$0 == $1",
    Op.LogicalNotEqual: "$0 != $1",
    Op.LogicalOr: "$0 || $1",
    Op.LogicalAnd: "$0 && $1",
    Op.LogicalNot: "!$0",
    Op.IEqual: "$0 == $a1",
    Op.INotEqual: "$0 != $a1",
    Op.UGreaterThan: "$u0 > $u1",
    Op.SGreaterThan: "$s0 > $s1",
    Op.UGreaterThanEqual: "$u0 >= $u1",
    Op.SGreaterThanEqual: "$s0 >= $s1",
    Op.ULessThan: "$u0 < $u1",
    Op.SLessThan: "$s0 < $s1",
    Op.ULessThanEqual: "$u0 <= $u1",
    Op.SLessThanEqual: "$s0 <= $s1",
    Op.FOrdEqual: "$0 == $1",
    Op.FUnordNotEqual: "$0 != $1",
    Op.FOrdLessThan: "$0 < $1",
    Op.FOrdGreaterThan: "$0 > $1",
    Op.FOrdLessThanEqual: "$0 <= $1",
    Op.FOrdGreaterThanEqual: "$0 >= $1",
    Op.FOrdNotEqual: "($0 < $1) != ($0 > $1)",
    Op.FUnordEqual: "($0 < $1) == ($0 > $1)",
    Op.FUnordLessThan: "!($0 >= $1)",
    Op.FUnordGreaterThan: "!($0 <= $1)",
    Op.FUnordLessThanEqual: "!($0 > $1)",
    Op.FUnordGreaterThanEqual: "!($0 < $1)",
    Op.ShiftRightLogical: "u:$u0 >> $1",
    Op.ShiftRightArithmetic: "s:$s0 >> $1",
    Op.ShiftLeftLogical: "$r0 << $1",
    Op.BitwiseOr: "$r0 | $r1",
    Op.BitwiseXor: "$r0 ^ $r1",
    Op.BitwiseAnd: "$r0 & $r1",
    Op.Not: "~$r0",
    Op.Kill: "discard",
    Op.TerminateInvocation: "discard",
    STD + Std450.Round: "round($0)",
    STD + Std450.Trunc: "trunc($0)",
    STD + Std450.FAbs: "abs($0)",
    STD + Std450.SAbs: "s:abs($s0)",
    STD + Std450.FSign: "sign($0)",
    STD + Std450.SSign: "s:sign($s0)",
    STD + Std450.Floor: "floor($0)",
    STD + Std450.Ceil: "ceil($0)",
    STD + Std450.Fract: "fract($0)",
    STD + Std450.Radians: "radians($0)",
    STD + Std450.Degrees: "degrees($0)",
    STD + Std450.Sin: "sin($0)",
    STD + Std450.Cos: "cos($0)",
    STD + Std450.Tan: "tan($0)",
    STD + Std450.Asin: "asin($0)",
    STD + Std450.Acos: "acos($0)",
    STD + Std450.Atan: "atan($0)",
    STD + Std450.Sinh: "sinh($0)",
    STD + Std450.Cosh: "cosh($0)",
    STD + Std450.Tanh: "tanh($0)",
    STD + Std450.Asinh: "asinh($0)",
    STD + Std450.Acosh: "acosh($0)",
    STD + Std450.Atanh: "atanh($0)",
    STD + Std450.Pow: "pow($0, $1)",
    STD + Std450.Exp: "exp($0)",
    STD + Std450.Log: "log($0)",
    STD + Std450.Exp2: "exp2($0)",
    STD + Std450.Log2: "log2($0)",
    STD + Std450.Sqrt: "sqrt($0)",
    STD + Std450.Determinant: "determinant($0)",
    STD + Std450.FMin: "min($0, $1)",
    STD + Std450.UMin: "u:min($u0, $u1)",
    STD + Std450.SMin: "s:min($s0, $s1)",
    STD + Std450.FMax: "max($0, $1)",
    STD + Std450.UMax: "u:max($u0, $u1)",
    STD + Std450.SMax: "s:max($s0, $s1)",
    STD + Std450.FClamp: "clamp($0, $1, $2)",
    STD + Std450.UClamp: "u:clamp($u0, $u1, $u2)",
    STD + Std450.SClamp: "s:clamp($s0, $s1, $s2)",
    STD + Std450.FMix: "mix($0, $1, $2)",
    STD + Std450.Step: "step($0, $1)",
    STD + Std450.SmoothStep: "smoothstep($0, $1, $2)",
    STD + Std450.Fma: "fma($0, $1, $2)",
    STD + Std450.Length: "length($0)",
    STD + Std450.Distance: "distance($0, $1)",
    STD + Std450.Cross: "cross($0, $1)",
    STD + Std450.Normalize: "normalize($0)",
    STD + Std450.Reflect: "reflect($0, $1)",
    STD + Std450.Refract: "refract($0, $1, $2)",
}


@final
class Piece:
    def __init__(self, kind: int, text: str, index: int = 0) -> None:
        self.kind = kind
        self.text = text  # for an operand, the letter that says how to convert it
        self.index = index
        self.rank = CHOICE  # that an operand needs


@final
class Template:
    def __init__(self, row: str) -> None:
        self.gives = row[0] if row[1:2] == ":" else ""
        text = row[2:] if self.gives else row
        self.pieces = pieces_of(text)
        self.rank = _rank(text)
        self.operator = ""  # if it is nothing but one operator with its operands
        operands = [piece.index for piece in self.pieces if piece.kind == OPERAND]
        self.repeated = sorted({index for index in operands if operands.count(index) > 1})
        texts = [piece.text if piece.kind != OPERAND else "$" for piece in self.pieces]
        if texts == ["!", "$"]:
            self.operator = "!"
        elif len(texts) == 3 and texts[0] == "$" and texts[2] == "$" and texts[1].strip() in RANKS:
            self.operator = texts[1].strip()
        self.arguments = [piece for piece in self.pieces if piece.kind == OPERAND]
        head = text.partition("(")[0]
        is_call = head.isidentifier() and "".join(texts) == f"{head}({', '.join(['$'] * len(operands))})"
        self.callee = head if is_call else ""  # if it is nothing but one call with its operands
        for at, piece in enumerate(self.pieces):
            if piece.kind == OPERAND:
                piece.rank = _needed(texts[at - 1] if at else "", texts[at + 1] if at + 1 < len(texts) else "")


@final
class Spellings:
    """A target's rows. Those in `vector` come first when the first operand is a vector."""

    def __init__(self, rows: dict[int, str], vector: dict[int, str]) -> None:
        self.rows = COMMON | rows
        self.vector = vector
        self._templates: dict[str, Template] = {}
        self._found: list[Template | None] = [None] * (4 * _COMMON_OPCODES)

    def find(self, key: int, on_vector: bool) -> Template | None:
        slot = 2 * (key if key < STD else key - STD + _COMMON_OPCODES) + int(on_vector)
        is_common = key < _COMMON_OPCODES or STD <= key < STD + _COMMON_OPCODES
        template = self._found[slot] if is_common else None
        if template is None:
            row = self.vector.get(key) if on_vector else None
            if row is None:
                row = self.rows.get(key)
            template = self.template(row) if row else None
            if is_common:
                self._found[slot] = template
        return template

    def template(self, row: str) -> Template:
        template = self._templates.get(row)
        if template is None:
            template = self._templates[row] = Template(row)
        return template


def word_end(text: str, start: int) -> int:
    while start < len(text) and is_word_letter(ord(text[start])):
        start += 1
    return start


def pieces_of(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    start = at = 0
    while at < len(text):
        if text[at] != "$" and text[at] != "@":
            at += 1
            continue
        if at > start:
            pieces.append(Piece(TEXT, text[start:at]))
        start = word_end(text, at + 1)
        word = text[at + 1 : start]
        if text[at] == "@":
            pieces.append(Piece(SUPPLIED, word))
        elif word.lstrip("asur").isdigit():
            letters = word.rstrip("0123456789")
            pieces.append(Piece(OPERAND, letters, int(word[len(letters) :])))
        else:
            pieces.append(Piece(TYPE, word))
        at = start
    if at > start:
        pieces.append(Piece(TEXT, text[start:]))
    return pieces


def _rank(text: str) -> int:
    """Of the loosest operator outside all brackets."""
    rank = PREFIX if text[0] in "-!~&*" or text.startswith("($T)") else ATOM
    depth = 0
    for word in text.split():
        if depth == 0:
            rank = min(rank, CHOICE if word == "?" else RANKS.get(word, ATOM))
        depth += word.count("(") + word.count("[") - word.count(")") - word.count("]")
    return rank


def _needed(before: str, after: str) -> int:
    """The rank that an operand needs between these two texts."""
    if after.startswith((".", "[")) or before.endswith(("-", "!", "~", "&", "*", ")")):
        return ATOM
    rank = CHOICE
    for words, on_left in ((before.split()[-1:], False), (after.split()[:1], True)):
        if words and words[0] in RANKS:
            rank = max(rank, operand_rank(RANKS[words[0]], on_left))
        elif words and (words[0] == "?" or words[0] == ":"):
            rank = max(rank, COMPARISON if on_left and words[0] == "?" else LOGIC)
    return rank
