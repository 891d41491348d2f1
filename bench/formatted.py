"""Checks that formatting the shaders below a folder, headers included, changes no compiled module. No file is written.

A shader that does not compile on its own must still give the preprocessor the same tokens, on the same lines.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from shadewright._guard import WORKING
from shadewright.api.pipeline import Unit, compile_units, options_for, preprocess_unit
from shadewright.format import format_source
from shadewright.lsp.files import is_shader
from shadewright.source.diagnostics import CompileError, Diagnostics, UsageError
from shadewright.source.files import load
from shadewright.source.lines import location


def _unit(path: str, read: Callable[[str], str | None]) -> Unit:
    """HLSL may name its profile and entry point in a comment, as flags of DXC."""
    text = read(path) or ""
    profile, entry = re.search(r"-T\s*((?:[a-z]s|lib)_\d_\d)", text), re.search(r"\s-E\s*(\w+)", text)
    options = options_for(path, target_env="vulkan1.3")
    if options.lang == "hlsl" and profile:
        options = options_for(path, profile=profile[1], target_env="vulkan1.3")
        options.entry = entry[1] if entry else "main"
    options.loader = read
    return Unit(path, text, options)


def _outcome(path: str, read: Callable[[str], str | None]) -> bytes | list[tuple[str, int]]:
    with WORKING:
        try:
            for module in compile_units([_unit(path, read)], Diagnostics()):
                return module.to_bytes()
        except (CompileError, UsageError):
            pass
        unit = _unit(path, read)
        preprocess_unit(unit, Diagnostics())
        return [(token.text, location(token)[1]) for token in unit.preprocessed.tokens[:-1]]


def _formatted(path: str) -> str | None:
    text = load(path)
    return text and format_source(text, "\t")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.formatted", description=__doc__)
    parser.add_argument("folder", type=Path)
    counts = Counter()
    for path in sorted(filter(is_shader, map(str, parser.parse_args().folder.rglob("*")))):
        if (once := _formatted(path)) is None:
            continue
        before = _outcome(path, load)
        after = _outcome(path, lambda wanted, path=path, once=once: once if wanted == path else _formatted(wanted))
        counts.update(files=1, modules=isinstance(before, bytes), changed=once != load(path))
        if before != after or format_source(once, "\t") != once:
            counts["faults"] += 1
            print(f"{path}: formatting {'changes its meaning' if before != after else 'again changes it'}", flush=True)
    print(
        f"{counts['files']:,} files, of which formatting changes {counts['changed']:,} and {counts['modules']:,} "
        f"compile: {counts['faults']} faults"
    )
    return int(counts["faults"] > 0 or not counts["files"])


if __name__ == "__main__":
    sys.exit(main())
