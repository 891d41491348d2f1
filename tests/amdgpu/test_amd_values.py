"""The lowering, run on the host, must compute what the software Vulkan driver computes."""

import amdhost
import numpy as np
import pytest
from amd_shaders import binary, fragment, report
from llvm_tools import check_against_llvm_mc
from spvrun.outputs import UNWRITTEN

COMPUTE = {
    "reduction with barriers": """
        layout(local_size_x = 96) in;
        layout(binding = 0) readonly buffer In { float values[]; };
        layout(binding = 1) buffer Out { float sums[]; };
        shared float partial[128];
        void main() {
            uint i = gl_LocalInvocationIndex, group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
            partial[i] = values[(i + group) % 16] * i;
            barrier();
            for (uint step = 64; step > 0; step >>= 1) {
                if (i < step && i + step < 96) partial[i] += partial[i + step];
                barrier();
            }
            if (i == 95) sums[group] = partial[0];
        }""",
    "tile transposed in shared memory": """
        layout(local_size_x = 8, local_size_y = 8, local_size_z = 2) in;
        layout(binding = 0, rgba32f) readonly uniform image2D source;
        layout(binding = 1, rgba32f) writeonly uniform image3D target;
        struct Cell { vec3 colour; bool odd; };
        shared Cell tile[2][8][9];
        void main() {
            uvec3 l = gl_LocalInvocationID, g = gl_GlobalInvocationID;
            tile[l.z][l.y][l.x] = Cell(imageLoad(source, ivec2(g.x + l.z, g.y & 15)).rgb, (g.x & 1) == 1);
            barrier();
            Cell cell = tile[1 - l.z][l.x][l.y];
            if (g.y < 8) imageStore(target, ivec3(g), vec4(cell.colour, cell.odd));
        }""",
    "atomics": """
        layout(local_size_x = 40) in;
        layout(binding = 0) buffer B { uint sum, bits, flips, most, swapped; int least; float real; uint64_t wide; };
        layout(binding = 1, r32i) uniform iimage2DArray counts;
        layout(binding = 2, r32ui) uniform uimageBuffer line;
        layout(binding = 3, r32f) uniform image2D heat;
        shared uint tally[5] = {};
        void main() {
            uint i = gl_LocalInvocationIndex;
            atomicAdd(tally[i % 5], i);
            barrier();
            atomicAdd(sum, tally[i % 3]); atomicOr(bits, 1u << i % 20); atomicXor(flips, i * gl_WorkGroupID.y);
            atomicMax(most, i - 3); atomicMin(least, 7 - int(i)); atomicAdd(real, 0.25);
            for (uint seen = 0, old; (old = atomicCompSwap(swapped, seen, seen + 2)) != seen;) seen = old;
            imageAtomicMin(counts, ivec3(i % 4, i % 3, i % 2), -int(i));
            imageAtomicAdd(line, int(i % 7), i);
            imageAtomicAdd(heat, ivec2(i % 4, 1), 0.5);
        }""",
    "layouts": """
        layout(local_size_x = 1) in;
        struct Mixed { float16_t h; u8vec3 b; double d; i16vec2 s; mat2x3 m[2]; };
        layout(binding = 0, row_major) uniform U { mat3x4 rows[2]; layout(column_major) mat4x3 columns; int k; };
        layout(binding = 1, scalar) readonly buffer In { Mixed given[3]; vec3 rest[]; };
        layout(binding = 2, row_major) buffer Out { Mixed copied; mat4 product; vec4 picked; mat3 outer; uint count; };
        layout(push_constant) uniform P { vec3 push; float table[4]; };
        void main() {
            copied = given[k % 3];
            product = rows[k & 1] * columns;
            picked = vec4(rows[1][k % 3][k], table[k], push * columns[k], given[1].m[k & 1][1].z);
            outer = inverse(outerProduct(push, rest[2]) + transpose(mat3(columns)) * 4);
            count = rest.length();
        }""".replace("push * columns[k]", "dot(push, columns[k])"),
    "control flow": """
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer B { int results[24]; };
        layout(constant_id = 3) const int ROUNDS = 5;
        const int PRIMES[20] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71};
        int calls = 1;
        bool search(inout int x, out int steps) {
            for (steps = 0; steps < ROUNDS * 2; steps++) {
                switch (x % 5) {
                    case 0: x += 7;
                    case 1: x *= 3; break;
                    case 3: if (x > 90) return true; x += 11; continue;
                    default: x -= calls++;
                }
                x = abs(x) + 1;
            }
            return false;
        }
        void main() {
            int id = int(gl_GlobalInvocationID.x + 8 * gl_GlobalInvocationID.y), x = PRIMES[id % 20], steps;
            int local[ROUNDS];
            [[dont_unroll]] for (int i = 0; i < ROUNDS; i++) local[(i + id) % ROUNDS] = i * i;
            bool found = id > 2 && search(x, steps) || search(x, steps);
            results[id] = x * 100 + steps * 10 + int(found) + local[2] * 100000;
        }""",
    "non-uniform descriptors": """
        layout(local_size_x = 8) in;
        layout(binding = 0) uniform sampler2D all[];
        layout(set = 1, binding = 0) uniform texture2D some[4]; layout(set = 1, binding = 1) uniform sampler how;
        layout(set = 2, binding = 3) uniform U { vec4 u; int k; } us[4];
        layout(set = 2, binding = 4) buffer B { vec4 results[12]; } bs[4];
        void main() {
            int id = int(gl_GlobalInvocationID.x + 16 * gl_GlobalInvocationID.y);
            vec2 at = vec2(id) / 37;
            bs[nonuniformEXT(id & 3)].results[id / 4] = textureLod(all[nonuniformEXT(id & 15)], at, 1)
                + textureLod(nonuniformEXT(sampler2D(some[id % 3], how)), at, 0) * 2
                + us[nonuniformEXT(id / 16)].u + texelFetch(all[us[2].k], ivec2(id & 15), 0);
        }""",
    "derivatives in quads": """#version 460
        #extension GL_KHR_compute_shader_derivatives : enable
        layout(local_size_x = 6, local_size_y = 4) in; layout(derivative_group_quadsKHR) in;
        layout(binding = 0) buffer B { vec4 results[24]; };
        void main() {
            vec2 at = gl_LocalInvocationID.xy;
            float height = at.x * at.x * (at.y * at.y + 1);
            results[gl_LocalInvocationIndex] = vec4(at, dFdxFine(height), dFdyFine(height));
        }""",
    "integers": """
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer B { ivec4 results[96]; };
        void main() {
            int id = int(gl_GlobalInvocationID.x + 8 * gl_GlobalInvocationID.y), x = (id - 9) * 123456789;
            uint carry, borrow, high, low;
            umulExtended(uint(x), 0x9abcdef1u, high, low);
            results[4 * id] = ivec4(findMSB(x), findLSB(x), bitCount(x), bitfieldReverse(x));
            results[4 * id + 1] = ivec4(bitfieldExtract(x, id % 9, id), bitfieldInsert(x, -77, 8, id + 1), x / 7, x >> id);
            results[4 * id + 2] = ivec4(uaddCarry(x, x, carry) + carry, usubBorrow(id, x, borrow) + borrow, high, low);
            results[4 * id + 3] = ivec4(int64_t(x) * x >> 35, int8_t(x), packSnorm4x8(vec4(id - 9, 3, -40, 9) / 13), sign(x));
        }""",
}
FRAGMENT = {
    "functions": fragment(
        "",
        [
            "atan(v - 1, w - 1)",
            "asin(fract(v) * 2 - 1) + 2 * acos(fract(w) * 2 - 1) + atan(v * 9) + 5",
            "sinh(v) + cosh(w) + tanh(v * 9) + asinh(w) + acosh(abs(v) + 1) + atanh(fract(w) * 0.9)",
            "pow(abs(v) + 0.1, w) + exp(v) + log(abs(w) + 1) + inversesqrt(abs(v) + 1) + tan(v * 0.5) + 9",
            "refract(normalize(v), normalize(w), 1.2) + reflect(v, w) + faceforward(v, w, v - 1) + 30",
            "smoothstep(0.2, 1.5, v) + mix(v, w, v.x) + step(0.7, w) + sign(w) + cross(v.xyz, w.xyz).xyzx + 9",
            "determinant(mat4(v, w, w.wzxy + 1, 1, 2, 3, 5)) + 99, distance(v, w), ldexp(v.xy, p - 8)",
        ],
    ),
    "interpolation": fragment(
        """layout(location = 2) flat in ivec3 whole; layout(location = 3) noperspective in vec2 straight;
        layout(location = 3, component = 2) noperspective in float third;
        layout(location = 4) in Block { vec2 list[3]; flat mat2 matrix; };""",
        [
            "v",
            "whole, third",
            "straight, list[p.x % 3]",
            "matrix",
            "gl_FragCoord",
            "gl_FrontFacing, gl_ClipDistance[1], 0, 1",
        ],
        "gl_FragDepth = fract(w.x);",
    ),
    "derivatives": fragment("", ["dFdxFine(v * w)", "dFdyFine(v * w)", "fwidthFine(w)"]),
    "discard and demote": fragment(
        "layout(binding = 0) buffer B { uint alive[256]; };",
        ["dFdxFine(v)"],
        "if (p.y / 2 == 3) discard; if (p.x % 3 == 0) demote; alive[p.y * 16 + p.x] = 9;",
    ),
}
VERTEX = {
    "attributes and exports": """
        layout(location = 0) in vec3 position; layout(location = 2) in mat2 turn; layout(location = 5) in uvec2 index;
        layout(binding = 0) uniform U { mat4 bones[4]; };
        layout(location = 1) out vec2 turned; layout(location = 1, component = 3) out float last;
        layout(location = 4) flat out ivec2 ids[2];
        out float gl_ClipDistance[3]; out float gl_CullDistance[2];
        void main() {
            gl_Position = bones[index.y] * vec4(position, 1);
            gl_PointSize = position.z;
            for (int i = 0; i < 3; i++) gl_ClipDistance[i] = position[i] * 2;
            gl_CullDistance[1] = turn[1].x;
            turned = turn * position.xy; last = 4;
            ids[gl_InstanceIndex] = ivec2(gl_VertexIndex, index.x);
        }""",
}
SHADERS = {
    name: (source, stage)
    for stage, sources in {"comp": COMPUTE, "frag": FRAGMENT, "vert": VERTEX}.items()
    for name, source in sources.items()
}


