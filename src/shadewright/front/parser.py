"""The statements and declarations that both dialects share."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import tokens as T
from shadewright.front.expression_parser import ExpressionParser
from shadewright.front.syntax import (
    Block,
    Case,
    Control,
    Declaration,
    Declarator,
    Evaluate,
    Expr,
    FunctionDeclaration,
    If,
    Jump,
    Loop,
    Name,
    Qualifier,
    Return,
    Stmt,
    Switch,
    TypeSpec,
)
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import Token

_IF: Final = 1
_FOR: Final = 2
_WHILE: Final = 3
_DO: Final = 4
_SWITCH: Final = 5
_CASE: Final = 6
_RETURN: Final = 7
JUMP: Final = 8
_ELSE: Final = 9
_STATEMENT_WORDS: Final = {
    "if": _IF,
    "for": _FOR,
    "while": _WHILE,
    "do": _DO,
    "switch": _SWITCH,
    "case": _CASE,
    "default": _CASE,
    "return": _RETURN,
    "break": JUMP,
    "continue": JUMP,
    "discard": JUMP,
    "else": _ELSE,
}


class Parser(ExpressionParser):
    def __init__(self, tokens: list[Token], diagnostics: Diagnostics) -> None:
        super().__init__(tokens, diagnostics)
        self.statement_words = _STATEMENT_WORDS.copy()

    def starts_declaration(self) -> bool:
        raise NotImplementedError

    def declaration(self) -> Stmt:
        raise NotImplementedError

    def qualifiers(self) -> list[Qualifier]:
        raise NotImplementedError

    def type_spec(self) -> TypeSpec:
        raise NotImplementedError

    def attributes(self) -> list[Qualifier]:
        raise NotImplementedError

    def annotations(self) -> list[Qualifier]:
        """What may follow a declared name or a parameter list."""
        return EMPTY

    def external_declaration(self) -> Stmt | None:
        """The next declaration of the file, or None at its end."""
        while self.accept(T.SEMICOLON):
            pass
        if self.token.kind == T.END:
            return None
        start = self.position
        declaration = self.declaration()
        self.resynchronize(start)
        return declaration

    def resynchronize(self, start: int) -> None:
        """After a mistake, skips to the end of the statement that began at `start`."""
        if not self.recovering:
            return
        if self.position == start:
            self.advance()
        open_braces = 0
        while self.token.kind != T.END:
            if open_braces == 0:
                ended = self.tokens[self.position - 1].kind in (T.SEMICOLON, T.RIGHT_BRACE)
                if ended or self.token.kind == T.RIGHT_BRACE:
                    self.recovering = False
                    return
            kind = self.advance().kind
            open_braces += (kind == T.LEFT_BRACE) - (kind == T.RIGHT_BRACE)

    def end_statement(self) -> None:
        """A forgotten semicolon at the end of a line costs nothing but its own error."""
        if self.accept(T.SEMICOLON):
            return
        was_recovering = self.recovering
        self.expected("';'")
        last, following = self.tokens[self.position - 1], self.token
        if not was_recovering and last.file is following.file and following.kind != T.END:
            self.recovering = "\n" not in last.file.text[last.offset : following.offset]

    def block(self) -> Block:
        opening = self.expect(T.LEFT_BRACE, "'{'")
        statements: list[Stmt] = []
        if opening.kind != T.LEFT_BRACE:
            return Block(opening, statements, opening)
        self.recovering = False
        while self.token.kind != T.RIGHT_BRACE and self.token.kind != T.END:
            start = self.position
            statements.append(self.statement())
            self.resynchronize(start)
        return Block(opening, statements, self.expect(T.RIGHT_BRACE, "'}'"))

    def statement(self) -> Stmt:
        self.descend()
        token = self.token
        word = self.statement_words.get(token.text, 0) if token.kind == T.NAME else 0
        statement: Stmt
        if word:
            statement = self.keyword_statement(word, self.advance())
        elif token.kind == T.LEFT_BRACE:
            statement = self.block()
        elif token.kind == T.LEFT_BRACKET:
            attributes = self.attributes()
            statement = self.statement() if self.token is not token else self.simple_statement()
            self.attach(token, attributes, statement)
        else:
            statement = self.simple_statement()
        self.depth -= 1
        return statement

    def attach(self, token: Token, attributes: list[Qualifier], statement: Stmt) -> None:
        if isinstance(statement, Control):
            statement.attributes = attributes + statement.attributes
        elif isinstance(statement, Declaration) and attributes and attributes[0].is_attribute:
            statement.qualifiers = attributes + statement.qualifiers
        else:
            self.diagnostics.warning(token, "attributes have no effect on this statement")

    def simple_statement(self) -> Stmt:
        token = self.token
        if self.accept(T.SEMICOLON):
            return Block(token, EMPTY, token)
        if self.starts_declaration():
            return self.declaration()
        statement = Evaluate(token, self.expression())
        self.end_statement()
        return statement

    def keyword_statement(self, word: int, token: Token) -> Stmt:
        if word == _IF:
            return self.if_chain(token)
        if word == _RETURN:
            result = Return(token, None if self.token.kind == T.SEMICOLON else self.expression())
            self.end_statement()
            return result
        if word == _FOR or word == _WHILE:
            return self.loop(token, word == _FOR)
        if word == JUMP:
            self.end_statement()
            return Jump(token)
        if word == _CASE:
            case = Case(token, self.expression() if token.text == "case" else None)
            self.expect(T.COLON, "':'")
            return case
        if word == _SWITCH:
            return Switch(token, self.condition(), self.block())
        if word == _DO:
            return self.do_loop(token)
        self.complain(token, "this 'else' follows no 'if'")
        return self.statement()

    def condition(self) -> Expr:
        self.expect(T.LEFT_PAREN, "'('")
        condition = self.expression()
        self.expect(T.RIGHT_PAREN, "')'")
        return condition

    def if_chain(self, token: Token) -> If:
        """Else-if chains can be long, so every walk follows them with a loop."""
        first = last = If(token, self.condition(), self.statement())
        while self.token.text == "else":
            self.advance()
            start = self.token
            attributes = self.attributes() if start.kind == T.LEFT_BRACKET else EMPTY
            if self.token.text != "if":
                otherwise = last.otherwise = self.statement()
                if attributes:
                    self.attach(start, attributes, otherwise)
                break
            following = If(self.advance(), self.condition(), self.statement())
            following.attributes = attributes
            last.otherwise = following
            last = following
        return first

    def loop(self, token: Token, counted: bool) -> Loop:
        self.expect(T.LEFT_PAREN, "'('")
        start = self.simple_statement() if counted else None
        tested: Declaration | None = None
        condition: Expr | None = None
        step: Expr | None = None
        if self.starts_declaration():
            tested = self.single_declaration()
            if not tested.declarators or tested.declarators[0].initializer is None:
                self.expected("'='")
            else:
                condition = Name(tested.declarators[0].token)
        elif not counted or self.token.kind != T.SEMICOLON:
            condition = self.expression()
        if counted:
            self.expect(T.SEMICOLON, "';'")
            step = None if self.token.kind == T.RIGHT_PAREN else self.expression()
        self.expect(T.RIGHT_PAREN, "')'")
        loop = Loop(token, self.statement())
        loop.start, loop.tested, loop.condition, loop.step = start, tested, condition, step
        return loop

    def do_loop(self, token: Token) -> Loop:
        loop = Loop(token, self.statement())
        loop.tests_first = False
        if self.token.text == "while":
            self.advance()
            loop.condition = self.condition()
            self.end_statement()
        else:
            self.expected("'while'")
        return loop

    def dimensions(self) -> list[Expr]:
        if self.token.kind != T.LEFT_BRACKET:
            return EMPTY
        dimensions: list[Expr] = []
        while self.token.kind == T.LEFT_BRACKET and self.peek(1).kind != T.LEFT_BRACKET:
            dimensions.append(self.bracketed())
        return dimensions

    def declarator(self) -> Declarator:
        declarator = Declarator(self.expect(T.NAME, "a name"))
        declarator.dimensions = self.dimensions()
        declarator.annotations = self.annotations()
        if self.accept(T.ASSIGN):
            declarator.initializer = self.initializer()
        return declarator

    def declarators(self) -> list[Declarator]:
        """The rest of a declaration, up to its semicolon."""
        declarators: list[Declarator] = []
        if self.token.kind != T.SEMICOLON:
            declarators.append(self.declarator())
            while self.accept(T.COMMA):
                declarators.append(self.declarator())
        self.end_statement()
        return declarators

    def single_declaration(self) -> Declaration:
        """A parameter, or the variable of a condition. It may lack a name."""
        token = self.token
        qualifiers = self.qualifiers()
        return Declaration(
            token, qualifiers, self.type_spec(), [self.declarator()] if self.token.kind == T.NAME else []
        )

    def members(self) -> list[Declaration]:
        self.descend()
        self.expect(T.LEFT_BRACE, "'{'")
        members: list[Declaration] = []
        while self.token.kind != T.RIGHT_BRACE and self.token.kind != T.END:
            start = self.position
            members.append(Declaration(self.token, self.qualifiers(), self.type_spec(), self.declarators()))
            self.resynchronize(start)
        self.expect(T.RIGHT_BRACE, "'}'")
        self.depth -= 1
        return members

    def function_or_variables(self, token: Token, qualifiers: list[Qualifier]) -> Stmt:
        spec = self.type_spec()
        if self.token.kind != T.NAME or self.peek(1).kind != T.LEFT_PAREN:
            return Declaration(token, qualifiers, spec, self.declarators())
        function = FunctionDeclaration(self.advance(), qualifiers, spec, self.parameters())
        function.attributes = self.attributes() + self.annotations()
        if self.token.kind == T.LEFT_BRACE:
            function.body = self.block()
        else:
            self.end_statement()
        return function

    def parameters(self) -> list[Declaration]:
        self.expect(T.LEFT_PAREN, "'('")
        parameters: list[Declaration] = []
        if self.token.text == "void" and self.peek(1).kind == T.RIGHT_PAREN:
            self.advance()
        elif self.token.kind != T.RIGHT_PAREN:
            parameters.append(self.single_declaration())
            while self.accept(T.COMMA):
                parameters.append(self.single_declaration())
        self.expect(T.RIGHT_PAREN, "',' or ')'")
        return parameters

    def with_attributes(self, declaration: Stmt, attributes: list[Qualifier]) -> Stmt:
        if isinstance(declaration, FunctionDeclaration):
            declaration.attributes = attributes + declaration.attributes
        else:
            self.diagnostics.warning(declaration.token, "attributes have no effect on this declaration")
        return declaration
