"""The shortest decimal text that reads back as the same floating-point number."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.spirv.words import bits_float, float_bits

_EXPONENT_MASKS: Final = {16: 0x7C00, 64: 0x7FF << 52}


def is_finite(bits: int, width: int) -> bool:
    mask = 0x7F800000 if width == 32 else _EXPONENT_MASKS[width]
    return bits & mask != mask


def single_bits(bits: int, width: int) -> str:
    """An infinity or NaN of any width, as an unsigned literal that holds the 32-bit one."""
    return f"0x{bits if width == 32 else float_bits(bits_float(bits, width), 32):08X}u"


def decimal(bits: int, width: int) -> str:
    """Of a finite number. It has a point or an exponent, and no suffix."""
    if width == 32:
        text = _everyday(bits & 0x7FFFFFFF)
        if text:
            return "-" + text if bits >> 31 else text
    value = bits_float(bits, width)
    if width != 64:
        for digits in range(1, 10):
            shorter = float(f"%.{digits}g" % value)
            # A compiler that reads through a double may refuse a number above the largest finite one.
            if float_bits(shorter, width) == bits and (abs(shorter) <= abs(value) or is_finite(bits + 1, width)):
                return repr(shorter)
    return repr(value)


def _everyday(bits: int) -> str:
    """A quick way for zero and sizes from 1/1024 to 2**23, or "" for others."""
    exponent = (bits >> 23) - 150
    if exponent < -33 or exponent >= 0:
        return "" if bits else "0.0"
    fraction = bits & 0x7FFFFF
    step = 1.0 / float(1 << -exponent)
    value = float(fraction | 0x800000) * step
    slack = step * (0.49 if fraction else 0.24)
    scale = 1
    for _ in range(12):
        scale *= 10
        scaled = int(value * float(scale) + 0.5)
        if abs(float(scaled) / float(scale) - value) < slack:
            rest = scaled % scale
            if not rest:
                return str(scaled // scale) + ".0"
            return f"{scaled // scale}.{str(rest) if rest * 10 >= scale else str(scale + rest)[1:]}"
    return ""
