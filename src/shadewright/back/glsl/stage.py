"""The entry point: its layout qualifiers, its inputs and outputs, and `main`."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.bindings import TargetBinding
from shadewright.back.expr import LANES, Expr, field, lanes_of
from shadewright.back.glsl.builtins import Builtins, is_builtin
from shadewright.back.glsl.qualifiers import is_arrayed, qualifiers
from shadewright.back.glsl.resources import layout
from shadewright.back.glsl.tables.variables import ENTRY_ATTRIBUTES, MODES, STAGES
from shadewright.back.glsl.textures import array_sizes
from shadewright.back.glsl.writer import ANY_KIND, GlslWriter
from shadewright.back.instructions import write_instruction
from shadewright.back.interface import decorations_of, place_of, slots_of
from shadewright.back.names import member_names
from shadewright.back.printer import INDENT, Printer
from shadewright.back.statements import Body
from shadewright.back.types import is_aggregate, pointee
from shadewright.spirv.graph import WHOLE, Inst
from shadewright.spirv.layout import integer_value, is_array, without_arrays
from shadewright.spirv.shape import FLOAT, INT, UINT
from shadewright.spirv.spec import Decoration, ExecutionModel, Op, StorageClass

_INTERPOLATION: Final = (
    Decoration.Flat,
    Decoration.NoPerspective,
    Decoration.Centroid,
    Decoration.Sample,
    Decoration.Invariant,
)
_OF_WHOLE_BLOCKS: Final = (Decoration.Patch, Decoration.PerPrimitiveEXT, Decoration.PerVertexKHR)


@final
class Stage:
    def __init__(self, writer: GlslWriter) -> None:
        self.writer = writer
        self.dialect = writer.dialect
        self.program = writer.program
        self.stage = writer.program.stage
        self.builtins = Builtins(writer)
        self.layouts: list[str] = []
        self.closing: list[str] = []  # what `main` does after the entry point's own function has returned
        self.block_names: dict[str, tuple[str, int]] = {}  # an input and an output block may have the same

    def declare(self) -> None:
        writer = self.writer
        writer.origin = self.program.function.origin
        if self.stage not in STAGES:
            raise writer.lacks("this stage")
        writer.need(STAGES[self.stage])
        self._modes()
        for variable in self.program.variables:
            if variable.words[0] != StorageClass.Input and variable.words[0] != StorageClass.Output:
                continue
            writer.origin = variable.origin or self.program.function.origin
            if is_builtin(variable):
                self.builtins.bind(variable)
            elif self._must_flatten(variable):
                self._flattened(variable)
            elif without_arrays(pointee(variable)).has(Decoration.Block):
                self._block(variable)
            else:
                name = self._plain(variable, pointee(variable), self._name(variable), decorations_of(variable, WHOLE))
                writer.bind(variable, name)
            shared = self.stage == ExecutionModel.TessellationControl and not _is_input(variable)
            if shared and variable.mark and is_arrayed(self.stage, variable):
                writer.patch_outputs.add(writer.values[variable.mark].expr)

    def _modes(self) -> None:
        writer = self.writer
        inputs: list[str] = []
        outputs: list[str] = []
        if self.program.has_workgroups():
            sizes = self.program.workgroup_size()
            for at in range(3):
                inputs += self._local_size(LANES[at], sizes[at])
        rows = MODES.get(self.stage)
        for mode in self.program.modes:
            if rows is not None and mode in rows:
                storage, feature, text = rows[mode]
                word = text.format(self.program.mode(mode)) if "{" in text else text
                if word != "invocations = 1":
                    writer.need(feature)
                    (inputs if storage == "in" else outputs).append(word)
        if inputs:
            self.layouts.append(layout(inputs) + "in;\n")
        if outputs:
            self.layouts.append(layout(outputs) + "out;\n")

    def _local_size(self, axis: str, size: Inst) -> list[str]:
        writer = self.writer
        number = size.decoration(Decoration.SpecId)
        default = f"local_size_{axis} = {integer_value(size)}"
        if size.op == Op.SpecConstantOp:
            raise writer.lacks("a workgroup size that is computed from specialisation constants")
        if number < 0:
            return [default]
        if self.dialect.vulkan:
            if size.mark == 0:
                value = writer.result(Expr(f"gl_WorkGroupSize.{axis}"), UINT, size.result_type)
                name = writer.bind(size, writer.declare_constant(size, "", value.text)).expr.text
                writer.bindings.append(TargetBinding(size, name, f"local_size_{axis}_id = {number}"))
            return [default, f"local_size_{axis}_id = {number}"]
        writer.operand(size)
        return [f"local_size_{axis} = SPEC_CONSTANT_{number}"]

    # Inputs and outputs.

    def _is_varying(self, variable: Inst) -> bool:
        """Whether the other end is a shader."""
        return self.stage != (ExecutionModel.Vertex if _is_input(variable) else ExecutionModel.Fragment)

    def _name(self, variable: Inst) -> str:
        """Where stages are matched by name, the two ends of an HLSL semantic must get the same."""
        name = variable.name
        if self._is_varying(variable) and not self.dialect.has("varying locations"):
            if name.startswith(("in.var.", "out.var.")):
                return name.partition(".")[2]
            return name or f"varying_{variable.decoration(Decoration.Location)}"
        return name or f"{'input' if _is_input(variable) else 'output'}_{variable.decoration(Decoration.Location)}"

    def _must_flatten(self, variable: Inst) -> bool:
        """Whether its type is one that this end of this stage cannot have."""
        if self.stage != ExecutionModel.Vertex and self.stage != ExecutionModel.Fragment:
            return False
        type = pointee(variable)
        inner = without_arrays(type)
        if self.dialect.es and self.stage == ExecutionModel.Fragment and variable in self.writer.survey.indexed:
            return True
        if is_arrayed(self.stage, variable) or not (is_aggregate(type) or type.op == Op.TypeMatrix):
            return False
        nested = is_array(type) and is_array(type.args[0])
        if not self._is_varying(variable):
            is_matrix = inner.op == Op.TypeMatrix and not _is_input(variable)
            return inner.op == Op.TypeStruct or is_matrix or nested or (is_array(type) and self.dialect.es)
        if inner.has(Decoration.Block):
            return not self.dialect.allows("input and output blocks")
        if inner.op != Op.TypeStruct:
            return nested and (self.dialect.es or not self.dialect.has("arrays of arrays"))
        deep = inner is not type or any(is_aggregate(member) for member in inner.args)
        return self.dialect.es and (deep or self.dialect.number == 100)

    def _plain(self, variable: Inst, type: Inst, wanted: str, decorations: dict[int, int]) -> Expr:
        writer = self.writer
        is_input = _is_input(variable)
        varying = self._is_varying(variable)
        shape = writer.shape(without_arrays(type))
        if shape.kind == INT or shape.kind == UINT:
            writer.need("integer inputs and outputs")
            if self.stage == ExecutionModel.Vertex and not is_input and not self.dialect.vulkan:
                decorations[Decoration.Flat] = 0
        elif shape.kind == FLOAT and shape.width == 64 and not varying:
            writer.need("64-bit vertex inputs")
        location = decorations.get(Decoration.Location, -1)
        old = self.dialect.number == 100
        if old and not is_input and not varying:
            return self._colour(variable, type, decorations)
        if old or (varying and not self.dialect.has("varying locations")):
            _unplace(decorations)
        place, start = qualifiers(writer, decorations, is_input, varying)
        storage = ("varying" if varying else "attribute") if old else "in" if is_input else "out"
        name = writer.names.claim(wanted, variable)
        precision = "mediump " if Decoration.RelaxedPrecision in decorations and writer.keeps_precision else ""
        text = writer.declarator(type, name)
        if is_arrayed(self.stage, variable):
            writer.scattered[variable] = ANY_KIND
            text = text[: text.find("[") + 1] + text[text.find("]") :]
        writer.declarations.append(f"{start}{storage} {precision if shape.width == 32 and shape.rows else ''}{text};\n")
        writer.bindings.append(TargetBinding(variable, name, ", ".join(place), -1, location))
        return Expr(name)

    def _colour(self, variable: Inst, type: Inst, decorations: dict[int, int]) -> Expr:
        writer = self.writer
        if decorations.get(Decoration.Index, 0):
            writer.need("dual-source blending")
        location = decorations.get(Decoration.Location, 0)
        outputs = [each for each in self.program.variables if not _is_input(each) and each.has(Decoration.Location)]
        several = any(each.words[0] == StorageClass.Output and _is_beyond_first(each) for each in outputs)
        if several:
            writer.need("several colour outputs")
        name = f"gl_FragData[{location}]" if several else "gl_FragColor"
        writer.bindings.append(TargetBinding(variable, name, "", -1, location))
        return lanes_of(Expr(name), 4, decorations.get(Decoration.Component, 0), writer.shape(type).rows)

    def _flattened(self, variable: Inst) -> None:
        """It becomes a private variable, which `main` copies from or to one input or output for each location."""
        writer = self.writer
        type = pointee(variable)
        block = without_arrays(type)
        stem = block.name if block.has(Decoration.Block) else self._name(variable)
        name = writer.names.claim(variable.name if variable.name and variable.name != stem else stem + "_", variable)
        writer.declarations.append(f"{writer.typed(type, name, variable)};\n")
        writer.bind(variable, Expr(name))
        for slot in slots_of(writer, variable):
            slot.decorations[Decoration.Location] = slot.location
            wanted = stem + (slot.name[len(variable.name) :] if variable.name else "_" + slot.name)
            outer = self._plain(variable, slot.type, wanted, slot.decorations).text
            inner = place_of(writer, slot).text
            if _is_input(variable):
                writer.startup.append(f"{inner} = {outer};")
            else:
                self.closing.append(f"{outer} = {inner};")

    def _block(self, variable: Inst) -> None:
        writer = self.writer
        writer.need("input and output blocks")
        type = pointee(variable)
        block = without_arrays(type)
        is_input = _is_input(variable)
        located = self.dialect.has("varying locations")
        writer.blocks.add(block)
        name, storage = self.block_names.get(block.name, ("", variable.words[0]))
        if storage == variable.words[0]:
            name = writer.names.claim(block.name or "Block")
        self.block_names[block.name] = (name, variable.words[0])
        if variable.name or is_array(type):
            instance = writer.names.claim(variable.name or name + "_data", variable)
            names = writer.members(block)
            parts = [field(Expr(instance), member) for member in names if type is block]
        else:
            instance = ""
            names = [writer.names.claim(each or f"m{at}", variable) for at, each in enumerate(member_names(block))]
            parts = [Expr(member) for member in names]
        writer.bind(variable, Expr(instance)).parts = parts
        whole = decorations_of(variable, WHOLE)
        shared = {kind: 0 for kind in whole if kind in _INTERPOLATION}  # a block has them only through its members
        lines: list[str] = []
        for index, member in enumerate(names):
            decorations = shared | decorations_of(block, index)
            for kind in _OF_WHOLE_BLOCKS:
                if decorations.pop(kind, -1) >= 0:
                    whole[kind] = 0
            if not located:
                _unplace(decorations)
            elif Decoration.Location in decorations:
                writer.need("locations of block members")
            start = qualifiers(writer, decorations, is_input, True)[1]
            lines.append(f"    {start}{writer.typed(block.args[index], member, block, index)};\n")
        location = whole.get(Decoration.Location, -1)
        whole = {kind: whole[kind] for kind in whole if kind not in shared and (located or kind != Decoration.Location)}
        place, start = qualifiers(writer, whole, is_input, True)
        sizes = (
            "[]" + array_sizes(writer, type.args[0]) if is_arrayed(self.stage, variable) else array_sizes(writer, type)
        )
        end = f" {instance}{sizes}" if instance else ""
        writer.declarations.append(f"{start}{'in' if is_input else 'out'} {name} {{\n{''.join(lines)}}}{end};\n")
        writer.bindings.append(TargetBinding(variable, name, ", ".join(place), -1, location))
        writer.bindings[-1].members = names

    # `main`.

    def inner_name(self) -> str:
        """What the entry point's own function is called. Ask once the variables are declared."""
        writer = self.writer
        survey = writer.survey
        only_reads = not survey.written and not survey.writable
        if survey.derives and not self.dialect.vulkan and only_reads and not survey.asks_if_helper:
            writer.demoted = writer.flag("demoted")
            self.closing.append(f"if ({writer.demoted}) discard;")
        return writer.names.claim("shader_main") if self.closing else "main"

    def finish(self, inner: str) -> None:
        writer = self.writer
        initial = self._initial_outputs()
        self.builtins.declare()
        head = "void main()"
        for mode in self.program.modes:
            if mode in ENTRY_ATTRIBUTES:
                feature, attribute = ENTRY_ATTRIBUTES[mode]
                writer.need(feature, self.program.function)
                head += f" [[{attribute}]]"
        if inner == "main" and head == "void main()" and not initial and not writer.startup:
            return
        if inner == "main":
            rest = writer.functions.pop().partition("\n")[2]
        else:
            rest = _indented([inner + "();"] + self.closing) + "}\n"
        writer.functions.append(f"{head} {{\n{_indented(writer.startup)}{initial}{rest}")

    def _initial_outputs(self) -> str:
        writer = self.writer
        outputs = [each for each in self.program.variables if each.words[0] == StorageClass.Output and each.args]
        if not outputs:
            return ""
        if self.stage == ExecutionModel.TessellationControl or self.stage == ExecutionModel.MeshEXT:
            raise writer.lacks("an initial value for an output that invocations share", outputs[0])
        writer.body = Body()
        for variable in outputs:
            write_instruction(writer, Inst(Op.Store, None, [variable, variable.args[0]], []))
        writer.body.place_declarations()
        printer = Printer(writer)
        printer.block(writer.body.statements, INDENT)
        text = printer.text()
        return f"{INDENT}{{\n{text}{INDENT}}}\n" if writer.body.locals else text


def _is_input(variable: Inst) -> bool:
    return variable.words[0] == StorageClass.Input


def _unplace(decorations: dict[int, int]) -> None:
    """For a version that matches stages by name."""
    decorations.pop(Decoration.Location, 0)
    decorations.pop(Decoration.Component, 0)


def _is_beyond_first(output: Inst) -> bool:
    type = pointee(output)
    return output.decoration(Decoration.Location) > 0 or (is_array(type) and integer_value(type.args[1]) > 1)


def _indented(lines: list[str]) -> str:
    return "".join([f"{INDENT}{line}\n" for line in lines])
