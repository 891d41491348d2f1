"""Strings and numbers as 32-bit literal words."""

from __future__ import annotations

import math

from librt.strings import BytesWriter, read_f32_le, read_u32_le, write_f32_le, write_u32_le

from shadewright._shim import Final

_ENDINGS: Final = [bytes(4 - used) for used in range(4)]
_FLOAT_FORMATS: Final = {16: ("<e", "<H"), 64: ("<d", "<Q")}  # for `struct`, which most shaders need not import


def string_bytes(text: str) -> bytes:
    """UTF-8, ended by a zero and padded to whole words."""
    try:
        data = text.encode()
    except UnicodeEncodeError:  # it was read from bytes that are not UTF-8
        data = text.encode("utf-8", "surrogateescape")
    return data + _ENDINGS[len(data) & 3]


def string_words(text: str) -> list[int]:
    data = string_bytes(text)
    return [int(read_u32_le(data, at)) for at in range(0, len(data), 4)]


def words_string(words: list[int], start: int = 0) -> str:
    data = words_bytes(words[start:] if start else words)
    return bytes_string(data[: string_end(data, 0, len(data))])


def string_end(data: bytes, start: int, limit: int) -> int:
    """Where the first zero is, or else `limit`."""
    while start < limit and data[start]:
        start += 1
    return start


def bytes_string(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("utf-8", "surrogateescape")


def words_bytes(words: list[int]) -> bytes:
    writer = BytesWriter()
    for word in words:
        write_u32_le(writer, word)
    return writer.getvalue()


def ends_a_string(word: int) -> bool:
    return not (word & 0xFF and word & 0xFF00 and word & 0xFF0000 and word >> 24)


def string_length(words: list[int], start: int) -> int:
    """How many words the string at `start` takes; one more than there are if it has no end."""
    end = start
    while end < len(words) and not ends_a_string(words[end]):
        end += 1
    return end - start + 1


def float_bits(value: float, width: int) -> int:
    """The nearest IEEE 754 number of that width."""
    if width == 32:
        writer = BytesWriter()
        write_f32_le(writer, value)
        return int(read_u32_le(writer.getvalue(), 0))
    import struct

    as_float, as_integer = _FLOAT_FORMATS[width]
    try:
        data = struct.pack(as_float, value)
    except OverflowError:
        data = struct.pack(as_float, math.copysign(math.inf, value))
    bits: int = struct.unpack(as_integer, data)[0]
    return bits


def bits_float(bits: int, width: int) -> float:
    if width == 32:
        return read_f32_le(words_bytes([bits]), 0)
    import struct

    as_float, as_integer = _FLOAT_FORMATS[width]
    value: float = struct.unpack(as_float, struct.pack(as_integer, bits))[0]
    return value


def number_words(bits: int, width: int) -> list[int]:
    """A literal of that width. A negative number is sign-extended, as SPIR-V asks of narrow signed types."""
    if width <= 32:
        return [bits & 0xFFFFFFFF]
    return [bits >> shift & 0xFFFFFFFF for shift in range(0, width, 32)]


def words_integer(words: list[int], width: int, signed: bool) -> int:
    if len(words) == 1 and width >= 32 and words[0] <= 0x7FFFFFFF:
        return words[0]
    bits = words[0] if len(words) == 1 else sum([word << 32 * index for index, word in enumerate(words)])
    bits &= (1 << width) - 1
    return bits - (1 << width) if signed and bits >> (width - 1) else bits
