"""Texture addressing in every dimension, against the software Vulkan driver, and the instruction that each gets."""

import amdhost
import numpy as np
import pytest
from amd_shaders import binary, fragment, report
from llvm_tools import check_against_llvm_mc

# The model does not filter across a cube's edges, so directions stay near the middle of a face, of all six in turn.
_DIRECTION = """int face = (p.x / 2 + p.y / 2) % 6;
    vec3 d = vec3(1, clamp(v.xy, 0, 1) * 0.8 - 0.4) * (face % 2 == 0 ? 1.5 : -2);
    d = face < 2 ? d : face < 4 ? d.yxz : d.zyx;"""
_LAYER = "(p.x - 3) * 0.37"
_FOUR = "ivec2[](ivec2(1, 2), ivec2(-3, 0), ivec2(0, -8), ivec2(7, 7))"
# For each type: expressions, with the instruction that each must become.
CASES = {
    "sampler1D": {
        "texture(t, v.x)": "sample",
        "textureProjOffset(t, vec2(v.x, w.x + 3), -2, 1.0)": "sample_b_o",
        "textureGrad(t, v.x, 0.11, 0.02)": "sample_d",
        "texelFetch(t, p.x, 1)": "load_mip",
        "textureSize(t, p.x & 3), textureQueryLevels(t), 0, 0": "get_resinfo",
    },
    "sampler1DArray": {
        f"textureLod(t, vec2(v.x, {_LAYER}), 1.5)": "sample_l",
        "textureGradOffset(t, vec2(v.x, p.y), 0.01, 0.09, 3)": "sample_d_o",
        "texelFetchOffset(t, ivec2(p.x, p.y & 3), 0, 2)": "load",
        "textureSize(t, 2), 0, 0": "get_resinfo",
    },
    "sampler2D": {
        "texture(t, v.xy).wy, 0, 0": "sample",
        "textureLodOffset(t, v.xy, 0, ivec2(-8, 7))": "sample_lz_o",
        "textureGrad(t, v.xy, vec2(0.1, 0.02), vec2(-0.01, 0.07))": "sample_d",
        "textureClampARB(t, v.xy, 2.5, 0.5)": "sample_b_cl",
        "textureGatherOffset(t, v.xy, p - 8, 2)": "gather4_lz_o",
        f"textureGatherOffsets(t, v.xy, {_FOUR}, 1)": "gather4_lz_o",
        "textureQueryLod(t, v.xy * 3), 0, 0": "get_lod",
    },
    "sampler2DShadow": {
        "textureProj(t, vec4(v.xyz, w.x + 3)), 0, 0, 0": "sample_c",
        "textureLodOffset(t, v.xyz, 1, ivec2(1, -2))": "sample_c_l_o",
        "textureGather(t, v.xy, w.x)": "gather4_c_lz",
    },
    "isampler2D": {"textureLod(t, v.xy, 2)": "sample_l", "texelFetch(t, p / 4, 2)": "load_mip"},
    "sampler2DArray": {
        f"texture(t, vec3(v.xy, {_LAYER}), -0.5)": "sample_b",
        "textureGather(t, vec3(v.xy, p.x & 3), 3)": "gather4_lz",
        "texelFetch(t, ivec3(p / 2, p.x & 3), 1)": "load_mip",
        "textureSize(t, 1), 0": "get_resinfo",
    },
    "sampler2DArrayShadow": {
        "textureGradOffset(t, vec4(v.xy, p.y & 3, w.x), vec2(0.1, 0), vec2(0, 0.01), ivec2(2, 1))": "sample_c_d_o",
    },
    "sampler3D": {
        "textureOffset(t, v.xyz, ivec3(1, -2, 3))": "sample_o",
        "textureGrad(t, v.xyz, vec3(0.1, 0.02, 0.5), vec3(0.03, 0.2, 0))": "sample_d",
        "texelFetch(t, ivec3(p.x, p.y / 2, p.x & 3), 0)": "load",
        "textureSize(t, 1), 0": "get_resinfo",
    },
    "samplerCube": {
        "textureLod(t, d, 0.5)": "sample_l",
        "textureGather(t, d, 1)": "gather4_lz",
        "textureSize(t, 1), 0, 0": "get_resinfo",
    },
    "samplerCubeArray": {f"textureLod(t, vec4(d, {_LAYER}), 0)": "sample_lz", "textureSize(t, 0), 0": "get_resinfo"},
    "samplerCubeArrayShadow": {"textureGather(t, vec4(d, p.x & 3), w.x)": "gather4_c_lz"},
    "sampler2DMS": {"texelFetch(t, p, p.x & 3)": "load", "textureSize(t), textureSamples(t), 0": "get_resinfo"},
    "sampler2DMSArray": {"texelFetch(t, ivec3(p, p.y & 3), p.x & 3)": "load", "textureSize(t), 0": "get_resinfo"},
    "samplerBuffer": {"texelFetch(t, p.x + 16 * p.y)": "", "textureSize(t)": ""},
}
# A texel of its own for each of 32 invocations.
STORAGE = {
    "image1D": "i",
    "image1DArray": "ivec2(i, i & 3)",
    "image2D": "ivec2(i, i / 3)",
    "image2DArray": "ivec3(i, i / 3, i & 3)",
    "image3D": "ivec3(i / 2, i / 5, i & 3)",
    "imageCube": "ivec3(i / 2, i / 3, i % 6)",
    "imageCubeArray": "ivec3(i / 2, i / 3, i % 24)",
    "image2DMS": "ivec2(i, i / 3), i & 3",
    "image2DMSArray": "ivec3(i, i / 3, i % 3), i & 3",
    "imageBuffer": "i * 9",
}


