"""Compiles each of gl-transitions' and lygia's files, with a main that calls its functions, and validates the result.

Many of the files have mistakes of their own. Only those that glslang accepts must compile.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator

import shadewright as sw
from bench import downloads
from bench.peers import shaderc_accepts
from shadewright.api.pipeline import Unit, compile_or_raise, options_for
from shadewright.front.hlsl.options import glslang_settings

# glslang accepts these, but they are not HLSL.
INVALID = {"lygia/sdf/kochSDF.hlsl": "it applies * to a float2x2 and a float2"}


def shaders(lang: str, pattern: str) -> Iterator[tuple[str, str, bool]]:
    """Each name and text, and whether it is valid."""
    for name, make in sorted(downloads.transitions().items()) if lang == "glsl" else []:
        if re.search(pattern, name):
            yield name, make(), shaderc_accepts(make(), "frag", lang)
    for path in downloads.lygia_files(lang):
        name = str(path.relative_to(downloads.package("lygia").parent))
        if not re.search(pattern, name):
            continue

        def is_valid(calls: list[str], path=path, name=name) -> bool:
            return name not in INVALID and shaderc_accepts(downloads.lygia_program(path, calls), "frag", lang)

        calls = downloads.lygia_calls(path)
        if not is_valid(calls):
            calls = [call for call in calls if is_valid([call])] if is_valid([]) else []
        yield name, downloads.lygia_program(path, calls), is_valid(calls)


def fault(name: str, text: str, lang: str) -> str:
    options = options_for(name, lang, "frag", "ps_6_0" if lang == "hlsl" else "")
    if lang == "hlsl":
        options.hlsl = glslang_settings()
    try:
        binary = compile_or_raise([Unit(name, text, options)])[0].to_bytes()
    except sw.CompileError as error:
        return str(next(diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error"))
    command = [downloads.REFS / "bin/spirv-val", "--target-env", "vulkan1.0" if lang == "glsl" else "vulkan1.1", "-"]
    done = subprocess.run(command, input=binary, capture_output=True, check=False)
    return f"{name}: {done.stderr.decode().strip()}" if done.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.real_shaders", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", metavar="REGEX", help="files whose name matches")
    parser.add_argument("--lang", choices=["glsl", "hlsl"], default="glsl")
    parser.add_argument("--all", action="store_true", help="show our errors for files that glslang refuses too")
    arguments = parser.parse_args()
    tried = failed = more = 0
    for name, text, is_valid in shaders(arguments.lang, arguments.pattern):
        message = fault(name, text, arguments.lang)
        tried += is_valid
        failed += is_valid and bool(message)
        more += not is_valid and not message
        if message and (is_valid or arguments.all):
            print(message if is_valid else f"(glslang refuses it too) {message}", flush=True)
    print(f"{tried - failed} of the {tried} valid files compile to valid SPIR-V, and {more} others")
    return int(failed > 0 or not tried)


if __name__ == "__main__":
    sys.exit(main())
