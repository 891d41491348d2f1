"""The shader's arguments: which registers hold what when a wave starts."""

from __future__ import annotations

import math

from shadewright.amdgpu.lower.ir import TABLE
from shadewright.amdgpu.lower.shader import Shader

_CONVENTIONS = {"vertex": "amdgpu_vs", "fragment": "amdgpu_ps", "compute": "amdgpu_cs"}
# Scalar registers, each present only if used. The driver's tables come before these.
_SCALARS = """base_vertex base_instance draw view groups_x groups_y groups_z
    streamout_config streamout_index streamout_offset0 streamout_offset1 streamout_offset2 streamout_offset3
    group_x group_y group_z""".split()
# LLVM turns on only those that the code reads, and packs them.
_FRAGMENT_VECTORS = {
    **{f"perspective_{place}": "<2 x float>" for place in ("sample", "center", "centroid")},
    "pull_model": "<3 x float>",
    **{f"linear_{place}": "<2 x float>" for place in ("sample", "center", "centroid")},
    **dict.fromkeys(("stipple", "position_x", "position_y", "position_z", "position_w"), "float"),
    **dict.fromkeys(("front", "ancillary", "coverage", "fixed_position"), "i32"),
}
_RANGED = ("local_x", "local_y", "local_z")


def _vector_arguments(shader: Shader) -> dict[str, str]:
    if shader.stage == "fragment":
        return _FRAGMENT_VECTORS
    names = list(_RANGED)
    if shader.stage == "vertex":
        names = ["vertex", *(["unused1", "unused2"] if shader.generation >= 10 else []), "instance"]
    while len(names) > 1 and names[-1] not in shader.used_arguments:
        names.pop()
    return dict.fromkeys(names, "i32")


def function_header(shader: Shader) -> str:
    """Call this last, when it is known what the code uses."""
    used, workgroup = shader.used_arguments, shader.interface.workgroup
    scalars = {"scratch_table": "i32 inreg"}  # LLVM looks for the scratch descriptor through s0
    scalars |= {
        name: f"{TABLE} inreg noalias dereferenceable({1 << 31}) align 16" for name in sorted(used) if "." in name
    }
    scalars |= {name: "i32 inreg" for name in _SCALARS if name in used}
    scalars |= {"primitive_mask": "i32 inreg"} if shader.stage == "fragment" else {}
    arguments = scalars | _vector_arguments(shader)
    if shader.generation < 11:
        arguments |= {
            name: f"i32 range(i32 0, {n})" for name, n in zip(_RANGED, workgroup, strict=True) if name in used
        }
    shader.interface.arguments = list(arguments)
    attributes = {"denormal-fp-math-f32": "preserve-sign,preserve-sign", "amdgpu-32bit-address-high-bits": "0xffff8000"}
    if shader.stage == "compute":
        attributes["amdgpu-flat-work-group-size"] = f"{math.prod(workgroup)},{math.prod(workgroup)}"
    listed = ", ".join(f"{type} %{name}" for name, type in arguments.items())
    spelt = " ".join(f'"{key}"="{value}"' for key, value in attributes.items())
    convention = _CONVENTIONS[shader.stage]
    return f"define {convention} void @main({listed}) nounwind null_pointer_is_valid {spelt} !dbg {shader.scope}"
