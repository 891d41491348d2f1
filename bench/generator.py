"""Fragment shaders of any length, like a material graph's output. A seed gives the same code in GLSL and HLSL.

The entry point reaches every function and uses every value. Only small helpers are called twice, so a compiler that
inlines everything still has work in proportion to the length.
"""

import random
import re

LINES_FOR_A_BLOCK = 1000
LINES_FOR_A_CHAPTER = 150
CALLS_IN_A_FUNCTION = 8

# {1}, {2} and {3} are values with that many components, {k} is a number, {u} a uniform and {t} a texture.
EXPRESSIONS = {
    1: "dot({3}, {3}); max(dot({3}, {3}), 0.0); length({3} - {3}); {1} * {k} + {1}; smoothstep(0.0, {k}, {1}); "
    "clamp({1} * {u}, 0.0, 1.0); pow(abs({1}), {k}); mix({1}, {1}, {k}); 1.0 - {1} * {1}; "
    "sin({2}.x * {k} + frame_time); {1} / ({k} + abs({1})); fract({3}.y * {u}); exp(-{1} * {k}); "
    "({1} > {k} ? {1} : {u}); min({1}, {3}.z); sqrt(max({1}, 0.001)); step({k}, {1}) * {1}",
    2: "{2} * {k} + {3}.xz; vec2({1}, {1}); fract({2} * {u}); {2} - floor({2}); vec2(cos({1}), sin({1})) * {k}; "
    "{2}.yx * {1}; {3}.xy / ({k} + abs({1}))",
    3: "normalize({3} + {3}); {3} * {1}; mix({3}, {3}, {1}); cross({3}, {3}); reflect(-{3}, {3}); vec3({2}, {1}); "
    "vec3({k}, {k}, {k}) * {1} + {3}; SAMPLE({t}, {2}, {k}).rgb * {3}; max({3} - {3}, vec3(0.0, 0.0, 0.0)); "
    "TRANSFORM(frame_view, vec4({3}, 1.0)).xyz; {3}.zxy * {u}; ({3} - frame_eye) * {k}; abs({3}) / ({k} + abs({1}))",
}
TYPES = {1: "float", 2: "vec2", 3: "vec3"}
NAMES = {
    1: "weight fade depth height mask falloff density facing gloss angle radius shadow".split(),
    2: "offset cell flow coord jitter ripple".split(),
    3: "tint albedo bent glow direction scatter ambient halfway bounce sheen".split(),
}
SUBJECTS = "Moss Rust Water Cloth Snow Fog Lava Skin Glass Sand Bark Cloud".split()
VERBS = "shade blend scatter erode light weather layer".split()
REMARKS = [
    "Fades with distance, so that the pattern does not shimmer.",
    "Cheaper than the exact form, and close enough at grazing angles.",
    "Artists set this range in the material editor.",
    "Keeps the energy below one.",
]
CHAPTER = """
// {subject}: {remark}
#define {prefix}_GAIN {gain:.2f}
const float {prefix}_LIMIT = {limit:.3f};
struct {subject} {{
    vec3 colour;
    float amount;
}};

float noise{subject}(vec3 spot, float seed) {{
    vec2 cell = floor(spot.xy * seed);
    return fract(sin(dot(cell, vec2(12.7, 31.1))) * 437.5) + {noise};
}}

void apply{subject}({subject} layer, inout vec3 colour) {{
    colour = mix(colour, layer.colour, clamp(layer.amount, 0.0, 1.0));
}}
"""
HEADS = {
    "glsl": """\
#version 450
layout(location = 0) in vec3 inPlace;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec2 inUv;
layout(location = 0) out vec4 outColour;
layout(set = 0, binding = 1) uniform sampler linearWrap;
layout(set = 0, binding = 2) uniform texture2D albedoMap;
layout(set = 0, binding = 3) uniform texture2D detailMap;""",
    "hlsl": """\
struct Pixel {
    float3 place : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
};
SamplerState linearWrap : register(s1);
Texture2D albedoMap : register(t2);
Texture2D detailMap : register(t3);""",
}
# The rest is written once, in GLSL with a few words in capitals. These patterns make each language of it.
SPELLINGS = {
    "glsl": {
        r"BLOCK (\w+) (\d+) (\d+)": r"layout(set = \2, binding = \3) uniform \1",
        r"SAMPLE\((\w+)": r"textureLod(sampler2D(\1, linearWrap)",
        r"TRANSFORM\((\w+),": r"(\1 *",
        r"MAIN": "void main()",
        r"INPUTS": "vec3 place = inPlace, normal = normalize(inNormal);\n    vec2 uv = inUv;",
        r"RESULT": "outColour =",
    },
    "hlsl": {
        r"BLOCK (\w+) (\d+) (\d+)": r"cbuffer \1 : register(b\3, space\2)",
        r"SAMPLE\((\w+)": r"\1.SampleLevel(linearWrap",
        r"TRANSFORM": "mul",
        r"MAIN": "float4 main(Pixel pixel) : SV_Target",
        r"INPUTS": "vec3 place = pixel.place, normal = normalize(pixel.normal);\n    vec2 uv = pixel.uv;",
        r"RESULT": "return",
        r"\bvec(\d)": r"float\1",
        r"\bmat4": "float4x4",
        r"\bmix\(": "lerp(",
        r"\bfract\(": "frac(",
        r"(?m)^const": "static const",
    },
}


