"""Lowers the entry point: its variables, then its blocks, each instruction by the rule for its opcode."""

from __future__ import annotations

import math
from functools import cache

from shadewright.amdgpu.lower import images, inputs, memory, outputs  # noqa: F401  (importing registers their rules)
from shadewright.amdgpu.lower.builtins import is_helper, launch_index
from shadewright.amdgpu.lower.descriptors import lay_out_descriptors
from shadewright.amdgpu.lower.ir import Value
from shadewright.amdgpu.lower.shader import EXTENDED_RULES, RULES, Shader, Site, lowers
from shadewright.amdgpu.lower.sources import Sources
from shadewright.amdgpu.lower.types import Unsupported
from shadewright.spirv.flow import Flow, merge_instruction, phis, successors
from shadewright.spirv.grammar import op_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, LoopControl, Op, Scope, StorageClass
from shadewright.spirv.words import words_integer

_MAX_WORKGROUP = 1024
_KILLS = (Op.Kill, Op.TerminateInvocation)
_NO_CODE = (Op.Nop, Op.Line, Op.NoLine, Op.SelectionMerge, Op.LoopMerge, Op.Undef, Op.AssumeTrueKHR)

lowers(*_NO_CODE)(lambda _shader, _inst: None)
lowers(Op.IsHelperInvocationEXT)(is_helper)


@lowers(Op.DemoteToHelperInvocation)
def _demote(shader: Shader, _inst: Inst) -> None:
    shader.ir.call("void", "amdgcn.wqm.demote", False)


@lowers(Op.ReadClockKHR)
def _clock(shader: Shader, inst: Inst) -> list[Value]:
    counter = "readsteadycounter" if shader.integer(inst.args[0]) == Scope.Device else "readcyclecounter"
    return shader.ir.reinterpret([shader.ir.call("i64", counter)], shader.result_scalar(inst))


@lowers(Op.FunctionCall)
def _call(_shader: Shader, inst: Inst) -> None:
    raise Unsupported(f"calling '{inst.args[0].name}', which is recursive or has no body,")


@lowers(Op.ExtInst)
def _extended(shader: Shader, inst: Inst) -> list[Value] | None:
    name = inst.args[0].string()
    if name.startswith("NonSemantic.") or "DebugInfo" in name:
        return None
    if (name, inst.words[0]) not in EXTENDED_RULES:
        raise Unsupported(f"instruction {inst.words[0]} of {name}")
    return EXTENDED_RULES[name, inst.words[0]](shader, inst)


def _workgroup_size(shader: Shader) -> tuple[int, ...]:
    size = (1, 1, 1)
    if ExecutionMode.LocalSize in shader.modes:
        x, y, z = shader.modes[ExecutionMode.LocalSize].words[1:]
        size = x, y, z
    elif ExecutionMode.LocalSizeId in shader.modes:
        x, y, z = map(shader.integer, shader.modes[ExecutionMode.LocalSizeId].args[1:])
        size = x, y, z
    for inst in shader.module.globals:
        if inst.op == Op.ConstantComposite and inst.decoration(Decoration.BuiltIn) == BuiltIn.WorkgroupSize:
            x, y, z = map(shader.integer, inst.args)
            size = x, y, z
    if not 1 <= math.prod(size) <= _MAX_WORKGROUP:
        raise Unsupported(f"a workgroup of {math.prod(size)} invocations (the limit is {_MAX_WORKGROUP})")
    return size


