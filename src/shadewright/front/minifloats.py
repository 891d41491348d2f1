"""bfloat16 and the 8-bit floats, which Python's `struct` does not know."""

from __future__ import annotations

import math

from shadewright._shim import Final
from shadewright.front.types import BF16, E4M3, E5M2, WIDTHS

# Bits of the fraction, the bits of the largest finite number, and those of what an overflow gives.
_FORMATS: Final = {BF16: (7, 0x7F7F, 0x7F80), E4M3: (3, 0x7E, 0x7F), E5M2: (2, 0x7B, 0x7C)}


def _lowest_exponent(base: int) -> int:
    return 2 - (1 << (WIDTHS[base] - 2 - _FORMATS[base][0]))


def minifloat_bits(value: float, base: int) -> int:
    """The nearest such number, ties to even."""
    fraction_bits, largest, overflow = _FORMATS[base]
    sign_bit = 1 << (WIDTHS[base] - 1)
    if math.isnan(value):
        return sign_bit - 1
    bits = overflow
    if not math.isinf(value):
        lowest = _lowest_exponent(base)
        exponent = max(math.frexp(value)[1] - 1, lowest) if value else lowest
        bits = ((exponent - lowest) << fraction_bits) + round(math.ldexp(abs(value), fraction_bits - exponent))
    return (bits if bits <= largest else overflow) | (sign_bit if math.copysign(1.0, value) < 0 else 0)


def round_minifloat(value: float, base: int) -> float:
    fraction_bits, largest, _ = _FORMATS[base]
    bits = minifloat_bits(abs(value), base)
    if bits > largest:
        return math.nan if base == E4M3 or math.isnan(value) else math.copysign(math.inf, value)
    steps = max((bits >> fraction_bits) - 1, 0)
    size = math.ldexp(float(bits - (steps << fraction_bits)), _lowest_exponent(base) + steps - fraction_bits)
    return math.copysign(size, value)
