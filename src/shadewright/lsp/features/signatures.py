"""Signature help, for functions, methods, macros and attributes."""

from __future__ import annotations

from lsprotocol import types as lsp

from shadewright.front.syntax import Call
from shadewright.lsp import spelling
from shadewright.lsp.definitions import Definition
from shadewright.lsp.dialects import Builtin
from shadewright.lsp.index import lookup
from shadewright.lsp.view import Meaning, View


def signature_help(view: View, position: lsp.Position) -> lsp.SignatureHelp | None:
    offset, around = view.offset(position), view.around
    if around.in_comment(offset):
        return None
    for bracket, commas in around.open_brackets(around.number_from(offset)):
        name = around.callee(bracket)
        meaning = view.meaning(name) if name is not None else None
        if name is None or not meaning or (meaning.is_declaration and meaning.definitions[0].macro is None):
            continue
        if meaning.builtin is not None:
            signatures, chosen = _of_builtin(_for_first_argument(view, meaning.builtin, bracket)), None
        else:
            signatures, chosen = _of_overloads(view, name, meaning)
        if signatures:
            fitting = [at for at, each in enumerate(signatures) if len(each.parameters or []) > commas]
            active = chosen if chosen in fitting else next(iter(fitting), chosen or 0)
            last = len(signatures[active].parameters or []) - 1
            is_open_ended = "..." in signatures[active].label
            return lsp.SignatureHelp(signatures, active, min(commas, last) if is_open_ended else commas)
    return None


def _for_first_argument(view: View, builtin: Builtin, bracket: int) -> Builtin:
    """A texture function's overloads depend on the texture."""
    if builtin.kind == "function" and view.around.text(bracket + 2) in (",", ")"):
        return view.dialect.builtin(builtin.name, view.type_before(bracket + 2)) or builtin
    return builtin


def _of_builtin(builtin: Builtin) -> list[lsp.SignatureInformation]:
    notes = [parameter.description for parameter in builtin.parameters]
    is_callable = builtin.kind in ("function", "method", "attribute", "keyword")
    return [
        _information(form, builtin.name, builtin.description, notes)
        for form in builtin.forms
        if "(" in form and is_callable
    ]


def _of_overloads(view: View, name: int, meaning: Meaning) -> tuple[list[lsp.SignatureInformation], int | None]:
    """Also the number of the one that the checker has chosen."""
    index, token = view.index, view.tokens[name]
    if (macro := meaning.definitions[0].macro) is not None:
        comment = spelling.comment_of(index, meaning.definitions[0])
        return [_information(spelling.macro_head(macro), token.text, comment, [])] * (
            macro.parameters is not None
        ), None
    if view.around.text(name - 1) == ".":
        overloads = index.members_of_type(view.type_before(name - 1)).get(token.text, [])
    else:
        overloads = lookup(view.scopes_for(name, view.place(token.offset)), token.text)
    if meaning.definitions[0].kind == "struct" and view.dialect.language == "glsl":
        members = ", ".join(spelling.declaration_of(index, member) for member in meaning.definitions[0].members)
        return [_information(f"{token.text}({members})", token.text, "", [])], None
    distinct: dict[object, Definition] = {}
    for each in [*overloads, *meaning.definitions]:
        if each.kind in ("function", "method"):
            distinct.setdefault(each.function or each, each)
    called = meaning.node.function if isinstance(meaning.node, Call) else None
    signatures = [
        _information(spelling.declaration_of(index, each), token.text, spelling.comment_of(index, each), [])
        for each in distinct.values()
    ]
    return signatures, list(distinct).index(called) if called in distinct else None


def _information(label: str, name: str, description: str, notes: list[str]) -> lsp.SignatureInformation:
    start = label.find(f"{name}(") + len(name) + 1
    parameters: list[lsp.ParameterInformation] = []
    depth = 0
    for at in range(start, len(label)):
        depth += (label[at] in "(<[{") - (label[at] in ")>]}")
        if depth < 0 or (not depth and label[at] == ","):
            if label[start:at] not in ("", "void"):
                note = notes[len(parameters)] if len(parameters) < len(notes) else None
                parameters.append(lsp.ParameterInformation((start, at), note))
            start = at + 2
        if depth < 0:
            break
    return lsp.SignatureInformation(label, description or None, parameters)
