"""Headers are skimmed at an edit and read from a cache, and neither may show."""

import os

import pytest

from shadewright.lsp.features import navigation
from shadewright.lsp.workspace import Workspace

HEADER = """\
float leaf(float x) { return x * LEVEL; }
float branch(float x) { return leaf(x) + 1.0; }
float spare(float x) { return branch(x) * 2.0; }
"""
MAINS = {
    "main.frag": '#version 450\n#define LEVEL 2.0\n#include "part.h"\nvoid main() { float y = 1.0; }\n',
    "main.ps.hlsl": '#define LEVEL 2.0\n#include "part.h"\nvoid main() { float y = 1.0; }\n',
}


class Project:
    def __init__(self, folder, name):
        self.header, self.path = folder / "part.h", str(folder / name)
        self.workspace = Workspace()
        self.workspace.files.folders = [str(folder)]
        self.text = MAINS[name]

    def open(self, header=HEADER):
        self.header.write_text(header)
        self.workspace.open(self.path, self.text, "")
        return self.workspace.view(self.path)

    def edit(self, old, new):
        assert old in self.text
        self.text = self.workspace.files.open[self.path] = self.text.replace(old, new)
        return self.workspace.view(self.path)

    def messages(self):
        """Those of the last edit, which a thorough check must repeat."""
        views = [self.workspace.view(self.path), self.workspace.view(self.path, thorough=True)]
        quick, thorough = ([(each.line, each.message) for each in view.analysis.diagnostics] for view in views)
        assert quick == thorough
        return " ".join(message for _, message in quick)


@pytest.fixture(params=MAINS)
def project(request, tmp_path):
    return Project(tmp_path, request.param)


def bodies(view):
    return [each.name for each in view.index.top_level if each.function and each.statement.body.statements]


def test_only_the_bodies_that_are_named_are_checked_again(project):
    assert bodies(project.open()) == ["leaf", "branch", "spare", "main"]
    assert bodies(project.edit("1.0", "3.0")) == ["main"]
    assert bodies(project.edit("3.0", "branch(3.0)")) == ["leaf", "branch", "main"]
    assert project.messages() == ""


def test_too_many_named_bodies_are_skimmed_but_count_as_defined(project):
    long = "float large(float x) {" + " x += branch(x);" * 1500 + " return x; }\n"
    project.open(HEADER + long)
    assert bodies(project.edit("1.0", "large(1.0)")) == ["main"]
    assert project.messages() == ""
    project.edit("void main", "float large(float x) { return x; }\nvoid main")
    assert "already" in project.messages()


def test_an_edit_before_the_include_reaches_every_body(project):
    project.open()
    project.edit("LEVEL 2.0", "LEVEL missing")
    assert "missing" in project.messages()


@pytest.mark.parametrize("function", ["float f() { return missing; }", "float f() { return f(); }"])
def test_a_fault_in_an_unused_function_stays(project, function):
    before = [each.message for each in project.open(HEADER + function).analysis.diagnostics]
    project.edit("1.0", "3.0")
    assert project.messages() == " ".join(before)
    assert before or "return f()" in function  # HLSL allows recursion that nothing reaches


def test_a_directive_keeps_its_place_among_the_tokens(tmp_path):
    project = Project(tmp_path, "main.frag")
    project.open(HEADER + "int64_t early;\n#extension GL_ARB_gpu_shader_int64 : require\nint64_t late;\n")
    assert project.edit("1.0", "3.0").analysis.skimmed
    assert project.messages().count("'int64_t' needs") == 1


def test_a_thorough_view_finds_uses_in_unused_functions(project):
    project.open()
    project.edit("1.0", "branch(1.0)")
    view = project.workspace.view(project.path, thorough=True)
    position = view.positions.position(view.file, project.text.index("branch"))
    assert len(navigation.references(project.workspace, view, position, False)) == 2


def test_an_open_header_is_not_skimmed(project):
    project.open()
    project.edit("1.0", "3.0")
    project.workspace.open(str(project.header), HEADER, "")
    assert bodies(project.workspace.view(str(project.header))) == ["leaf", "branch", "spare", "main"]


def test_a_write_that_keeps_the_size_and_time_is_seen(project):
    project.open()
    project.edit("1.0", "3.0")
    before = project.header.stat()
    project.header.write_text(HEADER.replace("* 2.0", "* bad"))
    os.utime(project.header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "bad" in project.messages()


def test_a_header_that_is_open_through_a_link_is_read_from_the_editor(project, tmp_path):
    project.open()
    (tmp_path / "link").symlink_to(tmp_path)
    project.workspace.open(str(tmp_path / "link/part.h"), HEADER.replace("2.0", "unsaved"), "")
    assert "unsaved" in project.messages()
