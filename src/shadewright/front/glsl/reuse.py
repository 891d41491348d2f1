"""Checked declarations that the variants of one source share.

A declaration is taken over, with its symbols and tree, if its tokens are the same and each name in it means the same.
That holds only for structs, constants and functions that use nothing else: other globals are changed by their users.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front import tokens as T
from shadewright.front.glsl.context import Context
from shadewright.front.symbols import Function, Overloads, Symbol, TypeName, Variable
from shadewright.front.syntax import Declaration, FunctionDeclaration, Stmt
from shadewright.front.types import STRUCT
from shadewright.source.token import Token

_MOST_FORMS: Final = 8  # of the declaration at one place
_SHADOWED: Final = object()  # the meaning of a global variable that a local hides


@final
class _Checked:
    def __init__(self, tokens: list[Token], setting: str) -> None:
        self.tokens = tokens
        self.setting = setting
        self.names: list[str] = []
        self.meanings: list[object] = []  # before the declaration
        self.function: Function | None = None
        self.symbols: list[Symbol] = []  # what else it declares


@final
class Reuse:
    def __init__(self) -> None:
        self.forms: dict[Token, list[_Checked]] = {}  # by the token of the source that a declaration starts at
        self.shared: set[object] = set()  # the symbols and functions in them
        self.precisions: dict[str, str] = {}  # the defaults that statements have set, by type
        self.setting = ""

    def start(self, context: Context) -> None:
        self.precisions = {}
        self.settle(context)

    def settle(self, context: Context) -> None:
        """Notes all that a check reads, or might set, besides symbols. Call it whenever that may have changed."""
        program = context.program
        self.setting = (
            f"{context.features.configuration} {self.precisions} {context.has_write_only} {program.needs_legalizing} "
            f"{program.vulkan_memory_model} {program.has_storage_buffer_class} {len(program.capabilities)} "
            f"{len(program.extensions)} {[mode.kind for mode in program.modes]}"
        )

    def take(self, context: Context, start: int, limit: int) -> int:
        """Declares what is known of the tokens from `start` to at most `limit`, and returns where that ends."""
        tokens = context.source.tokens
        while (checked := self._known(context, tokens, start, limit)) is not None:
            start += len(checked.tokens)
            for symbol in checked.symbols:
                if isinstance(symbol, Variable):
                    symbol.lowered = None
                context.declare(symbol)
            function = checked.function
            if function is not None:
                overloads = context.symbols.get(function.name)
                if not isinstance(overloads, Overloads):
                    overloads = Overloads(function.name, function.token)
                    context.declare(overloads)
                overloads.functions.append(function)
                context.functions.append(function)
        return start

    def _known(self, context: Context, tokens: list[Token], start: int, limit: int) -> _Checked | None:
        forms = self.forms.get(_in_source(tokens[start]))
        if forms is None:
            return None
        for checked in forms:
            if start + len(checked.tokens) <= limit and checked.setting == self.setting:
                if _same_tokens(checked.tokens, tokens, start) and self._same_meanings(context, checked):
                    return checked
        return None

    def _same_meanings(self, context: Context, checked: _Checked) -> bool:
        for index, name in enumerate(checked.names):
            if self._meaning(context.symbols.get(name)) is not checked.meanings[index]:
                return False
        return True

    def _meaning(self, symbol: Symbol | None) -> object:
        """A shared function stands for the overloads before it too, as its own name is among its names."""
        if symbol is None or (isinstance(symbol, TypeName) and symbol.token is None and symbol.type.kind != STRUCT):
            return None
        if isinstance(symbol, Overloads) and symbol.functions:
            return symbol.functions[-1]
        return _SHADOWED if isinstance(symbol, Variable) and symbol not in self.shared else symbol

    def check(self, context: Context, declaration: Stmt, tokens: list[Token], is_quiet: bool) -> None:
        """Checks what the tokens made, and keeps it if it can be shared. A quiet parse met no directive or warning."""
        checked = self._candidate(context, declaration, tokens) if is_quiet else None
        before = [] if checked is None else [context.symbols.get(name) for name in checked.names]
        traces = self._traces(context, before)
        context.check_declaration(declaration)
        if declaration.token.text == "precision":
            self.precisions[tokens[-2].text] = tokens[-3].text
        elif isinstance(declaration, Declaration) and declaration.spec is None:  # it may qualify a shared constant
            if any(context.symbols.get(each.token.text) in self.shared for each in declaration.declarators):
                self.forms, self.shared = {}, set()
        self.settle(context)
        if checked is not None and checked.setting == self.setting and traces == self._traces(context, before):
            if self._gather_symbols(context, declaration, checked):
                forms = self.forms.setdefault(_in_source(tokens[0]), [])
                if len(forms) < _MOST_FORMS:
                    forms.append(checked)
                    self.shared.update(checked.symbols if checked.function is None else [checked.function])

    def _candidate(self, context: Context, declaration: Stmt, tokens: list[Token]) -> _Checked | None:
        if isinstance(declaration, FunctionDeclaration):
            if declaration.body is None or declaration.token.text == "main":
                return None
        elif tokens[0].text != "const" and tokens[0].text != "struct":
            return None
        if context.diagnostics.errors or ":disable" in self.setting:  # a type's name outlives its extension
            return None
        checked = _Checked(tokens, self.setting)
        seen: set[str] = set()
        previous = tokens[-1]
        for token in tokens:
            if token.kind == T.NAME and previous.kind != T.DOT and token.text not in seen:
                meaning = self._meaning(context.symbols.get(token.text))
                if token.text.startswith("gl_") or not (
                    meaning is None or meaning is _SHADOWED or meaning in self.shared
                ):
                    return None
                seen.add(token.text)
                checked.names.append(token.text)
                checked.meanings.append(meaning)
            previous = token
        return checked

    def _traces(self, context: Context, symbols: list[Symbol | None]) -> list[int]:
        """What grows when a check has an effect that reuse would lose."""
        program = context.program
        counts = [context.diagnostics.errors, context.diagnostics.warnings]
        counts += [len(program.interface), len(program.initialized)]
        return counts + [each.mentions for each in symbols if isinstance(each, Variable) and each not in self.shared]

    def _gather_symbols(self, context: Context, declaration: Stmt, checked: _Checked) -> bool:
        """Finds what the declaration has declared, and says whether all of that can be shared."""
        function = checked.function = declaration.function if isinstance(declaration, FunctionDeclaration) else None
        for index, name in enumerate(checked.names):
            symbol = context.symbols.get(name)
            meaning = self._meaning(symbol)
            if symbol is None or meaning is checked.meanings[index] or (meaning is function and meaning is not None):
                continue
            is_constant = isinstance(symbol, Variable) and symbol.value is not None and not symbol.specialized
            is_struct = isinstance(symbol, TypeName) and symbol.token is not None
            if function is not None or not (is_constant or is_struct) or symbol.type.has_handle:
                return False
            checked.symbols.append(symbol)
        # Lowering gives a resource parameter the type of its argument.
        return bool(checked.symbols) if function is None else not any(p.type.has_handle for p in function.parameters)


def _in_source(token: Token) -> Token:
    while token.macro is not None:
        token = token.macro
    return token


def _same_tokens(known: list[Token], tokens: list[Token], start: int) -> bool:
    for token in known:
        other = tokens[start]
        if token is not other and not _same_expansion(token, other):
            return False
        start += 1
    return True


def _same_expansion(a: Token | None, b: Token | None) -> bool:
    """Macros make their tokens anew for each variant."""
    while a is not b:
        if a is None or b is None or a.offset != b.offset or a.text != b.text:
            return False
        if a.file is not b.file and (a.macro is None or a.file.path != b.file.path or a.file.text != b.file.text):
            return False
        a, b = a.macro, b.macro
    return True
