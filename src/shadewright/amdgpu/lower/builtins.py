"""Built-in inputs, worked out from the registers that a wave starts with."""

from __future__ import annotations

import math
from collections.abc import Callable

from shadewright.amdgpu.lower.ir import Value
from shadewright.amdgpu.lower.lanes import lane_id, mask_as_uvec4
from shadewright.amdgpu.lower.shader import Shader
from shadewright.amdgpu.lower.std450 import fract
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import BuiltIn, Capability, ExecutionMode


def _launch_id(shader: Shader) -> list[Value]:
    """As the hardware numbers invocations: row by row."""

    def along(axis: int) -> Value:
        if shader.interface.workgroup[axis] == 1:
            return shader.ir.i32(0)
        if shader.generation >= 11:  # all three share a register
            return shader.argument("local_x").field(10 * axis, 10)
        return shader.argument(f"local_{'xyz'[axis]}")

    return [along(axis) for axis in range(3)]


def _flattened(shader: Shader, position: list[Value]) -> Value:
    (x, y, z), (width, height, _) = position, shader.interface.workgroup
    return (z * height + y) * width + x


def launch_index(shader: Shader) -> Value:
    return _flattened(shader, _launch_id(shader))


def _local_id(shader: Shader) -> list[Value]:
    x, y, z = _launch_id(shader)
    if ExecutionMode.DerivativeGroupQuadsKHR in shader.modes:  # four lanes in a row must make a square
        width = shader.interface.workgroup[0]
        lane = (y & 1) * width + x  # within a pair of rows
        x, y = lane >> 1 & ~1 | lane & 1, y & ~1 | lane.field(1, 1)
    return [x, y, z]


def _group_id(shader: Shader) -> list[Value]:
    if shader.generation >= 12:  # in the trap registers
        return [shader.ir.call("i32", f"amdgcn.workgroup.id.{axis}") for axis in "xyz"]
    return [shader.argument(f"group_{axis}") for axis in "xyz"]


def _global_id(shader: Shader) -> list[Value]:
    rows = zip(_group_id(shader), shader.interface.workgroup, _local_id(shader), strict=True)
    return [group * size + local for group, size, local in rows]


def pixel_position(shader: Shader) -> list[Value]:
    return [shader.argument(f"position_{axis}", "float") for axis in "xy"]


def _fragment_coordinates(shader: Shader) -> list[Value]:
    return [*pixel_position(shader), shader.argument("position_z", "float"), 1 / shader.argument("position_w", "float")]


def fragment_layer(shader: Shader) -> Value:
    return shader.argument("ancillary").field(16, 14 if shader.generation >= 12 else 13)


def _sample_id(shader: Shader) -> Value:
    return shader.argument("ancillary").field(8, 4)


def _sample_mask(shader: Shader) -> list[Value]:
    coverage = shader.argument("coverage")
    per_sample = any(inst.words[0] == Capability.SampleRateShading for inst in shader.module.capabilities)
    return [coverage & shader.ir.i32(1) << _sample_id(shader) if per_sample else coverage]


def is_helper(shader: Shader, _inst: Inst | None = None) -> list[Value]:
    return [~shader.ir.call("i1", "amdgcn.live.mask")]


def _lane_mask(from_own_bit: Callable[[Value], Value]) -> Callable[[Shader], list[Value]]:
    def mask(shader: Shader) -> list[Value]:
        type = f"i{shader.wave}"
        return mask_as_uvec4(shader, from_own_bit(shader.ir.constant(type, 1) << lane_id(shader).resize(type)))

    return mask


def _arguments(*names: str) -> Callable[[Shader], list[Value]]:
    return lambda shader: [shader.argument(name) for name in names]


def vertex_index(shader: Shader) -> Value:
    return shader.argument("vertex") + shader.argument("base_vertex")


BUILT_INS: dict[int, Callable[[Shader], list[Value]]] = {
    BuiltIn.VertexIndex: lambda s: [vertex_index(s)],
    BuiltIn.VertexId: lambda s: [vertex_index(s)],
    BuiltIn.InstanceIndex: lambda s: [s.argument("instance") + s.argument("base_instance")],
    BuiltIn.InstanceId: _arguments("instance"),
    BuiltIn.BaseVertex: _arguments("base_vertex"),
    BuiltIn.BaseInstance: _arguments("base_instance"),
    BuiltIn.DrawIndex: _arguments("draw"),
    BuiltIn.ViewIndex: _arguments("view"),
    BuiltIn.DeviceIndex: lambda s: [s.ir.i32(0)],
    BuiltIn.FragCoord: _fragment_coordinates,
    BuiltIn.FrontFacing: lambda s: [~s.argument("front").equals(0)],
    BuiltIn.Layer: lambda s: [fragment_layer(s)],
    BuiltIn.SampleId: lambda s: [_sample_id(s)],
    BuiltIn.SamplePosition: lambda s: list(map(fract, pixel_position(s))),
    BuiltIn.SampleMask: _sample_mask,
    BuiltIn.HelperInvocation: is_helper,
    BuiltIn.NumWorkgroups: _arguments("groups_x", "groups_y", "groups_z"),
    BuiltIn.WorkgroupSize: lambda s: list(map(s.ir.i32, s.interface.workgroup)),
    BuiltIn.WorkgroupId: _group_id,
    BuiltIn.LocalInvocationId: _local_id,
    BuiltIn.LocalInvocationIndex: lambda s: [_flattened(s, _local_id(s))],
    BuiltIn.GlobalInvocationId: _global_id,
    BuiltIn.NumSubgroups: lambda s: [s.ir.i32(math.ceil(math.prod(s.interface.workgroup) / s.wave))],
    BuiltIn.SubgroupId: lambda s: [(launch_index(s) / s.wave).call("amdgcn.readfirstlane")],
    BuiltIn.SubgroupSize: lambda s: [s.ir.i32(s.wave)],
    BuiltIn.SubgroupLocalInvocationId: lambda s: [lane_id(s)],
    BuiltIn.SubgroupEqMask: _lane_mask(lambda bit: bit),
    BuiltIn.SubgroupLtMask: _lane_mask(lambda bit: bit - 1),
    BuiltIn.SubgroupLeMask: _lane_mask(lambda bit: bit - 1 | bit),
    BuiltIn.SubgroupGeMask: _lane_mask(lambda bit: -bit),
    BuiltIn.SubgroupGtMask: _lane_mask(lambda bit: -bit ^ bit),
}
