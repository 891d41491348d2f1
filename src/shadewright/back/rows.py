"""Reads a raw uniform buffer that is declared as an array of four-word rows."""

from __future__ import annotations

from shadewright.back.expr import Expr, binary, lanes_of, subscript
from shadewright.back.writer import Writer
from shadewright.passes.target.raw import UNKNOWN
from shadewright.spirv.graph import Inst
from shadewright.spirv.shape import UINT
from shadewright.spirv.spec import Op


def read_words(writer: Writer, rows: Expr, pointer: Inst, count: int, skip: int = 0) -> Expr:
    """One to four unsigned words, from `skip` words after the one that a RAW_POINTER points into."""
    offset = pointer.args[1]
    lane = pointer.words[0] >> 2
    parts: list[Expr] = []
    done = 0
    if pointer.words[0] == UNKNOWN or (lane + skip) % 4 + count > 4:
        writer.simplify(offset)
    while done < count:
        word = skip + done
        if pointer.words[0] == UNKNOWN:
            index = _plus(writer, binary(writer.operand(offset), "/", _uint(writer, 4)), word)
            row = subscript(rows, binary(index, "/", _uint(writer, 4)).text)
            parts.append(subscript(row, binary(index, "%", _uint(writer, 4)).text))
            done += 1
            continue
        further, start = divmod(lane + word, 4)
        if offset.op == Op.Constant:
            row = subscript(rows, str(offset.words[0] // 16 + further))
        else:
            row = subscript(rows, _plus(writer, binary(writer.operand(offset), "/", _uint(writer, 16)), further).text)
        run = min(count - done, 4 - start)
        parts.append(lanes_of(row, 4, start, run))
        done += run
    return parts[0] if len(parts) == 1 else writer.construct(writer.numeric(UINT, count), parts)


def _uint(writer: Writer, number: int) -> Expr:
    return writer.number(str(number), writer.shape(writer.numeric(UINT)))


def _plus(writer: Writer, value: Expr, number: int) -> Expr:
    return binary(value, "+", _uint(writer, number)) if number else value
