"""Hover."""

from __future__ import annotations

import re

from lsprotocol import types as lsp

from shadewright.format.scan import end_of
from shadewright.front.preprocess.macros import spell
from shadewright.front.syntax import Field
from shadewright.front.types import ERROR
from shadewright.lsp import spelling
from shadewright.lsp.definitions import Definition
from shadewright.lsp.dialects import Builtin
from shadewright.lsp.places import token_number
from shadewright.lsp.view import View
from shadewright.source.lines import use_site

_MOST_FORMS = 8
_EXPANSION_REACH = 1000  # tokens on each side of where a macro's expansion should lie
_MARKUP = re.compile(r"([\\`*_\[\]<>#&|~])")


def as_markdown(text: str) -> str:
    """A shader's comments stay text: they cannot add links, images or HTML."""
    return _MARKUP.sub(r"\\\1", text).replace("\n", "  \n")


def markup(parts: list[str]) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(filter(None, parts)))


def _code(view: View, lines: list[str]) -> str:
    if not lines:
        return ""
    more = [f"// and {len(lines) - _MOST_FORMS} more"] if len(lines) > _MOST_FORMS else []
    text = "\n".join([*lines[:_MOST_FORMS], *more])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{view.dialect.language}\n{text}\n{fence}"


def builtin_parts(view: View, builtin: Builtin) -> list[str]:
    parameters = "\n".join(f"- `{each.label}`: {as_markdown(each.description)}" for each in builtin.parameters)
    return [_code(view, builtin.forms), as_markdown(builtin.description), parameters]


def definition_parts(view: View, definitions: list[Definition]) -> list[str]:
    index, first = view.index, definitions[0]
    lines = list(dict.fromkeys(spelling.declaration_of(index, each) for each in definitions))
    variable = first.variable
    if variable is not None and variable.value is not None:
        lines[0] += f" = {spelling.value_text(index, variable.type, variable.value)}"
    comments = (spelling.comment_of(index, each) for each in [first, *index.declarations_of(first)])
    notes = [next(filter(None, comments), "")]
    if first.kind in ("field", "variable"):
        notes += spelling.layouts_of(index, first)
    return [_code(view, lines), *map(as_markdown, notes)]


def hover(view: View, position: lsp.Position) -> lsp.Hover | None:
    offset = view.offset(position)
    number = view.around.touching(offset)
    if number is None:
        return None
    parts = _name_parts(view, number) if view.around.is_name(number) else []
    if (path := view.included_at(offset)) is not None:
        parts = [as_markdown(path)]
    parts += _argument_parts(view, number)
    token = view.tokens[number]
    return lsp.Hover(markup(parts), view.range(token.offset, end_of(token))) if any(parts) else None


def _name_parts(view: View, number: int) -> list[str]:
    meaning = view.meaning(number)
    if meaning.builtin is not None:
        return builtin_parts(view, meaning.builtin)
    if meaning.definitions:
        macro = meaning.definitions[0].macro
        expansion = _expansion(view, number, macro.parameters is not None) if macro is not None else ""
        shown = ["Expands to", _code(view, [expansion])] if macro and expansion not in ("", spell(macro.body)) else []
        return definition_parts(view, meaning.definitions) + shown
    node = meaning.node
    if isinstance(node, Field) and node.type is not ERROR:
        value = f" = {spelling.value_text(view.index, node.type, node.value)}" if node.value is not None else ""
        return [_code(view, [f"{view.dialect.checker.spell(node.type)} {node.token.text}{value}"])]
    return []


def _expansion(view: View, number: int, has_arguments: bool) -> str:
    """The tokens that the preprocessor made of this use of a macro."""
    start = end = view.tokens[number].offset
    depth = 0
    for token in view.tokens[number + 1 :] if has_arguments else []:
        depth += (token.text == "(") - (token.text == ")")
        end = token.offset
        if depth <= 0:
            break
    middle = token_number(view.index.tokens, view.place(start))
    near = view.index.tokens[max(middle - _EXPANSION_REACH, 0) : middle + _EXPANSION_REACH]
    made = [token for token in near if (site := use_site(token)).file is view.file and start <= site.offset <= end]
    return spelling.shortened(spell(made))


def _argument_parts(view: View, number: int) -> list[str]:
    name, place = view.around.attribute_argument(number) or ("", 0)
    attribute = view.dialect.attribute(name) if name else None
    if attribute is None or not attribute.parameters:
        return []
    if place >= len(attribute.parameters) and not attribute.parameters[-1].label.endswith("..."):
        return []
    parameter = attribute.parameters[min(place, len(attribute.parameters) - 1)]
    return [f"`{parameter.label}` of `{attribute.name}`: {as_markdown(parameter.description)}"]
