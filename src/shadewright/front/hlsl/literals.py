"""HLSL's numbers and characters."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import types
from shadewright.front.hlsl.numerics import FLOAT_LITERAL, HALF, INT_LITERAL, LITERAL_FLOAT, LITERAL_INT, shaped
from shadewright.front.syntax import Literal
from shadewright.front.types import FLOAT
from shadewright.source.token import Token
from shadewright.spirv.evaluate import round_float, wrap

_INTEGER_SUFFIXES: Final = {
    "": LITERAL_INT,
    "u": types.U32,
    "l": types.I64,
    "ll": types.I64,
    "ul": types.U64,
    "lu": types.U64,
    "ull": types.U64,
    "llu": types.U64,
}
_FLOAT_SUFFIXES: Final = {"": LITERAL_FLOAT, "f": types.F32, "h": HALF, "l": types.F64, "lf": types.F64}
_MOST_DIGITS: Final = 1000


def number(token: Token, has_16bit_types: bool) -> Literal | None:
    text = token.text
    dots = 0
    for index in range(len(text)):
        code = ord(text[index])
        if code == 46:
            dots += 1
        elif code == 102 and dots == 1 and index == len(text) - 1:
            return Literal(token, FLOAT, [round_float(float(text[:-1]), 32)])
        elif not 48 <= code <= 57:
            return _unusual(token, has_16bit_types)
    if dots == 1:
        return Literal(token, FLOAT_LITERAL, [float(text)])
    if dots == 0 and len(text) < 10 and (len(text) == 1 or ord(text[0]) != 48):
        return Literal(token, INT_LITERAL, [int(text)])
    return _unusual(token, has_16bit_types)


def _unusual(token: Token, has_16bit_types: bool) -> Literal | None:
    text = token.text.lower()
    radix = 16 if text.startswith("0x") else 2 if text.startswith("0b") else 8 if text[0] == "0" else 10
    is_float = radix != 16 and ("." in text or "e" in text or text[-1] in "fh")
    digits = text.rstrip("fhl" if is_float else "ul")
    scalar = (_FLOAT_SUFFIXES if is_float else _INTEGER_SUFFIXES).get(text[len(digits) :])
    if scalar is None or "_" in text or len(text) > _MOST_DIGITS:
        return None
    try:
        if is_float:
            type = shaped(types.F16 if scalar == HALF and has_16bit_types else scalar, 0, 0)
            return Literal(token, type, [round_float(float(digits), type.shape.width)])
        value = int(digits, radix)
    except ValueError:
        return None
    if value >> 63 or (scalar == types.U32 and value >> 32):
        scalar = types.U64
    elif scalar == LITERAL_INT and value >> 32:
        scalar = types.I64
    type = shaped(scalar, 0, 0)
    return None if value >> 64 else Literal(token, type, [wrap(value, type.shape)])
