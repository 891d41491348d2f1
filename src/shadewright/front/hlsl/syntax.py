"""The nodes that only HLSL has. The checker replaces the expressions by shared ones."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.front.syntax import Declaration, Declarator, Expr, Qualifier, Stmt, TypeSpec
from shadewright.source.token import Token


@final
class Cast(Expr):
    def __init__(self, token: Token, spec: TypeSpec, operand: Expr) -> None:
        super().__init__(token)
        self.spec = spec
        self.operand = operand


@final
class SizeOf(Expr):
    def __init__(self, token: Token, operand: Expr) -> None:
        super().__init__(token)
        self.operand = operand


@final
class TemplateMethod(Expr):
    """`operand.name<arguments>`, which can only be called."""

    def __init__(self, token: Token, operand: Expr, arguments: list[Expr]) -> None:
        super().__init__(token)
        self.operand = operand
        self.arguments = arguments


@final
class Group(Stmt):
    """A struct, class, interface, namespace, cbuffer or tbuffer. `token` is its name, or its keyword if it has none."""

    def __init__(self, token: Token, keyword: str) -> None:
        super().__init__(token)
        self.keyword = keyword
        self.qualifiers: list[Qualifier] = EMPTY
        self.annotations: list[Qualifier] = EMPTY
        self.bases: list[TypeSpec] = []
        self.members: list[Stmt] | None = None  # None if it is only announced
        self.end = token


@final
class Enumeration(Stmt):
    def __init__(self, token: Token, is_scoped: bool) -> None:
        super().__init__(token)
        self.is_scoped = is_scoped
        self.underlying: TypeSpec | None = None
        self.values: list[Declarator] = []


@final
class Typedef(Stmt):
    """Also `using name = type`."""

    def __init__(self, token: Token, declaration: Declaration) -> None:
        super().__init__(token)
        self.declaration = declaration


@final
class Using(Stmt):
    def __init__(self, token: Token, path: TypeSpec, is_namespace: bool) -> None:
        super().__init__(token)
        self.path = path
        self.is_namespace = is_namespace


@final
class TemplateParameter:
    def __init__(self, token: Token, spec: TypeSpec | None, position: int) -> None:
        self.token = token
        self.position = position  # among the tokens
        self.spec = spec  # of a value; None for a type
        self.default_position = -1


@final
class TemplateDeclaration(Stmt):
    """`pattern` is never checked: each instance is parsed anew from the token at `position`."""

    def __init__(self, token: Token, parameters: list[TemplateParameter], position: int, pattern: Stmt) -> None:
        super().__init__(token)
        self.parameters = parameters
        self.position = position
        self.pattern = pattern
        self.size = 0  # in tokens
        self.nesting = 0  # how deep its syntax goes, outside the bodies of functions


@final
class StaticAssert(Stmt):
    def __init__(self, token: Token, arguments: list[Expr]) -> None:
        super().__init__(token)
        self.arguments = arguments


@final
class Technique(Stmt):
    """Of an effect file. It has no meaning for a shader."""

    def __init__(self, token: Token, end: Token) -> None:
        super().__init__(token)
        self.end = end
