"""Removes names, source text and line numbers.  usage: strip_debug.py IN OUT.spv"""

import sys
from pathlib import Path

import shadewright as sw
from shadewright import Op


def strip_debug(module: sw.Module) -> None:
    editor = module.edit()
    sets = [node for node in editor.walk(Op.ExtInstImport) if "DebugInfo" in node.name]
    editor.remove(sets + [user for node in sets for user in node.users])
    editor.remove(editor.walk(Op.Source, Op.SourceContinued, Op.SourceExtension, Op.Line, Op.NoLine))
    editor.remove(editor.walk(Op.ModuleProcessed) + [node for node in editor.walk(Op.String) if not node.users])
    for node in editor.walk():
        node.without_names()


if __name__ == "__main__":
    shader = sw.compile_file(sys.argv[1])
    strip_debug(shader)
    Path(sys.argv[2]).write_bytes(shader.to_bytes())
