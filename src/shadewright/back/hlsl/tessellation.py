"""The hull and domain stages.

HLSL splits a control shader in two: one function for each control point and one for the patch. Both run the whole
of the shader's own function: the first for its own invocation, the second for every invocation in turn. Where
the shader has barriers, both replay all the invocations, one phase between barriers at
a time, and restore the outputs at each barrier to what they were in that phase.
"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.atomics import is_atomic
from shadewright.back.expr import Expr, field
from shadewright.back.hlsl.entry import Stage
from shadewright.back.hlsl.signatures import PATCH, VARYINGS, Signature
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.interface import Slot, place_of
from shadewright.back.types import pointee
from shadewright.passes.target.raw import RAW_POINTER
from shadewright.spirv.flow import Flow
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, Op, StorageClass

_EDGES: Final = {ExecutionMode.Isolines: 2, ExecutionMode.Triangles: 3, ExecutionMode.Quads: 4}
_DOMAINS: Final = {2: "isoline", 3: "tri", 4: "quad"}
_SPACINGS: Final = {
    ExecutionMode.SpacingEqual: "integer",
    ExecutionMode.SpacingFractionalEven: "fractional_even",
    ExecutionMode.SpacingFractionalOdd: "fractional_odd",
}
_LEVELS: Final = (BuiltIn.TessLevelOuter, BuiltIn.TessLevelInner)


class _Tessellation(Stage):
    def __init__(self, writer: HlslWriter) -> None:
        super().__init__(writer)
        # Either stage may declare these, so the module's other entry points count too.
        self.modes = {mode.words[0]: mode for mode in self.program.module.modes} | self.program.modes
        self.edges = max([edges for mode, edges in _EDGES.items() if mode in self.modes] + [0])

    def is_arrayed(self, variable: Inst) -> bool:
        type = pointee(variable)
        if not is_array(type) or variable.has(Decoration.Patch) or variable.decoration(Decoration.BuiltIn) in _LEVELS:
            return False
        return not type.args[0].has(Decoration.Patch, 0) and (
            variable.words[0] == StorageClass.Input or self.prefix == "hull"
        )

    def setting(self, macro: str, default: str) -> str:
        """What only the other stage or the application knows."""
        self.writer.declarations.append(f"#ifndef {macro}\n#define {macro} {default}\n#endif\n")
        return macro

    def patch_signature(self, slots: list[Slot], is_output: bool) -> tuple[Signature, str, list[str]]:
        """The signature, its struct's name, and the fields of the outer and the inner levels."""
        signature = Signature(self.writer, PATCH, is_output)
        names = [signature.field("outer", "float", "SV_TessFactor", f"[{self.edges or 'TESS_EDGES'}]")]
        if self.edges != 2:
            signature.lines += [] if self.edges else ["#if TESS_EDGES > 2\n"]
            size = self.edges - 2 if self.edges else "TESS_EDGES - 2"
            names.append(signature.field("inner", "float", "SV_InsideTessFactor", f"[{size}]"))
            signature.lines += [] if self.edges else ["#endif\n"]
        signature.add([slot for slot in slots if slot.builtin < 0 and not self.is_arrayed(slot.variable)], False)
        return signature, signature.declare("PatchData"), names

    def copy_levels(self, slots: list[Slot], struct: Expr, names: list[str], is_output: bool) -> None:
        for slot in slots:
            inner = int(slot.builtin == BuiltIn.TessLevelInner)
            if slot.builtin not in _LEVELS or inner >= len(names):
                continue
            for index in range((self.edges or 4) - 2 * inner):
                ends = [f"{field(struct, names[inner]).text}[{index}]", f"{place_of(self.writer, slot).text}[{index}]"]
                line = f"{ends[0]} = {ends[1]};" if is_output else f"{ends[1]} = {ends[0]};"
                always = self.edges or index + 2 * inner < 2
                self.lines += [line] if always else [f"#if TESS_EDGES > {index + 2 * inner}", line, "#endif"]