def generate(lang: str, lines: int, seed: int) -> str:
    text = "\n".join([HEADS[lang], *_Program(seed).write(lines - HEADS[lang].count("\n") - 1), ""])
    for pattern, spelling in SPELLINGS[lang].items():
        text = re.sub(pattern, spelling, text)
    return text


class _Program:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines = ["BLOCK Frame 0 0 { mat4 frame_view; vec3 frame_eye; float frame_time; int frame_mode; };"]
        self.uniforms = ["frame_time"]
        self.subject = ""
        self.constants: list[str] = []
        self.uncalled: list[list[str]] = [[]]  # functions, by the height of the calls below them

    def write(self, length: int) -> list[str]:
        blocks = chapters = 0
        while len(self.lines) + sum(map(len, self.uncalled)) + 45 < length:
            if len(self.lines) >= blocks * LINES_FOR_A_BLOCK:
                self._block(blocks)
                blocks += 1
            is_first = len(self.lines) >= chapters * LINES_FOR_A_CHAPTER
            if is_first:
                self._chapter(chapters)
                chapters += 1
            self._function([], self.random.randint(5, 14), 0, is_first)
        body = _Body(self, {2: ["uv"], 3: ["place", "normal"]})
        body.accumulate([name for names in self.uncalled for name in names], 3)
        self.lines += ["MAIN {", "    INPUTS", *body.lines, f"    RESULT vec4({body.result()}, 1.0);", "}"]
        return self.lines

    def _block(self, number: int) -> None:
        self.uniforms = [f"{name}Scale{number}" for name in self.random.sample(NAMES[1], 6)]
        members = [f"    float {name};" for name in self.uniforms]
        self.lines += ["", f"BLOCK Material{number} {1 + number // 8} {number % 8} {{", *members, "};"]

    def _chapter(self, number: int) -> None:
        """The struct, constants and helpers that the next few functions share."""
        self.subject = subject = f"{self.random.choice(SUBJECTS)}{number}"
        self.constants = [f"{subject.upper()}_GAIN", f"{subject.upper()}_LIMIT"]
        noise = _Body(self, {1: ["seed"], 2: ["cell"], 3: ["spot"]})
        self.lines += CHAPTER.format(
            subject=subject,
            prefix=subject.upper(),
            remark=self.random.choice(REMARKS),
            gain=self.random.uniform(0.1, 2),
            limit=self.random.uniform(0.1, 2),
            noise=noise.expression(1),
        ).splitlines()

    def _function(self, calls: list[str], statements: int, height: int, uses_helpers: bool = False) -> None:
        name = f"{self.random.choice(VERBS)}{self.subject}_{len(self.lines)}"
        body = _Body(self, {2: ["uv"], 3: ["place", "normal"]})
        body.accumulate(calls, statements)
        if uses_helpers:
            body.layer()
        self.lines += ["", f"vec3 {name}(vec3 place, vec3 normal, vec2 uv) {{", *body.lines]
        self.lines += [f"    return {body.result()};", "}"]
        if height == len(self.uncalled):
            self.uncalled.append([])
        self.uncalled[height].append(name)
        if len(self.uncalled[height]) == CALLS_IN_A_FUNCTION:
            waiting, self.uncalled[height] = self.uncalled[height], []
            self._function(waiting, 1, height + 1)


