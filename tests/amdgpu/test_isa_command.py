"""`shadewright isa`, and its page in a real browser."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from amd_shaders import binary

from shadewright.cli.main import main

SOURCE = """#version 450
layout(binding = 0) uniform sampler2D colours;
layout(binding = 1) uniform sampler2DArray layers;
layout(location = 0) in vec3 uv;
layout(location = 0) out vec4 colour;
void main() {
    colour = texelFetch(colours, ivec2(uv.xy), int(uv.z)); // </td><script>document.title = "run"</script> [bold]
    colour.xy *= textureLod(layers, uv, 0).xz;
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.spv").write_bytes(binary(SOURCE, "frag"))
    (tmp_path / "a.frag").write_text(SOURCE)
    return tmp_path


@pytest.mark.parametrize("name", ["a.spv", "a.frag"])
def test_json(name, capfd):
    assert main(["isa", name, "--gpu", "gfx900", "--json"]) == 0
    printed = json.loads(capfd.readouterr().out)
    assert list(printed) == "gpu wave vgprs sgprs lds_bytes scratch_bytes code_bytes occupancy images".split()
    assert (printed["gpu"], printed["wave"], printed["occupancy"]) == ("gfx900", 64, 10)
    assert printed["images"] == [
        {"line": 7, "opcode": "image_load_mip", "dim": "2d", "encoding": "gfx8", "vdata": 4, "vaddr": 3},
        {"line": 8, "opcode": "image_sample_lz", "dim": "2darray", "encoding": "gfx8", "vdata": 2, "vaddr": 3},
    ]


def test_lines_in_headers_and_macros(folder, capfd):
    (folder / "fetch.h").write_text("#define READ(t) texture(t, uv.xy)\nvec4 far() {\n return texture(layers, uv); }\n")
    head = SOURCE.partition("void main")[0]
    (folder / "b.frag").write_text(head + '#include "fetch.h"\nvoid main() { colour = far() +\nREAD(colours); }')
    assert main(["isa", "b.frag", "--summary"]) == 0
    shown = capfd.readouterr().out
    assert re.search(r"fetch\.h:3 +image_sample +2darray", shown)
    assert re.search(r"b\.frag:8 +image_sample +2d ", shown)


def test_the_listing_shows_source_as_it_is_written(capfd):
    assert main(["isa", "a.spv", "--wave", "64"]) == 0
    shown = capfd.readouterr().out
    assert re.search(r":7 +colour = texelFetch.*</script> \[bold\]\n(.*\n)* +\d+ +image_load_mip v\[", shown)
    assert re.search(r"Wave +64", shown)


def test_side_by_side(capfd):
    assert main(["isa", "a.spv", "a.spv", "--gpu", "gfx803,gfx1030", "--gpu", "gfx1201"]) == 0
    assert re.search(r"GPU( +gfx803 +gfx1030 +gfx1201){2}", capfd.readouterr().out)
    assert main(["isa", "a.spv", "--gpu", "gfx803,gfx1030", "--json"]) == 0
    listed = json.loads(capfd.readouterr().out)
    assert [(one["file"], one["gpu"]) for one in listed] == [("a.spv", "gfx803"), ("a.spv", "gfx1030")]


def test_max_vgprs(capfd):
    assert main(["isa", "a.spv", "--json"]) == 0
    used = json.loads(capfd.readouterr().out)["vgprs"]
    assert main(["isa", "a.spv", "--max-vgprs", str(used)]) == 0
    assert main(["isa", "a.spv", "--max-vgprs", str(used - 1)]) == 1
    assert f"a.spv: error: needs {used} VGPRs on gfx1030" in capfd.readouterr().err


def test_output_files(folder):
    assert main(["isa", "a.spv", "-o", "a.o", "-o", "a.json", "--html", "page"]) == 0
    assert (folder / "a.o").read_bytes().startswith(b"\x7fELF")
    assert json.loads((folder / "a.json").read_text())["gpu"] == "gfx1030"
    assert (folder / "page").read_text().startswith("<!DOCTYPE html>")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--gpu navi", "unknown GPU 'navi'"),
        ("--gpu gfx900 --wave 32", "waves of 64"),
        ("--gpu gfx900,gfx1030 --elf a.o", "one shader for one GPU"),
        ("--html a.spv", "would overwrite the source"),
        ("-o a.txt", "must end in"),
    ],
)
def test_wrong_calls(flags, message, capfd):
    assert main(["isa", "a.spv", *flags.split()]) == 2
    assert message in capfd.readouterr().err


def test_a_missing_extra_is_named(monkeypatch, capfd):
    monkeypatch.setattr("shadewright.source.missing.find_spec", lambda _name: None)
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    assert main(["isa", "a.spv"]) == 2
    assert "pip install 'shadewright[amd]'" in capfd.readouterr().err


# Clicks a source line, an instruction and a bar, and notes what lights up each time.
PROBE = """<script>
const row = (pane, text) => [...document.querySelectorAll(pane + " tr")].find((tr) => tr.innerText.includes(text));
const lit = (pane) => [...document.querySelectorAll(pane + " .chosen")].map((one) => one.textContent).join("|");
const bar = [...document.querySelectorAll("rect")].find((rect) => rect.textContent.includes("image_load_mip"));
const seen = [row(".source", "texelFetch"), row(".assembly", "image_sample_lz"), bar].map((target) => {
  target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  return [lit(".source"), lit(".assembly"), lit("svg")];
});
const facts = { seen, title: document.title, barHeight: bar.getBoundingClientRect().height };
document.body.textContent = "FACTS" + btoa(JSON.stringify(facts)) + "END";
</script>"""


def test_the_page_links_source_assembly_and_plot(folder):
    assert main(["isa", "a.spv", "--html", "a.html"]) == 0
    page = (folder / "a.html").read_text()
    assert not re.search(r"https?:|src=|href=|url\(", page)
    (folder / "probe.html").write_text(page.replace("</body>", PROBE + "</body>"))
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    assert browser, "this test needs chromium on PATH"
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update".split()
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *flags, f"--user-data-dir={folder / 'profile'}", "--dump-dom", (folder / "probe.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    facts = json.loads(base64.b64decode(re.search(r">FACTS(.*)END", shown)[1]))
    assert facts["title"] == "a.spv: AMD code"
    assert facts["barHeight"] > 20
    wanted = [("<script>", "image_load_mip", "image_sample_lz"), ("textureLod", "image_sample_lz", "image_load_mip")]
    for (source, assembly, bars), (text, own, other) in zip(facts["seen"], [*wanted, wanted[0]], strict=True):
        assert text in source and "|" not in source
        assert own in assembly and own in bars
        assert other not in assembly + bars
