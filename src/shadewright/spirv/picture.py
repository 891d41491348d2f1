"""Pictures of functions, as Graphviz's DOT or as SVG."""

from __future__ import annotations

import shutil
import subprocess

from shadewright.source.diagnostics import CompileError, UsageError
from shadewright.spirv.disassembler import disassemble, spell_literal
from shadewright.spirv.friendly_names import friendly_names
from shadewright.spirv.grammar import op_name
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.operands import describe
from shadewright.spirv.spec import Op

VIEWS = ("data", "control")
_NOTEBOOK_LIMITS = {"data": 120, "control": 1500}  # instructions; beyond these a picture is slow and of no use
_LAYOUT_SECONDS = 120
_HIDDEN = (Op.Line, Op.NoLine)
_MERGES = {Op.SelectionMerge: ["merge"], Op.LoopMerge: ["merge", "continue"]}
_CONTROL = "#b3261e"
_FILLS = {"memory": "#dbeafe", "image": "#dcfce7", "call": "#f3e8ff", "branch": "#fde2e0"}
_STYLE = """\
  graph [fontname="Helvetica", fontsize=11, bgcolor="white", nodesep=0.25, ranksep=0.3, newrank=true, labeljust=l]
  node [fontname="Helvetica", fontsize=10, shape=box, style="filled,rounded", fillcolor="white", color="#64748b", \
height=0.28, margin="0.09,0.04"]
  edge [fontname="Helvetica", fontsize=9, color="#64748b", arrowsize=0.6]"""


def to_dot(module: Module, *, function: str | None = None, view: str = "data") -> str:
    """The "data" view has a box for each instruction, inside its block; "control" has one listing for each block."""
    if view not in VIEWS:
        raise UsageError(f"the view is one of {', '.join(VIEWS)}, not '{view}'")
    module.verify(True)
    module = module.clone()
    module.to_bytes()  # gives the nodes their numbers
    picture = _Picture(module)
    chosen = [inst for inst in module.functions if function is None or function in _names_of(module, inst)]
    if function is not None and not chosen:
        known = sorted({name for inst in module.functions for name in _names_of(module, inst)[:1]})
        raise UsageError(f"there is no function '{function}'; there are: {', '.join(known)}")
    for inst in chosen:
        picture.function(inst, view)
    return "\n".join(["digraph shader {", _STYLE, *picture.lines, *picture.edges, "}\n"])


