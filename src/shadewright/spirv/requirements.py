"""Works out a module's capabilities, extensions and entry-point interfaces from what it holds, in one walk."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.source.diagnostics import failure
from shadewright.spirv import capability_rules as rules
from shadewright.spirv.declarations import Declarations
from shadewright.spirv.graph import NAME, WHOLE, Inst, Module
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.spec import BuiltIn, Capability, Decoration, ExecutionModel, MemoryModel, Op, StorageClass
from shadewright.spirv.tables.needs import LITERALS, NEEDS, PARAMETERS
from shadewright.spirv.usage import Usage

# What to look at for an opcode; most have nothing.
_OPCODE: Final = 1
_LITERALS: Final = 2
_RULE: Final = 4
_POINTER: Final = 8  # its first operand is a pointer
_DECORATIONS: Final = NEEDS["Decoration"]


def _checks_by_opcode() -> list[int]:
    checks = [0] * (max(NEEDS["Op"]) + 1)
    for op in NEEDS["Op"]:
        checks[op] = _OPCODE
    for op in LITERALS:
        checks[op] |= _LITERALS
    for op in rules.RULED_OPS:
        checks[op] |= _RULE
    for op in (Op.Load, Op.Store, Op.CopyMemory, Op.AccessChain, Op.InBoundsAccessChain):
        checks[op] |= _POINTER
    return checks


_CHECKS: Final = _checks_by_opcode()


def declare_requirements(module: Module) -> None:
    """Adds what the module needs for its version, and keeps what it already declares.

    Raises CompileError if something in it has no form in that version.
    """
    _Walk(module).run()


@final
class _Walk:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.needs = Declarations(module)
        self.stages = [entry.words[0] for entry in module.entry_points]
        self.blocks: list[Inst] = []  # structs with built-in members that need a capability only when used
        self.narrow = False  # it has 8-bit or 16-bit types

    def run(self) -> None:
        module = self.module
        needs = self.needs
        model = module.memory_model[0] if module.memory_model else Inst(Op.MemoryModel, None, [], [0, 1])
        if model.words[1] != MemoryModel.OpenCL and ExecutionModel.Kernel not in self.stages:
            needs.capability(Capability.Shader, model)
        if not self.stages:
            needs.capability(Capability.Linkage, model)
        for section in (module.entry_points, module.memory_model, module.modes, module.annotations, module.globals):
            self.instructions(section)
        for inst in module.imports:
            rules.imported_set(needs, inst)
        self.instructions(module.functions)
        for function in module.functions:
            self.instructions(function.params)
            for label in function.body:
                self.instructions(label.body)
        if self.narrow:
            from shadewright.spirv.narrow_types import declare_narrow_types

            declare_narrow_types(needs)
        if model.words[1] == MemoryModel.Vulkan:
            rules.device_scope(needs)
        needs.write()
        _fill_interfaces(module)

    def instructions(self, insts: list[Inst]) -> None:
        for inst in insts:
            op = inst.op
            checks = _CHECKS[op] if op < len(_CHECKS) else 0
            if checks:
                try:
                    self.check(inst, checks)
                except (IndexError, ValueError):  # it was built by hand, or damaged
                    raise failure(
                        f"the operands of {inst!r} do not have the types that it needs", inst.origin
                    ) from None
            if inst.notes:
                self.decorations(inst)

    def check(self, inst: Inst, checks: int) -> None:
        needs = self.needs
        op = inst.op
        if checks & _POINTER:
            if self.blocks:
                self.block_access(inst, inst.args[0])
                if op == Op.CopyMemory:
                    self.block_access(inst, inst.args[1])
            if op == Op.Load and inst.result_type.op == Op.TypePointer:
                rules.variable_pointer(needs, inst.result_type, inst)
            elif (op == Op.AccessChain or op == Op.InBoundsAccessChain) and len(inst.args) > 1:
                if inst.args[1].op != Op.Constant:
                    rules.dynamic_index(needs, inst)
        if checks & _RULE:
            if (op == Op.TypeInt or op == Op.TypeFloat) and inst.words[0] < 32:
                self.narrow = True
            if rules.apply(needs, inst):
                return
        if checks & _OPCODE:
            needs.enumerant("Op", op, inst)
        if checks & _LITERALS and inst.words:
            kinds = LITERALS[op]
            if kinds[0] == "?":
                from shadewright.spirv.operands import describe

                for slot in describe(inst).slots:
                    if slot.kind in NEEDS:
                        needs.enumerant(slot.kind, inst.words[slot.index], inst)
            else:
                self.literals(kinds, inst.words, inst)

    def literals(self, kinds: tuple[str, ...], words: list[int], user: Inst) -> None:
        for index in range(min(len(kinds), len(words))):
            if kinds[index] in NEEDS:
                self.needs.enumerant(kinds[index], words[index], user)

    def decorations(self, inst: Inst) -> None:
        for note in inst.notes:
            kind = note.kind
            if kind == NAME or kind == Decoration.RelaxedPrecision:
                continue
            if kind == Decoration.BuiltIn:
                if note.member == WHOLE or not _waits_for_use(note.words[0]):
                    rules.built_in(self.needs, note.words[0], self.stages, inst)
                elif inst not in self.blocks:
                    self.blocks.append(inst)
            elif kind in _DECORATIONS:
                self.needs.enumerant("Decoration", kind, inst)
                self.needs.enumerant("Op", note.op, inst)
                if kind == Decoration.NonUniform:
                    rules.non_uniform(self.needs, inst)
                elif kind == Decoration.LinkageAttributes:
                    self.needs.enumerant("LinkageType", note.words[-1], inst)
                elif kind in PARAMETERS:
                    self.literals(PARAMETERS[kind], note.words, inst)

    def block_access(self, inst: Inst, pointer: Inst) -> None:
        """Declares the members of gl_PerVertex that an access reaches."""
        type = pointer.result_type
        if type.op != Op.TypePointer or (type.words[0] != StorageClass.Input and type.words[0] != StorageClass.Output):
            return
        block = without_arrays(type.args[0])
        if block not in self.blocks:
            return
        member = WHOLE
        if inst.op == Op.AccessChain or inst.op == Op.InBoundsAccessChain:
            depth = 1
            while type.args[0] is not block:
                type = type.args[0]
                depth += 1
            if depth >= len(inst.args):
                return
            member = inst.args[depth].words[0] if inst.args[depth].words else 0
        for note in block.notes:
            if note.kind == Decoration.BuiltIn and (member == WHOLE or note.member == member):
                rules.built_in(self.needs, note.words[0], self.stages, inst)


def _waits_for_use(built_in: int) -> bool:
    return built_in == BuiltIn.PointSize or built_in == BuiltIn.ClipDistance or built_in == BuiltIn.CullDistance


def _fill_interfaces(module: Module) -> None:
    usage = Usage()
    candidates = {
        inst
        for inst in module.globals
        if (inst.op == Op.Variable or inst.op == Op.UntypedVariableKHR)
        and (module.version >= 0x10400 or inst.words[0] in (StorageClass.Input, StorageClass.Output))
    }
    for entry in module.entry_points:
        missing = candidates.difference(entry.args)
        if missing:
            entry.args = entry.args + [variable for variable in usage.variables(entry.args[0]) if variable in missing]
