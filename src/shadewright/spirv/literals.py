"""Numbers as SPIR-V assembly spells them. A function that reads one raises ValueError, with the reason."""

from __future__ import annotations

import math

from shadewright._shim import Final, final
from shadewright.spirv.spec import FPEncoding
from shadewright.spirv.words import bits_float, float_bits, number_words, words_integer


@final
class NumberType:
    """An integer type has no exponent bits."""

    def __init__(self, width: int, signed: bool, exponent_bits: int) -> None:
        self.width = width
        self.signed = signed
        self.exponent_bits = exponent_bits
        self.fraction_bits = width - 1 - exponent_bits
        self.bias = (1 << exponent_bits >> 1) - 1


UINT32: Final = NumberType(32, False, 0)
INT32: Final = NumberType(32, True, 0)
FLOAT32: Final = NumberType(32, True, 8)

_IEEE: Final = -1
_EXPONENT_BITS: Final = {
    (16, _IEEE): 5,
    (32, _IEEE): 8,
    (64, _IEEE): 11,
    (16, FPEncoding.BFloat16KHR): 8,
    (8, FPEncoding.Float8E4M3EXT): 4,
    (8, FPEncoding.Float8E5M2EXT): 5,
}
_MAX_WIDTH: Final = 1 << 12  # of an integer; no one's is wider, and Python would refuse to print it
_NUDGE: Final = 2.0**-52
_FAR: Final = 1 << 12  # an exponent beyond every format


def number_type(is_float: bool, words: list[int]) -> NumberType | None:
    """For the literals of an OpTypeInt or OpTypeFloat. None if its numbers have no spelling."""
    if not is_float:
        return NumberType(words[0], words[1] != 0, 0) if len(words) == 2 and 0 < words[0] <= _MAX_WIDTH else None
    bits = _EXPONENT_BITS.get((words[0], words[1] if len(words) > 1 else _IEEE)) if words else None
    return None if bits is None else NumberType(words[0], True, bits)


def parse_number(text: str, type: NumberType) -> list[int]:
    negative = text.startswith("-")
    digits = (text[1:] if negative or text.startswith("+") else text).lower()
    if not digits.isascii() or "_" in digits or not digits.lstrip(".")[:1].isdigit():
        raise ValueError("it is not a number")
    if type.exponent_bits:
        bits = _hexadecimal_float(digits[2:], type) if digits.startswith("0x") else _decimal_float(digits, type)
        return number_words(bits | (1 << type.width - 1 if negative else 0), type.width)
    hexadecimal = digits.startswith("0x")
    value = _digits(digits[2:], 16) if hexadecimal else _digits(digits, 8 if digits.startswith("0") else 10)
    if negative:
        value = -value
    elif hexadecimal and type.signed and value >> type.width - 1 == 1:  # the bits of a negative number
        value -= 1 << type.width
    low = -(1 << type.width - 1) if type.signed else 0
    if not low <= value < low + (1 << type.width):
        raise ValueError(f"it does not fit a {type.width}-bit {'signed' if type.signed else 'unsigned'} integer")
    return number_words(value, type.width)


def _digits(text: str, base: int) -> int:
    try:
        return int(text, base)
    except ValueError:
        raise ValueError("it is not a number of this type") from None


def _hexadecimal_float(digits: str, type: NumberType) -> int:
    """Surplus digits are dropped. The exponent above the largest spells infinity and the NaNs."""
    mantissa, _, power = digits.partition("p")
    whole, _, fraction = mantissa.partition(".")
    exponent = _digits(power, 10) - 4 * len(fraction)
    bits = _encode(_digits(whole + fraction, 16), 1, max(min(exponent, _FAR), -_FAR - 4 * len(mantissa)), type)
    return bits if bits < 1 << type.width - 1 else _infinity(type)


