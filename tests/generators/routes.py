"""Runs random programs through the compiler and compares what they compute with glslang's output.

    PYTHONPATH=tests python -m generators.routes --count 2000 [--first SEED] [--routes REGEX] [--reduce]

A route is ORIGIN/STEP: where the SPIR-V comes from, and what we then do with it.
"""

import argparse
import ctypes
import functools
import os
import re
import sys

import numpy as np
import reference
from spvrun import Runner

import shadewright as sw
from generators.programs import GROUPS, INVOCATIONS, PRELUDE, generate

ENV = "vulkan1.1"


@functools.lru_cache(maxsize=4)
def glslang(source):
    return reference.glslang(source, "comp", env=ENV)


@functools.lru_cache(maxsize=4)
def spirv_opt(source):
    return reference.tool("spirv-opt", glslang(source), "-O", "-o", "OUT")


def ours(source):
    return sw.compile(source, stage="comp", target_env=ENV)


ORIGINS = {
    "ours": ours,
    "ours-O": lambda source: sw.optimize(ours(source)),
    "glslang": lambda source: sw.Module.from_bytes(glslang(source)),
    "glslang-O": lambda source: sw.optimize(sw.Module.from_bytes(glslang(source))),
    "spirv-opt": lambda source: sw.Module.from_bytes(spirv_opt(source)),
    "spirv-opt-O": lambda source: sw.optimize(sw.Module.from_bytes(spirv_opt(source))),
}
# Each gives SPIR-V, or else WGSL text.
STEPS = {
    "spirv": lambda module: reference.validate(module.to_bytes(), env=ENV),
    "hlsl": lambda module: reference.glslang_hlsl(sw.to_hlsl(module), "comp", "-Od"),  # or it runs spirv-opt
    "glsl": lambda module: reference.glslang(sw.to_glsl(module, version="460", vulkan=True), "comp"),
    "essl": lambda module: reference.glslang(sw.to_glsl(module, version="310es", vulkan=True), "comp"),
    "wgsl": sw.to_wgsl,
}
ROUTES = [f"{origin}/spirv" for origin in ORIGINS if origin not in ("glslang", "spirv-opt")] + [
    f"{origin}/{step}" for origin in ("ours", "ours-O", "glslang", "spirv-opt") for step in STEPS if step != "spirv"
]


@functools.lru_cache(maxsize=len(ORIGINS))
def module_of(origin, source):
    return ORIGINS[origin](source)


@functools.cache
def webgpu():
    os.environ["VK_DRIVER_FILES"] = str(next((reference.REFS / "share/vulkan/icd.d").glob("lvp_icd*.json")))
    os.environ["WGPU_BACKEND_TYPE"] = "Vulkan"
    ctypes.CDLL(str(reference.REFS / "lib/libvulkan.so.1"))
    from wgpu.utils.compute import compute_with_buffers

    return compute_with_buffers


def results(runner, shader):
    if isinstance(shader, str):
        return np.array(webgpu()({}, {0: (INVOCATIONS, "I")}, shader, n=GROUPS)[0], np.uint32)
    (memory,) = runner.run(shader).memories.values()
    return memory.after[: 4 * INVOCATIONS].view(np.uint32)


def faults(runner, source, routes):
    """Why each route that fails does so."""
    expected = results(runner, glslang(source))
    found = {}
    for route in routes:
        origin, step = route.split("/")
        try:
            wrong = np.flatnonzero(results(runner, STEPS[step](module_of(origin, source))) != expected)
            if len(wrong) and origin.startswith("spirv-opt") and (results(runner, spirv_opt(source)) != expected).any():
                found[route] = "not ours: spirv-opt's own output gives other results"
            elif len(wrong):
                found[route] = f"wrong result: in {len(wrong)} invocations, the first being {wrong[0]}"
        except Exception as error:
            found[route] = f"{type(error).__name__}: {error}"
    return found


def reduce(source, still_fails):
    """Deletes statements, each with all that is nested in it, for as long as the fault stays."""
    lines = source.removeprefix(PRELUDE).splitlines(keepends=True)
    depths = [len(line) - len(line.lstrip()) for line in lines]
    spans = []
    for start, line in enumerate(lines):
        if not line.lstrip().startswith("}") and (depths[start] or not line.startswith(("return", "results"))):
            end = start + 1
            while "".join(lines[start:end]).count("{") > "".join(lines[start:end]).count("}"):
                end += 1
            spans.append(range(start, end))
    kept = set(range(len(lines)))

    def text(chosen):
        return PRELUDE + "".join(lines[at] for at in sorted(chosen))

    before = None
    while kept != before:
        before = kept
        for span in sorted(spans, key=lambda span: (-len(span), -span.start)):
            if span.start in kept and still_fails(text(kept - set(span))):
                kept = kept - set(span)
    return text(kept)


def fails_alike(runner, route, why, source):
    try:
        return faults(runner, source, [route]).get(route, "").split(":")[0] == why.split(":")[0]
    except reference.Refused:
        return False


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--routes", default="", help="a regular expression; the routes are " + " ".join(ROUTES))
    parser.add_argument("--reduce", action="store_true", help="print each failing program, made small")
    options = parser.parse_args()
    routes = [route for route in ROUTES if re.search(options.routes, route)]
    if not routes:
        parser.error("no route matches")
    failed = 0
    with Runner(timeout=60) as runner:
        for seed in range(options.first, options.first + options.count):
            found = faults(runner, generate(seed), routes)
            failed += any(not why.startswith("not ours") for why in found.values())
            for route, why in found.items():
                print(f"seed {seed}, {route}: {why.strip()[:400]}", flush=True)
            if found and options.reduce:
                print(reduce(generate(seed), functools.partial(fails_alike, runner, *next(iter(found.items())))))
    print(f"{options.count - failed} of {options.count} programs agree on {' '.join(routes)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
