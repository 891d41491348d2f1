import struct

from shadewright.spirv.words import float_bits


def real(word):
    return struct.unpack("<f", struct.pack("<I", word))[0]


def bits(number):
    return float_bits(float(number), 32)


def signed(word, width=32):
    return word - (word >> width - 1 << width)