@pytest.mark.parametrize("name", SHADERS)
def test_computes_what_the_driver_does(name, runner):
    source, stage = SHADERS[name]
    expected = runner.run(binary(source, stage))
    assert not expected.trivial
    for values in expected.values.values():  # the driver's clipper spoils `noperspective` inputs of some triangles
        values.view(np.uint32)[np.isnan(values)] = UNWRITTEN
    for gpu in ("gfx600", "gfx1030" if stage == "vert" else "gfx1201"):
        assert expected.differs(amdhost.run(binary(source, stage), gpu)) is None, gpu


@pytest.mark.parametrize("name", SHADERS)
def test_assembles_for_every_generation(name):
    source, stage = SHADERS[name]
    targets = [("gfx600", 64), ("gfx700", 64), ("gfx803", 64), ("gfx900", 64), ("gfx1010", 64), ("gfx1030", 32)]
    for gpu, wave in targets + [("gfx1100", 64), ("gfx1201", 32)] * (stage != "vert"):
        check_against_llvm_mc(report(source, stage, gpu, wave))


# Each check compares a subgroup operation with a loop over the lanes that take part, and sets a bit if they differ.
SUBGROUPS = """
    layout(local_size_x = 48) in;
    layout(binding = 0) buffer B { uint wrong[48]; };
    uint lane, first, bits = 0, checks = 0;
    bool on(uint l) { return all(bvec2(first + l < 48, l % 7)); }
    int f(uint l) { return int((first + l) * 37 % 101) - 50; }
    void check(bool right) { bits |= uint(!right) << checks++; }
    #define SCAN(T, got, start, step, within) { T a = start; \\
        for (uint l = 0; l < gl_SubgroupSize; l++) { T b = T(f(l)), c = step; a = all(bvec2(on(l), within)) ? c : a; } check(got == a); }
    void main() {
        lane = gl_SubgroupInvocationID; first = gl_SubgroupID * gl_SubgroupSize;
        if (gl_WorkGroupID != uvec3(0)) return;
        if (on(lane)) {
            int x = f(lane);
            SCAN(int, subgroupAdd(x), 0, a + b, true)
            SCAN(float, subgroupInclusiveAdd(float(x)), 0, a + b, l <= lane)
            SCAN(int, subgroupExclusiveMin(x), 0x7fffffff, min(a, b), l < lane)
            SCAN(uint, subgroupExclusiveMax(uint(x)), 0, max(a, b), l < lane)
            SCAN(int64_t, subgroupInclusiveXor(int64_t(x)), 0, a ^ b, l <= lane)
            SCAN(int16_t, subgroupClusteredMax(int16_t(x), 8), int16_t(-99), max(a, b), l / 8 == lane / 8)
            SCAN(int, subgroupClusteredMul(x, 2), 1, a * b, l / 2 == lane / 2)
            SCAN(bool, subgroupExclusiveAnd(x != 0), true, a && b, l < lane)
            uvec4 positive = subgroupBallot(x > 0);
            SCAN(int, subgroupBallotBitCount(positive), 0, a + int(b > 0), true)
            SCAN(int, subgroupBallotInclusiveBitCount(positive), 0, a + int(b > 0), l <= lane)
            SCAN(int, subgroupBallotFindMSB(positive), -1, b > 0 ? int(l) : a, true)
            SCAN(int, subgroupBallotBitCount(positive & gl_SubgroupGtMask), 0, a + int(b > 0), l > lane)
            check(subgroupInverseBallot(positive) == x > 0 && subgroupElect() == (lane == 1));
            check(subgroupBroadcastFirst(x) == f(1) && subgroupBroadcast(x, 9) == f(9));
            check(subgroupAll(x < 51) && !subgroupAll(x > 0) && subgroupAny(x > 0) && !subgroupAllEqual(x));
            uint far = (lane * 5 + 33) % gl_SubgroupSize, next = (lane + 3) % gl_SubgroupSize;
            int shuffled = subgroupShuffle(x, far), rotated = subgroupRotate(x, 3), up = subgroupShuffleUp(x, 1);
            check((!on(far) || shuffled == f(far)) && (!on(next) || rotated == f(next)) && (!on(lane - 1) || up == f(lane - 1)));
            int across = subgroupQuadSwapDiagonal(x), third = subgroupQuadBroadcast(x, 2);
            check((!on(lane ^ 3) || across == f(lane ^ 3)) && (!on(lane & ~3 | 2) || third == f(lane & ~3 | 2)));
        }
        wrong[gl_LocalInvocationIndex] = bits + (checks << 24);
    }"""


