"""The shaders that are timed, from 20 to 50,000 lines."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bench import downloads, generator

SIZES = [20, 500, 5_000, 50_000]
EXAMPLES = Path(__file__).parent.parent / "examples"
LYGIA_SCENE = """
Material raymarchMap(in vec3 p) {
    Material floor_ = materialNew(vec3(0.5 + 0.2 * snoise(p)), planeSDF(p));
    Material ball = materialNew(vec3(1.0, 0.2, 0.1), sphereSDF(p - vec3(0.0, 1.0, 0.0), 1.0 + 0.1 * fbm(p)));
    Material ring = materialNew(vec3(0.1, 0.4, 1.0), torusSDF(p - vec3(2.0, 0.5, 0.0), vec2(1.0, 0.2)));
    return opUnion(opUnion(floor_, ball), ring);
}
void main() {
    vec4 colour = raymarch(vec3(5.0, 4.0, -9.0), vec3(0.0), gl_FragCoord.xy / resolution);
    fragColour = linear2gamma(tonemapACES(colour));
}
"""
LYGIA_NOISE = """
void main() {
    vec3 p = vec3(gl_FragCoord.xy * 0.01, time);
    fragColour = vec4(curl(p) + voronoi(p) * worley(p), cnoise(p) + pnoise(p, vec3(4.0)) + snoise(vec4(p, time)));
}
"""
LYGIA_NOISE_HLSL = """
float time;
float4 main(float4 pixel : SV_Position) : SV_Target {
    float3 p = float3(pixel.xy * 0.01, time);
    return float4(curl(p) + voronoi(p) * worley(p), cnoise(p) + pnoise(p, 4.0.xxx) + snoise(float4(p, time)));
}
"""


@dataclass(frozen=True)
class Shader:
    name: str
    text: str
    size: int = 0  # the length that the generator was asked for

    @property
    def stage(self) -> str:
        suffix = self.name.split(".")[1]
        return {"vs": "vert", "ps": "frag", "cs": "comp"}.get(suffix, suffix)

    @property
    def lang(self) -> str:
        return "hlsl" if self.name.endswith(".hlsl") else "glsl"

    @property
    def lines(self) -> int:
        return self.text.count("\n")


def _transition(name: str) -> str:
    return downloads.transition(downloads.package("gl-transitions") / "transitions" / f"{name}.glsl")


OWN = ["pbr.vert", "histogram.comp", "pbr.frag", "island.frag", "sprite.vs.hlsl", "lit.ps.hlsl"]
DOWNLOADED: dict[str, Callable[[], str]] = {
    "transition-wind.frag": lambda: _transition("wind"),
    "transition-page-curl.frag": lambda: _transition("InvertedPageCurl"),
    "glmark2-jellyfish.vert": lambda: downloads.glmark2("jellyfish.vert"),
    "glmark2-terrain.frag": lambda: downloads.glmark2("terrain.frag"),
    "lygia-noise.frag": lambda: downloads.lygia(
        [f"generative/{name}" for name in ("curl", "voronoi", "worley", "cnoise", "pnoise", "snoise")],
        "uniform float time;",
        LYGIA_NOISE,
    ),
    "lygia-noise.ps.hlsl": lambda: downloads.lygia_hlsl(
        [f"generative/{name}" for name in ("curl", "voronoi", "worley", "cnoise", "pnoise", "snoise")],
        LYGIA_NOISE_HLSL,
    ),
    "lygia-raymarch.frag": lambda: downloads.lygia(
        [
            "lighting/pbr",
            "sdf",
            "generative/fbm",
            "lighting/raymarch",
            "color/tonemap/aces",
            "color/space/linear2gamma",
        ],
        "uniform vec2 resolution;\n#define RESOLUTION resolution\n#define RAYMARCH_SHADING_FNC pbr\n"
        "#define LIGHT_POSITION vec3(3.0, 9.0, -4.0)\n#define RAYMARCH_MULTISAMPLE 4",
        LYGIA_SCENE,
    ),
}


def load(name: str) -> Shader:
    return Shader(name, DOWNLOADED[name]() if name in DOWNLOADED else downloads.flattened(EXAMPLES / name))


def generated(seed: int) -> list[Shader]:
    return [
        Shader(f"generated-{size}.{suffix}", generator.generate(lang, size, seed), size)
        for size in SIZES
        for lang, suffix in (("glsl", "frag"), ("hlsl", "ps.hlsl"))
    ]


def drawn(seed: int, accepted: Callable[[Shader], bool]) -> list[Shader]:
    """Real shaders that the seed picks: two transitions, and in each language two of lygia's files with a main."""
    groups = [downloads.transitions(), downloads.lygia_programs("glsl"), downloads.lygia_programs("hlsl")]
    shaders = []
    for group in groups:
        names = random.Random(seed).sample(sorted(group), len(group))
        candidates = (Shader(name, group[name]()) for name in names)
        shaders += islice(filter(accepted, candidates), 2)
    return shaders
