"""Checks the AMD back end on a folder of SPIR-V modules, such as a test corpus compiled by any front end.

    amd_corpus.py assemble GPU FILE...    compile, assemble with llvm-mc, and check every image instruction
    amd_corpus.py compare GPU FILE...     run on the host, and compare with the software Vulkan driver
    amd_corpus.py rows GPU FILE:N...      run self-checking shaders on the host: each of N pixels must be white

It uses the tools of tests/amdgpu, and needs what those need.
"""

import multiprocessing
import os
import sys
from collections import defaultdict
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("tests", "tests/amdgpu")]

import amdhost  # noqa: E402
import reference  # noqa: E402, F401  (tells spvrun where the driver is)
from llvm_tools import check_against_llvm_mc  # noqa: E402
from spvrun import Runner  # noqa: E402

from shadewright.amdgpu import to_amdgpu  # noqa: E402
from shadewright.spirv.graph import Module  # noqa: E402

SECONDS_A_SHADER = 60


def assemble(path: str, gpu: str, _runner: Runner) -> None:
    check_against_llvm_mc(to_amdgpu(Module.from_bytes(Path(path).read_bytes()), gpu=gpu))


def compare(path: str, gpu: str, runner: Runner) -> None:
    binary = Path(path).read_bytes()
    difference = runner.run(binary).differs(amdhost.run(binary, gpu))
    assert difference is None, difference


def rows(case: str, gpu: str, _runner: Runner) -> None:
    path, _, count = case.rpartition(":")
    colours = amdhost.pixels(Path(path).read_bytes(), int(count), gpu)
    wrong = [row for row, colour in enumerate(colours) if not all(colour[:3] > 0.99)]
    assert not wrong, f"wrong in rows {wrong[:8]}"


def serve(connection, check, gpu: str) -> None:
    with Runner() as runner:
        while case := connection.recv():
            try:
                check(case, gpu, runner)
                connection.send("")
            except Exception as error:
                connection.send(f"{type(error).__name__}: {error}".strip()[:300])


def main(mode: str, gpu: str, *cases: str) -> int:
    """A child runs the cases, since a shader that indexes out of bounds can bring the host down."""
    check = {"assemble": assemble, "compare": compare, "rows": rows}[mode]
    failures, child = defaultdict(list), None
    for case in cases:
        if child is None:
            ours, theirs = multiprocessing.Pipe()
            child = multiprocessing.Process(target=serve, args=(theirs, check, gpu))
            child.start()
            theirs.close()
        ours.send(case)
        try:
            if not ours.poll(SECONDS_A_SHADER):
                raise EOFError
            why = ours.recv()
        except EOFError:
            child.kill()
            child, why = None, "crashed, or never ended"
        if why:
            failures[why].append(os.path.basename(case))
    if child:
        ours.send("")
    for why, names in failures.items():
        print(f"{len(names):4} {' '.join(names)}: {why}")
    failed = sum(map(len, failures.values()))
    print(f"{mode} {gpu}: {len(cases) - failed}/{len(cases)}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 3 else __doc__)
