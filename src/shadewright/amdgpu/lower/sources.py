"""Follows which source line is being lowered, and collects the text of those lines."""

from __future__ import annotations

from shadewright.amdgpu.lower.shader import Site
from shadewright.source.diagnostics import CompileError, Diagnostic
from shadewright.source.lines import location, true_position, use_site
from shadewright.source.token import SourceFile, Token
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import Op

_DEBUG_SET, _DEBUG_LINE = "NonSemantic.Shader.DebugInfo.", 103


class Sources:
    def __init__(self, module: Module) -> None:
        self.texts: dict[str, dict[int, str]] = {}  # by path and line
        self.site = Site()
        self._token: Token | None = None
        self._sites: dict[Token, Site] = {}
        self._lines: dict[SourceFile, list[str]] = {}
        embedded: dict[str, str] = {}
        path = ""
        for inst in module.sources:
            if inst.op == Op.Source and inst.args and inst.words[2:]:
                path = inst.args[0].string()
                embedded[path] = inst.string(2)
            elif inst.op == Op.SourceContinued and path:
                embedded[path] += inst.string()
        self.texts = {path: _numbered(text) for path, text in embedded.items()}

    def follow(self, inst: Inst) -> Site:
        """An instruction with no place of its own belongs to the last one that had one."""
        if inst.origin is not None:
            self._token = inst.origin
            self.site = self._sites.get(inst.origin) or self._sites.setdefault(inst.origin, self._place(inst.origin))
        elif inst.op == Op.Line:
            self.site = Site(inst.args[0].string(), inst.words[0])
        elif inst.op == Op.ExtInst and inst.words == [_DEBUG_LINE] and inst.args[0].string().startswith(_DEBUG_SET):
            self.site = Site(inst.args[1].args[1].string(), inst.args[2].words[0])
        return self.site

    def _place(self, origin: Token) -> Site:
        token = use_site(origin)
        file, (path, line, _) = token.file, location(token)
        if file not in self._lines:
            self._lines[file] = file.text.split("\n")
            if not file.marks:  # with #line, only the lines that make code are shown
                self.texts[path] = dict(enumerate(self._lines[file], 1))
        written = true_position(file, token.offset)[0]
        self.texts.setdefault(path, {})[line] = "".join(self._lines[file][written - 1 : written])
        return Site(path, line)

    def error(self, message: str) -> CompileError:
        place = f"{self.site.path}:{self.site.line}" if self.site.line else ""
        return CompileError([Diagnostic("error", message, self._token, place)])


def _numbered(text: str) -> dict[int, str]:
    """glslang puts notes before the text that it embeds, and then restarts the count."""
    return dict(enumerate(text.split("#line 1\n", text.startswith("// OpModuleProcessed"))[-1].split("\n"), 1))
