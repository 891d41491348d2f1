"""One entry point of a module, with the functions and variables that it reaches."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.passes.target.overlay import Overlay
from shadewright.source.diagnostics import UsageError, failure
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.layout import integer_value
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass
from shadewright.spirv.words import string_words

# What `Inst.mark` says of an imported instruction set.
STD450: Final = 1
SILENT: Final = 2  # debug information
PRINTF: Final = 3
FOREIGN: Final = 4
_STD450_NAME: Final = string_words("GLSL.std.450")


@final
class Program:
    """Rewrites change its module in place. Of one that is only `borrowed`, nothing but `Inst.mark` may change."""

    def __init__(self, module: Module, entry: str | None = None, borrowed: bool = False) -> None:
        self.overlay = Overlay(not borrowed)
        self.module = module
        self.entry = _entry_point(module, entry)
        self.stage = self.entry.words[0]  # an ExecutionModel
        self.function = self.entry.args[0]
        if self.stage == ExecutionModel.Kernel:
            raise failure(f"'{self.name}' is an OpenCL kernel, which no shading language can express")
        self.modes = {mode.words[0]: mode for mode in module.modes if mode.args[0] is self.function}
        self.functions: list[Inst] = []  # each after those that it calls
        self.calls: list[Inst] = []  # in all of them
        self.uses: dict[Inst, set[Inst]] = {}  # the global variables that a function itself refers to
        self.used: set[Inst] = set()  # all of those
        self.variables: list[Inst] = []  # those, and the entry point's unused inputs and outputs, in module order
        self.compares = False  # whether any instruction compares depths
        self.kills = False  # whether any ends the invocation
        self.loops = False
        self._pool: Pool | None = None
        self.scan()

    @property
    def name(self) -> str:
        return self.entry.string(1)

    @property
    def pool(self) -> Pool:
        """Its types and constants are no part of the module."""
        if self._pool is None:
            self._pool = Pool(Module())
        return self._pool

    def scan(self) -> None:
        """Call this again after a rewrite that adds or removes calls, or uses of global variables."""
        self.functions = []
        self.calls = []
        self.uses = {}
        self.used = set()
        path = [(self.function, self._callees(self.function))]
        done: set[Inst] = set()
        while path:
            function, calls = path[-1]
            if not calls:
                path.pop()
                done.add(function)
                self.functions.append(function)
                continue
            site = calls.pop()
            callee = site.args[0]
            if callee not in self.uses:
                path.append((callee, self._callees(callee)))
            elif callee not in done:
                raise failure(f"'{callee.name}' calls itself, and shaders have no recursion", site.origin)
        for inst in self.module.globals:
            if inst.op == Op.Variable:
                inst.mark = 1 if inst in self.used else 0
        for inst in self.entry.args:
            if inst.op == Op.Variable and (inst.words[0] == StorageClass.Input or inst.words[0] == StorageClass.Output):
                inst.mark = 1
        self.variables = [inst for inst in self.module.globals if inst.op == Op.Variable and inst.mark == 1]

    def _callees(self, function: Inst) -> list[Inst]:
        """Notes what the function uses. Returns its calls, the last first."""
        if not function.body:
            raise failure(f"'{function.name}' has no body: link the module first", function.origin)
        calls: list[Inst] = []
        uses: set[Inst] = set()
        for label in function.body:
            for inst in label.body:
                op = inst.op
                if op == Op.FunctionCall:
                    calls.append(inst)
                    self.calls.append(inst)
                elif op == Op.Kill or op == Op.TerminateInvocation:
                    self.kills = True
                elif op == Op.LoopMerge:
                    self.loops = True
                elif is_depth_comparison(op):
                    self.compares = True
                for arg in inst.args:
                    if arg.op == Op.Variable and arg.words[0] != StorageClass.Function:
                        uses.add(arg)
                        self.used.add(arg)
        self.uses[function] = uses
        calls.reverse()
        return calls

    def instructions(self) -> list[Inst]:
        return [inst for function in self.functions for label in function.body for inst in self.overlay.body(label)]

    def clear_marks(self) -> None:
        for inst in self.module.globals:
            inst.mark = 0
        for inst in self.module.sources:
            inst.mark = 0
        for inst in self.module.imports:
            inst.mark = STD450 if inst.words == _STD450_NAME else _kind_of_set(inst.string())

    def has_workgroups(self) -> bool:
        return self.stage in (ExecutionModel.GLCompute, ExecutionModel.MeshEXT, ExecutionModel.TaskEXT)

    def has_interlock(self) -> bool:
        for mode in self.modes:
            if ExecutionMode.PixelInterlockOrderedEXT <= mode <= ExecutionMode.ShadingRateInterlockUnorderedEXT:
                return True
        return False

    def mode(self, mode: int, default: int = 0) -> int:
        """The first operand of an execution mode."""
        inst = self.modes.get(mode)
        if inst is None:
            return default
        return inst.words[1] if len(inst.words) > 1 else integer_value(inst.args[1])

    def workgroup_size(self) -> list[Inst]:
        """Three integer constants, which may be specialisation constants."""
        for inst in self.module.globals:
            composite = inst.op == Op.ConstantComposite or inst.op == Op.SpecConstantComposite
            if composite and inst.decoration(Decoration.BuiltIn) == BuiltIn.WorkgroupSize:
                return inst.args
        if ExecutionMode.LocalSizeId in self.modes:
            return self.modes[ExecutionMode.LocalSizeId].args[1:]
        sizes = self.modes[ExecutionMode.LocalSize].words[1:] if ExecutionMode.LocalSize in self.modes else [1, 1, 1]
        return [self.overlay.uint(size) for size in sizes]


def _kind_of_set(name: str) -> int:
    if name == "NonSemantic.DebugPrintf":
        return PRINTF
    return SILENT if name.startswith("NonSemantic.") or "DebugInfo" in name else FOREIGN


def is_depth_comparison(op: int) -> bool:
    if op < Op.ImageSampleDrefImplicitLod or op > Op.ImageSparseDrefGather:
        return False
    if op >= Op.ImageSparseSampleImplicitLod:
        op += Op.ImageSampleImplicitLod - Op.ImageSparseSampleImplicitLod
    return op in (
        Op.ImageSampleDrefImplicitLod,
        Op.ImageSampleDrefExplicitLod,
        Op.ImageSampleProjDrefImplicitLod,
        Op.ImageSampleProjDrefExplicitLod,
        Op.ImageDrefGather,
    )


def _entry_point(module: Module, name: str | None) -> Inst:
    """The first of that name, or the very first."""
    if not module.entry_points:
        raise failure("the module has no entry point")
    for entry in module.entry_points:
        if name is None or entry.string(1) == name:
            return entry
    names = ", ".join([f"'{entry.string(1)}'" for entry in module.entry_points])
    raise UsageError(f"the module has no entry point '{name}'; it has {names}")
