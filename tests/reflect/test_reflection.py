import json

import pytest
import reference

import shadewright as sw
from shadewright.cli.main import main

FRAGMENT = """#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference : require
layout(location = 1, component = 2) flat in ivec2 cell;
layout(location = 2) in Surface { mat3 frame; flat dvec4 wide; vec2 uv; } surface;
layout(location = 0, index = 1) out vec4 colour;
layout(constant_id = 1) const int N = 2;
layout(constant_id = 2) const bool fast = true;
layout(constant_id = 5) const double far = 1e100;
struct Light { vec3 direction; float power; vec2 cone[2]; };
layout(buffer_reference) buffer Link;
layout(buffer_reference) buffer Link { Link next; float weight; };
layout(set = 1, binding = 0) uniform Scene {
    float exposure; Light lights[2][3]; layout(row_major) mat2x3 skew; mat3 tint[2]; float sized[N * 2 + 1];
} scene[2];
layout(set = 1, binding = 1) readonly buffer Points { uint count; vec3 points[]; };
layout(binding = 3) uniform sampler2DArrayShadow shadows[];
layout(binding = 2, rgba8ui) writeonly uniform uimage2D marks;
layout(binding = 4) uniform textureCube sky;
layout(binding = 5) uniform sampler smoothly;
layout(binding = 6) uniform itextureBuffer table;
layout(binding = 7, input_attachment_index = 2) uniform subpassInputMS before;
layout(push_constant) uniform Push { layout(offset = 16) Link first; } push;
float total() { return scene[1].exposure + push.first.weight; }
void main() { colour = vec4(total(), gl_FragCoord.x, surface.uv); }
"""


@pytest.fixture(scope="module")
def binary():
    return reference.glslang(FRAGMENT, "frag")


@pytest.fixture(scope="module")
def reflection(binary):
    return sw.reflect(sw.Module.from_bytes(binary))


def test_layouts_agree_with_spirv_cross(binary, reflection):
    theirs = json.loads(reference.tool("spirv-cross", binary, "--reflect", "json"))

    def compare(members, type):
        for ours, other in zip(members, theirs["types"][type]["members"], strict=True):
            assert (ours.name, ours.offset, ours.matrix_stride) == (
                other["name"],
                other["offset"],
                other.get("matrix_stride"),
            )
            assert (ours.array_stride, bool(ours.row_major)) == (
                other.get("array_stride"),
                other.get("row_major", False),
            )
            if ours.struct:
                compare(ours.members, other["type"])

    blocks = theirs["ubos"] + theirs["ssbos"] + theirs["push_constants"]
    assert len(blocks) == 3
    for block in blocks:
        compare(reflection.resource(block["name"]).members, block["type"])


def test_members(reflection):
    scene = reflection.resource("scene")
    assert [(each.type, each.size) for each in scene.members] == [
        ("float", 4), ("Light[2][3]", 288), ("mat2x3", 48), ("mat3[2]", 96), ("float[5]", 80),
    ]  # fmt: skip
    cone = scene.member("lights.cone")
    assert (cone.offset, cone.absolute_offset, scene.member("lights").array_strides) == (16, 32, [144, 48])
    assert (scene.size, reflection.resource("Points").size) == (528, 16)
    assert reflection.push_constants[0].member("first").pointee == "Link"
    assert [(each.name, each.size) for each in reflection.referenced_structs] == [("Link", 12)]


def test_resources(reflection):
    assert [(r.set, r.binding, r.name, r.kind, r.type, r.count, r.access, r.used_by) for r in reflection.resources] == [
        (0, 2, "marks", "storage_image", "uimage2D", 1, "write", []),
        (0, 3, "shadows", "combined_image_sampler", "sampler2DArrayShadow[1]", 1, None, []),
        (0, 4, "sky", "sampled_image", "textureCube", 1, None, []),
        (0, 5, "smoothly", "sampler", "sampler", 1, None, []),
        (0, 6, "table", "uniform_texel_buffer", "itextureBuffer", 1, None, []),
        (0, 7, "before", "input_attachment", "subpassInputMS", 1, None, []),
        (1, 0, "scene", "uniform_buffer", "Scene[2]", 2, None, ["main"]),
        (1, 1, "Points", "storage_buffer", "Points", 1, "read", []),
        (None, None, "push", "push_constant", "Push", 1, None, ["main"]),
    ]
    assert reflection.resource("marks").image.format == "Rgba8ui"
    assert reflection.resource("before").input_attachment_index == 2


