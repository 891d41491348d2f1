"""Completion."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator

from lsprotocol import types as lsp

from shadewright.format.scan import directive_name, end_of
from shadewright.front import tokens as T
from shadewright.front.check.calls import signature
from shadewright.front.preprocess.version import DESKTOP_VERSIONS, ES_VERSIONS
from shadewright.front.types import MATRIX
from shadewright.lsp.definitions import Definition, flattened
from shadewright.lsp.dialects import Builtin
from shadewright.lsp.features.hover import builtin_parts, definition_parts, markup
from shadewright.lsp.features.outline import letters_in_order
from shadewright.lsp.files import may_be_included
from shadewright.lsp.index import Scope
from shadewright.lsp.kinds import KINDS
from shadewright.lsp.places import LAST, place_of
from shadewright.lsp.spelling import macro_head
from shadewright.lsp.view import View
from shadewright.source.token import Token

TRIGGERS = [".", ":", "[", "(", '"', "<", "/", "#"]
_MOST_ITEMS = 200  # with more, the list is marked as incomplete, and the editor asks again at the next key
_OPEN_PATH = re.compile(r'#\s*include\s*(["<])((?:[^">]*[/\\])?)([^">/\\]*)$')
_BEHAVIOURS = ["require", "enable", "warn", "disable"]

Offer = tuple[str, Definition | Builtin | str]  # a name, and what it stands for or only its kind


def complete(view: View, position: lsp.Position, trigger: str | None = None) -> lsp.CompletionList:
    """After a trigger character only what that character introduces is offered."""
    offset = view.offset(position)
    start, offers = _offers(view, offset, trigger is not None)
    chosen = _ranked(offers, view.scan.file.code[start:offset])
    # Editors take a word for what is replaced, unless told.
    replaced = None if re.fullmatch(r"\w*", "".join(name for name, _ in chosen)) else view.range(start, offset)
    items = [
        lsp.CompletionItem(
            label=name,
            kind=KINDS[meant if isinstance(meant, str) else meant.kind].completion,
            detail=_detail(view, meant),
            sort_text=f"{rank:03}",
            text_edit=lsp.TextEdit(replaced, name) if replaced else None,
        )
        for rank, (name, meant) in enumerate(chosen[:_MOST_ITEMS])
    ]
    return lsp.CompletionList(is_incomplete=len(chosen) > _MOST_ITEMS, items=items)


def document(view: View, position: lsp.Position, item: lsp.CompletionItem) -> lsp.CompletionItem:
    """Adds what hover would show to an item that was offered at this position."""
    _, offers = _offers(view, view.offset(position), False)
    meant = next((meant for name, meant in offers if name == item.label), None)
    if isinstance(meant, str):
        meant = view.dialect.builtin(item.label)
    if meant is not None:
        item.documentation = markup(
            builtin_parts(view, meant) if isinstance(meant, Builtin) else definition_parts(view, [meant])
        )
    return item


def _ranked(offers: Iterable[Offer], typed: str) -> list[Offer]:
    """Those that have the typed letters in order; first the ones that start with them. Nearer scopes come first."""
    letters = letters_in_order(typed)
    unique: dict[str, Definition | Builtin | str] = {}
    for name, meant in offers:
        if name not in unique and letters.match(name):
            unique[name] = meant
    return sorted(unique.items(), key=lambda offer: not offer[0].lower().startswith(typed.lower()))


def _detail(view: View, meant: Definition | Builtin | str) -> str | None:
    checker = view.dialect.checker
    if isinstance(meant, str):
        return None
    if isinstance(meant, Builtin):
        return meant.forms[0] if meant.forms else None
    if meant.macro is not None:
        return f"#define {macro_head(meant.macro)}"
    if meant.function is not None:
        return signature(checker, meant.function)
    if meant.variable is not None:
        return checker.spell(meant.variable.type)
    return meant.spec.token.text if meant.spec is not None else meant.kind


def _offers(view: View, offset: int, is_triggered: bool) -> tuple[int, Iterable[Offer]]:
    """With the offset where the text that they replace starts."""
    around, code = view.around, view.scan.file.code
    line = around.directive(offset)
    if line and (path := _OPEN_PATH.match(code, line[0].offset, offset)):
        return path.start(3), _paths(view, path[2], path[1] == '"')
    if around.in_comment(offset):
        return offset, []
    number, start = around.number_from(offset), offset
    last = view.tokens[number - 1] if number else None
    if last is not None and end_of(last) >= offset:
        if last.text.startswith('"') and (last.kind != T.STRING or end_of(last) > offset):
            return last.offset + 1, _choices(view, number - 1, "")
        if last.kind == T.NUMBER and directive_name(line) != "version":
            return offset, []
        if last.kind in (T.NAME, T.NUMBER):
            number, start = number - 1, last.offset
    if line and (special := _in_directive(view, line, sum(token.offset < start for token in line))) is not None:
        return start, special
    if around.names_attribute(number):
        path_start = view.tokens[around.path_start(number)].offset if around.text(number - 1) == "::" else start
        return path_start, _described(view.dialect.attribute_names(), view.dialect.attribute)
    return start, _in_code(view, number, start, bool(line), is_triggered)


def _described(names: list[str], describe: Callable[[str], Builtin | None]) -> list[Offer]:
    return [(name, describe(name) or "keyword") for name in names]


def _in_directive(view: View, line: list[Token], word: int) -> Iterable[Offer] | None:
    """`word` counts from the #. None in a macro's body, which is code."""
    name = directive_name(line)
    if word == 1:
        return [(each, "keyword") for each in view.dialect.directives]
    if name == "extension":
        return [(each, "value") for each in (view.dialect.extension_names() if word == 2 else _BEHAVIOURS)]
    if name == "version":
        versions = [*DESKTOP_VERSIONS[::-1], *ES_VERSIONS] if word == 2 else ["core", "compatibility", "es"]
        return [(each, "value") for each in versions]
    if name in ("if", "elif", "ifdef", "ifndef", "undef"):
        return [*_macros(view, line[0].offset), *[("defined", "keyword")] * (name in ("if", "elif"))]
    return None if name == "define" and word > 2 else []


