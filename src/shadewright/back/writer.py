"""The half of a writer that knows values: what each is called, and when it must move into a local.

An expression waits, as text, for its one user. Its `reads` has a bit for each memory that it depends on, and
whatever writes memory first moves the waiting readers into locals. At most one waiting expression has effects of its
own (a call); it moves into a local before anything that could observe them.
"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.calls import Callee
from shadewright.back.expr import BRACES, LANES, Expr, field, letters_of, subscript, swizzle
from shadewright.back.language import FALSE, TRUE, Language
from shadewright.back.names import Namer
from shadewright.back.program import Program
from shadewright.back.spellings import Spellings
from shadewright.back.statements import ASSIGN, LINE, Body, Local, Statement
from shadewright.back.types import is_aggregate, is_storage_buffer, part_type, pointee
from shadewright.back.uses import FAR, UNWRITTEN, Value
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array
from shadewright.spirv.shape import INT, UINT, Shape
from shadewright.spirv.spec import Decoration, Op, StorageClass

# The bits of `reads`. Variables share the bits after the first, and phis those from PHI_SHIFT on.
SHARED: Final = 1  # everything that is not a function's own variable
PHI_SHIFT: Final = 44
MEMORY: Final = (1 << PHI_SHIFT) - 1
GROUPED: Final = 1 << 60  # it depends on which other invocations compute it, so it must not be skipped
_MAX_TEXT: Final = 300  # a longer expression gets a local, which also bounds its depth
_MAX_WAITING: Final = 64
_RESOURCE_STORAGE: Final = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)


class Writer(Language):
    """The base of every target. Make it after the last rewrite of the graph."""

    def __init__(self, program: Program, title: str, names: Namer, spellings: Spellings) -> None:
        super().__init__(program, title, names, spellings)
        program.clear_marks()
        self.values = [Value(FAR)]  # by Inst.mark
        self.callees: dict[Inst, Callee] = {}
        self.samplers: dict[Inst, Expr] = {}  # the second half of each split variable and parameter
        self.passed: list[tuple[str, str]] = []  # the declaration and name of what every function also takes
        self.guarded: set[Inst] = set()  # the merge instructions of the loops that a discarded invocation must leave
        self.discarded = ""  # the flag that tells it so
        self.body = Body()
        self.callee = Callee("", [])  # the function being written
        self.position = 0
        self.gradients = 0  # how many derivatives were taken so far
        self.waiting: list[Inst] = []
        self.caller: Inst | None = None  # the waiting expression that has effects
        self.caller_writes = 0
        # Of the expression being built:
        self.reads = 0
        self.writes = 0
        self.costly = False
        self.uses_locals = False
        self.non_uniform = False
        self.in_constant = False  # it is a constant expression, which cannot call a supplied function

    # What every target defines.

    def signature(self, function: Inst, name: str, parameters: list[str]) -> str:
        raise NotImplementedError

    def parameter(self, parameter: Inst, name: str, mode: int) -> str:
        """Its declaration; `mode` is IN, OUT or INOUT. An IN pointer to data is passed as the data itself."""
        raise NotImplementedError

    # What a target may define otherwise.

    def special(self, inst: Inst) -> Expr | None:
        """An instruction with no row. Returns its result, or a statement, or None after writing with `line`."""
        raise self.unknown(inst)

    def specialisation(self, constant: Inst, default: Expr) -> Expr:
        """Declares a scalar specialisation constant."""
        raise self.lacks("specialisation constants", constant)

    def named_constant(self, constant: Inst, value: Expr) -> Expr:
        """May declare an array, a struct or an expression of specialisation constants, and return its name."""
        return value

    def flag(self, wanted: str) -> str:
        """Declares a global boolean of each invocation, false at first. Returns its name."""
        name = self.names.claim(wanted)
        self.declarations.append(self.flag_form.format(name))
        return name

    def printf(self, arguments: list[Expr]) -> Expr:
        raise self.lacks("debug printing")

    def place(self, pointer: Inst) -> Expr:
        """What an access chain starts from."""
        return self.operand(pointer)

    def rearrange(self, statements: list[Statement]) -> None:
        """May change a function's finished statements before they are printed."""

    def load(self, inst: Inst) -> Expr:
        return self.operand(inst.args[0])

    def store(self, pointer: Inst, value: Expr) -> None:
        variable = self.values[pointer.mark] if pointer.mark > 0 else None
        if variable is not None and variable.local is not None:
            self.initialise(variable.local, value)
        elif variable is not None and variable.parts:
            whole = self.keep(pointee(pointer), value)
            for index, part in enumerate(variable.parts):
                self.assign(part, self.part(whole, pointee(pointer), index), part_type(pointee(pointer), index))
        else:
            self.assign(self.operand(pointer), value, pointee(pointer))

    def assign_element(self, base: Expr, type: Inst, index: Inst, value: Expr) -> None:
        """To a component of a vector, at an index that need not be constant."""
        self.assign(self.element(base, type, index), value, type.args[0])

    def part(self, base: Expr, type: Inst, index: int) -> Expr:
        """A member, element, column or component."""
        if type.op == Op.TypeStruct:
            self.type_name(type)
            self.info(type).touched |= 1 << min(index, 60)
            return field(base, self.members(type)[index])
        return swizzle(base, LANES[index]) if type.op == Op.TypeVector else subscript(base, str(index))

    def element(self, base: Expr, type: Inst, index: Inst) -> Expr:
        if index.op == Op.Constant and (type.op != Op.TypeVector or index.words[0] < type.words[0]):
            return self.part(base, type, index.words[0])
        return subscript(base, self.operand(index).text)

    def resource_element(self, base: Expr, type: Inst, index: Inst, non_uniform: bool) -> Expr:
        """One of an array of buffers, textures or samplers."""
        return self.element(base, type, index)

    def combine(self, inst: Inst) -> Expr:
        """OpSampledImage. Where samplers are split, it stands for its texture, and `sampler` gives the other half."""
        return self.operand(inst.args[0])

    def reference(self, pointer: Inst) -> Expr:
        """An argument that the callee writes."""
        return self.operand(pointer)

    def needs_local(self, inst: Inst) -> bool:
        """Asked of a value that has a name or decorations."""
        return inst.name != ""

    # Reading values.

    def bind(self, inst: Inst, expr: Expr) -> Value:
        """Says how a global variable, a parameter or a constant is written."""
        if inst.mark == 0:
            inst.mark = len(self.values)
            self.values.append(Value(FAR))
        value = self.values[inst.mark]
        value.expr = expr
        if inst.op == Op.Variable:
            storage = inst.words[0]
            own = storage == StorageClass.Private or storage == StorageClass.Output
            fixed = storage in (StorageClass.Input, StorageClass.UniformConstant, StorageClass.PushConstant)
            fixed = fixed or (storage == StorageClass.Uniform and not is_storage_buffer(inst))
            value.reads = 0 if fixed else SHARED
            value.cheap = own or fixed  # other invocations write the rest, so a load must not be repeated
        return value

    def operand(self, inst: Inst) -> Expr:
        """A value, or the place that a pointer points to. Use `simple` for one that is printed twice."""
        if inst.mark < 0:
            return self._view(inst)
        if inst.mark == 0:
            return self.bind(inst, self._constant(inst)).expr
        value = self.values[inst.mark]
        self.reads |= value.reads
        if not value.cheap:
            self.costly = True
            if inst is self.caller:
                self.writes |= self.caller_writes
                self.caller = None
        local = value.local
        if local is not None:
            self.uses_locals = True
            self.body.touch(local)
            if value.expr is UNWRITTEN:
                value.expr = Expr(self.name_of(local))
        elif value.parts:
            type = pointee(inst)
            self.info(type).touched = -1
            return self.keep(type, self.construct(type, value.parts))
        elif value.expr is UNWRITTEN:
            raise failure(f"{inst!r} is used where it is not defined", self.origin)
        return value.expr

    def simple(self, inst: Inst) -> Expr:
        """An operand that may be printed more than once."""
        self.simplify(inst)
        return self.operand(inst)

    def simplify(self, inst: Inst) -> None:
        if inst.mark < 0:
            for arg in inst.args[:1] if inst.op == Op.VectorShuffle else inst.args:
                self.simplify(arg)
        elif inst.mark > 0 and inst.op != Op.Variable and not self.values[inst.mark].cheap:
            self.spill(inst)

    def signed(self, inst: Inst, kind: int) -> Expr:
        """An integer operand as INT or UINT."""
        shape = self.shape(inst.result_type)
        if shape.kind == kind or (shape.kind != INT and shape.kind != UINT):
            return self.operand(inst)
        wanted = Shape(kind, shape.width, shape.rows, 1)
        if inst.op == Op.Constant:
            return self.scalar(inst.words, wanted)
        return self.change_sign(self.operand(inst), wanted)

    def result(self, expr: Expr, kind: int, type: Inst) -> Expr:
        """An expression of INT or UINT, as the integer type that is wanted."""
        shape = self.shape(type)
        return expr if shape.kind == kind else self.change_sign(expr, shape)

    def sampler(self, inst: Inst) -> Expr:
        """The sampler of a sampled image, where samplers are split."""
        if inst.mark >= 0:
            return self.samplers[inst]
        self.non_uniform = self.non_uniform or inst.has(Decoration.NonUniform)
        if inst.op == Op.SampledImage:
            return self.operand(inst.args[1])
        base = self.sampler(inst.args[0])
        return self._chain(base, inst, 1) if len(inst.args) > 1 else base

    def array_name(self, type: Inst) -> str:
        """`float[2][3]`, for the languages that declare as C does."""
        base, bracket, sizes = self.type_name(type.args[0]).partition("[")
        return f"{base}[{self.array_size(type)}]{bracket}{sizes}"

    def array_size(self, type: Inst) -> str:
        if type.op == Op.TypeRuntimeArray:
            return ""
        length = type.args[1]
        return str(length.words[0]) if length.op == Op.Constant else self.operand(length).text

    def root(self, pointer: Inst) -> Inst:
        """The variable or parameter that a pointer or handle comes from."""
        while pointer.mark < 0:
            pointer = pointer.args[0]
        return pointer

    def in_storage(self, pointer: Inst) -> bool:
        """Whether a pointer into a block is into a storage buffer."""
        return self.values[self.root(pointer).mark].reads == SHARED

    def _view(self, inst: Inst) -> Expr:
        op = inst.op
        base = inst.args[0]
        if op == Op.CompositeExtract:
            return self.extract(base, inst.words)
        if op == Op.VectorShuffle:
            return self.lanes(base, inst.words)
        if inst.notes and inst.has(Decoration.NonUniform):
            self.non_uniform = True
        if op == Op.SampledImage:
            return self.combine(inst)
        if op != Op.AccessChain and op != Op.InBoundsAccessChain:
            return self.operand(base)
        if base.mark > 0 and self.values[base.mark].parts and len(inst.args) > 1:
            variable = self.values[base.mark]
            member = inst.args[1].words[0]
            self.reads |= variable.reads
            self.costly = self.costly or not variable.cheap
            self.info(pointee(base)).touched |= 1 << min(member, 60)
            return self._chain(variable.parts[member], inst, 2)
        return self._chain(self.place(base), inst, 1)

    def _chain(self, expr: Expr, chain: Inst, start: int) -> Expr:
        """Applies the indices from operand `start` on."""
        type = pointee(chain.args[0])
        resources = chain.result_type.words[0] in _RESOURCE_STORAGE and chain.args[0].op != chain.op
        for position in range(1, len(chain.args)):
            index = chain.args[position]
            resources = resources and is_array(type)
            if resources:
                expr = self.resource_element(expr, type, index, self.non_uniform or index.has(Decoration.NonUniform))
            elif position >= start:
                expr = self.element(expr, type, index)
            type = type.args[index.words[0] if type.op == Op.TypeStruct else 0]
        return expr

    def extract(self, base: Inst, path: list[int]) -> Expr:
        if base.op == Op.SpecConstantComposite and len(path) == 1:
            return self.operand(base.args[path[0]])
        return self.part_at(self.operand(base), base.result_type, path)

    def part_at(self, expr: Expr, type: Inst, path: list[int]) -> Expr:
        for index in path:
            expr = self.part(expr, type, index)
            type = part_type(type, index)
        return expr

    def lanes(self, vector: Inst, lanes: list[int]) -> Expr:
        whole = len(lanes) == vector.result_type.words[0]
        for index, lane in enumerate(lanes):
            whole = whole and index == lane
        return self.operand(vector) if whole else swizzle(self.operand(vector), letters_of(lanes))

    def _constant(self, inst: Inst) -> Expr:
        op = inst.op
        if inst.type is None:
            raise self.unknown(inst)
        type = inst.type
        if op == Op.Constant or op == Op.SpecConstant:
            self.type_name(type)
            expr = self.scalar(inst.words, self.shape(type))
            return expr if op == Op.Constant else self.specialisation(inst, expr)
        if op == Op.ConstantTrue or op == Op.ConstantFalse:
            return TRUE if op == Op.ConstantTrue else FALSE
        if op == Op.SpecConstantTrue or op == Op.SpecConstantFalse:
            return self.specialisation(inst, TRUE if op == Op.SpecConstantTrue else FALSE)
        self.descend(inst)
        if op == Op.ConstantComposite or op == Op.SpecConstantComposite:
            expr = self.construct(type, [self._constant_part(part) for part in inst.args])
        elif op == Op.ConstantNull or op == Op.Undef:
            expr = self.zero(type)
        elif op == Op.ConstantCompositeReplicateEXT or op == Op.SpecConstantCompositeReplicateEXT:
            expr = self.construct(type, self.repeated(type, self.operand(inst.args[0])))
        elif op == Op.SpecConstantOp:
            from shadewright.back.instructions import constant_operation

            expr = constant_operation(self, inst)
        else:
            raise self.unknown(inst)
        self.depth -= 1
        self.count_parts(len(expr.text) >> 4)  # constants that have no name double in size at each level
        derived = op == Op.SpecConstantOp or op == Op.SpecConstantComposite
        return self.named_constant(inst, expr) if derived or is_aggregate(type) else expr

    def _constant_part(self, part: Inst) -> Expr:
        if part.mark or part.op != Op.ConstantComposite or not is_aggregate(part.result_type):
            return self.operand(part)
        self.descend(part)
        expr = self.construct(part.result_type, [self._constant_part(inner) for inner in part.args])
        self.depth -= 1
        self.count_parts(len(expr.text) >> 4)
        return self.bind(part, self.named_constant(part, expr)).expr if len(expr.text) > _MAX_TEXT else expr

    def unknown(self, inst: Inst) -> Exception:
        from shadewright.spirv.grammar import extended_set, op_name

        name = op_name(inst.op)
        if inst.op == Op.ExtInst:
            known = extended_set(inst.args[0].string())
            entry = known.instructions.get(inst.words[0]) if known is not None else None
            name = f"{entry.name if entry is not None else inst.words[0]} of {inst.args[0].string()}"
        return self.lacks(name, inst)

    # Writing statements.

    def emit(self, statement: Statement) -> None:
        self.settle_call()
        self.body.add(statement)

    def line(self, text: str) -> None:
        """A statement, without its semicolon."""
        self.emit(Statement(LINE, text))

    def assign(self, target: Expr, value: Expr, type: Inst) -> Statement:
        statement = Statement(ASSIGN, target.text, value)
        statement.source = type
        self.emit(statement)
        return statement

    def initialise(self, local: Local, value: Expr) -> Expr:
        """Assigns to a whole local."""
        name = Expr(self.name_of(local))
        self.body.assigned(local, self.assign(name, value, local.type))
        return name

    def keep(self, type: Inst, value: Expr) -> Expr:
        """Puts an expression in a new local, for use by the current instruction."""
        self.uses_locals = True
        return self.initialise(Local(None, type, False), value)

    def temporary(self, type: Inst) -> Expr:
        """Declares a local that the current instruction writes through an output argument."""
        local = Local(None, type, False)
        self.settle_call()
        self.body.touch(local)
        self.uses_locals = True
        return Expr(self.name_of(local))

    def name_of(self, local: Local) -> str:
        if not local.name:
            local.name = self.names.local(local.source.name if local.source is not None else "")
        return local.name

    def define(self, inst: Inst, expr: Expr) -> None:
        """Takes the expression that was built for an instruction: it waits, or gets a local."""
        value = self.values[inst.mark]
        op = inst.op
        value.expr = expr
        value.reads = self.reads
        repeatable = op == Op.Load or op == Op.CopyObject or op == Op.Undef
        value.cheap = repeatable and not self.costly and not expr.text.endswith(")")
        if self.caller is not None and (self.writes or self.reads & self.caller_writes):
            self.settle_call()
        if value.region == FAR:
            waits = value.cheap and not self.reads & MEMORY and not self.uses_locals
        else:
            waits = value.cheap or value.uses == 1
        if expr.rank == BRACES:
            waits = waits and value.uses == 1 and (value.user == Op.Store or value.user == Op.CompositeConstruct)
        if not waits or len(expr.text) > _MAX_TEXT or (inst.notes and self.needs_local(inst)):
            self.spill(inst)
        elif self.writes:
            self.caller = inst
            self.caller_writes = self.writes
        elif self.reads & MEMORY:
            self.waiting.append(inst)

    def spill(self, inst: Inst) -> None:
        if inst is self.caller:
            self.caller = None
        value = self.values[inst.mark]
        local = Local(inst, inst.result_type, False)
        self.hold(inst, local, self.initialise(local, value.expr))

    def hold(self, inst: Inst, local: Local, name: Expr) -> None:
        """From now on the value is in this local."""
        value = self.values[inst.mark]
        value.expr = name
        value.local = local
        value.reads = 0
        value.cheap = True

    def settle_call(self) -> None:
        if self.caller is not None:
            self.spill(self.caller)

    def settle_grouped(self, inst: Inst) -> None:
        """Before an operand that the target may skip."""
        if inst.mark < 0:
            for arg in inst.args[:1] if inst.op == Op.VectorShuffle else inst.args:
                self.settle_grouped(arg)
        elif inst.mark > 0 and self.values[inst.mark].reads & GROUPED:
            self.spill(inst)

    def before_write(self, memory: int) -> None:
        """Moves what reads that memory, and is needed after the current instruction, into locals."""
        if not self.waiting:
            return
        crowded = len(self.waiting) > _MAX_WAITING
        still: list[Inst] = []
        for inst in self.waiting:
            value = self.values[inst.mark]
            if value.last <= self.position or value.local is not None:
                continue
            if crowded or value.reads & memory:
                self.spill(inst)
            else:
                still.append(inst)
        self.waiting = still