def test_inputs_outputs_and_constants(reflection):
    (entry,) = reflection.entry_points
    cell, surface, position = entry.inputs
    assert (entry.stage, entry.resources, entry.outputs[0].index) == ("frag", ["scene", "push"], 1)
    assert (cell.type, cell.location, cell.component, cell.qualifiers, cell.used) == ("ivec2", 1, 2, ["Flat"], False)
    assert [(each.name, each.location) for each in surface.members] == [("frame", 2), ("wide", 5), ("uv", 7)]
    assert position.built_in == "FragCoord"
    constants = [
        (each.name, each.id, each.type, each.size, each.default) for each in reflection.specialization_constants
    ]
    assert sorted(constants) == [("N", 1, "int", 4, 2), ("far", 5, "double", 8, 1e100), ("fast", 2, "bool", 4, True)]


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
def test_workgroup_size(env):
    source = "#version 450\nlayout(local_size_x = 8, local_size_y = 4, local_size_y_id = 9) in; void main() {}"
    (entry,) = sw.reflect(sw.Module.from_bytes(reference.glslang(source, "comp", env=env))).entry_points
    assert (entry.workgroup_size, entry.workgroup_size_ids) == ([8, 4, 1], [None, 9, None])


def test_each_entry_point_has_its_own_resources():
    b = sw.Builder()
    for binding, name in enumerate(["left", "right"]):
        buffer = b.buffer(name + "_data", b.uint_type(), binding=binding)
        b.OpEntryPoint("GLCompute", b.function(name, b.void_type()), name)
        b.load(b.access(buffer, 0))
        b.OpReturn()
    assert [entry.resources for entry in sw.reflect(b.module).entry_points] == [["left_data"], ["right_data"]]


def test_an_ill_typed_module_is_an_error():
    with pytest.raises(sw.CompileError, match="1:45: error: OpSpecConstantTrue needs a boolean"):
        sw.reflect(sw.assemble("OpDecorate %c SpecId 1 %t = OpTypeVoid %c = OpSpecConstantTrue %t"))


def test_the_command_prints_json(tmp_path, capsys, binary, reflection):
    (tmp_path / "a.spv").write_bytes(binary)
    assert main(["reflect", str(tmp_path / "a.spv")]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == reflection.to_dict()
    skew = printed["descriptor_sets"][1]["bindings"][0]["members"][2]
    assert {
        "name": "skew",
        "offset": 304,
        "size": 48,
        "type": "mat2x3",
        "matrix_stride": 16,
        "row_major": True,
    }.items() <= skew.items()
    assert main(["reflect", str(tmp_path / "a.spv"), "--shader-model", "6.0"]) == 2


def test_names_and_bindings_on_a_target_are_those_in_its_text(tmp_path, capsys):
    source = """#version 450
        layout(location = 3) in vec2 uv;
        layout(location = 0) out vec4 colour;
        layout(set = 2, binding = 1) uniform sampler2D linear;
        layout(binding = 4) uniform Tuning { float half4; };
        void main() { colour = texture(linear, uv) * half4; }"""
    module = sw.Module.from_bytes(reference.glslang(source, "frag"))
    text = sw.to_hlsl(module)
    reflection = sw.reflect(module, target="hlsl")
    texture, sampler = reflection.resource("linear").target
    (block,) = reflection.resource("Tuning").target
    assert (texture.role, sampler.role) == ("texture", "sampler") and texture.name != "linear"
    for each in (texture, sampler, block):
        assert f" {each.name} : register({each.place})" in text
    assert block.members != ["half4"] and f"float {block.members[0]}" in text
    assert [each.place for each in reflection.entry_points[0].inputs[0].target] == ["TEXCOORD3"]
    (tmp_path / "a.spv").write_bytes(module.to_bytes())
    assert main(["reflect", str(tmp_path / "a.spv"), "--to", "hlsl"]) == 0
    assert json.loads(capsys.readouterr().out) == reflection.to_dict()
