"""A stage's variables and its entry point: vertex, fragment and compute here, and the base of the other stages.

Inputs and outputs are static globals. The entry point fills the inputs, calls the shader's own function and
gathers the outputs.
"""

from __future__ import annotations

from shadewright._shim import Final, mypyc_attr
from shadewright.back.bindings import TargetBinding
from shadewright.back.expr import Expr, field
from shadewright.back.hlsl.registers import Register
from shadewright.back.hlsl.resources import RESOURCE_STORAGE, place
from shadewright.back.hlsl.signatures import ATTRIBUTES, TARGETS, VARYINGS, Signature
from shadewright.back.hlsl.tables.builtins import COMPUTED, FROM_HOST, SEMANTICS
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.interface import Slot, is_used, place_of, slots_of
from shadewright.back.names import enumerant, member_names
from shadewright.back.supplied import supply
from shadewright.back.types import pointee
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value
from shadewright.spirv.shape import UINT
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass

_PREFIXES: Final = {
    ExecutionModel.Vertex: "vertex",
    ExecutionModel.Fragment: "pixel",
    ExecutionModel.GLCompute: "compute",
    ExecutionModel.Geometry: "geometry",
    ExecutionModel.TessellationControl: "hull",
    ExecutionModel.TessellationEvaluation: "domain",
    ExecutionModel.MeshEXT: "mesh",
    ExecutionModel.TaskEXT: "task",
}


