"""Times `shadewright build` on the variants of one large shader, beside Ninja with glslc and beside shaderc."""

import argparse
import itertools
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import downloads, peers

# The engine's headers, each pasted together from LYGIA's files.
HEADERS = {
    "common.glsl": ["math/const", "math/saturate", "space/tbn"],
    "noise.glsl": ["generative/gnoise"],
    "colour.glsl": ["color/tonemap/aces", "color/space/linear2gamma", "color/space/gamma2linear", "color/hueShift"],
    "lighting.glsl": ["lighting/pbr", "lighting/pbrClearCoat"],
}
# In the first, SKINNED matters only to the vertex stage, and three switches matter only with the one before them.
MATRICES = {
    "typical": "NORMAL_MAP PARALLAX SHADOWS SOFT_SHADOWS SKINNED CLEAR_COAT FOG HEIGHT_FOG DETAIL ALPHA_TEST",
    "all distinct": "NORMAL_MAP EMISSIVE SHADOWS TINT DITHER CLEAR_COAT FOG TONEMAP DETAIL ALPHA_TEST",
}
MATERIAL = """\
#version 450
#extension GL_GOOGLE_include_directive : require
#define texture2D texture
#define CAMERA_POSITION frame.eye
#define LIGHT_DIRECTION frame.sunDirection
#define LIGHT_COLOR frame.sunColour
#define LIGHT_INTENSITY sunlight

layout(set = 0, binding = 0) uniform Frame {
    mat4 shadowMatrix;
    vec3 eye;
    float time;
    vec3 sunDirection;
    float fogDensity;
    vec3 sunColour;
    float fogFalloff;
    vec3 fogColour;
    float exposure;
} frame;
layout(set = 1, binding = 0) uniform Surface {
    vec4 baseColour;
    vec3 emissive;
    float cutoff;
    float roughness;
    float metallic;
    float height;
    float coat;
    float hue;
} surface;
layout(set = 1, binding = 1) uniform sampler2D albedoMap;
layout(set = 1, binding = 2) uniform sampler2D roughMetalMap;
#if NORMAL_MAP
layout(set = 1, binding = 3) uniform sampler2D normalHeightMap;
#endif
#if SHADOWS
layout(set = 0, binding = 1) uniform sampler2DShadow shadowMap;
#endif
layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec4 worldTangent;
layout(location = 3) in vec2 meshUv;
layout(location = 0) out vec4 outColour;
float sunlight = 1.0;

#include "common.glsl"
#include "noise.glsl"
#include "colour.glsl"
#include "lighting.glsl"

#if SHADOWS
float sunShadow() {
    vec4 projected = frame.shadowMatrix * vec4(worldPosition, 1.0);
    vec3 at = projected.xyz / projected.w * vec3(0.5, 0.5, 1.0) + vec3(0.5, 0.5, -0.002);
#if SOFT_SHADOWS
    vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0));
    float lit = 0.0;
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            lit += texture(shadowMap, at + vec3(vec2(x, y) * texel, 0.0));
        }
    }
    return lit / 25.0;
#else
    return texture(shadowMap, at);
#endif
}
#endif

void main() {
    vec2 uv = meshUv;
    vec3 normal = normalize(worldNormal);
#if NORMAL_MAP
    vec3 tangent = normalize(worldTangent.xyz);
    mat3 basis = tbn(tangent, cross(normal, tangent) * worldTangent.w, normal);
#if PARALLAX
    vec3 view = normalize(frame.eye - worldPosition) * basis;
    for (float depth = 0.0; depth < 1.0 - textureLod(normalHeightMap, uv, 0.0).a; depth += 0.0625) {
        uv -= view.xy / view.z * surface.height * 0.0625;
    }
#endif
    normal = normalize(basis * (texture(normalHeightMap, uv).xyz * 2.0 - 1.0));
#endif
    vec2 roughMetal = texture(roughMetalMap, uv).gb;
    Material material;
    material.albedo = surface.baseColour * gamma2linear(texture(albedoMap, uv));
    material.emissive = vec3(0.0);
    material.position = worldPosition;
    material.normal = normal;
    material.ior = vec3(1.5);
    material.roughness = surface.roughness * roughMetal.x;
    material.metallic = surface.metallic * roughMetal.y;
    material.reflectance = 0.5;
    material.ambientOcclusion = 1.0;
    material.clearCoat = surface.coat;
    material.clearCoatRoughness = 0.1;
#if ALPHA_TEST
    if (material.albedo.a < surface.cutoff) {
        discard;
    }
#endif
#if DETAIL
    material.roughness = saturate(material.roughness + 0.2 * gnoise(worldPosition * 8.0));
#endif
#if TINT
    material.albedo.rgb = hueShift(material.albedo.rgb, surface.hue);
#endif
#if EMISSIVE
    material.emissive = surface.emissive * (0.75 + 0.25 * sin(frame.time));
#endif
#if SHADOWS
    sunlight = sunShadow();
#endif
#if CLEAR_COAT
    vec4 colour = pbrClearCoat(material);
#else
    vec4 colour = pbr(material);
#endif
#if FOG
    float thickness = distance(frame.eye, worldPosition) * frame.fogDensity;
#if HEIGHT_FOG
    thickness *= exp(-worldPosition.y * frame.fogFalloff);
#endif
    colour.rgb = mix(frame.fogColour, colour.rgb, exp(-thickness));
#endif
#if TONEMAP
    colour = tonemapACES(colour * frame.exposure);
#endif
#if DITHER
    colour.rgb += (random(gl_FragCoord.xy) - 0.5) / 255.0;
#endif
    outColour = linear2gamma(colour);
}
"""
GOALS = {"Ninja + glslc": 20, "shaderc": 4}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.variants", description=__doc__)
    parser.add_argument("--variants", type=int, default=1024, choices=[2**n for n in range(1, 11)])
    parser.add_argument("--jobs", type=int, default=2, help="processes on each side")
    parser.add_argument("--rounds", type=int, default=3, help="the best counts; Ninja runs once")
    parser.add_argument("--no-ninja", action="store_true", help="leave out the slowest peer")
    parser.add_argument("--shaderc-worker", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.shaderc_worker:
        return _shaderc_worker(Path(arguments.shaderc_worker[0]), int(arguments.shaderc_worker[1]), arguments.jobs)
    subprocess.run([_shadewright(), "--version"], check=True)
    for name, switches in MATRICES.items():
        with tempfile.TemporaryDirectory() as folder:
            write_project(Path(folder), switches.split()[: arguments.variants.bit_length() - 1])
            _compare(name, Path(folder), arguments)


def write_project(folder: Path, switches: list[str]) -> None:
    """The shader and its headers, as a project for us, a build file for Ninja, and a list for shaderc."""
    seen: set[Path] = set()
    for header, parts in HEADERS.items():
        texts = [downloads.flattened(downloads.package("lygia") / f"{part}.glsl", seen) for part in parts]
        (folder / header).write_text("\n".join(texts) + "\n")
    (folder / "material.frag").write_text(MATERIAL)
    matrix = "".join(f"{switch} = [0, 1]\n" for switch in switches)
    project = 'format = 1\noutput = "ours"\n[shaders.material]\nsources = "material.frag"\n[shaders.material.matrix]\n'
    (folder / "shaders.toml").write_text(project + matrix)
    variants = [dict(zip(switches, bits, strict=True)) for bits in itertools.product((0, 1), repeat=len(switches))]
    (folder / "variants.json").write_text(json.dumps(variants))
    rules = [f"rule glslc\n  command = {downloads.REFS}/bin/glslc $defines $in -o $out\n"]
    for index, variant in enumerate(variants):
        defines = " ".join(f"-D{name}={value}" for name, value in variant.items())
        rules.append(f"build theirs/{index}.spv: glslc material.frag\n  defines = {defines}\n")
    (folder / "build.ninja").write_text("".join(rules))


def _shadewright() -> str:
    return str(Path(sys.executable).with_name("shadewright"))


def _shaderc_worker(folder: Path, first: int, step: int) -> None:
    """Has the headers pasted in, so that it reads each file only once."""
    version, _, rest = downloads.flattened(folder / "material.frag").partition("\n")
    (folder / "theirs").mkdir(exist_ok=True)
    for index, variant in list(enumerate(json.loads((folder / "variants.json").read_text())))[first::step]:
        defines = "".join(f"#define {name} {value}\n" for name, value in variant.items())
        (folder / f"theirs/{index}.spv").write_bytes(peers.shaderc(f"{version}\n{defines}{rest}", "frag"))


def _timed(commands: list[list[object]], stale: list[Path], rounds: int) -> tuple[float, float]:
    """Wall and CPU seconds of the commands, run side by side."""
    times = []
    for _ in range(rounds):
        for folder in stale:
            shutil.rmtree(folder, ignore_errors=True)
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        children = [subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) for command in commands]
        if any([child.wait() for child in children]):
            sys.exit(f"failed: {commands[0]}")
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append((wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
    return min(wall for wall, _ in times), min(cpu for _, cpu in times)


def _compare(name: str, folder: Path, arguments: argparse.Namespace) -> None:
    jobs, rounds = arguments.jobs, arguments.rounds
    build = [_shadewright(), "build", folder, "-q", "-j", jobs, "--cache-dir", folder / "cache"]
    worker = [sys.executable, "-m", "bench.variants", "--jobs", jobs, "--shaderc-worker", folder]
    ours = _timed([build], [folder / "ours", folder / "cache"], rounds)
    rows = {"Ours, empty cache": ours, "Ours, nothing changed": _timed([build], [], rounds)}
    rows["Ours, full cache and no outputs"] = _timed([build], [folder / "ours"], rounds)
    rows["shaderc"] = _timed([[*worker, first] for first in range(jobs)], [folder / "theirs"], rounds)
    if not arguments.no_ninja:
        rows["Ninja + glslc"] = _timed([["ninja", "-C", folder, "-j", jobs]], [folder / "theirs"], 1)

    files = [path for path in (folder / "ours/spirv").iterdir() if path.suffix == ".spv"]
    for path in files[:: max(1, len(files) // 16)]:
        subprocess.run([downloads.REFS / "bin/spirv-val", path], check=True)
    theirs = {path.read_bytes() for path in (folder / "theirs").iterdir()}
    text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", downloads.flattened(folder / "material.frag"))
    lines = sum(bool(line.strip()) for line in text.splitlines())
    print(
        f"\nThe {name} matrix: {arguments.variants:,} variants of {lines:,} lines without comments and blanks, "
        f"in {jobs} processes. Distinct modules: {len(files):,} of ours, {len(theirs):,} of the peer's.\n\n"
        "| Build | Wall, s | CPU, s | Ratio, wall | Ratio, CPU | Goal |\n|---|---|---|---|---|---|"
    )
    for row, (wall, cpu) in rows.items():
        ratios = f"{wall / ours[0]:.1f}x | {cpu / ours[1]:.1f}x | {GOALS[row]}x" if row in GOALS else " | | "
        print(f"| {row} | {wall:.2f} | {cpu:.2f} | {ratios} |", flush=True)


if __name__ == "__main__":
    os.chdir(Path(__file__).parent.parent)
    main()
