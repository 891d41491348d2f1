"""The language server's analysis and features. The input's first lines become a header, and the rest is half typed."""

import asyncio

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from fuzzing import checks, sources, target_glsl
from fuzzing.driver import Fault
from shadewright.lsp.features import compiled, completion, diagnostics, navigation, outline
from shadewright.lsp.features.hover import hover
from shadewright.lsp.features.signatures import signature_help
from shadewright.lsp.workspace import Workspace
from shadewright.source.files import decode

HEADER = "/shaders/part.h"
mutate = target_glsl.mutate


def seeds(folder):
    texts = [path.read_bytes() for path in sources.files(folder, "*.hlsl", "*.fx")]
    if folder is None:
        texts += [text.encode() for text in sources.strings_in_tests("lsp/test_lsp_hlsl.py") if text.count("\n") > 3]
    return target_glsl.seeds(folder) + [b"// hlsl\n" + text for text in texts]


def run(data):
    rng = checks.chooser(data)
    path = "/shaders/main." + ("hlsl" if data.startswith(b"// hlsl") else target_glsl.stage_of(data))
    lines = decode(data).splitlines(True)
    first = next((number + 1 for number, line in enumerate(lines) if line.startswith("#version")), 0)
    last = rng.choice([first, *(number + 1 for number, line in enumerate(lines) if line.startswith("}"))])
    head, rest = "".join(lines[:first]) + '#include "part.h"\n', "".join(lines[last:])
    texts = {HEADER: "".join(lines[first:last]), path: head + rest}
    workspace = Workspace()
    workspace.files.read = texts.get
    workspace.open(path, texts[path], "")
    is_accepted = not workspace.view(path).analysis.has_errors

    cut = rng.randint(0, len(rest))
    typed = head + rest[:cut]
    texts[path] = typed + rng.choice(["", "\n}\n", "\n" + rest[cut:].partition("\n")[2], " " + rest[cut:]])
    view = workspace.view(path)
    found = _diagnostics(view)
    if any("internal" in diagnostic.message for _, diagnostic in found):
        raise Fault("internal error")
    cursor = lsp.Position(typed.count("\n"), len(typed.rpartition("\n")[2]))
    for position in (cursor, lsp.Position(rng.randint(0, cursor.line + 1), rng.randrange(40))):
        _ask_at(workspace, view, position, rng)
    diagnostics.quick_fixes(view, [diagnostic for where, diagnostic in found if where == path])
    whole = [outline.flat_symbols, outline.folding_ranges, lambda view: compiled.lenses(view, "")]
    rng.choice([*whole, lambda view: asyncio.run(outline.semantic_tokens(view))])(view)
    if view.analysis.skimmed and found != _diagnostics(workspace.view(path, thorough=True)):
        raise Fault("skimming changes the diagnostics")
    return is_accepted


def _diagnostics(view):
    return list(diagnostics.placed_diagnostics(view.analysis, view.analysis.diagnostics, view.positions))


def _ask_at(workspace, view, position, rng):
    for item in completion.complete(view, position, rng.choice([None, None, "."])).items[:1]:
        completion.document(view, position, item)
    for feature in (hover, signature_help, navigation.definition, navigation.highlights):
        feature(view, position)
    try:
        navigation.rename(workspace, view, position, "renamed")
    except JsonRpcException as refusal:
        if "already means" not in refusal.message:
            raise
