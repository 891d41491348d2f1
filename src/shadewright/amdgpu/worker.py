"""The child process in which LLVM runs, since its errors end the process. Requests and answers are pickles.

It is started as a script and imports nothing of ours.
"""

from __future__ import annotations

import os
import pickle
from functools import cache

import llvmlite.binding as llvm

TRIPLE = "amdgcn-amd-amdpal"
# LLVM's defaults suit compute kernels. These bring it nearer to what graphics drivers do.
_OPTIONS = [
    # Unroll a loop wholly or not at all.
    "-unroll-allow-partial=0",
    "-unroll-runtime=0",
    "-amdgpu-unroll-threshold-if=0",
    # Rather compute both sides of a short branch than switch lanes off.
    "-bonus-inst-threshold=8",
    "-phi-node-folding-threshold=8",
    "-two-entry-phi-node-folding-threshold=16",
    # This direction needs fewer registers.
    "-misched-prera-direction=bottomup",
]


@cache
def _machine(gpu: str, wave: int) -> llvm.TargetMachine:
    target = llvm.Target.from_triple(TRIPLE)
    machine = target.create_target_machine(gpu, f"+wavefrontsize{wave}", reloc="pic", codemodel="small")
    machine.set_asm_verbosity(True)
    return machine


def optimize(ir: str, gpu: str, wave: int) -> str:
    machine = _machine(gpu, wave)
    module = llvm.parse_assembly(
        f'target triple = "{TRIPLE}"\ntarget datalayout = "{machine.target_data}"\n{ir}', llvm.create_context()
    )
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    return str(module)


def assembly(ir: str, gpu: str, wave: int) -> str:
    return str(_machine(gpu, wave).emit_assembly(llvm.parse_assembly(ir, llvm.create_context())))


def elf(ir: str, gpu: str, wave: int) -> bytes:
    return bytes(_machine(gpu, wave).emit_object(llvm.parse_assembly(ir, llvm.create_context())))


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever LLVM prints must not land among the answers
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    for option in _OPTIONS:
        llvm.set_option("shadewright", option)
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        task, *arguments = pickle.load(requests)
        pickle.dump({"optimize": optimize, "assembly": assembly, "elf": elf}[task](*arguments), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
