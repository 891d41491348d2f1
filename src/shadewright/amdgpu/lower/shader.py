"""The state of one lowering, which every part of it shares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from shadewright.amdgpu.gpus import Gpu
from shadewright.amdgpu.lower.ir import TABLE, Builder, Value, width_of
from shadewright.amdgpu.lower.types import Types, Unsupported
from shadewright.amdgpu.mimg import Selection
from shadewright.spirv.grammar import op_name
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import ExecutionMode, ExecutionModel, Op
from shadewright.spirv.words import words_integer

if TYPE_CHECKING:
    from shadewright.amdgpu.lower.descriptors import Descriptor
    from shadewright.amdgpu.lower.spaces import Pointer

STAGES = {ExecutionModel.Vertex: "vertex", ExecutionModel.Fragment: "fragment", ExecutionModel.GLCompute: "compute"}


@dataclass(frozen=True)
class Site:
    """A place in the source. Each image operation is a site of its own."""

    path: str = ""
    line: int = 0
    image: Selection | None = None


@dataclass(frozen=True)
class DescriptorSlot:
    """Where a resource's descriptors lie in the table of its set."""

    variable: Inst
    set: int
    offset: int
    stride: int
    count: int


@dataclass
class Interface:
    """What a driver would have to know to launch the code."""

    stage: str
    arguments: list[str] = field(default_factory=list)  # in the order of their registers
    descriptors: list[DescriptorSlot] = field(default_factory=list)
    attributes: list[int | str] = field(default_factory=list)  # the location or built-in of each fragment input
    exports: dict[int, int | str] = field(default_factory=dict)  # the same, by export target
    clip_distances: int = 0  # the cull distances are exported after these
    workgroup: tuple[int, ...] = (1, 1, 1)


class Shader:
    def __init__(self, module: Module, gpu: Gpu, wave: int) -> None:
        self.module = module
        self.entry = module.entry_points[0]
        self.function = self.entry.args[0]
        self.stage = STAGES[self.entry.words[0]]
        self.gpu = gpu
        self.generation = gpu.generation
        self.wave = wave
        self.ir = Builder()
        self.types = Types()
        self.interface = Interface(self.stage)
        self.modes = {mode.words[0]: mode for mode in module.modes if mode.args[0] is self.function}
        self.precise = ExecutionMode.SignedZeroInfNanPreserve in self.modes
        self.code = [inst for label in self.function.body for inst in label.body]
        self.users: dict[Inst, list[Inst]] = {}
        for inst in self.code:
            for operand in inst.args:
                self.users.setdefault(operand, []).append(inst)
        # What each SPIR-V result has become: scalars, a place in memory, or descriptors.
        self.values: dict[Inst, list[Value]] = {}
        self.pointers: dict[Inst, Pointer] = {}
        self.descriptors: dict[Inst, list[Descriptor]] = {}
        self.used_arguments: set[str] = set()
        self.site = Site()
        self.sites: list[Site] = []  # LLVM knows each by its index plus one, as a line number
        self._locations: dict[Site, tuple[int, str]] = {}
        file = self.ir.node('!DIFile(filename: "sites", directory: "")')
        self.unit = self.ir.node(
            f"distinct !DICompileUnit(language: DW_LANG_C, file: {file}, emissionKind: LineTablesOnly)"
        )
        signature = self.ir.node("!DISubroutineType(types: !{})")
        self.scope = self.ir.node(
            f'distinct !DISubprogram(name: "main", file: {file}, type: {signature}, unit: {self.unit}, '
            "spFlags: DISPFlagDefinition)"
        )
        self.invariant = f", !invariant.load {self.ir.node('!{}')}"

    def move_to(self, site: Site) -> None:
        """What is emitted from now on belongs to `site`."""
        self.site = site
        if site not in self._locations:
            self.sites.append(site)
            node = self.ir.node(f"!DILocation(line: {len(self.sites)}, scope: {self.scope})")
            self._locations[site] = len(self.sites), f", !dbg {node}"
        self.ir.site, self.ir.location = self._locations[site]

    def argument(self, name: str, type: str = "i32") -> Value:
        """A register that the hardware or the driver fills before the shader starts."""
        self.used_arguments.add(name)
        return Value(self.ir, type, f"%{name}")

    def table_entry(self, table: str, type: str, offset: int, index: Value | None = None, stride: int = 0) -> Value:
        """Reads from one of the driver's constant tables."""
        address = self.argument(f"table.{table}", TABLE)
        address = self.ir.advance(address, index, stride) if index is not None else address
        return self.ir.load(type, self.ir.advance(address, self.ir.i32(offset)), f", align 4{self.invariant}")

    def value(self, inst: Inst) -> list[Value]:
        if inst not in self.values:
            if inst in self.pointers:
                return [self.pointers[inst].as_integer()]
            self.values[inst] = self._constant(inst)
        return self.values[inst]

    def scalar(self, inst: Inst) -> Value:
        return self.value(inst)[0]

    def operands(self, inst: Inst, first: int = 0) -> list[list[Value]]:
        return [self.value(operand) for operand in inst.args[first:]]

    def result_scalar(self, inst: Inst) -> str:
        return self.types.scalars(inst.result_type)[0]

    def _constant(self, inst: Inst) -> list[Value]:
        scalars = self.types.scalars(inst.result_type)
        if inst.op == Op.Constant:
            return [self.ir.from_bits(scalars[0], words_integer(inst.words, width_of(scalars[0]), False))]
        if inst.op == Op.ConstantComposite:
            return [scalar for part in inst.args for scalar in self.value(part)]
        if inst.op in (Op.ConstantTrue, Op.ConstantFalse, Op.ConstantNull, Op.Undef):
            return [self.ir.constant(scalar, inst.op == Op.ConstantTrue) for scalar in scalars]
        raise Unsupported(op_name(inst.op))

    def integer(self, inst: Inst) -> int:
        """An operand that must be a constant."""
        number = self.scalar(inst).number
        if number is None:
            raise Unsupported("a computed value where SPIR-V asks for a constant")
        return int(number)


Rule = Callable[[Shader, Inst], list[Value] | None]
RULES: dict[int, Rule] = {}
EXTENDED_RULES: dict[tuple[str, int], Rule] = {}


def lowers(*ops: int, extended: str = "") -> Callable[[Rule], Rule]:
    """Registers the rule for some opcodes. It returns the result's scalars, if that is what the result is."""

    def register(rule: Rule) -> Rule:
        if extended:
            EXTENDED_RULES.update(dict.fromkeys([(extended, op) for op in ops], rule))
        else:
            RULES.update(dict.fromkeys(ops, rule))
        return rule

    return register


def each(formula: Callable[..., Value], *operands: list[Value]) -> list[Value]:
    """Applies a formula to each component. A scalar among the operands is repeated."""
    count = max(map(len, operands))
    return [formula(*row) for row in zip(*(operand * (count // len(operand)) for operand in operands), strict=True)]
