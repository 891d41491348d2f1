"""Renames the entry point, and gives uniforms the prefix `u_`.  usage: rename.py IN OUT.spv NAME"""

import sys
from pathlib import Path

import shadewright as sw
from shadewright import StorageClass


def rename(module: sw.Module, name: str) -> None:
    editor = module.edit()
    entry = editor.entry_points[0]
    entry.name = name  # what the pipeline asks for
    entry.entry_point.name = name  # the function's debug name
    for variable in editor.variables(StorageClass.Uniform, StorageClass.UniformConstant):
        if variable.name:
            variable.name = "u_" + variable.name


if __name__ == "__main__":
    shader = sw.compile_file(sys.argv[1])
    rename(shader, sys.argv[3])
    Path(sys.argv[2]).write_bytes(shader.to_bytes())
