"""A stage's variables and its entry point.

Inputs and outputs are private variables. The entry point fills the inputs, calls the shader's own function and
gathers the outputs.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.bindings import TargetBinding
from shadewright.back.expr import Expr, lanes_of
from shadewright.back.interface import Slot, components, is_used, place_of, slots_of
from shadewright.back.names import Namer, enumerant, member_names
from shadewright.back.program import Program
from shadewright.back.types import pointee
from shadewright.back.wgsl.facts import lacks
from shadewright.back.wgsl.resources import RESOURCE_STORAGE
from shadewright.back.wgsl.tables.interface import BUILT_INS, MODES
from shadewright.back.wgsl.tables.keywords import KEYWORDS
from shadewright.back.wgsl.writer import WgslWriter
from shadewright.passes.effects import root_of
from shadewright.spirv.constants import scalar_value
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array
from shadewright.spirv.shape import FLOAT, Shape
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass

_STAGES: Final = {
    ExecutionModel.Vertex: "vertex",
    ExecutionModel.Fragment: "fragment",
    ExecutionModel.GLCompute: "compute",
}
_TITLES: Final = {name: name.title() for name in _STAGES.values()}


def check_stage(program: Program) -> None:
    if program.stage not in _STAGES:
        name = enumerant("ExecutionModel", program.stage)
        raise lacks(f"{name} shaders; it has vertex, fragment and compute shaders", program.function)
    for mode in program.modes:
        if mode not in MODES:
            raise lacks(f"the execution mode {enumerant('ExecutionMode', mode)}", program.function)


@final
class _Signature:
    """The struct of a stage's inputs or of its outputs."""

    def __init__(self) -> None:
        self.names = Namer(KEYWORDS)
        self.lines: list[str] = []
        self.built_ins: dict[str, str] = {}

    def add(self, attributes: str, wanted: str, type: str) -> str:
        name = self.names.claim(wanted)
        self.lines.append(f"    {attributes} {name}: {type},\n")
        return name

    def built_in(self, builtin: str, attributes: str, type: str) -> str:
        if builtin not in self.built_ins:
            self.built_ins[builtin] = self.add(f"@builtin({builtin}){attributes}", builtin, type)
        return self.built_ins[builtin]

    def declare(self, writer: WgslWriter, wanted: str) -> str:
        name = writer.names.claim(wanted)
        writer.declarations.append(f"struct {name} {{\n{''.join(self.lines)}}}\n")
        return name