@mypyc_attr(allow_interpreted_subclasses=True)
class Stage:
    def __init__(self, writer: HlslWriter) -> None:
        self.writer = writer
        self.program = writer.program
        self.prefix = _PREFIXES.get(self.program.stage, "ray")
        self.title = self.prefix.title()
        self.name = writer.names.claim(self.program.name)
        self.inner = ""  # the shader's own function
        self.inputs: list[Slot] = []
        self.outputs: list[Slot] = []
        self.blocks: list[Inst] = []  # of built-ins, whose members are declared once their use is known
        self.cleared: list[Inst] = []  # shared variables that start as zero
        self.host: dict[int, str] = {}
        self.output_keyword = "static"
        self.attributes: list[str] = []
        self.parameters: list[str] = []
        self.lines: list[str] = []

    # Before the functions.

    def declare(self) -> None:
        writer = self.writer
        for variable in self.program.variables:
            storage = variable.words[0]
            if storage in RESOURCE_STORAGE:
                continue
            writer.subject = variable
            if storage == StorageClass.Input or storage == StorageClass.Output:
                self.stage_variable(variable)
            elif storage == StorageClass.Private:
                self.static(variable)
            elif storage == StorageClass.Workgroup:
                self.shared(variable)
            else:
                self.other_variable(variable)
        self.inner = writer.names.claim(f"{self.prefix}_{self.name}")

    def static(self, variable: Inst, keyword: str = "static") -> None:
        writer = self.writer
        builtin = variable.decoration(Decoration.BuiltIn)
        name = writer.names.claim(
            variable.name or (enumerant("BuiltIn", builtin) if builtin >= 0 else "global"), variable
        )
        initial = " = " + writer.operand(variable.args[0]).text if variable.args and keyword == "static" else ""
        writer.declarations.append(f"{keyword} {writer.declarator(pointee(variable), name)}{initial};\n")
        writer.bind(variable, Expr(name))

    def shared(self, variable: Inst) -> None:
        for other in self.program.variables if pointee(variable).has(Decoration.Block) else []:
            if other.words[0] == StorageClass.Workgroup and other is not variable:
                raise self.writer.lacks("shared blocks that overlap")
        self.static(variable, "groupshared")
        if variable.args:
            self.cleared.append(variable)

    def other_variable(self, variable: Inst) -> None:
        raise self.writer.lacks(f"{enumerant('StorageClass', variable.words[0])} variables in this stage")

    def as_struct(self, variable: Inst, keyword: str) -> tuple[str, str]:
        """Binds a payload, as a struct, and declares it unless `keyword` is "". Returns its type and name."""
        writer = self.writer
        type = pointee(variable)
        name = writer.names.claim(variable.name or "data")
        if type.op == Op.TypeStruct:
            struct = writer.type_name(type)
        else:
            member = writer.declarator(type, "value")
            struct = writer.names.claim(name.title() + "Data")
            writer.declarations.append(f"struct {struct} {{\n    {member};\n}};\n")
        if keyword:
            writer.declarations.append(f"{keyword} {struct} {name};\n")
        writer.bind(variable, Expr(name if type.op == Op.TypeStruct else name + ".value"))
        return struct, name

    def empty_struct(self, wanted: str) -> str:
        name = self.writer.names.claim(wanted)
        self.writer.declarations.append(f"struct {name} {{\n    uint unused;\n}};\n")
        return name

    def one_of(self, modes: list[int], what: str) -> int:
        for mode in modes:
            if mode in self.program.modes:
                return mode
        raise self.writer.lacks(f"a shader of this stage that does not declare {what}")

    def instruction(self, inst: Inst) -> Expr | None:
        """One that only this stage has."""
        raise self.writer.unknown(inst)

    def is_arrayed(self, variable: Inst) -> bool:
        return variable.has(Decoration.PerVertexKHR)

    def stage_variable(self, variable: Inst) -> None:
        writer = self.writer
        type = pointee(variable)
        is_input = variable.words[0] == StorageClass.Input
        if variable not in self.program.used and variable.has(Decoration.BuiltIn) and not variable.args:
            return
        if type.op == Op.TypeStruct and type.has(Decoration.BuiltIn, 0):
            names = [
                name or enumerant("BuiltIn", type.decoration(Decoration.BuiltIn, index))
                for index, name in enumerate(member_names(type))
            ]
            writer.bind(variable, Expr("block")).parts = [Expr(writer.names.claim(name, variable)) for name in names]
            self.blocks.append(variable)
        else:
            self.static(variable, "static" if is_input else self.output_keyword)
        (self.inputs if is_input else self.outputs).extend(slots_of(writer, variable, self.is_arrayed(variable)))

    # After them.

    def finish(self) -> None:
        writer = self.writer
        self.inputs = self.wanted(self.inputs)
        self.outputs = [slot for slot in self.outputs if slot.builtin < 0 or is_used(writer, slot)]
        for slot in self.inputs + self.outputs:
            if slot.variable in self.blocks:
                self.block_member(slot)
        self.entry_point()

    def wanted(self, inputs: list[Slot]) -> list[Slot]:
        """An unused varying stays only to hold the place of one after it."""
        last = 1 << 32 if self.program.stage == ExecutionModel.Vertex else -1
        for slot in inputs:
            if slot.location > last and is_used(self.writer, slot):
                last = slot.location
        return [slot for slot in inputs if 0 <= slot.location <= last or is_used(self.writer, slot)]

    def block_member(self, slot: Slot) -> None:
        writer = self.writer
        initial = ""
        for whole in slot.variable.args:
            listed = whole.op == Op.ConstantComposite
            initial = " = " + (writer.operand(whole.args[slot.path[0]]) if listed else writer.zero(slot.type)).text
        writer.declarations.append(f"static {writer.declarator(slot.type, place_of(writer, slot).text)}{initial};\n")

    def entry_point(self) -> None:
        writer = self.writer
        stage = self.program.stage
        fragment = stage == ExecutionModel.Fragment
        if stage == ExecutionModel.GLCompute:
            self.thread_group()
        if ExecutionMode.EarlyFragmentTests in self.program.modes:
            self.attributes.append("[earlydepthstencil]")
        inputs = Signature(writer, VARYINGS if fragment else ATTRIBUTES, False)
        inputs.interpolates = fragment
        self.read_inputs(inputs, self.inputs, fragment and any(slot.builtin < 0 for slot in self.inputs))
        self.call_inner()
        outputs = Signature(writer, TARGETS if fragment else VARYINGS, True)
        outputs.add(self.outputs, not fragment and any(slot.builtin < 0 for slot in self.outputs))
        self.define(self.return_outputs(outputs, "Output"), self.name)

    def thread_group(self) -> None:
        self.attributes.append(f"[numthreads({', '.join(self.group_size())})]")

    def group_size(self) -> list[str]:
        return [self.size_text(size) for size in self.program.workgroup_size()]

    def size_text(self, size: Inst) -> str:
        """An attribute takes literals and macros, but no constants."""
        number = size.decoration(Decoration.SpecId)
        if size.op == Op.SpecConstant and number >= 0 and not self.writer.shares_id(number):
            self.writer.operand(size)
            return f"SPEC_CONSTANT_{number}"
        self.writer.fix_default(size)
        return str(integer_value(size))

    def read_inputs(self, signature: Signature, slots: list[Slot], with_position: bool) -> Expr:
        """Adds the parameter for these inputs, which it returns, and the statements that store them."""
        writer = self.writer
        struct = Expr(writer.names.local("input"))
        derived = [slot for slot in slots if self.is_derived(slot.builtin)]
        signature.add(
            [slot for slot in slots if slot not in derived] if derived else slots, with_position or writer.pixel != ""
        )
        for link in signature.links:
            target = place_of(writer, link.slot)
            if Decoration.PerVertexKHR in link.slot.decorations:
                self.read_per_vertex(link.slot, field(struct, link.name), link.start, link.count)
                continue
            self.lines.append(signature.copy(link, struct, target))
            if link.slot.builtin == BuiltIn.FragCoord:
                self.correct_position(target.text)
        for slot in derived:
            self.lines.append(f"{place_of(writer, slot).text} = {self.derive(slot, signature, struct)};")
        if derived or writer.model >= 68:
            self.add_bases(slots)
        if writer.pixel:
            writer.declarations.append(f"static float4 {writer.pixel};\n")
            self.lines.append(f"{writer.pixel} = {field(struct, signature.system['SV_Position']).text};")
        if self.cleared:
            self.clear_shared(field(struct, signature.system_value(BuiltIn.LocalInvocationIndex, "index")))
        type = signature.declare(self.title + "Input")
        if type:
            self.parameters.append(f"{type} {struct.text}")
        return struct

    def vertex_signature(self, slots: list[Slot], is_output: bool) -> Signature:
        """Of the slots that have a value for each vertex."""
        signature = Signature(self.writer, VARYINGS, is_output)
        signature.add([slot for slot in slots if self.is_arrayed(slot.variable)], True)
        return signature

    def read_vertices(self, signature: Signature, parameter: str, count: str) -> None:
        """`parameter` is the array's declaration, with `{}` for its name."""
        name = self.writer.names.local("input")
        index = Expr(self.writer.names.local("i"))
        self.parameters.append(parameter.replace("{}", name))
        if signature.links:
            self.lines.append(f"[unroll] for (int {index.text} = 0; {index.text} < {count}; {index.text}++) {{")
            for link in signature.links:
                vertex = Expr(f"{name}[{index.text}]")
                self.lines.append("    " + signature.copy(link, vertex, place_of(self.writer, link.slot, index)))
            self.lines.append("}")

    def read_system_values(self, given: dict[int, str]) -> None:
        """Built-ins that are parameters of their own. `given` has a semantic, a value, or "" to pass one over."""
        writer = self.writer
        for slot in self.inputs:
            if slot.builtin < 0 or self.is_arrayed(slot.variable) or given.get(slot.builtin) == "":
                continue
            title = enumerant("BuiltIn", slot.builtin)
            semantic, type, model = SEMANTICS.get(slot.builtin, ("", "uint", 50))
            value = given.get(slot.builtin, semantic)
            if slot.builtin in COMPUTED and "{" not in COMPUTED[slot.builtin][0]:
                value = self.computed(slot.builtin)
            if not value:
                raise writer.lacks(f"the built-in {title}", slot.variable)
            writer.need(model, f"the built-in {title}", slot.variable)
            if value.startswith("SV_"):
                semantic, value = value, writer.names.local(title)
                self.parameters.append(f"{type} {value} : {semantic}")
                writer.bindings.append(TargetBinding(slot.variable, value, semantic))
            self.lines.append(f"{place_of(writer, slot).text} = {writer.type_name(slot.type)}({value});")

    def indent(self, start: int) -> None:
        self.lines[start:] = ["    " + line for line in self.lines[start:]]

    def read_per_vertex(self, slot: Slot, source: Expr, start: int, count: int) -> None:
        for vertex in range(min(self.writer.length(pointee(slot.variable)), 3)):
            value = f"GetAttributeAtVertex({source.text}, {vertex}).{'xyzw'[start : start + count]}"
            self.lines.append(f"{place_of(self.writer, slot, Expr(str(vertex))).text} = {value};")

    def correct_position(self, name: str) -> None:
        """Direct3D gives w where SPIR-V gives its reciprocal."""
        modes = self.program.modes
        self.lines.append(f"{name}.w = 1.0f / {name}.w;")
        if ExecutionMode.PixelCenterInteger in modes:
            self.lines.append(f"{name}.xy = floor({name}.xy);")
        elif ExecutionMode.DepthGreater in modes or ExecutionMode.DepthLess in modes:
            self.lines.append(f"{name}.xy = floor({name}.xy) + 0.5f;")

    def is_derived(self, builtin: int) -> bool:
        if builtin < 0:
            return False
        if builtin in FROM_HOST:
            return builtin not in SEMANTICS or self.writer.model < SEMANTICS[builtin][2]
        return builtin in COMPUTED or builtin == BuiltIn.WorkgroupSize

    def derive(self, slot: Slot, signature: Signature, struct: Expr) -> str:
        writer = self.writer
        writer.subject = slot.variable
        type = writer.type_name(slot.type)
        if slot.builtin in FROM_HOST:
            return f"{type}({self.from_host(slot.builtin)})"
        sizes = self.group_size()
        if slot.builtin == BuiltIn.WorkgroupSize:
            return f"{type}({', '.join(sizes)})"
        if slot.builtin == BuiltIn.HelperInvocation and writer.model >= 66:
            return "IsHelperLane()"
        text = self.computed(slot.builtin)
        source = COMPUTED[slot.builtin][2]
        given = field(struct, signature.system_value(source, enumerant("BuiltIn", source))).text if source >= 0 else ""
        return f"{type}({text.format(given, threads=' * '.join(sizes))})"

    def computed(self, builtin: int) -> str:
        writer = self.writer
        text, model, _ = COMPUTED[builtin]
        writer.need(model, f"the built-in {enumerant('BuiltIn', builtin)}")
        if "@" in text:
            below = supply(writer, "ballot_below", writer.numeric(UINT, 4), [writer.numeric(UINT, 4)])
            text = text.replace("@(", below + "((uint4)0xFFFFFFFFu, ")
        return text

    def from_host(self, builtin: int) -> str:
        writer = self.writer
        if not self.host:
            needed = [
                slot.builtin for slot in self.inputs if slot.builtin in FROM_HOST and self.is_derived(slot.builtin)
            ]
            self.host = {which: writer.names.claim(FROM_HOST[which][0]) for which in sorted(needed)}
            register = Register(None, "b")
            writer.registers.move(register)
            name = writer.names.claim("DrawParameters")
            lines = [
                f"    {FROM_HOST[which][1]} {member} : packoffset({FROM_HOST[which][2]});\n"
                for which, member in self.host.items()
            ]
            writer.declarations.append(f"cbuffer {name}{place(writer, register, name)} {{\n{''.join(lines)}}};\n")
            writer.bindings[-1].members = list(self.host.values())
        return self.host[builtin]

    def add_bases(self, slots: list[Slot]) -> None:
        """Direct3D counts vertices and instances from 0. A shader that reads a base gets indices to match."""
        for index, base in ((BuiltIn.VertexIndex, BuiltIn.BaseVertex), (BuiltIn.InstanceIndex, BuiltIn.BaseInstance)):
            pair = [
                place_of(self.writer, slot).text for which in (index, base) for slot in slots if slot.builtin == which
            ]
            if len(pair) == 2:
                self.lines.append(f"{pair[0]} += {pair[1]};")

    def clear_shared(self, index: Expr) -> None:
        self.lines.append(f"if ({index.text} == 0u) {{")
        for variable in self.cleared:
            self.lines.append(
                f"    {self.writer.operand(variable).text} = {self.writer.operand(variable.args[0]).text};"
            )
        self.lines += ["}", "GroupMemoryBarrierWithGroupSync();"]

    def call_inner(self) -> None:
        self.lines.append(f"{self.inner}({', '.join([name for _, name in self.writer.passed])});")

    def return_outputs(self, signature: Signature, title: str, vertex: Expr | None = None) -> str:
        """Adds the statements that gather and return the outputs. Returns their type."""
        type = signature.declare(self.title + title)
        if type:
            self.lines.append(f"return {self.gather(signature, type, vertex)};")
        return type or "void"

    def gather(self, signature: Signature, type: str, vertex: Expr | None) -> str:
        struct = Expr(self.writer.names.local("output"))
        self.lines.append(f"{type} {struct.text} = ({type})0;")
        for link in signature.links:
            self.lines.append(signature.copy(link, struct, place_of(self.writer, link.slot, vertex)))
        return struct.text

    def define(self, result: str, name: str) -> None:
        """Writes the function that has been put together, and starts afresh."""
        head = "".join([attribute + "\n" for attribute in self.attributes])
        body = "    " + "\n    ".join(self.lines) + "\n" if self.lines else ""
        self.writer.functions.append(f"{head}{result} {name}({', '.join(self.parameters)}) {{\n{body}}}\n")
        self.writer.names.start_function(self.program.used)
        self.attributes = []
        self.parameters = []
        self.lines = []