class FunctionLowering:
    def __init__(self, shader: Shader, sources: Sources) -> None:
        self.shader = shader
        self.sources = sources
        self.ir = shader.ir
        self._phi_slots: dict[Inst, list[Value]] = {}  # LLVM makes phis of these again
        self._incoming = cache(lambda phi: dict(zip(phi.args[1::2], phi.args[::2], strict=True)))
        self._flow = Flow(shader.function)

    def _variables(self, storage: int) -> list[Inst]:
        candidates = [
            inst for inst in self.shader.module.globals if inst.op == Op.Variable and inst.words[0] == storage
        ]
        return [
            inst for inst in candidates if inst in self.shader.users or (inst.args and storage == StorageClass.Output)
        ]

    def run(self) -> None:
        shader = self.shader
        shader.move_to(self.sources.follow(shader.function))
        self._declare()
        self.ir.jump("block0")
        for block in self._flow.blocks:
            if block.reachable:
                self.ir.label(f"block{block.index}")
                self._block(block.label)
        self.ir.label("exit")
        shader.move_to(Site())
        outputs.export_outputs(shader, self._variables(StorageClass.Output))
        self.ir.do("ret void")

    def _declare(self) -> None:
        shader = self.shader
        if ExecutionMode.RoundingModeRTZ in shader.modes:
            raise Unsupported("rounding towards zero")
        if shader.stage == "compute":
            shader.interface.workgroup = _workgroup_size(shader)
        lay_out_descriptors(shader)
        for storage, declare in (
            (StorageClass.Input, inputs.declare_input),
            (StorageClass.Output, memory.declare_local),
            (StorageClass.Private, memory.declare_local),
            (StorageClass.PushConstant, memory.declare_push_constants),
        ):
            for variable in self._variables(storage):
                declare(shader, variable)
        shared = self._variables(StorageClass.Workgroup)
        memory.declare_shared(shader, shared, launch_index(shader) if any(one.args for one in shared) else None)

    def _block(self, label: Inst) -> None:
        shader = self.shader
        for inst in label.body:
            shader.move_to(self.sources.follow(inst))
            self.ir.precise = shader.precise or inst.has(Decoration.NoContraction)
            if inst is label.body[-1]:
                self._leave(label)
            elif inst.op == Op.Phi:
                slots = zip(shader.types.scalars(inst.result_type), self._slots(inst), strict=True)
                shader.values[inst] = [self.ir.load(scalar, slot) for scalar, slot in slots]
            elif inst.op not in RULES:
                raise Unsupported(op_name(inst.op))
            elif (result := RULES[inst.op](shader, inst)) is not None:
                shader.values[inst] = result

    def _slots(self, phi: Inst) -> list[Value]:
        if phi not in self._phi_slots:
            self._phi_slots[phi] = list(map(self.ir.alloca, self.shader.types.scalars(phi.result_type)))
        return self._phi_slots[phi]

    def _loop_hint(self, label: Inst) -> str:
        """For the branch that closes a loop."""
        for target in successors(label):
            merge = merge_instruction(target)
            if merge is not None and merge.op == Op.LoopMerge and target.mark <= label.mark:
                for control, word in ((LoopControl.Unroll, "enable"), (LoopControl.DontUnroll, "disable")):
                    if merge.words[0] & control:
                        return ", !llvm.loop " + self.ir.node(f'distinct !{{!self, !{{!"llvm.loop.unroll.{word}"}}}}')
        return ""

    def _leave(self, label: Inst) -> None:
        shader, ir, last = self.shader, self.ir, label.body[-1]
        for target in dict.fromkeys(successors(label)):
            for phi in phis(target):
                for value, slot in zip(shader.value(self._incoming(phi)[label]), self._slots(phi), strict=True):
                    ir.store(value, slot)
        names = [f"label %block{target.mark}" for target in successors(label)]
        if last.op == Op.Branch:
            ir.do(f"br {names[0]}{self._loop_hint(label)}")
        elif last.op == Op.BranchConditional:
            self._choose(label, shader.scalar(last.args[0]), names)
        elif last.op == Op.Switch:
            selector = shader.scalar(last.args[0])
            size = (selector.width + 31) // 32
            numbers = [
                words_integer(last.words[i : i + size], selector.width, True) for i in range(0, len(last.words), size)
            ]
            cases = " ".join(
                f"{selector.like(number)}, {name}" for number, name in zip(numbers, names[1:], strict=True)
            )
            ir.do(f"switch {selector}, {names[0]} [{cases}]")
        elif last.op in (Op.Return, Op.Unreachable, *_KILLS):
            if last.op in _KILLS:
                ir.call("void", "amdgcn.kill", False)
            ir.jump("exit")
        else:
            raise Unsupported(op_name(last.op))

    def _choose(self, label: Inst, condition: Value, names: list[str]) -> None:
        for side, target in enumerate(successors(label)):
            if all(
                inst.op in _NO_CODE or inst.op in _KILLS for inst in target.body
            ):  # `if (c) discard` needs no branch
                self.ir.call("void", "amdgcn.kill", condition if side else ~condition)
                condition = condition.like(side)
                break
        self.ir.do(f"br {condition}, {', '.join(names)}{self._loop_hint(label)}")
