"""Every member of a buffer keeps its byte offset on every target."""

import itertools
import random

import pytest
from targets import TARGETS, assert_translates

SCALARS = ["float", "int", "uint"]
VECTORS = [f"{prefix}vec{size}" for prefix in ("", "i", "u") for size in (2, 3, 4)]
MATRICES = [f"mat{columns}x{rows}" for columns in (2, 3, 4) for rows in (2, 3, 4)]
BLOCKS = [("std140", "uniform"), ("std430", "uniform"), ("scalar", "uniform")]
BLOCKS += [("std140", "buffer"), ("std430", "buffer"), ("scalar", "buffer")]
HEADER = "#version 450\n#extension GL_EXT_scalar_block_layout : require\nlayout(local_size_x = 1) in;\n"


class RandomBlock:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.structs = {}

    def members(self, depth):
        return [(f"m{index}", self.type(depth), self.sizes()) for index in range(self.random.randint(2, 4))]

    def sizes(self):
        return self.random.choice([[], [], [], [2], [3], [2, 2]])

    def type(self, depth):
        if depth < 2 and self.random.random() < 0.3:
            members = self.members(depth + 1)
            self.structs[f"S{len(self.structs)}"] = members
            return f"S{len(self.structs) - 1}"
        return self.random.choice(self.random.choice([SCALARS, VECTORS, MATRICES]))

    def declare(self, members, orders=("",)):
        return "".join(
            f"{self.random.choice(orders)}{type} {name}{''.join(f'[{size}]' for size in sizes)}; "
            for name, type, sizes in members
        )

    def index(self, number):
        return self.random.choice([f"[{number}]", f"[zero + {number}]"])

    def leaves(self, members, base):
        """The expression, type and size of each scalar and vector, some by computed indices."""
        for name, type, sizes in members:
            for indices in itertools.product(*map(range, sizes)):
                place = f"{base}.{name}{''.join(map(self.index, indices))}"
                if type in self.structs:
                    yield from self.leaves(self.structs[type], place)
                elif type in MATRICES:
                    yield from (
                        (place + self.index(column), f"vec{type[5]}", int(type[5])) for column in range(int(type[3]))
                    )
                else:
                    yield place, type, int(type[-1]) if type in VECTORS else 1


def shader(seed):
    block = RandomBlock(seed)
    layout, kind = BLOCKS[seed % len(BLOCKS)]
    members = block.members(0)
    declared = block.declare(members, ["", "layout(row_major) ", "layout(column_major) "])
    leaves = list(block.leaves(members, "given"))[:150]
    lines = [
        f"results[{at}] = vec4({', '.join([place] + ['0.0'] * (4 - size))});"
        for at, (place, _, size) in enumerate(leaves)
    ]
    lines += [f"copy.{name} = given.{name};" for name, _, _ in members[:2]]
    lines += [
        f"{place} = {type}({at});" for at, (place, type, _) in enumerate(block.leaves(members[2:], "copy")) if at < 40
    ]
    return f"""{HEADER}{"".join(f"struct {name} {{ {block.declare(parts)}}};" for name, parts in block.structs.items())}
        layout(binding = 0, {layout}) {kind} Given {{ {declared} }} given;
        layout(binding = 1, std430) buffer Results {{ vec4 results[]; }};
        layout(binding = 2, {block.random.choice(["std140", "std430"])}) buffer Copy {{ {declared} }} copy;
        void main() {{
            int zero = int(gl_LocalInvocationID.x);
            {chr(10).join(lines)}
        }}"""


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("target", TARGETS)
def test_random_block(runner, target, seed):
    assert_translates(runner, target, shader(seed), "comp", ["ours", "glslang"][seed // len(BLOCKS) % 2])


TRAPS = {
    "a scalar after a vec3": ("", "std140", "vec3 a; float b; vec3 c;", "vec4(u.a + u.c, u.b)"),
    "a scalar after a matrix in a struct": (
        "struct S { mat3 m; float f; float a[2]; float g; };",
        "std140",
        "S s[2];",
        "vec4(u.s[1].m[2] + u.s[1].a[1], u.s[1].f + u.s[0].g)",
    ),
    "a scalar after a small struct": (
        "struct I { float x; }; struct S { I i; float y; };",
        "std140",
        "S s; float z;",
        "vec4(u.s.i.x, u.s.y, u.z, 0.0)",
    ),
    "row-major matrices in an array of structs": (
        "struct S { vec2 v; mat2x3 m; mat4x2 n[2]; };",
        "std140, row_major",
        "S s[2];",
        "vec4(u.s[1].m * u.s[1].v, (u.s[1].n[1] * vec4(1, 2, 3, 4)).y)",
    ),
    "a std430 array": ("", "std430", "float a[5]; vec2 b[3];", "vec4(u.a[i], u.a[4], u.b[i])"),
    "explicit offsets": (
        "",
        "std140",
        "layout(offset = 20) float a; layout(offset = 72) vec2 b;",
        "vec4(u.a, u.b, 1.0)",
    ),
}


@pytest.mark.parametrize("trap", TRAPS)
@pytest.mark.parametrize("target", TARGETS)
def test_common_trap(runner, request, target, trap):
    if target == "hlsl-slang" and "row-major" in trap:
        request.applymarker(pytest.mark.xfail(reason="Slang ignores column_major on an array of matrices"))
    structs, layout, members, value = TRAPS[trap]
    source = f"""{HEADER}{structs}
        layout(binding = 0, {layout}) uniform U {{ {members} }} u;
        layout(binding = 1, std430) buffer Results {{ vec4 results[]; }};
        void main() {{ uint i = gl_WorkGroupID.y; results[i] = {value}; }}"""
    assert_translates(runner, target, source, "comp")
