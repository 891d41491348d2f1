"""How WGSL spells types, constants and declarations."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.bindings import TargetBinding
from shadewright.back.calls import IN
from shadewright.back.expr import ATOM, COMPARISON, PREFIX, Expr, call, field
from shadewright.back.images import ImageType, compared, is_image_instruction
from shadewright.back.language import literal
from shadewright.back.names import Namer, words_in
from shadewright.back.numbers import single_bits
from shadewright.back.program import Program
from shadewright.back.rows import read_words
from shadewright.back.spellings import Template
from shadewright.back.statements import Local
from shadewright.back.supplied import supply
from shadewright.back.types import is_aggregate, is_combined, is_opaque, pointee, value_type
from shadewright.back.wgsl.facts import ATOMIC_TYPE, Facts
from shadewright.back.wgsl.tables.keywords import KEYWORDS, RESERVED
from shadewright.back.wgsl.tables.spellings import CONSTANT_ROWS, SPELLINGS
from shadewright.back.writer import Writer
from shadewright.passes.target.raw import RAW_POINTER
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array
from shadewright.spirv.shape import BOOL, FLOAT, UINT, Shape
from shadewright.spirv.spec import Decoration, Op

_SCALARS: Final = ["bool", "i32", "u32", "f32"]  # by kind
_SUFFIXES: Final = ["", "i", "u", "f"]
_LAST_ID: Final = 65535


@final
class WgslWriter(Writer):
    def __init__(self, program: Program, facts: Facts) -> None:
        super().__init__(program, "WGSL", Namer(RESERVED), SPELLINGS)
        self.facts = facts
        self.compared = compared(program)
        self.has_ternary = False
        self.endless_test = "true"
        self.has_overloads = False
        self.has_do = False
        self.has_comma = False
        self.needs_default = True
        self.discard_demotes = True
        self.flag_form = "var<private> {} = false;\n"
        self.splits_samplers = True
        self.extensions: set[str] = set()  # to enable
        self.stage_inputs: dict[str, tuple[str, str]] = {}  # the variable and type of each built-in that we need
        self.late: set[str] = set()  # what a `const` may not mention: overrides, and the maker of infinities
        self._member_names = Namer(KEYWORDS)
        self._ids: dict[int, Expr] = {}

    def library(self) -> dict[str, str]:
        from shadewright.back.wgsl.tables.library import LIBRARY

        return LIBRARY

    def stage_input(self, builtin: str, type: str) -> str:
        """The name of a variable that holds a built-in value, whether or not the shader declares it too."""
        if builtin not in self.stage_inputs:
            self.stage_inputs[builtin] = (self.names.claim(builtin), type)
            self.declarations.append(f"var<private> {self.stage_inputs[builtin][0]}: {type};\n")
        return self.stage_inputs[builtin][0]

    def stored_type(self, variable: Inst) -> Inst:
        return pointee(self.facts.repacked.get(variable, variable))

    def bind_memory(self, variable: Inst, name: str) -> None:
        self.bind(variable, Expr(name))
        self.facts.repacked.get(variable, variable).mark = variable.mark

    # Types.

    def shape_name(self, shape: Shape) -> str:
        name = _SCALARS[shape.kind]
        suffix = _SUFFIXES[shape.kind] or "<bool>"
        if shape.width != 32:
            if shape.width != 16 or shape.kind != FLOAT:
                raise self.lacks(f"{shape.width}-bit {'floats' if shape.kind == FLOAT else 'integers'}")
            self.extensions.add("f16")
            name, suffix = "f16", "h"
        if shape.rows > 4:
            raise self.lacks("vectors of more than four components")
        if shape.columns > 1:
            return f"mat{shape.columns}x{shape.rows}{suffix}"
        return f"vec{shape.rows}{suffix}" if shape.rows > 1 else name

    def spell_type(self, type: Inst) -> str:
        op = type.op
        if op == Op.TypeStruct:
            sizes = self.facts.sizes.get(type)
            lines: list[str] = []
            for index, name in enumerate(self.members(type)):
                size = f"@size({sizes[index]}) " if sizes is not None and sizes[index] else ""
                lines.append(f"    {size}{name}: {self.type_name(type.args[index])},\n")
            return self.struct_name(type, "".join(lines) or "    unused: u32,\n", "}")
        if is_array(type):
            size = self.array_size(type)
            return f"array<{self.type_name(type.args[0])}{', ' + size if size else ''}>"
        if op == ATOMIC_TYPE:
            return f"atomic<{self.type_name(type.args[0])}>"
        raise self.lacks("buffer addresses and pointers as values") if op == Op.TypePointer else self.unknown(type)

    def members(self, struct: Inst) -> list[str]:
        """A member hides nothing, so it may have the name of a built-in function."""
        info = self.info(struct)
        if not info.members:
            info.members = self._member_names.members(struct)
        return info.members

    def is_depth(self, owner: Inst) -> bool:
        """Of a variable or parameter that is a texture, a sampler or both."""
        type = value_type(owner)
        return owner in self.compared or (type.op == Op.TypeSampledImage and ImageType(type).depth)

    def handle_type(self, owner: Inst, sampler: bool) -> str:
        type = value_type(owner)
        if sampler or type.op == Op.TypeSampler:
            return "sampler_comparison" if self.is_depth(owner) else "sampler"
        if type.op != Op.TypeImage and type.op != Op.TypeSampledImage:
            raise self.unknown(type)
        from shadewright.back.wgsl.textures import texture_type

        return texture_type(self, owner)

    # Constants.

    def number(self, digits: str, shape: Shape) -> Expr:
        """Always with a suffix, since an abstract number is computed with more bits and may take another type."""
        if shape.width != 32:
            self.shape_name(shape)
            return literal(digits + "h")
        return Expr("i32(-2147483648)") if digits == "-2147483648" else literal(digits + _SUFFIXES[shape.kind])

    def not_finite(self, bits: int, width: int) -> Expr:
        name = self.shape_name(Shape(FLOAT, width, 1, 1))
        maker = supply(self, "not_finite", self.numeric(FLOAT), [])
        self.late.add(maker)
        single = f"{maker}({single_bits(bits, width)})"
        return Expr(single if width == 32 else f"{name}({single})")

    def construct(self, type: Inst, parts: list[Expr]) -> Expr:
        if type.op == Op.TypeVector and parts.count(parts[0]) == type.words[0]:
            parts = parts[:1]
        return call(self.type_name(type), [enclosed(part) for part in parts])

    def zero(self, type: Inst) -> Expr:
        return super().zero(type) if self.shape(type).rows == 1 else Expr(self.type_name(type) + "()")

    def is_late(self, value: Expr) -> bool:
        """Whether it may be no constant expression."""
        return len(self.late) > 0 and not self.late.isdisjoint(words_in(value.text))

    def named_constant(self, constant: Inst, value: Expr) -> Expr:
        type = constant.result_type
        if constant.op == Op.SpecConstantOp and self.shape(type).rows == 1:
            return self.override("", constant.name or "derived", type, value)
        if not is_aggregate(type) or value.text.endswith("()") or self.is_late(value):
            return value
        name = self.names.claim(constant.name or "constant")
        self.declarations.append(f"const {name} = {value.text};\n")
        return Expr(name)

    def override(self, start: str, wanted: str, type: Inst, value: Expr) -> Expr:
        name = self.names.claim(wanted)
        self.late.add(name)
        self.declarations.append(f"{start}override {name}: {self.type_name(type)} = {value.text};\n")
        return Expr(name)

    def specialisation(self, constant: Inst, default: Expr) -> Expr:
        number = constant.decoration(Decoration.SpecId)
        type = constant.result_type
        if self.is_late(default):
            raise self.lacks("a specialisation constant whose default is not finite", constant)
        if number in self._ids:  # a workgroup size and a constant of the shader's own, as a rule
            return self.override("", constant.name or "same", type, call(self.type_name(type), [self._ids[number]]))
        place = f"@id({number})" if 0 <= number <= _LAST_ID else ""
        wanted = constant.name or (f"constant_{number}" if number >= 0 else "constant")
        name = self.override(place + " " if place else "", wanted, type, default)
        if number >= 0:
            self._ids[number] = name
            self.bindings.append(TargetBinding(constant, name.text, place))
        return name

    # Declarations.

    def declaration(self, local: Local, initial: str) -> str:
        if not initial:
            return f"var {local.name}: {self.type_name(local.type)}"
        return f"{'var' if local.mutable else 'let'} {local.name} = {initial}"

    def signature(self, function: Inst, name: str, parameters: list[str]) -> str:
        type = function.result_type
        return f"fn {name}({', '.join(parameters)})" + ("" if type.op == Op.TypeVoid else " -> " + self.type_name(type))

    def parameter(self, parameter: Inst, name: str, mode: int) -> str:
        type = value_type(parameter)
        if is_combined(type):
            sampler = self.names.local(name + "_sampler")
            self.samplers[parameter] = Expr(sampler)
            return f"{name}: {self.handle_type(parameter, False)}, {sampler}: {self.handle_type(parameter, True)}"
        if is_opaque(type):
            return f"{name}: {self.handle_type(parameter, False)}"
        if mode == IN:
            return f"{name}: {self.type_name(type)}"
        self.bind(parameter, Expr("*" + name, PREFIX))
        return f"{name}: ptr<function, {self.type_name(type)}>"

    def reference(self, pointer: Inst) -> Expr:
        place = self.operand(pointer)
        return Expr(place.text[1:]) if place.text[0] == "*" else Expr("&" + place.at(ATOM), PREFIX)

    def case_labels(self, labels: list[str]) -> list[str]:
        return ["default:" if labels == [""] else f"case {', '.join([label or 'default' for label in labels])}:"]

    def once(self) -> str:
        return "loop"

    # Instructions.

    def define(self, inst: Inst, expr: Expr) -> None:
        super().define(inst, enclosed(expr) if self.values[inst.mark].user == Op.FunctionCall else expr)

    def choice(self, type: Inst, condition: Expr, yes: Expr, no: Expr) -> Expr | None:
        shape = self.shape(type)
        return call("select", [enclosed(no), enclosed(yes), condition]) if shape.rows and shape.columns == 1 else None

    def template(self, key: int, first: Inst | None) -> Template | None:
        if self.in_constant and key in CONSTANT_ROWS:
            return self.spellings.template(CONSTANT_ROWS[key])
        return self.spellings.find(key, first is not None and first.op == Op.TypeVector)

    def bitcast(self, value: Expr, source: Inst, target: Inst) -> Expr:
        name = self.type_name(target)
        if self.type_name(source) == name:
            return value
        integers = self.shape(source).kind != FLOAT and self.shape(target).kind != FLOAT
        return call(name if integers else f"bitcast<{name}>", [value])

    def load(self, inst: Inst) -> Expr:
        pointer = inst.args[0]
        if pointer.op != RAW_POINTER:
            return self.operand(pointer)
        type = pointee(pointer)
        shape = self.shape(type)
        if shape.width != 32 or shape.kind == BOOL:
            self.type_name(type)
            raise self.lacks("16-bit numbers in a uniform block with this layout")
        words = read_words(self, field(self.operand(pointer.args[0]), "words"), pointer, shape.rows)
        return self.bitcast(words, self.numeric(UINT, shape.rows), type)

    def special(self, inst: Inst) -> Expr | None:
        op = inst.op
        if is_image_instruction(op):
            from shadewright.back.wgsl.textures import image_instruction

            return image_instruction(self, inst)
        if op == Op.Bitcast:
            return self.bitcast(self.operand(inst.args[0]), inst.args[0].result_type, inst.result_type)
        if op == Op.Select:
            condition, yes, no = [self.operand(arg) for arg in inst.args]
            return self.choice(inst.result_type, condition, yes, no)
        from shadewright.back.wgsl.special import special

        return special(self, inst)


def enclosed(argument: Expr) -> Expr:
    """In `f(a < b, c > d)` WGSL would take `<b, c>` for the arguments of a template."""
    return Expr(f"({argument.text})") if argument.rank <= COMPARISON and " < " in argument.text else argument