def gpus_for(source):
    """The chips that have rules of their own for the images in it."""
    special = {"gfx803": ("Buffer", "CubeArray"), "gfx900": ("1D",)}
    return ["gfx1201", *(gpu for gpu, words in special.items() if any(word in source for word in words))]


def sampling_shader(type, expressions):
    return fragment(f"layout(binding = 0) uniform {type} t;", list(expressions), _DIRECTION)


def assert_same_as_driver(runner, source, stage):
    expected = runner.run(binary(source, stage))
    assert not expected.trivial
    for gpu in gpus_for(source):
        assert expected.differs(amdhost.run(binary(source, stage), gpu)) is None, gpu


@pytest.mark.parametrize("type", CASES)
def test_sampling_reads_the_right_texels(type, runner):
    assert_same_as_driver(runner, sampling_shader(type, CASES[type]), "frag")


@pytest.mark.parametrize("type", CASES)
def test_each_line_gets_its_instruction(type):
    source = sampling_shader(type, CASES[type])
    for gpu in ("gfx600", "gfx900", "gfx1030", "gfx1100"):
        result = report(source, "frag", gpu)
        check_against_llvm_mc(result)
        (text,) = result.sources.values()
        found = {(text[image.line].partition("vec4(")[2][:-2], image.opcode) for image in result.images}
        assert found == {(expression, f"image_{opcode}") for expression, opcode in CASES[type].items() if opcode}


@pytest.mark.parametrize("type", STORAGE)
def test_storage_images_are_addressed_rightly(type, runner):
    source = f"""layout(local_size_x = 32) in;
        layout(binding = 0, rgba32f) uniform {type} colours; layout(binding = 1, r32ui) uniform u{type} counts;
        void main() {{
            int i = int(gl_LocalInvocationIndex);
            imageAtomicAdd(counts, {STORAGE[type]}, i);
            if (gl_WorkGroupID == uvec3(0))
                imageStore(colours, {STORAGE[type]}, imageLoad(colours, {STORAGE[type]}).wxyz + float(imageSize(colours)));
        }}"""
    assert_same_as_driver(runner, source, "comp")
    for gpu in gpus_for(source):
        check_against_llvm_mc(report(source, "comp", gpu))


def test_cube_gradients_choose_the_level_that_the_neighbours_would():
    """The projected gradients against the differences between lanes, which go through none of that code."""
    step = "d += (vec3(0.01, -0.006, 0.008) * (p.x & 1) + vec3(-0.004, 0.003, 0.009) * (p.y & 1));"
    constant = _DIRECTION.replace("clamp(v.xy, 0, 1)", "vec2(p / 2) / 8")
    source = fragment(
        "layout(binding = 0) uniform samplerCube t;",
        ["texture(t, d, 5.0)", "textureGrad(t, d, dFdx(d) * 32, dFdy(d) * 32)", "textureLod(t, d, 0)"],
        constant + step,
    )
    values = amdhost.run(binary(source, "frag")).values
    np.testing.assert_allclose(values["location 1.x"], values["location 0.x"], atol=0.01)
    assert not np.allclose(values["location 2.x"], values["location 0.x"], atol=0.1)


def test_subpass_inputs_are_read_at_the_pixel(runner):
    declaration = "layout(binding = 0, input_attachment_index = 0) uniform subpassInput t;"
    assert_same_as_driver(runner, fragment(declaration, ["subpassLoad(t)"]), "frag")


def test_the_mask_is_cut_to_the_components_in_use():
    (image,) = report(sampling_shader("sampler2D", ["texture(t, v.xy).wy, 0, 0"]), "frag").images
    assert image.vdata == 2
    assert "dmask:0xa" in image.assembly


def test_a_level_that_turns_out_to_be_zero_is_folded():
    source = sampling_shader("sampler2D", ["texelFetch(t, p, p.x - p.x)", "textureLod(t, v.xy, float(p.y * 0))"])
    assert {image.opcode for image in report(source, "frag").images} == {"image_load", "image_sample_lz"}


def test_reads_of_all_samples_become_one_instruction():
    result = report(
        sampling_shader("sampler2DMS", [", ".join(f"texelFetch(t, p, {n}).y" for n in range(4))]), "frag", "gfx1201"
    )
    check_against_llvm_mc(result)
    assert [(image.opcode, image.dim, image.line > 0) for image in result.images] == [
        ("image_msaa_load", "2dmsaa", True)
    ]


def test_a_sparse_read_has_a_dword_for_residency():
    before = "vec4 texel; bool resident = sparseTexelsResidentARB(sparseTexelFetchARB(t, p, 3, texel));"
    result = report(fragment("layout(binding = 0) uniform sampler2D t;", ["resident ? texel : v"], before), "frag")
    check_against_llvm_mc(result)
    assert [(image.opcode, image.vdata, image.vaddr) for image in result.images] == [("image_load_mip", 5, 3)]


def test_reads_that_are_moved_out_of_a_loop_keep_their_lines():
    source = fragment(
        "layout(binding = 0) uniform sampler2D a; layout(binding = 1) uniform sampler3D b;",
        ["sum"],
        "vec4 sum = v; for (int i = 0; i < p.x; i++) {\nsum *= texelFetch(a, p, 0);\nsum += texelFetch(b, p.xyy, 0);\n}",
    )
    result = report(source, "frag", "gfx900")
    (text,) = result.sources.values()
    assert {image.dim: text[image.line][:6] for image in result.images} == {"2d": "sum *=", "3d": "sum +="}
