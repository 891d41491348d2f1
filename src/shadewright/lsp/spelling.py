"""Definitions as people read them: the declaration, its comment, its value and its place in a buffer."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator

from shadewright.format import format_source
from shadewright.front import types
from shadewright.front.packing import Packing
from shadewright.front.preprocess.macros import spell
from shadewright.front.preprocessed import Macro
from shadewright.front.symbols import Variable
from shadewright.front.syntax import Declaration
from shadewright.front.types import MATRIX, REFERENCE, STRUCT, Type, innermost
from shadewright.lsp.definitions import Definition
from shadewright.lsp.index import Index
from shadewright.source.lines import use_site
from shadewright.source.token import Token
from shadewright.spirv.shape import Number

_LONGEST = 600  # characters of code
_MOST_NUMBERS = 16
_COMMENT_MARKS = re.compile(r"^\s*(?://+[!<]*|/\*+[!<]*|\*+(?!/))? ?|\s*\*+/\s*$")
_TRAILING_COMMENT = re.compile(r"[;,]\s*(//.*|/\*.*\*/)\s*$")


def shortened(code: str) -> str:
    return code if len(code) <= _LONGEST else code[:_LONGEST] + " ..."


def macro_head(macro: Macro) -> str:
    parameters = ", ".join(macro.parameters or []).replace("__VA_ARGS__", "...")
    return macro.name.text + ("" if macro.parameters is None else f"({parameters})")


def declaration_of(index: Index, definition: Definition) -> str:
    """As the parser saw it, without its body or initializer."""
    if definition.macro is not None:
        return shortened(f"#define {macro_head(definition.macro)} {spell(definition.macro.body)}".rstrip())
    item, statement, tokens = definition.item, definition.statement, index.tokens
    name = _number_of(index, definition, definition.token)
    if item is None or name is None or definition.kind == "enumerator":
        return definition.name
    if definition.kind == "variable" and definition.spec is None and statement is not None:  # a block's instance
        block = _number_of(index, definition, statement.token) or name
        head = tokens[item.start : block + 1]
    elif isinstance(statement, Declaration) and definition.spec is not None:
        first = _number_of(index, definition, statement.declarators[0].token) or name
        start = _start(tokens, first, item.start)
        head = tokens[start:first] if tokens[first - 1].text != "}" else [definition.spec.token]
    else:
        head = tokens[_start(tokens, name, item.start) : name]
    gap = "" if head and head[-1].text == "::" else " "
    return format_source(shortened(spell(head) + gap + spell(tokens[name : _end(tokens, name, item.end)]))).strip()


def _number_of(index: Index, definition: Definition, token: Token) -> int | None:
    if definition.item is None:
        return None
    try:
        return index.tokens.index(token, definition.item.start, definition.item.end)
    except ValueError:  # the parser has made it from several, as for an operator
        places = range(definition.item.start, definition.item.end)
        return next(
            (at for at in places if (index.tokens[at].file, index.tokens[at].offset) == (token.file, token.offset)),
            None,
        )


def _start(tokens: list[Token], name: int, limit: int) -> int:
    depth = 0
    for at in range(name - 1, limit - 1, -1):
        text = tokens[at].text
        depth += {")": 1, "]": 1, ">": 1, ">>": 2, "(": -1, "[": -1, "<": -1}.get(text, 0)
        if depth < 0 or text in (";", "{", "}") or (not depth and text in (",", ":")):
            return at + 1
    return limit


def _end(tokens: list[Token], name: int, limit: int) -> int:
    depth = 0
    for at in range(name + 1 + (tokens[name].text == "operator"), limit):
        text = tokens[at].text
        depth += (text in ("(", "[")) - (text in (")", "]"))
        if (
            (depth < 0 and tokens[name].text != "operator")
            or text in (";", "{", "}")
            or (not depth and text in (",", "=", "<", ">"))
        ):
            return at
    return limit


def comment_of(index: Index, definition: Definition) -> str:
    """The one after it on its line, or else those directly above it."""
    site = use_site(definition.token)
    code = site.file.code
    rest = code[site.offset : code.find("\n", site.offset)]
    after = re.search(r"\s(//.*|/\*.*\*/)\s*$", rest) if definition.macro else _TRAILING_COMMENT.search(rest)
    if after is not None and "{" not in rest[: after.start()] and (definition.kind != "parameter" or ";" not in rest):
        return _unmarked([after[1]])
    name = _number_of(index, definition, definition.token)
    if definition.item is not None and name is not None:
        site = use_site(index.tokens[_start(index.tokens, name, definition.item.start)])
    line_start = site.file.code.rfind("\n", 0, site.offset) + 1
    if definition.macro is None and site.file.code[line_start : site.offset].strip():
        return ""
    return _unmarked(list(_comment_lines_above(site.file.code, line_start))[::-1])


def _comment_lines_above(code: str, end: int) -> Iterator[str]:
    while end:
        start = code.rfind("\n", 0, end - 1) + 1
        line = code[start:end].strip()
        if line.endswith("*/") and not line.startswith("//"):
            opening = max(code.rfind("/*", 0, end - 3), 0)
            start = code.rfind("\n", 0, opening) + 1
            if code[start:opening].strip():
                return
        elif not line.startswith("//"):
            return
        yield from code[start : end - 1].split("\n")[::-1]
        end = start


def _unmarked(lines: list[str]) -> str:
    bare = [_COMMENT_MARKS.sub("", line).rstrip() for line in lines]
    return "\n".join(line for line in bare if not re.fullmatch(r"[-=*/]{3,}", line)).strip()


def value_text(index: Index, type: Type, value: list[Number]) -> str:
    numbers = [_number_text(number, innermost(type).base) for number in value[:_MOST_NUMBERS]]
    listed = ", ".join(numbers + ["..."] * (len(value) > _MOST_NUMBERS))
    return listed if len(value) == 1 else f"{index.analysis.dialect.checker.spell(type)}({listed})"


def _number_text(number: Number, base: int) -> str:
    if base == types.B1:
        return "true" if number else "false"
    if isinstance(number, float) and base != types.F64 and abs(number) < 3e38:
        exact = struct.pack("f", number)
        return repr(next(x for x in (float(f"{number:.{n}g}") for n in range(1, 18)) if struct.pack("f", x) == exact))
    return str(number)


def layouts_of(index: Index, definition: Definition) -> list[str]:
    """Where a member lies in each block that holds it."""
    found: list[str] = []
    for name, block, packing in _blocks(index):
        pending = [(block, packing)]
        for holder, rules in pending:
            for number, member in enumerate(holder.members):
                inner = innermost(member.type), rules.oriented(member.row_major)
                if member.token is definition.token:
                    within = name if holder is block else f"{holder.name}, as laid out in {name}"
                    found.append(f"In {within}: {_layout_text(holder, rules, number)}.")
                elif inner[0].kind == STRUCT and inner not in pending:
                    pending.append(inner)
    return list(dict.fromkeys(found))


def _blocks(index: Index) -> Iterator[tuple[str, Type, Packing]]:
    seen: set[Type] = set()
    for symbol in index.analysis.dialect.global_symbols():
        holder = symbol.block or symbol if isinstance(symbol, Variable) else symbol
        type = innermost(holder.type)
        type = type.element if type.kind == REFERENCE else type
        if type.kind == STRUCT and type.packing is not None and type not in seen:
            seen.add(type)
            yield type.name.removeprefix("type."), type, type.packing


def _layout_text(holder: Type, packing: Packing, number: int) -> str:
    layout, member = packing.layout(holder), holder.members[number]
    rules = packing.oriented(member.row_major)
    offset, size = layout.offsets[number], rules.size(member.type)
    parts = [f"offset {offset}", *[f"size {size}"] * (not member.type.runtime_sized)]
    if MATRIX <= member.type.kind <= types.ARRAY:
        parts.append(f"stride {rules.stride(member.type)}")
    ends = [
        at + packing.oriented(m.row_major).size(m.type) for at, m in zip(layout.offsets, holder.members, strict=True)
    ]
    before = offset - max((end for end in ends if end <= offset), default=0)
    after = min((at for at in layout.offsets if at > offset), default=layout.size) - offset - size
    parts += [f"{count} bytes of padding {side}" for count, side in ((before, "before"), (after, "after")) if count > 0]
    return ", ".join(parts)