@final
class Stage:
    def __init__(self, writer: WgslWriter) -> None:
        self.writer = writer
        self.program = writer.program
        self.kind = _STAGES[self.program.stage]
        self.name = writer.names.claim(self.program.name)
        writer.bindings.append(TargetBinding(self.program.entry, self.name))
        self.inner = ""  # the shader's own function
        self.slots: list[Slot] = []
        self.passed: list[Inst] = []
        self.parameters: list[str] = []
        self.inputs = _Signature()
        self.outputs = _Signature()
        self.given = ""  # the names of the entry point's parameter and of its result
        self.result = ""
        self.before: list[str] = []
        self.after: list[str] = []

    # Before the functions.

    def declare(self) -> None:
        writer = self.writer
        blocks = [variable for variable in self.program.variables if variable.words[0] == StorageClass.Workgroup]
        for variable in self.program.variables:
            storage = variable.words[0]
            writer.origin = variable.origin
            if storage == StorageClass.Input or storage == StorageClass.Output:
                self.stage_variable(variable)
            elif storage == StorageClass.Private:
                self.private(variable)
            elif storage == StorageClass.Workgroup:
                if len(blocks) > 1 and variable.has(Decoration.Aliased):
                    raise writer.lacks("shared blocks that overlap")
                name = writer.names.claim(variable.name or "global", variable)
                writer.bind_memory(variable, name)
                spelt = writer.type_name(writer.stored_type(variable))
                writer.declarations.append(f"var<workgroup> {name}: {spelt};\n")
            elif storage not in RESOURCE_STORAGE:
                raise writer.lacks(f"{enumerant('StorageClass', storage)} variables")
        self.inner = writer.names.claim(f"{self.kind}_{self.name}")

    def private(self, variable: Inst) -> None:
        name = self.writer.names.claim(
            variable.name or _built_in_name(variable.decoration(Decoration.BuiltIn)), variable
        )
        self.writer.bind(variable, Expr(name))
        self.declare_private(name, pointee(variable), variable.args[0] if variable.args else None)

    def declare_private(self, name: str, type: Inst, initial: Inst | None) -> None:
        writer = self.writer
        text = f"var<private> {name}: {writer.type_name(type)}"
        if initial is not None:
            value = writer.operand(initial)
            if writer.is_late(value):
                self.before.append(f"{name} = {value.text}")
            else:
                text += " = " + value.text
        writer.declarations.append(text + ";\n")

    def stage_variable(self, variable: Inst) -> None:
        writer = self.writer
        type = pointee(variable)
        builtin = variable.decoration(Decoration.BuiltIn)
        unused = variable not in self.program.used and not variable.args
        if unused and (builtin >= 0 or variable.words[0] == StorageClass.Input):
            return
        if variable.has(Decoration.PerVertexKHR):
            raise writer.lacks("inputs that are read for each vertex")
        if type.op == Op.TypeStruct and type.has(Decoration.BuiltIn, 0):
            names = [
                writer.names.claim(name or _built_in_name(type.decoration(Decoration.BuiltIn, index)), variable)
                for index, name in enumerate(member_names(type))
            ]
            writer.bind(variable, Expr("")).parts = [Expr(name) for name in names]
        elif writer.facts.barriers and (builtin == BuiltIn.WorkgroupId or builtin == BuiltIn.NumWorkgroups):
            # A barrier may depend on these, and WGSL takes no private variable to be uniform.
            name = writer.bind(variable, Expr(writer.names.claim(variable.name or _built_in_name(builtin)))).expr.text
            writer.passed.append((f"{name}: {writer.type_name(type)}", name))
            self.passed.append(variable)
        else:
            self.private(variable)
        self.slots += slots_of(writer, variable)

    # After them.

    def finish(self) -> None:
        writer = self.writer
        self.given = writer.names.local("input")
        self.result = writer.names.local("output")
        located: dict[tuple[int, int, int], list[Slot]] = {}
        for slot in self.slots:
            writer.origin = slot.variable.origin or self.program.function.origin
            if slot.builtin < 0:
                key = (slot.variable.words[0], slot.location, slot.decorations.get(Decoration.Index, 0))
                located.setdefault(key, []).append(slot)
            elif is_used(writer, slot):
                self.built_in(slot)
        blends = any(index > 0 for _, _, index in located)
        for key in sorted(located):
            writer.origin = located[key][0].variable.origin
            self.location(located[key], key[2] if blends and key[0] == StorageClass.Output else -1)
        writer.origin = self.program.function.origin
        if self.kind == "vertex":
            self.outputs.built_in("position", "", "vec4f")
        for builtin, (name, type) in writer.stage_inputs.items():
            self.before.append(f"{name} = {self.given}.{self.inputs.built_in(builtin, '', type)}")
        if ExecutionMode.EarlyFragmentTests in self.program.modes:
            self.check_early_tests()
        self.entry_point()

    def built_in(self, slot: Slot) -> None:
        writer = self.writer
        variable = slot.variable
        output = variable.words[0] == StorageClass.Output
        place = place_of(writer, slot).text
        if writer.values[variable.mark].parts:
            whole = variable.args[0] if variable.args else variable
            self.declare_private(
                place, slot.type, whole.args[slot.path[0]] if whole.op == Op.ConstantComposite else None
            )
        if slot.builtin == BuiltIn.PointSize and output:
            self.check_point_size(slot)
            return
        row = BUILT_INS.get((self.kind, output, slot.builtin))
        if row is None:
            raise writer.lacks(f"the built-in {enumerant('BuiltIn', slot.builtin)} in a {self.kind} shader")
        builtin, type, extension = row
        if extension:
            writer.extensions.add(extension)
        inner = slot.type
        if is_array(inner) and type:
            place, inner = place + "[0]", inner.args[0]
        own = writer.type_name(inner)
        invariant = " @invariant" if builtin == "position" and Decoration.Invariant in slot.decorations else ""
        if variable in self.passed:  # a struct is only as uniform as the least of its members
            name = source = writer.names.local(builtin)
            self.parameters.append(f"@builtin({builtin}) {name}: {type}")
        else:
            name = (self.outputs if output else self.inputs).built_in(builtin, invariant, type or own)
            source = f"{self.given}.{name}"
        writer.bindings.append(TargetBinding(variable, name, f"@builtin({builtin})"))
        converts = type != "" and type != own
        if output:
            self.after.append(f"{self.result}.{name} = " + (f"{type}({place})" if converts else place))
            return
        value = f"{own}({source})" if converts else source
        if slot.builtin == BuiltIn.FragCoord and ExecutionMode.PixelCenterInteger in self.program.modes:
            value += " - vec4f(0.5, 0.5, 0.0, 0.0)"
        self.before.append(f"{'let ' if variable in self.passed else ''}{place} = {value}")

    def check_point_size(self, slot: Slot) -> None:
        """WebGPU draws every point as one pixel."""
        for inst in self.program.instructions():
            if inst.op == Op.Store and root_of(inst.args[0]) is slot.variable:
                pointer, value = inst.args
                if slot.path and len(pointer.args) > 1 and pointer.args[1].words != slot.path:
                    continue
                if value.op != Op.Constant or scalar_value(value) != 1:
                    raise self.writer.lacks("a point size other than 1", inst)

    def location(self, slots: list[Slot], source: int) -> None:
        """The variables that share a location share one vector. `source` is their index for blending, if any."""
        writer = self.writer
        first = slots[0]
        output = first.variable.words[0] == StorageClass.Output
        shape = writer.shape(first.type)
        size = components(writer, slots)
        if size > 4 or any(writer.shape(slot.type).kind != shape.kind for slot in slots):
            raise writer.lacks("variables of different types at one location")
        place = attributes = f"@location({first.location})"
        if source >= 0:
            writer.extensions.add("dual_source_blending")
            place = attributes = f"{place} @blend_src({source})"
        if output == (self.kind == "vertex"):
            attributes += _interpolation(first, shape)
        opaque = output and self.kind == "fragment" and size < 4
        if opaque:  # WebGPU refuses an output that has fewer channels than its target
            size = 4
        type = writer.shape_name(Shape(shape.kind, shape.width, size, 1))
        name = (self.outputs if output else self.inputs).add(attributes, first.name or f"at{first.location}", type)
        if opaque:
            self.after.append(f"{self.result}.{name}.w = 1")
        for slot in slots:
            writer.bindings.append(TargetBinding(slot.variable, name, place))
            own = place_of(writer, slot)
            rows = writer.shape(slot.type).rows
            whole = Expr(f"{self.result if output else self.given}.{name}")
            if not output:
                self.before.append(f"{own.text} = {lanes_of(whole, size, slot.component, rows).text}")
            elif rows == size:
                self.after.append(f"{whole.text} = {own.text}")
            else:
                for lane in range(rows):
                    target = lanes_of(whole, size, slot.component + lane, 1)
                    self.after.append(f"{target.text} = {lanes_of(own, rows, lane, 1).text}")

    def check_early_tests(self) -> None:
        """They make no difference to a shader that only gives out colours."""
        facts = self.writer.facts
        writes = any(
            variable in facts.written for variable in self.program.used if variable.words[0] in RESOURCE_STORAGE
        )
        if writes or facts.discards or self.outputs.built_ins:
            raise self.writer.lacks("early fragment tests in a shader that discards, or writes more than colours")

    def entry_point(self) -> None:
        writer = self.writer
        head = "@" + self.kind
        if self.kind == "compute":
            sizes = [
                str(size.words[0]) if size.op == Op.Constant else writer.operand(size).text
                for size in self.program.workgroup_size()
            ]
            head += f" @workgroup_size({', '.join(sizes)})"
        if self.inputs.lines:
            self.parameters.append(f"{self.given}: {self.inputs.declare(writer, _TITLES[self.kind] + 'Input')}")
        head += f"\nfn {self.name}({', '.join(self.parameters)})"
        lines = self.before + [f"{self.inner}({', '.join([name for _, name in writer.passed])})"]
        if self.outputs.lines:
            type = self.outputs.declare(writer, _TITLES[self.kind] + "Output")
            head += " -> " + type
            lines += [f"var {self.result}: {type}"] + self.after + [f"return {self.result}"]
        writer.functions.append(head + " {\n    " + ";\n    ".join(lines) + ";\n}\n")


def _built_in_name(builtin: int) -> str:
    return enumerant("BuiltIn", builtin) if builtin >= 0 else "global"


def _interpolation(slot: Slot, shape: Shape) -> str:
    decorations = slot.decorations
    if shape.kind != FLOAT or Decoration.Flat in decorations:
        return " @interpolate(flat)"
    linear = Decoration.NoPerspective in decorations
    sampling = (
        ", sample" if Decoration.Sample in decorations else ", centroid" if Decoration.Centroid in decorations else ""
    )
    return f" @interpolate({'linear' if linear else 'perspective'}{sampling})" if linear or sampling else ""
