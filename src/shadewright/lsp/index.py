"""Finding definitions in an analysis: by name from a place, by the checker's token, or as members of a type.

Nothing here is worked out before a request needs it, so an edit costs only the front end's own time.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from shadewright.front import tokens as T
from shadewright.front.hlsl.syntax import Group, Using
from shadewright.front.syntax import Call, Expr, Field, FunctionDeclaration, Name, TypeSpec
from shadewright.front.types import ERROR, Type
from shadewright.lsp.analysis import Analysis
from shadewright.lsp.definitions import Definition, declared_by, flattened, locals_of
from shadewright.lsp.places import Place, place_of
from shadewright.source.token import SourceFile, Token

Scope = dict[str, list[Definition]]
_DEEPEST_BASE = 16


def scope_of(definitions: list[Definition]) -> Scope:
    scope: Scope = {}
    for definition in _opened(definitions):
        if definition.is_named:
            scope.setdefault(definition.token.text, []).append(definition)
    return scope


def _opened(definitions: list[Definition]) -> Iterator[Definition]:
    for definition in definitions:
        yield definition
        if definition.is_open:
            yield from _opened(definition.members)


class Index:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.tokens = analysis.source.tokens
        self._locals: dict[Definition, list[Definition]] = {}
        self._declared: dict[int, dict[Token, Definition]] = {}
        self._nodes: dict[SourceFile, dict[tuple[int, str], list[Expr]]] = {}

    @cached_property
    def by_item(self) -> list[list[Definition]]:
        return [declared_by(item.statement, item) for item in self.analysis.items]

    @cached_property
    def top_level(self) -> list[Definition]:
        return [definition for definitions in self.by_item for definition in definitions]

    @cached_property
    def globals(self) -> Scope:
        return scope_of(self.top_level)

    @cached_property
    def macros(self) -> Scope:
        return scope_of([Definition(macro.name, "macro", macro=macro) for macro in self.analysis.source.macros])

    @cached_property
    def _usings(self) -> list[Definition]:
        return [definition for definition in self.top_level if definition.kind == "using"]

    def nodes_at(self, file: SourceFile, token: Token) -> list[Expr]:
        """What the checker made of a name as it is written. One in a macro or a template may have been met often."""
        if file not in self._nodes:
            nodes = self._nodes[file] = {}
            for node in [node for node in self.analysis.checked if node.token.file is file]:
                if type(node) in (Name, Field, Call):
                    nodes.setdefault((node.token.offset, node.token.text), []).append(node)
        return self._nodes[file].get((token.offset, token.text), [])

    def item_number(self, place: Place) -> int:
        """Of the last item that starts at the place or before it, or -1."""
        return bisect_right(self._item_starts, place) - 1

    @cached_property
    def _item_starts(self) -> list[Place]:
        return [place_of(self.tokens[item.start]) for item in self.analysis.items]

    def locals(self, function: Definition) -> list[Definition]:
        if function not in self._locals:
            self._locals[function] = locals_of(function)
        return self._locals[function]

    def declared_near(self, place: Place) -> dict[Token, Definition]:
        """All that the item there declares, by token. One use of a macro may have made several items."""
        last = self.item_number(place)
        if last not in self._declared:
            first = bisect_left(self._item_starts, self._item_starts[last]) if last >= 0 else 0
            found = flattened(
                [definition for each in self.by_item[max(first - 1, 0) : last + 1] for definition in each]
            )
            for function in [each for each in found if isinstance(each.statement, FunctionDeclaration)]:
                found += flattened(self.locals(function))
            self._declared[last] = {definition.token: definition for definition in found}
        return self._declared[last]

    @cached_property
    def declared_by_macros(self) -> list[Definition]:
        return [definition for definition in flattened(self.top_level) if definition.token.macro is not None]

    def declared_at(self, token: Token | None) -> list[Definition]:
        """The definition that a symbol's or a type's token stands for, if the source has one."""
        found = self.declared_near(place_of(token)).get(token) if token is not None else None
        return [found] if found is not None else []

    def scopes(self, place: Place) -> list[Scope]:
        """Those that a name at this place is looked up in, innermost first."""
        scopes = [self.globals]
        for using in self._usings:
            scopes[1:1] = self._imported(using, scopes)
        scopes.reverse()
        number = self.item_number(place)
        inside = self.by_item[number] if number >= 0 else []
        while (holder := self._holder(inside, place)) is not None:
            scopes.append(scope_of(holder.arguments))
            if isinstance(holder.statement, FunctionDeclaration):
                path = holder.statement.path
                if path is not None and path.scope is not None:
                    scopes.append(self.members(self.follow(path.scope, scopes[::-1])))
                inside = [each for each in self.locals(holder) if self._is_visible(each, place)]
                scopes.append({name: found[-1:] for name, found in scope_of(inside).items()})
            else:
                inside = holder.members
                same = lookup(scopes[::-1], holder.name) if holder.kind == "namespace" else []
                scopes.append(self.members(same or [holder]))
            for using in [each for each in inside if each.kind == "using"]:
                scopes[-1:-1] = self._imported(using, scopes[::-1])
        return scopes[::-1]

    def _imported(self, using: Definition, scopes: list[Scope]) -> list[Scope]:
        assert isinstance(using.statement, Using)
        found = self.follow(using.statement.path, scopes)
        return [self.members(found) if using.statement.is_namespace else scope_of(found)]

    def _holder(self, definitions: list[Definition], place: Place) -> Definition | None:
        for definition in reversed(definitions):
            if definition.end is not None and place <= place_of(definition.end):
                # A template's parameters are in scope before its name.
                if place_of((definition.arguments or [definition])[0].token) < place:
                    return definition
        return None

    def holder_of(self, member: Definition) -> Definition | None:
        return next(
            (each for each in self.declared_near(place_of(member.token)).values() if member in each.members), None
        )

    def later_locals(self, local: Definition, place: Place) -> list[Definition]:
        """Those that are declared after it in the same scope."""
        if local.until is None and local.kind != "parameter":
            return []
        near = self.declared_near(place).values()
        return [
            each
            for each in near
            if each.item is local.item and place < place_of(each.token) <= place_of(local.until or each.token)
        ]

    def _is_visible(self, local: Definition, place: Place) -> bool:
        return place_of(local.token) < place and (local.until is None or place <= place_of(local.until))

    def follow(self, path: TypeSpec, scopes: list[Scope]) -> list[Definition]:
        """What `a::b::c` names."""
        if path.scope is None:
            return lookup(scopes, path.token.text)
        inner = self.globals if path.scope.token.kind != T.NAME else self.members(self.follow(path.scope, scopes))
        return inner.get(path.token.text, [])

    def members(self, holders: list[Definition], depth: int = 0) -> Scope:
        """Of a namespace in all its parts, an enumeration, or a struct with its bases."""
        inherited: Scope = {}
        for holder in holders:
            bases = holder.statement.bases if isinstance(holder.statement, Group) else []
            for spec in [holder.spec] if holder.kind == "type" and holder.spec is not None else bases:
                if depth < _DEEPEST_BASE:
                    found = self.declared_at(spec.token) or self.follow(spec, self._around(holder))
                    inherited |= self.members(found, depth + 1)
        return inherited | scope_of([member for holder in holders for member in holder.members])

    def _around(self, holder: Definition) -> list[Scope]:
        return self.scopes(place_of((holder.arguments or [holder])[0].token))

    def members_of_type(self, type: Type) -> Scope:
        content = self.analysis.dialect.content(type)
        declared = self.members(self.declared_at(content.token))
        return declared or scope_of([found for member in content.members for found in self.declared_at(member.token)])

    def type_of(self, definition: Definition) -> Type:
        """Of a variable, or of a function's result."""
        if definition.variable is not None:
            return definition.variable.type
        if definition.function is not None:
            return definition.function.result
        spec = definition.spec  # the checker has not been here, as in a template that is never used
        return (self.analysis.dialect.type_named(spec.token) if spec is not None else None) or ERROR

    def declarations_of(self, definition: Definition) -> list[Definition]:
        """All that declare the same thing: prototypes and a body, a template's forms, or each #define of a name."""
        if definition.macro is not None:
            return self.macros[definition.name]
        if definition.function is not None and not definition.is_template:
            return [each for each in self._functions if each.function is definition.function] or [definition]
        if definition.kind == "namespace" or definition.is_template:
            alike = lookup(self._around(definition), definition.name)
            return [each for each in alike if each.is_template == definition.is_template] or [definition]
        return [definition]

    @cached_property
    def _functions(self) -> list[Definition]:
        return [definition for definition in flattened(self.top_level) if definition.function is not None]


def lookup(scopes: list[Scope], name: str) -> list[Definition]:
    return next((scope[name] for scope in scopes if name in scope), [])