def to_svg(module: Module, *, function: str | None = None, view: str = "data") -> str:
    """Needs Graphviz's `dot` program."""
    source = to_dot(module, function=function, view=view)
    program = shutil.which("dot")
    if program is None:
        raise UsageError("SVG needs Graphviz's `dot` program, which is not on the PATH; DOT output does not")
    try:
        done = subprocess.run(
            [program, "-Tsvg"], input=source, capture_output=True, encoding="utf-8", timeout=_LAYOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise UsageError("Graphviz takes too long over this; choose one function, or the control view") from None
    if done.returncode:
        raise UsageError(f"Graphviz failed: {done.stderr.strip()}")
    return done.stdout


def notebook_display(module: Module) -> dict[str, str]:
    """The fullest picture that suits the module's size, and its text for where there can be none."""
    size = sum(len(label.body) for function in module.functions for label in function.body)
    view = next((view for view, limit in _NOTEBOOK_LIMITS.items() if 0 < size <= limit), None)
    try:
        shown = {"text/plain": disassemble(module)}
        if view is not None and shutil.which("dot"):
            svg = to_svg(module, view=view)
            shown["image/svg+xml"] = svg[svg.index("<svg") :]
    except (ValueError, CompileError) as error:
        return {"text/plain": f"<Module that cannot be shown: {error}>"}
    return shown


def _names_of(module: Module, function: Inst) -> list[str]:
    names = [entry.string(1) for entry in module.entry_points if entry.args[0] is function]
    return [name for name in [*names, function.name.partition("(")[0], function.name, str(function.id)] if name]


def _quoted(*lines: str, end: str = "\\n") -> str:
    """Whatever the lines hold stays text."""
    plain = ["".join(c if c.isprintable() else "?" for c in line) for line in lines]
    escaped = [line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in plain]
    return '"' + "".join(line + end for line in escaped if line) + '"'


def _shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


class _Picture:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.names = friendly_names([inst for inst in module.instructions() if inst.id])
        self.lines: list[str] = []
        self.edges: list[str] = []
        self.keys: dict[Inst, str] = {}  # the boxes of the function being drawn
        self.drawn: set[Inst] = set()

    def name(self, inst: Inst) -> str:
        if inst.op == Op.Function:
            return _names_of(self.module, inst)[0]
        if inst.op == Op.Constant:
            return spell_literal(describe(inst).grammar, "LiteralContextDependentNumber", inst.words, inst.type)
        if inst.op == Op.ConstantComposite and all(arg.op == Op.Constant for arg in inst.args):
            return _shortened(f"({', '.join(map(self.name, inst.args))})", 32)
        if inst.op == Op.Variable and not inst.name and inst.result_type.args and inst.result_type.args[0].name:
            return inst.result_type.args[0].name
        return _shortened("%" + (self.names.get(inst.id) or str(inst.id)))

    def type_name(self, type: Inst | None) -> str:
        if type is None or type.op == Op.TypeVoid:
            return ""
        if type.op == Op.TypePointer:
            return "&" + (self.names.get(type.args[0].id) or op_name(type.args[0].op)[6:])
        return self.names.get(type.id) or op_name(type.op)[6:]

    def text(self, inst: Inst, edges: bool) -> str:
        """With `edges`, operands that an arrow shows are left out, or shown as a dot where their place matters."""
        description = describe(inst)
        parts = [op_name(inst.op)[2:]]
        type = inst.args[0].type if inst.op == Op.Switch else None
        for slot in description.slots:
            if slot.is_id:
                arg = inst.args[slot.index]
                if arg.op != Op.ExtInstImport:
                    drawn = edges and arg in self.keys and not (inst.op == Op.Phi and arg.op == Op.Label)
                    parts.append("·" if drawn else self.member(inst, slot.index) or self.name(arg))
            else:
                words = inst.words[slot.index : slot.index + slot.size]
                parts.append(spell_literal(description.grammar, slot.kind, words, type) or str(words[0]))
        parts = [part for part in parts[inst.op == Op.ExtInst :] if part != "None"]
        return _shortened(" ".join(parts[:1] if set(parts[1:]) == {"·"} else parts), 60 if edges else 100)

    def member(self, inst: Inst, index: int) -> str:
        """The name of the member that an access chain's index selects."""
        pointer = inst.args[0].type
        if inst.op != Op.AccessChain or index == 0 or pointer is None or not pointer.args:
            return ""
        type = pointer.args[0]
        name = ""
        for arg in inst.args[1 : index + 1]:
            member = arg.words[0] if type.op == Op.TypeStruct and arg.words else 0
            name = type.member_name(member)
            type = type.args[member] if member < len(type.args) else type
        return name and "." + name

    def function(self, function: Inst, view: str) -> None:
        self.keys = {label: f"n{label.id}" for label in function.body}
        self.lines.append(f"  subgraph cluster_{function.id} {{")
        self.lines.append(f'    label={_quoted(self.name(function))}; fontsize=14; color="#cbd5e1"')
        if view == "data":
            self.data_flow(function)
        else:
            for label in function.body:
                self.listing(function, label)
        self.lines.append("  }")

    def listing(self, function: Inst, label: Inst) -> None:
        self.drawn.add(label)
        rows = [self.name(label) + ":"]
        for inst in (function.params if label is function.body[0] else []) + label.body:
            if inst.op not in _HIDDEN:
                type = self.type_name(inst.type)
                rows.append("  " + (f"{self.name(inst)}: {type} = " if type else "") + self.text(inst, False))
                self.control_edges(label, inst)
        text = _quoted(*rows, end="\\l")
        self.lines.append(f'    {self.keys[label]} [label={text}, fontname="Courier", fillcolor="#f8fafc"]')

    def data_flow(self, function: Inst) -> None:
        """Variables and constants are named in their users' boxes: arrows from them would hide the rest."""
        blocks = {label: [i for i in label.body if i.op not in (*_HIDDEN, Op.Variable)] for label in function.body}
        self.keys |= {inst: f"n{label.id}_{at}" for label, body in blocks.items() for at, inst in enumerate(body)}
        for label, body in blocks.items():
            self.lines.append(f'    subgraph cluster_{label.id} {{ label=""; style="filled,rounded"; color="#f1f5f9"')
            self.block(label, body)
            self.lines.append("    }")

    def block(self, label: Inst, body: list[Inst]) -> None:
        style = f'style=filled, fillcolor="{_CONTROL}", color="{_CONTROL}", fontcolor="white", height=0.2'
        self.lines.append(f"      {self.keys[label]} [label={_quoted(self.name(label))}, {style}]")
        self.drawn.add(label)
        fresh = {label}  # `previous`, and what has been drawn below it
        used = {arg for inst in body if inst.op != Op.Phi for arg in inst.args}
        previous = label  # what must happen in order is strung on a dotted line
        for inst in body:
            self.control_edges(body[-1], inst)
            if inst.op in _MERGES:
                continue
            role = "branch" if inst is body[-1] else _role(inst)
            text = _quoted(
                self.text(inst, True), ": ".join(filter(None, [_shortened(inst.name), self.type_name(inst.type)]))
            )
            self.lines.append(f'      {self.keys[inst]} [label={text}, fillcolor="{_FILLS.get(role, "white")}"]')
            values = [arg for arg in inst.args if arg in self.keys and arg.op != Op.Label]
            for index, arg in enumerate(values):
                self.edge(arg, inst, f'label=" {index + 1}"' * (len(values) > 1), arg not in self.drawn)
            self.drawn.add(inst)
            if role in ("branch", "call") or inst.type is None:
                self.edge(previous, inst, f'style=dotted, color="{_CONTROL}", arrowhead=none')
                previous, fresh = inst, {inst}
                continue
            if not fresh.intersection(values):
                self.edge(previous, inst, "style=invis")
            if inst not in used:
                self.edge(inst, body[-1], "style=invis")
            fresh.add(inst)

    def edge(self, source: Inst, target: Inst, style: str, backward: bool = False) -> None:
        """A loop's edge is written the other way round, so that it does not upset the order from top to bottom."""
        ends = [self.keys[source], self.keys[target]][:: -1 if backward else 1]
        self.edges.append(f"  {ends[0]} -> {ends[1]} [{'dir=back ' * backward}{style}]")

    def control_edges(self, source: Inst, inst: Inst) -> None:
        if inst.op in _MERGES:
            targets, captions, style = inst.args, _MERGES[inst.op], "style=dashed"
        elif inst.op == Op.Branch:
            targets, captions, style = inst.args, [""], "penwidth=1.6"
        elif inst.op == Op.BranchConditional:
            targets, captions, style = inst.args[1:], ["true", "false"], "penwidth=1.6"
        elif inst.op == Op.Switch:
            description = describe(inst)
            cases = [inst.words[slot.index : slot.index + slot.size] for slot in description.slots if not slot.is_id]
            kind = "LiteralContextDependentNumber"
            captions = ["default"] + [
                spell_literal(description.grammar, kind, case, inst.args[0].type) for case in cases
            ]
            targets, style = inst.args[1:], "penwidth=1.6"
        else:
            return
        for target, caption in zip(targets, captions, strict=False):
            if target in self.keys:
                text = _quoted(caption and " " + caption)
                colours = f'color="{_CONTROL}", fontcolor="{_CONTROL}"'
                self.edge(source, target, f"label={text}, {style}, {colours}", target in self.drawn)


def _role(inst: Inst) -> str:
    name = op_name(inst.op)
    if inst.op == Op.FunctionCall:
        return "call"
    if name.startswith("OpImage"):
        return "image"
    return "memory" if inst.type is None or name.startswith(("OpLoad", "OpAtomic")) else ""
