"""The half of a writer that knows types and constants. A target fills in the spelling."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.back.bindings import TargetBinding
from shadewright.back.expr import PREFIX, Expr, call, ternary
from shadewright.back.names import Namer
from shadewright.back.numbers import decimal, is_finite
from shadewright.back.program import Program
from shadewright.back.spellings import Spellings, Template
from shadewright.back.statements import Local, Statement
from shadewright.back.types import TypeInfo, part_type
from shadewright.passes.effects import root_of
from shadewright.source.diagnostics import CompileError, failure
from shadewright.source.token import Token
from shadewright.spirv.graph import WHOLE, Inst
from shadewright.spirv.layout import array_length, is_array
from shadewright.spirv.shape import BOOL, FLOAT, INT, Shape
from shadewright.spirv.spec import Op
from shadewright.spirv.words import words_integer

MOST_PARTS: Final = 1_000_000
_MOST_NESTING: Final = 127
TRUE: Final = Expr("true")
FALSE: Final = Expr("false")


class Language:
    def __init__(self, program: Program, title: str, names: Namer, spellings: Spellings) -> None:
        self.program = program
        self.title = title  # for errors, such as "HLSL shader model 5.1"
        self.names = names
        self.spellings = spellings

        self.short_circuits = True  # `&&`, `||` and `?:` skip their other side
        self.has_ternary = True
        self.has_overloads = True
        self.has_switch = True
        self.has_do = True
        self.has_comma = True  # between the steps of a `for`
        self.continues_in_switch = True
        self.needs_default = False  # in every switch
        self.discard_demotes = False  # `discard` lets the invocation run on
        self.splits_samplers = False  # a combined sampler is a texture and a sampler
        self.assigns_swizzles = False  # of several components
        self.flag_form = "bool {} = false;\n"
        self.forever = "while (true)"
        self.endless_test = ""  # in a `for` that has none of its own

        # The text, in this order. Each entry ends with a line break.
        self.declarations: list[str] = []  # structs, constants and variables, each after what it needs
        self.supplied: list[str] = []
        self.functions: list[str] = []

        self.bindings: list[TargetBinding] = []  # for reflection
        self.supplied_names: dict[str, str] = {}
        self.origin: Token | None = None  # of the instruction being written
        self.subject: Inst | None = None  # the variable being declared, outside the functions
        self.depth = 0
        self._parts = 0
        self._types: list[TypeInfo] = []
        self._structs: dict[str, str] = {}
        self._numeric: dict[int, Inst] = {}

    # What every target defines.

    def shape_name(self, shape: Shape) -> str:
        """The name of a scalar, vector or matrix type."""
        raise NotImplementedError

    def spell_type(self, type: Inst) -> str:
        """The name of any other type. For a struct, declare it through `struct_name`."""
        raise NotImplementedError

    def declaration(self, local: Local, initial: str) -> str:
        """A local's declaration without the semicolon. `initial` may be ""."""
        raise NotImplementedError

    def number(self, digits: str, shape: Shape) -> Expr:
        """A scalar from its decimal text, which may start with a minus. `literal` gives the rank."""
        raise NotImplementedError

    # What a target may define otherwise.

    def not_finite(self, bits: int, width: int) -> Expr:
        raise self.lacks("an infinity or a NaN")

    def library(self) -> dict[str, str]:
        """The definitions of the supplied functions; import them here, when the first is needed."""
        return {}

    def template(self, key: int, first: Inst | None) -> Template | None:
        """The row for an opcode, or for STD plus a number, whose first operand has this type."""
        return self.spellings.find(key, first is not None and first.op == Op.TypeVector)

    def construct(self, type: Inst, parts: list[Expr]) -> Expr:
        return call(self.type_name(type), parts)

    def splat(self, type: Inst, scalar: Expr) -> Expr:
        return self.construct(type, [scalar])

    def change_sign(self, value: Expr, to: Shape) -> Expr:
        """The same bits, as a signed or an unsigned integer."""
        return call(self.shape_name(to), [value])

    def choice(self, type: Inst, condition: Expr, yes: Expr, no: Expr) -> Expr | None:
        """By one condition. None asks for an `if`."""
        return ternary(condition, yes, no) if self.has_ternary else None

    def zero(self, type: Inst) -> Expr:
        shape = self.shape(type)
        if shape.rows == 1:
            return FALSE if shape.kind == BOOL else self.number("0.0" if shape.kind == FLOAT else "0", shape)
        if type.op == Op.TypeVector:
            return self.splat(type, self.zero(type.args[0]))
        self.descend(type)
        if type.op == Op.TypeStruct:
            parts = [self.zero(member) for member in type.args]
            self.count_parts(len(parts))
        else:
            parts = self.repeated(type, self.zero(part_type(type, 0)))
        self.depth -= 1
        return self.construct(type, parts)

    def case_labels(self, labels: list[str]) -> list[str]:
        """The lines that open a case; "" stands for the default."""
        return [f"case {label}:" if label else "default:" for label in labels]

    def once(self) -> str:
        """The head of a loop whose body ends in `break`."""
        return self.forever

    def hint(self, statement: Statement) -> str:
        """What goes before an `if`, a loop or a switch. `statement.source` is its merge instruction, if any."""
        return ""

    # What they share.

    def lacks(self, feature: str, inst: Inst | None = None) -> CompileError:
        return failure(f"{self.title} cannot express {feature}", self._place(inst or self.subject) or self.origin)

    def _place(self, inst: Inst | None) -> Token | None:
        """A built-in variable has no declaration, so it is placed at its first use."""
        if inst is None or inst.origin is not None or inst.op != Op.Variable:
            return inst.origin if inst is not None else None
        for user in self.program.instructions():
            if user.origin is not None and any(root_of(arg) is inst for arg in user.args):
                return user.origin
        return None

    def descend(self, inst: Inst) -> None:
        """Before recursing into a type or constant; lower `depth` afterwards."""
        self.depth += 1
        if self.depth > _MOST_NESTING:
            raise failure(f"types or constants are nested more than {_MOST_NESTING} deep", inst.origin)

    def info(self, type: Inst) -> TypeInfo:
        if type.mark == 0:
            self._types.append(TypeInfo(type))
            type.mark = len(self._types)
        return self._types[type.mark - 1]

    def shape(self, type: Inst) -> Shape:
        return self.info(type).shape

    def numeric(self, kind: int, rows: int = 1) -> Inst:
        """A 32-bit scalar or vector type, for a local or a supplied function. It is no part of the module."""
        type = self._numeric.get(kind + 4 * rows)
        if type is None:
            if rows > 1:
                type = Inst(Op.TypeVector, None, [self.numeric(kind)], [rows])
            elif kind == BOOL:
                type = Inst(Op.TypeBool, None, EMPTY, EMPTY)
            else:
                type = (
                    Inst(Op.TypeFloat, None, EMPTY, [32])
                    if kind == FLOAT
                    else Inst(Op.TypeInt, None, EMPTY, [32, 1 if kind == INT else 0])
                )
            self._numeric[kind + 4 * rows] = type
        return type

    def bool_type(self) -> Inst:
        return self.numeric(BOOL)

    def declarator(self, type: Inst, name: str) -> str:
        """`float name[2]`, for the languages that declare as C does."""
        spelt = self.type_name(type)
        if not is_array(type):
            return f"{spelt} {name}"
        base, bracket, sizes = spelt.partition("[")
        return f"{base} {name}{bracket}{sizes}"

    def type_name(self, type: Inst) -> str:
        info = self.info(type)
        if not info.name:
            self.descend(type)
            info.name = self.shape_name(info.shape) if info.shape.rows else self.spell_type(type)
            self.depth -= 1
        return info.name

    def members(self, struct: Inst) -> list[str]:
        info = self.info(struct)
        if not info.members:
            info.members = self.names.members(struct)
        return info.members

    def struct_name(self, type: Inst, members: str, end: str = "};") -> str:
        """Declares a struct, unless its twin for another memory layout has the same text."""
        key = type.name + "\n" + members
        name = self._structs.get(key)
        if name is None:
            name = self._structs[key] = self.names.claim(type.name or "Struct")
            self.declarations.append(f"struct {name} {{\n{members}{end}\n")
        return name

    def has(self, owner: Inst, decoration: int, member: int) -> bool:
        """`Inst.has` for the first 60 decorations, in a time that does not grow with the struct."""
        if member == WHOLE:
            return owner.has(decoration)
        info = self.info(owner)
        if not info.decorations:
            info.decorations = [0] * len(owner.args)
            for note in owner.notes:
                if 0 <= note.kind < 60 and note.member != WHOLE:
                    info.decorations[note.member] |= 1 << note.kind
        return info.decorations[member] >> decoration & 1 == 1

    def length(self, type: Inst) -> int:
        """How many parts a composite has. They can be listed only if no specialisation constant sets that."""
        if type.op == Op.TypeVector or type.op == Op.TypeMatrix:
            return type.words[0]
        if type.op != Op.TypeStruct and (type.op != Op.TypeArray or type.args[1].op != Op.Constant):
            raise self.lacks("a whole value of this type, whose size is not fixed")
        count = len(type.args) if type.op == Op.TypeStruct else array_length(type)
        self.count_parts(count)
        return count

    def repeated(self, type: Inst, part: Expr) -> list[Expr]:
        """The parts of a composite that are all the same."""
        count = self.length(type)
        self.count_parts(count * (len(part.text) >> 4))
        return [part] * count

    def count_parts(self, count: int) -> None:
        """A small module can ask for a text of any size, by listing the parts of large types."""
        self._parts += count
        if self._parts > MOST_PARTS:
            message = f"{self.title} would have to list more than {MOST_PARTS} elements or members one by one"
            raise failure(message, self._place(self.subject) or self.origin)

    def scalar(self, words: list[int], shape: Shape) -> Expr:
        bits = words_integer(words, shape.width, shape.kind == INT)
        if shape.kind != FLOAT:
            return self.number(str(bits), shape)
        if is_finite(bits, shape.width):
            return self.number(decimal(bits, shape.width), shape)
        return self.not_finite(bits, shape.width)

    def file_text(self, header: list[str]) -> str:
        """All that was written. Blank lines set off whatever takes more than a line."""
        parts: list[str] = []
        for section in (header, self.declarations, self.supplied, self.functions):
            apart = True
            for text in section:
                long = text.find("\n") < len(text) - 1
                if parts and (apart or long):
                    parts.append("\n")
                parts.append(text)
                apart = long
        return "".join(parts)


def literal(text: str) -> Expr:
    return Expr(text, PREFIX) if text[0] == "-" else Expr(text)
