"""One file as an analysis has seen it, and what each of its names means."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cache, cached_property

from lsprotocol import types as lsp
from pygls.uris import from_fs_path

from shadewright.format.scan import Scan, directive_name, end_of
from shadewright.front import tokens as T
from shadewright.front.syntax import Call, Expr, Field, Name
from shadewright.front.types import ARRAY, ERROR, SCALAR, VECTOR, Type, numeric
from shadewright.lsp.definitions import Definition
from shadewright.lsp.dialects import Builtin
from shadewright.lsp.index import Index, Scope, lookup
from shadewright.lsp.places import LAST, Place, place_in, place_of
from shadewright.lsp.positions import Positions, written
from shadewright.lsp.surroundings import Surroundings
from shadewright.source.token import SourceFile, Token

_LONGEST_CHAIN = 50


@dataclass
class Meaning:
    definitions: list[Definition] = field(default_factory=list)  # several if no one overload fits
    builtin: Builtin | None = None
    node: Expr | None = None
    is_declaration: bool = False

    def __bool__(self) -> bool:
        return bool(self.definitions or self.builtin)


def uri_of(path: str) -> str:
    """A document that is not on disk has its URI for a path."""
    return (from_fs_path(path) if os.path.isabs(path) else None) or path


class View:
    def __init__(self, index: Index, file: SourceFile, positions: Positions) -> None:
        self.index = index
        self.analysis = index.analysis
        self.dialect = index.analysis.dialect
        self.file = file
        self.path = file.path
        self.positions = positions
        self._builtin = cache(self.dialect.builtin)
        self._declared: dict[int, dict[tuple[int, str], list[Definition]]] = {}

    @cached_property
    def scan(self) -> Scan:
        """Not made before a request needs it: diagnostics do not."""
        return self.analysis.scan(self.file)

    @cached_property
    def tokens(self) -> list[Token]:
        return self.scan.tokens

    @cached_property
    def around(self) -> Surroundings:
        return Surroundings(self.scan)

    def offset(self, position: lsp.Position) -> int:
        return self.positions.offset(self.scan.file, position)

    def range(self, start: int, end: int) -> lsp.Range:
        return self.positions.range(self.scan.file, start, end)

    def place(self, offset: int) -> Place:
        return place_in(self.file, offset)

    def location(self, token: Token) -> lsp.Location:
        token = written(token)
        return lsp.Location(uri_of(token.file.path), self.positions.of_token(token))

    def name_at(self, position: lsp.Position) -> int | None:
        number = self.around.touching(self.offset(position))
        return number if number is not None and self.around.is_name(number) else None

    def included_at(self, offset: int) -> str | None:
        """The file that the #include on this line has found."""
        line = self.around.directive(offset)
        for token, path in self.analysis.source.includes if len(line) > 2 else []:
            if token.file is self.file and token.offset == line[2].offset:
                return path
        return None

    def meaning(self, number: int) -> Meaning:
        """What the checker has said of a name comes first. Lookup by scope serves for types and for broken code."""
        token = self.tokens[number]
        line = self.around.directive(token.offset)
        if token.kind == T.STRING:
            attribute, _ = self.around.attribute_argument(number) or ("", 0)
            return Meaning(
                self.index.globals.get(token.text[1:-1], []) if attribute.lower() == "patchconstantfunc" else []
            )
        if token.kind != T.NAME:
            return Meaning()
        if line and (directive_name(line) != "define" or token.offset <= line[min(2, len(line) - 1)].offset):
            is_operand = token is not line[1] and directive_name(line) not in ("error", "warning", "pragma")
            is_path = directive_name(line) == "include" and token is not line[2]
            return (
                self._macro(token, True, directive_name(line) == "define") if is_operand and not is_path else Meaning()
            )
        if line and token.text in _macro_parameters(line):
            return Meaning()
        if declared := self._declared_here(token, bool(line)):
            return Meaning(declared, is_declaration=True)
        nodes = self.index.nodes_at(self.file, token)
        if not nodes and (macro := self._macro(token, bool(line), False)):
            if self.around.text(number + 1) == "(" or not any(
                each.macro and each.macro.parameters is not None for each in macro.definitions
            ):
                return macro
        meaning = self._checked(nodes)
        if not meaning:
            annotation = None if nodes else self._annotation(number)
            meaning = self._by_scope(number, bool(line)) if annotation is None else annotation
        meaning.node = nodes[-1] if nodes else None
        return meaning

    def _macro(self, token: Token, anywhere: bool, is_declaration: bool) -> Meaning:
        place = self.place(token.offset)
        defined = self.index.macros.get(token.text, [])
        earlier = [definition for definition in defined if place_of(definition.token) <= place]
        if earlier or (defined and anywhere):
            return Meaning(earlier[-1:] or defined[:1], is_declaration=is_declaration)
        value = self.analysis.options.defines.get(token.text)
        if value is None:
            return Meaning()
        return Meaning(
            builtin=Builtin(token.text, "macro", "Defined by the settings.", [f"#define {token.text} {value}"])
        )

    def _declared_here(self, token: Token, in_macro: bool) -> list[Definition]:
        """A name in a macro's body is declared wherever the macro is used."""
        index = self.index
        key = -2 if in_macro else index.item_number(self.place(token.offset))
        if key not in self._declared:
            found = index.declared_by_macros if in_macro else index.declared_near(self.place(token.offset)).values()
            table = self._declared[key] = {}
            for definition in found:
                if definition.token.file is self.file and definition.is_named:
                    table.setdefault((definition.token.offset, definition.name), []).append(definition)
        return self._declared[key].get((token.offset, token.text), [])

    def _checked(self, nodes: list[Expr]) -> Meaning:
        found: list[Definition] = []
        for node in nodes:
            if isinstance(node, Name) and node.variable is not None:
                found += self.index.declared_at(node.variable.token)
            elif isinstance(node, Call) and node.function is not None and node.function.token is not None:
                found += self.index.declared_at(node.function.token)
            elif isinstance(node, Call) and isinstance(node.callee, Name) and node.function is not None:
                first = node.arguments[0].type if node.arguments else None
                return Meaning(builtin=self._builtin(node.token.text, first))
            elif isinstance(node, Field):
                found += self.index.members_of_type(node.operand.type).get(node.token.text, [])
        return Meaning([each for each in dict.fromkeys(found) if each.name == nodes[0].token.text])

    def _annotation(self, number: int) -> Meaning | None:
        """Such a word is no name of any scope, even if one is spelt alike."""
        around, text = self.around, self.around.text(number)
        if around.names_attribute(number):
            return Meaning(builtin=self.dialect.attribute(around.path_text(number)))
        if around.names_layout(number):
            return Meaning(builtin=self.dialect.layout(text))
        if self.dialect.names().get(text) == "keyword" and around.is_name(number + 1):
            return Meaning(builtin=self._builtin(text))
        if around.names_semantic(number):
            return Meaning(builtin=self.dialect.semantic(text))
        return Meaning() if around.names_register(number) else None

    def _by_scope(self, number: int, in_macro: bool) -> Meaning:
        token, before = self.tokens[number], self.around.text(number - 1)
        if before == ".":
            receiver = self.type_before(number - 1)
            members = self.index.members_of_type(receiver).get(token.text, [])
            return Meaning(members, None if members else self.builtin_members(receiver).get(token.text))
        found = lookup(self.scopes_for(number, LAST if in_macro else self.place(token.offset)), token.text)
        return Meaning(found, None if found else self._builtin(self.around.path_text(number)))

    def builtin_members(self, type: Type) -> dict[str, Builtin]:
        """The methods, and the fields that the source does not declare."""
        found = dict(self.dialect.methods(type))
        content = self.dialect.content(type)
        for member in [] if self.index.members_of_type(type) else content.members:
            if member.name:
                known = self.dialect.describe_member(member.name)
                found[member.name] = Builtin(
                    member.name, "field", known, [f"{self.dialect.checker.spell(member.type)} {member.name}"]
                )
        return found

    def scopes_for(self, number: int, place: Place) -> list[Scope]:
        """Where a name is looked up, given any `a::b::` before it."""
        around = self.around
        parts = [each for each in around.qualifiers(number) if self.dialect.names().get(around.text(each)) != "keyword"]
        scopes = [self.index.globals] if around.text([*parts, number][0] - 1) == "::" else self.index.scopes(place)
        for part in parts:
            scopes = [self.index.members(lookup(scopes, self.around.text(part)))]
        return scopes

    def type_before(self, dot: int, depth: int = 0) -> Type:
        """The type of the expression that ends before this token."""
        if dot + 1 < len(self.tokens):
            for node in self.index.nodes_at(self.file, self.tokens[dot + 1]):
                member = node.callee if isinstance(node, Call) else node
                if isinstance(member, Field) and member.operand.type is not ERROR:
                    return member.operand.type
        last, around = dot - 1, self.around
        if last < 0 or depth > _LONGEST_CHAIN:
            return ERROR
        if around.text(last) == "]":
            holder = self.type_before(around.opener(last), depth + 1)
            return holder.element if SCALAR < holder.kind <= ARRAY else self.dialect.subscripted(holder)
        if around.text(last) == ")":
            opener = around.opener(last)
            return self.type_before(opener if around.is_name(opener - 1) else last, depth + 1)
        return self._type_of_name(last, depth + 1) if around.is_name(last) else ERROR

    def _type_of_name(self, number: int, depth: int) -> Type:
        token = self.tokens[number]
        for node in self.index.nodes_at(self.file, token):
            if node.type is not ERROR:
                return node.type
        if self.around.text(number - 1) == ".":
            receiver = self.type_before(number - 1, depth)
            holder = self.dialect.content(receiver)
            if holder.kind <= VECTOR:
                return numeric(holder.base, len(token.text)) if len(token.text) <= 4 else ERROR
            if (member := holder.member_index(token.text)) >= 0:
                return holder.members[member].type
            definitions = self.index.members_of_type(receiver).get(token.text, [])
        else:
            definitions = self._by_scope(number, False).definitions
        return self.index.type_of(definitions[-1]) if definitions else ERROR


def _macro_parameters(line: list[Token]) -> list[str]:
    if len(line) < 4 or line[3].kind != T.LEFT_PAREN or line[3].offset != end_of(line[2]):
        return []
    texts = [token.text for token in line[4:]]
    return texts[: texts.index(")")] if ")" in texts else texts
