"""Compares our code size and VGPRs with those of Mesa's ACO, on real shaders, for gfx1030 in wave64.

    python -m bench.amd_aco [REGEX] [FILE.spv ...]

Both get the same SPIR-V, from glslang. Needs Debian's mesa-vulkan-drivers and spirv-cross, and no GPU.
"""

import hashlib
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench import downloads, inputs
from shadewright.amdgpu import to_amdgpu
from shadewright.amdgpu.gpus import GPUS
from shadewright.spirv.graph import Module

GPU, WAVE = "gfx1030", 64
CACHE = downloads.REFS / "aco"


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def glslang(text: str, stage: str) -> Path:
    """Loose uniforms go into a block."""
    out = CACHE / f"{hashlib.sha256(text.encode()).hexdigest()[:20]}.{stage}.spv"
    if not out.exists():
        with tempfile.TemporaryDirectory() as folder:
            (source := Path(folder, f"shader.{stage}")).write_text(text)
            output_of(downloads.REFS / "bin/glslang", "-V", "-R", "--amb", "--aml", source, "-o", out)
    return out


def partner(path: Path) -> list[Path]:
    """ACO compiles whole pipelines. This other stage feeds every input, or reads every output."""
    reflection = json.loads(output_of("spirv-cross", path, "--reflect"))
    stage = reflection["entryPoints"][0]["mode"]
    lines, body = ["#version 450"], []
    for one in reflection.get("inputs" if stage == "frag" else "outputs", []):
        place, type, n = f"layout(location = {one['location']})", one["type"], one["location"]
        if stage == "frag":
            lines.append(f"{place} in {type} a{n}; {place} out {type} b{n};")
            body.append(f"b{n} = a{n};")
        else:
            lines.append(f"{place} in {'flat' * (type[0] in 'iu')} {type} a{n};")
            body.append(f"sum += float(a{n} == {type}({n}));")
    if stage == "frag":
        return [glslang("\n".join([*lines, "void main() { gl_Position = vec4(gl_VertexIndex);", *body, "}"]), "vert")]
    lines.append("layout(location = 0) out float sum; void main() { sum = 0;")
    return [glslang("\n".join([*lines, *body, "}"]), "frag")] if stage == "vert" else []


def aco(path: Path, stage: str) -> dict:
    cached = CACHE / f"{hashlib.sha256(path.read_bytes()).hexdigest()[:20]}.json"
    if not cached.exists():
        cached.write_text(output_of(sys.executable, Path(__file__).with_name("amd_aco_stats.py"), path, *partner(path)))
    return next(row for row in map(json.loads, cached.read_text().splitlines()) if row["stage"] == stage[:4])


def sources() -> Iterator[tuple[str, str]]:
    for path in sorted((downloads.package("gl-transitions") / "transitions").glob("*.glsl")):
        yield f"gl-transitions/{path.stem}.frag", downloads.transition(path)
    for path in sorted((downloads.package("glmark2") / "usr/share/glmark2/shaders").glob("*.*")):
        if path.suffix in (".vert", ".frag"):
            yield f"glmark2/{path.name}", downloads.glmark2(path.name)
    for name in inputs.OWN + [name for name in inputs.DOWNLOADED if name.startswith("lygia")]:
        yield f"{'examples' if name in inputs.OWN else 'lygia'}/{name}", inputs.load(name).text


def binaries(pattern: str) -> Iterator[tuple[str, Path]]:
    for name, text in sources():
        if re.search(pattern, name):
            try:
                yield name, glslang(text, name[-4:])
            except subprocess.CalledProcessError:  # some of glmark2's are templates that its program fills in
                continue


def cpu_seconds() -> float:
    """Of this process and of the child in which LLVM runs."""
    children = Path("/proc/thread-self/children").read_text().split()
    return (
        time.process_time() + sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in children) / 1e9
    )


def main(pattern: str = "", *files: str) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    groups: dict[str, list[tuple[float, float, float, float]]] = {}
    print(f"{'':44} {'bytes':>6} {'ACO':>6} {'VGPRs':>5} {'ACO':>4} {'ms':>6} {'ACO':>6}")
    for name, path in [*binaries(pattern), *((f"files/{Path(file).name}", Path(file)) for file in files)]:
        module, start = Module.from_bytes(path.read_bytes()), cpu_seconds()
        ours = to_amdgpu(module, gpu=GPU, wave=WAVE)
        ms, vgprs = 1000 * (cpu_seconds() - start), GPUS[GPU].allocated_vgprs(ours.vgprs, WAVE)
        try:
            theirs = aco(path, ours.interface.stage)
        except subprocess.CalledProcessError as error:
            print(f"{name}: ACO gave no figures: {error.stderr.strip()[-100:]}")
            continue
        size, registers, their_ms = theirs["code_bytes"], theirs["vgprs"], theirs["compile_ms"]
        print(f"{name[-44:]:44} {ours.code_bytes:6} {size:6} {vgprs:5} {registers:4} {ms:6.0f} {their_ms:6.1f}")
        for group in ("all", name.partition("/")[0]):
            groups.setdefault(group, []).append((ours.code_bytes / size, vgprs / registers, ms, their_ms))
    print("\n| Shaders | Count | Code size | Within 1.15x | Worst | VGPRs | Within 1.15x | Worst | Our ms | ACO's ms |")
    for group, rows in sorted(groups.items(), key=lambda item: item[0] == "all"):
        sizes, registers, *times = zip(*rows, strict=True)
        cells = [
            f"{statistics.geometric_mean(ratios):.2f}x | {sum(ratio <= 1.15 for ratio in ratios)} | {max(ratios):.2f}x"
            for ratios in (sizes, registers)
        ]
        print(f"| {group} | {len(rows)} | {' | '.join(cells + [f'{statistics.median(ms):.1f}' for ms in times])} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
