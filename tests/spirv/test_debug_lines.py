import pytest
import reference
from spirv_samples import fragment

import shadewright as sw
from shadewright import Module, Op
from shadewright.source.token import SourceFile, Token
from shadewright.spirv.debug import add_debug_lines, strip_debug
from shadewright.spirv.spec import SourceLanguage


def token(file, text, macro=None):
    return Token(0, text, file, file.code.index(text), 0, macro)


def test_lines_and_sources():
    main = SourceFile("main.frag", "#include <lib>\nfirst\n  MACRO\n// " + "é" * 200_000)
    library = SourceFile("lib.glsl", "\n\n\n\nhelper body", token(main, "<lib>"))
    module = Module.from_bytes(fragment())
    origins = [token(main, "first"), token(library, "helper"), token(library, "body", token(main, "MACRO"))]
    for index, inst in enumerate(module.instructions()):
        inst.origin = origins[index % 3]
    add_debug_lines(module, SourceLanguage.GLSL, 450, main, [SourceFile("macros.glsl", "#define A")])
    editor = Module.from_bytes(reference.validate(module.to_bytes())).edit()
    texts = {}
    for node in editor.walk(Op.Source, Op.SourceContinued):
        if node.op == Op.Source:
            path = node.file.string
        texts[path] = texts.get(path, "") + (node.source if node.op == Op.Source else node.continued_source)
    assert texts == {"main.frag": main.text, "macros.glsl": "#define A", "lib.glsl": library.text}
    lines = {(node.file.string, node.line, node.column) for node in editor.walk(Op.Line)}
    assert lines == {("main.frag", 2, 1), ("lib.glsl", 5, 1), ("main.frag", 3, 3)}


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
def test_stripping_leaves_the_code(runner, flag):
    module = Module.from_bytes(fragment(flag))
    strip_debug(module)
    text = sw.disassemble(module)
    assert not any(word in text for word in ("OpName", "OpMemberName", "OpLine", "OpString", "OpSource", "Debug"))
    reference.assert_same_behaviour(runner, fragment(), reference.validate(module.to_bytes()))
