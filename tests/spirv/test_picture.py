import json
from xml.etree import ElementTree

import pytest
import reference
from spirv_samples import fragment

from shadewright import Module
from shadewright.cli.main import main
from shadewright.spirv.picture import to_dot


def laid_out(dot):
    """The boxes' texts, and the visible arrows between them, as Graphviz reads them."""
    graph = json.loads(reference.tool("dot", dot, "-Tdot_json"))
    boxes = {each["_gvid"]: each["label"] for each in graph["objects"] if "nodes" not in each}
    arrows = [each for each in graph["edges"] if each.get("style") != "invis"]
    return list(boxes.values()), [
        (boxes[a["tail"]], boxes[a["head"]], a.get("label", "").removesuffix("\\n").strip()) for a in arrows
    ]


def test_data_flow():
    _, arrows = laid_out(to_dot(Module.from_bytes(fragment()), function="shade"))
    pairs = {(tail.split()[0].split("\\")[0], head.split()[0].split("\\")[0]) for tail, head, _ in arrows}
    assert {("Load", "FAbs"), ("FAbs", "Sqrt"), ("Sqrt", "FMul"), ("FMul", "ReturnValue")} <= pairs


def test_control_flow():
    module = Module.from_bytes(fragment())
    boxes, arrows = laid_out(to_dot(module, function="main", view="control"))
    assert len(boxes) == len(module.functions[0].body)
    assert {label for _, _, label in arrows} == {"", "true", "false", "merge", "continue", "default", "1", "-7"}


def test_names_stay_text():
    module = Module.from_bytes(fragment())
    name = module.functions[1].name = 'a"]; <b>&lt; \\N \\'
    svg = reference.tool("dot", to_dot(module), "-Tsvg")
    assert name in [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_jupyter_gets_a_picture_and_the_text(monkeypatch):
    module = Module.from_bytes(fragment())
    shown = module._repr_mimebundle_()
    assert shown["image/svg+xml"].startswith("<svg") and "OpEntryPoint" in shown["text/plain"]
    monkeypatch.setenv("PATH", "")
    assert list(module._repr_mimebundle_()) == ["text/plain"]


@pytest.mark.parametrize(("output", "start"), [("a.svg", "<?xml"), ("a.dot", "digraph")])
def test_the_command(tmp_path, monkeypatch, capsys, output, start):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.spv").write_bytes(fragment())
    assert main(["graph", "a.spv", "-o", output]) == 0
    assert (tmp_path / output).read_text().startswith(start)
    assert main(["graph", "a.spv", "--function", "nope"]) == 2
    assert "there are: main, shade" in capsys.readouterr().err
