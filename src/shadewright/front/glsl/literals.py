"""GLSL's numbers."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import types
from shadewright.front.glsl.features import Features
from shadewright.front.glsl.tables import requirements as R
from shadewright.front.syntax import Expr, Literal, Missing
from shadewright.front.types import FLOAT, INT, WIDTHS, numeric
from shadewright.source.token import Token
from shadewright.spirv.evaluate import round_float, wrap

# suffix: (base, requirement)
_INTEGER_SUFFIXES: Final = {
    "": (types.I32, ""),
    "u": (types.U32, R.MODERN),
    "l": (types.I64, R.INT64),
    "ul": (types.U64, R.INT64),
    "s": (types.I16, R.INT16),
    "us": (types.U16, R.INT16),
}
_FLOAT_SUFFIXES: Final = {
    "": (types.F32, ""),
    "f": (types.F32, "120 es300"),
    "lf": (types.F64, R.FLOAT64),
    "hf": (types.F16, R.FLOAT16),
}
_MOST_DIGITS: Final = 1000


def number(features: Features, token: Token) -> Expr:
    text = token.text
    dots = 0
    for index in range(len(text)):
        code = ord(text[index])
        if code == 46:
            dots += 1
        elif not 48 <= code <= 57:
            return _unusual(features, token)
    if dots == 1:
        return Literal(token, FLOAT, [round_float(float(text), 32)])
    if dots == 0 and len(text) < 10 and (len(text) == 1 or ord(text[0]) != 48):
        return Literal(token, INT, [int(text)])
    return _unusual(features, token)


def _unusual(features: Features, token: Token) -> Expr:
    text = token.text.lower()
    is_hexadecimal = text.startswith("0x")
    is_float = not is_hexadecimal and ("." in text or "e" in text)
    digits = text.rstrip("fhl" if is_float else "uls")
    row = (_FLOAT_SUFFIXES if is_float else _INTEGER_SUFFIXES).get(text[len(digits) :])
    if row is not None and "_" not in text and len(text) < _MOST_DIGITS:
        base, requirement = row
        type = numeric(base)
        features.require(token, f"the suffix of '{token.text}'", requirement)
        try:
            if is_float:
                return Literal(token, type, [round_float(float(digits), WIDTHS[base])])
            if is_hexadecimal or digits.isdigit():
                value = int(digits, 16 if is_hexadecimal else 8 if digits[0] == "0" else 10)
                if value >> WIDTHS[base]:
                    features.diagnostics.error(token, f"'{token.text}' does not fit in {WIDTHS[base]} bits")
                return Literal(token, type, [wrap(value, type.shape)])
        except ValueError:
            pass
    features.diagnostics.error(token, f"'{token.text}' is not a number")
    return Missing(token)