def _in_code(view: View, number: int, start: int, in_macro: bool, is_triggered: bool) -> Iterator[Offer]:
    around, dialect = view.around, view.dialect
    before = around.text(number - 1)
    place = LAST if in_macro else view.place(start)
    if before == ".":
        type = view.type_before(number - 1)
        yield from _in_scope(view.index.members_of_type(type))
        yield from (
            (name, "field")
            for name in (sorted(dialect.swizzles(type), key=_swizzle_order) if type.kind <= MATRIX else [])
        )
        yield from view.builtin_members(type).items()
    elif before == "::":
        yield from _in_scope(view.scopes_for(number, place)[0])
        prefix = f"{around.text(number - 2)}::"
        for name in [name for name in dialect.names() if name.startswith(prefix)]:
            yield name.removeprefix(prefix), dialect.builtin(name) or "type"
    elif around.names_layout(number):
        yield from _described(dialect.layout_names(), dialect.layout)
    elif around.names_semantic(number) and dialect.semantic_names():
        yield from _described(dialect.semantic_names(), dialect.semantic)
    elif choices := _choices(view, number, '"'):
        yield from choices
    elif not is_triggered:
        scopes = view.index.scopes(place)
        later = {each for found in view.index.by_item[view.index.item_number(place) + 1 :] for each in flattened(found)}
        for scope in scopes:
            yield from (offer for offer in _in_scope(scope) if offer[1] not in later)
        yield from _macros(view, start)
        yield from ((name, kind) for name, kind in dialect.names().items() if "::" not in name)


def _swizzle_order(name: str) -> tuple[bool, int, int]:
    return name[0] in "rgba", len(name), "xyzwrgba".find(name[0])


def _in_scope(scope: Scope) -> Iterator[Offer]:
    return ((name, found[0]) for name, found in scope.items() if name.isidentifier())


def _macros(view: View, offset: int) -> Iterator[Offer]:
    place = view.place(offset)
    yield from ((name, found[0]) for name, found in view.index.macros.items() if place_of(found[0].token) < place)
    yield from ((name, "macro") for name in view.analysis.options.defines)


def _choices(view: View, number: int, quote: str) -> list[Offer]:
    """The strings that an attribute takes here."""
    name, place = view.around.attribute_argument(number) or ("", 0)
    attribute = view.dialect.attribute(name) if name else None
    if attribute is None or place >= len(attribute.parameters):
        return []
    return [(f"{quote}{choice}{quote}", "value") for choice in attribute.parameters[place].choices]


def _paths(view: View, typed_folder: str, is_quoted: bool) -> Iterator[Offer]:
    options = view.analysis.options
    typed_folder = typed_folder.replace("\\", "/")
    folders = [
        os.path.join(root, typed_folder) for root in [os.path.dirname(view.path)] * is_quoted + options.include_dirs
    ]
    for name, real in options.virtual_dirs.items():
        if typed_folder.startswith(name + "/"):
            folders = [os.path.join(real, typed_folder[len(name) + 1 :])]
        elif typed_folder and name.startswith(typed_folder):
            yield name[len(typed_folder) :].partition("/")[0] + "/", "folder"
    for folder in folders if typed_folder != "/" else []:
        try:
            entries = sorted(os.scandir(folder), key=lambda each: each.name)
        except (OSError, ValueError):
            continue
        for entry in entries:
            if entry.is_dir() and not entry.name.startswith("."):
                yield entry.name + "/", "folder"
            elif may_be_included(entry.name) and entry.path != view.path:
                yield entry.name, "file"
