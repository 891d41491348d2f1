"""Whatever a module's names and strings hold stays text in everything that we write from it."""

import html.parser
import json
import subprocess
from xml.etree import ElementTree

import pytest
import reference
from spirv_samples import FRAGMENT

import shadewright as sw
from shadewright.amdgpu.page import to_html
from shadewright.spirv.picture import to_svg
from shadewright.spirv.spec import Op
from shadewright.spirv.words import string_words

NAMES = ['a"];x[href="y\\', '*/ x\n#error\r\n""" ??/', "</script><b>&lt;]]>", "\udc80\udcff\x1b\u2028 %1 = OpNop ;"]


@pytest.fixture(scope="module", params=NAMES, ids=ascii)
def module(request):
    module = sw.Module.from_bytes(reference.glslang(FRAGMENT, "frag", "-g"))
    for inst in module.instructions():
        for note in inst.notes:
            note.text = note.text and request.param
        kept = {Op.String: 0, Op.EntryPoint: 1, Op.Source: 2}.get(inst.op)
        if kept is not None:
            inst.words = inst.words[:kept] + string_words(f"{request.param}\n" * 20)
    return sw.Module.from_bytes(module.to_bytes())


def test_assembly(module):
    again = reference.assemble(sw.disassemble(module, raw_ids=True))
    assert again[20:] == module.to_bytes()[20:]
    assert len(reference.assemble(sw.disassemble(module))) == len(again)


def test_json(module):
    assert json.loads(sw.reflect(module).to_json().encode("ascii")) == sw.reflect(module).to_dict()


@pytest.mark.parametrize("view", ["data", "control"])
def test_pictures(module, view):
    tags = {node.tag.partition("}")[2] for node in ElementTree.fromstring(to_svg(module, view=view)).iter()}
    assert tags <= {"svg", "g", "title", "text", "path", "polygon"}


def test_host_structs(module):
    header = sw.host_structs(module, "c").encode("ascii")
    subprocess.run(["gcc", "-std=c11", "-fsyntax-only", "-xc", "-"], input=header, check=True, capture_output=True)
    names = {}
    exec(sw.host_structs(module, "numpy").encode(), names)
    assert {dtype.itemsize for dtype in names.values() if hasattr(dtype, "itemsize")} == {16, 52}
    assert not set(sw.host_structs(module, "csharp")) & set('"#\\\r\x1b\u2028')


def test_the_page_of_machine_code(module):
    tags = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, _attributes: tags.append(tag)
    parser.feed(to_html([(module.functions[0].name, sw.to_amdgpu(module))]).encode().decode())
    assert tags.count("script") == 1 and "b" not in tags and "rect" in tags