@pytest.mark.parametrize(("gpu", "wave"), [("gfx700", 64), ("gfx900", 64), ("gfx1030", 32), ("gfx1201", 64)])
def test_subgroup_operations_agree_with_loops(gpu, wave):
    (memory,) = amdhost.run(binary(SUBGROUPS, "comp"), gpu, wave).memories.values()
    assert memory.after.view(np.uint32).tolist() == [17 << 24 if index % wave % 7 else 0 for index in range(48)]
    check_against_llvm_mc(report(SUBGROUPS, "comp", gpu, wave))


def test_the_subgroup_checks_hold_on_the_driver_too(runner):
    source = SUBGROUPS.replace("(x, 9) == f(9)", "(x, 5) == f(5)").replace("!subgroupAll(x > 0)", "true")
    (memory,) = runner.run(binary(source, "comp")).memories.values()
    assert set(memory.after.view(np.uint32).tolist()) == {0, 17 << 24}


@pytest.mark.parametrize(
    "pair",
    [
        ("interpolateAtOffset(n, vec2(0.25, -0.5))", "n + dFdx(n) * 0.25 - dFdy(n) * 0.5"),
        ("dFdxCoarse(v * v)", "subgroupQuadBroadcast(dFdxFine(v * v), 0)"),
        ("dFdyCoarse(v * v)", "subgroupQuadBroadcast(dFdyFine(v * v), 0)"),
    ],
)
def test_identities_that_the_driver_does_not_keep(pair):
    values = amdhost.run(binary(fragment("layout(location = 2) noperspective in vec4 n;", pair), "frag")).values
    for channel in "xyzw":
        assert values[f"location 0.{channel}"].any()
        np.testing.assert_allclose(values[f"location 0.{channel}"], values[f"location 1.{channel}"], atol=1e-5)
