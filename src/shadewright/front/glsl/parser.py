"""GLSL's own syntax: qualifiers, types, interface blocks and attributes."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front import tokens as T
from shadewright.front.glsl import literals
from shadewright.front.glsl.features import Features
from shadewright.front.glsl.tables.type_names import NUMERIC, TEMPLATES
from shadewright.front.glsl.tables.words import JUMPS, QUALIFIERS
from shadewright.front.parser import JUMP, Parser
from shadewright.front.syntax import (
    BlockDeclaration,
    Declaration,
    Expr,
    Literal,
    Name,
    Qualifier,
    Stmt,
    TypeSpec,
)
from shadewright.front.types import BOOL
from shadewright.source.token import Token

_QUALIFIER_REQUIREMENTS: Final = {word: row[1].partition("@")[0] for word, row in QUALIFIERS.items()}
_QUALIFIER_REQUIREMENTS["patch"] = "400 es310 ARB_tessellation_shader"
_TEMPLATE_ARGUMENT: Final = T.PRECEDENCE[T.GREATER] + 1


@final
class GlslParser(Parser):
    def __init__(self, tokens: list[Token], features: Features) -> None:
        super().__init__(tokens, features.diagnostics)
        self.features = features
        self.numbers: dict[str, Expr] = {}  # a shader repeats few of them

    def learn_extensions(self) -> None:
        for word, row in JUMPS.items():
            if self.features.in_language(row[0]):
                self.statement_words[word] = JUMP

    def number(self, token: Token) -> Expr:
        known = self.numbers.get(token.text)
        if known is not None and known.value is not None:
            return Literal(token, known.type, known.value)
        literal = self.numbers[token.text] = literals.number(self.features, token)
        return literal

    def named(self, token: Token) -> Expr:
        text = token.text
        if self.token.kind == T.LESS and self.is_template(token):
            spec = TypeSpec(token)
            spec.arguments = self.template_arguments()
            return spec
        if text == "true" or text == "false":
            return Literal(token, BOOL, [1 if text == "true" else 0])
        return Name(token)

    def is_template(self, token: Token) -> bool:
        return token.text in TEMPLATES and self.features.allows(TEMPLATES[token.text][0])

    def template_arguments(self) -> list[Expr]:
        self.advance()
        self.descend()
        arguments = [self.binary(_TEMPLATE_ARGUMENT)]
        while self.accept(T.COMMA):
            arguments.append(self.binary(_TEMPLATE_ARGUMENT))
        self.depth -= 1
        self.expect(T.GREATER, "',' or '>'")
        return arguments

    def at_qualifier(self) -> bool:
        requirement = _QUALIFIER_REQUIREMENTS.get(self.token.text)
        if requirement is None:
            return False
        following = self.peek(1).kind
        if self.features.allows(requirement):
            return following != T.LEFT_PAREN or self.token.text != "nonuniformEXT"
        # A word of another version is taken for what it looks like, so that the message can name that version.
        if self.token.text == "layout" and following == T.LEFT_PAREN:
            return self.depth == 0
        return following == T.NAME and self.peek(2).kind in (T.NAME, T.LEFT_BRACE)

    def starts_declaration(self) -> bool:
        if self.token.kind != T.NAME:
            return False
        following = self.peek(1).kind
        if following == T.NAME:
            return True
        if following == T.LEFT_BRACKET or (following == T.LESS and self.is_template(self.token)):
            return self.kind_after_brackets() == T.NAME
        if following == T.SEMICOLON:
            return self.token.text in NUMERIC
        if following == T.LEFT_PAREN:
            return self.token.text == "spirv_type" or self.at_qualifier()
        return following == T.LEFT_BRACE and self.token.text == "struct"

    def kind_after_brackets(self) -> int:
        """Of the token after the `<...>[...]...` that follows this name."""
        ahead, depth = 1, 0
        in_template = self.peek(1).kind == T.LESS
        while True:
            kind = self.peek(ahead).kind
            if kind == T.END or kind == T.SEMICOLON or (depth == 0 and not in_template and kind != T.LEFT_BRACKET):
                return kind
            depth += (kind == T.LEFT_BRACKET or kind == T.LEFT_PAREN) - (
                kind == T.RIGHT_BRACKET or kind == T.RIGHT_PAREN
            )
            in_template = in_template and (depth > 0 or kind != T.GREATER)
            ahead += 1

    def declaration(self) -> Stmt:
        token = self.token
        if token.text == "precision":
            self.advance()
            statement = Declaration(token, self.qualifiers(), self.type_spec(), EMPTY)
            self.end_statement()
            return statement
        if token.kind == T.LEFT_BRACKET:
            attributes = self.attributes()
            return self.with_attributes(self.function_or_variables(token, self.qualifiers()), attributes)
        qualifiers = self.qualifiers()
        if qualifiers:
            following = self.peek(1).kind
            if self.token.kind == T.SEMICOLON or (
                following in (T.SEMICOLON, T.COMMA) and self.token.text not in NUMERIC
            ):
                return Declaration(token, qualifiers, None, self.declarators())
            if self.token.kind == T.NAME and following == T.LEFT_BRACE and self.token.text != "struct":
                block = BlockDeclaration(self.advance(), qualifiers, self.members(), None)
                block.instance = self.declarator() if self.token.kind == T.NAME else None
                self.end_statement()
                return block
        return self.function_or_variables(token, qualifiers)

    def qualifiers(self) -> list[Qualifier]:
        if not self.at_qualifier():
            return EMPTY
        qualifiers: list[Qualifier] = []
        while self.at_qualifier():
            qualifiers.append(self.qualifier())
        return qualifiers

    def qualifier(self) -> Qualifier:
        qualifier = Qualifier(self.advance())
        if qualifier.token.text == "layout":
            self.expect(T.LEFT_PAREN, "'('")
            qualifier.entries = [self.entry()]
            while self.accept(T.COMMA):
                qualifier.entries.append(self.entry())
            self.expect(T.RIGHT_PAREN, "',' or ')'")
        elif qualifier.token.text.startswith(("spirv_", "subroutine")) and self.accept(T.LEFT_PAREN):
            self.mixed_arguments(qualifier)
        return qualifier

    def entry(self) -> Qualifier:
        """`name`, `name = value` or `name = [values]`."""
        entry = Qualifier(self.expect(T.NAME, "a name"))
        if self.accept(T.ASSIGN):
            if self.accept(T.LEFT_BRACKET):
                entry.arguments = [self.assignment()]
                while self.accept(T.COMMA):
                    entry.arguments.append(self.assignment())
                self.expect(T.RIGHT_BRACKET, "',' or ']'")
            else:
                entry.value = self.assignment()
        return entry

    def mixed_arguments(self, qualifier: Qualifier) -> None:
        qualifier.entries = []
        qualifier.arguments = []
        while True:
            if self.peek(1).kind == T.ASSIGN:
                qualifier.entries.append(self.entry())
            else:
                qualifier.arguments.append(self.assignment())
            if not self.accept(T.COMMA):
                break
        self.expect(T.RIGHT_PAREN, "',' or ')'")

    def type_spec(self) -> TypeSpec:
        token = self.token
        if token.text == "spirv_type":
            spec = TypeSpec(token)
            spec.definition = self.qualifier()
        elif token.text == "struct":
            self.advance()
            spec = TypeSpec(self.advance() if self.token.kind == T.NAME else token)
            spec.members = self.members()
        else:
            spec = TypeSpec(self.expect(T.NAME, "a type"))
            if self.token.kind == T.LESS and token.text in TEMPLATES:
                spec.arguments = self.template_arguments()
        spec.dimensions = self.dimensions()
        return spec

    def attributes(self) -> list[Qualifier]:
        if self.token.kind != T.LEFT_BRACKET or self.peek(1).kind != T.LEFT_BRACKET:
            return EMPTY
        attributes: list[Qualifier] = []
        self.advance()
        self.advance()
        while not attributes or self.accept(T.COMMA):
            attributes.append(Qualifier(self.expect(T.NAME, "an attribute")))
            if self.accept(T.LEFT_PAREN):
                attributes[-1].arguments = self.arguments()
        self.expect(T.RIGHT_BRACKET, "']]'")
        self.expect(T.RIGHT_BRACKET, "']]'")
        return attributes
