"""Prints the size of our -O output beside that of shaderc then spirv-opt -O, both without debug names.

PYTHONPATH=tests:. python tests/passes/sizes.py
"""

import reference

import shadewright as sw
from bench import downloads, inputs
from bench.peers import shaderc


def words(binary):
    return len(reference.tool("spirv-opt", binary, "--strip-debug", "-o", "OUT")) // 4


def sizes(text, stage):
    ours = reference.validate(sw.compile(text, stage=stage, optimize=True).to_bytes())
    return words(ours), words(reference.tool("spirv-opt", shaderc(text, stage), "-O", "-o", "OUT"))


def main():
    shaders = [inputs.load(name) for name in [*inputs.OWN, *inputs.DOWNLOADED]]
    rows = {shader.name: sizes(shader.text, shader.stage) for shader in shaders if shader.lang == "glsl"}
    paths = sorted((downloads.package("gl-transitions") / "transitions").glob("*.glsl"))
    transitions = [sizes(downloads.transition(path), "frag") for path in paths]
    rows[f"all {len(paths)} gl-transitions"] = tuple(map(sum, zip(*transitions, strict=True)))
    rows["the worst of them"] = max(transitions, key=lambda pair: pair[0] / pair[1])
    print("| Shader | Ours | spirv-opt -O | Ratio |\n|---|--:|--:|--:|")
    for name, (ours, theirs) in rows.items():
        print(f"| {name} | {ours:,} | {theirs:,} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
