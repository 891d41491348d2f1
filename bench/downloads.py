"""Other people's shaders, fetched on first use and wrapped so that each is a whole Vulkan fragment or vertex shader."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

REFS = Path(os.environ.get("SHADER_REFS", Path.home() / ".cache/shader-refs"))
# The command that fetches each package, and the one that unpacks the file that it leaves.
PACKAGES = {
    "lygia": ("npm pack --silent lygia@1.4.1", "tar --strip-components=1 -xzf FILE -C DIR"),
    "gl-transitions": ("npm pack --silent gl-transitions@1.71.0", "tar --strip-components=1 -xzf FILE -C DIR"),
    "glmark2": ("apt-get download -qq glmark2-data", "dpkg-deb -x FILE DIR"),
}
HEADER = "#version 450\n#define texture2D texture\nlayout(location = 0) out vec4 fragColour;\n"
TRANSITION_HOST = """\
layout(location = 0) in vec2 hostUv;
uniform sampler2D hostFrom, hostTo;
uniform float progress, ratio;
vec4 getFromColor(vec2 uv) { return texture(hostFrom, uv); }
vec4 getToColor(vec2 uv) { return texture(hostTo, uv); }
"""
# What lygia expects the program around it to provide, and a main. Its default sampler in HLSL is Unity's.
LYGIA_HOSTS = {
    "glsl": f"""{HEADER}\
#define RESOLUTION hostResolution
uniform vec2 hostResolution;
uniform float hostValue;
uniform sampler2D hostTexture;
""",
    "hlsl": """\
#define RESOLUTION hostResolution
#define SAMPLER_TYPE Texture2D
#define SAMPLER_FNC(TEX, UV) TEX.Sample(hostSampler, UV)
float2 hostResolution;
float hostValue;
Texture2D hostTexture;
SamplerState hostSampler;
""",
}
LYGIA_MAINS = {"glsl": "\nvoid main() {\n%s}\n", "hlsl": "\nfloat4 main() : SV_Target {\n%sreturn 0;\n}\n"}


def package(name: str) -> Path:
    folder = REFS / "shaders" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        fetch, unpack = PACKAGES[name]
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            subprocess.run(fetch.split(), cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            places = {"FILE": next(Path(scratch).iterdir()), "DIR": Path(scratch, "unpacked")}
            places["DIR"].mkdir()
            subprocess.run([places.get(word, word) for word in unpack.split()], check=True)
            places["DIR"].rename(folder)
    return folder


def flattened(path: Path, seen: set[Path] | None = None) -> str:
    """The text with each header pasted in once, so that no compiler in the comparison reads files."""
    seen = set() if seen is None else seen
    if path.resolve() in seen:
        return ""
    seen.add(path.resolve())
    text = path.read_text(errors="replace")
    return re.sub(r'(?m)^[ \t]*#include "(.+?)".*$', lambda match: flattened(path.parent / match[1], seen), text)


def transition(path: Path) -> str:
    return f"{HEADER}{TRANSITION_HOST}{path.read_text()}\nvoid main() {{ fragColour = transition(hostUv); }}\n"


def transitions() -> dict[str, Callable[[], str]]:
    paths = (package("gl-transitions") / "transitions").glob("*.glsl")
    return {f"transition-{path.stem}.frag": partial(transition, path) for path in paths}


def lygia_calls(path: Path) -> list[str]:
    """A call of each function of the file, since functions that nothing calls give no code."""
    calls = []
    for name, parameters in re.findall(r"(?m)^\w+\s+(\w+)\s*\(([\w\s,]*)\)\s*\{", path.read_text(errors="replace")):
        types = [parameter.split()[-2] for parameter in parameters.split(",") if len(parameter.split()) > 1]
        local = "{0} a{1} = ({0})hostValue; " if path.suffix == ".hlsl" else "{0} a{1}; "
        locals_ = "".join(local.format(type, n) for n, type in enumerate(types) if type != "SAMPLER_TYPE")
        arguments = ", ".join("hostTexture" if type == "SAMPLER_TYPE" else f"a{n}" for n, type in enumerate(types))
        calls.append(f"{{ {locals_}{name}({arguments}); }}\n")
    return calls


def lygia_program(path: Path, calls: list[str]) -> str:
    lang = path.suffix[1:]
    return LYGIA_HOSTS[lang] + flattened(path) + LYGIA_MAINS[lang] % "".join(calls)


def lygia_files(lang: str) -> list[Path]:
    """Without those that include a file that the package lacks."""
    whole = []
    for path in sorted(package("lygia").rglob(f"*.{lang}")):
        with suppress(FileNotFoundError):
            flattened(path)
            whole.append(path)
    return whole


def lygia_programs(lang: str) -> dict[str, Callable[[], str]]:
    """Those of its filters and lighting models that have functions to call."""
    suffix = {"glsl": "frag", "hlsl": "ps.hlsl"}[lang]
    return {
        f"lygia-{path.stem}.{suffix}": partial(lygia_program, path, calls)
        for path in lygia_files(lang)
        if path.parent.name in ("filter", "lighting") and (calls := lygia_calls(path))
    }


def lygia(names: list[str], before: str, main: str) -> str:
    seen: set[Path] = set()
    parts = [flattened(package("lygia") / f"{name}.glsl", seen) for name in names]
    return "\n".join([HEADER, before, *parts, main])


def lygia_hlsl(names: list[str], main: str) -> str:
    seen: set[Path] = set()
    return "\n".join([*[flattened(package("lygia") / f"{name}.hlsl", seen) for name in names], main])


def glmark2(name: str) -> str:
    text = (package("glmark2") / "usr/share/glmark2/shaders" / name).read_text()
    if name.endswith(".vert"):
        return "#version 450\n#define texture2D texture\n#define attribute in\n#define varying out\n" + text
    precisions = "#define MEDIUMP_OR_DEFAULT\n#define HIGHP_OR_DEFAULT\n"
    return f"{HEADER}#define varying in\n{precisions}" + text.replace("gl_FragColor", "fragColour")
