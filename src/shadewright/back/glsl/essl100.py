"""ESSL 1.00 within WebGL 1's limits: no unsigned integers, no copies of arrays, and few loops and indices."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.expr import BRACES, Expr, listed
from shadewright.back.glsl.dialect import Dialect
from shadewright.back.glsl.loops import COUNTER, Counter, extract_counters, fix_loops, is_made_of
from shadewright.back.glsl.packing import Packing
from shadewright.back.glsl.survey import Survey
from shadewright.back.glsl.writer import GlslWriter
from shadewright.back.program import Program
from shadewright.back.spellings import Template
from shadewright.back.statements import LINE, Local, Statement
from shadewright.back.types import holds_array, is_aggregate, is_opaque, part_type, pointee
from shadewright.spirv.constants import scalar_value
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.shape import FLOAT, INT, UINT, Shape
from shadewright.spirv.spec import ExecutionModel, Op, StorageClass
from shadewright.spirv.words import bits_float

_UNSIGNED: Final = "arithmetic on unsigned integers"
_WRAPPING: Final = (Op.SNegate, Op.IAdd, Op.ISub, Op.IMul)
_UNIFORM: Final = (StorageClass.Uniform, StorageClass.UniformConstant, StorageClass.PushConstant)


@final
class Essl100Writer(GlslWriter):
    """An unsigned integer is an `int`, as long as nothing is done to it that could wrap around."""

    def __init__(self, program: Program, dialect: Dialect, packing: Packing, survey: Survey) -> None:
        self.counters = {function: extract_counters(function) for function in program.functions}
        super().__init__(program, dialect, packing, survey)
        self.has_switch = False
        self.has_do = False
        self.current: dict[Inst, Counter] = {}
        self.constants: set[str] = set()
        self.indices: set[str] = set()  # the function's counters
        self.listed: dict[Expr, list[Expr]] = {}  # the parts of what no constructor can make
        self.search: list[str] | None = None  # the loops that look for the indices of the current load or store
        self.any_index = False
        self.idle = self.names.claim("turn")

    def shape_name(self, shape: Shape) -> str:
        return super().shape_name(Shape(INT, shape.width, shape.rows, 1) if shape.kind == UINT else shape)

    def number(self, digits: str, shape: Shape) -> Expr:
        if shape.kind != UINT:
            return super().number(digits, shape)
        if int(digits) >> 31:
            self.need(_UNSIGNED)
        return Expr(digits)

    def not_finite(self, bits: int, width: int) -> Expr:
        value = bits_float(bits, width)
        return Expr(f"({'1.0' if value > 0.0 else '-1.0' if value < 0.0 else '0.0'} / 0.0)")

    def change_sign(self, value: Expr, to: Shape) -> Expr:
        if to.kind == UINT:
            self.need(_UNSIGNED)
        return value

    def template(self, key: int, first: Inst | None) -> Template | None:
        if first is not None and self.shape(first).kind == UINT:
            if key == Op.Bitcast:
                return None
            if key in _WRAPPING:
                self.need(_UNSIGNED)
        return super().template(key, first)

    def special(self, inst: Inst) -> Expr | None:
        if inst.op == Op.Bitcast and self.shape(inst.result_type).kind != INT:
            self.need("bit operations")
        return super().special(inst)

    # Loops.

    def signature(self, function: Inst, name: str, parameters: list[str]) -> str:
        self.current = self.counters[function]
        self.indices = set()
        for counter in self.current.values():
            type = counter.node.result_type
            called = counter.name = self.names.local(counter.node.name or "i")
            self.indices.add(called)
            self.bind(counter.node, Expr(called))
            step = self.operand(counter.step).text
            counter.declaration = f"{self.typed(type, called, counter.node)} = {self.operand(counter.start).text}"
            counter.advance = called + counter.operator[0] * 2 if step == "1" else f"{called} {counter.operator} {step}"
            rises = (scalar_value(counter.step) >= 0) == (counter.operator == "+=")
            counter.endless = f"{called} {'>=' if rises else '<='} {self.operand(counter.start).text}"
            if counter.step.op != Op.Constant:
                counter.endless = f"{called} != {'3.0e38' if self.shape(type).kind == FLOAT else '2147483647'}"
        return super().signature(function, name, parameters)

    def operand(self, inst: Inst) -> Expr:
        if inst.op == COUNTER:
            self.uses_locals = True  # so that nothing which names it is printed after its loop
        return super().operand(inst)

    def once(self) -> str:
        return f"for (int {self.idle} = 0; {self.idle} < 1; {self.idle}++)"

    def rearrange(self, statements: list[Statement]) -> None:
        fix_loops(statements, self.current, self.idle, self.constants)

    # Arrays.

    def construct(self, type: Inst, parts: list[Expr]) -> Expr:
        if not holds_array(type):
            return super().construct(type, parts)
        expr = Expr("{" + listed(parts) + "}", BRACES)
        self.listed[expr] = parts
        return expr

    def part(self, base: Expr, type: Inst, index: int) -> Expr:
        return self.listed[base][index] if base.rank == BRACES else super().part(base, type, index)

    def _copies(self, target: Expr, value: Expr, type: Inst) -> list[str]:
        if not holds_array(type):
            return [f"{target.text} = {value.text}"]
        self.descend(type)
        lines: list[str] = []
        for at in range(self.length(type)):
            lines += self._copies(self.part(target, type, at), self.part(value, type, at), part_type(type, at))
        self.depth -= 1
        return lines

    def declare_constant(self, constant: Inst, start: str, value: str) -> Expr:
        name = super().declare_constant(constant, start, value)
        if not is_aggregate(constant.result_type):
            self.constants.add(name.text)
        return name

    def named_constant(self, constant: Inst, value: Expr) -> Expr:
        type = constant.result_type
        if not holds_array(type):
            return super().named_constant(constant, value)
        name = Expr(self.names.claim(constant.name or "constant"))
        self.declarations.append(f"{self.declarator(type, name.text)};\n")
        self.startup += [line + ";" for line in self._copies(name, value, type)]
        return name

    def declare_global(self, start: str, variable: Inst, name: str) -> None:
        type = pointee(variable)
        if variable.args and holds_array(type):
            value = self.operand(variable.args[0])
            self.startup += [line + ";" for line in self._copies(Expr(name), value, type)]
            variable.args = []
        super().declare_global(start, variable, name)

    def assign(self, target: Expr, value: Expr, type: Inst) -> Statement:
        if not holds_array(type):
            return super().assign(target, value, type)
        if value.rank == BRACES and target.text.partition("[")[0].partition(".")[0] in value.text:
            value = self.keep(type, value)  # a later part may read what an earlier one overwrites
        for line in self._copies(target, value, type):
            self.line(line)
        return Statement(LINE)

    def initialise(self, local: Local, value: Expr) -> Expr:
        if not holds_array(local.type):
            return super().initialise(local, value)
        name = Expr(self.name_of(local))
        is_new = local.scope is None
        self.settle_call()
        self.body.touch(local)
        if not is_new:
            self.assign(name, value, local.type)
        for line in self._copies(name, value, local.type) if is_new else []:
            self.line(line)
        return name

    # Indices. Any but a loop's counter or a constant is found by a loop.

    def element(self, base: Expr, type: Inst, index: Inst) -> Expr:
        if index.op == Op.Constant or (self.any_index and type.op == Op.TypeArray):
            return super().element(base, type, index)
        wanted = self.operand(index)
        if self._is_index(wanted):
            return self.subscript(base, type, wanted.text)
        if self.search is None:
            raise self.lacks("this computed index")
        if not wanted.text.isidentifier():
            wanted = self.keep(index.result_type, wanted)
        at = self.names.local("at")
        size = self.array_size(type) if type.op == Op.TypeArray else str(type.words[0])
        self.search.append(f"for (int {at} = 0; {at} < {size}; {at}++) if ({at} == {wanted.text}) ")
        return self.subscript(base, type, at)

    def _is_index(self, index: Expr) -> bool:
        return is_made_of(index.text, self.constants, self.indices)

    def resource_element(self, base: Expr, type: Inst, index: Inst, non_uniform: bool) -> Expr:
        if is_opaque(without_arrays(type)) and index.op != COUNTER:
            return super().resource_element(base, type, index, non_uniform)
        return self.element(base, type, index)

    def _find(self, pointer: Inst) -> tuple[str, Expr]:
        """The loops that lead to a place, and the place inside them."""
        if holds_array(pointee(pointer)):
            self.settle_call()
        self.any_index = self.program.stage == ExecutionModel.Vertex and pointer.result_type.words[0] in _UNIFORM
        search: list[str] = []
        self.search = search
        place = self.operand(pointer)
        self.search = None
        self.any_index = False
        return "".join(search), place

    def _copy_found(self, loops: str, target: Expr, value: Expr, type: Inst) -> None:
        for line in self._copies(target, value, type):
            self.line(loops + line)

    def load(self, inst: Inst) -> Expr:
        if inst.args[0].mark >= 0:
            return super().load(inst)
        loops, place = self._find(inst.args[0])
        if not loops:
            return place
        found = self.temporary(inst.result_type)
        self._copy_found(loops, found, place, inst.result_type)
        return found

    def store(self, pointer: Inst, value: Expr) -> None:
        if pointer.mark >= 0:
            super().store(pointer, value)
            return
        type = pointee(pointer)
        if self.writes:
            value = self.keep(type, value)
        loops, place = self._find(pointer)
        if loops:
            self._copy_found(loops, place, self.keep(type, value), type)
        else:
            self.assign(place, value, type)

    def assign_element(self, base: Expr, type: Inst, index: Inst, value: Expr) -> None:
        value = self.keep(type.args[0], value)
        search: list[str] = []
        self.search = search
        place = self.element(base, type, index)
        self.search = None
        self._copy_found("".join(search), place, value, type.args[0])
