"""The names that a checked tree declares, and what each holds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from shadewright.front import tokens as T
from shadewright.front.hlsl.syntax import Enumeration, Group, Technique, TemplateDeclaration, Typedef, Using
from shadewright.front.preprocessed import Macro
from shadewright.front.symbols import Function, Variable
from shadewright.front.syntax import (
    Block,
    BlockDeclaration,
    Declaration,
    FunctionDeclaration,
    If,
    Loop,
    Stmt,
    Switch,
    TypeSpec,
)
from shadewright.lsp.dialects import Item
from shadewright.source.token import Token

# What has no name of its own stands on its keyword.
_NOT_NAMES = {"", *"struct class interface enum namespace cbuffer tbuffer typename".split()}
_NOT_NAMES |= {"technique", "technique10", "technique11"}


@dataclass(eq=False, slots=True)
class Definition:
    token: Token
    kind: str  # a key of lsp.kinds.KINDS; or "using", which brings in the names of `spec`
    item: Item | None = None
    statement: Stmt | None = None
    spec: TypeSpec | None = None  # its type, or its result's
    variable: Variable | None = None
    function: Function | None = None
    macro: Macro | None = None
    members: list[Definition] = field(default_factory=list)
    arguments: list[Definition] = field(default_factory=list)  # a template's parameters
    is_template: bool = False
    is_open: bool = False  # its members are also names of the scope around it
    end: Token | None = None  # of the scope that it opens, if it opens one
    until: Token | None = None  # where a local goes out of scope

    @property
    def name(self) -> str:
        return self.token.text

    @property
    def is_named(self) -> bool:
        return self.token.kind == T.NAME and self.token.text not in _NOT_NAMES and self.kind != "using"


def declared_by(statement: Stmt, item: Item, variables: str = "variable") -> list[Definition]:
    """`variables` is the kind that plain variables have in this place."""
    token = statement.token
    if isinstance(statement, FunctionDeclaration):
        kind = "method" if variables == "field" else "function"
        end = statement.body.end if statement.body is not None else token
        return [Definition(token, kind, item, statement, statement.result, function=statement.function, end=end)]
    if isinstance(statement, Declaration):
        return _declaration(statement, item, variables)
    if isinstance(statement, BlockDeclaration):
        instance = statement.instance
        block = Definition(token, "block", item, statement, is_open=instance is None and not _is_reference(statement))
        block.members = _all(statement.members, item, "field")
        if instance is None:
            return [block]
        return [block, Definition(instance.token, "variable", item, statement, variable=instance.variable)]
    if isinstance(statement, Group):
        kind = {"namespace": "namespace", "cbuffer": "block", "tbuffer": "block"}.get(statement.keyword, "struct")
        group = Definition(token, kind, item, statement, end=statement.end)
        group.is_open = kind == "block" or (kind == "namespace" and not group.is_named)
        group.members = _all(statement.members or [], item, "field" if kind == "struct" else "variable")
        return [group] if statement.members is not None else []
    if isinstance(statement, Enumeration):
        values = [Definition(each.token, "enumerator", item, variable=each.variable) for each in statement.values]
        return [Definition(token, "enum", item, statement, members=values, is_open=not statement.is_scoped, end=token)]
    if isinstance(statement, Typedef):
        return _declaration(statement.declaration, item, "type")
    if isinstance(statement, TemplateDeclaration):
        found = declared_by(statement.pattern, item, variables)
        for definition in found[:1]:
            definition.is_template = True
            if definition.end in (None, definition.token):
                rest = (item.tokens[at] for at in range(statement.position, item.end))
                definition.end = next((each for each in rest if each.kind == T.SEMICOLON), None)
            definition.arguments = [
                Definition(each.token, "constant" if each.spec else "type parameter", item, spec=each.spec)
                for each in statement.parameters
            ]
        return found
    if isinstance(statement, Using):
        return [Definition(token, "using", item, statement, statement.path)]
    return [Definition(token, "technique", item, statement)] if isinstance(statement, Technique) else []


def _is_reference(block: BlockDeclaration) -> bool:
    return any(entry.token.text == "buffer_reference" for qualifier in block.qualifiers for entry in qualifier.entries)


def _all(statements: list[Stmt] | list[Declaration], item: Item, variables: str) -> list[Definition]:
    return [definition for statement in statements for definition in declared_by(statement, item, variables)]


def _declaration(declaration: Declaration, item: Item, kind: str) -> list[Definition]:
    spec = declaration.spec
    if spec is None:
        return []
    found = declared_by(spec.body, item) if spec.body is not None else []
    if spec.members is not None:
        found.append(Definition(spec.token, "struct", item, declaration, members=_all(spec.members, item, "field")))
    for declarator in declaration.declarators:
        if declarator.path is not None and declarator.path.scope is not None:
            continue  # it only gives a static member its value
        variable = declarator.variable
        is_constant = kind != "parameter" and variable is not None and variable.value is not None
        found.append(
            Definition(declarator.token, "constant" if is_constant else kind, item, declaration, spec, variable)
        )
    return found


def locals_of(function: Definition) -> list[Definition]:
    """Its parameters, and all that its body declares, in order."""
    declaration, item = function.statement, function.item
    assert isinstance(declaration, FunctionDeclaration) and item is not None
    found = _all(declaration.parameters, item, "parameter")
    pending: list[tuple[Stmt, Token | None, Token | None]] = (
        [(declaration.body, None, None)] if declaration.body else []
    )
    while pending:
        statement, statement_end, scope_end = pending.pop()
        for definition in declared_by(statement, item):
            definition.until = scope_end
            found.append(definition)
        pending += reversed(list(_inner(statement, statement_end)))
    return found


def _inner(statement: Stmt, end: Token | None) -> Iterator[tuple[Stmt, Token | None, Token | None]]:
    """The statements directly inside, each with a token that follows it and one that ends its scope."""
    if isinstance(statement, Block):
        end = statement.end if statement.end is not statement.token else end
        following = [each.token for each in statement.statements[1:]]
        yield from ((each, after, end) for each, after in zip(statement.statements, [*following, end], strict=False))
    elif isinstance(statement, If):
        after = statement.otherwise.token if statement.otherwise is not None else end
        yield statement.then, after, after
        if statement.otherwise is not None:
            yield statement.otherwise, end, end
    elif isinstance(statement, Loop):
        end = statement.body.end if isinstance(statement.body, Block) else end
        yield from ((each, end, end) for each in (statement.start, statement.tested, statement.body) if each)
    elif isinstance(statement, Switch):
        yield statement.body, end, end


def flattened(definitions: list[Definition]) -> list[Definition]:
    """Them and their members at any depth."""
    found = list(definitions)
    for definition in found:
        found += definition.members
        found += definition.arguments
    return found
