"""Checks that each gl-transitions shader and lygia GLSL file that glslang accepts compiles to valid SPIR-V.

python -m bench.real_shaders [REGEX]
"""

import re
import subprocess
import sys
from collections.abc import Iterator

import shadewright as sw
from bench import downloads
from bench.peers import PeerFailed, shaderc

# What lygia expects the program around it to provide.
LYGIA_HOST = "uniform vec2 hostResolution;\n#define RESOLUTION hostResolution"


def shaders() -> Iterator[tuple[str, str]]:
    for path in sorted((downloads.package("gl-transitions") / "transitions").glob("*.glsl")):
        yield f"gl-transitions/{path.name}", downloads.transition(path)
    root = downloads.package("lygia")
    for path in sorted(root.rglob("*.glsl")):
        name = str(path.relative_to(root).with_suffix(""))
        try:
            text = downloads.lygia([name], LYGIA_HOST, "")
        except FileNotFoundError:  # it includes a file that the package lacks
            continue
        yield f"lygia/{name}.glsl", text + main_that_calls(path.read_text(errors="replace"), text)


def main_that_calls(own_text: str, whole_text: str) -> str:
    """A main that calls each of the file's functions that it can, since functions that nothing calls give no code."""
    calls = []
    for name, parameters in re.findall(r"(?m)^\w+\s+(\w+)\s*\(([\w\s,]*)\)\s*\{", own_text):
        types = [parameter.split()[-2] for parameter in parameters.split(",") if len(parameter.split()) > 1]
        locals_ = "".join(f"{type} a{n}; " for n, type in enumerate(types) if type != "SAMPLER_TYPE")
        arguments = ", ".join("hostTexture" if type == "SAMPLER_TYPE" else f"a{n}" for n, type in enumerate(types))
        calls.append(f"{{ {locals_}{name}({arguments}); }}\n")

    def main(body: list[str]) -> str:
        return f"\nuniform sampler2D hostTexture;\nvoid main() {{\n{''.join(body)}}}\n"

    return main(calls if accepted(whole_text + main(calls)) else [c for c in calls if accepted(whole_text + main([c]))])


def accepted(text: str) -> bool:
    try:
        shaderc(text, "frag")
    except PeerFailed:
        return False
    return True


def fault(name: str, text: str) -> str:
    try:
        binary = sw.compile(text, stage="frag", path=name).to_bytes()
    except sw.CompileError as error:
        return str(next(diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error"))
    except Exception as error:
        return f"{name}: {error!r}"
    command = [downloads.REFS / "bin/spirv-val", "--target-env", "vulkan1.0", "-"]
    done = subprocess.run(command, input=binary, capture_output=True, check=False)
    return f"{name}: {done.stderr.decode().strip()}" if done.returncode else ""


def main() -> int:
    tried = failed = 0
    for name, text in shaders():
        if re.search("".join(sys.argv[1:2]), name) and accepted(text):
            tried += 1
            if message := fault(name, text):
                failed += 1
                print(message, flush=True)
    print(f"{tried - failed} of the {tried} shaders that glslang accepts compile to valid SPIR-V")
    return int(failed > 0 or not tried)


if __name__ == "__main__":
    sys.exit(main())
