"""Fixes specialisation constants, and optimises.  usage: freeze_constants.py IN OUT.spv [NAME=JSON]..."""

import json
import sys
from pathlib import Path

import shadewright as sw
from shadewright import Decoration, Op


def freeze_constants(module: sw.Module, values: dict[str, float]) -> None:
    editor = module.edit()
    for name, value in values.items():
        editor.find(name, Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse).value = value
    build = editor.builder()
    for node in editor.walk():
        if node.has_decoration(Decoration.SpecId):
            node.replace_all_uses_with(build.constant(node.result_type, node.value))
            node.remove()


if __name__ == "__main__":
    shader = sw.compile_file(sys.argv[1])
    freeze_constants(shader, {word.partition("=")[0]: json.loads(word.partition("=")[2]) for word in sys.argv[3:]})
    Path(sys.argv[2]).write_bytes(sw.optimize(shader).to_bytes())