class _Body:
    """Statements that build up the local `colour`."""

    def __init__(self, program: _Program, values: dict[int, list[str]]) -> None:
        self.program, self.random = program, program.random
        self.values = {size: values.get(size, []) for size in TYPES}
        self.unused: dict[int, list[str]] = {size: [] for size in TYPES}
        self.lines: list[str] = []
        self.depth = 1
        self.last = ""  # not used twice running, since a compiler may fold x - x

    def accumulate(self, calls: list[str], statements: int) -> None:
        self._declare(1)
        self._add(f"vec3 colour = {self.expression(3)};")
        self.values[3].append("colour")
        for name in calls:
            self._add(f"colour += {name}(place, normal, uv) * {self._number()};")
        kinds = {self._local: 10, self._update: 4}
        if self.program.subject and statements > 3:
            kinds |= {self._branch: 2.5, self._loop: 1.2, self._switch: 0.3, self.layer: 0.8, self._remark: 1.5}
        for kind in self.random.choices(list(kinds), list(kinds.values()), k=statements):
            kind()

    def result(self) -> str:
        spelt = {1: "{}", 2: "{}.xyx", 3: "{}"}
        return " + ".join(["colour", *(spelt[size].format(name) for size in TYPES for name in self.unused[size])])

    def expression(self, size: int) -> str:
        form = self.random.choice(EXPRESSIONS[size].split("; "))
        return re.sub(r"\{(.)\}", lambda hole: self._fill(hole[1]), form)

    def _fill(self, hole: str) -> str:
        if hole == "k":
            return self._number()
        if hole == "t":
            return self.random.choice(["albedoMap", "detailMap"])
        if hole == "u":
            return self.random.choice(self.program.uniforms)
        size = int(hole)
        others = [name for name in self.values[size] if name != self.last] or self.values[size] or ["uv.x"]
        self.last = self.unused[size].pop() if self.unused[size] else self.random.choice(others)
        return self.last

    def _number(self) -> str:
        usual = ["0.5", "2.0", "0.25", "1.0", "4.0", "0.1", *self.program.constants]
        return self.random.choice(usual) if self.random.random() < 0.7 else f"{self.random.uniform(0.01, 8):.2f}"

    def _add(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    def _declare(self, size: int) -> None:
        name = self.random.choice(NAMES[size])
        name += str(len(self.lines)) if name in self.values[size] else ""
        self._add(f"{TYPES[size]} {name} = {self.expression(size)};")
        self.values[size].append(name)
        self.unused[size].append(name)

    def _local(self) -> None:
        self._declare(self.random.choice([1, 1, 1, 2, 3, 3]))

    def _update(self) -> None:
        self._add(f"colour {self.random.choice(['+=', '+=', '-=', '*='])} {self.expression(3)};")

    def _remark(self) -> None:
        self._add(f"// {self.random.choice(REMARKS)}")

    def layer(self) -> None:
        subject, name = self.program.subject, f"layer{len(self.lines)}"
        self._add(f"{subject} {name};")
        self._add(f"{name}.colour = {self.expression(3)};")
        self._add(f"{name}.amount = noise{subject}({self._fill('3')}, {self._fill('1')});")
        self._add(f"apply{subject}({name}, colour);")

    def _scope(self, opening: str, *last: str) -> None:
        self._add(opening)
        self.depth += 1
        name = f"part{len(self.lines)}"
        self._add(f"float {name} = {self.expression(1)};")
        if self.depth == 2 and opening.endswith("{") and self.random.random() < 0.2:
            self._branch()
        self._add(f"colour += ({self.expression(3)}) * {name};")
        for line in last:
            self._add(line)
        self.depth -= 1

    def _branch(self) -> None:
        second = f" && {self._fill('3')}.y < {self._number()}" if self.random.random() < 0.3 else ""
        self._scope(f"if ({self._fill('1')} > {self._number()}{second}) {{")
        if self.random.random() < 0.4:
            self._scope("} else {")
        self._add("}")

    def _loop(self) -> None:
        ending = self.random.choice(["colour *= 1.0 / float(i + 1);", "if (colour.r > 8.0) break;"])
        self._scope(f"for (int i = 0; i < {self.random.choice(['4', '8', 'frame_mode'])}; i++) {{", ending)
        self._add("}")

    def _switch(self) -> None:
        self._add("switch (frame_mode) {")
        for label in ("case 0:", "case 1:", "default:"):
            self._scope(label, "break;")
        self._add("}")