def _decimal_float(digits: str, type: NumberType) -> int:
    """As in spirv-as, a type narrower than 32 bits takes the nearest float32 and rounds that toward zero."""
    try:
        value = float(digits)
    except ValueError:
        raise ValueError("it is not a number of this type") from None
    wide = type if type.width >= 32 else FLOAT32
    bits = float_bits(value if wide.width == 64 else _off_the_tie(value, digits), wide.width)
    if bits < _infinity(wide) and wide is not type:
        numerator, denominator = bits_float(bits, 32).as_integer_ratio()
        bits = _encode(numerator, denominator, 0, type)
    if bits >= _infinity(type):
        raise ValueError(f"it is too large for a {type.width}-bit float")
    return bits


def _off_the_tie(value: float, digits: str) -> float:
    """The nearest double may lie halfway between two float32 values when the digits do not."""
    if float_bits(value * (1.0 - _NUDGE), 32) == float_bits(value * (1.0 + _NUDGE), 32):
        return value
    from decimal import Decimal

    side = int(Decimal(digits).compare(Decimal(value)))
    return math.nextafter(value, side * math.inf) if side and not float_bits(value, 64) & 1 else value


def _infinity(type: NumberType) -> int:
    """The first bit pattern that is no finite number. E4M3 has no infinity, only a NaN."""
    return 0x7F if type.exponent_bits == 4 else ((1 << type.exponent_bits) - 1) << type.fraction_bits


def _encode(numerator: int, denominator: int, power: int, type: NumberType) -> int:
    """The bits of numerator / denominator * 2**power, rounded toward zero. Too large an exponent spills over."""
    if numerator == 0:
        return 0
    top = numerator.bit_length() - denominator.bit_length()
    if numerator << max(-top, 0) < denominator << max(top, 0):
        top -= 1
    exponent = max(top + power, 1 - type.bias)
    shift = type.fraction_bits + power - exponent
    denominator <<= max(-shift, 0)
    significand = (numerator << max(shift, 0)) // denominator
    return (exponent + type.bias - 1 << type.fraction_bits) + significand


def spell_number(words: list[int], type: NumberType) -> str:
    """Text that `parse_number` and spirv-as read back to the same words, or "" if there is none."""
    value = words_integer(words, type.width, type.signed and not type.exponent_bits)
    if number_words(value, type.width) != words:
        return ""
    if not type.exponent_bits:
        return str(value)
    magnitude = value & (1 << type.width - 1) - 1
    sign = "" if magnitude == value else "-"
    if magnitude == 0:
        return sign + "0"
    if type.width < 32 or not 1 << type.fraction_bits <= magnitude < _infinity(type):
        return sign + _spell_hexadecimal(magnitude, type)
    real = bits_float(magnitude, type.width)
    if real < 1e9 and real == math.floor(real):
        return sign + str(int(real))
    for precision in range(6, 10) if type.width == 32 else range(0):
        text = format(real, f".{precision}g")
        if _decimal_float(text, type) == magnitude:
            return sign + text
    return sign + repr(real)


def real_value(bits: int, type: NumberType) -> float:
    """For the formats that `struct` lacks."""
    magnitude = bits & (1 << type.width - 1) - 1
    if magnitude >= _infinity(type):
        value = math.inf if magnitude == _infinity(type) and type.exponent_bits != 4 else math.nan
    else:
        value = float.fromhex(_spell_hexadecimal(magnitude, type)) if magnitude else 0.0
    return value if magnitude == bits else -value


def _spell_hexadecimal(magnitude: int, type: NumberType) -> str:
    places = type.fraction_bits
    exponent = (magnitude >> places) - type.bias
    if not magnitude >> places:  # subnormal
        shift = places + 1 - magnitude.bit_length()
        magnitude <<= shift
        exponent += 1 - shift
    fraction = format((magnitude & (1 << places) - 1) << (-places & 3), f"0{places + 3 >> 2}x").rstrip("0")
    return f"0x1{'.' if fraction else ''}{fraction}p{exponent:+}"
