"""Checks what passes, reflection and back ends take for granted of a module that came from outside.

That is less than spirv-val checks: operands' kinds and types, types without cycles, indices in range, definitions
before uses, and structured control flow. Capabilities, layouts and the rules of an API are left alone.
"""

from __future__ import annotations

from _thread import allocate_lock

from shadewright._shim import Final
from shadewright.spirv.forms import ANNOTATIONS, SECTIONS, UNKNOWN, form_of, is_note
from shadewright.spirv.graph import Inst, Module, Note
from shadewright.spirv.spec import ExecutionModel, Op, StorageClass
from shadewright.spirv.verify.faults import Fault, located
from shadewright.spirv.verify.functions import check_body, check_header
from shadewright.spirv.verify.instructions import AHEAD, DESCRIPTION, GLOBAL_VALUE, Checker
from shadewright.spirv.verify.signatures import GLOBAL, signature_of
from shadewright.spirv.verify.types import define_plainly

_ENTRY_POINTS: Final = SECTIONS[Op.EntryPoint]  # up to here, an unknown instruction would be taken for a known one
_LOCK: Final = allocate_lock()  # the check writes marks


class _Runs:
    """Each run marks values with numbers of its own, so that what earlier work left there means nothing."""

    def __init__(self) -> None:
        self.first = 1 << 40


_RUNS: Final = _Runs()


def verify(module: Module, unknown_allowed: bool) -> None:
    """See `Module.verify`."""
    with _LOCK:
        if not module.unverified:
            return
        checker = Checker(module.imports, module.is_kernel())
        checker.first = _RUNS.first
        try:
            if module.opaque and not unknown_allowed:
                _refuse_unknown(module)
            _check_declarations(module, checker)
            if not module.opaque:
                _check_functions(module, checker)
        except Fault as fault:
            raise located(fault, module) from None
        finally:
            _RUNS.first = checker.first + len(checker.blocks) + 2
        module.unverified = module.opaque


def _refuse_unknown(module: Module) -> None:
    from shadewright.spirv.operands import describe

    for inst in module.instructions():
        if form_of(inst.op) is UNKNOWN:
            raise Fault(inst, "is no instruction that we know")
        if any(slot.name == "unknown" for slot in describe(inst).slots):
            raise Fault(inst, "has an operand whose meaning we do not know")
    decorated = next(inst for inst in module.instructions() if any(_takes_ids(note) for note in inst.notes))
    raise Fault(decorated, "has a decoration whose meaning we do not know")


def _takes_ids(note: Note) -> bool:
    return note.op == Op.DecorateId or note.op == Op.MemberDecorateIdEXT


def _check_declarations(module: Module, checker: Checker) -> None:
    for inst in module.globals:
        inst.mark = AHEAD
    for inst in module.trailer:
        inst.mark = AHEAD
    _check_globals(module.globals, checker)
    for function in module.functions:
        check_header(function)
        checker.notes(function)
    for section, insts in enumerate(module.preamble() + [module.annotations]):
        for inst in insts:
            if (form_of(inst.op) is UNKNOWN and section > _ENTRY_POINTS) or (
                is_note(inst.op) and section == ANNOTATIONS
            ):
                continue
            if SECTIONS.get(inst.op) != section:
                raise Fault(inst, "is out of place")
            if inst.op != Op.GroupDecorate and inst.op != Op.GroupMemberDecorate and inst.op != Op.DecorationGroup:
                checker.instruction(inst, signature_of(inst.op))
    for entry in module.entry_points:
        if entry.op == Op.EntryPoint:
            _check_entry_point(entry)
        elif not checker.is_kernel:
            raise Fault(entry, "cannot stand among a shader's entry points")
        if not any(inst.op == Op.MemoryModel for inst in module.memory_model[:1]):
            raise Fault(entry, "needs an OpMemoryModel before it")


def _check_globals(insts: list[Inst], checker: Checker) -> None:
    for inst in insts:
        form = form_of(inst.op)
        if form is UNKNOWN:
            continue
        signature = signature_of(inst.op)
        if not signature.place & GLOBAL:
            raise Fault(inst, "is out of place")
        checker.instruction(inst, signature)
        if form.numbered and not form.typed and inst.mark <= 0:
            define_plainly(inst)
        elif inst.op == Op.Variable and inst.words[0] == StorageClass.Function:
            raise Fault(inst, "has the storage class Function outside a function")


def _check_entry_point(entry: Inst) -> None:
    function = entry.args[0]
    if entry.words[0] != ExecutionModel.Kernel and (function.params or function.result_type.op != Op.TypeVoid):
        raise Fault(entry, "needs a function with no parameters and no result")
    if any(arg.op != Op.Variable and arg.op != Op.UntypedVariableKHR for arg in entry.args[1:]):
        raise Fault(entry, "needs global variables as its interface")


def _check_functions(module: Module, checker: Checker) -> None:
    for between in [*module.preludes.values(), *module.epilogues.values()]:
        for inst in between:
            if inst.op == Op.Line or inst.op == Op.NoLine:
                checker.instruction(inst, signature_of(inst.op))
            elif inst.op == Op.ExtInst and inst.args[0] in checker.describing:
                inst.mark = DESCRIPTION
            else:
                raise Fault(inst, "is out of place")
    for function in module.functions:
        if function.body:
            check_body(function, checker)
    checker.here = GLOBAL_VALUE
    _check_globals(module.trailer, checker)
