"""A built-in function's signature as people read it, in the specification's genType notation."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import types
from shadewright.front.check.calls import MODE_WORDS
from shadewright.front.glsl.type_names import spell
from shadewright.front.signatures import Pattern, Row

_LETTERS: Final = {types.F32: "F", types.F64: "D", types.I32: "I", types.U32: "U", types.B1: "B"}


def signature_text(row: Row) -> str:
    parameters = [
        f"{MODE_WORDS.get(mode, '')}{_type_text(row, pattern)} {name}"
        for mode, pattern, name in zip(row.modes, row.patterns, row.names, strict=True)
    ]
    return f"{_type_text(row, row.result)} {row.name}({', '.join(parameters)})"


def _type_text(row: Row, pattern: Pattern) -> str:
    if pattern.is_wild:
        return pattern.text.strip("*") if pattern.text[0] != "=" else "any"
    example = pattern.instantiate(row.bases[0], [2, 2, 2, 2])
    if pattern.rows == -1:
        return f"gen{_LETTERS.get(example.base) or spell(example.element).capitalize()}Type"
    return spell(example).rstrip("2") if pattern.rows < 0 else spell(example)
