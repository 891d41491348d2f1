"""The geometry, mesh and task stages."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.expr import Expr, field, subscript
from shadewright.back.hlsl.entry import Stage
from shadewright.back.hlsl.signatures import ATTRIBUTES, VARYINGS, Signature
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.instructions import spell
from shadewright.back.interface import Slot, place_of
from shadewright.back.types import pointee
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value, is_array
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, Op, StorageClass

_INPUT_PRIMITIVES: Final = {
    ExecutionMode.InputPoints: ("point", 1),
    ExecutionMode.InputLines: ("line", 2),
    ExecutionMode.InputLinesAdjacency: ("lineadj", 4),
    ExecutionMode.Triangles: ("triangle", 3),
    ExecutionMode.InputTrianglesAdjacency: ("triangleadj", 6),
}
_STREAMS: Final = {
    ExecutionMode.OutputPoints: "PointStream",
    ExecutionMode.OutputLineStrip: "LineStream",
    ExecutionMode.OutputTriangleStrip: "TriangleStream",
}
_STREAM_OPS: Final = (Op.EmitStreamVertex, Op.EndStreamPrimitive)
_INDICES: Final = (BuiltIn.PrimitiveLineIndicesEXT, BuiltIn.PrimitiveTriangleIndicesEXT)


class GeometryStage(Stage):
    """Every function takes the output streams, so that any of them can emit a vertex."""

    def __init__(self, writer: HlslWriter) -> None:
        super().__init__(writer)
        self.streams: list[tuple[str, str, str]] = []  # the name, its vertex type and the function that emits one

    def is_arrayed(self, variable: Inst) -> bool:
        return variable.words[0] == StorageClass.Input and is_array(pointee(variable))

    def declare(self) -> None:
        super().declare()
        names = self.writer.names
        kind = _STREAMS[self.one_of(list(_STREAMS), "an output primitive")]
        last = max(
            [integer_value(inst.args[0]) for inst in self.program.instructions() if inst.op in _STREAM_OPS] + [0]
        )
        if not 0 <= last <= 3:
            raise self.writer.lacks("more than four streams")
        for number in range(last + 1):
            suffix = str(number) if last else ""
            name, type = names.claim("stream" + suffix), names.claim("GeometryOutput" + suffix)
            self.streams.append((name, type, names.claim("emit_vertex" + suffix)))
            self.writer.passed.append((f"inout {kind}<{type}> {name}", name))

    def instruction(self, inst: Inst) -> Expr | None:
        if inst.op not in (Op.EmitVertex, Op.EndPrimitive) and inst.op not in _STREAM_OPS:
            raise self.writer.unknown(inst)
        name, _, emit = self.streams[integer_value(inst.args[0]) if inst.args else 0]
        return Expr(f"{emit}({name})" if inst.op in (Op.EmitVertex, Op.EmitStreamVertex) else f"{name}.RestartStrip()")

    def entry_point(self) -> None:
        writer = self.writer
        for number, (name, type, emit) in enumerate(self.streams):
            outputs = Signature(writer, VARYINGS, True)
            outputs.add([slot for slot in self.outputs if slot.decorations.get(Decoration.Stream, 0) == number], True)
            outputs.declare_as(type)
            self.parameters.append(writer.passed[number][0])
            self.lines.append(f"{name}.Append({self.gather(outputs, type, None)});")
            self.define("void", emit)
            writer.supplied.append(writer.functions.pop())
        self.attributes.append(f"[maxvertexcount({max(self.program.mode(ExecutionMode.OutputVertices), 1)})]")
        if self.program.mode(ExecutionMode.Invocations, 1) > 1:
            self.attributes.append(f"[instance({self.program.mode(ExecutionMode.Invocations)})]")
        primitive, count = _INPUT_PRIMITIVES[self.one_of(list(_INPUT_PRIMITIVES), "an input primitive")]
        vertices = self.vertex_signature(self.inputs, False)
        self.read_vertices(vertices, f"{primitive} {vertices.declare('GeometryInput')} {{}}[{count}]", str(count))
        self.read_system_values({BuiltIn.InvocationId: "SV_GSInstanceID"})
        self.parameters += [declaration for declaration, _ in writer.passed]
        self.call_inner()
        self.define("void", self.name)


class TaskStage(Stage):
    """DXC wants one call of DispatchMesh that always runs, so the entry point makes it."""

    def __init__(self, writer: HlslWriter) -> None:
        super().__init__(writer)
        writer.need(65, "task shaders")
        self.payload = ""
        self.counts = writer.names.claim("mesh_groups")
        writer.declarations.append(f"static uint3 {self.counts};\n")

    def other_variable(self, variable: Inst) -> None:
        if variable.words[0] != StorageClass.TaskPayloadWorkgroupEXT:
            super().other_variable(variable)
        self.payload = self.as_struct(variable, "groupshared")[1]

    def instruction(self, inst: Inst) -> Expr | None:
        if inst.op != Op.EmitMeshTasksEXT:
            raise self.writer.unknown(inst)
        return spell(self.writer, self.counts + " = uint3($0, $1, $2)", inst, inst.args)

    def entry_point(self) -> None:
        if not self.payload:
            self.payload = self.writer.names.claim("no_payload")
            self.writer.declarations.append(f"groupshared {self.empty_struct('NoPayload')} {self.payload};\n")
        self.thread_group()
        self.read_inputs(Signature(self.writer, ATTRIBUTES, False), self.inputs, False)
        self.call_inner()
        self.lines.append(f"DispatchMesh({self.counts}.x, {self.counts}.y, {self.counts}.z, {self.payload});")
        self.define("void", self.name)


class MeshStage(Stage):
    """HLSL's outputs cannot be read, nor written before their count is set, so they gather in shared memory."""

    def __init__(self, writer: HlslWriter) -> None:
        super().__init__(writer)
        writer.need(65, "mesh shaders")
        self.output_keyword = "groupshared"
        self.payload = ""
        self.counts = writer.names.claim("own_counts")
        self.agreed = writer.names.claim("mesh_counts")
        writer.declarations += [f"static uint2 {self.counts};\n", f"groupshared uint2 {self.agreed};\n"]

    def is_arrayed(self, variable: Inst) -> bool:
        return variable.words[0] == StorageClass.Output

    def other_variable(self, variable: Inst) -> None:
        if variable.words[0] != StorageClass.TaskPayloadWorkgroupEXT:
            super().other_variable(variable)
        type, name = self.as_struct(variable, "")
        self.payload = f"in payload {type} {name}"
        self.writer.passed.append((f"{type} {name}", name))

    def instruction(self, inst: Inst) -> Expr | None:
        if inst.op != Op.SetMeshOutputsEXT:
            raise self.writer.unknown(inst)
        return spell(self.writer, self.counts + " = uint2($0, $1)", inst, inst.args)

    def entry_point(self) -> None:
        writer = self.writer
        program = self.program
        if ExecutionMode.OutputPoints in program.modes:
            raise writer.lacks("a mesh of points")
        corners = 2 if ExecutionMode.OutputLinesEXT in program.modes else 3
        self.attributes.append(f'[outputtopology("{"line" if corners == 2 else "triangle"}")]')
        self.thread_group()
        inputs = Signature(writer, ATTRIBUTES, False)
        thread = inputs.system_value(BuiltIn.LocalInvocationIndex, "thread")
        thread = field(self.read_inputs(inputs, self.inputs, False), thread).text
        self.parameters += [self.payload] if self.payload else []
        self.call_inner()
        self.lines += [f"if ({thread} == 0u) {{", f"    {self.agreed} = {self.counts};", "}"]
        self.lines += ["GroupMemoryBarrierWithGroupSync();", f"SetMeshOutputCounts({self.agreed}.x, {self.agreed}.y);"]
        data = [slot for slot in self.outputs if slot.builtin not in _INDICES]
        index = self.share_out(thread, "x")
        self.write_array([slot for slot in data if Decoration.PerPrimitiveEXT not in slot.decorations], True, index)
        self.lines.append("}")
        index = self.share_out(thread, "y")
        name = writer.names.local("corners")
        self.parameters.append(f"out indices uint{corners} {name}[{program.mode(ExecutionMode.OutputPrimitivesEXT)}]")
        for slot in self.outputs:
            if slot.builtin in _INDICES:
                self.lines.append(f"    {name}[{index.text}] = {place_of(writer, slot, index).text};")
        self.write_array([slot for slot in data if Decoration.PerPrimitiveEXT in slot.decorations], False, index)
        self.lines.append("}")
        self.define("void", self.name)

    def share_out(self, thread: str, count: str) -> Expr:
        """Opens a loop in which each thread takes its share. Returns the index."""
        index = self.writer.names.local("v" if count == "x" else "p")
        threads = " * ".join([size for size in self.group_size() if size != "1"]) or "1"
        self.lines.append(f"for (uint {index} = {thread}; {index} < {self.agreed}.{count}; {index} += {threads}) {{")
        return Expr(index)

    def write_array(self, slots: list[Slot], per_vertex: bool, index: Expr) -> None:
        writer = self.writer
        signature = Signature(writer, VARYINGS, True)
        signature.fills = False  # a mesh is linked to the pixel shader by semantics
        signature.add(slots, per_vertex)
        type = signature.declare("MeshVertex" if per_vertex else "MeshPrimitive")
        if not type:
            return
        name = writer.names.local("vertex_data" if per_vertex else "primitive_data")
        most = self.program.mode(ExecutionMode.OutputVertices if per_vertex else ExecutionMode.OutputPrimitivesEXT)
        self.parameters.append(f"out {'vertices' if per_vertex else 'primitives'} {type} {name}[{most}]")
        start = len(self.lines)
        whole = self.gather(signature, type, index)
        position = f"{whole}.{signature.system.get('SV_Position')}"
        if per_vertex and writer.flip_y:
            self.lines.append(f"{position}.y = -{position}.y;")
        if per_vertex and writer.halve_depth:
            self.lines.append(f"{position}.z = ({position}.z + {position}.w) * 0.5f;")
        self.lines.append(f"{subscript(Expr(name), index.text).text} = {whole};")
        self.indent(start)
