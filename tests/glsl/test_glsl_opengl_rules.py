"""Shaders written for OpenGL and WebGL compile with no flag, and compute what their Vulkan twins do."""

import pytest
import reference

import shadewright as sw

FRAGMENT = "#version 450\nlayout(location = 0) out vec4 colour;\n"

TWINS = {
    "WebGL 1": (
        "frag",
        """precision mediump float; varying vec2 uv; uniform sampler2D picture; uniform float gain; uniform vec3 tint;
           void main() { gl_FragColor = texture2D(picture, uv) * vec4(tint, gain); }""",
        FRAGMENT
        + """layout(location = 0) in vec2 uv; layout(binding = 1) uniform sampler2D picture;
           layout(binding = 0) uniform U { float gain; vec3 tint; };
           void main() { colour = texture(picture, uv) * vec4(tint, gain); }""",
    ),
    "the fixed-function state": (
        "vert",
        "#version 120\nvoid main() { gl_Position = ftransform(); gl_TexCoord[0] = gl_MultiTexCoord0; }",
        """#version 450
           layout(binding = 0) uniform U { mat4 matrix; }; layout(location = 0) in vec4 vertex; layout(location = 1) in vec4 uv;
           layout(location = 0) out vec4 passed; void main() { gl_Position = matrix * vertex; passed = uv; }""",
    ),
    "a struct that holds samplers": (
        "frag",
        """#version 330 core
           struct Material { sampler2D diffuse; float shine; sampler2D gloss; }; uniform Material material;
           in vec2 uv; out vec4 colour;
           vec4 shade(Material m) { return texture(m.gloss, uv) * m.shine; }
           void main() { colour = texture(material.diffuse, uv) - shade(material); }""",
        FRAGMENT
        + """layout(binding = 0) uniform U { float shine; }; layout(binding = 1) uniform sampler2D diffuse;
           layout(binding = 2) uniform sampler2D gloss; layout(location = 0) in vec2 uv;
           void main() { colour = texture(diffuse, uv) - texture(gloss, uv) * shine; }""",
    ),
    "rectangle textures": (
        "frag",
        """#version 140
           uniform sampler2DRect picture; in vec2 uv; out vec4 colour;
           void main() { colour = texture(picture, uv * 9.0) + texelFetch(picture, textureSize(picture) / 2); }""",
        FRAGMENT
        + """layout(binding = 0) uniform sampler2D picture; layout(location = 0) in vec2 uv;
           void main() { ivec2 size = textureSize(picture, 0);
                         colour = textureLod(picture, uv * 9.0 / vec2(size), 0.0) + texelFetch(picture, size / 2, 0); }""",
    ),
    "atomic counters": (
        "comp",
        """#version 460
           layout(binding = 0, offset = 4) uniform atomic_uint up; layout(binding = 0) uniform atomic_uint down[2];
           void lower(atomic_uint counter) { atomicCounterDecrement(counter); }
           void main() { atomicCounterIncrement(up); lower(down[1]); atomicCounterAdd(down[0], 5u); }""",
        """#version 450
           layout(binding = 0) buffer B { uint unused, up, down[2]; };
           void main() { atomicAdd(up, 1u); atomicAdd(down[1], -1u); atomicAdd(down[0], 5u); }""",
    ),
    "gl_VertexID": (
        "vert",
        "#version 300 es\nvoid main() { gl_Position = vec4(gl_VertexID, gl_InstanceID, 0, 1); }",
        "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex, gl_InstanceIndex, 0, 1); }",
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_computes_what_its_vulkan_twin_does(runner, name):
    stage, source, twin = TWINS[name]
    ours = reference.validate(sw.compile(source, "glsl", stage).to_bytes(), env="vulkan1.0")
    reference.assert_same_behaviour(runner, reference.glslang(twin, stage), ours)


def test_the_opengl_target_keeps_loose_uniforms():
    source = """#version 450
        uniform mat4 first[2]; uniform float second; layout(binding = 1) uniform atomic_uint count;
        void main() { gl_Position = first[gl_InstanceID][gl_VertexID] * second * float(atomicCounter(count)); }"""
    module = sw.compile(source, "glsl", "vert", target_env="opengl")
    reference.validate(module.to_bytes(), env="opengl4.5")
    locations = {inst.name: inst.decoration(sw.Decoration.Location) for inst in module.globals}
    assert (locations["first"], locations["second"]) == (0, 2)
