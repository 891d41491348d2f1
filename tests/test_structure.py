"""The rules of docs/architecture.md about what each package may import and do."""

import ast
import functools
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src"
LIBRARY = "spirv front passes back reflect amdgpu format"
# Besides these, each may import itself, `source` and the private modules at the top.
MAY_IMPORT = {
    "source": "",
    "spirv": "",
    "front": "spirv",
    "passes": "spirv",
    "back": "spirv passes",
    "reflect": "spirv",
    "amdgpu": "spirv passes",
    "format": "front",
    "api": LIBRARY,
    "build": f"{LIBRARY} api",
    "lsp": f"{LIBRARY} api build",
    "cli": f"{LIBRARY} api build lsp",
}
WAYS_IN = ("cli", "build", "lsp")
PRINTING_AND_EXITING = {"print", "exit", "quit", "SystemExit", "sys.stdout", "sys.stderr", "sys.exit", "os._exit"}


@functools.cache
def nodes():
    """Each syntax node below the packages, with the parts of its module's name and its place."""
    return [
        (
            path.relative_to(SOURCE / "shadewright").with_suffix("").parts,
            f"{path.relative_to(SOURCE)}:{node.lineno}",
            node,
        )
        for path in sorted(SOURCE.glob("shadewright/*/**/*.py"))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, (ast.Import, ast.ImportFrom, ast.Name, ast.Attribute))
    ]


def imports():
    for module, place, node in nodes():
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            assert not getattr(node, "level", 0), f"{place}: imports are absolute"
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                top, *parts = name.split(".")
                if top == "shadewright" and parts and not parts[0].startswith("_"):
                    yield module, place, tuple(parts)


def test_every_package_has_a_rule():
    assert {module[0] for module, _, _ in nodes()} == set(MAY_IMPORT)


def test_packages_import_only_what_they_may():
    breaches = [
        f"{place} imports {imported[0]}"
        for module, place, imported in imports()
        if imported[0] not in (module[0], "source", *MAY_IMPORT[module[0]].split())
    ]
    assert breaches == []


def test_no_language_builds_on_another():
    folders = {module[:2] for module, _, _ in nodes() if module[0] == "back" and len(module) > 2}
    folders |= {("front", "glsl"), ("front", "hlsl")}
    breaches = [
        f"{place} imports {'.'.join(imported[:2])}"
        for module, place, imported in imports()
        if {module[:2], imported[:2]} <= folders and module[:2] != imported[:2]
    ]
    assert breaches == []


def test_only_the_ways_in_print_or_exit():
    def spelling(node):
        return (
            f"{getattr(node.value, 'id', '')}.{node.attr}"
            if isinstance(node, ast.Attribute)
            else getattr(node, "id", "")
        )

    breaches = [
        f"{place} uses {spelling(node)}"
        for module, place, node in nodes()
        if module[0] not in WAYS_IN and spelling(node) in PRINTING_AND_EXITING
    ]
    assert breaches == []
