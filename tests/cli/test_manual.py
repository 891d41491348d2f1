"""The README and docs/ say what the product does: examples run, and flags, limits and links are real."""

import ast
import importlib
import re
import shlex
import shutil
from pathlib import Path

import pytest
from running import EXAMPLES, FRAGMENT, VERTEX, shadewright

import shadewright as sw
from shadewright.build.project import load_project
from shadewright.cli.main import COMMANDS

ROOT = EXAMPLES.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# tests/spirv/test_editing.py runs the Python of these, on a shader that has what they ask for.
RUN_ELSEWHERE = ("editing.md", "reflection.md")
# What a file that an example only names holds, by its suffix.
STAND_INS = {
    ".vert": VERTEX.encode(),
    ".frag": FRAGMENT.encode(),
    ".hlsl": b"float4 Skinned(float4 p : POSITION) : SV_Position { return p; }",
    ".spv": sw.compile(FRAGMENT).to_bytes(),
    ".toml": b'format = 1\nshaders.a.sources = "examples/stripes.frag"',
}
PAGE_OF = {
    "compile": "command-line.md",
    "check": "command-line.md",
    "build": "builds.md",
    "glslc": "moving-over.md",
    "glslang": "moving-over.md",
}


def blocks(page, *languages):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text())
    return [code for language, code in found if language in languages]


def calls(page):
    """Those with a placeholder in capitals, such as FILE, are patterns and not examples."""
    lines = [line for code in blocks(page, "", "sh") for line in code.splitlines()]
    lines += re.findall(r"`(shadewright [^`]* examples/[^`]*)`", page.read_text())
    words = [shlex.split(line.partition(" | ")[0], comments=True) for line in lines if line.startswith("shadewright ")]
    return [call[1:] for call in words if not re.search(r"\b(FILE|HOST)\b", " ".join(call))]


def python_of(page):
    return [] if page.name in RUN_ELSEWHERE else blocks(page, "python")


def provide_files(text):
    for name in re.findall(r"(?<![\w/.-])\w[\w.]*\.\w+", text):
        if Path(name).suffix in STAND_INS and not Path(name).exists():
            Path(name).write_bytes(STAND_INS[Path(name).suffix])


@pytest.mark.parametrize("page", [page for page in PAGES if calls(page) or python_of(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHADEWRIGHT_CACHE", str(tmp_path / "cache"))
    shutil.copytree(EXAMPLES, "examples")
    for call in calls(page):
        provide_files(" ".join(call))
        assert shadewright(call) == 0, call
    scope = {"sw": sw, "module": sw.compile(FRAGMENT)}
    for code in python_of(page):
        provide_files(code)
        exec(code, scope)


def test_project_files_in_the_manual_open():
    texts = [code for page in PAGES for code in blocks(page, "toml") if code.startswith("format")]
    assert texts and all(load_project("shaders.toml", text).shaders for text in texts)


def test_the_readme_s_translation_is_real(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    readme = PAGES[0]
    call = re.search(r"bin/shadewright (.*)", readme.read_text())[1].split()
    assert shadewright(call) == 0
    assert blocks(readme, "glsl", "hlsl") == [Path(call[1]).read_text(), capsys.readouterr().out]


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(
            r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
        ):
            target = page.parent / path if path else page
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor and target.exists() else []
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def flags_of(command):
    return importlib.import_module(f"shadewright.cli.{command.replace('-', '_')}").COMMAND.flags


def flag_words(text):
    return set(re.findall(r"(?<![\w*-])--?[A-Za-z][\w-]*", text))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_describes_every_flag(command, capsys):
    assert shadewright([command, "--help"]) == 0
    shown = capsys.readouterr().out
    assert shown.startswith(f"usage: shadewright {command} ")
    for flag in flags_of(command):
        assert flag.help and " ".join(flag.help.split()[:2]) in " ".join(shown.split())
        assert all(name.rstrip("*") in shown for name in flag.names)


@pytest.mark.parametrize("command", PAGE_OF)
def test_the_manual_has_every_flag(command):
    documented = flag_words((ROOT / "docs" / PAGE_OF[command]).read_text()) | {"--help", "--version"}
    assert [flag.names[0] for flag in flags_of(command) if not flag_words(" ".join(flag.names)) & documented] == []


def test_every_flag_in_a_table_of_the_manual_exists():
    known = flag_words(" ".join(name for command in COMMANDS for flag in flags_of(command) for name in flag.names))
    rows = [line for name in set(PAGE_OF.values()) for line in (ROOT / "docs" / name).read_text().splitlines()]
    listed = flag_words(" ".join(code for row in rows if row.startswith("|") for code in re.findall(r"`(-.*?)`", row)))
    assert listed - known == {"-DNAME"}


def test_the_page_of_limits_has_each_constant_s_value():
    rows = re.findall(r"(?m)\| ([\d,]+) \| `([\w.]+)\.(\w+)` \|$", (ROOT / "docs/limits.md").read_text())
    stated = {f"{module}.{name}": int(value.replace(",", "")) for value, module, name in rows}
    actual = {}
    for path in (ROOT / "src/shadewright").rglob("*.py"):
        module = ".".join(path.relative_to(ROOT / "src/shadewright").with_suffix("").parts)
        for name, value in re.findall(r"(?m)^(_?(?:MAX|MOST)_\w+)(?:: Final)? = (.*)", path.read_text()):
            if name.startswith("MAX_") or f"{module}.{name}" in stated:
                actual[f"{module}.{name}"] = eval(ast.unparse(ast.parse(value)))
    assert stated == actual