class DomainStage(_Tessellation):
    def entry_point(self) -> None:
        writer = self.writer
        if not self.edges:
            raise writer.lacks("a tessellation evaluation shader that does not say triangles, quads or isolines")
        size = (
            self.modes[ExecutionMode.OutputVertices].words[1]
            if ExecutionMode.OutputVertices in self.modes
            else self.edges
        )
        count = self.setting("TESS_OUTPUT_POINTS", str(size))
        self.attributes.append(f'[domain("{_DOMAINS[self.edges]}")]')
        patch, type, levels = self.patch_signature(self.inputs, False)
        struct = Expr(writer.names.local("patch"))
        self.parameters.append(f"{type} {struct.text}")
        self.lines += [patch.copy(link, struct, place_of(writer, link.slot)) for link in patch.links]
        self.copy_levels(self.inputs, struct, levels, False)
        location = writer.names.local("domain_location")
        self.parameters.append(f"float{3 if self.edges == 3 else 2} {location} : SV_DomainLocation")
        vertices = self.vertex_signature(self.inputs, False)
        self.read_vertices(vertices, f"const OutputPatch<{vertices.declare('DomainInput')}, {count}> {{}}", count)
        coordinate = location if self.edges == 3 else f"float3({location}, 0.0f)"
        given = {BuiltIn.TessCoord: coordinate, BuiltIn.PatchVertices: count}
        self.read_system_values(given | dict.fromkeys(_LEVELS, ""))
        self.call_inner()
        outputs = Signature(writer, VARYINGS, True)
        outputs.add(self.outputs, True)
        self.define(self.return_outputs(outputs, "Output"), self.name)


