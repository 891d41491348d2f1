"""HLSL's declarations."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front import tokens as T
from shadewright.front.hlsl.syntax import (
    Enumeration,
    Group,
    StaticAssert,
    Technique,
    TemplateDeclaration,
    TemplateParameter,
    Typedef,
    Using,
)
from shadewright.front.hlsl.tables.words import TYPES
from shadewright.front.hlsl.type_parser import TypeParser, Vocabulary, extended, respelled
from shadewright.front.syntax import (
    Assign,
    Block,
    Declaration,
    Declarator,
    Expr,
    FunctionDeclaration,
    If,
    Loop,
    Name,
    Qualifier,
    Stmt,
    Switch,
    TypeSpec,
)
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import Token

_TECHNIQUES: Final = ("technique", "technique10", "technique11", "fxgroup")
_OPENERS: Final = {
    *_TECHNIQUES,
    *"Technique TECHNIQUE typedef using namespace template cbuffer tbuffer static_assert _Static_assert".split(),
}
_STATE_INITIALIZERS: Final = (
    "sampler_state",
    "stateblock_state",
    "compile",
    "compile_fragment",
    "asm",
    "asm_fragment",
    "decl",
)


@final
class HlslParser(TypeParser):
    def __init__(self, tokens: list[Token], diagnostics: Diagnostics, vocabulary: Vocabulary) -> None:
        super().__init__(tokens, diagnostics, vocabulary)
        self.tested: dict[Expr, Stmt] = {}  # the conditions that declare a variable, with that declaration
        self.in_template = False  # the next name that is declared is a template's
        self.in_function = False

    def at(self, position: int) -> HlslParser:
        self.position = position
        self.token = self.tokens[position]
        return self

    def file(self) -> list[Stmt]:
        declarations: list[Stmt] = []
        while (declaration := self.external_declaration()) is not None:
            declarations.append(declaration)
        return declarations

    def starts_declaration(self) -> bool:
        token = self.token
        if token.kind != T.NAME:
            return token.kind == T.COLON_COLON and self.peek(self.after_path(0)).kind == T.NAME
        following = self.peek(1).kind
        if following == T.NAME:
            return True
        if following == T.COLON_COLON or following == T.LESS:
            return self.at_qualifier() or self.peek(self.after_path(0)).kind == T.NAME
        if following == T.LEFT_BRACE:
            return token.text == "struct" or token.text == "enum"
        return following == T.LEFT_PAREN and token.text.endswith("tatic_assert")

    def keyword_statement(self, word: int, token: Token) -> Stmt:
        depth = self.depth
        statement = super().keyword_statement(word, token)
        self.depth = depth
        link = statement if self.tested else None
        while isinstance(link, If):
            following = link.otherwise
            link.otherwise = self.with_tested(following) if following is not None else None
            link = following
        return self.with_tested(statement) if self.tested else statement

    def with_tested(self, statement: Stmt) -> Stmt:
        tested = statement.selector if isinstance(statement, Switch) else None
        tested = statement.condition if isinstance(statement, (If, Loop)) else tested
        declaration = self.tested.pop(tested, None) if tested is not None else None
        return statement if declaration is None else Block(statement.token, [declaration, statement], statement.token)

    def condition(self) -> Expr:
        """`if (int x = y)` is read as `{ int x; if (x = y) }`."""
        self.expect(T.LEFT_PAREN, "'('")
        if not self.starts_declaration():
            return self.closed_expression()
        declaration = self.single_declaration()
        initializer = declaration.declarators[0].initializer if declaration.declarators else None
        if initializer is None:
            self.expected("'='")
            return self.closed_expression()
        self.expect(T.RIGHT_PAREN, "')'")
        name = declaration.declarators[0]
        name.initializer, declaration.qualifiers = None, EMPTY
        tested = Assign(
            Token(T.ASSIGN, "=", name.token.file, name.token.offset, 0, None), Name(name.token), initializer
        )
        self.tested[tested] = declaration
        self.descend()  # for the block, until the statement ends
        return tested

    def closed_expression(self) -> Expr:
        inner = self.expression()
        self.expect(T.RIGHT_PAREN, "')'")
        return inner

    def attributes(self) -> list[Qualifier]:
        if self.token.kind != T.LEFT_BRACKET:
            return EMPTY
        attributes: list[Qualifier] = []
        while self.accept(T.LEFT_BRACKET):
            doubled = self.accept(T.LEFT_BRACKET)
            attributes.append(self.attribute())
            while self.accept(T.COMMA):
                attributes.append(self.attribute())
            for _ in range(1 + doubled):
                self.expect(T.RIGHT_BRACKET, "']'")
        return attributes

    def attribute(self) -> Qualifier:
        token = self.expect(T.NAME, "an attribute")
        while self.accept(T.COLON_COLON):
            token = respelled(token, f"{token.text}::{self.expect(T.NAME, 'an attribute').text}")
        attribute = Qualifier(token)
        attribute.is_attribute = True
        if self.accept(T.LEFT_PAREN):
            attribute.arguments = self.arguments()
        return attribute

    def qualifiers(self) -> list[Qualifier]:
        """Keywords and attributes."""
        qualifiers: list[Qualifier] = EMPTY
        while True:
            if self.token.kind == T.LEFT_BRACKET:
                qualifiers = extended(qualifiers, self.attributes())
            elif self.token.text == "layout" and self.peek(1).kind == T.LEFT_PAREN:
                qualifiers = extended(qualifiers, self.layout())
            elif self.at_qualifier():
                qualifiers = extended(qualifiers, [Qualifier(self.advance())])
            else:
                return qualifiers

    def layout(self) -> list[Qualifier]:
        """glslang lets HLSL have GLSL's `layout(...)`. Each entry is read as the `vk::` attribute of its name."""
        keyword = self.advance()
        entries: dict[str, Qualifier] = {}
        while self.accept(T.COMMA if entries else T.LEFT_PAREN):
            token = self.expect(T.NAME, "a name")
            entry = entries[token.text] = Qualifier(respelled(token, f"vk::{token.text}"))
            entry.is_attribute = True
            entry.arguments = [self.assignment()] if self.accept(T.ASSIGN) else EMPTY
        self.expect(T.RIGHT_PAREN, "',' or ')'")
        if "set" in entries and "binding" in entries:
            entries["binding"].arguments = entries["binding"].arguments + entries.pop("set").arguments
        elif "set" in entries:
            self.complain(keyword, "a layout with a set needs a binding too")
        return list(entries.values())

    def annotations(self) -> list[Qualifier]:
        """Semantics, `register(...)` and `packoffset(...)`. A bit-field's width is the value of a `:`."""
        annotations: list[Qualifier] = EMPTY
        while self.token.kind == T.COLON or self.token.kind == T.LESS:
            if self.token.kind == T.LESS:
                self.skip_effect_annotations()
                continue
            colon = self.advance()
            if self.token.kind == T.NUMBER or self.token.kind == T.LEFT_PAREN:
                annotation = Qualifier(colon)
                annotation.value = self.binary(1)
            else:
                annotation = Qualifier(self.expect(T.NAME, "a semantic"))
                if self.accept(T.LEFT_PAREN):
                    annotation.arguments = self.arguments()
            annotations = extended(annotations, [annotation])
        return annotations

    def skip_effect_annotations(self) -> None:
        """`< type name = value; ... >`"""
        self.advance()
        while self.token.kind not in (T.GREATER, T.GREATER_EQUAL, T.END) and not self.recovering:
            self.descend()
            self.type_spec()
            self.declarators()
            self.depth -= 1
        self.close_angle()

    def skip_braces(self) -> Token:
        last = self.expect(T.LEFT_BRACE, "'{'")
        depth = 1 if last.kind == T.LEFT_BRACE else 0
        while depth:
            last = self.advance()
            depth += (last.kind == T.LEFT_BRACE) - (last.kind == T.RIGHT_BRACE)
            if last.kind == T.END:
                self.expected("'}'")
                break
        return last

    def declarator(self) -> Declarator:
        return self.rest_of_declarator(Declarator(self.expect(T.NAME, "a name")))

    def rest_of_declarator(self, declarator: Declarator) -> Declarator:
        name = declarator.token.text
        if self.in_function and (name in self.vocabulary.types or name in self.vocabulary.templates or name in TYPES):
            self.shadowed.add(name)
        declarator.dimensions = self.dimensions()
        if self.token.kind == T.LEFT_BRACKET:
            self.diagnostics.warning(self.attributes()[0].token, "an attribute belongs before the declaration")
        declarator.annotations = self.annotations()
        if self.token.kind == T.LEFT_BRACE and not self.in_function:
            self.skip_braces()  # an effect's states
        elif self.accept(T.ASSIGN):
            if self.at_state():
                self.skip_state()
            else:
                declarator.initializer = self.initializer()
        return declarator

    def at_state(self) -> bool:
        """Whether an initializer is one of an effect's objects, which mean nothing to a shader."""
        ahead = 0
        while self.peek(ahead).kind == T.LEFT_BRACE and not self.in_function:
            ahead += 1
        word, following = self.peek(ahead).text, self.peek(ahead + 1).kind
        if word in _STATE_INITIALIZERS:
            return following == T.NAME or following == T.LEFT_BRACE
        if ahead == 0:
            return word == "NULL" and not self.in_function
        return following == T.ASSIGN and self.peek(ahead + 3).kind == T.SEMICOLON

    def skip_state(self) -> None:
        """`compile vs_2_0 f(1)`, `decl {...} asm {...}` and the like."""
        while self.token.kind in (T.NAME, T.LEFT_BRACE, T.LEFT_PAREN) and not self.recovering:
            if self.token.kind == T.LEFT_BRACE:
                self.skip_braces()
            elif self.advance().kind == T.LEFT_PAREN:
                self.arguments()

    def declaration(self) -> Stmt:
        token = self.token
        qualifiers = self.qualifiers()
        word = self.token.text
        if word not in _OPENERS or (word.lower() == "technique" and word in self.vocabulary.types):
            return self.function_or_variables(token, qualifiers)
        keyword = self.advance()
        if word == "typedef":
            return self.typedef(keyword, qualifiers)
        if word == "using":
            return self.using(keyword)
        if word == "template":
            return self.template(keyword)
        if word.endswith("assert"):
            self.expect(T.LEFT_PAREN, "'('")
            assertion = StaticAssert(keyword, self.arguments())
            self.end_statement()
            return assertion
        name = self.advance() if self.token.kind == T.NAME else keyword
        annotations = self.annotations()
        if word.lower() in _TECHNIQUES:
            return Technique(name, self.skip_braces())
        group = Group(name, word)
        group.qualifiers, group.annotations = qualifiers, annotations
        self.group_body(group)
        return group

    def group_body(self, group: Group) -> None:
        self.descend()
        members = group.members = []
        outer = self.in_function
        self.in_function = False
        if self.expect(T.LEFT_BRACE, "'{'").kind == T.LEFT_BRACE:
            self.recovering = False
            while self.token.kind != T.RIGHT_BRACE and self.token.kind != T.END:
                start = self.position
                if self.peek(1).kind == T.COLON and self.token.text in ("public", "private", "protected"):
                    self.at(start + 2)
                elif not self.accept(T.SEMICOLON):
                    members.append(self.declaration())
                    self.resynchronize(start)
            group.end = self.expect(T.RIGHT_BRACE, "'}'")
        self.in_function = outer
        self.depth -= 1

    def learn_type(self, name: Token) -> None:
        self.vocabulary.types.add(name.text)
        self.shadowed.discard(name.text)
        self.learn_template(name)

    def learn_template(self, name: Token) -> None:
        if self.in_template:
            self.vocabulary.templates.add(name.text)
            self.in_template = False

    def defined_type(self) -> TypeSpec:
        keyword = self.advance()
        is_scoped = keyword.text == "enum" and self.token.text in ("class", "struct")
        if is_scoped:
            self.advance()
        attributes = self.attributes()
        spec = TypeSpec(keyword)
        if self.token.kind == T.NAME:
            self.learn_type(self.token)
            spec = self.path()
        if self.token.kind != T.LEFT_BRACE and self.token.kind != T.COLON:
            if keyword.text != "enum" and spec.scope is None and not spec.arguments:
                spec.body = Group(spec.token, keyword.text)
            return spec
        if keyword.text == "enum":
            spec.body = self.enumeration(Enumeration(spec.token, is_scoped))
            return spec
        group = spec.body = Group(spec.token, keyword.text)
        group.qualifiers = attributes
        while self.accept(T.COMMA if group.bases else T.COLON):
            if self.token.text in ("public", "private", "protected"):
                self.advance()
            group.bases.append(self.path())
        self.group_body(group)
        return spec

    def enumeration(self, enumeration: Enumeration) -> Enumeration:
        if self.accept(T.COLON):
            self.descend()
            enumeration.underlying = self.type_spec()
            self.depth -= 1
        self.expect(T.LEFT_BRACE, "'{'")
        while self.token.kind == T.NAME:
            enumeration.values.append(self.declarator())
            if not self.accept(T.COMMA):
                break
        self.expect(T.RIGHT_BRACE, "',' or '}'")
        return enumeration

    def typedef(self, keyword: Token, qualifiers: list[Qualifier]) -> Stmt:
        declaration = Declaration(keyword, qualifiers, self.type_spec(), self.declarators())
        for declarator in declaration.declarators:
            self.learn_type(declarator.token)
        return Typedef(keyword, declaration)

    def using(self, keyword: Token) -> Stmt:
        statement: Stmt
        if self.peek(1).kind == T.ASSIGN or self.peek(1).kind == T.LEFT_BRACKET:
            name = Declarator(self.expect(T.NAME, "a name"))
            self.learn_type(name.token)
            attributes = self.attributes()
            self.expect(T.ASSIGN, "'='")
            statement = Typedef(keyword, Declaration(keyword, attributes, self.type_spec(), [name]))
            name.dimensions = self.dimensions()
        else:
            is_namespace = self.token.text == "namespace"
            if is_namespace:
                self.advance()
            statement = Using(keyword, self.path(), is_namespace)
        self.end_statement()
        return statement

    def template(self, keyword: Token) -> Stmt:
        self.descend()
        start, deepest, self.deepest = self.position, self.deepest, self.depth
        known = self.vocabulary.types
        parameters: list[TemplateParameter] = []
        self.expect(T.LESS, "'<'")
        while self.token.kind != T.GREATER and (not parameters or self.accept(T.COMMA)):
            is_type = self.token.text in ("typename", "class") and self.peek(2).kind not in (T.COLON_COLON, T.LESS)
            position = self.position
            token = self.advance() if is_type else self.token
            spec = None if is_type else self.type_spec()
            parameter = TemplateParameter(self.advance() if self.token.kind == T.NAME else token, spec, position)
            if self.accept(T.ASSIGN):
                parameter.default_position = self.position
                self.type_or_value(True)
            parameters.append(parameter)
        self.close_angle()
        added = {parameter.token.text for parameter in parameters if parameter.spec is None} - known
        known |= added
        self.in_template = True
        template = TemplateDeclaration(keyword, parameters, self.position, self.declaration())
        template.size, template.nesting = self.position - start, self.deepest - self.depth + 1
        self.deepest = max(self.deepest, deepest)
        self.in_template = False
        known -= added
        self.depth -= 1
        return template

    def function_or_variables(self, token: Token, qualifiers: list[Qualifier]) -> Stmt:
        spec = self.type_spec()
        if spec.qualifiers:
            qualifiers = qualifiers + spec.qualifiers
        if self.token.kind == T.COLON and self.peek(1).kind == T.NUMBER:  # a bit-field that only pads
            padding = self.rest_of_declarator(Declarator(respelled(self.token, "")))
            self.end_statement()
            return Declaration(token, qualifiers, spec, [padding])
        if self.token.kind != T.NAME:
            return Declaration(token, qualifiers, spec, self.declarators())
        name = self.operator_name() if self.token.text == "operator" and self.peek(2).kind != T.NAME else self.advance()
        path: TypeSpec | None = None
        if self.token.kind == T.COLON_COLON or (self.token.kind == T.LESS and self.is_template(name.text)):
            path = self.rest_of_path(TypeSpec(name))
            name = path.token
        self.learn_template(name)
        if self.token.kind == T.LEFT_PAREN:
            return self.function(name, path, qualifiers, spec)
        declarators = [self.rest_of_declarator(Declarator(name))]
        declarators[0].path = path
        while self.accept(T.COMMA):
            declarators.append(self.declarator())
        self.end_statement()
        return Declaration(token, qualifiers, spec, declarators)

    def function(self, name: Token, path: TypeSpec | None, qualifiers: list[Qualifier], result: TypeSpec) -> Stmt:
        outer = self.in_function
        self.in_function = True
        self.descend()
        function = FunctionDeclaration(name, qualifiers, result, self.parameters())
        function.path = path
        result.dimensions = self.dimensions()
        if self.token.text == "const":
            self.advance()
        function.attributes = self.annotations()
        if self.token.kind == T.LEFT_BRACE:
            deepest = self.deepest
            function.body = self.block()
            self.deepest = deepest
        else:
            self.end_statement()
        self.depth -= 1
        self.in_function = outer
        if not outer:
            self.shadowed.clear()
        return function

    def single_declaration(self) -> Declaration:
        declaration = super().single_declaration()
        if declaration.spec is not None and not declaration.declarators and not self.recovering:
            if self.token.kind in (T.LEFT_BRACKET, T.COLON, T.ASSIGN):
                declaration.declarators = [self.rest_of_declarator(Declarator(respelled(self.token, "")))]
        return declaration
