"""Moves every descriptor into set 0, numbered from 0.  usage: remap_bindings.py IN OUT.spv"""

import sys
from pathlib import Path

import shadewright as sw
from shadewright import Decoration


def remap_bindings(module: sw.Module) -> None:
    def place(variable: sw.Node) -> tuple[int, int]:
        return variable.decoration(Decoration.DescriptorSet) or 0, variable.decoration(Decoration.Binding)

    bound = [variable for variable in module.edit().variables() if variable.has_decoration(Decoration.Binding)]
    places = sorted({place(variable) for variable in bound})  # variables that share a binding go on sharing it
    for variable in bound:
        binding = places.index(place(variable))
        variable.with_decoration(Decoration.DescriptorSet, 0).with_decoration(Decoration.Binding, binding)


if __name__ == "__main__":
    shader = sw.compile_file(sys.argv[1])
    remap_bindings(shader)
    Path(sys.argv[2]).write_bytes(shader.to_bytes())
