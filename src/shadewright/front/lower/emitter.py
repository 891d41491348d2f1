"""Instructions, blocks and local variables of the function that is being lowered."""

from __future__ import annotations

from shadewright._shim import EMPTY, TYPE_CHECKING, Final
from shadewright.front.limits import MAX_CONTROL_DEPTH
from shadewright.front.lower.declarations import Declarations
from shadewright.front.symbols import Function, Program, Variable
from shadewright.front.syntax import Expr, Property
from shadewright.front.types import LOW, MEDIUM, REFERENCE, RESTRICT, Type, innermost
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Decoration, ExecutionMode, ExecutionModel, Op, StorageClass

if TYPE_CHECKING:
    from shadewright.front.lower.memory import Place

_DERIVATIVE_MODES: Final = (ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR)
_AS_CONSTANT: Final = {
    Op.CompositeConstruct: Op.SpecConstantComposite,
    Op.CompositeConstructReplicateEXT: Op.SpecConstantCompositeReplicateEXT,
}


class Instance:
    """A function as lowered for the exact types and storage classes of the memory that it is given."""

    def __init__(self, function: Function, inst: Inst, types: list[Type], storages: list[int]) -> None:
        self.function = function
        self.inst = inst
        self.types = types
        self.storages = storages


class Emitter(Declarations):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.function = self.label = Inst(Op.Nop, None, EMPTY, EMPTY)
        self.code: list[Inst] = []
        self.locals: list[Inst] = []
        self.hoisted: set[Inst] = set()  # locals made ahead of their declarations
        self.live = True  # the current block has no terminator yet
        self.reached: set[Inst] = set()  # labels that something branches to
        self.break_label = self.continue_label = self.label
        self.control_depth = 0
        self.unrolled = 0  # parts of arrays and structs that have had code of their own
        self.specializing = False  # instructions become specialisation constants
        self.instances: dict[Function, list[Instance]] = {}
        self.waiting: list[Instance] = []
        self.constant_variables: dict[Inst, Inst] = {}
        self.temporaries: dict[Expr, Place] = {}
        self.counters: dict[Inst, Variable] = {}  # by buffer
        self.precise: list[Inst] = []  # values that must be computed exactly as written

    def write_back(self, owner: Property) -> None:
        """Runs the setter of a property whose copy in a local has changed."""
        raise NotImplementedError

    def has_derivatives(self) -> bool:
        stage = self.stage
        return stage.model == ExecutionModel.Fragment or any(mode.kind in _DERIVATIVE_MODES for mode in stage.modes)

    def require_derivatives(self, what: str) -> None:
        if self.stage.entry is not None and not self.has_derivatives():
            raise self.error(f"{what} needs derivatives: a fragment shader, or a workgroup that is laid out for them")

    def emit(self, op: int, type: Inst | None, args: list[Inst], words: list[int]) -> Inst:
        if self.specializing:
            if op in _AS_CONSTANT:
                return self.pool.add(_AS_CONSTANT[op], type, args, EMPTY)
            return self.pool.add(Op.SpecConstantOp, type, args, [op, *words])
        inst = Inst(op, type, args, words)
        inst.origin = self.origin
        self.code.append(inst)
        return inst

    def op(self, op: int, type: Type, args: list[Inst]) -> Inst:
        return self.emit(op, self.type(type), args, EMPTY)

    def extract(self, type: Type, composite: Inst, index: int) -> Inst:
        if composite.op == Op.ConstantComposite and index < len(composite.args):
            return composite.args[index]
        return self.emit(Op.CompositeExtract, self.type(type), [composite], [index])

    def is_fresh(self, inst: Inst) -> bool:
        """Whether it was just made, so that nothing else uses it."""
        return len(self.code) > 0 and self.code[-1] is inst

    def relax(self, inst: Inst, precision: int) -> Inst:
        if LOW <= precision <= MEDIUM and self.is_fresh(inst) and not inst.notes:
            inst.decorate(Decoration.RelaxedPrecision)
        return inst

    def describe(self, inst: Inst, variable: Variable) -> None:
        """Gives a node the name and decorations of the variable that it stands for."""
        if LOW <= variable.precision <= MEDIUM and not inst.has(Decoration.RelaxedPrecision):
            inst.decorate(Decoration.RelaxedPrecision)
        inst.add_name(variable.name)
        if variable.decorations:
            self.decorate(inst, variable.decorations)
        variable.lowered = inst

    def declare_aliasing(self, inst: Inst, type: Type, access: int) -> None:
        """SPIR-V wants to be told whether each variable or parameter that holds an address may alias."""
        if self.has_references and innermost(type).kind == REFERENCE:
            restrict = access & RESTRICT != 0
            if inst.result_type.op != Op.TypePointer:
                return
            if inst.result_type.words[0] != StorageClass.PhysicalStorageBuffer:
                inst.decorate(Decoration.RestrictPointer if restrict else Decoration.AliasedPointer)
            else:
                inst.decorate(Decoration.Restrict if restrict else Decoration.Aliased)

    def local(self, type: Type, access: int = 0) -> Inst:
        pointer = self.pointer_type(StorageClass.Function, self.type(type))
        inst = Inst(Op.Variable, pointer, EMPTY, [StorageClass.Function])
        inst.origin = self.origin
        self.declare_aliasing(inst, type, access)
        self.locals.append(inst)
        return inst

    def start(self, label: Inst) -> None:
        self.label = label
        self.code = label.body = []
        self.function.body.append(label)
        self.live = True

    def finish(self, op: int, args: list[Inst], words: list[int]) -> None:
        """Ends the block."""
        self.emit(op, None, args, words)
        self.live = False

    def branch(self, target: Inst) -> None:
        if self.live:
            self.reached.add(target)
            self.finish(Op.Branch, [target], EMPTY)

    def branch_if(self, condition: Inst, if_true: Inst, if_false: Inst) -> None:
        self.reached.add(if_true)
        self.reached.add(if_false)
        self.finish(Op.BranchConditional, [condition, if_true, if_false], EMPTY)

    def open_construct(self, op: int, labels: list[Inst], hints: list[int]) -> None:
        self.control_depth += 1
        if self.control_depth > MAX_CONTROL_DEPTH:
            raise self.error(f"branches nest at most {MAX_CONTROL_DEPTH} deep")
        self.emit(op, None, labels, hints.copy() if hints else [0])

    def close_construct(self, merge: Inst) -> None:
        self.control_depth -= 1
        self.start(merge)
        if merge not in self.reached:
            self.finish(Op.Unreachable, EMPTY, EMPTY)


def new_label() -> Inst:
    return Inst(Op.Label, None, EMPTY, EMPTY)