class HullStage(_Tessellation):
    def __init__(self, writer: HlslWriter) -> None:
        super().__init__(writer)
        self.barriers = 0
        self.barrier = ""

    def declare(self) -> None:
        super().declare()
        instructions = self.program.instructions()
        for inst in instructions:
            stores = inst.op == Op.Store and inst.args[0].op == RAW_POINTER
            if stores or inst.op == Op.ImageWrite or (is_atomic(inst.op) and inst.op != Op.AtomicLoad):
                raise self.writer.lacks("a write to a buffer or image in a tessellation control shader", inst)
        self.count_barriers()
        if self.barriers:
            self.barrier = self.writer.names.claim("stops_at_barrier")

    def count_barriers(self) -> None:
        for block in Flow(self.program.function).blocks:
            for inst in block.label.body:
                if inst.op != Op.ControlBarrier:
                    continue
                self.barriers += 1
                construct = block if block.continue_target is not None else block.parent
                while construct is not None:
                    if construct.continue_target is not None:
                        raise self.writer.lacks("a barrier inside a loop of a tessellation control shader", inst)
                    construct = construct.parent

    def instruction(self, inst: Inst) -> Expr | None:
        if inst.op != Op.ControlBarrier:
            raise self.writer.unknown(inst)
        return Expr(f"if ({self.barrier}()) return")

    def guess_edges(self) -> int:
        """From the levels that the shader writes, or else from its number of vertices."""
        most = 2
        for inst in self.program.instructions():
            which = (
                inst.args[0].decoration(Decoration.BuiltIn) if inst.op == Op.AccessChain or inst.op == Op.Store else -1
            )
            if which in _LEVELS and inst.op == Op.AccessChain and inst.args[1].op == Op.Constant:
                most = max(most, inst.args[1].words[0] + (3 if which == BuiltIn.TessLevelInner else 1))
            elif which in _LEVELS:
                most = max(most, self.program.mode(ExecutionMode.OutputVertices))
        return min(most, 4)

    def entry_point(self) -> None:
        writer = self.writer
        points = self.program.mode(ExecutionMode.OutputVertices)
        if not points and ExecutionMode.OutputVertices in self.modes:
            points = self.modes[ExecutionMode.OutputVertices].words[1]
        if not points:
            raise writer.lacks("a tessellation control shader that does not say how many vertices it gives")
        count = self.setting("TESS_INPUT_POINTS", str(points))
        attributes = self.tessellator_attributes()
        vertices = self.vertex_signature(self.inputs, False)
        given = f"InputPatch<{vertices.declare('HullInput')}, {count}> {{}}"
        run = self.define_runner(points)

        self.read_vertices(vertices, given, count)
        self.read_system_values({BuiltIn.InvocationId: "", BuiltIn.PatchVertices: count})
        self.lines.append(f"{run}();")
        patch, type, levels = self.patch_signature(self.outputs, True)
        struct = self.gather(patch, type, None)
        self.copy_levels(self.outputs, Expr(struct), levels, True)
        self.lines.append(f"return {struct};")
        patch_function = writer.names.claim("patch_" + self.name)
        self.define(type, patch_function)

        self.attributes = attributes + [f"[outputcontrolpoints({points})]", f'[patchconstantfunc("{patch_function}")]']
        self.read_vertices(vertices, given, count)
        own = writer.names.local("point_index")
        self.parameters.append(f"uint {own} : SV_OutputControlPointID")
        self.read_system_values({BuiltIn.InvocationId: "" if self.barriers else own, BuiltIn.PatchVertices: count})
        self.lines.append(f"{run if self.barriers else self.inner}();")
        self.define(self.return_outputs(self.vertex_signature(self.outputs, True), "Output", Expr(own)), self.name)

    def tessellator_attributes(self) -> list[str]:
        modes = self.modes
        spacings = [f'"{name}"' for mode, name in _SPACINGS.items() if mode in modes]
        spacing = spacings[0] if spacings else self.setting("TESS_PARTITIONING", '"integer"')
        edges = self.edges or self.guess_edges()
        winding = "triangle_cw" if ExecutionMode.VertexOrderCw in modes else "triangle_ccw"
        topology = f'"{"point" if ExecutionMode.PointMode in modes else "line" if edges == 2 else winding}"'
        domain = [f'[domain("{_DOMAINS[edges]}")]']
        if not self.edges:
            self.setting("TESS_EDGES", str(edges))
            topology = self.setting("TESS_TOPOLOGY", topology)
            domain = ["#if TESS_EDGES == 2", '[domain("isoline")]', "#elif TESS_EDGES == 3", '[domain("tri")]']
            domain += ["#else", '[domain("quad")]', "#endif"]
        return domain + [f"[partitioning({spacing})]", f"[outputtopology({topology})]"]

    def define_runner(self, points: int) -> str:
        """The function that runs every invocation."""
        writer = self.writer
        variables = [variable for variable in self.program.variables if variable.mark > 0]
        turn = writer.names.claim("invocation")
        start = [
            f"{place_of(writer, slot).text} = {turn};" for slot in self.inputs if slot.builtin == BuiltIn.InvocationId
        ]
        for variable in variables:
            if variable.words[0] == StorageClass.Private and variable.args:
                start.append(f"{writer.operand(variable).text} = {writer.operand(variable.args[0]).text};")
        body = start + [f"{self.inner}();"]
        outputs = [variable for variable in variables if variable.words[0] == StorageClass.Output]
        phase = writer.names.claim("phase") if self.barriers else ""
        if self.barriers:
            passed, save, restore = self.define_phases(outputs, phase)
            body = [f"{passed} = 0;", f"{restore}({phase} == 0 ? 1 : 0);", *body]
            body += [f"if ({passed} >= {phase}) {{", f"    {save}({phase} + 1);", "}"]
        self.lines = [f"for (int {turn} = 0; {turn} < {points}; {turn}++) {{", *["    " + line for line in body], "}"]
        if self.barriers:
            self.lines = [f"{restore}({phase});", f"{save}({phase} + 1);", *self.lines]
            self.indent(0)
            self.lines = [f"for ({phase} = 0; {phase} <= {self.barriers}; {phase}++) {{", *self.lines, "}"]
            self.lines = [f"{save}(0);", *self.lines, f"{restore}({self.barriers + 1});"]
        name = writer.names.claim("run_invocations")
        self.define("void", name)
        return name

    def define_phases(self, outputs: list[Inst], phase: str) -> tuple[str, str, str]:
        """Copy `n` of the outputs is how phase `n` finds them. Returns the barriers passed, and save and restore."""
        writer = self.writer
        passed, save, restore, at = [
            writer.names.claim(name) for name in ("passed", "save_outputs", "restore_outputs", "copy")
        ]
        writer.declarations += [f"static int {phase};\n", f"static int {passed};\n"]
        pairs: list[tuple[str, str]] = []
        for variable in outputs:
            name = writer.operand(variable).text
            copies = writer.names.claim(name + "_phases")
            writer.declarations.append(
                f"static {writer.declarator(pointee(variable), f'{copies}[{self.barriers + 2}]')};\n"
            )
            pairs.append((name, f"{copies}[{at}]"))
        for function in (save, restore):
            self.parameters = [f"int {at}"]
            self.lines = [f"{copy} = {name};" if function == save else f"{name} = {copy};" for name, copy in pairs]
            self.define("void", function)
        self.lines = [f"{passed}++;", f"if ({passed} <= {phase}) {{"]
        self.lines += [
            f"    {restore}({passed} == {phase} ? {phase} + 1 : {passed});",
            "}",
            f"return {passed} > {phase};",
        ]
        self.define("bool", self.barrier)
        writer.supplied += writer.functions[-3:]
        del writer.functions[-3:]
        return passed, save, restore
