"""How HLSL spells types, constants, declarations and the instructions that have no row."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.back.bindings import TargetBinding
from shadewright.back.calls import IN, OUT
from shadewright.back.expr import ATOM, BRACES, PREFIX, Expr, call, listed, ternary
from shadewright.back.hlsl.cbuffers import Packing
from shadewright.back.hlsl.registers import Registers
from shadewright.back.hlsl.tables.keywords import BUILT_IN, RESERVED
from shadewright.back.hlsl.tables.spellings import CONSTANT_ROWS, SPELLINGS
from shadewright.back.images import ImageType, compared, is_image_instruction
from shadewright.back.language import literal
from shadewright.back.names import Namer
from shadewright.back.numbers import single_bits
from shadewright.back.program import Program
from shadewright.back.spellings import Template
from shadewright.back.statements import IF, LOOP, Local, Statement
from shadewright.back.supplied import define, supply
from shadewright.back.types import is_aggregate, is_combined, is_opaque, pointee, value_type
from shadewright.back.writer import Writer
from shadewright.passes.target.raw import RAW_POINTER
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array, without_arrays
from shadewright.spirv.shape import BOOL, FLOAT, INT, UINT, Shape
from shadewright.spirv.spec import Decoration, LoopControl, Op, SelectionControl, SourceLanguage, StorageClass

if TYPE_CHECKING:
    from collections.abc import Callable

_SCALARS: Final = ["bool", "int", "uint", "float"]  # by kind
_SUFFIXES: Final = ["", "", "u", "f"]
_OTHER_WIDTHS: Final = {  # the name, the suffix of a literal and the first shader model
    16 + INT: ("int16_t", "", 62),
    16 + UINT: ("uint16_t", "", 62),
    16 + FLOAT: ("half", "h", 62),
    64 + INT: ("int64_t", "ll", 60),
    64 + UINT: ("uint64_t", "ull", 60),
    64 + FLOAT: ("double", "L", 50),
}
_PREFIXES: Final = ["SPEC_CONSTANT_"]
_ZERO: Final = Expr("0")


@final
class HlslWriter(Writer):
    def __init__(self, program: Program, model: int, packing: Packing) -> None:
        title = f"HLSL shader model {model // 10}.{model % 10}"
        super().__init__(program, title, Namer(RESERVED, _PREFIXES), SPELLINGS)
        self.names.built_in = BUILT_IN
        self.model = model  # 51 for 5.1
        self.packing = packing
        self.registers = Registers(program, model)
        self.compared = compared(program)
        self.short_circuits = False
        self.continues_in_switch = model >= 60
        self.discard_demotes = True
        self.flag_form = "static bool {} = false;\n"
        self.splits_samplers = True
        self.assigns_swizzles = True
        self._defaults: dict[int, set[str]] = {}
        self.uses_vk = False
        self.refusals: list[str] = []  # of macros that the text cannot honour
        self.must_unroll = False  # 5.0 can index resources only by the counter of a loop that it unrolls
        self.pixel = ""  # the name of the fragment's position, once a subpass input needs it
        self.flip_y = False  # for the mesh stage, whose position only its entry point can change
        self.halve_depth = False
        self.stage_instruction: Callable[[Inst], Expr | None] | None = None

    def need(self, model: int, feature: str, inst: Inst | None = None) -> None:
        if self.model < model:
            raise self.lacks(f"{feature}; that takes shader model {model // 10}.{model % 10}", inst)

    def vk(self, attribute: str) -> str:
        """An attribute that only compilers to SPIR-V see."""
        self.uses_vk = True
        return f"VK({attribute}) "

    def library(self) -> dict[str, str]:
        from shadewright.back.hlsl.tables.library import LIBRARY

        return LIBRARY

    # Types.

    def shape_name(self, shape: Shape) -> str:
        name = _SCALARS[shape.kind]
        if shape.width != 32:
            described = f"{shape.width}-bit {'floats' if shape.kind == FLOAT else 'integers'}"
            if shape.width + shape.kind not in _OTHER_WIDTHS:
                raise self.lacks(described)
            name, _, model = _OTHER_WIDTHS[shape.width + shape.kind]
            self.need(model, described)
        if shape.rows > 4:
            raise self.lacks("vectors of more than four components")
        if shape.columns > 1:
            return f"{name}{shape.columns}x{shape.rows}"
        return name + str(shape.rows) if shape.rows > 1 else name

    def spell_type(self, type: Inst) -> str:
        op = type.op
        if op == Op.TypeVoid:
            return "void"
        if op == Op.TypeStruct:
            return self.struct_name(type, self._struct_members(type))
        if is_array(type):
            return self.array_name(type)
        if op == Op.TypeImage or op == Op.TypeSampledImage:
            from shadewright.back.hlsl.textures import texture_type

            return texture_type(self, ImageType(type))
        if op == Op.TypeSampler:
            return "SamplerState"
        if op == Op.TypeAccelerationStructureKHR:
            self.need(63, "acceleration structures")
            return "RaytracingAccelerationStructure"
        if op == Op.TypeRayQueryKHR:
            self.need(65, "ray queries")
            return "RayQuery<RAY_FLAG_NONE>"
        raise self.lacks("buffer addresses and pointers as values") if op == Op.TypePointer else self.unknown(type)

    def _struct_members(self, struct: Inst) -> str:
        names = self.members(struct)
        gaps = self.packing.padding.get(struct)
        lines: list[str] = []
        for index in range(len(names) + 1):
            for words in gaps[index] if gaps is not None else []:
                pad = f"_pad{len(lines)}"
                while pad in names:
                    pad += "x"
                lines.append(f"    {self.type_name(self.numeric(FLOAT, words))} {pad};\n")
            if index < len(names):
                lines.append(f"    {self.member(struct, index, names[index])};\n")
        return "".join(lines)

    def member(self, struct: Inst, index: int, name: str) -> str:
        text = self.declarator(struct.args[index], name)
        if without_arrays(struct.args[index]).op != Op.TypeMatrix:
            return text
        return ("column_major " if self.has(struct, Decoration.RowMajor, index) else "row_major ") + text

    def sampler_declarator(self, owner: Inst, name: str) -> str:
        """For a variable or parameter that is a sampler, a combined sampler, or an array of either."""
        type = value_type(owner)
        _, bracket, sizes = self.type_name(type).partition("[")
        return f"{'SamplerComparisonState' if owner in self.compared else 'SamplerState'} {name}{bracket}{sizes}"

    # Constants.

    def number(self, digits: str, shape: Shape) -> Expr:
        if shape.width == 32:
            return Expr("int(0x80000000)") if digits == "-2147483648" else literal(digits + _SUFFIXES[shape.kind])
        name = self.shape_name(shape)
        if digits == "-9223372036854775808":
            return Expr("int64_t(0x8000000000000000ull)")
        suffix = _OTHER_WIDTHS[shape.width + shape.kind][1]
        return literal(digits + suffix) if suffix else Expr(f"{name}({digits})")

    def not_finite(self, bits: int, width: int) -> Expr:
        single = f"asfloat({single_bits(bits, width)})"
        return Expr(single if width == 32 else f"{self.shape_name(Shape(FLOAT, width, 1, 1))}({single})")

    def construct(self, type: Inst, parts: list[Expr]) -> Expr:
        if not is_aggregate(type):
            return call(self.type_name(type), parts)
        gaps = self.packing.padding.get(type)
        if gaps is not None:
            padded: list[Expr] = []
            for index, gap in enumerate(gaps):
                padded += [self.zero(self.numeric(FLOAT, words)) for words in gap] + parts[index : index + 1]
            parts = padded
        return Expr("{" + listed(parts) + "}", BRACES)

    def splat(self, type: Inst, scalar: Expr) -> Expr:
        return Expr(f"({self.type_name(type)}){scalar.at(ATOM)}", PREFIX)

    def zero(self, type: Inst) -> Expr:
        if type.op == Op.TypeStruct or type.op == Op.TypeMatrix:
            return self.splat(type, _ZERO)
        if type.op == Op.TypeArray and type.args[1].op != Op.Constant:
            base, bracket, sizes = self.type_name(type).partition("[")
            return Expr(f"({base}{bracket}{sizes})0", PREFIX)
        return super().zero(type)

    def named_constant(self, constant: Inst, value: Expr) -> Expr:
        if value.rank != BRACES and constant.op != Op.SpecConstantOp and not constant.name:
            return value
        name = self.names.claim(constant.name or "constant")
        self.declarations.append(f"static const {self.declarator(constant.result_type, name)} = {value.text};\n")
        return Expr(name)

    def specialisation(self, constant: Inst, default: Expr) -> Expr:
        number = constant.decoration(Decoration.SpecId)
        name = self.names.claim(constant.name or (f"constant_{number}" if number >= 0 else "constant"))
        declared = f"static const {self.declarator(constant.result_type, name)} = "
        if number < 0:
            self.declarations.append(f"{declared}{default.text};\n")
            return Expr(name)
        macro = f"SPEC_CONSTANT_{number}"
        if self.shares_id(number):  # each keeps its own default
            text = f"#ifdef {macro}\n{declared}{macro};\n#else\n{declared}{default.text};\n#endif\n"
        else:
            text = f"#ifndef {macro}\n#define {macro} {default.text}\n#endif\n{declared}{macro};\n"
        self.declarations.append(text)
        self.bindings.append(TargetBinding(constant, name, macro))
        return Expr(name)

    def fix_default(self, constant: Inst) -> None:
        """Its default value is printed as a literal, so it becomes an error to set what it is computed from."""
        pending = [constant]
        seen = {constant}
        while pending:
            inst = pending.pop()
            number = inst.decoration(Decoration.SpecId)
            refusal = f"#ifdef SPEC_CONSTANT_{number}\n#error The workgroup size depends on this macro\n#endif\n"
            if number >= 0 and refusal not in self.refusals:
                self.refusals.append(refusal)
            pending += [arg for arg in inst.args if arg not in seen]
            seen.update(inst.args)

    def shares_id(self, number: int) -> bool:
        """Whether specialisation constants with different defaults have this id."""
        if not self._defaults:
            for inst in self.program.module.globals:
                if Op.SpecConstantTrue <= inst.op <= Op.SpecConstant:
                    self._defaults.setdefault(inst.decoration(Decoration.SpecId), set()).add(f"{inst.op} {inst.words}")
        return len(self._defaults[number]) > 1

    # Declarations.

    def declaration(self, local: Local, initial: str) -> str:
        text = self.declarator(local.type, local.name)
        source = local.source
        if source is not None and source.notes and source.has(Decoration.NoContraction):
            text = "precise " + text
        # FXC refuses to read a variable that it cannot prove to be assigned.
        if not initial and local.is_variable and (local.type.op == Op.TypeStruct or self.shape(local.type).rows):
            initial = self.zero(local.type).text
        return f"{text} = {initial}" if initial else text

    def needs_local(self, inst: Inst) -> bool:
        return inst.name != "" or inst.has(Decoration.NoContraction)

    def signature(self, function: Inst, name: str, parameters: list[str]) -> str:
        type = function.result_type
        result = self.type_name(type)
        if is_array(type):
            key = "typedef " + result
            if key not in self.supplied_names:
                alias = self.supplied_names[key] = self.names.claim(result)
                self.declarations.append(f"typedef {self.declarator(type, alias)};\n")
            result = self.supplied_names[key]
        return f"{result} {name}({', '.join(parameters)})"

    def parameter(self, parameter: Inst, name: str, mode: int) -> str:
        type = value_type(parameter)
        if without_arrays(type).op == Op.TypeSampler:
            return self.sampler_declarator(parameter, name)
        text = self.declarator(type, name)
        if is_opaque(type) and parameter.has(Decoration.Coherent):
            return "globallycoherent " + text
        if is_combined(type):
            sampler = self.names.local(name + "_sampler")
            self.samplers[parameter] = Expr(sampler)
            return f"{text}, {self.sampler_declarator(parameter, sampler)}"
        return text if mode == IN or is_opaque(type) else ("out " if mode == OUT else "inout ") + text

    def hint(self, statement: Statement) -> str:
        merge = statement.source
        control = merge.words[0] if merge is not None else 0
        if statement.kind == LOOP:
            # HLSL's count ends the loop, which a partial count from another language must not do.
            if merge is not None and control == LoopControl.Unroll | LoopControl.PartialCount:
                if any(
                    each.op == Op.Source and each.words[0] == SourceLanguage.HLSL
                    for each in self.program.module.sources
                ):
                    return f"[unroll({merge.words[1]})] "
            if control & LoopControl.Unroll:
                return "[unroll] "
            # Left to itself FXC unrolls a loop that takes derivatives, and fails if it cannot count the turns.
            keeps = statement.gradients and self.model < 60 and not self.must_unroll
            return "[loop] " if keeps or control & LoopControl.DontUnroll else ""
        if control & SelectionControl.Flatten and (statement.kind == IF or self.model >= 60):
            return "[flatten] "
        return "[branch] " if control & SelectionControl.DontFlatten else ""

    # Instructions.

    def choice(self, type: Inst, condition: Expr, yes: Expr, no: Expr) -> Expr | None:
        if not self.shape(type).rows:
            return None
        if self.model >= 60 and self.shape(type).kind == INT and _is_digits(yes) and _is_digits(no):
            yes = call(self.type_name(type), [yes])  # DXC makes a choice of two literals 64 bits wide
        return ternary(condition, yes, no)

    def template(self, key: int, first: Inst | None) -> Template | None:
        if self.in_constant and key in CONSTANT_ROWS:
            return self.spellings.template(CONSTANT_ROWS[key])
        if first is not None:
            shape = self.shape(first)
            if shape.width != 32 and shape.kind != BOOL:
                from shadewright.back.hlsl.widths import row_for

                row = row_for(self, key, shape)
                if row:
                    return self.spellings.template(row)
        return self.spellings.find(key, first is not None and first.op == Op.TypeVector)

    def resource_element(self, base: Expr, type: Inst, index: Inst, non_uniform: bool) -> Expr:
        self.must_unroll = self.must_unroll or (self.model == 50 and index.op != Op.Constant)
        if index.op == Op.Constant or not non_uniform:
            return self.element(base, type, index)
        self.need(51, "a non-uniform index into resources")
        return Expr(f"{base.text}[NonUniformResourceIndex({self.operand(index).text})]")

    def load(self, inst: Inst) -> Expr:
        if inst.args[0].op != RAW_POINTER:
            return self.operand(inst.args[0])
        from shadewright.back.hlsl.memory import load_raw

        return load_raw(self, inst.args[0])

    def store(self, pointer: Inst, value: Expr) -> None:
        if pointer.op == RAW_POINTER:
            from shadewright.back.hlsl.memory import store_raw

            store_raw(self, pointer, value)
        elif self.model >= 60 or pointer.mark >= 0 or not self._store_by_choice(pointer, value):
            super().store(pointer, value)

    def _store_by_choice(self, pointer: Inst, value: Expr) -> bool:
        """FXC cannot assign to a component or column whose index it does not know."""
        if all(index.op == Op.Constant for index in pointer.args[1:]) and pointer.args[0].mark >= 0:
            return False
        indices: list[Inst] = []
        root = pointer
        while root.mark < 0:
            indices = root.args[1:] + indices
            root = root.args[0]
        type = pointee(root)
        depth = 0
        while depth < len(indices) and (is_aggregate(type) or indices[depth].op == Op.Constant):
            type = type.args[indices[depth].words[0] if type.op == Op.TypeStruct else 0]
            depth += 1
        if depth == len(indices):
            return False
        self.simplify(pointer)
        whole = Inst(Op.AccessChain, root.type, [root] + indices[:depth], [])
        whole.mark = -1
        base = self.operand(whole)
        index = indices[depth]
        if type.op == Op.TypeMatrix and depth + 1 < len(indices):
            column = self.keep(type.args[0], self.element(base, type, index))
            self.body.locals[-1].mutable = True
            self.assign_element(column, type.args[0], indices[depth + 1], value)
            value = column
        if type.op == Op.TypeVector and root.result_type.words[0] == StorageClass.Workgroup:
            # Other invocations may be writing the other components.
            value = self.keep(type.args[0], value)
            for lane in range(type.words[0]):
                target = self.part(base, type, lane).text
                self.line(f"if ({self.operand(index).at(PREFIX)} == {lane}) {target} = {value.text}")
        else:
            self.assign_element(base, type, index, value)
        return True

    def assign_element(self, base: Expr, type: Inst, index: Inst, value: Expr) -> None:
        if self.model >= 60 or index.op == Op.Constant:
            super().assign_element(base, type, index, value)
            return
        if type.op == Op.TypeMatrix:
            name = supply(self, "set_column", type, [type.args[0]])
        else:
            name = supply(self, "set_component", type, [type])
        self.line(call(name, [base, self.signed(index, UINT), value]).text)

    def printf(self, arguments: list[Expr]) -> Expr:
        return call("printf", arguments)

    def helper(self, name: str, text: str, arguments: list[Expr]) -> Expr:
        """Calls a function that is written for the occasion."""
        return call(define(self, name, text), arguments)

    def special(self, inst: Inst) -> Expr | None:
        op = inst.op
        if is_image_instruction(op):
            from shadewright.back.hlsl.textures import image_instruction

            return image_instruction(self, inst)
        if op == Op.Bitcast:
            from shadewright.back.hlsl.memory import bitcast

            return bitcast(self, self.operand(inst.args[0]), inst.args[0].result_type, inst.result_type)
        from shadewright.back.hlsl.special import special

        return special(self, inst)


def _is_digits(expr: Expr) -> bool:
    return expr.text.lstrip("-").isdigit()
