"""One run of the front end over a shader and its includes.

It reports what a compile would report. Where a compile would stop, it carries on in silence, so that the features
have a checked tree for half-typed code too.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Container
from functools import cached_property

from shadewright._guard import WORKING
from shadewright.api.pipeline import Unit, preprocess_unit
from shadewright.format.scan import Scan, end_of
from shadewright.front.options import Options
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.syntax import Block, Expr, FunctionDeclaration
from shadewright.lsp.dialects import Item, count_of, dialect_for
from shadewright.lsp.settings import Reader, settings_for
from shadewright.lsp.skimming import Faultless
from shadewright.source.diagnostics import CompileError, Diagnostic, Diagnostics
from shadewright.source.lines import line_starts, true_position, use_site
from shadewright.source.token import SourceFile, Token

_MOST_REPAIRS = 12
# For GLSL whose name does not tell its stage.
_STAGE_SIGNS = {
    "comp": r"local_size_|gl_(Global|Local)Invocation|gl_WorkGroup|\bshared\s",
    "geom": r"EmitVertex",
    "tese": r"gl_TessCoord",
    "tesc": r"gl_TessLevel",
    "rchit": r"rayPayload|hitAttribute|gl_LaunchID",
    "frag": r"gl_Frag",
    "vert": r"gl_Position|gl_Vertex|gl_Instance",
}


class Inputs:
    """Every file that an analysis has asked for, as it was then."""

    def __init__(self, read: Reader) -> None:
        self._read = read
        self._texts: dict[str, str | None] = {}

    def load(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def are_current(self) -> bool:
        return all(self._read(path) == text for path, text in list(self._texts.items()))


class Analysis:
    """Nothing that it holds refers back to it: a cycle would leave all its tree to the slow garbage collector."""

    def __init__(
        self, path: str, language: str, read: Reader, known: Faultless | None = None, shown: Container[str] = ()
    ) -> None:
        """With what an earlier analysis has made `known`, it skims the headers that are not `shown`."""
        self.path = path
        self._language = language
        self.inputs = Inputs(read)
        self.settings = settings_for(path, self.inputs.load)
        self.is_whole = False  # a shader, as opposed to a header that nothing includes
        self.items: list[Item] = []
        self.checked: list[Expr] = []
        self._diagnostics = Diagnostics()
        self._scans: dict[SourceFile, Scan] = {}
        with WORKING:
            self.options, self.source = self._preprocess()
            self._is_muted = self.has_errors
            conditions = self._conditions()
            self._all_tokens = self.source.tokens  # so that those skimmed are freed later, when nobody waits
            self._stand_ins = known.skim(self.source, conditions, shown, self.options.entry) if known else set()
            self.skimmed = {token.file.path for token in self._stand_ins}
            self.dialect = dialect_for(
                self.source, self.options, Diagnostics() if self._is_muted else self._diagnostics
            )
            self._check()
        self.known = known if self.skimmed else Faultless(self.source, self.items, conditions)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self._diagnostics.items

    @property
    def has_errors(self) -> bool:
        return self._diagnostics.errors > 0

    @cached_property
    def files(self) -> dict[str, SourceFile]:
        """The first reading of each."""
        return {file.path: file for file in reversed(self.source.files)}

    def scan(self, file: SourceFile) -> Scan:
        if file not in self._scans:
            text = self.inputs.load(file.path) or ""
            scan = Scan(file.path, text)
            self._scans[file] = scan if scan.file.joints == file.joints else Scan(file.path, text, False)
        return self._scans[file]

    def unit(self, repairs: dict[str, str] | None = None) -> Unit:
        """The shader as this analysis has read it, ready to compile."""
        texts, load = repairs or {}, self.inputs.load
        text = texts.get(self.path) or load(self.path) or ""
        options = self.settings.options_for(self.path, self._language, text)
        options.loader = lambda path: texts.get(path) or load(path)
        if options.lang == "glsl" and (repairs or not options.stage):
            options.default_version = 460
        return Unit(self.path, text, options)

    def _preprocess(self) -> tuple[Options, Preprocessed]:
        """Some faults end preprocessing. Each is blanked out, and the rest is read again."""
        repairs: dict[str, str] = {}
        diagnostics = self._diagnostics
        for _ in range(_MOST_REPAIRS):
            unit = self.unit(repairs)
            preprocess_unit(unit, diagnostics)
            errors = [use_site(each.token) for each in diagnostics.items if each.severity == "error" and each.token]
            repaired = _without(errors[-1]) if errors else None
            if repaired is None:
                break
            repairs[errors[-1].file.path] = repaired
            diagnostics = Diagnostics()
        options = unit.options
        self.is_whole = options.stage != ""
        if options.lang == "glsl" and not options.stage:
            options.stage = next((s for s, sign in _STAGE_SIGNS.items() if re.search(sign, unit.text())), "frag")
        assert unit.preprocessed is not None
        return options, unit.preprocessed

    def _conditions(self) -> object:
        """All but the text that a check depends on."""
        hlsl = self.options.hlsl
        guessed = hlsl and (hlsl.version, hlsl.has_16bit_types)
        return self.settings, self.options.lang, self.options.stage, self.source.version, guessed

    def _check(self) -> None:
        dialect = self.dialect
        dialect.checker.checked = self.checked
        try:
            for item in dialect.items():
                self.items.append(item)
                if dialect.parser.has_failed and not self._is_muted:
                    dialect.mute()
                    self._is_muted = True
                self._check_item(item)
            if not self._is_muted and not dialect.parser.has_failed and (self.is_whole or self.options.lang == "hlsl"):
                self._finish()
        except CompileError as error:
            dialect.checker.diagnostics.absorb(error)
        dialect.mute()
        dialect.checker.checked = None

    def _check_item(self, item: Item) -> None:
        diagnostics = self.dialect.checker.diagnostics
        was_faultless, item.is_faultless = item.is_faultless, False
        said = count_of(diagnostics)
        try:
            self.dialect.check(item.statement)
        except CompileError:
            raise
        except Exception as fault:
            if not self._is_muted:  # the checker is not written for trees that a compile never gives it
                logging.exception("checking %s failed", self.path)
                diagnostics.error(item.statement.token, f"internal compiler error: {fault!r}")
            self.dialect.recover()
        else:
            item.is_faultless = was_faultless and said == count_of(diagnostics)
        declaration, last = item.statement, item.tokens[item.end - 1]
        if last in self._stand_ins and isinstance(declaration, FunctionDeclaration) and declaration.function:
            declaration.body = declaration.function.body = Block(last, [], last)  # it counts as defined

    def _finish(self) -> None:
        """A fault that it finds in a header, such as recursion, may rest on any function there."""
        said = len(self.diagnostics)
        self.dialect.finish()
        if any(each.token and use_site(each.token).file.included_from for each in self.diagnostics[said:]):
            for item in self.items:
                item.is_faultless = False


def _without(token: Token) -> str | None:
    """The text of the token's file with spaces in its place, or in place of its whole #include or #version."""
    file = token.file
    if file.path.startswith("<") or not file.code.startswith(token.text, token.offset) or not token.text:
        return None
    line, column = true_position(file, token.offset)
    lines = file.text.split("\n")
    start, end = column - 1, end_of(token) - line_starts(file)[line - 1]
    if directive := re.match(r"\s*#\s*(\w*)", lines[line - 1]):
        if directive[1] not in ("include", "version"):
            return None
        start, end = 0, len(lines[line - 1].partition("/*")[0].rstrip("\\"))
    lines[line - 1] = lines[line - 1][:start] + " " * (end - start) + lines[line - 1][end:]
    return "\n".join(lines)
