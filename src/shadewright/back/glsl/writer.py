"""How GLSL spells types, constants and declarations, and how it reaches memory."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.bindings import TargetBinding
from shadewright.back.calls import IN, OUT
from shadewright.back.expr import Expr, binary, call, field, subscript, ternary
from shadewright.back.glsl.dialect import Dialect
from shadewright.back.glsl.packing import Packing
from shadewright.back.glsl.survey import Survey
from shadewright.back.glsl.tables.keywords import ES_RESERVED, EXTENSION_FAMILIES, KEYWORDS, OLD_RESERVED, RESERVED
from shadewright.back.glsl.tables.spellings import CONSTANT_ROWS, GATED, SPELLINGS
from shadewright.back.images import is_image_instruction
from shadewright.back.language import literal
from shadewright.back.names import Namer
from shadewright.back.numbers import single_bits
from shadewright.back.program import Program
from shadewright.back.spellings import Template
from shadewright.back.statements import LOOP, Local, Statement
from shadewright.back.types import is_address, is_aggregate, is_opaque, part_type, pointee, value_type
from shadewright.back.writer import SHARED, Writer
from shadewright.passes.resources import is_handle
from shadewright.passes.target.raw import RAW_POINTER
from shadewright.spirv.graph import WHOLE, Inst
from shadewright.spirv.layout import array_length, is_array, without_arrays
from shadewright.spirv.shape import BOOL, FLOAT, INT, UINT, Shape
from shadewright.spirv.spec import Decoration, LoopControl, Op, SelectionControl, StorageClass

ANY_KIND: Final = -1
_SCALARS: Final = ["bool", "int", "uint", "float"]  # by kind
_LETTERS: Final = ["b", "i", "u", "f"]
_SUFFIXES: Final = {32 + UINT: "u", 64 + INT: "l", 64 + UINT: "ul", 16 + FLOAT: "hf", 64 + FLOAT: "lf"}
_PREFIXES: Final = ["gl_", "GL_", "SPEC_CONSTANT_", "webgl_", "_webgl_"]
_LONGEST_IN_WEBGL_1: Final = 240  # its limit is 256, and a suffix may follow
_FIXED_INDICES: Final = (Op.Constant, Op.SpecConstant, Op.SpecConstantOp)
_CASE: Final = "\0"  # stands for an index in an expression that `each_case` then repeats
_NON_UNIFORM: Final = "a non-uniform index into resources"
_MOST_CASES: Final = 64


class GlslWriter(Writer):
    def __init__(self, program: Program, dialect: Dialect, packing: Packing, survey: Survey) -> None:
        strict = dialect.es and dialect.number >= 310
        names = Namer(ES_RESERVED if strict else RESERVED if dialect.number > 100 else OLD_RESERVED, _PREFIXES)
        names.families = [""] if strict else EXTENSION_FAMILIES
        super().__init__(program, dialect.title, names, SPELLINGS)
        self.dialect = dialect
        self.packing = packing
        self.survey = survey
        self.assigns_swizzles = True
        self.has_switch = not survey.has_wide_switch
        self.keeps_precision = dialect.es or dialect.vulkan
        self.wraps_arrays = False  # an array inside another is the one member of a struct
        self.blocks: set[Inst] = set()  # the structs that are declared as blocks, which are no values
        # The variables whose arrays cannot be copied whole, and the signedness that GLSL gives their integers.
        self.scattered: dict[Inst, int] = {}
        self.lifted: dict[Expr, str] = {}  # an array of a built-in is this member of an array of blocks
        self.patch_outputs: set[Expr] = set()  # the arrays in which each invocation may write only its own element
        self.storing = False
        self.pairs: dict[tuple[Inst, str, bool], str] = {}  # by texture, sampler and whether they compare depths
        self.comparing = False  # the instruction being written compares depths
        self.locations: dict[Inst, int] = {}  # of ray payloads
        self.addresses: list[Inst] = []  # the types of buffer addresses, whose blocks are defined last
        self.macros: list[str] = []  # that OpenGL's host may set, for specialisation constants
        self.startup: list[str] = []  # the first statements of `main`
        self.demoted = ""  # the flag that stands for demotion, where that is a discard at the end
        self.cases: list[tuple[Expr, Inst, int]] | None = None  # an index, its type and its range
        self._member_names = Namer(KEYWORDS, _PREFIXES)
        if dialect.number == 100:
            names.longest = self._member_names.longest = _LONGEST_IN_WEBGL_1

    def need(self, feature: str, inst: Inst | None = None) -> None:
        if not self.dialect.enable(feature):
            raise self.lacks(feature, inst)

    def way(self, ways: tuple[tuple[str, str], ...]) -> str:
        """The text of the first whose feature this version has, or else of the last."""
        for feature, text in ways:
            if self.dialect.has(feature):
                return text
        self.need(ways[-1][0])
        return ways[-1][1]

    def library(self) -> dict[str, str]:
        from shadewright.back.glsl.tables.library import LIBRARY

        return LIBRARY

    # Types.

    def shape_name(self, shape: Shape) -> str:
        kind = shape.kind
        scalar = _SCALARS[kind]
        prefix = "" if kind == FLOAT else _LETTERS[kind]
        if shape.width != 32:
            feature = f"{shape.width}-bit {'floats' if kind == FLOAT else 'integers'}"
            if shape.width not in (16, 64) and (shape.width != 8 or kind == FLOAT):
                raise self.lacks(feature)
            self.need(feature)
            is_double = kind == FLOAT and shape.width == 64
            scalar = "double" if is_double else f"{scalar}{shape.width}_t"
            prefix = "d" if is_double else f"{_LETTERS[kind]}{shape.width}"
        if shape.rows > 4:
            raise self.lacks("vectors of more than four components")
        if shape.columns == 1:
            return f"{prefix}vec{shape.rows}" if shape.rows > 1 else scalar
        if shape.columns == shape.rows:
            return f"{prefix}mat{shape.rows}"
        self.need("matrices that are not square")
        return f"{prefix}mat{shape.columns}x{shape.rows}"

    def spell_type(self, type: Inst) -> str:
        op = type.op
        if op == Op.TypeVoid:
            return "void"
        if op == Op.TypeStruct:
            return self.struct_name(type, self._struct_members(type))
        if is_array(type):
            if self._wraps(type):
                return f"{self._wrapper(type.args[0])}[{self.array_size(type)}]"
            if is_array(type.args[0]):
                self.need("arrays of arrays")
            return self.array_name(type)
        if op == Op.TypeImage or op == Op.TypeSampledImage or op == Op.TypeSampler:
            from shadewright.back.glsl.textures import handle_type

            return handle_type(self, type, False)
        if op == Op.TypeAccelerationStructureKHR or op == Op.TypeRayQueryKHR:
            if op == Op.TypeRayQueryKHR or "EXT_ray_tracing" not in self.dialect.extensions:
                self.need("ray queries")
            return "rayQueryEXT" if op == Op.TypeRayQueryKHR else "accelerationStructureEXT"
        if not is_address(type):
            raise self.lacks("pointers as values") if op == Op.TypePointer else self.unknown(type)
        self.need("buffer addresses")
        name = self.names.claim(type.args[0].name or "Pointer")
        self.declarations.append(f"layout(buffer_reference) buffer {name};\n")
        self.addresses.append(type)
        if type.args[0].has(Decoration.Block):
            self.blocks.add(type.args[0])
        return name

    def _wraps(self, array: Inst) -> bool:
        return self.wraps_arrays and is_array(array) and is_array(array.args[0])

    def _wrapper(self, array: Inst) -> str:
        struct = Inst(Op.TypeStruct, None, [], [])
        struct.name = "Array"
        return self.struct_name(struct, f"    {self.declarator(array, 'items')};\n")

    def members(self, struct: Inst) -> list[str]:
        info = self.info(struct)
        if not info.members:
            info.members = self._member_names.members(struct)
        return info.members

    def _gaps(self, struct: Inst) -> list[list[int]] | None:
        return self.packing.padding.get(struct) if struct.args else [[1]]

    def _struct_members(self, struct: Inst) -> str:
        names = self.members(struct)
        gaps = self._gaps(struct)
        lines: list[str] = []
        for index in range(len(names) + 1):
            for count in gaps[index] if gaps is not None else []:
                lines.append(padding(unlike(f"_pad{len(lines)}", names), count))
            if index < len(names):
                lines.append(f"    {self.typed(struct.args[index], names[index], struct, index)};\n")
        return "".join(lines)

    def typed(self, type: Inst, name: str, owner: Inst | None, member: int = WHOLE) -> str:
        """A declarator with the precision that its owner's decorations give it."""
        return self.precision(type, owner, member) + self.declarator(type, name)

    def precision(self, type: Inst, owner: Inst | None, member: int = WHOLE) -> str:
        if self.keeps_precision and self.survey.is_relaxed and owner is not None:
            if not self.has(owner, Decoration.RelaxedPrecision, member):
                return ""
            shape = self.shape(without_arrays(type))
            if shape.kind != BOOL and shape.width == 32 and not self._wraps(type):
                return "mediump "
        return ""

    # Constants.

    def number(self, digits: str, shape: Shape) -> Expr:
        if shape.width == 32:
            if shape.kind == UINT:
                return Expr(digits + "u")
            return Expr("(-2147483647 - 1)") if digits == "-2147483648" else literal(digits)
        name = self.shape_name(shape)
        if digits == "-9223372036854775808":
            return Expr("(-9223372036854775807l - 1l)")
        suffix = _SUFFIXES.get(shape.width + shape.kind)
        return literal(digits + suffix) if suffix else Expr(f"{name}({digits})")

    def not_finite(self, bits: int, width: int) -> Expr:
        single = f"uintBitsToFloat({single_bits(bits, width)})"
        return Expr(single if width == 32 else f"{self.shape_name(Shape(FLOAT, width, 1, 1))}({single})")

    def construct(self, type: Inst, parts: list[Expr]) -> Expr:
        if type.op == Op.TypeVector:
            if len(parts) == type.words[0] and parts[0] is parts[1] and all(part is parts[0] for part in parts):
                parts = parts[:1]
        elif type.op == Op.TypeStruct:
            gaps = self._gaps(type)
            if gaps is not None:
                self.count_parts(sum([sum(gap) for gap in gaps]))
                parts = [part for index, gap in enumerate(gaps) for part in _zeros(gap) + parts[index : index + 1]]
        elif self._wraps(type):
            parts = [call(self._wrapper(type.args[0]), [part]) for part in parts]
        return call(self.type_name(type), parts)

    def zero(self, type: Inst) -> Expr:
        if type.op == Op.TypeMatrix:
            return self.splat(type, self.zero(type.args[0].args[0]))
        if is_address(type):
            self.need("buffer addresses as two words")
            return Expr(f"{self.type_name(type)}(uvec2(0u))")
        return super().zero(type)

    def named_constant(self, constant: Inst, value: Expr) -> Expr:
        if constant.op == Op.SpecConstantComposite and self.dialect.vulkan and is_aggregate(constant.result_type):
            return value  # only its parts are constants to glslang
        plain = constant.op != Op.SpecConstantOp and constant.result_type.op != Op.TypeArray and len(value.text) < 80
        if plain and (not constant.name or constant.has(Decoration.BuiltIn)):
            return value
        return self.declare_constant(constant, "", value.text)

    def declare_constant(self, constant: Inst, start: str, value: str) -> Expr:
        name = self.names.claim(constant.name or "constant")
        self.declarations.append(f"{start}const {self.declarator(constant.result_type, name)} = {value};\n")
        return Expr(name)

    def specialisation(self, constant: Inst, default: Expr) -> Expr:
        number = constant.decoration(Decoration.SpecId)
        if number < 0:
            return self.declare_constant(constant, "", default.text)
        if self.dialect.vulkan:
            place = f"constant_id = {number}"
            name = self.declare_constant(constant, f"layout({place}) ", default.text)
        else:
            place = f"SPEC_CONSTANT_{number}"
            self.macros.append(f"#ifndef {place}\n#define {place} {default.text}\n#endif\n")
            name = self.declare_constant(constant, "", place)
        self.bindings.append(TargetBinding(constant, name.text, place))
        return name

    # Declarations.

    def declaration(self, local: Local, initial: str) -> str:
        source = local.source
        if is_handle(local.type):
            raise self.lacks("a resource that is kept in a variable", source)
        text = self.declarator(local.type, local.name)
        if source is not None and source.notes:
            text = self.precision(local.type, source) + text
            if source.has(Decoration.NoContraction):
                self.need("precise arithmetic", source)
                text = "precise " + text
        return f"{text} = {initial}" if initial else text

    def declare_global(self, start: str, variable: Inst, name: str) -> None:
        """With its initial value, if it has one."""
        initial = " = " + self.operand(variable.args[0]).text if variable.args else ""
        self.declarations.append(f"{start}{self.typed(pointee(variable), name, variable)}{initial};\n")

    def needs_local(self, inst: Inst) -> bool:
        return inst.name != "" or inst.has(Decoration.NoContraction)

    def signature(self, function: Inst, name: str, parameters: list[str]) -> str:
        type = function.result_type
        return f"{self.precision(type, function)}{self.type_name(type)} {name}({', '.join(parameters)})"

    def parameter(self, parameter: Inst, name: str, mode: int) -> str:
        type = value_type(parameter)
        if is_opaque(type):
            from shadewright.back.glsl.textures import handle_declarator

            return handle_declarator(self, parameter, type, name, parameter in self.survey.compared)
        text = self.typed(type, name, parameter)
        if mode == IN or without_arrays(type).op == Op.TypeRayQueryKHR:
            return text
        return ("out " if mode == OUT else "inout ") + text

    def hint(self, statement: Statement) -> str:
        merge = statement.source
        if merge is None or not merge.words[0] or not self.dialect.vulkan:
            return ""
        control = merge.words[0]
        if statement.kind == LOOP:
            word = (
                "unroll" if control & LoopControl.Unroll else "dont_unroll" if control & LoopControl.DontUnroll else ""
            )
        else:
            word = "flatten" if control & SelectionControl.Flatten else "dont_flatten"
        return f"[[{word}]] " if word and self.dialect.enable("control flow hints") else ""

    # Parts of values and of memory.

    def part(self, base: Expr, type: Inst, index: int) -> Expr:
        if type.op == Op.TypeStruct and type in self.blocks:
            self.info(type).touched |= 1 << min(index, 60)
            return field(base, self.members(type)[index])
        return self.subscript(base, type, str(index)) if is_array(type) else super().part(base, type, index)

    def element(self, base: Expr, type: Inst, index: Inst) -> Expr:
        if index.op == Op.Constant and (type.op != Op.TypeVector or index.words[0] < type.words[0]):
            return self.part(base, type, index.words[0])
        text = self.operand(index).text
        return self.subscript(base, type, text if self.shape(index.result_type).width == 32 else f"int({text})")

    def subscript(self, base: Expr, type: Inst, index: str) -> Expr:
        if self.storing and base in self.patch_outputs:
            if index.rstrip("u").isdigit():
                raise self.lacks("a write to the output of another invocation")
            index = "gl_InvocationID"
        expr = subscript(base, index)
        if self.lifted and base in self.lifted:
            return field(expr, self.lifted[base])
        return field(expr, "items") if self._wraps(type) else expr

    def resource_element(self, base: Expr, type: Inst, index: Inst, non_uniform: bool) -> Expr:
        inner = without_arrays(type)
        if index.op in _FIXED_INDICES or not (is_opaque(inner) or inner in self.blocks):
            return self.element(base, type, index)
        writable = inner in self.survey.writable or (inner.op == Op.TypeImage and inner.words[4] == 2)
        feature = f"a computed index into {'images or storage buffers' if writable else 'samplers or uniform blocks'}"
        if non_uniform and self.dialect.vulkan and self.dialect.enable(feature):
            self.need(_NON_UNIFORM)
            return subscript(base, f"nonuniformEXT({self.operand(index).text})")
        if not non_uniform and self.dialect.has(feature):
            return self.element(base, type, index)
        if self.cases is not None and not self.cases and 0 < array_length(type) <= _MOST_CASES:
            self.cases.append((self.simple(index), index.result_type, array_length(type)))
            return subscript(base, _CASE)
        self.need(_NON_UNIFORM if non_uniform and not self.dialect.vulkan else feature)
        return self.element(base, type, index)

    def each_case(self, expr: Expr) -> Expr:
        """Ends what `cases = []` began: where a resource's index must be constant, it chooses among all of them."""
        cases = self.cases
        self.cases = None
        if not cases:
            return expr
        index, type, count = cases[0]
        chosen = Expr(expr.text.replace(_CASE, str(count - 1)), expr.rank)
        for at in range(count - 2, -1, -1):
            test = binary(index, "==", self.number(str(at), self.shape(type)))
            chosen = ternary(test, Expr(expr.text.replace(_CASE, str(at)), expr.rank), chosen)
        return chosen

    def combine(self, inst: Inst) -> Expr:
        from shadewright.back.glsl.textures import combine

        return combine(self, inst)

    def place(self, pointer: Inst) -> Expr:
        expr = self.operand(pointer)
        if not self.addresses or not is_address(pointer.result_type):
            return expr
        self.reads |= SHARED
        self.costly = True
        while pointer.op == Op.CopyObject:
            pointer = pointer.args[0]
        self.type_name(self.root(pointer).result_type)
        return expr if pointer.mark < 0 or pointee(pointer) in self.blocks else field(expr, "value")

    def _scatters(self, pointer: Inst) -> bool:
        """Whether what it points to is reached a part at a time, or has another signedness."""
        if pointer.mark > 0 and self.values[pointer.mark].parts:
            return pointer in self.scattered
        return without_arrays(pointee(pointer)) in self.blocks or self.root(pointer) in self.scattered

    def load(self, inst: Inst) -> Expr:
        pointer = inst.args[0]
        type = inst.result_type
        storage = pointer.result_type.words[0]
        if storage == StorageClass.Function or storage == StorageClass.Private:
            return self.operand(pointer)
        if pointer.op == RAW_POINTER:
            from shadewright.back.glsl.memory import load_raw

            return load_raw(self, pointer)
        if storage == StorageClass.PhysicalStorageBuffer:
            self.type_name(self.root(pointer).result_type)
        if self._scatters(pointer):
            if is_aggregate(type):
                self.simplify(pointer)
            return self._gather(pointer, type, [])
        if is_aggregate(type):
            return self.place(pointer)
        self.cases = []
        return self.each_case(self.place(pointer))

    def _is_split(self, pointer: Inst, type: Inst) -> bool:
        if type.op == Op.TypeArray:
            return self.root(pointer) in self.scattered or without_arrays(type) in self.blocks
        return type in self.blocks

    def _leaf(self, pointer: Inst, path: list[int]) -> Expr:
        parts = self.values[pointer.mark].parts if pointer.mark > 0 else []
        if not parts:
            return self.part_at(self.place(pointer), pointee(pointer), path)
        self.reads |= self.values[pointer.mark].reads
        self.info(pointee(pointer)).touched = -1
        return self.part_at(parts[path[0]], pointee(pointer).args[path[0]], path[1:])

    def _as_declared(self, pointer: Inst, type: Inst) -> Shape | None:
        """The shape that GLSL gives a built-in integer, if it is not the module's."""
        kind = self.scattered.get(self.root(pointer), ANY_KIND)
        shape = self.shape(type)
        differs = kind != ANY_KIND and shape.kind != kind and (shape.kind == INT or shape.kind == UINT)
        return Shape(kind, 32, shape.rows, 1) if differs else None

    def _gather(self, pointer: Inst, type: Inst, path: list[int]) -> Expr:
        if self._is_split(pointer, type):
            parts = [self._gather(pointer, part_type(type, at), path + [at]) for at in range(self.length(type))]
            return self.construct(type, parts)
        leaf = self._leaf(pointer, path)
        return leaf if self._as_declared(pointer, type) is None else self.change_sign(leaf, self.shape(type))

    def store(self, pointer: Inst, value: Expr) -> None:
        storage = pointer.result_type.words[0]
        type = pointee(pointer)
        if storage == StorageClass.Function or storage == StorageClass.Private:
            super().store(pointer, value)
            return
        if storage == StorageClass.PhysicalStorageBuffer:
            self.type_name(self.root(pointer).result_type)
        self.storing = storage == StorageClass.Output
        if pointer.op == RAW_POINTER:
            from shadewright.back.glsl.memory import store_raw

            store_raw(self, pointer, value)
        elif self._scatters(pointer):
            if is_aggregate(type):
                value = self.keep(type, value)
                self.simplify(pointer)
            self.scatter(pointer, type, [], value)
        elif storage == StorageClass.PhysicalStorageBuffer:
            self.assign(self.place(pointer), value, type)
        else:
            super().store(pointer, value)
        self.storing = False

    def scatter(self, pointer: Inst, type: Inst, path: list[int], value: Expr) -> None:
        if self._is_split(pointer, type):
            for at in range(self.length(type)):
                self.scatter(pointer, part_type(type, at), path + [at], self.part(value, type, at))
            return
        shape = self._as_declared(pointer, type)
        self.assign(self._leaf(pointer, path), value if shape is None else self.change_sign(value, shape), type)

    # Instructions.

    def choice(self, type: Inst, condition: Expr, yes: Expr, no: Expr) -> Expr | None:
        if self.dialect.es and not self.shape(type).rows and not self.in_constant:
            return None  # WebGL has no choice between arrays, nor between structs in version 1
        return ternary(condition, yes, no)

    def template(self, key: int, first: Inst | None) -> Template | None:
        ways = GATED.get(key)
        row = self.way(ways) if ways is not None else ""
        if self.in_constant:
            row = CONSTANT_ROWS.get(key, row)
        if row:
            return self.spellings.template(row)
        return self.spellings.find(key, first is not None and first.op == Op.TypeVector)

    def printf(self, arguments: list[Expr]) -> Expr:
        self.need("debug printing")
        return call("debugPrintfEXT", arguments)

    def special(self, inst: Inst) -> Expr | None:
        if is_image_instruction(inst.op):
            from shadewright.back.glsl.textures import image_instruction

            return image_instruction(self, inst)
        from shadewright.back.glsl.special import special

        return special(self, inst)


def unlike(name: str, others: list[str]) -> str:
    while name in others:
        name += "x"
    return name


def padding(name: str, count: int) -> str:
    return f"    float {name}{f'[{count}]' if count > 1 else ''};\n"


def _zeros(gap: list[int]) -> list[Expr]:
    return [Expr("0.0" if count == 1 else f"float[{count}]({', '.join(['0.0'] * count)})") for count in gap]
