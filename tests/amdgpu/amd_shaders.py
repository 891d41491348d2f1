"""Small shaders for the AMD tests, compiled by glslang so that they do not depend on our own front end."""

from functools import cache

import reference

from shadewright.amdgpu import to_amdgpu
from shadewright.spirv.graph import Module

_EXTENSIONS = """KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot KHR_shader_subgroup_clustered
    KHR_shader_subgroup_quad KHR_shader_subgroup_rotate KHR_shader_subgroup_shuffle KHR_shader_subgroup_shuffle_relative
    KHR_shader_subgroup_vote EXT_shader_explicit_arithmetic_types EXT_nonuniform_qualifier EXT_shader_atomic_float
    EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_int16 EXT_scalar_block_layout
    EXT_demote_to_helper_invocation EXT_null_initializer ARB_sparse_texture_clamp ARB_sparse_texture2
    EXT_buffer_reference EXT_control_flow_attributes EXT_integer_dot_product""".split()
PRELUDE = "#version 460\n" + "".join(f"#extension GL_{name} : enable\n" for name in _EXTENSIONS)


@cache
def binary(source, stage):
    return reference.glslang(source if source.startswith("#version") else PRELUDE + source, stage, "-g")


def report(source, stage, gpu="gfx1030", wave=None):
    return to_amdgpu(Module.from_bytes(binary(source, stage)), gpu=gpu, wave=wave)


def fragment(declarations, expressions, before=""):
    """Writes each expression to a colour output of its own. `v` and `w` are inputs, `p` is the pixel."""
    outputs = "".join(f"layout(location = {n}) out vec4 o{n};\n" for n in range(len(expressions)))
    body = "".join(f"o{n} = vec4({expression});\n" for n, expression in enumerate(expressions))
    return (
        f"{declarations}\nlayout(location = 0) in vec4 v;\nlayout(location = 1) in vec4 w;\n{outputs}"
        f"void main() {{\nivec2 p = ivec2(gl_FragCoord.xy);\n{before}\n{body}}}\n"
    )
