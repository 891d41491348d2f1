"""Compiles each of lygia's HLSL files, with a main that calls its functions, and validates the result.

python -m bench.real_hlsl [--all] [REGEX]

Many of the files have mistakes of their own. Those that glslang refuses too are shown only with --all.
"""

import re
import subprocess
import sys
from collections.abc import Iterator

import shadewright as sw
from bench import downloads
from bench.peers import PeerFailed, shaderc
from shadewright.api.pipeline import Unit, compile_or_raise, options_for
from shadewright.front.hlsl.options import glslang_settings

# What lygia expects the program around it to provide. Its default sampler is Unity's.
HOST = """\
#define RESOLUTION hostResolution
#define SAMPLER_TYPE Texture2D
#define SAMPLER_FNC(TEX, UV) TEX.Sample(hostSampler, UV)
float2 hostResolution;
float hostValue;
Texture2D hostTexture;
SamplerState hostSampler;
"""
# glslang accepts these, but they are not HLSL.
INVALID = {"sdf/kochSDF.hlsl": "it applies * to a float2x2 and a float2"}


def main_that_calls(own_text: str) -> list[str]:
    calls = []
    for name, parameters in re.findall(r"(?m)^\w+\s+(\w+)\s*\(([\w\s,]*)\)\s*\{", own_text):
        types = [parameter.split()[-2] for parameter in parameters.split(",") if len(parameter.split()) > 1]
        locals_ = "".join(
            f"{type} a{n} = ({type})hostValue; " for n, type in enumerate(types) if type != "SAMPLER_TYPE"
        )
        arguments = ", ".join("hostTexture" if type == "SAMPLER_TYPE" else f"a{n}" for n, type in enumerate(types))
        calls.append(f"{{ {locals_}{name}({arguments}); }}\n")
    return calls


def with_main(text: str, calls: list[str]) -> str:
    return f"{text}\nfloat4 main() : SV_Target {{\n{''.join(calls)}return 0;\n}}\n"


def accepted(text: str) -> bool:
    try:
        shaderc(text, "frag", lang="hlsl")
    except PeerFailed:
        return False
    return True


def shaders(pattern: str) -> Iterator[tuple[str, str, bool]]:
    """Each with whether glslang accepts it."""
    root = downloads.package("lygia")
    for path in sorted(root.rglob("*.hlsl")):
        name = str(path.relative_to(root))
        try:
            text = HOST + downloads.flattened(path) if re.search(pattern, name) else ""
        except FileNotFoundError:  # it includes a file that the package lacks
            continue
        calls = main_that_calls(path.read_text(errors="replace"))
        if text and name not in INVALID and accepted(with_main(text, calls)):
            yield name, with_main(text, calls), True
        elif text:
            is_valid = name not in INVALID and accepted(with_main(text, []))
            yield name, with_main(text, [c for c in calls if is_valid and accepted(with_main(text, [c]))]), is_valid


def fault(name: str, text: str) -> str:
    options = options_for(name, profile="ps_6_0")
    options.hlsl = glslang_settings()
    try:
        binary = compile_or_raise([Unit(name, text, options)])[0].to_bytes()
    except sw.CompileError as error:
        return str(next(diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error"))
    command = [downloads.REFS / "bin/spirv-val", "--target-env", "vulkan1.1", "-"]
    done = subprocess.run(command, input=binary, capture_output=True, check=False)
    return f"{name}: {done.stderr.decode().strip()}" if done.returncode else ""


def main() -> int:
    words = [word for word in sys.argv[1:] if word != "--all"]
    tried = failed = more = 0
    for name, text, is_valid in shaders("".join(words[:1])):
        message = fault(name, text)
        tried += is_valid
        failed += is_valid and bool(message)
        more += not is_valid and not message
        if message and (is_valid or "--all" in sys.argv):
            print(message if is_valid else f"(glslang refuses it too) {message}", flush=True)
    print(f"{tried - failed} of the {tried} valid files compile to valid SPIR-V, and {more} others")
    return int(failed > 0 or not tried)


if __name__ == "__main__":
    sys.exit(main())
