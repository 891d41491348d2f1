"""Definitions, references, highlights and rename."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from shadewright.format.scan import end_of
from shadewright.front import tokens as T
from shadewright.lsp.index import lookup
from shadewright.lsp.positions import is_spelt_out, written
from shadewright.lsp.view import Meaning, View, uri_of
from shadewright.lsp.workspace import Workspace

_Key = tuple[str, int]  # a declaration's path and offset, which is the same in every analysis that reads the file
_START = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))


def definition(view: View, position: lsp.Position) -> list[lsp.Location]:
    if (path := view.included_at(view.offset(position))) is not None:
        return [lsp.Location(uri_of(path), _START)]
    number = view.around.touching(view.offset(position))
    found = view.meaning(number).definitions if number is not None else []
    # From a prototype to the body.
    bodies = [(view.index.declared_at(each.function.token) if each.function else []) or [each] for each in found]
    return [view.location(each.token) for each in dict.fromkeys(body[0] for body in bodies)]


def _keys(view: View, meaning: Meaning) -> set[_Key]:
    tokens = [written(each.token) for found in meaning.definitions for each in view.index.declarations_of(found)]
    return {(token.file.path, token.offset) for token in tokens}


_Use = tuple[View, int, Meaning]


def _spellings(views: Iterable[View], name: str) -> list[tuple[_Use, set[_Key]]]:
    """Wherever the name is written, in quotes too, with what it stands for there."""
    forms = (name, f'"{name}"')
    uses = [
        (view, at, view.meaning(at)) for view in views for at, token in enumerate(view.tokens) if token.text in forms
    ]
    return [(use, _keys(use[0], use[2])) for use in uses]


def _all_uses(workspace: Workspace, view: View, number: int, with_tied: bool = False) -> list[_Use]:
    """One spelling, as in a macro, may stand for several things. They are then tied: none can be renamed alone."""
    meaning, name = view.meaning(number), view.tokens[number].text
    if not meaning.definitions:
        return []
    first, wanted = meaning.definitions[0], _keys(view, meaning)
    spellings = _spellings(workspace.views_with(name, view, first.kind == "parameter" or first.until is not None), name)
    while with_tied and (more := {key for _, keys in spellings if keys & wanted for key in keys} - wanted):
        wanted |= more
    return list({(use[0].path, use[1]): use for use, keys in spellings if keys & wanted}.values())


def _range(view: View, number: int) -> lsp.Range:
    token = view.tokens[number]
    quote = token.kind == T.STRING
    return view.range(token.offset + quote, end_of(token) - quote)


def references(workspace: Workspace, view: View, position: lsp.Position, with_declaration: bool) -> list[lsp.Location]:
    number = view.name_at(position)
    return [
        lsp.Location(uri_of(each.path), _range(each, at))
        for each, at, meaning in (_all_uses(workspace, view, number) if number is not None else [])
        if with_declaration or not meaning.is_declaration
    ]


def highlights(view: View, position: lsp.Position) -> list[lsp.DocumentHighlight]:
    number = view.name_at(position)
    if number is None:
        return []
    meaning, name = view.meaning(number), view.tokens[number].text
    if meaning.builtin is not None:
        numbers = [at for at, token in enumerate(view.tokens) if token.text == name and view.meaning(at).builtin]
    else:
        wanted = _keys(view, meaning)
        numbers = [use[1] for use, keys in _spellings([view], name) if keys & wanted]
    kinds = lsp.DocumentHighlightKind
    return [
        lsp.DocumentHighlight(_range(view, at), kinds.Write if _is_assigned(view, at) else kinds.Read) for at in numbers
    ]


def _is_assigned(view: View, number: int) -> bool:
    after = number + 1
    depth = 0
    while after < len(view.tokens) - 1 and (
        depth or view.around.text(after) in (".", "[") or view.around.text(after - 1) == "."
    ):
        depth += (view.around.text(after) == "[") - (view.around.text(after) == "]")
        after += 1
    is_stepped = not {"++", "--"}.isdisjoint((view.around.text(number - 1), view.around.text(after)))
    return is_stepped or (after < len(view.tokens) and view.tokens[after].kind >= T.ASSIGN)


def _refusal(message: str) -> JsonRpcException:
    return JsonRpcException(message, lsp.LSPErrorCodes.RequestFailed)


def _renamable(view: View, position: lsp.Position) -> int | None:
    number = view.name_at(position)
    found = view.meaning(number).definitions if number is not None else []
    return number if found and all(is_spelt_out(each.token) for each in found) else None


def prepare_rename(view: View, position: lsp.Position) -> lsp.Range | None:
    number = _renamable(view, position)
    return None if number is None else _range(view, number)


def rename(workspace: Workspace, view: View, position: lsp.Position, new_name: str) -> lsp.WorkspaceEdit | None:
    """Refuses a name that would make any use mean something else."""
    number = _renamable(view, position)
    if number is None:
        return None
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", new_name):
        raise _refusal(f"'{new_name}' is not a name")
    if view.dialect.is_reserved(new_name):
        raise _refusal(f"'{new_name}' is reserved")
    changes: dict[str, list[lsp.TextEdit]] = {}
    for each, at, meaning in _all_uses(workspace, view, number, True):
        if new_name != view.tokens[number].text and _is_taken(each, at, meaning, new_name):
            raise _refusal(
                f"'{new_name}' already means something else at {each.path}:{_range(each, at).start.line + 1}"
            )
        changes.setdefault(uri_of(each.path), []).append(lsp.TextEdit(_range(each, at), new_name))
    return lsp.WorkspaceEdit(changes=changes)


def _is_taken(view: View, number: int, meaning: Meaning, name: str) -> bool:
    index, first = view.index, meaning.definitions[0]
    if name in index.macros or name in view.analysis.options.defines:
        return True
    if first.macro is not None:
        return any(token.text == name for token in index.tokens)
    holder = index.holder_of(first)
    if holder is not None and name in index.members([holder]):
        return True
    if holder is not None and not holder.is_open and (view.around.text(number - 1) == "." or meaning.is_declaration):
        return False
    place = view.place(view.tokens[number].offset)
    if meaning.is_declaration and any(each.name == name for each in index.later_locals(first, place)):
        return True
    is_used_builtin = name in view.dialect.names() and any(token.text == name for token in index.tokens)
    return is_used_builtin or bool(lookup(view.scopes_for(number, place), name))
