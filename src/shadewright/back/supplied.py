"""Functions that a target lacks: each is written once for every shape, and emitted when first used.

In a definition:
- `$name` is the function's name, `$T` the result's type, `$A` to `$D` the operands' types, and `$m0` and `$m1` the
  members of a struct result; `$M1` is the second one's type.
- `$float`, `$int`, `$uint` and `$bool` are 32-bit types of the first operand's shape, `$signed` and `$unsigned` keep
  its width too, `$scalar` and `$column` are its parts, and `$triple` is three of its scalars.
- `$each(...)` lists its text for each component of the first operand, with `#` as `.x`, `.y` and so on, or as nothing
  for a scalar, and `##` as the number. `$sum(...)` adds them instead. `$columns(...)` lists it for each column of the
  result, with `#` as `[0]`, `[1]`.
- `@other` calls another supplied function, made for the same types; `@scalar_other`, for their component.

A definition under `name:3` serves first operands with three rows, and one under `name/64` those of that width.
"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.expr import LANES
from shadewright.back.spellings import SUPPLIED, TEXT, Piece, pieces_of
from shadewright.back.writer import Writer
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import scalar_of
from shadewright.spirv.shape import BOOL, FLOAT, INT, UINT, Shape

_ROWS: Final = {"scalar": 1, "triple": 3, "column": 0}
_KINDS: Final = {"float": FLOAT, "int": INT, "uint": UINT, "bool": BOOL, "signed": INT, "unsigned": UINT}
_PARSED: Final[dict[tuple[str, int, int], list[Piece]]] = {}  # by definition, rows and columns

# The definitions that HLSL and GLSL spell alike.
C_LIKE: Final = """
== choose
$T $name($A c, $T a, $T b) {
    return $T($each(c# ? a# : b#));
}
== both
$T $name($T a, $T b) {
    return $T($each(a# && b#));
}
== either
$T $name($T a, $T b) {
    return $T($each(a# || b#));
}
== truncated_rem
$signed $name($signed x, $signed y) {
    return x - y * (x / y);
}
"""


def definitions(source: str) -> dict[str, str]:
    """Splits a text in which each definition follows a line `== name`."""
    return {entry[: entry.find("\n")]: entry[entry.find("\n") :] for entry in source.split("\n== ")[1:]}


def supply(writer: Writer, name: str, result: Inst, operands: list[Inst]) -> str:
    """Defines the function for these types, once. Returns what to call it by."""
    key = f"{name} {writer.type_name(result)}"
    for type in operands:
        key += " " + writer.type_name(type)
    called = writer.supplied_names.get(key)
    if called is None:
        shape = writer.shape(operands[0] if operands else result)
        library = writer.library()
        text = library.get(f"{name}/{shape.width}") or library.get(f"{name}:{shape.rows}") or library[name]
        called = writer.supplied_names[key] = define(writer, name, _expand(writer, text, result, operands))
    return called


def define(writer: Writer, name: str, text: str) -> str:
    """Emits a definition in which only `$name` is left to fill in, once. Returns what to call it by."""
    names = writer.supplied_names
    called = names.get(text)
    if called is None:
        start = text.find("$name")
        signature = name + text[start : text.find(")", start)]
        if not writer.has_overloads or name not in names or signature in names:
            called = writer.names.claim(name)
            names.setdefault(name, called)
        else:
            called = names[name]
        names[signature] = names[text] = called
        writer.supplied.append(text.strip().replace("$name", called) + "\n")
    return called


def type_word(writer: Writer, word: str, result: Inst, operands: list[Inst]) -> str:
    """What `$word` stands for."""
    if word == "T":
        return writer.type_name(result)
    if len(word) == 1:
        return writer.type_name(operands[ord(word) - ord("A")])
    if word == "m0" or word == "m1":
        return writer.members(result)[int(word[1])]
    if word == "M1":
        return writer.type_name(result.args[1])
    shape = writer.shape(operands[0])
    if word in _ROWS:
        return writer.shape_name(Shape(shape.kind, shape.width, _ROWS[word] or shape.rows, 1))
    return writer.shape_name(Shape(_KINDS[word], shape.width if word.endswith("signed") else 32, shape.rows, 1))


def _expand(writer: Writer, text: str, result: Inst, operands: list[Inst]) -> str:
    parts: list[str] = []
    for piece in _pieces(text, writer.shape(operands[0]).rows if operands else 1, writer.shape(result).columns):
        word = piece.text
        if piece.kind == SUPPLIED and word.startswith("scalar_"):
            word = supply(writer, word, scalar_of(operands[0]), [scalar_of(operands[0])])
        elif piece.kind == SUPPLIED:
            word = supply(writer, word, result, operands)
        elif piece.kind != TEXT:
            word = "$name" if word == "name" else type_word(writer, word, result, operands)
        parts.append(word)
    return "".join(parts)


def _pieces(text: str, rows: int, columns: int) -> list[Piece]:
    pieces = _PARSED.get((text, rows, columns))
    if pieces is None:
        lanes = ["." + lane for lane in LANES[:rows]] if rows > 1 else [""]
        listed = _repeat(_repeat(text, "$each(", lanes, ", "), "$sum(", lanes, " + ")
        listed = _repeat(listed, "$columns(", [f"[{column}]" for column in range(columns)], ", ")
        pieces = _PARSED[text, rows, columns] = pieces_of(listed)
    return pieces


def _repeat(text: str, opening: str, selectors: list[str], between: str) -> str:
    while opening in text:
        before, _, rest = text.partition(opening)
        depth = 1
        end = 0
        while depth:
            depth += 1 if rest[end] == "(" else -1 if rest[end] == ")" else 0
            end += 1
        copies = [
            rest[: end - 1].replace("##", str(index)).replace("#", selector) for index, selector in enumerate(selectors)
        ]
        text = before + between.join(copies) + rest[end:]
    return text
