"""Source text and line numbers in a module, as debuggers such as RenderDoc read them."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.source.lines import location, use_site
from shadewright.source.token import SourceFile, Token
from shadewright.spirv.forms import is_extended
from shadewright.spirv.graph import NAME, Inst, Module
from shadewright.spirv.spec import Op
from shadewright.spirv.words import string_words

_PIECE: Final = 65000  # characters in one instruction: even at four bytes each they fit its 65,535 words
_DEBUG_OPS: Final = [*range(Op.SourceContinued, Op.MemberName + 1), Op.Line, Op.NoLine, Op.ModuleProcessed]


def add_debug_lines(
    module: Module, language: int, version: int, main_file: SourceFile, included: list[SourceFile] | None = None
) -> None:
    """Turns each node's `origin` into OpLine, and replaces any OpSource by one for each file, with its text.

    Headers that no node came from, such as those that only define macros, are kept only if `included` has them.
    """
    lines = _Lines(main_file)
    for file in included or []:
        lines.add_file(file)
    for function in module.functions:
        if function.origin is not None:
            module.preludes[function] = [lines.line(function.origin)]
        for label in function.body:
            label.body = lines.block(label.body)
    sources = [inst for inst in module.sources if inst.op != Op.Source and inst.op != Op.SourceContinued]
    texts: list[Inst] = []
    for path, text in lines.texts.items():
        text = text.replace("\0", " ")
        texts.append(Inst(Op.Source, None, [lines.string(path)], [language, version] + string_words(text[:_PIECE])))
        for start in range(_PIECE, len(text), _PIECE):
            texts.append(Inst(Op.SourceContinued, None, EMPTY, string_words(text[start : start + _PIECE])))
    module.sources = list(lines.strings.values()) + texts + sources


@final
class _Lines:
    def __init__(self, main_file: SourceFile) -> None:
        self.texts = {main_file.path: main_file.text}
        self.strings: dict[str, Inst] = {}
        self.string(main_file.path)

    def add_file(self, file: SourceFile) -> None:
        while file.path not in self.texts:
            self.texts[file.path] = file.text
            if file.included_from is not None:
                file = use_site(file.included_from).file

    def string(self, path: str) -> Inst:
        if path not in self.strings:
            self.strings[path] = Inst(Op.String, None, EMPTY, string_words(path))
        return self.strings[path]

    def line(self, origin: Token) -> Inst:
        self.add_file(use_site(origin).file)
        path, line, column = location(origin)
        return Inst(Op.Line, None, [self.string(path)], [max(line, 0) & 0xFFFFFFFF, column])

    def block(self, body: list[Inst]) -> list[Inst]:
        """A line holds to the end of its block. Nothing may come between a merge and its branch."""
        marked: list[Inst] = []
        current: Inst | None = None
        for index, inst in enumerate(body):
            origin = inst.origin
            if _is_merge(inst) and index + 1 < len(body):
                origin = origin or body[index + 1].origin
            if origin is not None and not (marked and _is_merge(marked[-1])):
                line = self.line(origin)
                if current is None or line.words[0] != current.words[0] or line.args != current.args:
                    marked.append(line)
                    current = line
            if inst.op != Op.Line and inst.op != Op.NoLine:
                marked.append(inst)
        return marked


def _is_merge(inst: Inst) -> bool:
    return inst.op == Op.SelectionMerge or inst.op == Op.LoopMerge


def strip_debug(module: Module) -> None:
    """Removes names, source text and lines. A string that code needs, such as a format for printing, stays."""
    for inst in module.instructions():
        if inst.notes:
            inst.notes = [note for note in inst.notes if note.kind != NAME]
        if inst.op == Op.Label:
            inst.body = _without_debug(inst.body)
    module.preludes = {inst: _without_debug(before) for inst, before in module.preludes.items()}
    module.epilogues = {inst: _without_debug(after) for inst, after in module.epilogues.items()}
    for section in module.sections():
        section[:] = _without_debug(section)
    used = {arg for inst in module.instructions() for arg in inst.args}
    module.sources = [inst for inst in module.sources if inst.op != Op.String or inst in used]


def _without_debug(insts: list[Inst]) -> list[Inst]:
    return [inst for inst in insts if inst.op not in _DEBUG_OPS and not _is_debug_info(inst)]


def _is_debug_info(inst: Inst) -> bool:
    imported = inst.args[0] if is_extended(inst.op) else inst
    return imported.op == Op.ExtInstImport and "DebugInfo" in imported.string()
