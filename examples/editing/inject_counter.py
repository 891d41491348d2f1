"""Counts how often each block runs, in a new storage buffer.  usage: inject_counter.py IN OUT.spv SET BINDING"""

import sys
from pathlib import Path

import shadewright as sw
from shadewright import MemorySemantics, Op, Scope


def inject_counter(module: sw.Module, set: int, binding: int) -> list[sw.Node]:
    """Returns the blocks, in the order of their counters."""
    editor = module.edit()
    blocks = editor.walk(Op.Label)
    build = editor.builder()
    uint = build.uint_type()
    counters = build.buffer("counters", build.array_type(uint, len(blocks), stride=4), set=set, binding=binding)
    for index, block in enumerate(blocks):
        build = block.after()
        counter = build.access(counters, 0, index)
        build.OpAtomicIAdd(uint, counter, Scope.Device, MemorySemantics.Relaxed, build.constant(uint, 1))
    return blocks


if __name__ == "__main__":
    shader = sw.compile_file(sys.argv[1])
    for number, label in enumerate(inject_counter(shader, int(sys.argv[3]), int(sys.argv[4]))):
        print(number, label.children[-1].source_location or label)
    Path(sys.argv[2]).write_bytes(shader.to_bytes())
