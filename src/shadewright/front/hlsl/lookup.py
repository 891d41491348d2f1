"""Finding names in scopes."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front import tokens as T
from shadewright.front.hlsl.context import Context, DataField, Scope
from shadewright.front.symbols import Symbol
from shadewright.front.syntax import TypeSpec

TEMPLATE_MARK: Final = "<>"  # after its name, the key of a function template: it may share the name with functions


@final
class FieldName(Symbol):
    def __init__(self, field: DataField, owner: Scope) -> None:
        super().__init__(field.token.text, field.token, field.type)
        self.field = field
        self.owner = owner


def searched(scope: Scope) -> list[Scope]:
    """The scope, and those whose names it has too."""
    found = [scope]
    seen = {scope}
    for each in found:
        if each.base is not None:
            found.append(each.base)
        for imported in each.imports:
            if imported not in seen:
                seen.add(imported)
                found.append(imported)
    return found


def find_in(scope: Scope, name: str) -> Symbol | None:
    symbol = scope.symbols.get(name)
    if symbol is None and (scope.base is not None or scope.imports):
        for other in searched(scope):
            symbol = symbol or other.symbols.get(name) or (other if other.is_complete and other.name == name else None)
    return symbol


def find(context: Context, name: str) -> Symbol | None:
    symbol = context.symbols.get(name)
    scope: Scope | None = context.scope
    while symbol is None and scope is not None:
        symbol = find_in(scope, name)
        scope = scope.parent
    return symbol


def visible_names(context: Context) -> list[str]:
    names: list[str] = []
    scope: Scope | None = context.scope
    while scope is not None:
        names += [name.removesuffix(TEMPLATE_MARK) for each in searched(scope) for name in each.symbols]
        scope = scope.parent
    return names


def builtin_spelling(spec: TypeSpec) -> str:
    """The key that the tables would have for this path, or nothing."""
    scope = spec.scope
    if scope is None or scope.token.kind == T.COLON_COLON:
        return spec.token.text
    return f"vk::{spec.token.text}" if builtin_spelling(scope) == "vk" else ""
